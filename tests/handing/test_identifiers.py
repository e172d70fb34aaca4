"""Which columns are pointed out, and which are not."""

import random
import time

import pytest

from tcc_core.cohorts.identifiers import likely_identifiers
from tcc_core.records.cohorts import Cohort
from tcc_core.records.visits import Visit

FIRST = ["Ada", "Bruno", "Chloé", "Dmitri", "Efua", "Farid", "Greta", "Hiro", "Imke", "Jonas", "Kemal", "Lena"]
LAST = [
    "Okafor",
    "O'Neil",
    "Müller",
    "Smith-Jones",
    "Tanaka",
    "Haddad",
    "Novak",
    "Silva",
    "Berg",
    "Costa",
    "Ivanov",
    "Wu",
]
DRUGS = [
    "Sertraline",
    "Citalopram",
    "Fluoxetine",
    "Mirtazapine",
    "Venlafaxine",
    "Bupropion",
    "Lithium",
    "Quetiapine",
    "Duloxetine",
]


def cohort_of(columns, people=12, name=lambda n: f"P{n:03}"):
    """`columns` gives each column's cell from the person's number and a generator that is the same at both visits."""
    visits = [
        Visit(
            participant=name(n),
            visit=visit,
            date=date,
            info={header: cell(n, random.Random(n)) for header, cell in columns.items()},
        )
        for n in range(people)
        for visit, date in (("baseline", "2024-01-08"), ("week6", "2024-02-19"))
    ]
    return Cohort(source_format="table", root="", visits=visits)


@pytest.mark.parametrize(
    ("cell", "word"),
    [
        (lambda n, r: "ada@example.org" if n == 3 else "none", "email"),
        (lambda n, r: f"+44 20 7946 0{r.randint(100, 999)}", "phone"),
        (lambda n, r: f"(555) 010-{r.randint(1000, 9999)}", "phone"),
        (lambda n, r: f"{r.randint(1940, 2000)}-03-{r.randint(10, 28)}", "birth"),
        (lambda n, r: f"{r.randint(1, 28)}/11/{r.randint(1940, 2000)}", "birth"),
        (lambda n, r: f"{r.randint(1, 28)} March {r.randint(1940, 2000)}", "birth"),
        (lambda n, r: f"{FIRST[n]} {LAST[n]}", "names"),
        (lambda n, r: f"{LAST[n].upper()}, {FIRST[n]}", "names"),
        (lambda n, r: LAST[n], "names"),
        (lambda n, r: str(r.randint(10**6, 10**7 - 1)), "long code"),
        (lambda n, r: f"H{r.randint(10**8, 10**9)}", "long code"),
        (lambda n, r: f"came with her daughter, who works at the {LAST[n]} bakery", "free text"),
        (lambda n, r: f"10.4.{n}.{r.randint(1, 250)}", "network"),
    ],
)
def test_values_give_a_column_away_whatever_it_is_called(cell, word):
    assert word in likely_identifiers(cohort_of({"x7": cell}))["x7"]


def test_a_header_suggests_what_the_values_leave_open():
    columns = {
        "Initials": lambda n, r: f"{FIRST[n][0]}{LAST[n][0]}".lower(),
        "postcode": lambda n, r: str(r.randint(1000, 9999)),
        "notes": lambda n, r: "rang twice" if n == 1 else "",
    }
    assert set(likely_identifiers(cohort_of(columns))) == set(columns)


@pytest.mark.parametrize("people", [2, 4, 12, 60])
def test_ordinary_columns_raise_no_alarm(people):
    columns = {
        "arm": lambda n, r: ["Cognitive therapy plus usual care", "Usual Care"][n % 2],
        "sex": lambda n, r: "fm"[n % 2],
        "site": lambda n, r: ["St Mary", "North Leeds", "Royal Free"][n % 3],
        "medication": lambda n, r: DRUGS[n % 9],
        "drug_name": lambda n, r: f"{DRUGS[n % 9]} {50 * (n % 4 + 1)} mg once a day",
        "age": lambda n, r: str(r.randint(18, 80)),
        "bmi": lambda n, r: f"{r.uniform(18, 35):.6f}",
        "income": lambda n, r: str(r.randint(100_000, 999_999)),
        "blood_pressure": lambda n, r: f"{r.randint(100, 160)}/{r.randint(60, 99)}",
        "consent": lambda n, r: f"2023-12-{r.randint(10, 28)}",
        "phone": lambda n, r: ["yes", "no"][n % 2],
        "smoker": lambda n, r: ["Never", "Former", "Current"][n % 3],
    }
    assert likely_identifiers(cohort_of(columns, people)) == {}


@pytest.mark.parametrize(
    ("name", "word"),
    [
        (lambda n: f"{FIRST[n]} {LAST[n]}", "names"),
        (lambda n: f"{FIRST[n]}@example.org", "email"),
        (lambda n: str(random.Random(n).randint(10**6, 10**7)), "record numbers"),
        (lambda n: f"{101 + n % 2}{n + 1:03}", None),
        (lambda n: f"sub-{n:02}", None),
        (lambda n: f"Case {'ABCDEFGHIJKL'[n]}", None),
    ],
)
def test_the_ids_themselves(name, word):
    found = likely_identifiers(cohort_of({}, name=name))
    assert word in found["participant"] if word else found == {}


def test_twenty_thousand_rows_are_quick():
    cohort = cohort_of({f"c{k}": lambda n, r, k=k: f"{n * 7.31 + k:.2f}" for k in range(3)}, people=10_000)
    began = time.process_time()
    assert likely_identifiers(cohort) == {}
    assert time.process_time() - began < 3
