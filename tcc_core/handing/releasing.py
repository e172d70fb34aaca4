"""The moment at which data leave the workspace."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from tcc_core import outputs
from tcc_core.cohorts import door, history
from tcc_core.records.cohorts import Cohort
from tcc_core.storage import erasures


@contextlib.contextmanager
def released(cohort: Cohort, action: history.Action, what: str, detail: str) -> Iterator[None]:
    """Put the files in their place inside this, and the history gets an entry. `detail` must name nobody.

    It raises TccError first if anyone was erased since the cohort was opened, and nobody can be erased meanwhile.
    """
    with door.opened(cohort.name, action) as opened:
        erasures.check(cohort)
        yield
        opened.enter(what, detail)


def release(cohort: Cohort, what: str, detail: str, files: Mapping[Path, bytes] | None = None) -> None:
    """An export. Without `files`, its data go to a browser or a notebook."""
    with contextlib.ExitStack() as stack:
        drafts = []
        for path, content in (files or {}).items():
            drafts.append(draft := stack.enter_context(outputs.drafted(path, private=True)))
            draft.file.write(content)
            draft.finish()
        with released(cohort, "export", what, detail):
            for draft in drafts:
                draft.put_in_place()
