"""A true study. Its instruments are stated here again, apart from the product's table."""

import datetime
from dataclasses import dataclass, field

OFTEN = ["Not at all", "Several days", "More than half the days", "Nearly every day"]
DAYS = [
    "Rarely or none of the time (less than 1 day)",
    "Some or a little of the time (1-2 days)",
    "Occasionally or a moderate amount of time (3-4 days)",
    "Most or all of the time (5-7 days)",
]


@dataclass(frozen=True)
class Form:
    name: str
    stems: tuple
    highest: tuple
    cdisc: str = ""
    words: tuple = ()
    reverse: tuple = ()
    """Items whose answers are printed from the highest score down, and which a survey stores by position."""
    extras: int = 0
    """Further questions, which are not scored."""

    def total(self, items):
        if self.name == "QIDS-SR":
            return max(items[:4]) + items[4] + max(items[5:9]) + sum(items[9:14]) + max(items[14:])
        return sum(items)


FORMS = [
    Form("PHQ-9", ("phq9", "PHQ-9", "phq_9", "PHQ9"), (3,) * 9, "PHQ01", tuple(OFTEN), extras=1),
    Form("PHQ-8", ("phq8", "PHQ-8"), (3,) * 8, "", tuple(OFTEN), extras=1),
    Form("GAD-7", ("gad7", "GAD-7"), (3,) * 7, "GAD02", tuple(OFTEN), extras=1),
    Form("MADRS", ("madrs", "MADRS"), (6,) * 10, "MADRS1"),
    Form(
        "HAM-D 17",
        ("hamd", "HAM-D", "hamd17", "HDRS", "HAM17"),
        (4, 4, 4, 2, 2, 2, 4, 4, 4, 4, 4, 2, 2, 2, 4, 2, 2),
        "HAMD1",
        extras=4,
    ),
    Form("BDI-II", ("bdi", "BDI-II", "bdi2"), (3,) * 21, "BDI02"),
    Form("QIDS-SR", ("qids", "QIDS-SR", "qids_sr16"), (3,) * 16, "QIDS02"),
    Form("CES-D", ("cesd", "CES-D"), (3,) * 20, "", tuple(DAYS), (4, 8, 12, 16)),
    Form("CES-D 10", ("cesd10", "CESD-10"), (3,) * 10, "", tuple(DAYS), (5, 8)),
    Form("EPDS", ("epds", "EPDS"), (3,) * 10, "EPDS01"),
]
# Each visit's name in a table, and its name in a file's. The baseline has a star.
SCHEDULES = [
    "*Baseline=baseline|Week 2=wk2|Week 10=week10",
    "*Week 0=w0|Week 4=w4|End of Study=EOS",
    "Screening=screening|*Baseline=BL|Week 6=6weeks|Follow-up=followup",
    "Day -7=day-7|*Day 1=day1|Day 8=day8|Day 15=day15",
    "*Baseline=baseline|2h=2h|24h=24h|Day 3=day3",
    "*pre=pre|post=post|follow-up=fu",
    "*V1=v1|V2=v2|V3=v3",
    "*Baseline=baseline|Week 4=week4|Week 8 or ET=week8et",
    "*Infusion 1 pre=i1pre|Infusion 1 post=i1post|Infusion 2 pre=i2pre",
    "*T0=t0|T1=t1",
    "*s0=s0|s1=s1|s2=s2|s12=s12",
    "*Baseline=baseline|Post=post|Month 6=m6",
    "*Aufnahme=aufnahme|Woche 4=woche4|Abschluss=ende",
    "*vorher=vorher|nachher=nachher|Katamnese=kata",
    "*Baseline=baseline",
]
IDS = ["P{:02}", "{:03}", "{}", "1{:02}", "DEP01-{:03}", "sub-{:02}", "k{}"]


@dataclass
class TrueVisit:
    person: str
    name: str
    date: str
    items: dict
    """By form, as they are scored."""

    @property
    def totals(self):
        return {form.name: form.total(items) for form, items in self.items.items()}


@dataclass
class Study:
    order: list
    baseline: str
    in_files: dict
    forms: list
    arms: dict
    sexes: dict
    visits: list = field(default_factory=list)


def _answers(rng, form, severity):
    return [min(highest, max(0, round(rng.gauss(severity * highest, 0.8)))) for highest in form.highest]


def true_study(rng):
    schedule = [part.split("=") for part in rng.choice(SCHEDULES).split("|")]
    order = [name.lstrip("*") for name, _ in schedule]
    layout, first = rng.choice(IDS), rng.choice([1, 1, 7])
    people = [layout.format(number) for number in range(first, first + rng.randint(4, 12))]
    forms = rng.sample(FORMS, 2)
    if rng.random() < 0.6 or forms[0].stems[0][:3] == forms[1].stems[0][:3]:
        forms = forms[:1]
    study = Study(
        order,
        next(name[1:] for name, _ in schedule if name[0] == "*"),
        {name.lstrip("*"): in_file for name, in_file in schedule},
        forms,
        {person: ("Placebo", "Active")[number % 2] for number, person in enumerate(people)},
        {person: rng.choice("fm") for person in people},
    )
    for number, person in enumerate(people):
        start = datetime.date(2024, 1, 1) + datetime.timedelta(rng.randrange(300))
        last = len(order) if number < 2 or rng.random() < 0.8 else rng.randint(min(2, len(order)), len(order))
        for place, name in enumerate(order[:last]):
            severity = rng.uniform(0.1, 0.8)
            items = {form: _answers(rng, form, severity) for form in forms}
            study.visits.append(TrueVisit(person, name, (start + datetime.timedelta(15 * place)).isoformat(), items))
    return study
