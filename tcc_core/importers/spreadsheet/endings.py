"""Which visit a column's name holds, as phq9_week6 and bdi_s2 do."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection

from tcc_core.cohorts.known_scales import Catalogue
from tcc_core.cohorts.visit_words import is_visit_name
from tcc_core.errors import Choice, Question
from tcc_core.importers.remarks import listed
from tcc_core.importers.spreadsheet import columns
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.importers.spreadsheet.survey import Block, survey
from tcc_core.names import vocabulary, words
from tcc_core.tables import cells
from tcc_core.tables.table import Table

Split = dict[str, tuple[str, str]]
"""By column, its name without the visit, and the visit."""
_FLAG = "--wide VISIT,VISIT,... or none"
_CUT = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=\d)(?=[A-Za-z])|(?<=[A-Za-z])(?=\d+$)")
_OPEN_CLINICA = re.compile(r"(?P<stem>.+)_(?P<event>E\d+(_\d+)?)_C\d+")
"""After the event's number comes the form's."""
_LONGEST = 6
"""Of a visit's name, in words and numbers."""


def split_visit(
    column: str, catalogue: Catalogue, is_visit: Callable[[str], bool] = is_visit_name
) -> tuple[str, str] | None:
    """ "phq9_week6" is ("phq9", "week6"), and so is "week6 phq9"."""
    if found := _OPEN_CLINICA.fullmatch(column):
        return found["stem"], found["event"]
    cuts = [found.span() for found in _CUT.finditer(column)]
    pairs = [(column[:start], column[end:].rstrip(")]")) for start, end in cuts[-_LONGEST:]]
    pairs += [(column[end:], column[:start]) for start, end in reversed(cuts[:_LONGEST])]
    fitting = [(stem, visit) for stem, visit in pairs if vocabulary(stem) and is_visit(visit)]
    if fitting and (mention := catalogue.mention(column)):  # the “D 17” of HAM-D 17 is no day
        before, after = (words(" ".join(token.text for token in side)) for side in (mention.before, mention.after))
        ends = [end for length in range(1, _LONGEST + 1) for end in (before[:length], after[-length:])]
        fitting = [(stem, visit) for stem, visit in fitting if words(visit) in ends or column.startswith(f"{visit}/")]
    return next((pair for pair in fitting if columns.is_known(pair[0], catalogue)), fitting[0] if fitting else None)


def _are_a_series(names: Collection[str], is_wide: bool) -> bool:
    """Whether these endings count visits, as s0, s1 and s2 do. Two that start at 1 could be raters."""
    found = [each for name in names if (each := re.fullmatch(r"([a-z]*) ?(\d+)", name))]
    letters, numbers = {each[1] for each in found}, {int(each[2]) for each in found}
    if len(found) < len(names) or len(letters) > 1 or (len(names) < 2 and not is_wide):
        return False
    if letters == {""}:
        return len(numbers) > 1
    return 0 in numbers or letters == {"s"} or (len(numbers) > 2 and len(min(letters)) <= 2)


def _is_plain(block: Block) -> bool:
    return not block.qualifier and bool(block.items or block.values)


def _may_be_versions(qualified: list[Block]) -> bool:
    """As phq4 and phq15 are. No version is called 0 or 1."""
    are_numbers = all(block.qualifier.isdigit() and int(block.qualifier) > 1 for block in qualified)
    return are_numbers and bool(qualified[0].versions[0].marks) and not any(block.named for block in qualified)


def _visits_of_family(table: Table, context: Context, own: list[Block], is_wide: bool, has_scale: bool) -> list[str]:
    """`is_wide` if some of its columns plainly name visits. The table `has_scale` if it can do without these."""
    qualified = [each for each in own if each.qualifier and (each.fitting() if each.items else each.may_be_total)]
    if not any(block.items or block.holds_totals for block in qualified):
        return []
    names, has_plain = list(dict.fromkeys(block.qualifier for block in qualified)), any(map(_is_plain, own))
    shown = listed([f"“{block.columns[0]}”" for block in qualified], 4)
    yes, no = Choice("They are visits", {"wide": names}), Choice("They are not visits", {"wide": []})
    if _may_be_versions(qualified):
        is_wide = False
    elif _are_a_series(names, is_wide) and not has_plain:
        context.remarks.assume(f"The numbers in {shown} are taken to count visits", _FLAG, [yes, no])
        return names
    if is_wide or (len(names) > 1 and not has_scale):
        raise Question(
            f"In {table.name}, {shown} could be visits, or else raters or parts of a scale: "
            f"say which endings name visits ({listed(names)})",
            _FLAG,
            [yes, no],
        )
    if len(names) > 1 or (has_plain and not _may_be_versions(qualified)):
        context.remarks.assume(f"No visit was read from {shown}", _FLAG, [no, yes])
    return []


def _further_visits(table: Table, context: Context, split: Split, blocks: list[Block]) -> list[str]:
    """The endings of the scales' columns that name visits, though no word in them says so."""
    if context.options.wide is not None:
        return context.options.wide

    def families(names: list[str]) -> set[str]:
        return {mention.family for name in names if (mention := context.catalogue.mention(name))}

    wide = families([stem for stem, _ in split.values()])
    unread = families([name for name, column in context.options.scales.items() if not column])
    by_family = defaultdict(list)
    for block in blocks:
        if block.family not in unread:
            by_family[block.family].append(block)
    has_scale = any(map(_is_plain, blocks)) or any(context.options.scales.values())
    return [
        name
        for family, own in by_family.items()
        for name in _visits_of_family(table, context, own, family in wide, has_scale)
    ]


def _without_visit(column: str, visit: str) -> str:
    """The visit may stand anywhere, as in phq9_pre_1 and madrs_wk6_total."""
    spelled = r"[\W_]*".join(f"0*{word}" if word.isdigit() else re.escape(word) for word in words(visit))
    *_, last = [None, *re.finditer(rf"[\W_]*(?<!\d){spelled}(?!\d)", column, re.IGNORECASE)]
    return column[: last.start()] + column[last.end() :] if last else column


def _bare_visits(table: Table, context: Context) -> Split:
    """Columns that are called after visits alone, as “Baseline” and “Week 2”. The user says of which scale."""
    own = [column for column in table.columns if is_visit_name(column) and table.texts(column)]
    own = [column for column in own if cells.number(table.texts(column)[0]) is not None]
    stated = map(vocabulary, [*context.options.scales.values(), context.options.columns.get("score", "")])
    if len(own) > 1 and not set(map(vocabulary, own)).isdisjoint(stated):
        return {column: ("total", column) for column in own}
    if len(own) > 1 and not any(map(context.catalogue.mention, table.columns)):
        scales = [Choice(f"The {each.name}", {"scales": {each.name: own[0]}}) for each in context.catalogue.instruments]
        context.remarks.assume(
            f"The columns {listed([f'“{column}”' for column in own], 4)} name visits but no scale, and were not read",
            f'--scale "NAME={own[0]}" reads them all',
            [Choice("They are no scale", {}), *scales],
        )
    return {}


def _without_partial_visits(table: Table, split: Split, catalogue: Catalogue) -> Split:
    """In “madrs_infusion_2_pre”, the visit is more than its last word, since what is left is no plain total.

    A subscale beside its total is split like it, and so are columns that all have the same further words.
    """
    stems = survey(table.with_rows([]), catalogue, dict.fromkeys(stem for stem, _ in split.values()))
    block_of = {stem: block for block in stems for stem in block.columns}
    qualifiers = defaultdict(set)
    for block in stems:
        qualifiers[block.family].add(block.qualifier)
    plain = {
        (block_of[stem].family, visit)
        for stem, visit in split.values()
        if stem in block_of and not block_of[stem].qualifier
    }

    def is_partial(stem: str, visit: str) -> bool:
        if (block := block_of.get(stem)) is None or (block.family, visit) in plain:
            return False
        return len(qualifiers[block.family]) > 1 or block.may_be_another_version

    return {column: found for column, found in split.items() if not is_partial(*found)}


def split_columns(table: Table, context: Context) -> Split:
    """Of a table that has no visit column."""
    catalogue, options = context.catalogue, context.options
    runs = [block for block in survey(table, catalogue, table.columns) if block.items and not block.qualifier]
    items = {column for run in runs if run.fitting() for column in run.columns}  # the “1d” of phq_1d is no day
    free = [column for column in table.columns if column not in items and column != options.columns.get("participant")]
    split = {column: found for column in free if (found := split_visit(column, catalogue))} | _bare_visits(
        table, context
    )
    split = _without_partial_visits(table, split, catalogue)
    stated = {*options.scales.values(), *(column for own in options.items.values() for column in own)}
    blocks = survey(table, catalogue, [each for each in table.columns if each not in split and each not in stated])

    def split_blocks(is_visit: Callable[[str], bool]) -> Split:
        own = [block for block in blocks if is_visit(block.qualifier)]
        return {
            each: (_without_visit(each, block.qualifier), block.qualifier) for block in own for each in block.columns
        }

    split |= split_blocks(is_visit_name)
    known = {vocabulary(visit) for stem, visit in split.values() if catalogue.mention(stem)}
    blocks = [block for block in blocks if known.isdisjoint(block.qualifier.split())]  # as madrs_wk6_locf
    further = [words(name) for name in _further_visits(table, context, split, blocks)]
    for column in free if further else ():
        found = split_visit(column, catalogue, lambda name: words(name) in further)
        if found and (not found[1].isdigit() or columns.is_known(found[0], catalogue) or found[0] in stated):
            split[column] = found
    return split_blocks(lambda name: words(name) in further) | split
