"""A study with a protocol, and a browser tab's side of the screens without the browser. All wording is invented."""

import datetime
import itertools

import numpy as np
from bs4 import BeautifulSoup
from starlette.testclient import TestClient

from tcc_core.cohorts.editing import correct
from tcc_core.cohorts.known_scales import KNOWN
from tcc_core.records.importing import Correction
from tcc_core.screens.serving import application
from tcc_core.storage import cohort_store, staff_pins
from tcc_core.visiting import forms, protocols, starter
from tests.speech import RATE, shaped_vowel, voice

PIN = "2468"
ANSWERS = ["Never", "Seldom", "Often", "Always"]
SUPPORT = "Please tell the nurse now."
MICROPHONE = {
    "label": "Desk microphone",
    "sample_rate_hz": RATE,
    "channels": 1,
    "automatic_gain": False,
    "echo_cancellation": False,
    "noise_suppression": False,
}
TODAY = datetime.date.today().isoformat()
_seeds = itertools.count()


def days_ago(days):
    return (datetime.date.today() - datetime.timedelta(days)).isoformat()


def form_text(count=9, answers=ANSWERS, first_code=0):
    questions = [f"Invented question {number}?" for number in range(1, count + 1)]
    return "\n".join([*questions, *(f"{code} = {text}" for code, text in enumerate(answers, first_code))])


def protocol(tasks=("reading", "vowel"), **changes):
    usual = {
        "tasks": [starter.TASKS[kind].but(least_s=3) for kind in tasks],
        "questionnaires": [forms.read_form(KNOWN["PHQ-9"], form_text(), "Lately, how often?")],
        "consent": "We record your voice.",
        "consent_version": "1.0",
        "support": SUPPORT,
    }
    return starter.STARTER.but(**usual | changes)


def start(name="c", **changes):
    protocols.start_study(name, protocol(**changes))
    staff_pins.save(name, PIN, PIN)


def change(name="c", **parts):
    return protocols.change(name, protocols.protocol_of(cohort_store.load(name)), **parts)


def stored(participant, visit="baseline", name="c"):
    return next(each for each in cohort_store.load(name).visits if each.id == (participant, visit))


def corrected(participant, visit="baseline", name="c", **changes):
    return correct(name, [Correction(participant=participant, visit=visit, **changes)])


def speech(seconds=6):
    return voice(next(_seeds), seconds)


def held_vowel(seconds=4):
    return shaped_vowel(110 + next(_seeds) % 40, seconds=seconds)


def check_sound(room=2e-4):
    return np.concatenate([np.random.default_rng(0).normal(0, room, 3 * RATE), speech(7)]).astype("float32")


class Tab:
    def __init__(self, name="c", microphone=MICROPHONE):
        self.client, self.microphone = TestClient(application(name), base_url="http://localhost"), microphone
        self.staff, self.token, self.page = "", "", None
        self.desk("unlock", pin=PIN)

    def _post(self, path, token, action, fields):
        form = self.page and self.page.select_one("[data-mark]")
        usual = {"token": token, "mark": form["data-mark"] if form else "", "microphone": self.microphone}
        reply = self.client.post(path, json=usual | {"action": action} | fields).raise_for_status().json()
        self.staff = reply.get("staff", self.staff)
        if "html" in reply:
            self.page = BeautifulSoup(reply["html"], "html.parser")
        return reply

    def desk(self, action="show", **fields):
        return self._post("/desk", self.staff, action, fields)

    def press(self, action="show", **fields):
        return self._post("/visit", self.token, action, fields)

    @property
    def text(self):
        return " ".join(self.page.get_text(" ").split())

    @property
    def heading(self):
        return self.page.select_one("h1, h2").get_text()

    @property
    def mark(self):
        return self.page.select_one("[data-mark]")["data-mark"]

    def propose(self, participant, visit="baseline", is_new=False):
        self.chosen = {"participant": participant, "visit": visit, "is_new": is_new}
        self.desk("propose", **self.chosen)
        return self

    def hand_over(self, *chosen, **more):
        if chosen:
            self.propose(*chosen, **more)
        reply = self.desk("hand-over", **self.chosen)
        assert "visit" in reply, self.text
        self.token = reply["visit"]
        self.press()
        return self

    def hand_back(self):
        message = self.press("hand-back", pin=PIN)["message"]
        self.desk()
        return message

    def send(self, samples, rate_hz=RATE):
        name = self.press("begin", rate_hz=rate_hz)["upload"]
        for first in range(0, len(samples), 100_000):
            piece = samples[first : first + 100_000].astype("<f4").tobytes()
            self.client.put(f"/sound/{first}", content=piece, headers={"X-Upload": name}).raise_for_status()
        return {"upload": name, "samples": len(samples)}

    def judge(self, samples):
        self.sound = self.send(samples)
        return BeautifulSoup(self.press("judge", **self.sound)["verdict"], "html.parser").get_text(" ")

    def record(self, samples):
        return self.press("keep", **self.send(samples))

    def answer(self, *options):
        """None skips an item."""
        for option in options:
            self.press("skip") if option is None else self.press("answer", option=option)
        return self

    def whole_visit(self, participant, visit="baseline", answers=(1,) * 8 + (0,), is_new=None):
        is_new = visit == "baseline" if is_new is None else is_new
        self.hand_over(participant, visit, is_new=is_new).press("agree")
        if self.page.select(".controls"):
            self.press("skip")
        while self.page.select(".controls"):
            self.record(held_vowel() if "aah" in self.heading else speech())
        self.answer(*answers).hand_back()
        return self
