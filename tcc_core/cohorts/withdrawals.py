"""Taking a person out of a cohort's record, and keeping them out of later imports."""

from collections.abc import Collection

from tcc_core import workspace
from tcc_core.cohorts import forgetting, identity
from tcc_core.cohorts.corrections import without_lost_visits
from tcc_core.names import id_key, look_alike
from tcc_core.records.cohorts import Cohort, Exclusion, Withdrawn
from tcc_core.records.importing import Correction
from tcc_core.records.visits import Visit

_ERASED = Exclusion(item="an erased participant", reason="This person was erased from the cohort.")


def _entry(participant: str, visits: list[Visit]) -> Withdrawn:
    """A file that was cut to turns or a channel may hold another participant too, so it is not barred."""
    whole = [file for visit in visits for file in visit.files if not file.turns_in_use and not file.channel]
    files = sorted({identity.short_hash(file.sha256) for file in whole})
    return Withdrawn(exact_id=identity.exact_hash(participant), loose_id=identity.person_hash(participant), files=files)


def _bars(entry: Withdrawn, participant: str) -> bool:
    """Erasing 007 does not bar 7. An erasure in format 1 cannot tell the two apart."""
    if entry.exact_id is None:
        return entry.loose_id == identity.person_hash(participant)
    return entry.exact_id == identity.exact_hash(participant)


def is_barred(cohort: Cohort, participant: str) -> bool:
    return any(_bars(entry, participant) for entry in cohort.withdrawn)


def erasable(cohort: Cohort) -> list[str]:
    """Those who have visits, and then those whom it only remembers, or has left out."""
    remembered = {owner for owner in forgetting.owners(cohort) if owner} | set(cohort.excluded_participants)
    return cohort.participants + sorted(remembered - set(cohort.participants))


def is_named(cohort: Cohort, participant: str) -> bool:
    """In a visit, or only in the history, the notes or the exclusions."""
    people = {*cohort.participants, *(entry.participant for entry in cohort.history if entry.participant)}
    if id_key(participant) in map(id_key, people):
        return True
    texts = [*cohort.notes, *(f"{each.item}: {each.reason}" for each in cohort.excluded)]
    return any(identity.mentions(text, {identity.person_hash(participant)}) for text in texts)


def is_known(cohort: Cohort, participant: str) -> bool:
    """Whether erasing this id makes sense. Another spelling of someone who is in the cohort is a slip."""
    if participant in erasable(cohort):
        return True
    if any(look_alike(name) == look_alike(participant) for name in cohort.participants):
        return False
    return is_named(cohort, participant) or is_barred(cohort, participant)


def _without_mentions(cohort: Cohort, people: Collection[int], erased: Collection[str] = ()) -> Cohort:
    """Any note or exclusion that may name one of them goes whole, since it may also give their score."""
    excluded = [
        _ERASED
        if identity.mentions(f"{each.item}: {each.reason}", people) or identity.person_hash(each.participant) in people
        else each
        for each in cohort.excluded
    ]
    notes = [note for note in cohort.notes if not identity.mentions(note, people)]
    options = cohort.options
    if options:
        present = set(cohort.participants) - set(erased)
        assignments = {
            path: whose
            for path, whose in options.assignments.items()
            if whose.participant in present or not identity.mentions(f"{path} {whose.participant}", people)
        }
        words = {word: meaning for word, meaning in options.words.items() if not identity.mentions(word, people)}
        options = options.but(assignments=assignments, words=words)
    assumed = {note: option for note, option in cohort.assumed.items() if note in notes}
    return cohort.but(excluded=excluded, notes=notes, assumed=assumed, options=options)


def _earlier_ids(cohort: Cohort, participant: str) -> list[str]:
    """Those that were corrected into this one, which the source may still have."""
    ids, present = [participant], set(cohort.participants)
    for correction in reversed(cohort.corrections):
        if correction.new_participant in ids and correction.participant not in {*ids, *present}:
            ids.append(correction.participant)
    return ids


def withdraw(cohort: Cohort, participant: str) -> Cohort:
    ids = _earlier_ids(cohort, participant)
    own = [visit for visit in cohort.visits if visit.participant == participant]
    # A visit that was moved here from someone who stays must not go back to them at the next import.
    corrections = [
        Correction(participant=each.participant, visit=each.visit, remove=True)
        if each.new_participant in ids and not each.file
        else each
        for each in cohort.corrections
        if each.participant not in ids and not (each.file and each.new_participant in ids)
    ]
    staying = [visit for visit in cohort.visits if visit.participant != participant]
    kept = _without_mentions(cohort, {identity.person_hash(name) for name in ids}, ids)
    kept = without_lost_visits(kept.but(visits=staying, corrections=corrections))
    if not own and is_barred(cohort, participant):  # an interrupted erasure is being finished
        return kept
    return kept.but(
        withdrawn=[*kept.withdrawn, *(_entry(name, own) for name in ids)],
        notes=[*kept.notes, f"One participant was erased on {workspace.now()[:10]}."],
    )


def keep_out(draft: Cohort, stored: Cohort, readmitted: Collection[str] = ()) -> tuple[Cohort, list[str]]:
    """A new import of `stored` without the people who were erased from it, and their ids."""
    withdrawn = [entry for entry in stored.withdrawn if not any(_bars(entry, name) for name in readmitted)]
    draft = draft.but(withdrawn=withdrawn)
    barred = [name for name in draft.participants if is_barred(draft, name)]
    kept = [visit for visit in draft.visits if visit.participant not in barred]
    excluded = draft.excluded + [_ERASED] * (len(draft.visits) - len(kept))
    return scrub(draft.but(visits=kept, excluded=excluded)), barred


def scrub(cohort: Cohort) -> Cohort:
    """Without notes and exclusions about anyone who was erased from it."""
    people = {entry.loose_id for entry in cohort.withdrawn}
    return _without_mentions(cohort, people) if people else cohort


def has_erased_audio(cohort: Cohort, visit: Visit) -> bool:
    """An erased person's recordings stay out under any id. The files must have been hashed."""
    barred = {value for entry in cohort.withdrawn for value in entry.files}
    return any(identity.short_hash(file.sha256) in barred for file in visit.files)
