"""A true conversation, written in every format, must be read as the truth or asked about.

`python -m tests.turns.oracle 20000` counts the outcomes of that many. Two numbers give a range of seeds.
"""

import itertools
import json
import random
import sys
from collections import Counter
from typing import NamedTuple

from tcc_core import spans
from tcc_core.errors import Question, TccError
from tcc_core.turns.file import TurnsFile
from tests.turns import writers

NAMES = [
    ("Participant", "Interviewer"),
    ("Patient", "Rater"),
    ("SPEAKER_01", "SPEAKER_00"),
    ("PAR", "INV"),
    ("B", "A"),
    ("Zoë Müller", "Dr Okafor"),
    ("P017", "JK"),
    ("Proband", "Versuchsleitung"),
    ("Caller", "Telephone"),
]
SENTENCES = [
    "well I do not know",
    'she said "no" to that',
    "how did you sleep",
    "at 10: quite late, yes",
    "très bien je crois",
]
MARKERS = ["Topic", "Coding", "HAM-D item", "events", "Abschnitt", "Stimmung", "tier 3", "Blick", "comments"]
MARKERS += ["Voice", "T1", "Latency", "Assessor", "default"]
CODES = ["sleep", "mood", "1", "x", "low energy", "looks at the floor"]
SILENCES = ["silent", "sil", "<sil>", "sp", "(pause)", "[noise]", "SIL", "(1.5)"]
SILENCES += ["[long pause while crying]", "pause 2s", "unfilled pause", "(not speaking)", "cough"]
LOOSE_VOICES = ["[{who}] {text}", "({who}) {text}", "{who}:{text}", "{who}\n{text}"]


class Truth(NamedTuple):
    participant: str
    interviewer: str
    rows: list[tuple[float, float, str, str]]

    def of(self, name):
        return [(start, end, text) for start, end, who, text in self.rows if who == name]


def conversation(rng, may_overlap):
    """Times are whole centiseconds."""
    participant, interviewer = rng.choice(NAMES)
    mark, overlaps = rng.choice([None, None, "speech", "x"]), may_overlap and rng.random() < 0.5
    rows, now = [], rng.randint(0, 300)
    for number in range(rng.randint(2, 12)):
        who = (interviewer, participant)[number % 2]
        for _ in range(rng.randint(1, 2)):
            length = rng.randint(100, 900 if who == participant else 400)
            rows.append((now / 100, (now + length) / 100, who, mark or rng.choice(SENTENCES)))
            now += length + (gap := rng.randint(0, 150))
        if overlaps and rng.random() < 0.3:
            now -= gap + rng.randint(5, 40)
    return Truth(participant, interviewer, rows)


def _markers(rng, truth):
    """Sections, codes on whole turns, the waits before turns, or events anywhere."""
    end = round(truth.rows[-1][1] * 100)
    kind = rng.choice(["sections", "codes", "events", "waits"])
    waits = [(first[1], second[0]) for first, second in itertools.pairwise(truth.rows) if first[1] < second[0]]
    if kind == "waits" and waits:
        times = waits
    elif kind == "codes":
        own = truth.of(rng.choice([truth.participant, truth.interviewer]))
        times = [each[:2] for each in sorted(rng.sample(own, rng.randint(1, len(own))))]
    elif kind == "sections":
        edges = sorted(rng.sample(range(end), 4))
        times = [(edges[n] / 100, edges[n + 1] / 100) for n in range(rng.randint(1, 3))]
    else:
        starts = sorted(rng.sample(range(0, end, 60), 3))
        times = [(start / 100, (start + rng.randint(10, 50)) / 100) for start in starts]
    return [(start, stop, rng.choice(CODES)) for start, stop in times]


def _halved(tier):
    middles = [round((start + end) / 2, 3) for start, end, _ in tier]
    return [each for (a, b, _), m in zip(tier, middles, strict=True) for each in ((a, m, "AH0"), (m, b, "T"))]


def _with_silences(tier, label):
    gaps = spans.subtract([(0, tier[-1][1])], [each[:2] for each in tier])
    return sorted([*tier, *((start, end, label) for start, end in gaps)])


def _tiers(rng, truth, layout):
    people = {name: truth.of(name) for name in (truth.participant, truth.interviewer)}
    if layout == "names":
        tiers = {rng.choice(["speaker", "Sprecher", "who"]): [row[:3] for row in truth.rows]}
    elif layout == "aligner":
        tiers = {f"{name} - words": [(a, b, "word") for a, b, _ in own] for name, own in people.items()}
        tiers |= {f"{name} - phones": _halved(own) for name, own in people.items()}
    else:
        tiers = people
    if rng.random() < 0.3:
        label = rng.choice(SILENCES[1:-1] if layout == "aligner" else SILENCES)
        tiers = {name: _with_silences(own, label) for name, own in tiers.items()}
    distractions = {name: _markers(rng, truth) for name in rng.sample(MARKERS, rng.choice([0, 0, 1, 2]))}
    items = [*tiers.items(), *distractions.items()]
    rng.shuffle(items)
    return dict(items), bool(distractions)


def _as_eaf(rng, truth, tiers):
    first = min(start for own in tiers.values() for start, _, _ in own)
    origin = rng.choice([0, round(first * 1000)])
    moved = {name: [(a - origin / 1000, b - origin / 1000, text) for a, b, text in own] for name, own in tiers.items()}
    attributes = {name: f'PARTICIPANT="{name}"' for name in truth[:2] if rng.random() < 0.5}
    if truth.participant in moved and rng.random() < 0.5:
        moved["Morpheme"] = _halved(moved[truth.participant])
        attributes["Morpheme"] = f'PARENT_REF="{truth.participant}"'
    media = rng.choice([{"talk.wav": origin}, {"camera.mp4": 777, "talk.wav": origin}, {"renamed.wav": origin}])
    return writers.eaf(moved, media, attributes)


def _as_elan_export(rng, truth, tiers):
    notations = rng.choice([[writers.clock], ["{:.3f}".format], [writers.clock, "{:.3f}".format]])
    person = rng.choice([[], [""], ["101"], ["Ann"]])
    return "".join(
        "\t".join([name, *person, *(write(time) for time in (a, b, b - a) for write in notations), text]) + "\n"
        for name, own in tiers.items()
        for a, b, text in own
    )


def _as_table(rng, truth):
    separator = rng.choice(",;\t")
    header, times = rng.choice(
        [
            (["start", "end"], lambda a, b: (a, b)),
            (["Onset (s)", "Duration"], lambda a, b: (a, round(b - a, 2))),
            (["start_ms", "end_ms"], lambda a, b: (round(a * 1000), round(b * 1000))),
            (["From", "To"], lambda a, b: (writers.clock(a), writers.clock(b))),
        ]
    )
    rows = [[*header, rng.choice(["speaker", "Role", "label"])]]
    rows += [[*times(a, b), who] for a, b, who, _ in truth.rows]
    if rng.random() < 0.3:
        rows = [[*row, "speech" if n else rng.choice(["tier", "type", "Ebene"])] for n, row in enumerate(rows)]
        kinds = ["gaze", "gesture", "pause", "cough"]
        rows += [[*times(a, b), rng.choice(truth[:2]), rng.choice(kinds)] for a, b, _ in _markers(rng, truth)]
    if rng.random() < 0.4:
        ending, kind = rng.choice(["", ".wav"]), ["speech"] * (len(rows[0]) - 3)
        blocks = [[[f"talk{ending}", *row] for row in rows[1:]]]
        for number in range(rng.randint(1, 3)):
            other = conversation(rng, True)
            names = dict(zip(other[:2], rng.choice([truth, other])[:2], strict=True))
            blocks.append([[f"rec{number}{ending}", *times(a, b), names[who], *kind] for a, b, who, _ in other.rows])
        rng.shuffle(blocks)
        rows = [[rng.choice(["file", "audio_file", "participant_id", "Aufnahme"]), *rows[0]], *itertools.chain(*blocks)]
    if rng.random() < 0.4:
        title, cell = rng.choice([("n", str), ("mood", lambda n: rng.choice("+-")), ("conf", lambda n: rng.random())])
        rows = [[*row, cell(n) if n else title] for n, row in enumerate(rows)]
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def _as_amazon(rng, truth):
    segments = [{"start_time": str(a), "end_time": str(b), "speaker_label": who} for a, b, who, _ in truth.rows]
    return json.dumps({"jobName": "talk", "results": {"speaker_labels": {"segments": segments}}})


def _as_segments(rng, truth):
    key = rng.choice(["speaker", "label", "spk", "who"])
    segments = [
        {"id": n, "start": a, "end": b, key: who, "text": text} for n, (a, b, who, text) in enumerate(truth.rows)
    ]
    return json.dumps({"segments": segments})


def _as_subtitles(rng, truth):
    voice = rng.choice(["{who}: {text}", "<v {who}>{text}</v>", "[{who}]: {text}", *LOOSE_VOICES])
    rows, end = truth.rows, truth.rows[-1][1]
    if rng.random() < 0.3:  # a cue with two voices is nobody's
        own, other = (voice.format(who=who, text=rng.choice(SENTENCES)) for who in truth[:2])
        joins = [f"{own}\n{other}", f"are you today?\n{own}", *([f"{own}. {other}"] if ":" in voice else [])]
        rows = [*rows, (end + 1, end + 3, "", rng.choice(joins))]
    return writers.subtitles(rows, rng.choice(["vtt", "srt", "short", "teams"]), voice)


OF_TIERS = {
    "TextGrid": lambda rng, truth, tiers: writers.textgrid(tiers, rng.choice([(), (1, 2)])),
    "saved by Praat": lambda rng, truth, tiers: writers.saved_by_praat(
        writers.textgrid(tiers, (1, 2)), rng.choice([*writers.PRAAT_FORMS, "table"])
    ),
    "ELAN": _as_eaf,
    "ELAN's export": _as_elan_export,
    "Audacity": lambda rng, truth, tiers: "".join(
        f"{a}\t{b}\t{label}\n" for own in tiers.values() for a, b, label in own
    ),
}
OF_SPEAKERS = {
    "RTTM": lambda rng, truth: "".join(
        f"SPEAKER talk 1 {a} {b - a:.2f} <NA> <NA> {who} <NA> <NA>\n" for a, b, who, _ in truth.rows
    ),
    "table": _as_table,
    "subtitles": _as_subtitles,
    "CHAT": lambda rng, truth: writers.chat([(a, b, who.replace(" ", "_"), text) for a, b, who, text in truth.rows]),
    "WhisperX": lambda rng, truth: writers.whisperx(truth.rows, rng.choice([1, 2])),
    "Amazon": _as_amazon,
    "segments": _as_segments,
}


def case(seed):
    """The format's name, the file, the truth, and whether anything in it is there to distract."""
    rng = random.Random(seed)
    kind = rng.choice([*OF_TIERS, *OF_SPEAKERS])
    layout = "names" if kind == "Audacity" else rng.choice(["people", "people", "names", "aligner"])
    truth, is_distracting = conversation(rng, kind in OF_SPEAKERS or layout != "names"), False
    if kind == "WhisperX":  # it makes one turn of a speaker's words in a segment
        rows = truth.rows
        truth = truth._replace(rows=[row for n, row in enumerate(rows) if n == 0 or rows[n - 1][2] != row[2]])
    if kind in OF_TIERS:
        tiers, is_distracting = _tiers(rng, truth, layout)
        content = OF_TIERS[kind](rng, truth, tiers)
    else:
        content = OF_SPEAKERS[kind](rng, truth)
    if isinstance(content, str):
        encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "latin-1"])
        content = content.replace("\n", rng.choice(["\n", "\r\n"])).encode(encoding)
    return kind, content, truth, is_distracting


def _ticks(times):
    return {tick for start, end, *_ in times for tick in range(round(start * 100), round(end * 100))}


def _is_true(turns, truth):
    own, other = _ticks(truth.of(truth.participant)), _ticks(truth.of(truth.interviewer))
    return _ticks(turns.kept) == own - other and _ticks(turns.of_others) == other


def outcome(seed):
    """A question counts only if its answer then gives the truth."""
    _, content, truth, is_distracting = case(seed)
    try:
        file = TurnsFile(("turns", content))
        turns, warnings = file.read("talk.wav", truth.participant)
    except Question:
        if not _is_true(file.turns_for("talk.wav", truth.participant, [truth.interviewer]), truth):
            return "wrong after the answer"
        return "asked" if is_distracting else "asked needlessly"
    except TccError:
        return "refused"
    if _is_true(turns, truth):
        return "right"
    return "wrong, with a warning" if any("were taken for speakers" in each for each in warnings) else "wrong"


if __name__ == "__main__":
    seeds = {}
    for seed in range(*map(int, sys.argv[1:])):
        seeds.setdefault(outcome(seed), []).append(seed)
    for name, own in seeds.items():
        print(name, len(own), *([] if name in ("right", "asked") else [own[:8], Counter(case(n)[0] for n in own)]))
