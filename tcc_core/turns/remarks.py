"""What a reader skipped or assumed, counted so that a whole study's can be summed up."""

from collections import Counter
from collections.abc import Collection, Iterable

_MOST_LISTED, _LONGEST_NAME = 8, 60


def listed(names: Collection[str]) -> str:
    """The first few, in quotes."""
    shown = [name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…" for name in list(names)[:_MOST_LISTED]]
    rest = f" and {len(names) - len(shown)} more" if len(names) > len(shown) else ""
    return ", ".join(f"“{name}”" for name in shown) + rest


class Remarks:
    """A remark is the rest of a sentence that starts with its count, such as "cue(s) have no times"."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._examples: dict[str, dict[str, None]] = {}

    def add(self, remark: str, count: int = 1, examples: Iterable[str] = ()) -> None:
        if count:
            self.counts[remark] += count
            self._examples.setdefault(remark, {}).update(dict.fromkeys(examples))

    def add_each(self, remark: str, names: Collection[str]) -> None:
        self.add(remark, len(names), names)

    def include(self, other: "Remarks") -> None:
        for remark, count in other.counts.items():
            self.add(remark, count, other._examples[remark])

    def sentence(self, remark: str, where: str) -> str:
        examples = f": {listed(self._examples[remark])}" if self._examples[remark] else ""
        return f"In {where}, {self.counts[remark]:,} {remark}{examples}."

    def sentences(self, where: str) -> list[str]:
        return [self.sentence(remark, where) for remark in self.counts]
