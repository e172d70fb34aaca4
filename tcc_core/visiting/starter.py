"""A protocol to start from. Its passage and prompts are our own, and it has no consent text and no questionnaire."""

from tcc_core.cohorts.visit_order import MOST_COMPARED, baseline_of, visit_names
from tcc_core.cohorts.visit_words import is_unscheduled, moments
from tcc_core.records.cohorts import Cohort
from tcc_core.records.protocols import Kind, PlannedVisit, Protocol, Task
from tcc_core.records.visits import UNNAMED

_PASSAGE = (
    "On market days the first bus leaves the village at seven. It follows the river for a mile, crosses a narrow stone "
    "bridge, and climbs through the woods towards the town. Most people on it know each other. Some carry empty "
    "baskets, and others bring eggs, cheese or jars of honey to sell. By the time they reach the square, the stalls "
    "are already standing, and a man in a yellow jacket is sweeping the pavement. The baker usually has the longest "
    "queue. At noon the church clock strikes, the tables are folded away, and everyone walks back to the corner where "
    "the bus is waiting."
)
TASKS: dict[Kind, Task] = {
    "reading": Task(
        name="reading",
        kind="reading",
        instruction="Please read this aloud, at your usual pace.",
        text=_PASSAGE,
        least_s=20,
        most_s=120,
    ),
    "free speech": Task(
        name="free speech",
        kind="free speech",
        instruction="Please talk about this for a minute or so.",
        text="Describe yesterday, from the morning to the evening. What did you do, and whom did you see?",
        least_s=30,
        most_s=180,
    ),
    "vowel": Task(
        name="vowel",
        kind="vowel",
        instruction="Take a breath, and hold the sound “aah” for as long as is comfortable.",
        least_s=3,
        most_s=40,
    ),
    "own": Task(name="counting", kind="own", instruction="Please count from one to twenty.", least_s=5, most_s=60),
}
"""One of each kind."""
STARTER = Protocol(
    visits=[
        PlannedVisit(name="baseline", day=0),
        PlannedVisit(name="week 4", day=28, days_early=5, days_late=5),
        PlannedVisit(name="week 8", day=56, days_early=7, days_late=7),
    ],
    tasks=[TASKS["reading"], TASKS["free speech"], TASKS["vowel"]],
)


def for_cohort(cohort: Cohort) -> Protocol:
    """With the cohort's own visits, on the days that their names tell, or else four weeks apart."""
    named = {visit.visit for visit in cohort.visits if visit.visit != visit.date and not is_unscheduled(visit.visit)}
    names = [name for name in visit_names(cohort) if name in named]
    if names in ([], [UNNAMED]) or len(names) > MOST_COMPARED:
        return STARTER
    baseline, said = baseline_of(cohort), moments(names)
    first = -names.index(baseline) if baseline in names else 0
    days = [said[name].days if place else 0 for place, name in enumerate(names, first)]
    told = [round(day) for day in days if day is not None]
    if len(told) < len(names) or told != sorted(told):
        told = [28 * place for place in range(first, first + len(names))]
    visits = [
        PlannedVisit(name=name, day=day, days_early=3, days_late=3) for name, day in zip(names, told, strict=True)
    ]
    return STARTER.but(visits=visits)
