"""Columns that mention an instrument and were not read. They are pointed out, or asked about if nothing else was."""

import re
from collections import defaultdict

from tcc_core.cohorts.visit_order import named_baselines
from tcc_core.cohorts.visit_words import is_visit_name
from tcc_core.errors import Choice, Question
from tcc_core.importers.remarks import listed
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.importers.spreadsheet.survey import Block
from tcc_core.importers.spreadsheet.totals import ScaleColumns
from tcc_core.records.instruments import Instrument
from tcc_core.tables.table import Table


def as_items(version: Instrument, items: list[list[str]]) -> Choice:
    """`items` has each one's columns, as `Block.numbering` gives them."""
    columns = [parts[0] for parts in items if parts]
    return Choice(f"“{columns[0]}” to “{columns[-1]}” are the {version.name}", {"items": {version.name: columns}})


def unread(block: Block) -> Choice:
    return Choice("Do not read them as a scale", {"scales": {block.versions[0].name: ""}})


def is_of_one_visit(run: Block) -> bool:
    """As baseline_phq9_1 in a table with a visit column. A copied form's v2 is no visit there."""
    return is_visit_name(run.qualifier) and not re.fullmatch(r"v\d", run.qualifier)


def _about_run(run: Block, table: Table) -> Question:
    version = run.named or run.versions[0]
    span, choices = f"the {len(run.columns)} columns from “{run.columns[0]}” to “{run.columns[-1]}”", []
    flag = f'--items "NAME=COLUMN,COLUMN,...", --instruments FILE, or --scale "{version.name}=" to leave them unread'
    gaps = [number for number in range(1, len(version.items) + 1) if number not in run.items]
    as_total = [parts[0] for number, parts in run.items.items() if parts and str(number) in version.marks]
    if run.fitting():
        fault = f"{span} could be the {version.name}, but nothing explains “{run.qualifier}” in their names"
    elif 0 < len(gaps) <= len(version.items) / 4 and 0 not in run.items:
        joined = ",".join(map(str, gaps))
        fault = f"{span} lack item {joined} of the {version.name}"
        flag = f'--omitted-items "{version.name}={joined}" to prorate it, or {flag}'
        choices.append(Choice("It was not asked: prorate the total", {"omitted_items": {version.name: gaps}}))
    elif as_total and not run.named:
        fault = f"“{as_total[0]}” stands beside single items, so it may be an item and not the total"
        flag = f'--scale "{version.name}=COLUMN", or "{version.name}=" to leave them unread'
    else:
        fault = f"{span} are not the items of any version of the {version.name} that is known here"
    for each in run.versions:
        choices += [as_items(each, way) for way in run.numbering(each)]
    choices.append(unread(run))
    choices += [Choice(f"“{column}” is the total", {"scales": {version.name: column}}) for column in as_total]
    return Question(f"In {table.name}, {fault}", flag, choices)


def _about_singles(singles: list[Block], table: Table) -> Question | None:
    """Of one family, which has no total."""
    version = singles[0].named or singles[0].versions[0]
    small = [block.columns[0] for block in singles if block.values and not block.holds_totals]
    totals = [block for block in singles if block.may_be_total and (block.holds_totals or len(small) < 3)]
    as_its_items = [
        as_items(each, [[column] for column in small])
        for each in singles[0].versions
        if len(each.items) == len(small) > 2
    ]
    if not totals and not as_its_items:
        return None
    columns = [block.columns[0] for block in totals] or small
    as_totals = [
        Choice(f"“{block.columns[0]}” is the {each.name} total", {"scales": {each.name: block.columns[0]}})
        for block in totals[:10]
        for each in ([block.named] if block.named else block.versions)
    ]
    likely = [*(as_totals if any(block.holds_totals for block in totals) else []), *as_its_items]
    return Question(
        f"In {table.name}, {listed([f'“{column}”' for column in columns], 4)} may hold the {version.name}, "
        "but the names do not settle it",
        f'--scale "{version.name}=COLUMN", --items, or --scale "{version.name}=" to leave them unread',
        [*likely, unread(singles[0]), *(each for each in as_totals if each not in likely)],
    )


def _is_a_second_total(block: Block) -> bool:
    """A baseline in a column of its own is read later."""
    return block.may_be_total and block.holds_totals and not named_baselines([block.qualifier])


def account_for(
    left: list[Block], sources: list[ScaleColumns], table: Table, context: Context, is_needed: bool
) -> None:
    """`is_needed` is whether the table would have no scale and no class without them."""
    read = {source.instrument.family for source in sources if source.instrument}
    read |= {mention.family for source in sources if (mention := context.catalogue.mention(source.scale.name))}
    singles = defaultdict(list)
    doubts: list[Question | None] = []
    for block in left:
        if not block.items:
            singles[block.family].append(block)
        elif block.family in read:
            context.remarks.note(
                f"The columns from “{block.columns[0]}” to “{block.columns[-1]}” were not read as items."
            )
        elif any(table.texts(column) for column in block.columns):
            doubts.append(_about_run(block, table))
    for family, own in singles.items():
        if family not in read:
            doubts.append(_about_singles(own, table))
        elif others := [f"“{block.columns[0]}”" for block in own if _is_a_second_total(block)]:
            context.remarks.note(f"Not read as totals, since another column is: {listed(others)}.")
    for doubt in filter(None, doubts):
        sentence = doubt.sentence.removesuffix(".")
        if is_needed:
            raise Question(f"{sentence}: say what they are", doubt.option, doubt.choices)
        choices = sorted(doubt.choices, key=lambda choice: "" not in choice.options.get("scales", {}).values())
        context.remarks.assume(f"{sentence}. They were not read", doubt.option or "", choices)
