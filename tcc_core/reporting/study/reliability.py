"""How large must a change be to count?"""

import pandas as pd

from tcc_core.records.scales import Scale
from tcc_core.reporting.numbers import Number
from tcc_core.reporting.study.section import REPEATABLE, Section, Subject, amount, people, unanswered
from tcc_core.study.outcomes import Study
from tcc_core.study.reliability import Basis, Reliabilities, Reliability, stable_points

_READING = (
    "ICC is the share of a measure's variation that lies between people: 1 repeats perfectly. SEM is the typical error "
    "of one value. A change must be larger than the detectable change to be told from that error. Where the error "
    "grows with the level, go by the percentages: the figures before them hold only for a typical level."
)


def source(kind: Basis, scale: Scale | None, repeats: list[str]) -> str:
    if kind == "repeats":
        return f"the visits named as repeats ({', '.join(repeats)})"
    if kind == "stable pairs" and scale:
        return f"pairs of visits over which {scale.name} moved by {stable_points(scale):g} points or less"
    return "the halves of one recording, which leave out day-to-day variation and so give only a floor"


def margin(found: Reliability, unit: str = "") -> str:
    if not found.is_of_logs:
        return f"±{amount(found.margin, unit, sign='')}"
    low, high = found.band(100)
    return f"{amount(low - 100)}% to {amount(high - 100)}%"


def _table(found: Reliabilities) -> pd.DataFrame:
    rows = []
    for outcome, each in found.found.items():
        icc = f"{each.icc:z.2f} ({each.low:z.2f} to {each.high:z.2f})"
        change = Number(amount(each.mdc, sign=""), {"": each.mdc})
        if each.mdc_percent is not None:
            change = Number(f"{change} ({margin(each)})", {"": each.mdc, "rise in per cent": each.mdc_percent})
        rows.append(
            {
                "Measure": outcome.heading,
                "ICC (95% interval)": Number(icc, {"": each.icc, "low": each.low, "high": each.high}),
                "ICC within sex": "yes" if each.is_within_sex else "no",
                "SEM": Number(amount(each.sem, sign=""), {"": each.sem}),
                "Detectable change": change,
                "From": "halves (a floor)" if each.source == "halves" else each.source,
                "People": each.people,
            }
        )
    return pd.DataFrame(rows)


def _methods(found: Reliabilities, sources: list[str]) -> list[str]:
    every = list(found.found.values())
    within_sex, of_logs = sum(each.is_within_sex for each in every), sum(each.is_of_logs for each in every)
    nested = " within sex" if within_sex == len(every) else f" (within sex for {within_sex} measures)"
    sentences = [
        f"Reliability was the one-way intraclass correlation{nested if within_sex else ''}, from "
        f"{', or else from '.join(sources)}.",
        "The minimal detectable change was t × √2 × the standard error of measurement.",
    ]
    if of_logs:
        sentences.append(f"For {of_logs} measure(s) whose error grew with their level, both were taken on logarithms.")
    return sentences


def section(study: Study, found: Reliabilities) -> Section:
    if not found.found:
        return unanswered(REPEATABLE, *found.left_out)
    every, sentences, sources = list(found.found.values()), [], []
    for kind in dict.fromkeys(each.source for each in every):
        own = [each for each in every if each.source == kind]
        sources.append(source(kind, found.scale, found.repeats))
        sentences.append(
            f"{sum(each.icc >= 0.75 for each in own)} of {len(own)} measures repeat well (ICC of 0.75 or more) in "
            f"{people([each.people for each in own])}, going by {sources[-1]}."
        )
    about_sex = "The ICC is taken within each sex, so that telling men from women does not pass for reliability."
    if mixed := sum(not each.is_within_sex for each in every):
        about_sex = (
            f"Too few people's sex is known to take the ICC within it, for {mixed} measure(s). If the study has both "
            "men and women, the ICC of a measure that differs between them, as pitch does, is too high."
        )
    scale = found.scale.name if found.scale and any(each.source == "stable pairs" for each in every) else None
    subject = Subject(study, "reliability", scale, [] if mixed == len(every) else ["sex"])
    remarks = [about_sex, *found.left_out]
    return Section(REPEATABLE, sentences, remarks, subject, _table(found), _READING, methods=_methods(found, sources))
