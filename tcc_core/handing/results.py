"""A cohort's runs and checkpoints, into a pack and out of it."""

import itertools
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from tcc_core import workspace
from tcc_core.cohorts import identity, withdrawals
from tcc_core.cohorts.lookup import task_heard
from tcc_core.errors import TccError
from tcc_core.handing import archive
from tcc_core.records.cards import SUMMARY_PREFIX, Card
from tcc_core.records.cohorts import Cohort
from tcc_core.records.models import CohortFacts
from tcc_core.records.runs import Run, RunInfo
from tcc_core.storage import checkpoint_store, run_store, tensorfile

_RUN_FILES = ("run.json", "predictions.json")
_ERASED = "it holds someone who was erased from the cohort"
_EARLIER = "it is of an earlier cohort of this name, with other people"


def _run_member(number: int, file: str) -> str:
    return f"runs/{number}/{file}"


def _checkpoint_member(number: int) -> str:
    return f"checkpoints/{number}{checkpoint_store.SUFFIX}"


def _is_of_earlier_cohort(cohort: Cohort, created: str, people: set[int], shares_sound: bool) -> bool:
    """Erasing a cohort may leave its runs, and another study may then take its name."""
    if created > cohort.created:
        return False
    known = {*cohort.participants, *(each.participant or "" for each in cohort.history)}
    known |= {each.participant for each in cohort.corrections}
    return not shares_sound or not people <= set(map(identity.person_hash, known))


def _why_run_stays(cohort: Cohort, run: Run) -> str | None:
    ids = set(run.visits.participant)
    if any(withdrawals.is_barred(cohort, name) for name in ids):
        return _ERASED
    if columns := [name for name in cohort.left_out_columns if name in run.details]:
        return f"it holds the column “{columns[0]}”, which was left out"
    spoken = [visit.speech(task_heard(cohort, run.info.settings)) for visit in cohort.visits]
    keys = {key for visit in spoken for key in (visit.key, visit.audio_key)}
    people, shares_sound = set(map(identity.person_hash, ids)), not keys.isdisjoint(run.sound_keys())
    return _EARLIER if _is_of_earlier_cohort(cohort, run.info.created, people, shares_sound) else None


def add_runs(writer: archive.Writer, cohort: Cohort, warnings: list[str]) -> list[str]:
    """Returns their ids."""
    infos, problems = workspace.open_each(run_store.own_paths(), run_store.read_info)
    own = [workspace.folder("runs") / info.id for info in infos if info.cohort.name == cohort.name]
    ids: list[str] = []
    for path in own:
        runs, faults = workspace.open_each([path], run_store.read)
        problems += faults
        if runs and (reason := _why_run_stays(cohort, runs[0])):
            warnings.append(f"Run {path.name} stays behind, since {reason}.")
        elif runs:
            for file in _RUN_FILES:
                writer.add(_run_member(len(ids), file), workspace.read(path / file))
            ids.append(path.name)
    warnings += [f"{problem} It is not in the pack." for problem in problems]
    return ids


def add_checkpoints(writer: archive.Writer, cohort: Cohort, warnings: list[str]) -> list[str]:
    """Returns their names."""
    erased = {entry.loose_id for entry in cohort.withdrawn} - set(map(identity.person_hash, cohort.participants))
    own_sounds = {sound for visit in cohort.visits for sound in identity.audio_hashes(visit)}
    cards, problems = checkpoint_store.listing()
    names: list[str] = []
    for path, card in cards:
        if card.cohort.name != cohort.name or path.parent == workspace.BUNDLED_CHECKPOINTS:
            continue
        try:
            _, arrays = tensorfile.read(path, Card, f"Checkpoint {path.stem}")
        except TccError as error:
            problems.append(str(error))
            continue
        people, sounds = (set(arrays[f"{SUMMARY_PREFIX}{name}"].tolist()) for name in ("people", "audio"))
        if erased & people:
            warnings.append(f"Checkpoint {path.stem} stays behind, since {_ERASED}.")
        elif _is_of_earlier_cohort(cohort, card.created, people, not sounds.isdisjoint(own_sounds)):
            warnings.append(f"Checkpoint {path.stem} stays behind, since {_EARLIER}.")
        else:
            writer.add(_checkpoint_member(len(names)), workspace.read(path))
            names.append(path.stem)
    warnings += [f"{problem} It is not in the pack." for problem in problems]
    return names


def _is_run_id(text: str) -> bool:
    """One name in a folder, on any system."""
    return bool(re.fullmatch(r"[^\W_][^/\\:\x00-\x1f]{0,199}", text))


@dataclass
class Arrivals:
    """A pack's runs and checkpoints in a scratch folder, where they get their names in this workspace."""

    reader: archive.Reader
    scratch: Path
    cohort_name: str
    run_ids: dict[str, str] = field(default_factory=dict)
    checkpoint_names: dict[str, str] = field(default_factory=dict)
    """These two are by the names in the pack."""

    def _run(self, number: int) -> Path:
        return self.scratch / f"run-{number}"

    def _checkpoint(self, number: int) -> Path:
        return self.scratch / f"checkpoint-{number}"

    def stage(self) -> None:
        """Raises TccError unless every one of them opens."""
        manifest, what = self.reader.manifest, f"A run or checkpoint in {self.reader.path.name}"
        for names in (manifest.runs, manifest.checkpoints):
            if len(set(names)) < len(names):
                raise archive.damaged(self.reader.path)
        for number, run_id in enumerate(manifest.runs):
            files = {file: self.reader.read(_run_member(number, file)) for file in _RUN_FILES}
            workspace.write_folder(self._run(number), files)
            if not _is_run_id(run_id) or run_store.read(self._run(number)).info.cohort.name != manifest.cohort:
                raise archive.damaged(self.reader.path)
        for number, name in enumerate(manifest.checkpoints):
            workspace.check_name(name, "checkpoint")
            workspace.write(self._checkpoint(number), self.reader.read(_checkpoint_member(number)))
            if not _is_run_id(tensorfile.read(self._checkpoint(number), Card, what)[0].run):
                raise archive.damaged(self.reader.path)

    def _facts(self, facts: CohortFacts) -> CohortFacts:
        return facts.but(name=self.cohort_name) if facts.name == self.reader.manifest.cohort else facts

    def _command(self, info: RunInfo) -> str:
        """The cohort is its first argument, or its second after a checkpoint."""
        with archive.faults(self.reader.path):
            words = shlex.split(info.command)
        place = 3 if words[1:2] == ["validate"] else 2
        if words[place : place + 1] != [self.reader.manifest.cohort]:
            return info.command
        words[place] = self.cohort_name
        if place == 3 and info.trained_on and info.trained_on.name == self.reader.manifest.cohort:
            words[2] = self.checkpoint_names.get(words[2], words[2])
        return shlex.join(words)

    def _is_here(self, number: int, path: Path) -> bool:
        """Erasing a cohort may leave its runs, which its backup then brings again."""
        here, _ = workspace.open_each([path], run_store.read)
        packed = run_store.read_info(self._run(number))
        return bool(here) and here[0].info == packed.but(id=path.name, cohort=self._facts(packed.cohort))

    def _name_run(self, number: int, run_id: str) -> str:
        old, new = (f"{name}-".replace(" ", "-") for name in (self.reader.manifest.cohort, self.cohort_name))
        wanted = run_id.replace(old, new, 1) if run_id.startswith(old) else run_id
        if self._is_here(number, workspace.folder("runs") / wanted):
            return wanted
        taken = {name.casefold() for name in [*(path.name for path in run_store.paths()), *self.run_ids.values()]}
        names = itertools.chain([wanted], (f"{wanted}-{count}" for count in itertools.count(2)))
        return next(name for name in names if name.casefold() not in taken)

    def _place_checkpoint(self, number: int, name: str) -> dict[Path, Path]:
        staged = self._checkpoint(number)
        card, arrays = tensorfile.read(staged, Card, f"Checkpoint {name}")
        card = card.but(cohort=self._facts(card.cohort), run=self.run_ids.get(card.run, card.run))
        place = workspace.folder("checkpoints") / f"{name}{checkpoint_store.SUFFIX}"
        if workspace.open_each([place], lambda path: tensorfile.read(path, Card, name)[0])[0] == [card]:
            self.checkpoint_names[name] = name
            return {}
        promised = [each.casefold() for each in self.checkpoint_names.values()]
        self.checkpoint_names[name] = checkpoint_store.free_name(name, promised=promised)
        workspace.write(staged, tensorfile.encode(card, arrays))
        return {staged: checkpoint_store.place_for(self.checkpoint_names[name])}

    def _place_run(self, number: int, run_id: str) -> dict[Path, Path]:
        staged, place = self._run(number), workspace.folder("runs") / self.run_ids[run_id]
        if place.exists():
            return {}
        info = run_store.read_info(staged)
        info = info.but(id=place.name, cohort=self._facts(info.cohort), command=self._command(info))
        if info.checkpoint and info.trained_on and info.trained_on.name == self.reader.manifest.cohort:
            checkpoint = self.checkpoint_names.get(info.checkpoint, info.checkpoint)
            info = info.but(checkpoint=checkpoint, trained_on=self._facts(info.trained_on))
        workspace.write(staged / "run.json", info.encode())
        return {staged: place}

    def places(self) -> dict[Path, Path]:
        """Where each goes, under a name that is free. Hold the locks of the runs and checkpoints until they have."""
        manifest, found = self.reader.manifest, dict[Path, Path]()
        for number, run_id in enumerate(manifest.runs):
            self.run_ids[run_id] = self._name_run(number, run_id)
        for number, name in enumerate(manifest.checkpoints):
            found |= self._place_checkpoint(number, name)
        for number, run_id in enumerate(manifest.runs):
            found |= self._place_run(number, run_id)
        return found

    def remarks(self) -> list[str]:
        renamed = {old: new for old, new in self.checkpoint_names.items() if old != new}
        return [f"A checkpoint named {old} was here already, so the pack's is {new}." for old, new in renamed.items()]
