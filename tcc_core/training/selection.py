"""Which of a cohort's visits a run can use. This opens no audio."""

from tcc_core.errors import TccError
from tcc_core.evaluation.targets import Target
from tcc_core.limits import SHORTEST_S
from tcc_core.records.cohorts import Cohort
from tcc_core.records.settings import Settings
from tcc_core.records.visits import Visit


def usable_visits(cohort: Cohort, settings: Settings, target: Target) -> list[Visit]:
    """Those with speech and a truth, each with its speech files alone, and its stratum.

    They are sorted by name, so that correcting the order of visits changes no result.
    """
    spoken = [visit.speech(settings.task) for visit in sorted(cohort.visits, key=lambda visit: visit.id)]
    visits = target.stratified([visit for visit in spoken if visit.speech_s >= SHORTEST_S])
    if not visits:
        raise TccError(f"Cohort {cohort.name} has no visit with both speech and something to predict.")
    return visits
