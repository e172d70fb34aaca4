"""Scoring speech with DAM."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from tcc_core.audio.recording import Recording
from tcc_core.audio.segments import Piece, Segment
from tcc_core.audio.waveform import RATE_HZ, Waveform
from tcc_core.dam.facts import CHUNK_S, DEPRESSION, LABELS, NOTICE, OUTPUTS, USUAL_CUTOFF
from tcc_core.dam.network import CHUNK
from tcc_core.dam.weights import Dam
from tcc_core.errors import TccError
from tcc_core.inference.results import BandedResult, ChunkScore
from tcc_core.progress import Progress, silent


def _stretch(speech: Sequence[Piece], offsets: np.ndarray, first: int) -> Segment:
    """30 s of the joined speech, from sample `first`. `offsets` says where each piece begins in it."""
    chunk = []
    for place in range(np.searchsorted(offsets, first, "right") - 1, np.searchsorted(offsets, first + CHUNK)):
        file, start, stop = speech[place]
        shift = start - int(offsets[place])
        chunk.append(Piece(file, max(start, first + shift), min(stop, first + CHUNK + shift)))
    return chunk


def speech_chunks(recordings: Sequence[Recording]) -> tuple[list[Segment], np.ndarray]:
    """Chunks of the kept speech, of which there must be 30 s, and their weights.

    The last chunk reaches back so as to be full, and counts only for what it adds. So one more second of speech
    moves the result only a little, where a chunk of mostly padding would swing it.
    """
    speech = [Piece(number, *span) for number, recording in enumerate(recordings) for span in recording.speech]
    offsets = np.cumsum([0, *(piece.stop - piece.start for piece in speech)])
    total = int(offsets[-1])
    starts = range(0, total, CHUNK)
    chunks = [_stretch(speech, offsets, min(start, total - CHUNK)) for start in starts]
    return chunks, np.array([min(CHUNK, total - start) for start in starts], float)


def has_enough_speech(recordings: Sequence[Recording]) -> bool:
    return sum(stop - start for recording in recordings for start, stop in recording.speech) >= CHUNK


def _as_the_makers_read_it(wave: Waveform) -> Callable[[Segment], np.ndarray]:
    """Less its mean, over its largest sample, and padded with zeros."""
    blocks = (wave.read(start, min(start + CHUNK, len(wave))) for start in range(0, len(wave), CHUNK))
    sums, lowest, highest = np.array([(block.sum(dtype=float), block.min(), block.max()) for block in blocks]).T
    mean = sums.sum() / len(wave)
    peak = max(highest.max() - mean, mean - lowest.min())

    def read(chunk: Segment) -> np.ndarray:
        samples = (wave.read(chunk[0].start, chunk[0].stop) - np.float32(mean)) / np.float32(peak)
        return np.pad(samples, (0, CHUNK - len(samples)))

    return read


def _with_progress(chunks: list[Segment], progress: Progress) -> Iterator[Segment]:
    for done, chunk in enumerate(chunks):
        progress(done / len(chunks), f"DAM is scoring part {done + 1} of {len(chunks)}")
        yield chunk


def _outputs(model: Dam, embeddings: np.ndarray, weights: np.ndarray) -> list[dict[str, float]]:
    """Of the whole, and then of each chunk. The whole is the head's reading of the mean, not the chunks' mean."""
    values = model.outputs(np.vstack([np.average(embeddings, 0, weights), embeddings]))
    return [{output.name: value for output, value in zip(OUTPUTS, row, strict=True)} for row in values.tolist()]


def hear_speech(
    model: Dam, recordings: Sequence[Recording], progress: Progress = silent
) -> tuple[list[Segment], list[dict[str, float]]]:
    """The chunks, and the outputs of the whole and then of each."""
    chunks, weights = speech_chunks(recordings)
    sounds = (
        np.concatenate([recordings[file].read(start, stop) for file, start, stop in chunk])
        for chunk in _with_progress(chunks, progress)
    )
    return chunks, _outputs(model, model.embed(sounds, model.uses_bfloat16), weights)


def _hear_whole_file(model: Dam, wave: Waveform, progress: Progress) -> tuple[list[Segment], list[dict[str, float]]]:
    chunks = [[Piece(0, start, min(start + CHUNK, len(wave)))] for start in range(0, len(wave), CHUNK)]
    sounds = map(_as_the_makers_read_it(wave), _with_progress(chunks, progress))
    return chunks, _outputs(model, model.embed(sounds, bfloat16=False), np.ones(len(chunks)))


def score_with_dam(
    recording: Recording, model: Dam, progress: Progress = silent, whole_file: bool = False
) -> BandedResult:
    """For `whole_file`, open the recording as `exact`: rounding its samples moves a value by up to 0.005."""
    warnings = model.card.warnings() + recording.warnings + recording.quality.warnings()
    too_little = f"only {np.floor(recording.speech_s * 10) / 10} s of speech, and DAM needs at least {CHUNK_S} s."
    if whole_file:
        if recording.turns:
            raise TccError("The whole file holds every voice, so it cannot also be cut to one speaker's turns.")
        if not has_enough_speech([recording]):
            warnings.append(f"There is {too_little}")
        if 0 < len(recording.wave) % CHUNK < CHUNK // 2 and len(recording.wave) > CHUNK:
            warnings.append("The last 30 s part is mostly padding, yet counts in full, as in the makers' pipeline.")
        chunks, (whole, *parts) = _hear_whole_file(model, recording.wave, progress)
    elif has_enough_speech([recording]):
        chunks, (whole, *parts) = hear_speech(model, [recording], progress)
    else:
        raise TccError(f"{recording.name} has {too_little}")
    return BandedResult(
        file=recording.name,
        checkpoint=model.name,
        positive_label=LABELS.positive,
        negative_label=LABELS.negative,
        score=whole[DEPRESSION.name],
        threshold=DEPRESSION.cut_points[USUAL_CUTOFF],
        probability=None,
        speech_s=round(recording.speech_s, 3),
        segments=[
            ChunkScore(
                round(chunk[0].start / RATE_HZ, 3), round(chunk[-1].stop / RATE_HZ, 3), own[DEPRESSION.name], own
            )
            for chunk, own in zip(chunks, parts, strict=True)
        ],
        warnings=warnings,
        notice=NOTICE,
        outputs=whole,
        bands={output.name: output.band(whole[output.name]) for output in OUTPUTS},
        whole_file=whole_file,
        **recording.selection(),
    )
