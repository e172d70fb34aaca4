"""A baseline total that stands in a column of its own, on each of a person's rows."""

from collections import defaultdict

from tcc_core.cohorts.visit_order import named_baselines
from tcc_core.errors import Choice, Question, TccError
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.importers.spreadsheet.endings import split_visit
from tcc_core.names import vocabulary
from tcc_core.records.scales import Scale
from tcc_core.records.visits import Visit
from tcc_core.tables import cells

BASELINE_NAMES = ("basval", "base", "baseline", "baselinevalue", "baselinescore", "baselinetotal", "baseval")
_NEW_VISIT = "baseline"
_FLAG = "--column baseline=NAME, or baseline= for none"


def _of_each_person(visits: list[Visit], column: str) -> dict[str, set[float | None]]:
    """The numbers in their rows, with None for what is no number."""
    numbers = defaultdict(set)
    for visit in visits:
        if not cells.is_no_answer(visit.cell(column)):
            numbers[visit.participant].add(cells.number(visit.cell(column)))
    return numbers


def _totals(visits: list[Visit], column: str, scale: Scale) -> dict[str, float]:
    """Of those who have one total of this scale in the column. Empty, unless most people do."""
    numbers, totals = _of_each_person(visits, column), {}
    for who, (total, *others) in numbers.items():
        if not others and total is not None and scale.lowest <= total <= scale.highest:
            totals[who] = total
    return totals if 2 * len(totals) > len(numbers) and not set(totals.values()) <= {0, 1} else {}


def _scale_named_in(column: str, scales: list[Scale], context: Context) -> Scale | None:
    """As in madrs_baseline."""
    found = split_visit(
        column, context.catalogue, lambda name: vocabulary(name) == "base" or bool(named_baselines([name]))
    )
    known = context.catalogue.named(found[0]) if found else None
    return next((scale for scale in scales if known and scale.name == known.name), None)


def _baseline_columns(
    visits: list[Visit], scales: list[Scale], stated: str | None, context: Context
) -> dict[str, Scale]:
    if stated:
        scale = _scale_named_in(stated, scales, context) or scales[0]
        if not _totals(visits, stated, scale):
            raise TccError(
                f"“{stated}” does not hold one {scale.name} total for each person, so it is not their baseline."
            )
        return {stated: scale}
    found = {}
    for column in dict.fromkeys(column for visit in visits for column in visit.info):
        named = _scale_named_in(column, scales, context) if context.catalogue.mention(column) else None
        possible = [named] if named else scales if vocabulary(column) in BASELINE_NAMES else []
        fitting = [scale for scale in possible if _totals(visits, column, scale)]
        if len(fitting) > 1 and not named_baselines([visit.visit for visit in visits]):
            choices = [
                Choice(f"The {scale.name}", {"columns": {"baseline": column}, "main_scale": scale.name})
                for scale in fitting
            ]
            raise Question(
                f"“{column}” may be each person's baseline, of the {' or the '.join(scale.name for scale in fitting)}: "
                "say of which",
                f"--column baseline={column} with --main-scale NAME, or --column baseline=",
                [*choices, Choice("It is no baseline", {"columns": {"baseline": ""}})],
            )
        if len(fitting) == 1:
            found[column] = fitting[0]
    return found


def _visit_that_repeats(visits: list[Visit], scale: Scale, totals: dict[str, float]) -> str | None:
    """The one whose totals are these, for everyone who has both."""
    agrees = defaultdict(list)
    for visit in visits:
        if scale.name in visit.scores and visit.participant in totals:
            agrees[visit.visit].append(visit.scores[scale.name] == totals[visit.participant])
    return next((name for name, own in agrees.items() if all(own) and 2 * len(own) > len(totals)), None)


def _about_people(visits: list[Visit]) -> dict[str, dict[str, str]]:
    """What never differs between anyone's visits, such as the arm."""
    about: dict[str, dict[str, str]] = defaultdict(dict)
    differing = set()
    for visit in visits:
        for column, text in visit.info.items():
            if about[visit.participant].setdefault(column, text) != text:
                differing.add(column)
    return {
        who: {column: text for column, text in own.items() if column not in differing} for who, own in about.items()
    }


def with_baselines(
    visits: list[Visit], scales: list[Scale], stated: str | None, context: Context
) -> tuple[list[Visit], str | None]:
    """The visits with those totals at the baseline, which is added if they lack it, and that visit's name."""
    if not scales or context.options.columns.get("baseline") == "":
        return visits, None
    name = None
    for column, scale in _baseline_columns(visits, scales, stated, context).items():
        totals = _totals(visits, column, scale)
        for who in sorted(_of_each_person(visits, column).keys() - totals.keys()):
            context.remarks.note(f"“{column}” was not read for {who}, whose rows do not hold one {scale.name} total.")
        named = named_baselines(list(dict.fromkeys(visit.visit for visit in visits)))
        name = name or _visit_that_repeats(visits, scale, totals) or next(iter(named), _NEW_VISIT)
        by_id, about = {visit.id: visit for visit in visits}, _about_people(visits)
        lacking = [who for who in totals if (who, name) not in by_id or scale.name not in by_id[who, name].scores]
        for who in lacking:
            visit = by_id.get((who, name)) or Visit(participant=who, visit=name, info=about[who])
            by_id[who, name] = visit.but(scores=visit.scores | {scale.name: totals[who]})
        visits = sorted(by_id.values(), key=lambda visit: visit.visit != name)
        sentence = f"“{column}” is taken for each person's {scale.name} at the visit “{name}”"
        if lacking and stated:
            context.remarks.note(f"{sentence}.")
        elif lacking:
            choices = [Choice("It is their baseline", {}), Choice("It is no baseline", {"columns": {"baseline": ""}})]
            context.remarks.assume(sentence, _FLAG, choices)
    return visits, name
