"""The primary result again with less data, and what is missing."""

import pandas as pd

from tcc_core.reporting.planned import results
from tcc_core.reporting.planned.parts import Part, Table
from tcc_core.reporting.planned.terms import Terms, count_cell, counted, effect_cell, group_title, p_cell
from tcc_core.reporting.prose import listed
from tcc_core.study.planned import excluding
from tcc_core.study.planned.analysis import Analysis
from tcc_core.study.planned.endpoints import Answer, Result

WITHOUT_FLAGGED, COMPLETERS = "Without flagged recordings", "Completers only"


def variants(analysis: Analysis) -> dict[str, Answer]:
    found = {WITHOUT_FLAGGED: analysis.sensitivity.without_flagged, COMPLETERS: analysis.sensitivity.completers}
    return {title: answer for title, answer in found.items() if answer}


def _results_table(analysis: Analysis, terms: Terms) -> Table:
    primary, rows = analysis.primary, []
    digits = results.digits_of(primary.results[0])
    for title, found in ({"Primary analysis": primary} | variants(analysis)).items():
        for result in found.results:
            row: dict[str, object] = {"Analysis": title}
            if result.contrast:
                row["Comparison"] = " − ".join(map(group_title, results.sides(analysis, result)))
            row["Difference (95% CI)" if result.contrast else "r (95% CI)"] = effect_cell(result.effect, digits)
            rows.append(row | {"p": p_cell(result.effect.p), "n analysed": results.people_in(result)})
    title = f"Sensitivity analyses of {terms.in_sentence(primary.question.outcome)}"
    note = f"Completers had the outcome at {terms.visit(analysis.sensitivity.last_visit)}."
    return Table(
        "sensitivity", title, pd.DataFrame(rows, dtype=object), note if COMPLETERS in variants(analysis) else ""
    )


def _missing_table(analysis: Analysis, terms: Terms) -> Table:
    outcome, scale, rows = analysis.primary.question.outcome, analysis.plan.scale, []
    reasons = {"not_seen": "Not seen", "no_value": "Seen, without a value"}
    if excluding.is_of_recordings(outcome):
        reasons = {"not_seen": "Not seen", "no_recording": "No usable recording", "excluded": "Excluded"}
        reasons["no_value"] = "Recorded, without a value"
    for each in analysis.missing.to_dict("records"):
        row: dict[str, object] = {"Visit": terms.visit(each["visit"])}
        row |= {"Arm": group_title(each["arm"])} if analysis.plan.arm else {}
        if scale and (outcome.kind, outcome.name) != ("scale", scale):
            row[f"{scale} missing"] = count_cell(each["without_scale"], each["participants"], with_total=True)
        row["Primary outcome missing"] = count_cell(each["without_outcome"], each["participants"], with_total=True)
        rows.append(row | {title: each[name] for name, title in reasons.items()})
    note = f"The last columns say why {terms.in_sentence(outcome)} is missing."
    if outcome.kind == "measure":
        note += " A recording gives no value where a fault in it would distort the measure."
    elif outcome.kind == "language":
        note += " A recording gives no value without a transcript, or where that is too short or incomplete."
    by = "arm and visit" if analysis.plan.arm else "visit"
    return Table("missing", f"Missing data, by {by}", pd.DataFrame(rows, dtype=object), note)


def _verdict(result: Result) -> tuple[str | None, int]:
    """Whose it is, and on which side of 0 its interval lies."""
    return result.arm, int(result.effect.low > 0) - int(result.effect.high < 0)


def _sentences(analysis: Analysis) -> tuple[list[str], list[str]]:
    """And cautions."""
    found, sentences, cautions, agreeing = analysis.sensitivity, [], [], []
    if found.without_flagged is None:
        sentences.append("The primary outcome does not come from recordings, so flagged ones do not bear on it.")
    elif found.flagged_values:
        sentences.append(f"Flagged recordings gave {counted(found.flagged_values, 'value')} of the primary outcome.")
    else:
        sentences.append("No value of the primary outcome comes from a flagged recording.")
    if found.completers is None:
        sentences.append("The outcome has no follow-up, so there is no analysis of completers.")
    verdicts, people = set(map(_verdict, analysis.primary.results)), results.people_in(analysis.primary.results[0])
    for title, again in variants(analysis).items():
        cautions += [f"{title}: a result is lacking. {reason}" for reason in again.reasons]
        if not set(map(_verdict, again.results)) <= verdicts:
            cautions.append(f"{title}: whether the interval excludes 0 differs from the primary analysis.")
        elif again.reasons:
            continue
        elif title == WITHOUT_FLAGGED:
            agreeing += ["without flagged recordings"] if found.flagged_values else []
        elif results.people_in(again.results[0]) < people:
            agreeing.append("with completers only")
        else:
            sentences.append("Everyone in the primary analysis is a completer.")
    if agreeing:
        sentences.append(f"The conclusion is the same {listed(agreeing)}.")
    return [" ".join(sentences)], cautions


def part(analysis: Analysis, terms: Terms) -> Part:
    heading, missing = "Sensitivity analyses and missing data", _missing_table(analysis, terms)
    if not analysis.primary.results:
        return Part(heading, ["There is no primary result to repeat."], tables=[missing])
    tables = [_results_table(analysis, terms)] if variants(analysis) else []
    return Part(heading, *_sentences(analysis), [*tables, missing])
