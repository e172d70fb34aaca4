"""Recording in, scored segments out."""

import numpy as np

from tcc_core.audio import segments
from tcc_core.audio.recording import SOUNDS_LIKE_VOWEL, Recording
from tcc_core.audio.segments import LONGEST_TURN_S, Segment
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.cohorts import identity
from tcc_core.errors import TccError
from tcc_core.evaluation.targets import target_of
from tcc_core.inference import familiarity
from tcc_core.inference.results import Result, SegmentScore, TotalResult
from tcc_core.limits import SHORTEST_S
from tcc_core.models.checkpoint import Checkpoint
from tcc_core.progress import Progress, silent

LITTLE_SPEECH_S = 18
_RESULTS = {"classes": Result, "totals": TotalResult}


def cut(recording: Recording, sampling: str = "windows") -> list[Segment]:
    if not (found := segments.cut([recording], sampling)):
        if SOUNDS_LIKE_VOWEL in recording.warnings:
            raise TccError(f"{recording.name} gets no score, since the models know only speech. {SOUNDS_LIKE_VOWEL}")
        if recording.speech_s >= SHORTEST_S:
            raise TccError(
                f"{recording.name} has no turn of {SHORTEST_S} to {LONGEST_TURN_S} s, "
                "and this model was trained on such turns only."
            )
        raise TccError(
            f"{recording.name} has only {np.floor(recording.speech_s * 10) / 10} s of speech, "
            f"and at least {SHORTEST_S} s are needed."
        )
    return found


def was_trained_on(checkpoint: Checkpoint, recording: Recording) -> bool:
    hashes = filter(None, [recording.wave.identity(), recording.file_hash])
    return any(identity.short_hash(value) in checkpoint.summary.audio for value in hashes)


def score_recording(recording: Recording, checkpoint: Checkpoint, progress: Progress = silent) -> Result:
    """Works a few segments at a time, so memory does not grow with the recording."""
    card = checkpoint.card
    found = cut(recording, card.settings.sampling)
    target = target_of(card.cohort)
    features = {name: each.of_segments([recording], found) for name, each in checkpoint.extractors().items()}

    def judge(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        batch = {name: values[rows] for name, values in features.items()}
        return target.score(checkpoint.model.predict(batch)), familiarity.is_unlike(checkpoint, batch)

    judged = checkpoint.in_batches(judge, len(found), progress, f"Scoring with {checkpoint.name}")
    scores, is_unlike = map(np.concatenate, zip(*judged, strict=True))
    warnings = recording.warnings + recording.quality.warnings()
    if was_trained_on(checkpoint, recording):
        warnings.insert(
            0,
            f"This model was trained on this recording, so {checkpoint.name} may simply remember its label. "
            "For such recordings, use the held-out predictions of its run.",
        )
    if card.settings.adapts:
        warnings.append(
            f"{checkpoint.name} was tested with each site's scores centred, which one recording cannot be. "
            "So the accuracy of its run does not hold for this score."
        )
    if recording.speech_s < LITTLE_SPEECH_S:
        warnings.append(f"There is little speech ({recording.speech_s:.0f} s): half a minute gives a steadier score.")
    warnings = familiarity.warnings(checkpoint, is_unlike) + warnings
    calibration, score = card.calibration, scores.mean()
    decided = {name: float(value) for name, value in calibration.decide(score).items()}
    return _RESULTS[target.kind](
        file=recording.name,
        checkpoint=checkpoint.name,
        positive_label=card.cohort.labels.positive,
        negative_label=card.cohort.labels.negative,
        score=float(score),
        threshold=calibration.threshold,
        probability=decided.get("probability"),
        scale=card.settings.target,
        interval=[decided["low"], decided["high"]] if "low" in decided else None,
        speech_s=round(recording.speech_s, 3),
        segments=[
            SegmentScore(round(pieces[0].start / RATE_HZ, 3), round(pieces[-1].stop / RATE_HZ, 3), value)
            for pieces, value in zip(found, scores.tolist(), strict=True)
        ],
        warnings=warnings,
        notice=card.notice,
        **recording.selection(),
    )
