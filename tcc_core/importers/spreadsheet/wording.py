"""The PHQ's items where they have no numbers, found by their wording."""

import re

from tcc_core.errors import Choice, Question
from tcc_core.names import vocabulary
from tcc_core.tables.table import Table

_PHQ_WORDING = [
    "interest|anhedonia",
    "depress|feelingdown|mood",
    "sleep",
    "tired|energy|fatigue",
    "appetite|eating",
    "failure|badabout|badself|guilt|worth",
    "concentrat",
    "moving|movespeak|psychomotor|slow",
    "suicid|dead|death|hurting|selfharm",
]


def worded_phq_items(table: Table, columns: list[str]) -> dict[str, list[str]]:
    """Of these columns, those in a row whose names or questions are the PHQ's, in its order."""
    texts = [vocabulary(column + table.wording.get(column, "")) for column in columns]
    for first in range(len(texts) - 7):
        if not all(re.search(wording, texts[first + place]) for place, wording in enumerate(_PHQ_WORDING[:8])):
            continue
        eight = columns[first : first + 8]
        ninth = [column for column, text in zip(columns, texts, strict=True) if re.search(_PHQ_WORDING[8], text)]
        if columns[first + 8 : first + 9] and columns[first + 8] in ninth:
            return {"PHQ-9": [*eight, columns[first + 8]]}
        if ninth or vocabulary(eight[0]).startswith("phq9"):
            choices = [Choice(f"A PHQ-9, with “{column}”", {"items": {"PHQ-9": [*eight, column]}}) for column in ninth]
            raise Question(
                f"{table.name} has eight PHQ items from “{eight[0]}” on, and may have the ninth elsewhere: "
                "name the items",
                "--items PHQ-9=COLUMN,COLUMN,...",
                [*choices, Choice("A PHQ-8", {"items": {"PHQ-8": eight}})],
            )
        return {"PHQ-8": eight}
    return {}
