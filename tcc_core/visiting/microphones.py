"""Whether a microphone is set as a study needs it, and as it was at the person's last visit."""

from tcc_core.records.cohorts import Cohort
from tcc_core.records.sittings import Microphone
from tcc_core.records.visits import Place

_PROCESSING = {
    "automatic_gain": "automatic gain",
    "echo_cancellation": "echo cancellation",
    "noise_suppression": "noise suppression",
}


def _processing(microphone: Microphone) -> list[str]:
    return [title for name, title in _PROCESSING.items() if getattr(microphone, name)]


def describe(microphone: Microphone) -> str:
    """All that is compared."""
    parts = [f"“{microphone.label}”" if microphone.label else "a microphone without a name"]
    if microphone.sample_rate_hz:
        parts.append(f"at {microphone.sample_rate_hz / 1000:g} kHz")
    if processing := _processing(microphone):
        parts.append(f"with {' and '.join(processing)}")
    return " ".join(parts)


def _last_used(cohort: Cohort, place: Place) -> tuple[str, Microphone] | None:
    """The visit and the microphone of the person's latest take at another visit."""
    visits = [visit for visit in cohort.visits if visit.participant == place[0] and visit.id != place]
    takes = [(file, visit) for visit in visits for file in visit.files_in_use if file.device]
    if not takes:
        return None
    file, visit = max(takes, key=lambda take: take[0].number)
    return visit.visit, Microphone.model_validate(file.device)


def doubts(cohort: Cohort, place: Place, microphone: Microphone) -> list[str]:
    found = []
    if processing := _processing(microphone):
        found.append(f"The browser would not switch off {' and '.join(processing)}, which changes the voice.")
    if untold := [title for name, title in _PROCESSING.items() if getattr(microphone, name) is None]:
        found.append(f"The browser does not tell whether it has switched off {' and '.join(untold)}.")
    if (last := _last_used(cohort, place)) and describe(last[1]) != describe(microphone):
        found.append(
            f"The microphone is {describe(microphone)}, and at {last[0]} it was {describe(last[1])}. "
            "Another microphone changes the voice measures: use the same one if you can."
        )
    return found
