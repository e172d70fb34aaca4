"""A failure as a page words it. Where a command would name a flag, a page names its own control."""

import logging

from tcc_core.errors import TccError, describe

_CONTROLS = {
    "--column": "Which column is which",
    "--positive,": "Positive class",
    "--highest": "Other scales",
    "--scale": "Other scales",
    "--items": "Other scales",
    "--items-from": "Code of the lowest answer",
    "--instruments": "Table of your own instruments",
    "--reverse": "Reversed items",
    "--dates": "Order in dates",
    "--sheet": "Sheet",
    "--format": "Format",
    "--add": "What to do",
    "--from": "Or the path of dam3.1.ckpt",
    "--threshold": "Positive above",
    "--features": "Table of your own columns",
}


def explain(error: Exception) -> str:
    """Call this while the error is being handled."""
    if not isinstance(error, TccError):
        logging.getLogger(__name__).exception("The work failed")
    elif error.option and (control := _CONTROLS.get(error.option.split()[0])):
        return f"{error.sentence} You can do that under “{control}”."
    return describe(error)
