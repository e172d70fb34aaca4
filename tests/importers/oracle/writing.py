"""A true study as a table and a folder of files, in a shape and spellings that are drawn at random."""

from dataclasses import dataclass, field

from tcc_core.records.importing import ImportOptions
from tests.importers.tables import text, workbook
from tests.speech import write

ITEM_NAMES = [
    "{s}_{n}",
    "{s}_{n:02}",
    "{s}_q{n}",
    "{s} item {n}",
    "mood/{s}_{n}",
    "{s}[SQ{n:03}]",
    "{s}_{z}",
    "I_{s}_{n}",
]
TOTAL_NAMES = ["{s}_total", "{s} Total Score", "total_{s}", "{s} Summe", "{s}_score", "{s}"]
NO_ANSWERS = ["", "ASKU", "NASK", "-99", "999", "NA", "-95"]
FOREIGN = ["nunca", "a veces", "a menudo", "casi siempre"]
TASK_WORDS = {"reading": "reading", "rainbow": "reading", "vowel": "vowel", "cookie": "picture", "": ""}
FILE_NAMES = [
    "{p}_{v}_{t}",
    "{p}/{v}/{t} audio",
    "{v}/{p} {t}",
    "mood_{p}_{v}_{t}",
    "{p}_{v}_{d}_{t}",
    "{p}/{v}/{t} New Recording {n}",
]
STRAYS = [
    "WhatsApp Audio 2024-03-{n:02} at {n:02}.41.52",
    "WhatsApp Ptt 2024-03-02 um {n:02}.05.10",
    "New Recording {n}",
    "Voice {n:03}",
    "ZOOM{n:04}",
    "TASCAM_{n:04}",
    "2024-03-02-{n:02}-41",
    "Neue Aufnahme {n}",
    "AUD-20240302-WA{n:04}",
    "Recording ({n})",
    "{n} March 2024",
    "rec {n:02}-03-24",
]
SHAPES = [
    "long",
    "wide",
    "items in rows",
    "totals in rows",
    "redcap",
    "repeating",
    "qualtrics",
    "kobo",
    "sheets",
    "basval",
]


@dataclass
class Written:
    shape: str
    path: object = None
    answers: dict = field(default_factory=dict)
    """What its user would say to each flag that a question names."""
    files: dict = field(default_factory=dict)
    """Each recording's person, visit and task, or None for one that is nobody's."""
    words: dict = field(default_factory=dict)
    by_date: bool = False
    """Its visits are known by their dates, and not their names."""
    arms: dict = field(default_factory=dict)


class FormStyle:
    """How one form's columns are named and its answers written."""

    def __init__(self, rng, form, written, has_items):
        self.rng, self.form, self.has_items = rng, form, has_items
        self.stem, self.item_name = rng.choice(form.stems), rng.choice(ITEM_NAMES)
        if "/" in self.item_name:
            self.stem = self.stem.replace("-", "")
        self.total_name = rng.choice(TOTAL_NAMES).format(s=self.stem) if not has_items or rng.random() < 0.4 else None
        self.extras = form.extras if rng.random() < 0.4 and "{z}" not in self.item_name and "17" not in self.stem else 0
        codings = ["codes"] * 3 + ["from 1", "coded words"]
        codings += ["words", "words and codes", "foreign", "lettered"] if form.words else []
        self.coding = rng.choice(codings)
        self.by_position = bool(form.reverse) and (self.coding in ("foreign", "lettered") or rng.random() < 0.5)
        if has_items:
            written.answers.setdefault("--reverse", {"reverse": {}})["reverse"][form.name] = (
                list(form.reverse) if self.by_position else []
            )
            known = written.answers.setdefault("--answer", {"answers": {}})["answers"]
            known |= {each: value for value in range(4) for each in (FOREIGN[value], f"A{value + 1}")}

    def _answer(self, number, value):
        position = 3 - value if number in self.form.reverse else value
        code = position if self.by_position else value
        if self.form.name == "BDI-II" and number in (16, 18) and value and self.coding == "codes":
            return f"{value}{self.rng.choice('ab')}"
        words = self.form.words[position] if self.form.words else "rated so"
        spelled = {"codes": code, "from 1": code + 1, "coded words": f"{code} - {words}", "words": words}
        if self.form.words:
            spelled |= {"words and codes": f"{words} ({code})", "foreign": FOREIGN[code], "lettered": f"A{code + 1}"}
        return spelled[self.coding]

    def cells(self, visit):
        items, cells = visit.items[self.form], {}
        if self.has_items:
            for number, value in enumerate([*items, *[1] * self.extras], 1):
                cells[self.item_name.format(s=self.stem, n=number, z=number - 1)] = self._answer(number, value)
        return cells | ({self.total_name: self.form.total(items)} if self.total_name else {})


def _styles(rng, study, written, share_with_items=0.6):
    styles = [FormStyle(rng, form, written, rng.random() < share_with_items) for form in study.forms]
    from_1 = styles[0].coding == "from 1" and styles[0].has_items
    for style in styles[1:]:  # one survey tool codes all its forms alike
        if from_1 != (style.coding == "from 1"):
            style.coding, style.by_position = "from 1" if from_1 else "codes", False
            written.answers.get("--reverse", {"reverse": {}})["reverse"][style.form.name] = []
    written.answers["--items-from"] = {"items_from": int(from_1)}
    return styles


def _in_some_order(rng, visits):
    how = rng.choice(["time", "time", "by visit", "alphabetical", "shuffled", "newest"])
    if how == "alphabetical":
        return sorted(visits, key=lambda visit: (visit.person, visit.name.casefold()))
    if how == "by visit":
        return sorted(visits, key=lambda visit: visit.date)
    return rng.sample(visits, len(visits)) if how == "shuffled" else visits[::-1] if how == "newest" else visits


def _distractions(rng, study, stem):
    """Functions of a row's number and its visit, by column."""
    every = {
        "STUDYID": lambda number, visit: "DEP01",
        "_id": lambda number, visit: 9001 + number,
        "rater": lambda number, visit: f"R{number % 3}",
        "weight_1": lambda number, visit: 60 + number % 7,
        "weight_2": lambda number, visit: 61 + number % 5,
        "notes": lambda number, visit: rng.choice(["", "late, tired", "ok"]),
        f"{stem}_change": lambda number, visit: rng.randint(-9, 9),
        f"{stem}_date": lambda number, visit: visit.date,
        "phq15_total": lambda number, visit: rng.randint(5, 25),
        "hama_total": lambda number, visit: rng.randint(5, 40),
        "sex": lambda number, visit: study.sexes[visit.person],
    }
    return {name: every[name] for name in rng.sample(sorted(every), rng.randint(0, 4))}


def _long_rows(rng, study, written, person, visit_column="visit", share_with_items=0.6):
    styles, has_dates = _styles(rng, study, written, share_with_items), rng.random() < 0.4
    extra, rows = _distractions(rng, study, styles[0].stem), []
    written.answers["--column"] = {"columns": {"participant": person}}
    for number, visit in enumerate(_in_some_order(rng, study.visits)):
        row = {name: make(number, visit) for name, make in extra.items()}
        row |= {person: visit.person, visit_column: visit.name, "arm": study.arms[visit.person]}
        row |= {"date": visit.date} if has_dates else {}
        rows.append(row | {name: cell for style in styles for name, cell in style.cells(visit).items()})
    return rows


def _long(rng, study, written):
    person = rng.choice(["id", "participant", "Subject ID", "record_id", "USUBJID", "Study Subject ID"])
    rows = _long_rows(rng, study, written, person)
    if rng.random() < 0.3:  # a visit at which nothing was answered
        blank = rng.choice(NO_ANSWERS)
        about_form = [
            name
            for name in rows[0]
            if any(stem.replace("-", "") in name.replace("-", "") for form in study.forms for stem in form.stems)
        ]
        rows.append(rows[-1] | {"visit": "Unscheduled"} | dict.fromkeys(about_form, blank))
    return rows


def _kobo(rng, study, written):
    rows = _long_rows(rng, study, written, rng.choice(["intro/participant_id", "participant_code"]), "intro/visit")
    return [
        row | {"_id": 500 + number, "_uuid": f"u-{number}", "_index": number + 1} for number, row in enumerate(rows)
    ]


def _qualtrics(rng, study, written):
    rows = _long_rows(rng, study, written, "participant_id")
    real, unreal = rng.choice([("IP Address", "Survey Preview"), ("0", "8"), ("0", "1")])
    rows = [rows[0] | {"participant_id": "test", "Status": unreal}, *({"Status": real} | row for row in rows)]
    rows = [{"ResponseId": f"R_{number}"} | row for number, row in enumerate(rows)]
    return [
        {name: name for name in rows[0]} | {"ResponseId": "Response ID"},
        dict.fromkeys(rows[0], '{"ImportId":"x"}'),
        *rows,
    ]


def _redcap(rng, study, written):
    rows, is_labelled = _long_rows(rng, study, written, "record_id", "redcap_event_name"), rng.random() < 0.5
    for row in rows:
        number, event = 1 + (row.pop("arm") == "Active"), row["redcap_event_name"]
        arm = study.arms[row["record_id"]]
        row["redcap_event_name"] = f"{event} (Arm {number}: {arm})" if is_labelled else f"{event}_arm_{number}"
        written.arms[row["record_id"]] = arm if is_labelled else f"arm {number}"
    return rows


def _repeating(rng, study, written):
    """Each form is missed at some visits, so their instance numbers drift apart."""
    written.by_date, rows = True, []
    styles = _styles(rng, study, written)
    for visit in study.visits:
        if len(visit.items) > 1 and visit.name != study.order[-1] and rng.random() < 0.3:
            del visit.items[rng.choice(study.forms)]
    for person, arm in study.arms.items():
        rows.append({"record_id": person, "redcap_repeat_instrument": "", "redcap_repeat_instance": "", "arm": arm})
        for place, style in enumerate(styles):
            own = [visit for visit in study.visits if visit.person == person and style.form in visit.items]
            for number, visit in enumerate(own, 1):
                row = {
                    "record_id": person,
                    "redcap_repeat_instrument": f"form{place}",
                    "redcap_repeat_instance": number,
                }
                rows.append(row | {f"form{place}_date": visit.date} | style.cells(visit))
    written.arms = dict.fromkeys(study.arms)
    return rows


def _wide(rng, study, written):
    styles, layout = _styles(rng, study, written, 0.3), rng.choice(["{c}_{v}", "{c} {v}", "{v}_{c}", "{c} ({v})"])
    for style in styles:
        style.item_name = style.item_name.replace("mood/", "")
    written.answers["--wide"], rows = {"wide": study.order}, {}
    has_dates = rng.random() < 0.3
    for visit in study.visits:
        cells = {name: cell for style in styles for name, cell in style.cells(visit).items()}
        cells |= {"date": visit.date} if has_dates else {}
        row = rows.setdefault(visit.person, {"id": visit.person, "arm": study.arms[visit.person], "age": 40})
        row |= {layout.format(c=name, v=visit.name): cell for name, cell in cells.items()}
    return list(rows.values())


def _items_in_rows(rng, study, written):
    rows, has_totals, has_dates = [], rng.random() < 0.5, rng.random() < 0.5
    written.answers["--reverse"] = {"reverse": {form.name: [] for form in study.forms}}
    written.answers["--items-from"] = {"items_from": 0}
    for visit in _in_some_order(rng, study.visits):
        for form, items in visit.items.items():
            values = [*items, *([form.total(items)] if has_totals else [])]
            for number, value in enumerate(values, 1):
                is_total = number > len(items)
                code = f"{form.cdisc}{number + (is_total and form.name == 'PHQ-9'):02}" if form.cdisc else f"Q{number}"
                row = {"STUDYID": "DEP01", "USUBJID": visit.person, "QSSEQ": len(rows), "QSCAT": form.name}
                row |= {"QSTESTCD": code, "QSTEST": "Total Score" if is_total else f"Question {number}"}
                row |= {"QSSTRESN": value, "VISIT": visit.name, "ARM": study.arms[visit.person]}
                rows.append(row | ({"QSDTC": visit.date} if has_dates else {}))
    return rows


def _totals_in_rows(rng, study, written):
    return [
        {"id": visit.person, "visit": visit.name, "arm": study.arms[visit.person], "scale": name, "score": total}
        for visit in _in_some_order(rng, study.visits)
        for name, total in visit.totals.items()
    ]


def _basval(rng, study, written):
    if study.order[0].casefold() != "baseline" or len(study.order) < 2:
        return _long(rng, study, written)
    study.forms = study.forms[:1]
    for visit in study.visits:
        visit.items = {study.forms[0]: visit.items[study.forms[0]]}
    rows = _long_rows(rng, study, written, "id")
    first = {visit.person: min(visit.totals.values()) for visit in study.visits if visit.name == study.baseline}
    column = rng.choice(["BASVAL", "BASE", f"{study.forms[0].stems[0]}_baseline"])
    return [row | {column: first[row["id"]]} for row in rows if row["visit"] != study.baseline]


def _lines(rows):
    header = list(dict.fromkeys(name for row in rows for name in row))
    return [header, *([row.get(name, "") for name in header] for row in rows)]


def _write_files(rng, study, written, folder):
    layout, words = rng.choice(FILE_NAMES), rng.sample(sorted(TASK_WORDS), rng.randint(1, 2))
    written.words = {word: f"task:{task}" for word, task in TASK_WORDS.items()} | {"mood": "ignore"}
    written.words |= {in_file: f"visit:{name}" for name, in_file in study.in_files.items()}
    for number, visit in enumerate(study.visits if rng.random() < 0.8 and not written.by_date else [], 1):
        for word in words:
            name = layout.format(p=visit.person, v=study.in_files[visit.name], t=word, d=visit.date, n=number)
            written.files[f"{name}.wav"] = visit.person, visit.name, TASK_WORDS[word]
    stray = rng.choice(STRAYS)
    written.files |= {
        f"{stray.format(n=number)}.m4a": None for number in rng.sample(range(1, 13), rng.choice([0, 1, 4]))
    }
    for name in written.files:
        write(folder / name, b"")


def write_study(rng, study, folder):
    written = Written(rng.choice(SHAPES), arms=dict(study.arms))
    written.answers |= {"--visit-order": {"visit_order": study.order}, "--sheet": {"sheet": "all"}}
    written.answers["--main-scale"] = {"main_scale": study.forms[0].name}
    if written.shape == "sheets" and len(study.order) == 1:
        written.shape = "long"
    if written.shape == "sheets":
        rows = _long_rows(rng, study, written, "id")
        own = {
            name: [{c: v for c, v in row.items() if c != "visit"} for row in rows if row["visit"] == name]
            for name in study.order
        }
        written.path = write(
            folder / "t.xlsx", workbook([["About"]], **{name: _lines(each) for name, each in own.items()})
        )
    else:
        rows = globals()[f"_{written.shape.replace(' ', '_')}"](rng, study, written)
        written.path = write(folder / "t.csv", text(_lines(rows), rng.choice(",;\t")))
    _write_files(rng, study, written, folder)
    written.answers = {flag: ImportOptions(**options) for flag, options in written.answers.items()}
    return written
