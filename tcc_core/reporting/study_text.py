"""A study's answers in sentences. Each says how many people it rests on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tcc_core.study.answers import Finding, Findings
from tcc_core.study.arms import Arms
from tcc_core.study.associations import Associations, GroupDifferences
from tcc_core.study.attribution import Attribution
from tcc_core.study.outcomes import Outcome, Study
from tcc_core.study.questions import StudyAnswers, study_document
from tcc_core.study.reliability import Reliabilities, stable_points

SEVERITY, CHANGE, ARMS = "What goes with severity?", "Did this person change?", "Did the arms differ?"
HOW_SEVERE, ATTRIBUTION = "How severe?", "What is the model listening to?"
REPEATABLE = "How large must a change be to count?"
EXPLORATORY = (
    "Exploratory: this looks at every outcome, and is no substitute for the analysis that the trial planned. "
    "It assumes that dropping out depends only on what was observed."
)
_NAMED = 3
_NO_PROOF = "That is no proof that there is nothing: see how wide the intervals are."


@dataclass(frozen=True)
class Reply:
    sentences: list[str]
    remarks: list[str]


def _people(counts: Sequence[int]) -> str:
    fewest, most = min(counts), max(counts)
    return f"{most} people" if fewest == most else f"{fewest} to {most} people"


def _summary(lead: str, findings: Findings, claim: str, symbol: str) -> str:
    if not findings.found:
        return f"{lead}, this cannot be answered. {' '.join(findings.left_out)}"
    people, clear = _people([each.effect.people for each in findings.found]), findings.standing_out
    if not clear:
        return f"{lead} ({people}), none of {len(findings.found)} measures is shown to {claim}. {_NO_PROOF}"
    named = "; ".join(f"{each.outcome.title} ({symbol} = {each.effect.value:+.2f})" for each in clear[:_NAMED])
    return (
        f"{lead} ({people}), {len(clear)} of {len(findings.found)} measures are shown to {claim}. The clearest: "
        f"{named}."
    )


def _left_out(*findings: Findings) -> list[str]:
    return list(dict.fromkeys(reason for each in findings if each.found for reason in each.left_out))


def about_associations(found: Associations | GroupDifferences) -> Reply:
    lead = "Between people" + (f", adjusted for {', '.join(found.adjusted_for)}" if found.adjusted_for else "")
    if isinstance(found, GroupDifferences):
        claim = f"differ between “{found.labels.positive}” and “{found.labels.negative}”"
        return Reply([_summary(lead, found.differences, claim, "d")], _left_out(found.differences))
    sentences = [
        _summary(lead, found.between, f"go with {found.scale.name}", "r"),
        _summary("Within a person", found.within, f"change with {found.scale.name}", "r"),
    ]
    return Reply(sentences, _left_out(found.between, found.within))


def source(found: Reliabilities, kind: str) -> str:
    if kind == "repeats":
        return f"the visits named as repeats ({', '.join(found.repeats)})"
    if kind == "stable pairs" and found.scale:
        return f"pairs of visits over which {found.scale.name} moved by {stable_points(found.scale):g} points or less"
    return "the halves of one recording, which leave out day-to-day variation and so give only a floor"


def about_reliability(found: Reliabilities) -> Reply:
    if not found.found:
        return Reply([f"This cannot be answered. {' '.join(found.left_out)}"], [])
    sentences = []
    for kind in dict.fromkeys(each.source for each in found.found.values()):
        own = [each for each in found.found.values() if each.source == kind]
        sentences.append(
            f"{sum(each.icc >= 0.75 for each in own)} of {len(own)} measures repeat well (ICC of 0.75 or more) in "
            f"{_people([each.people for each in own])}, going by {source(found, kind)}."
        )
    return Reply(sentences, found.left_out)


def about_person(study: Study, participant: str, outcome: Outcome, found: Reliabilities) -> Reply:
    values = outcome.values[study.visits.participant == participant].dropna()
    if len(values) < 2:
        return Reply([f"This person has {len(values)} visit(s) with this measure, so there is no change to show."], [])
    first, last = study.visits.visit[values.index[[0, -1]]]
    change = values.iloc[-1] - values.iloc[0]
    moved = f"{outcome.title}: a change of {change:+.3g} {outcome.unit} from {first} to {last}."
    if not (error := found.found.get(outcome)):
        return Reply([moved, "Its error is unknown here, so that cannot be told from noise."], found.left_out)
    if abs(change) <= error.mdc:
        verdict = "That is within what the measure moves by itself"
    elif error.source == "halves":
        verdict = "That may still be day-to-day variation, though it is more than the error within one recording"
    else:
        verdict = "That is more than the measure usually moves by itself"
    basis = f"(±{error.mdc:.3g}). This rests on {error.people} people, and on {source(found, error.source)}."
    return Reply(
        [moved, f"{verdict} {basis}"], ["Of 20 measures that did not change, about one will leave its band by luck."]
    )


def difference(finding: Finding) -> str:
    effect = finding.effect
    return f"{effect.value:+.3g} {finding.outcome.unit} (95% interval {effect.low:+.3g} to {effect.high:+.3g})"


def about_arms(found: Arms) -> Reply:
    if not found.differences:
        return Reply([f"This cannot be answered. {' '.join(found.left_out)}"], [])
    trial, people = found.trial, _people([each.effect.people for each in found.differences])
    outcomes = {each.outcome for each in found.differences}
    clear = sorted((each for each in found.differences if each.stands_out), key=lambda each: each.effect.p)
    lead = f"In {people}, given their values at {trial.baseline}, and allowing for {len(found.differences)} comparisons"
    if not clear:
        sentences = [f"{lead}, none of {len(outcomes)} outcomes is shown to differ from “{trial.control}”. {_NO_PROOF}"]
    else:
        first = clear[0]
        sentences = [
            f"{lead}, {len({each.outcome for each in clear})} of {len(outcomes)} outcomes differ between the arms.",
            f"The clearest is {first.outcome.title} at {first.visit}: "
            f"“{first.arm}” minus “{trial.control}” is {difference(first)}.",
        ]
    return Reply(sentences, [*trial.assumed, EXPLORATORY, *found.left_out])


def about_attribution(found: Attribution) -> Reply:
    info, explained = found.run.info, found.explained
    adds = "adds something" if found.gain.low > 0 else "is not shown to add anything"
    sentences = [
        f"In {explained.sample.people} people, the voice measures explain {explained.value:.0%} ({explained.low:.0%} "
        f"to {explained.high:.0%}) of the variation in the held-out score of {info.scorer_title}.",
        _summary("Between people", found.correlations, "go with its score", "r"),
        f"The model {adds} to the measures: their {found.metric} is {found.measures_alone.value:.2f} alone, and "
        f"{found.together.value:.2f} when averaged with it, a gain of {found.gain}.",
    ]
    return Reply(
        sentences,
        ["A measure that goes with the score need not be what the model uses.", *_left_out(found.correlations)],
    )


def unanswered(reason: str) -> Reply:
    return Reply([f"This cannot be answered. {reason}"], [])


def replies(answers: StudyAnswers) -> dict[str, Reply]:
    """By question."""
    associations, arms = answers.associations, answers.arms
    found = {
        SEVERITY: unanswered(associations) if isinstance(associations, str) else about_associations(associations),
        REPEATABLE: about_reliability(answers.reliability),
        ARMS: unanswered(arms) if isinstance(arms, str) else about_arms(arms),
    }
    for run_id, each in answers.attributions.items():
        found[f"{ATTRIBUTION} ({run_id})"] = unanswered(each) if isinstance(each, str) else about_attribution(each)
    return found


def document(answers: StudyAnswers) -> dict[str, Any]:
    """What `tcc study --json` prints: the figures, and each question's answer in words."""
    worded = {question: [*reply.sentences, *reply.remarks] for question, reply in replies(answers).items()}
    return study_document(answers) | {"answers": worded}
