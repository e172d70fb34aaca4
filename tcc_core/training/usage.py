"""Which runs and checkpoints drew on a cohort or a participant."""

from tcc_core import tensorfile, workspace
from tcc_core.cohorts.identity import person_hash
from tcc_core.evaluation import runs
from tcc_core.models import cards


def users_of(cohort: str, participant: str | None = None) -> tuple[list[str], list[str]]:
    """Run ids and checkpoint names in the workspace."""
    own = [p for p in workspace.folder("runs").iterdir() if p.name.startswith(cohort.replace(" ", "-"))]
    run_ids = [
        run.info.id
        for run in workspace.open_each(sorted(own), runs.read)[0]
        if run.info.cohort.name == cohort and participant in (None, *run.visits.participant)
    ]
    checkpoints, _ = workspace.open_each(
        sorted(workspace.folder("checkpoints").iterdir()),
        lambda path: (path.stem, *tensorfile.read(path, cards.Card, path.name)),
    )
    names = [
        name
        for name, card, arrays in checkpoints
        if card.cohort.name == cohort and (participant is None or person_hash(participant) in arrays["memory.people"])
    ]
    return run_ids, names
