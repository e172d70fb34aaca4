"""Which of the user's own columns are handed on, and what is said about them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from tcc_core import names
from tcc_core.cohorts.identifiers import EXCLUSION, IDS, SPEAKER
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort
from tcc_core.study.table_parts import DAYS, arm_columns

NOT_ANONYMOUS = (
    "De-identified data are still personal data. A voice, its words and its voiceprints identify a person, and so "
    "may a rare combination of values."
)
_OF_RECORDINGS = (SPEAKER, EXCLUSION)
_FOR_ANALYSES = ("sex", "age", "site", "split", "fold", DAYS)


def usually_kept(cohort: Cohort, suspects: Collection[str]) -> list[str]:
    """What the analyses need, and so a de-identified copy keeps unless it is told otherwise."""
    needed = {*_FOR_ANALYSES, *arm_columns(cohort)}
    return [name for name in cohort.own_columns if name in needed and name not in suspects]


@dataclass(frozen=True)
class Disclosure:
    """What the user asked for."""

    deidentify: bool = False
    keep: tuple[str, ...] = ()
    leave_out: tuple[str, ...] = ()
    leave_out_identifiers: bool = False

    def columns(self, cohort: Cohort, suspects: Collection[str]) -> list[str]:
        """The own columns that are handed on. `suspects` are the likely identifiers."""
        own = cohort.own_columns
        if self.keep and not self.deidentify:
            raise TccError("Every column is kept, unless the data are de-identified", option="--deidentify")
        if {"participant", "date"} & (set(self.leave_out) - set(own)):
            raise TccError("The ids and dates cannot be left out, but they can be replaced", option="--deidentify")
        keep = {names.resolve(name, own, "own column") for name in self.keep}
        leave_out = {
            names.resolve(name, own, "own column")
            for name in self.leave_out
            if name in own or name not in _OF_RECORDINGS
        }
        if both := keep & leave_out:
            raise TccError(f"“{min(both)}” cannot be both kept and left out.")
        if self.leave_out_identifiers:
            leave_out |= set(suspects) - keep
        wanted = {*keep, *usually_kept(cohort, suspects)} if self.deidentify else set(own)
        return [name for name in own if name in wanted and name not in leave_out]

    def of_recordings(self, suspects: Collection[str]) -> list[str]:
        """Which of an export's columns about recordings keep their text. De-identifying replaces it."""
        hidden = {*self.leave_out, *(suspects if self.leave_out_identifiers else ())}
        return [] if self.deidentify else [name for name in _OF_RECORDINGS if name not in hidden]

    def pointed_out(self, suspects: Mapping[str, str], kept: Collection[str], remedy: str) -> dict[str, str]:
        """A sentence for each likely identifier that is handed on, with the option that would keep it back."""
        found = {}
        for name, reason in suspects.items():
            if name in kept:
                option = "leave it out of --keep" if self.deidentify else remedy
                found[f"“{name}” may identify people. {reason}"] = option
            elif name == IDS and not self.deidentify:
                found[f"{reason.removesuffix('.')}, and may identify people."] = "--deidentify"
        return found

    def remarks(self, cohort: Cohort, kept: Collection[str]) -> list[str]:
        left_out = [name for name in cohort.own_columns if name not in kept]
        found = [f"Of your own columns, these are left out: {', '.join(left_out)}."] if left_out else []
        if self.deidentify:
            found.append(f"These are kept: {', '.join(kept)}." if kept else "None of your own columns is kept.")
            found.append(NOT_ANONYMOUS)
        return found
