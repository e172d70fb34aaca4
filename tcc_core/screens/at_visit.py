"""The participant's screens. They show only the protocol's words, so the cause of a fault waits for the nurse."""

import contextlib
import logging

from tcc_core.errors import TccError, describe
from tcc_core.records.protocols import Protocol
from tcc_core.records.sittings import Microphone
from tcc_core.screens import staff, uploads
from tcc_core.screens.messages import Reply, Sent, html
from tcc_core.storage import cohort_store
from tcc_core.visiting import desk, microphones, space, takes
from tcc_core.visiting.phrases import direction_of, phrases_of
from tcc_core.visiting.protocols import protocol_of
from tcc_core.visiting.steps import CHECK, Course, Speaking
from tcc_core.visiting.taking_part import Act, Closed, Overtaken, acting, course_of

_troubles: dict[str, list[str]] = {}
"""By a visit's token, what went wrong. It is kept in memory, since a full disk is the likeliest cause."""


def _page(protocol: Protocol | None, template: str, **values: object) -> Reply:
    language, phrases = protocol.language if protocol else "en", phrases_of(protocol)
    shown = html(template, say=phrases, protocol=protocol, **values)
    return {"html": shown, "language": language, "direction": direction_of(language), "say": phrases}


def _screen(course: Course) -> Reply:
    return _page(course.protocol, "visit", course=course, quiet_s=takes.QUIET_S, check_s=takes.CHECK_S)


def _closed(name: str, sent: Sent) -> Reply:
    protocol = None
    with contextlib.suppress(TccError):
        protocol = protocol_of(cohort_store.load(name))
    return _page(protocol, "closed", needs_support=bool(sent.self_harm))


def _recording_course(name: str, sent: Sent) -> Course:
    course = course_of(cohort_store.load(name), sent.token)
    if course.mark != sent.mark or course.step.kind not in ("check", "task"):
        raise Overtaken
    return course


def _begin(name: str, sent: Sent) -> Reply:
    """The browser asks this before anyone speaks, and again if the server has lost the sound."""
    step = _recording_course(name, sent).step
    most_s = step.task.most_s if isinstance(step, Speaking) else takes.CHECK_S
    space.check_room(name, most_s, sent.rate_hz)
    takes.prepare()
    return {"upload": uploads.begin(sent.token, sent.rate_hz, most_s).name}


def _verdict(course: Course, judged: takes.Judged, microphone: Microphone | None) -> Reply:
    seen = course.sitting.microphone
    is_other = bool(seen and microphone and microphones.describe(seen) != microphones.describe(microphone))
    values = {"judged": judged, "is_other_microphone": is_other, "is_check": course.step == CHECK}
    return {"verdict": html("verdict", say=phrases_of(course.protocol), **values)}


def _with_sound(name: str, sent: Sent) -> Reply:
    """Judges a take, or keeps it. It never reaches the disk unless it is kept."""
    course = _recording_course(name, sent)
    if not uploads.is_whole(sent.token, sent.upload, sent.samples):
        return {"resend": True}
    step, audio = course.step, uploads.wav_of(sent.token)
    judged = takes.judge_take(audio, step.task) if isinstance(step, Speaking) else takes.judge_check(audio)
    if sent.action == "judge":
        return _verdict(course, judged, sent.microphone)
    with acting(name, sent.token, sent.mark) as act:
        if judged.check:
            act.keep_check(judged.check)
        elif judged.stats:
            act.keep_take(audio, judged.stats, sent.microphone or Microphone(), judged.faults)
    uploads.drop(sent.token)
    return _screen(act.course)


def _act(act: Act, sent: Sent) -> None:
    if sent.action in ("agree", "decline"):
        act.consent(sent.action == "agree")
    elif sent.action in ("answer", "stop") and sent.option is not None:
        act.answer(sent.option)  # one that was chosen before stopping counts
    elif sent.action == "skip":
        act.skip()
    elif sent.action == "back":
        act.back()
    elif sent.action == "go-on":
        act.go_on()
    if sent.action == "stop":
        act.stop()
    if sent.self_harm and sent.action in ("skip", "back"):
        act.raise_alarm(sent.self_harm)


def _drop_take(sent: Sent) -> None:
    upload = uploads.drop(sent.token)
    if upload and upload.samples and sent.action in ("stop", "hand-back"):
        _troubles.setdefault(sent.token, []).append("The last take had not been accepted, and was not kept.")


def _hand_back(name: str, sent: Sent) -> Reply:
    """The desk opens even if nothing can be stored."""
    if cohort_store.path_of(name).exists() and not staff.is_right_pin(name, sent.pin):
        return {"problem": "wrong_pin"}
    _drop_take(sent)
    troubles = _troubles.pop(sent.token, [])
    try:
        desk.hand_back(name, sent.token)
    except TccError as error:
        troubles.append(error.sentence)
    return {"staff": staff.new_pass(name), "message": " ".join(dict.fromkeys(troubles))}


def _carry_out(name: str, sent: Sent) -> Reply:
    with contextlib.suppress(Overtaken):
        if sent.action == "begin":
            return _begin(name, sent)
        if sent.action in ("judge", "keep"):
            return _with_sound(name, sent)
        if sent.action != "show":
            with acting(name, sent.token, sent.mark, sent.self_harm) as act:
                _act(act, sent)
            _drop_take(sent)
            return _screen(act.course)
    return _screen(course_of(cohort_store.load(name), sent.token))


def _note_trouble(sent: Sent, error: Exception) -> None:
    if not isinstance(error, TccError):
        logging.getLogger(__name__).exception("A visit's step failed")
    troubles = _troubles.setdefault(sent.token, [])
    if sent.self_harm:
        troubles.insert(0, f"An answer about self-harm could not be stored. They answered “{sent.self_harm}”.")
    troubles.append(describe(error))


def reply(name: str, sent: Sent) -> Reply:
    if sent.action == "hand-back":
        return _hand_back(name, sent)
    try:
        return _carry_out(name, sent)
    except Exception as error:
        _note_trouble(sent, error)
        if isinstance(error, Closed) or sent.action == "show" or not cohort_store.path_of(name).exists():
            uploads.drop(sent.token)
            return _closed(name, sent)
        return {"problem": "not_stored"}
