"""The forms of a REDCap data dictionary, as the text that `forms.read_form` takes."""

import itertools
import re
from typing import NamedTuple

from bs4 import BeautifulSoup

from tcc_core.errors import TccError
from tcc_core.names import vocabulary
from tcc_core.tables.reading import TableSource, read_table

_COLUMNS = {
    "name": ("Variable / Field Name", "field_name"),
    "form": ("Form Name",),
    "type": ("Field Type",),
    "label": ("Field Label",),
    "choices": ("Choices, Calculations, OR Slider Labels", "select_choices_or_calculations"),
}
"""As the download names them, and as the API does."""
_BUILT_IN = {"yesno": "1, Yes | 0, No", "truefalse": "1, True | 0, False"}
_ASKED = ("radio", "dropdown", *_BUILT_IN)


class Form(NamedTuple):
    introduction: str
    text: str
    remarks: list[str]
    fault: str | None
    """Why it cannot be used as it is."""


def _plain(label: str) -> str:
    """REDCap's labels may be HTML."""
    if re.search(r"<[a-zA-Z/]|&\w+;|&#", label):
        label = BeautifulSoup(re.sub(r"(?i)<(?=br|/?p\b|/?div\b|li\b)", " <", label), "html.parser").get_text()
    return " ".join(label.split())


def _answers(field: dict[str, str]) -> list[str]:
    choices = _BUILT_IN.get(field["type"], field["choices"])
    pairs = [choice.partition(",") for choice in re.split(r"[|\n]", choices) if choice.strip()]
    return [f"{code.strip()} = {_plain(words) or code.strip()}" for code, _, words in pairs]


def _fault(asked: list[dict[str, str]]) -> str | None:
    """An item is known by its place, so the fields' own numbers must agree with their order."""
    numbered = [found for field in asked if (found := re.fullmatch(r"(.*?)(\d+)", field["name"]))]
    for first, second in itertools.pairwise(numbered):
        if first[1] == second[1] and int(second[2]) != int(first[2]) + 1:
            return f"The field {second[0]} follows {first[0]}: the items must all be there, in their usual order."
    return None


def _form(fields: list[dict[str, str]]) -> Form:
    asked = [field for field in fields if field["type"] in _ASKED]
    opening = fields[: fields.index(asked[0]) + 1]
    described = [field for field in opening if field["type"] == "descriptive"]
    headings = [field["header"] for field in opening] + [field["label"] for field in described]
    blocks = [
        "\n".join([*(_plain(field["label"]) or _plain(field["header"]) or field["name"] for field in run), *answers])
        for answers, run in itertools.groupby(asked, key=_answers)
    ]
    remarks = []
    if others := [field["name"] for field in fields if field not in asked + described]:
        remarks.append(f"These fields offer no choice of one answer, and are left out: {', '.join(others)}.")
    if branching := [field["name"] for field in asked if field["branching"]]:
        remarks.append(f"These are asked of everyone, whatever their branching logic: {', '.join(branching)}.")
    if later := [field["name"] for field in asked[1:] if field["header"] and field["label"]]:
        remarks.append(f"The section headers of these are left out: {', '.join(later)}.")
    return Form(" ".join(filter(None, map(_plain, headings))), "\n\n".join(blocks), remarks, _fault(asked))


def read_dictionary(source: TableSource) -> dict[str, Form]:
    """Each form that has a question with answers to choose from, by its name."""
    known = {vocabulary(name) for names in _COLUMNS.values() for name in names}
    table = read_table(source, lambda column: vocabulary(column) in known)
    columns: dict[str, str | None] = {key: table.need(*names) for key, names in _COLUMNS.items()}
    columns["header"] = table.find("Section Header")
    columns["branching"] = table.find("Branching Logic (Show field only if...)", "branching_logic")
    by_form: dict[str, list[dict[str, str]]] = {}
    for row in table.rows:
        if row.fault:
            raise TccError(f"{table.name}, {row.place}: {row.fault}")
        field = {key: row[column] for key, column in columns.items()}
        by_form.setdefault(field["form"].casefold(), []).append(field | {"type": vocabulary(field["type"])})
    forms = {name: _form(fields) for name, fields in by_form.items() if any(each["type"] in _ASKED for each in fields)}
    if not forms:
        raise TccError(f"{table.name} has no question with answers to choose from.")
    return forms
