"""Transcribing one recording: only its detected speech, one speaker at a time, and again where words are lacking."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tcc_core import spans
from tcc_core.audio.recording import Recording
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.errors import TccError
from tcc_core.features.words import languages, windows
from tcc_core.features.words.recogniser import Heard, Recogniser
from tcc_core.features.words.transcripts import participant_of, speakers_with_words
from tcc_core.features.words.windows import Span, Window
from tcc_core.progress import Progress, silent
from tcc_core.records.recordings import REMOVED, VOWEL, AudioFile, Recognised, Turn, Word, Words

_WINDOWS_AT_ONCE = 4
_SHORTEST = RATE_HZ // 5
_SECOND_WINDOW = 8 * RATE_HZ
_SHORTEST_RETRY = RATE_HZ
"""Anything shorter that got no words is likelier a cough or an "um". Heard alone, it would be given a word."""
_LONGEST_WORD_S, _LONGEST_GAP = 1.2, 2 * RATE_HZ
"""The aligner stretches a word over a passage that was dropped."""
_SURE, _SURELY_ANOTHER = 0.8, 0.95

Phrases = dict[Span, list[Word]]


def speech_by_speaker(recording: Recording) -> dict[str, list[Span]]:
    """Where each talks alone, the participant first. Without turns, there is one who has no name."""
    from tcc_core.audio.speech import find_speech  # it loads torch

    if (turns := recording.turns) is None:
        return {"": recording.speech}
    speech, found = find_speech(recording.speech_probability, len(recording.wave)), {}
    timeline = [((round(start * RATE_HZ), round(end * RATE_HZ)), speaker) for start, end, speaker in turns.timeline]
    for name in dict.fromkeys([turns.participant, *(speaker for _, speaker in timeline if speaker != REMOVED)]):
        own = [span for span, speaker in timeline if speaker == name]
        alone = spans.subtract(own, [span for span, speaker in timeline if speaker != name])
        found[name] = spans.intersect(speech, [(int(start), int(stop)) for start, stop in alone])
    return found


def _parted(phrase: Span, words: list[Word]) -> Iterator[tuple[Span, list[Word]]]:
    """A long gap among a phrase's words becomes a phrase of its own, which has none."""
    start, reached, run = phrase[0], phrase[0], list[Word]()
    for word in words:
        end_s = word.end_s or 0
        word = word._replace(start_s=round(max(word.start_s or 0, end_s - _LONGEST_WORD_S), 2))
        if (begins := round((word.start_s or 0) * RATE_HZ)) - reached > _LONGEST_GAP:
            if run:
                yield (start, reached), run
            yield (reached, begins), []
            start, run = begins, []
        run.append(word)
        reached = max(round(end_s * RATE_HZ), start + 1)
    if run and phrase[1] - reached > _LONGEST_GAP:
        yield (start, reached), run
        yield (reached, phrase[1]), []
    else:
        yield (start, phrase[1]), run


class _Listener:
    """It settles the language on the first windows that it hears, which are the participant's."""

    def __init__(
        self, recording: Recording, recogniser: Recogniser, stated: str | None, samples: int, progress: Progress
    ) -> None:
        self.recording, self.recogniser, self.stated, self.progress = recording, recogniser, stated, progress
        self.language, self.doubt = "", ""
        self._samples, self._done = samples, 0

    def _settle_language(self, heard: Heard) -> None:
        odds = self.recogniser.language_odds(heard)
        likeliest = max(odds, key=odds.__getitem__)
        self.language, name = self.stated or likeliest, languages.title(likeliest)
        if not self.stated and odds[likeliest] < _SURE:
            self.doubt = f"The language was taken to be {name}, which is only {odds[likeliest]:.0%} sure: state it."
        elif likeliest != self.language and odds[likeliest] > _SURELY_ANOTHER:
            self.doubt = (
                f"It sounds like {name}, and was transcribed as {languages.title(self.language)}: "
                "the words may be a translation, or invented."
            )

    def _listen(self, every: Sequence[Window], is_second_try: bool) -> Phrases:
        found: Phrases = {}
        for first in range(0, len(every), _WINDOWS_AT_ONCE):
            self.progress(min(self._done / self._samples, 1), "Transcribing")
            some = every[first : first + _WINDOWS_AT_ONCE]
            heard = self.recogniser.hear([window.sound(self.recording) for window in some])
            if not self.language:
                self._settle_language(heard)
            for window, timed in zip(some, self.recogniser.words(heard, self.language, is_second_try), strict=True):
                placed = defaultdict(list)
                for phrase, word in (window.place(*each) for each in timed):
                    placed[phrase].append(word)
                for phrase in window.phrases:
                    found.update(_parted(phrase, placed[phrase]))
                    self._done += 0 if is_second_try else phrase[1] - phrase[0]
        return found

    def phrases(self, speech: list[Span]) -> Phrases:
        found = self._listen(windows.packed(list(windows.phrases(self.recording, speech))), is_second_try=False)
        lacking = [phrase for phrase, words in found.items() if not words and phrase[1] - phrase[0] >= _SHORTEST_RETRY]
        kept = {phrase: words for phrase, words in found.items() if phrase not in lacking}
        return kept | self._listen(windows.packed(lacking, _SECOND_WINDOW), is_second_try=True)


def _turn(phrase: Span, speaker: str, words: list[Word]) -> Turn:
    said = Words(words=tuple(words), origin="transcribed") if words else None
    return Turn(round(phrase[0] / RATE_HZ, 3), round(phrase[1] / RATE_HZ, 3), speaker, said)


def recognise(
    file: AudioFile, recording: Recording, recogniser: Recogniser, language: str | None, progress: Progress = silent
) -> Recognised:
    """Of all who have no given words. `recording` is the file, opened. Without a `language`, it is detected."""
    if file.task == VOWEL:
        raise TccError(f"{recording.name} is a sustained vowel, and has no words.")
    stated, given = recogniser.known_language(language), speakers_with_words(file)
    speech = {
        speaker: [span for span in own if span[1] - span[0] >= _SHORTEST]
        for speaker, own in speech_by_speaker(recording).items()
        if speaker not in given
    }
    if not speech.get(participant_of(file)):
        raise TccError(f"{recording.name} holds no speech of the participant that is long enough for a word.")
    samples = sum(stop - start for own in speech.values() for start, stop in own)
    listener = _Listener(recording, recogniser, stated, samples, progress)
    turns = [
        _turn(phrase, speaker, words)
        for speaker, own in speech.items()
        for phrase, words in listener.phrases(own).items()
    ]
    return Recognised(
        phrases=sorted(turns, key=lambda turn: turn.start_s),
        model=recogniser.title,
        language=listener.language,
        is_language_stated=bool(stated),
        doubt=listener.doubt,
        heard=file.speakers_key,
    )


def as_file(recording: Recording) -> AudioFile:
    """What a cohort would keep of a recording that is in none."""
    return AudioFile(path=recording.name, task=recording.task, turns=recording.turns, stats=recording.stats())
