"""A review as a grid: a row for each person, and a column for each visit and task."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tcc_core.cohorts.visit_order import visit_names
from tcc_core.records.recordings import AudioFile
from tcc_core.review.findings import Finding, Review
from tcc_core.study.table_parts import occasion

Column = tuple[str, str]
"""A visit's heading, and a task."""


@dataclass
class Cell:
    participant: str
    visit: str
    task: str
    files: list[AudioFile] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """The open ones, the gravest first."""
    kept: list[tuple[Finding, str]] = field(default_factory=list)
    is_checked: bool = True

    @property
    def place(self) -> tuple[str, str, str]:
        return self.participant, self.visit, self.task

    @property
    def doubts(self) -> list[Finding]:
        return [each for each in self.findings if each.kind != "missing"]

    @property
    def state(self) -> str:
        """doubtful, flagged, missing, excluded, unchecked, kept or fine."""
        if self.doubts:
            return "flagged" if self.doubts[0].is_of_quality else "doubtful"
        if self.findings:
            return "missing"
        if all(file.exclusion for file in self.files):
            return "excluded"
        return "unchecked" if not self.is_checked else "kept" if self.kept else "fine"


@dataclass(frozen=True)
class Grid:
    participants: list[str]
    columns: list[Column]
    cells: dict[tuple[str, Column], Cell]


def _headings(review: Review) -> dict[tuple[str, str], str]:
    """Visits that are named by their dates are counted within each person, so that they share columns."""
    found, counts = {}, Counter[str]()
    for visit in review.cohort.visits:
        counts[visit.participant] += 1
        found[visit.id] = occasion(visit) or f"Visit {counts[visit.participant]}"
    return found


def grid_of(review: Review) -> Grid:
    cohort, headings = review.cohort, _headings(review)
    cells: dict[tuple[str, Column], Cell] = {}

    def cell(participant: str, visit: str, task: str) -> Cell:
        key = participant, (headings.get((participant, visit), visit), task)
        return cells.setdefault(key, Cell(participant, visit, task))

    for visit in cohort.visits:
        for file in visit.files:
            own = cell(*visit.id, file.task)
            own.files.append(file)
            own.is_checked &= file.name not in review.unchecked
    for finding in review.findings:
        cell(finding.participant, finding.visit, finding.task).findings.append(finding)
    for finding, reason in review.kept:
        cell(finding.participant, finding.visit, finding.task).kept.append((finding, reason))

    named = [name for name in visit_names(cohort) if name in headings.values()]
    counted = sorted(set(headings.values()) - set(named), key=lambda heading: (len(heading), heading))
    tasks = defaultdict(set)
    for _, (heading, task) in cells:
        tasks[heading].add(task)
    columns = [(heading, task) for heading in named + counted for task in sorted(tasks[heading])]
    return Grid(cohort.participants, columns, cells)
