"""Whether a trial's arms differ at follow-up, given each person's baseline."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tcc_core import names
from tcc_core.cohorts.visit_order import baseline_of, named_baselines, visit_names
from tcc_core.cohorts.visit_words import is_unscheduled, resolve_visit
from tcc_core.errors import Unanswerable
from tcc_core.evaluation.correlations import Effect, check_people
from tcc_core.importers.spreadsheet.exports import ARM_COLUMN
from tcc_core.names import Spellings
from tcc_core.study.answers import Finding, for_each, q_values
from tcc_core.study.mixed import fit_mixed
from tcc_core.study.outcomes import Outcome, Study

FEWEST_IN_AN_ARM, MOST_ARMS = 3, 6
_CONTROL = re.compile(r"placebo|pbo|pla|controls?|sham|wait(ing)?(list)?|wlc?|usual|tau|standard|no|none|inactive")
_USUAL_CARE = {"usual", "tau", "standard"}
_ADDED_TO_CARE = re.compile(r"^(?!.*(placebo|sham)).*(\+|&|\b(plus|and|with)\b)", re.IGNORECASE)
_SAYS_NOTHING = {"treatment", "as", "care", "of", "list", "group", "arm", "only", "alone", "matching", "condition"}


@dataclass(frozen=True)
class Trial:
    column: str
    arm_of: pd.Series
    """For each of the study's visits: its person's arm."""
    control: str
    treated: list[str]
    baseline: str
    follow_ups: list[str]
    assumed: dict[str, str] = field(default_factory=dict)
    """What was taken by convention, each with the option that would overrule it."""


@dataclass(frozen=True)
class ArmDifference(Finding):
    """An arm minus the control, at one visit."""

    arm: str
    visit: str
    standard_deviation: float
    """Of the outcome at baseline, which puts all outcomes on one axis."""


@dataclass(frozen=True)
class Arms:
    trial: Trial
    differences: list[ArmDifference]
    left_out: list[str]


def possible_arm_columns(study: Study) -> list[str]:
    return [
        name
        for name in study.cohort.own_columns
        if ARM_COLUMN.fullmatch(name) or 2 <= study.own_column(name).nunique() <= MOST_ARMS
    ]


def usual_arm_column(study: Study) -> str | None:
    return next(filter(ARM_COLUMN.fullmatch, study.cohort.own_columns), None)


def _usual_control(arms: list[str]) -> tuple[str, bool]:
    """The likeliest, and whether it is the only arm whose whole name says so, as “Usual care” does.

    “CBT plus usual care” says more, and is the treated arm.
    """
    other_words = {}
    for arm in arms:
        own = [word for word in names.words(arm) if not word.isdigit()]
        if any(map(_CONTROL.fullmatch, own)):
            other_words[arm] = [word for word in own if not _CONTROL.fullmatch(word) and word not in _SAYS_NOTHING]
    if len(other_words) == 1 and len(arms) == 2 and _ADDED_TO_CARE.search(arm := min(other_words)):
        return next(other for other in arms if other != arm), False

    def doubt(arm: str) -> tuple[bool, bool, int]:
        """Usual care may be what every arm gets."""
        has_only_usual_care = all(word in _USUAL_CARE for word in names.words(arm) if _CONTROL.fullmatch(word))
        return bool(other_words[arm]), has_only_usual_care, len(other_words[arm])

    likeliest = min(other_words, key=doubt, default=arms[0])
    is_only_one = [arm for arm, rest in other_words.items() if not rest] == [likeliest]
    return likeliest, is_only_one and names.words(likeliest) != ["standard", "treatment"]  # which may be the treated


def _arm_of(study: Study, column: str) -> pd.Series:
    """An arm may be written at only one of a person's visits, and in several spellings."""
    written = study.own_column(column)
    spelled = written.map(Spellings(), na_action="ignore")
    by_person = spelled.groupby(study.visits.participant)
    if switching := int((by_person.nunique() > 1).sum()):
        raise Unanswerable(f"“{column}” changes between the visits of {switching} people, so it is not a trial's arm.")
    return by_person.transform("first")


def lay_out_trial(study: Study, column: str | None, control: str | None = None, baseline: str | None = None) -> Trial:
    column = names.resolve(column, study.cohort.own_columns, "column") if column else usual_arm_column(study)
    if column is None:
        raise Unanswerable("The cohort has no column named arm. If another column holds the arms, choose it.")
    arm_of = _arm_of(study, column)
    arms, visits = sorted(arm_of.dropna().unique()), visit_names(study.cohort)
    if not 2 <= len(arms) <= MOST_ARMS:
        raise Unanswerable(
            f"A comparison needs 2 to {MOST_ARMS} arms with people in them, and “{column}” has {len(arms)}."
        )
    assumed = {}
    if control:
        control = names.resolve(control, arms, "arm")
    else:
        control, is_certain = _usual_control(arms)
        if not is_certain:
            assumed[f"“{control}” is taken for the control, though the arms' names do not settle that."] = (
                "--control ARM"
            )
    if baseline:
        baseline = resolve_visit(baseline, visits)
    else:
        baseline = baseline_of(study.cohort) or ""
        if baseline != study.cohort.baseline and named_baselines(visits) != [baseline]:
            assumed[f"“{baseline}” is taken for the baseline, the visit before treatment."] = "--baseline VISIT"
    if not (follow_ups := [name for name in visits[visits.index(baseline) + 1 :] if not is_unscheduled(name)]):
        raise Unanswerable(f"There is no visit after “{baseline}”, so there is no change to compare.")
    return Trial(column, arm_of, control, [arm for arm in arms if arm != control], baseline, follow_ups, assumed)


def analysed_rows(study: Study, trial: Trial, outcome: Outcome) -> pd.DataFrame:
    """The baseline and follow-up values of everyone who has an arm, a baseline and any follow-up."""
    rows = study.visits[["participant", "visit"]].assign(arm=trial.arm_of, value=outcome.values)
    rows["baseline"] = rows.value.where(rows.visit == trial.baseline).groupby(rows.participant).transform("first")
    rows = rows[rows.visit.isin([trial.baseline, *trial.follow_ups])].dropna()
    return rows[rows.participant.duplicated(keep=False)]


def _compare(study: Study, trial: Trial, outcome: Outcome) -> tuple[dict[tuple[str, str], Effect], float]:
    """A mean for each visit and arm is the same model as visit + visit × arm, and survives an empty cell."""
    rows = analysed_rows(study, trial, outcome)
    spread, rows = float(rows.value[rows.visit == trial.baseline].std()), rows[rows.visit != trial.baseline]
    check_people(people := rows.participant.nunique(), "with an arm, a baseline and a follow-up")
    groups = rows.groupby(["visit", "arm"])
    sizes = groups.size()
    cells = list(sizes.index)
    usable = set(sizes.index[sizes >= FEWEST_IN_AN_ARM])
    wanted = [
        (visit, arm)
        for visit in trial.follow_ups
        for arm in trial.treated
        if {(visit, arm), (visit, trial.control)} <= usable
    ]
    if not wanted:
        raise Unanswerable(
            f"No follow-up has at least {FEWEST_IN_AN_ARM} people in “{trial.control}” and in another arm."
        )
    design = np.column_stack([np.eye(len(cells))[groups.ngroup()], rows.baseline - rows.baseline.mean()])
    fit, unit = fit_mixed(design, rows.value.to_numpy(), rows.participant), np.eye(len(cells) + 1)
    effects = {
        (visit, arm): fit.effect(unit[cells.index((visit, arm))] - unit[cells.index((visit, trial.control))], people)
        for visit, arm in wanted
    }
    return effects, spread


def compare_arms(study: Study, trial: Trial) -> Arms:
    fits, left_out = for_each(study.outcomes, lambda outcome: _compare(study, trial, outcome))
    tested = [(outcome, cell, effect) for outcome, (effects, _) in fits.items() for cell, effect in effects.items()]
    differences = [
        ArmDifference(outcome, effect, q, arm, visit, fits[outcome][1])
        for (outcome, (visit, arm), effect), q in zip(tested, q_values([effect for *_, effect in tested]), strict=True)
    ]
    compared = {(each.visit, each.arm) for each in differences}
    for arm in trial.treated if differences else ():
        if thin := [visit for visit in trial.follow_ups if (visit, arm) not in compared]:
            left_out.append(
                f"“{arm}” is not compared at {', '.join(thin)}, where it or “{trial.control}” has under "
                f"{FEWEST_IN_AN_ARM} people."
            )
    if unscheduled := sum(map(is_unscheduled, study.visits.visit)):
        left_out.append(f"{unscheduled} unscheduled visit(s) fall at no common time, and are not compared.")
    return Arms(trial, differences, left_out)
