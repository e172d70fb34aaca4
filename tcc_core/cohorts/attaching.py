"""Giving recordings to visits where the table has no path column. A doubtful file goes to nobody."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from tcc_core.cohorts import matching, occasions
from tcc_core.cohorts.draft import Draft
from tcc_core.cohorts.identity import loose
from tcc_core.cohorts.tables import Row
from tcc_core.errors import TccError


@dataclass
class TableVisit:
    """The rows of one visit. One without a usable row still claims its files, so that no other visit gets them."""

    participant: str
    name: str
    date: str
    typed_date: str
    rows: list[Row] = field(default_factory=list)
    readings: set[tuple[int, float | None]] = field(default_factory=set)
    files: list[tuple[str, Row]] = field(default_factory=list)

    @cached_property
    def marks(self) -> set[str]:
        return occasions.marks(self.name, self.date, self.typed_date)


class ById:
    def __init__(self, draft: Draft, visits: list[TableVisit], named: bool, dated: bool) -> None:
        """`named` and `dated` say whether the table has a visit column and a date column."""
        self.draft, self.visits, self.named, self.by_visit = draft, visits, named, named or dated
        self.of: dict[str, list[TableVisit]] = defaultdict(list)
        for visit in visits:
            self.of[visit.participant].append(visit)
        self.all_marks = {mark for visit in visits for mark in visit.marks} if self.by_visit else set()
        self.repeated = len(visits) > len(self.of)

    def attach(self, audio: list[str], sites: dict[str, set[str]]) -> None:
        """`sites` has each participant's, in their loose spelling."""
        ids, files = matching.Ids(set(self.of), audio), defaultdict(list)
        every_site = set().union(*sites.values())
        for path in audio:
            with self.draft.excluding(path):
                if not (owners := ids.owners(path)):
                    raise TccError("Its name and folder hold no id from a usable row of the table.")
                if len(owners) > 1:
                    raise TccError(
                        f"Its name fits several participants ({', '.join(sorted(owners))}): add a path column."
                    )
                owner = owners.pop()
                folders = {loose(part) for part in matching.parts(path)[:-1]} - {loose(owner)}
                if sites[owner] and folders & every_site and not folders & sites[owner]:
                    raise TccError(f"Its folder names a site that is not {owner}'s: it may be another person's file.")
                files[owner].append(path)
        for participant, paths in files.items():
            self._attach_own(self.of[participant], paths)
        if joined := [visit for visit in self.visits if len(visit.files) > 1]:
            self.draft.note(
                f"{len(joined)} visit(s) have several files, such as "
                f"{' and '.join(path for path, _ in joined[0].files[:4])}. "
                "If those are different people or different days, add a path column."
            )

    def _attach_own(self, own: list[TableVisit], paths: list[str]) -> None:
        participant = own[0].participant
        said = {path: occasions.mentions(path, participant) & self.all_marks for path in paths}
        # In a study of several visits, files that differ in more than a take's number may be different visits.
        unlike = (self.named or self.repeated) and len({occasions.without_take(path) for path in paths}) > 1
        for path in paths:
            # A file that names a visit which the table lacks must not take another visit's label.
            other = occasions.names_a_visit(path, participant)
            if other and not self.by_visit and len(paths) > 1:
                self.draft.note(
                    "Some files seem to name a visit, but the table has no visit or date column, "
                    "so each person's files all get one label."
                )
            with self.draft.excluding(path):
                visit = self._visit_of(path, own, said[path], self.by_visit and (other or unlike or any(said.values())))
                visit.files.append((path, visit.rows[0]))

    def _visit_of(self, path: str, own: list[TableVisit], said: set[str], must_say: bool) -> TableVisit:
        participant = own[0].participant
        fitting = [visit for visit in own if said & visit.marks] if said or must_say else own
        if not said:
            fitting = [visit for visit in fitting if visit.rows] or fitting
            if len(fitting) == 1 and self.named and any(mark.startswith("#") for mark in fitting[0].marks):
                numbers = occasions.possible_numbers(path, participant)
                fitting = [] if numbers and not numbers & fitting[0].marks else fitting
            if len(fitting) == 1 < len(own):
                self.draft.note(
                    f"{path} names no visit, and went to {participant}'s only labelled one, {fitting[0].name}."
                )
        if len(fitting) != 1:
            raise TccError(
                f"Its name fits no single visit of {participant} in the table "
                f"({', '.join(visit.name for visit in own[:6])}): write one of those in its name, a number as v2, "
                "or add a path column."
            )
        if not fitting[0].rows:
            raise TccError(f"The row of participant {participant} was excluded.")
        return fitting[0]
