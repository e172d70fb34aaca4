"""Speech in, scores out: the TCC workbench without its pages. For research, never diagnosis.

The names in `__all__` are the public interface. Everything else may change between releases.
"""

from typing import TYPE_CHECKING, Any

from tcc_core.errors import TccError

if TYPE_CHECKING:
    from tcc_core.scoring import score

__version__ = "1.0.0"
__all__ = ["TccError", "score"]


def __getattr__(name: str) -> Any:
    # Scoring needs torch, which `tcc --help` must not wait for.
    if name == "score":
        from tcc_core.scoring import score

        return score
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
