"""Speech in, evidence out: the TCC workbench without its pages. For research, never diagnosis.

The names in `__all__` are the public interface, which docs/python.md describes. Everything else may change.
"""

import importlib
from typing import TYPE_CHECKING

from tcc_core.errors import TccError
from tcc_core.version import __version__ as __version__

__all__ = [
    "TccError",
    "check",
    "collect",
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
    "plan",
    "sample_size",
    "score",
    "speakers",
    "study_cohort",
    "train",
    "transcribe",
    "unpack",
    "validate",
    "words",
]

if TYPE_CHECKING:
    from tcc_core.api.handing_on import export, key, pack, unpack
    from tcc_core.api.on_cohorts import check, collect, example, history, import_cohort, load_cohort, study_cohort
    from tcc_core.api.on_recordings import measure, score, speakers
    from tcc_core.api.on_runs import compare, judge, load_run, train, validate
    from tcc_core.api.on_words import transcribe, words
    from tcc_core.api.planning import plan, sample_size
else:
    _CALLS = {
        "handing_on": ("export", "key", "pack", "unpack"),
        "on_cohorts": ("check", "collect", "example", "history", "import_cohort", "load_cohort", "study_cohort"),
        "on_recordings": ("measure", "score", "speakers"),
        "on_runs": ("compare", "judge", "load_run", "train", "validate"),
        "on_words": ("transcribe", "words"),
        "planning": ("plan", "sample_size"),
    }

    def __getattr__(name: str) -> object:
        # These need pandas, which `tcc --help` must not wait for.
        for module, calls in _CALLS.items():
            if name in calls:
                return getattr(importlib.import_module(f"tcc_core.api.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
