"""A cohort's sittings follow its visits through corrections and imports."""

from tcc_core.records.cohorts import Cohort
from tcc_core.records.sittings import Sitting


def live(cohort: Cohort) -> list[Sitting]:
    """Without those whose visit was removed. They stay stored, since a removal can be undone."""
    visits = cohort.by_number()
    return [sitting for sitting in cohort.sittings if not sitting.number or sitting.number in visits]


def collected_totals(cohort: Cohort) -> dict[int, dict[str, float]]:
    """For each visit that was collected here, by its number, the totals that the participant's answers gave."""
    visits, found = cohort.by_number(), dict[int, dict[str, float]]()
    for sitting in cohort.sittings:
        if sitting.number in visits:
            found.setdefault(visits[sitting.number].number, {}).update(sitting.totals)
    return found


def following_their_visits(before: Cohort, after: Cohort) -> list[Sitting]:
    """Under the ids and names that `after` has. One without a visit follows its person."""
    visits = after.by_number()
    id_of_token = {token: participant for participant, token in after.people.items()}
    followed = []
    for sitting in after.sittings:
        if sitting.number in visits:
            place = visits[sitting.number].id
        else:
            place = id_of_token.get(before.people.get(sitting.participant, ""), sitting.participant), sitting.visit
        followed.append(sitting if place == sitting.place else sitting.but(participant=place[0], visit=place[1]))
    return followed
