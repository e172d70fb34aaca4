"""A row for each sitting, for a study's consent records."""

import pandas as pd

from tcc_core.cohorts import sittings
from tcc_core.records.cohorts import Cohort
from tcc_core.records.sittings import Microphone, Sitting
from tcc_core.records.visits import Visit
from tcc_core.visiting import microphones


def _row(sitting: Sitting, visit: Visit | None) -> dict[str, object]:
    devices = [Microphone.model_validate(file.device) for file in (visit.files if visit else []) if file.device]
    alarms = [notice for notice in sitting.notices if notice.is_self_harm]
    return {
        "participant": sitting.participant,
        "visit": sitting.visit,
        "consent": "; ".join("given" if each.is_given else "declined" for each in sitting.consents),
        "consent_version": "; ".join(each.version for each in sitting.consents),
        "consent_at": "; ".join(each.at for each in sitting.consents),
        "finished_at": sitting.finished_at,
        "skipped": "; ".join(sitting.skipped),
        "microphone": "; ".join(dict.fromkeys(map(microphones.describe, devices))),
        "room_db": sitting.check and sitting.check.room_db,
        "voice_db": sitting.check and sitting.check.voice_db,
        "self_harm_acknowledged": "; ".join(
            f"{each.acknowledged_at} by {each.acknowledged_by}" if each.acknowledged_at else "not yet"
            for each in alarms
        ),
    }


def visit_log(cohort: Cohort) -> pd.DataFrame:
    visits = cohort.by_number()
    asked = sorted((each for each in sittings.live(cohort) if each.consents), key=lambda each: each.consents[0].at)
    return pd.DataFrame([_row(sitting, visits.get(sitting.number)) for sitting in asked])
