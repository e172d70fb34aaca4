"""Naming languages, and telling a text's."""

import functools
from typing import Any

from babel import Locale

from tcc_core.errors import TccError

_ENGLISH_NAMES: dict[str, str] = {str(code): name for code, name in Locale("en").languages.items()}
_WHISPERS_CODES = {"jv": "jw", "nb": "no", "fil": "tl"}
_SURE = 0.8


def title(code: str | None) -> str:
    return _ENGLISH_NAMES.get("jv" if code == "jw" else code, code) if code else "an unknown language"


def codes() -> list[str]:
    """Those that a user may state, by their names. A recogniser knows about half of them."""
    usual = {_WHISPERS_CODES.get(code, code) for code in _ENGLISH_NAMES if len(code) == 2}
    return sorted({*usual, "haw", "yue"}, key=title)


def code_of(typed: str) -> str:
    """From a code such as de or en-GB, or from a name in English."""
    folded = typed.strip().casefold()
    code = folded.replace("_", "-").partition("-")[0]
    for each in codes():
        if each == _WHISPERS_CODES.get(code, code) or title(each).casefold() == folded:
            return each
    raise TccError(f"“{typed}” is no language that is known here: give its code or its name, such as de or German.")


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # Those with longer codes are mostly close kin of others, such as Nigerian Pidgin, and would share their votes.
    identifier.set_languages([code for code in identifier.labels if len(code) == 2])
    return identifier


def of_text(text: str) -> str | None:
    """None if it cannot be told, as from a few words."""
    code, probability = _identifier().classify(text[:5000])
    return code if probability >= _SURE else None
