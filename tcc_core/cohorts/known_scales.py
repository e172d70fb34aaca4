"""The scales that are known by name. Where a scale has bands and no cut-off, it is the start of "moderate"."""

import re
from dataclasses import dataclass

from tcc_core.names import vocabulary
from tcc_core.records.scales import Scale


@dataclass(frozen=True)
class KnownScale:
    scale: Scale
    spelling: str
    """A pattern for its name, in lower case and without punctuation."""
    source: str
    items: int = 0
    """0 unless the total is a plain sum of items."""
    item_highest: int = 3
    reversed_items: tuple[int, ...] = ()
    reversed_on_form: bool = False
    """Its scoring key puts the reversed numbers beside the answers, so studies record them as scored."""


def _scale(name: str, highest: int, cutoff: int) -> Scale:
    return Scale(name=name, highest=highest, cutoff=cutoff)


KNOWN = {
    known.scale.name: known
    for known in [
        KnownScale(_scale("PHQ-9", 27, 10), "phq9", "Kroenke, Spitzer and Williams, 2001", 9),
        KnownScale(_scale("PHQ-8", 24, 10), "phq8", "Kroenke et al., 2009", 8),
        KnownScale(_scale("MADRS", 60, 20), "madrs", "Snaith et al., 1986", 10, 6),
        KnownScale(_scale("HAM-D 17", 52, 17), "(hamd|hdrs|hrsd)(17)?", "Zimmerman et al., 2013", 17, 4),
        KnownScale(_scale("BDI-II", 63, 20), "bdi(ii|2)?", "Beck, Steer and Brown, 1996", 21),
        KnownScale(_scale("QIDS-SR", 27, 11), "qids(sr)?(16)?", "Rush et al., 2003"),
        KnownScale(_scale("CES-D", 60, 16), "cesd(20)?", "Radloff, 1977", 20, 3, (4, 8, 12, 16)),
        KnownScale(
            _scale("EPDS", 30, 13), "epds", "Cox, Holden and Sagovsky, 1987", 10, 3, (3, 5, 6, 7, 8, 9, 10), True
        ),
        KnownScale(_scale("PHQ-2", 6, 3), "phq2", "Kroenke, Spitzer and Williams, 2003", 2),
        KnownScale(_scale("GAD-7", 21, 10), "gad7", "Spitzer et al., 2006", 7),
    ]
}
"""Of several in one table, the first here gives the label."""
TOTAL_WORDS = "(total|tot|sum|score|severity)*"


def find_known(name: str) -> KnownScale | None:
    """By a name such as "phq9_total" or "HAM-D 17"."""
    key = vocabulary(name)
    return next(
        (each for each in KNOWN.values() if re.fullmatch(f"{TOTAL_WORDS}{each.spelling}{TOTAL_WORDS}", key)), None
    )
