"""A clinic that keeps changing its files, and a plain model of what its cohort should hold.

The model knows who everyone really is, so it needs no matching. The product sees only ids, values and sound.
"""

import functools
import hashlib
import random
from collections import Counter
from dataclasses import dataclass, field, replace

from tcc_core.cohorts import editing, erase, relocating, undoing
from tcc_core.importers import importing, previews
from tcc_core.importers.requests import ImportRequest
from tcc_core.records.importing import Correction
from tcc_core.storage import cohort_store
from tests.speech import voice, wav, write

VISITS = ("baseline", "week6")


@functools.cache
def sound(number):
    return wav(voice(number, 5))


def digest(number):
    return hashlib.sha256(sound(number)).hexdigest()


@dataclass
class Row:
    """A real visit."""

    name: str
    score: int | None
    sound: int
    said_score: int | None = None
    said_sound: int | None = None
    """None until it has been imported."""
    kept_score: int | None = None
    is_excluded: bool = False
    is_removed: bool = False


@dataclass
class Person:
    age: int
    """Nobody else has it."""
    id: str
    said_id: str | None = None
    kept_id: str | None = None
    is_erased: bool = False
    rows: list[Row] = field(default_factory=list)
    earlier_ids: tuple[str, ...] = ()

    @property
    def kept_rows(self):
        return [row for row in self.rows if row.said_sound is not None and not row.is_removed and not self.is_erased]


class Clinic:
    def __init__(self, folder, seed):
        self.random, self.folder, self.table = random.Random(seed), folder / "audio0", folder / "sheet.csv"
        self.has_paths, self.exports_anew = seed % 2, seed % 3 == 2
        self.people, self.steps, self.sounds, self.corrected_ids = [], [], 0, 0
        self.undo_to, self.times_given = None, Counter()

    def _new_sound(self):
        self.sounds += 1
        return self.sounds

    def _file(self, person, row):
        return self.folder / f"{person.id}_{row.name}.wav"

    def _free_id(self):
        """Ids that the sheet no longer has are used again, as long as the cohort knows that they are free."""
        taken = {name for each in self.people for name in (each.id, each.kept_id if not each.is_erased else None)}
        taken |= {each.said_id for each in self.people if each.is_erased or any(row.is_removed for row in each.rows)}
        taken |= {each.kept_id for each in self.people if each.is_erased or each.kept_id != each.said_id}
        taken |= {name for each in self.people if each.is_erased for name in each.earlier_ids}
        free = next(name for number in range(11, 99) if (name := f"S{number}") not in taken)
        self.times_given[free] += 1
        return free

    def _any(self, choices):
        return self.random.choice(choices) if choices else None

    def _any_row(self, is_kept=False):
        return self._any([(each, row) for each in self.people for row in (each.kept_rows if is_kept else each.rows)])

    def _score(self):
        return self.random.randrange(28)

    def save_sheet(self):
        lines = ["participant,visit,phq9,age" + ",path" * self.has_paths]
        for person in self.people:
            for row in person.rows:
                path = f",audio0/{self._file(person, row).name}" * self.has_paths
                lines.append(f"{person.id},{row.name},{'' if row.score is None else row.score},{person.age}{path}")
        if self.exports_anew:
            self.table = self.table.with_name(f"export {len(self.steps)}.csv")
        write(self.table, "\n".join(lines))

    # What happens at the clinic

    def enrol(self):
        self.people.append(person := Person(20 + len(self.people), self._free_id()))
        return self._see(person)

    def _see(self, person):
        person.rows.append(row := Row(VISITS[len(person.rows)], self._score(), self._new_sound()))
        write(self._file(person, row), sound(row.sound))
        return person.id, row

    def follow_up(self):
        person = self._any([each for each in self.people if len(each.rows) == 1])
        return person and self._see(person)

    def edit_score(self):
        person, row = self._any_row()
        if row is not self.people[0].rows[0]:  # some visit must stay usable
            row.score = self.random.choice([None, self._score(), self._score(), row.kept_score])
            return person.id, row

    def overwrite(self):
        person, row = self._any_row()
        if person.said_id in (None, person.id):  # with a new id as well, nothing would show who it is
            row.sound = self._new_sound()
            write(self._file(person, row), sound(row.sound))
            return person.id, row

    def _rename(self, person, new):
        if any(row.said_sound not in (None, row.sound) or row.is_removed for row in person.rows) or person.is_erased:
            return None
        person.earlier_ids += (person.id,)
        files, old, person.id = [self._file(person, row) for row in person.rows], person.id, new
        for row, file in zip(person.rows, files, strict=True):
            file.rename(self._file(person, row))
        return old, new

    def rename(self):
        return self._rename(self._any(self.people), self._free_id())

    def fix_sheet(self):
        person = self._any([each for each in self.people if each.kept_id not in (None, each.said_id, each.id)])
        return person and self._rename(person, person.kept_id)

    def move_folder(self):
        if any(row.said_sound != row.sound or each.id != each.said_id for each in self.people for row in each.rows):
            return None
        self.folder = self.folder.rename(self.folder.with_name(f"audio{len(self.steps)}"))
        return relocating.relocate("c", self.folder)[1] == []

    # What happens in the workbench

    def _correct(self, *corrections):
        before = [replace(each, rows=[replace(row) for row in each.rows]) for each in self.people]
        self.undo_to = len(self.steps), editing.correct("c", corrections).history[-1].change, before
        return corrections

    def correct_score(self):
        person, row = self._any_row(is_kept=True)
        if (score := self._score()) != row.kept_score:
            done = self._correct(Correction(participant=person.kept_id, visit=row.name, scores={"PHQ-9": score}))
            row.kept_score = score
            return done

    def correct_id(self):
        person, _ = self._any_row(is_kept=True)
        if any(row.is_removed for row in person.rows):
            return None
        self.corrected_ids += 1
        new = f"K{self.corrected_ids + 100}"
        moves = [
            Correction(participant=person.kept_id, visit=row.name, new_participant=new) for row in person.kept_rows
        ]
        done, person.kept_id = self._correct(*moves), new
        return done

    def exclude(self):
        person, row = self._any_row(is_kept=True)
        if not row.is_excluded and person is not self.people[0]:
            (visit,) = (each for each in cohort_store.load("c").visits if each.id == (person.kept_id, row.name))
            about = Correction(participant=person.kept_id, visit=row.name, file=visit.files[0].name, exclusion="Noise")
            done, row.is_excluded = self._correct(about), True
            return done

    def remove(self):
        person, row = self._any_row(is_kept=True)
        if person is not self.people[0] and person.id == person.said_id == person.kept_id:
            done, row.is_removed = self._correct(Correction(participant=person.id, visit=row.name, remove=True)), True
            return done

    def undo(self):
        if self.undo_to and self.undo_to[0] == len(self.steps) - 1:
            _, change, self.people = self.undo_to
            return undoing.undo("c", change).name

    def erase(self):
        person, _ = self._any_row(is_kept=True)
        if person is not self.people[0] and person.id in (person.said_id, person.kept_id):
            is_reused = any(
                each.id in (person.said_id, *person.earlier_ids) for each in self.people if each is not person
            )
            if not is_reused:
                erase.erase("c", person.kept_id)
                person.is_erased = True
                return person.kept_id

    def _answer(self, conflict, side):
        """Who a row is, the user knows. On a value they take one side throughout."""
        if conflict.sentence.startswith("You removed"):
            return "cohort"
        if conflict.field == "visit" or (conflict.field == "PHQ-9" and conflict.was == conflict.cohort):
            return "source"  # a new export is doubted, and is right
        if conflict.field != "id":
            return side
        (person,) = (each for each in self.people if str(each.age) == conflict.about.info["age"])
        if "Was it renamed" in conflict.sentence:
            return "source" if conflict.source.startswith(f"participant {person.id},") else "cohort"
        if "other values or sound" in conflict.sentence:
            return "cohort" if person.id == person.said_id else "source"
        return "cohort" if conflict.cohort.startswith(f"participant {self._id_after(person, side)},") else "source"

    def _id_after(self, person, side):
        if person.id == person.said_id:
            return person.kept_id
        return person.kept_id if person.kept_id != person.said_id and side == "cohort" else person.id

    def _merge(self, side):
        for person in (each for each in self.people if not each.is_erased):
            person.kept_id, person.said_id = self._id_after(person, side), person.id
            for row in (row for row in person.rows if not row.is_removed):
                is_corrected = row.kept_score != row.said_score
                if row.score != row.said_score and (not is_corrected or side == "source"):
                    row.kept_score = row.score
                row.is_excluded = row.is_excluded and (row.sound == row.said_sound or side == "cohort")
                row.said_score, row.said_sound = row.score, row.sound

    def add(self, mode="add"):
        self.save_sheet()
        side = self.random.choice(["cohort", "source"])
        planned = previews.preview(request := ImportRequest(self.table, "c", mode=mode))
        while waiting := planned.open_conflicts:
            request = replace(request, prefer=request.prefer | {waiting[0].key: self._answer(waiting[0], side)})
            planned = previews.preview(request)
        current = {conflict.key for conflict in planned.conflicts}
        request = replace(request, prefer={key: each for key, each in request.prefer.items() if key in current})
        cohort = importing.carry_out(planned := replace(planned, request=request))
        self._merge(side)
        assert [change[:3] for change in planned.changes] == [change[:3] for change in planned.changes_to(cohort)]
        again = previews.preview(ImportRequest(None, "c", mode="add"))
        assert (again.changes, again.conflicts, again.doubtful) == ([], [], [])
        return side, [conflict.sentence for conflict in planned.conflicts]

    def expected(self):
        return sorted(
            (person.kept_id, row.name, row.kept_score, str(person.age), [digest(row.said_sound)], [row.is_excluded])
            for person in self.people
            for row in person.kept_rows
        )

    def step(self):
        often = [self.add, self.add, self.add, self.enrol, self.edit_score, self.fix_sheet, self.correct_id]
        others = [self.follow_up, self.overwrite, self.rename, self.move_folder, self.correct_score, self.exclude]
        action = self.random.choice([*often, *others, self.remove, self.undo, self.undo, self.erase])
        if done := action():
            self.steps.append(f"{action.__name__}: {done}")
