"""The fixed phrases on a participant's screens. A protocol may reword every one."""

from typing import NamedTuple

from babel import Locale, UnknownLocaleError

from tcc_core.errors import TccError
from tcc_core.records.protocols import Protocol


class Phrase(NamedTuple):
    where: str
    english: str


PHRASES = {
    "title": Phrase("The browser tab's title", "Your visit"),
    "progress": Phrase("What a screen reader calls the progress bar", "Progress"),
    "consent": Phrase("Above the consent text", "Before we begin"),
    "agree": Phrase("The button that gives consent", "I agree"),
    "decline": Phrase("The button that declines", "I do not agree"),
    "declined": Phrase("After declining", "That is fine. Please hand the screen back."),
    "next": Phrase("The button that goes on", "Next"),
    "back": Phrase("The button that goes back", "Back"),
    "skip": Phrase("The button that skips a step", "Skip this"),
    "stop": Phrase("The button that stops the visit", "Stop the visit"),
    "stopped": Phrase("After stopping", "The visit is stopped. Please hand the screen back."),
    "resume": Phrase("The button that takes stopping back", "Go on after all"),
    "finished": Phrase("At the end", "That was all. Thank you. Please hand the screen back."),
    "choose": Phrase("When no answer was chosen", "Please choose an answer, or skip this question."),
    "support": Phrase("Above your message about self-harm", "Please read this"),
    "check": Phrase("Above the microphone check", "First, a test of the microphone"),
    "check_how": Phrase("Its instruction", "You will stay quiet for a moment, and then count aloud. This is not kept."),
    "check_quiet": Phrase("While the room is measured", "Please stay quiet."),
    "check_speak": Phrase("While the voice is measured", "Now count slowly to ten, in your usual voice."),
    "record": Phrase("The button that starts recording", "Start recording"),
    "wait": Phrase("While the screen is busy", "One moment, please."),
    "speak": Phrase("While recording", "Recording. Please begin."),
    "level": Phrase("What a screen reader calls the level meter", "Microphone level"),
    "done": Phrase("The button that ends a take", "I have finished"),
    "good": Phrase("After a good take", "That worked well."),
    "keep": Phrase("The button that accepts a take", "Keep this recording"),
    "keep_anyway": Phrase("The same, for a take with a fault", "Keep it anyway"),
    "again": Phrase("The button for another take", "Record again"),
    "nothing_heard": Phrase("A take without a voice", "No voice could be heard. Is the microphone switched on?"),
    "too_quiet": Phrase("A quiet take", "It was too quiet. Please bring the microphone closer, and speak as usual."),
    "clipped": Phrase("A clipped take", "It was too loud for the microphone. Please move it a little further away."),
    "noisy": Phrase("A noisy take", "There was too much noise in the room. Can it be made quieter?"),
    "too_short": Phrase("A short take", "It was too short. Please go on for longer, if you can."),
    "cut_off": Phrase("A reading that ran out of time", "The time ran out while you were still reading."),
    "not_a_vowel": Phrase("Speech in place of a vowel", "That sounded like words. Please hold one long sound."),
    "not_speech": Phrase("A vowel in place of speech", "That sounded like one long sound. Please speak this time."),
    "other_microphone": Phrase("When the microphone has changed", "The microphone has changed. Please tell the staff."),
    "interrupted": Phrase("When a take broke off", "The recording was interrupted. Please record it again."),
    "no_microphone": Phrase("When the microphone is refused", "The microphone cannot be used. Please ask the staff."),
    "offline": Phrase("When the connection is lost", "The connection is lost. Please wait: we keep trying."),
    "not_stored": Phrase("When nothing can be stored", "Nothing can be stored just now. Please ask the staff."),
    "closed": Phrase("When the visit cannot go on here", "The visit cannot go on here. Please hand the screen back."),
    "staff": Phrase("The button for the nurse", "For staff"),
    "pin": Phrase("The box for the staff's PIN", "Staff PIN"),
    "take_back": Phrase("The button beside it", "Take the screen back"),
    "wrong_pin": Phrase("After a wrong PIN", "That PIN is wrong. After five tries, wait for half a minute."),
}


def phrases_of(protocol: Protocol | None) -> dict[str, str]:
    own = protocol.phrases if protocol else {}
    return {key: own.get(key, phrase.english) for key, phrase in PHRASES.items()}


def direction_of(language: str) -> str:
    """“ltr” or “rtl”, from a tag such as en, pt-BR or pa-Arab."""
    try:
        return Locale.parse(language, sep="-").text_direction
    except (ValueError, UnknownLocaleError):
        raise TccError(f"“{language}” is no known language: give a code such as de, ar or pt-BR.") from None
