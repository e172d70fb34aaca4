"""What a column's name alone says of a scale."""

import re

from tcc_core.cohorts.known_scales import ITEM_WORDS, USUAL, Catalogue, is_total_word
from tcc_core.names import vocabulary
from tcc_core.records.scales import Scale

_NUMBER = r"-?\d+(?:\.\d+)?"
_DESCRIBED = re.compile(rf"(.+) \(({_NUMBER}) to ({_NUMBER})(?:, cut-off ({_NUMBER}))?\)")


def column_title(scale: Scale) -> str:
    """A column name from which the same scale is read back."""
    cutoff = "" if scale.cutoff is None else f", cut-off {scale.cutoff:g}"
    return f"{scale.name} ({scale.lowest:g} to {scale.highest:g}{cutoff})"


def described_scale(column: str) -> Scale | None:
    """The reverse of `column_title`."""
    if found := _DESCRIBED.fullmatch(column):
        cutoff = float(found[4]) if found[4] else None
        return Scale(name=found[1], lowest=float(found[2]), highest=float(found[3]), cutoff=cutoff)
    return None


def is_scale_column(column: str, catalogue: Catalogue = USUAL) -> bool:
    """Whether it is plainly a total or an item."""
    if _DESCRIBED.fullmatch(column) or vocabulary(column) == "score":
        return True
    if (mention := catalogue.mention(column)) is None:
        return False
    words = [token.text for token in mention.before + mention.after]
    has_item_number = sum(token.text.isdigit() for token in mention.after) > 1
    is_plain = all(word.isdigit() or word in ITEM_WORDS or is_total_word(word) or len(word) == 1 for word in words)
    return is_plain or (has_item_number and not mention.before)
