"""Speech in, evidence out: the TCC workbench without its pages. For research, never diagnosis.

The names in `__all__` are the public interface, which docs/python.md describes. Everything else may change.
"""

import importlib
from typing import TYPE_CHECKING

from tcc_core.errors import TccError
from tcc_core.version import __version__ as __version__

__all__ = [
    "TccError",
    "compare",
    "example",
    "export",
    "history",
    "import_cohort",
    "judge",
    "key",
    "load_cohort",
    "load_run",
    "measure",
    "pack",
    "score",
    "speakers",
    "study_cohort",
    "train",
    "unpack",
    "validate",
]

if TYPE_CHECKING:
    from tcc_core.api.public import (
        compare,
        example,
        export,
        history,
        import_cohort,
        judge,
        key,
        load_cohort,
        load_run,
        measure,
        pack,
        score,
        speakers,
        study_cohort,
        train,
        unpack,
        validate,
    )
else:

    def __getattr__(name: str) -> object:
        # These need pandas, which `tcc --help` must not wait for.
        if name in __all__:
            return getattr(importlib.import_module("tcc_core.api.public"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
