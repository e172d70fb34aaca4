"""Which of a table's scales is the study's main one. It gives the label, and the Study page opens on it."""

from tcc_core.cohorts.lookup import find_scale_name
from tcc_core.errors import Choice, Question, TccError
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.importers.spreadsheet.totals import ScaleColumns

_FLAG = "--main-scale NAME"


def _rated_rows(source: ScaleColumns) -> int:
    return sum(not source.is_blank(row) for row in source.table.sound_rows)


def _is_rival(source: ScaleColumns, first: ScaleColumns) -> bool:
    """An anxiety scale is none, and nor is a shorter version of the same one."""
    if source.instrument and source.instrument.measures != "depression":
        return False
    is_a_version = source.instrument and first.instrument and source.instrument.family == first.instrument.family
    return not is_a_version or _rated_rows(source) > _rated_rows(first)


def _check_the_usual_one(sources: list[ScaleColumns], context: Context) -> None:
    first, *others = sources
    if first.instrument and first.instrument.measures != "depression":
        context.remarks.assume(
            f"The {first.scale.name} is taken for the main scale, though it measures {first.instrument.measures}",
            "--main-scale NAME, or --scale NAME=COLUMN with --range",
        )
    if not (rivals := [source for source in others if _is_rival(source, first) and _rated_rows(source)]):
        return
    fullest = max(rivals, key=_rated_rows)
    is_contradicted = 2 * _rated_rows(first) < _rated_rows(fullest)
    ordered = [fullest, *sources] if is_contradicted else sources
    names = list(dict.fromkeys(source.scale.name for source in ordered))
    choices = [Choice(name, {"main_scale": name}) for name in names]
    if is_contradicted:
        raise Question(
            f"{first.table.name} has the {first.scale.name}, but far more of the {fullest.scale.name}: "
            "say which is the study's main scale",
            _FLAG,
            choices,
        )
    rest = " or the ".join(source.scale.name for source in rivals)
    context.remarks.assume(
        f"The {first.scale.name} is taken for the study's main scale, and not the {rest}", _FLAG, choices
    )


def main_first(
    sources: list[ScaleColumns], is_chosen: bool, context: Context, stored: str | None
) -> list[ScaleColumns]:
    """With the cut-off and the highest value that the options give it. `stored` is that of the cohort added to."""
    options, names = context.options, [source.scale.name for source in sources]
    wanted = options.main_scale or (None if is_chosen else stored)
    main = find_scale_name(wanted, names) if wanted else None
    if wanted and not main and not stored:
        raise TccError(f"The table has no scale “{wanted}”. Its scales: {', '.join(names) or 'none'}.")
    if not sources:
        return sources
    if not wanted and not is_chosen:
        _check_the_usual_one(sources, context)
    sources = sorted(sources, key=lambda source: source.scale.name != main)
    overruled = {name: value for name in ("cutoff", "highest") if (value := getattr(options, name)) is not None}
    sources[0].scale = sources[0].scale.but(**overruled)
    return sources
