"""The nurse's screens."""

import datetime
import threading

from tcc_core.errors import ChangedMeanwhile, TccError
from tcc_core.screens import staff
from tcc_core.screens.messages import Reply, Sent, html
from tcc_core.storage import cohort_store, staff_pins
from tcc_core.visiting import desk, microphones, takes
from tcc_core.visiting.protocols import protocol_of, usable_protocol
from tcc_core.visiting.schedule import schedule

_WAITING = ("under way", "stopped", "late", "due")


def _overview(name: str, message: str = "", typed: str = "") -> Reply:
    """An answer about self-harm stands alone until it is acknowledged, even if the protocol cannot be used."""
    cohort = cohort_store.load(name)
    notices = [(sitting, notice, desk.notice_mark(sitting, notice)) for sitting, notice in desk.open_notices(cohort)]
    if alarms := [each for each in notices if each[1].is_self_harm]:
        protocol = protocol_of(cohort)
        shown = html("alarms", alarms=alarms, support=protocol and protocol.support, message=message)
        return {"html": shown, "is_alarm": True}
    try:
        protocol = usable_protocol(cohort)
    except TccError as error:
        return {"html": html("refusal", message=error.sentence)}
    people = schedule(cohort, protocol, datetime.date.today())
    every = [appointment for own in people.values() for appointment in own]
    waiting = {state: [each for each in every if each.state == state] for state in _WAITING}
    done = sum(each.state == "done" for each in every)
    values = {"people": people, "waiting": waiting, "done": done, "notices": notices, "visits": protocol.visit_names}
    return {"html": html("desk", name=name, message=message, typed=typed, **values)}


def _proposal(name: str, sent: Sent, message: str = "") -> Reply:
    proposal = desk.propose(cohort_store.load(name), (sent.participant, sent.visit), sent.microphone, sent.is_new)
    microphone = sent.microphone and microphones.describe(sent.microphone)
    return {"html": html("proposal", proposal=proposal, microphone=microphone, message=message)}


def _hand_over(name: str, sent: Sent) -> Reply:
    try:
        token = desk.hand_over(name, (sent.participant, sent.visit), sent.microphone, sent.is_new, sent.mark)
    except ChangedMeanwhile as error:
        return _proposal(name, sent, error.sentence)
    staff.give_up(sent.token)
    threading.Thread(target=takes.prepare, daemon=True).start()
    return {"visit": token}


def _locked(name: str, sent: Sent) -> Reply:
    """The first to open a cohort's desk chooses its PIN."""
    message, is_set = "", staff_pins.is_set(name)
    if sent.action == "choose-pin" and not is_set:
        try:
            staff_pins.save(name, sent.pin, sent.again)
            return _overview(name) | {"staff": staff.new_pass(name)}
        except TccError as error:
            message = error.sentence
    elif sent.action == "unlock":
        if staff.is_right_pin(name, sent.pin):
            return _overview(name) | {"staff": staff.new_pass(name)}
        message = "That PIN is wrong. After five tries, wait for half a minute."
    return {"html": html("locked", is_set=is_set, message=message)}


def reply(name: str, sent: Sent) -> Reply:
    if not cohort_store.path_of(name).exists():
        return {"html": html("refusal", message="This cohort is no longer there.")}
    if sent.action == "lock":
        staff.give_up(sent.token)
    if not (staff_pins.is_set(name) and staff.has_pass(name, sent.token)):
        return _locked(name, sent)
    try:
        if sent.action in ("propose", "hand-over") and desk.has_open_alarm(cohort_store.load(name)):
            return _overview(name)
        if sent.action == "propose":
            return _proposal(name, sent)
        if sent.action == "hand-over":
            return _hand_over(name, sent)
        if sent.action == "acknowledge":
            desk.acknowledge(name, sent.mark)
    except TccError as error:
        return _overview(name, error.sentence, sent.participant if sent.is_new else "")
    return _overview(name)
