"""The recordings that seem to hold two voices, who the participant may be in each, and the user's decisions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tcc_core.audio import speakers
from tcc_core.audio.speakers import Proposal
from tcc_core.cohorts import proposals
from tcc_core.limits import SHORTEST_S
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import Correction
from tcc_core.records.recordings import AudioFile
from tcc_core.records.visits import Visit

_NEAREST_PEOPLE = 2
_CLEAR_LEAD, _LEAST_SHARE = 0.2, 0.05
Heard = Mapping[str, Sequence[Proposal]]
"""Every searched recording, by its participant."""


@dataclass(frozen=True)
class Question:
    visit: Visit
    file: AudioFile
    proposal: Proposal
    suggestion: str | None
    """The voice that the cohort points to as the participant, if it clearly points to one."""

    @property
    def is_balanced(self) -> bool:
        """A forced split of one voice leaves a scrap, which is like nobody else in the cohort."""
        seconds = [self.proposal.seconds_of(voice) for voice in self.proposal.voices]
        return min(seconds) >= max(SHORTEST_S, _LEAST_SHARE * sum(seconds))

    @property
    def is_clear(self) -> bool:
        return self.suggestion is not None and self.is_balanced and self.proposal.distance >= speakers.DISTINCT

    def answer(self, participant: str | None) -> Correction:
        """With None, the recording has one voice after all."""
        turns = self.proposal.confirmed(participant) if participant else None
        whose = self.visit
        return Correction(
            participant=whose.participant, visit=whose.visit, file=self.file.name, turns=turns, is_one_voice=not turns
        )


@dataclass(frozen=True)
class Review:
    questions: list[Question]
    """The least certain first."""
    single: list[Question]
    """Those that seem to hold one voice."""
    unsearched: int
    confirmed: int
    unguided: int
    """How many might be split better, now that more interviewers' voices are known."""


def other_than_interviewer(proposal: Proposal) -> str | None:
    return next(voice for voice in proposal.voices if voice != proposal.interviewer) if proposal.interviewer else None


class Voices:
    """An interviewer recurs across people, and a participant across their own recordings."""

    def __init__(self, heard: Heard) -> None:
        rows = [
            (person, id(proposal), voiceprint)
            for person, own in enumerate(heard.values())
            for proposal in own
            for voiceprint in proposal.voiceprints.values()
        ]
        self._people = {name: person for person, name in enumerate(heard)}
        self._person, self._recording, self._voiceprints = (np.array([row[n] for row in rows]) for n in range(3))

    def _merit(self, person: int, proposal: Proposal, voice: str) -> float:
        cosines, nearest = self._voiceprints @ proposal.voiceprints[voice], np.zeros(len(self._people))
        elsewhere = self._recording != id(proposal)
        np.maximum.at(nearest, self._person[elsewhere], cosines[elsewhere])
        among_others = np.sort(np.delete(nearest, person))[-_NEAREST_PEOPLE:]
        # An interviewer may be at all of a person's visits too, so being heard with others counts double.
        return nearest[person] - 2 * among_others.mean() if among_others.size else 0.0

    def participant_in(self, participant: str, proposal: Proposal) -> str | None:
        if proposal.interviewer:
            return other_than_interviewer(proposal)
        if min(map(proposal.seconds_of, proposal.voices)) < SHORTEST_S:
            return None
        merits = {voice: self._merit(self._people[participant], proposal, voice) for voice in proposal.voices}
        best, second, *_ = sorted(merits, key=merits.__getitem__, reverse=True)
        return best if merits[best] - merits[second] >= _CLEAR_LEAD else None


def review(cohort: Cohort) -> Review:
    files = [(visit, file) for visit in cohort.visits for file in visit.speech().files]
    found = {(visit.id, file.name): each for visit, file in files if (each := proposals.cached_proposal(file))}
    heard: dict[str, list[Proposal]] = {}
    for ((participant, _), _), proposal in found.items():
        heard.setdefault(participant, []).append(proposal)
    voices, questions, unsearched, single = Voices(heard), [], 0, []
    for visit, file in proposals.undecided(cohort):
        own = found.get((visit.id, file.name))
        if own and len(own.voices) == 1:
            single.append(Question(visit, file, own, None))
        elif own and file.turns:
            questions.append(Question(visit, file, own, voices.participant_in(visit.participant, own)))
        else:
            unsearched += 1
    questions.sort(key=lambda question: (question.is_clear, question.proposal.distance))
    confirmed = sum(bool(file.turns and file.turns.origin == "confirmed") for _, file in files)
    guides = len(proposals.guides(cohort))
    unguided = sum(proposals.could_be_guided(each.proposal, guides) for each in questions + single)
    return Review(questions, single, unsearched, confirmed, unguided)
