"""Which runs of columns are an instrument's items. The whole run must fit one version."""

from collections import defaultdict

from tcc_core.cohorts.known_scales import KNOWN
from tcc_core.errors import Question
from tcc_core.importers.remarks import listed
from tcc_core.importers.spreadsheet import leftovers
from tcc_core.importers.spreadsheet.found import Found
from tcc_core.importers.spreadsheet.survey import Block
from tcc_core.importers.spreadsheet.wording import worded_phq_items
from tcc_core.tables import cells
from tcc_core.tables.table import Table


def _holds_answers(table: Table, run: Block) -> bool:
    """Beside the answers, a survey may export the order in which it showed them, or comments."""
    item, texts = run.versions[0].items[0], [text for column in run.columns for text in table.texts(column)]

    def is_answer(text: str) -> bool:
        code = cells.number(text)
        return item.worth(text) is not None if code is None else code <= item.highest + 1

    return 2 * sum(map(is_answer, texts)) > len(texts)


def _take(found: Found, run: Block, totals: list[Block]) -> None:
    """A bare run is the likeliest version that it fits, and any other that has a total beside it."""
    fitting = run.fitting()
    with_totals = [each for each in fitting if any(total.named == each for total in totals)]
    chosen = fitting if run.named else [each for each in fitting if each in (fitting[0], *with_totals)]
    for version in chosen:
        ways = run.numbering(version)
        if len(ways) > 1:
            raise Question(
                f"The {version.name} columns from “{run.columns[0]}” on could be numbered from 0 or from 1: "
                "name the items",
                f'--items "{version.name}=COLUMN,COLUMN,..."',
                [leftovers.as_items(version, way) for way in reversed(ways)],
            )
        found.of(version).items = found.of(version).items or ways[0]
    if shorter := [each for each in with_totals if not run.named and len(each.items) < len(chosen[0].items)]:
        found.remarks.assume(
            f"Beside a {shorter[0].name} total, “{run.columns[len(shorter[0].items)]}” is taken for an item of the "
            f"{chosen[0].name}, and not for a further question",
            f'--items "{shorter[0].name}=COLUMN,COLUMN,..."',
            [leftovers.as_items(each, run.numbering(each)[0]) for each in (chosen[0], shorter[0])],
        )
    elif not run.named and not with_totals and chosen[0] != run.versions[0]:
        found.remarks.assume(
            f"The {len(run.items)} items from “{run.columns[0]}” on are taken for the {chosen[0].name}",
            f'--scale "{chosen[0].name}=" leaves them unread',
            [leftovers.as_items(chosen[0], run.numbering(chosen[0])[0]), leftovers.unread(run)],
        )


def _the_one(table: Table, rivals: list[Block]) -> Block:
    """Of runs that fit one instrument."""
    plain = [run for run in rivals if not run.qualifier] or rivals
    answered = [run for run in plain if _holds_answers(table, run)] or plain
    if len(answered) == 1:
        return answered[0]
    version = answered[0].fitting()[0]
    raise Question(
        f"{table.name} has the {version.name} items more than once, from "
        f"{listed([f'“{run.columns[0]}”' for run in answered])} on: name the ones to read",
        f'--items "{version.name}=COLUMN,COLUMN,..."',
        [leftovers.as_items(version, run.numbering(version)[0]) for run in answered],
    )


def take_runs(found: Found, blocks: list[Block]) -> None:
    by_version = defaultdict(list)
    runs = [block for block in blocks if block.items and block.family not in found.without_runs]
    for run in runs:
        for first in runs:  # the PHQ-9 may go on from the PHQ-2's two items
            is_same_form = (first.family, first.qualifier) == (run.family, run.qualifier)
            if is_same_form and min(run.items) > 1 and list(first.items) == list(range(1, min(run.items))):
                run.items = first.items | run.items
        run.items = {number: [] for number in found.omitted((run.named or run.versions[0]).name)} | run.items
        if run.fitting() and not run.may_be_another_version and not leftovers.is_of_one_visit(run):
            by_version[run.fitting()[0].name].append(run)
        else:
            found.left.append(run)
    for rivals in by_version.values():
        run = _the_one(found.table, rivals)
        _take(found, run, [block for block in blocks if not block.items and not block.qualifier])
        found.left += [other for other in rivals if other is not run and _holds_answers(found.table, other)]


def take_worded(found: Found, blocks: list[Block]) -> None:
    if "phq" in found.without_runs or any(name.startswith("PHQ") for name in found.sources):
        return
    used = found.used | {column for block in blocks if block.items for column in block.columns}
    free = [column for column in found.table.columns if column not in used]
    for name, columns in worded_phq_items(found.table, free).items():
        found.of(KNOWN[name]).items = [[column] for column in columns]
