"""From one recording's lines to its turns: who the participant is, who else speaks, and what is left out."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tcc_core import limits
from tcc_core.errors import Choice, Question, TccError
from tcc_core.names import look_alike, name_key
from tcc_core.records.recordings import REMOVED, Turn
from tcc_core.turns import labels, said, silence, tiers
from tcc_core.turns.lines import Line, Reading
from tcc_core.turns.remarks import Remarks, listed
from tcc_core.turns.tiers import Tier

NOBODY = "none"
MISSING = "name(s) given for interviewers were not found"
_MOST_NAMES = 30
_LEFT_OUT = "were not taken for speakers"
_NOT_THE_INTERVIEWER = re.compile(r"(patient|subject|speech|speaker|spk)?\d*")


class Cast(NamedTuple):
    """The speakers of one recording. While any tier is `open`, they are only a proposal."""

    participant: str
    others: list[str]
    """The other tiers or labels that were taken for speakers."""
    open: list[str]
    turns: list[Turn]
    remarks: Remarks
    missing: list[str]
    """The names that were given for interviewers, and are not in this recording."""
    left_out: list[str]
    """The tiers or labels that were not taken for speakers."""


def as_interviewers(names: str | Sequence[str] | None) -> list[str] | None:
    """From what a user typed. None is "not stated", and the name "none" is the empty list.

    Beside names, "none" says that a recording with none of them has no interviewer.
    """
    if names is None:
        return None
    given = [name.strip() for name in ([names] if isinstance(names, str) else names)]
    if [name.casefold() for name in given] == [NOBODY]:
        return []
    if "" in given:
        raise TccError(f"Give the other speakers' names, or “{NOBODY}”", option="--interviewer")
    return given


def names_given(interviewers: Sequence[str] | None) -> list[str]:
    return [name for name in interviewers or [] if name.casefold() != NOBODY]


def allows_nobody(interviewers: Sequence[str] | None) -> bool:
    return any(name.casefold() == NOBODY for name in interviewers or [])


def doubt(where: str, open_tiers: Sequence[str]) -> str:
    return f"In {where}, {listed(open_tiers)} could be someone speaking, or could mark something else"


def question(
    where: str, speakers: Sequence[str], open_tiers: Sequence[str], missing: Sequence[str] = (), or_nobody: bool = False
) -> Question:
    """The proposal is that only `speakers` are people. With `or_nobody`, some recordings have none of them."""
    unsettled = [name for name in open_tiers if name not in speakers]
    answers = [list(speakers), *([*speakers, name] for name in unsettled[: tiers.MOST_SPEAKERS])]
    answers += [[*speakers, *unsettled], []]
    choices = [
        Choice(
            " and ".join(names) or "Nobody else",
            {"interviewers": [*names, NOBODY] if names and or_nobody else list(names)},
        )
        for names in dict.fromkeys(map(tuple, answers))
    ]
    proposal = f"probably {listed(speakers)}" if speakers else f"or “{NOBODY}”"
    if speakers and or_nobody:
        proposal += f", and also “{NOBODY}” if some recordings have nobody else"
    not_found = f", and there is no {listed(missing)}" if missing else ""
    return Question(
        f"{doubt(where, open_tiers)}{not_found}: name everyone who speaks beside the participant, {proposal}",
        "--interviewer",
        choices,
    )


def _named(name: str, among: list[Tier]) -> Tier | None:
    """By its own name, by its owner's as in "Ann - words", or by the person whom the file says that it is about."""
    for key in (name_key, look_alike):  # a speaker's name is often an id
        if len(found := [tier for tier in among if key(tier.name) == key(name)]) == 1:
            return found[0]
        found = [tier for tier in among if key(tier.owner) == key(name)]
        if len({name_key(tier.owner) for tier in found}) == 1:
            return min(found, key=lambda tier: tier.level)
    theirs = [tier for tier in among if tier.person and name_key(tier.person) == name_key(name)]
    theirs = [tier for tier in theirs if not tier.is_dependent and not labels.suggests_markers(tier.name)]
    return theirs[0] if len(theirs) == 1 else None


def _missing(interviewers: Sequence[str] | None, among: list[Tier]) -> list[str]:
    return [name for name in names_given(interviewers) if not _named(name, among)]


class _View(NamedTuple):
    """A recording's lines under the names that could be speakers'."""

    lines: list[Line]
    tiers: list[Tier]
    noun: str
    """What the user knows those names as."""
    unused_tiers: list[str]


def _remark_on_participant(own: Tier, others: list[Tier], remarks: Remarks) -> None:
    if not own.name:
        remarks.add("turn(s) name no speaker, and were all taken for the participant's", len(own.lines))
    if not others and silence.SILENCE in remarks.counts:
        remarks.add("gap(s) between turns count as no pause, since nobody else's turns are known", len(own.times) - 1)


class Casting:
    """One recording's lines."""

    def __init__(self, name: str, lines: list[Line], reading: Reading) -> None:
        self.name, self.lines, self.names_speakers = name, lines, reading.names_speakers
        self.tiers, self.labels_may_be_words = tiers.group(lines, reading), reading.labels_may_be_words
        self.has_tiers = not self.names_speakers and any(line.text for line in lines)
        if self.has_tiers:
            limits.check_tiers(name, len(self.tiers))

    def _tiers_of_names(self, speaker: str | None) -> list[Tier]:
        """Either each speaker has a tier, or the labels of these tiers say who speaks."""
        wanted = speaker or "participant"
        of_roles = [tier for tier in self.tiers if tiers.has_roles_as_labels(tier, len(self.tiers) == 1)]
        by_title = [tier for tier in self.tiers if labels.holds_names(tier.name)]
        with_speaker = [tier for tier in self.tiers if look_alike(wanted) in map(look_alike, tiers.names_on(tier))]
        if likely := [tier for tier in with_speaker if tier in of_roles or tier in by_title]:
            return of_roles if likely[0] in of_roles else likely[:1]
        if _named(wanted, self.tiers):
            return []
        if speaker and with_speaker:
            return with_speaker[:1]
        return of_roles or [tier for tier in by_title if len(tier.texts) <= 3 or not tier.has_sentences][:1]

    def _view(self, speaker: str | None) -> _View:
        of_names = self._tiers_of_names(speaker) if self.has_tiers else []
        if not of_names:
            return _View(self.lines, self.tiers, "tier" if self.has_tiers else "label", [])
        lines = [Line(line.start_s, line.end_s, line.text) for tier in of_names for line in tier.lines]
        return _View(lines, tiers.group(lines), "label", [tier.name for tier in self.tiers if tier not in of_names])

    def _names(self, view: _View) -> list[str]:
        choices = [tier for tier in view.tiers if tier.name != REMOVED]
        likely = [tier for tier in choices if tier.name and not labels.is_silence(tier.name)]
        likely = [tier for tier in likely if not tier.is_dependent and not labels.is_transcription(tier.name)]
        return sorted({tier.owner if view.noun == "tier" else tier.name for tier in likely or choices})

    def names(self) -> list[str]:
        """Those who could be the participant."""
        return self._names(self._view(None))

    def _participant(self, speaker: str | None, view: _View) -> Tier:
        """The name may be left out where the file's own names settle it."""
        names, wanted = self._names(view), speaker or "participant"
        # A lone speaker with a name of their own may well be the interviewer.
        if not speaker and len(names) == 1 and _NOT_THE_INTERVIEWER.fullmatch(name_key(names[0])):
            wanted = names[0]
        if found := _named(wanted, [tier for tier in view.tiers if tier.name != REMOVED]):
            return found
        if names in ([""], []):
            raise TccError(f"{self.name} does not say who speaks, so it has no turns of “{wanted}”.")
        fault = f"has no turns of “{speaker}”" if speaker else "does not say who the participant is"
        more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
        raise TccError(f"{self.name} {fault}: name one of {', '.join(names[:_MOST_NAMES])}{more}", option="--speaker")

    def others(self, speaker: str | None) -> list[str]:
        """The tiers or labels that could be named as interviewers. There are none where the format says who speaks."""
        if self.names_speakers:
            return []
        view = self._view(speaker)
        own = self._participant(speaker, view)
        return sorted({tier.owner for tier in view.tiers} - {own.owner, "", REMOVED})

    def _sort(
        self, own: Tier, rest: list[Tier], interviewers: Sequence[str] | None, noun: str, remarks: Remarks
    ) -> tiers.Sorted:
        if self.names_speakers:
            return tiers.Sorted(rest, [])
        if interviewers is not None and not interviewers:
            return tiers.Sorted([], [])
        names = names_given(interviewers)
        stated = [tier for name in names if (tier := _named(name, rest))]
        missing = _missing(interviewers, rest)
        if stated and not missing:
            return tiers.Sorted(stated, [])
        spoken = [silence.without_silence(tier, Remarks()) for tier in rest]
        found = tiers.sort(own, [tier for tier in spoken if tier.lines], noun, Remarks() if stated else remarks)
        if stated:  # the missing name may be one of the others, misspelt
            owners = {tier.owner for tier in stated}
            unnamed = [tier for tier in found.speakers + found.open if tier.owner not in owners]
            found = tiers.Sorted(stated, [tier for tier in unnamed if not labels.suggests_markers(tier.name)])
        remarks.add_each(MISSING, missing)
        return found

    def cast(self, speaker: str | None, interviewers: Sequence[str] | None) -> Cast:
        remarks, view = Remarks(), self._view(speaker)
        participant = self._participant(speaker, view)
        alone, other_voices = silence.without_other_voices(participant, remarks)
        own = silence.without_silence(alone, remarks)
        if not own.lines:
            raise TccError(f"In {self.name}, all of “{own.name}” is labelled as silence or noise.")
        nobodys, rest = [], []
        is_silence = labels.is_silence if self.names_speakers or view.noun == "tier" else labels.says_nothing
        for tier in view.tiers:
            if tier is participant:
                continue
            if tier.name in ("", REMOVED):
                nobodys.append(tier)
                remarks.add("stretch(es) name no speaker, and were left out", 0 if tier.name else len(tier.lines))
            elif is_silence(tier.name) and tier.name not in (interviewers or []):
                remarks.add(silence.SILENCE, len(tier.lines), [tier.name])
            else:
                rest.append(tier)

        found = self._sort(own, rest, interviewers, view.noun, remarks)
        taken = {tier.name for tier in found.speakers}
        others = [silence.without_silence(tier, remarks) for tier in rest if tier.name in taken]
        left_out = [tier for tier in rest if tier.name not in taken]
        remarks.add_each(f"{view.noun}(s) {_LEFT_OUT}", [tier.name for tier in left_out])
        remarks.add_each(f"tier(s) {_LEFT_OUT}", view.unused_tiers)
        _remark_on_participant(own, others, remarks)
        if view.noun == "tier":
            silence.remark_on_labels(own, len(own.lines) < len(participant.lines), remarks)

        own_name = own.owner if view.noun == "tier" and name_key(own.name) != name_key(speaker or "") else own.name
        speakers = {line: tier.name for tier in others for line in tier.lines} | dict.fromkeys(own.lines, own_name)
        speakers |= {line: REMOVED for tier in nobodys for line in tier.lines} | dict.fromkeys(other_voices, REMOVED)
        limits.check_table_rows(self.name, len(speakers))
        unused_names = {*view.unused_tiers, *(tier.name for tier in left_out)}
        unused = [tier for tier in self.tiers if tier.name in unused_names]
        has_words = self.labels_may_be_words or any(line.words for line in self.lines)
        words = said.words_of([own, *others], unused, self.names_speakers, remarks) if has_words else {}
        # A row that stands twice was said once.
        turns = [Turn(*line[:2], speakers[line], words.pop(line, None)) for line in view.lines if line in speakers]
        other_names = [] if self.names_speakers else [tier.owner for tier in others]
        open_names = [tier.owner for tier in found.open]
        missing = [] if self.names_speakers else _missing(interviewers, rest)
        return Cast(own_name, other_names, open_names, turns, remarks, missing, [tier.owner for tier in left_out])
