"""Speech as it arrives from a microphone: kept whole, and scored a segment at a time."""

import dataclasses
import io
import threading
import time
from collections.abc import Callable

import av
import numpy as np
import soundfile
import soxr

from tcc_core import limits
from tcc_core.audio.decode import Decoded
from tcc_core.audio.quality import decibels
from tcc_core.audio.recording import detect_speech
from tcc_core.audio.segments import SEGMENT_S
from tcc_core.audio.waveform import RATE_HZ, Waveform
from tcc_core.errors import TccError
from tcc_core.inference.results import Result, SegmentScore
from tcc_core.inference.scoring import score_recording
from tcc_core.limits import SHORTEST_S
from tcc_core.models.checkpoint import Checkpoint

SILENT_LINE_S = 5
"""A working connection sends a frame every 20 ms, even in silence."""


class Live:
    def __init__(self, rate_hz: int) -> None:
        self._resampler = soxr.ResampleStream(rate_hz, RATE_HZ, 1)
        self._pcm = bytearray()
        self._settled: list[SegmentScore] = []
        self._settled_to = 0
        self.heard_at = time.monotonic()
        self.level_db = -90.0
        self.speech_s = 0.0
        self.result: Result | None = None
        """Provisional: the finished recording is scored afresh as a whole."""

    @property
    def duration_s(self) -> float:
        return len(self._pcm) / 2 / RATE_HZ

    def push(self, samples: np.ndarray, last: bool = False) -> None:
        if samples.size:
            self.level_db = max(decibels(float(np.square(samples).mean())), self.level_db - 0.5)
        resampled = self._resampler.resample_chunk(samples, last)
        self._pcm += np.clip(np.rint(resampled * 32768), -32768, 32767).astype(np.int16).tobytes()
        self.heard_at = time.monotonic()

    def wav(self) -> bytes:
        self.push(np.zeros(0, np.float32), last=True)
        file = io.BytesIO()
        soundfile.write(file, np.frombuffer(bytes(self._pcm), np.int16), RATE_HZ, format="WAV")
        return file.getvalue()

    def catch_up(self, checkpoint: Checkpoint) -> None:
        """Only the audio since the last whole segment is looked at, so an hour costs no more than a minute."""
        if self.result and self.result.checkpoint != checkpoint.name:
            self._settled, self._settled_to, self.result = [], 0, None
        wave, offset_s = Waveform(), self._settled_to / RATE_HZ
        wave.append(np.frombuffer(self._pcm[2 * self._settled_to :], np.int16) / np.float32(32768))
        if wave.duration_s < 0.5:
            return
        try:
            recording = detect_speech(Decoded(wave), "The recording")
        except TccError:  # no speech yet
            self._settled_to += max(0, len(wave) - 5 * RATE_HZ)
            return
        self.speech_s = SEGMENT_S * len(self._settled) + recording.speech_s
        if recording.speech_s >= SHORTEST_S:
            result = score_recording(recording, checkpoint)
            new = [SegmentScore(s.start_s + offset_s, s.end_s + offset_s, s.score) for s in result.segments]
            every = self._settled + new
            self.result = dataclasses.replace(result, segments=every, score=float(np.mean([s.score for s in every])))
            if len(new) > 1:
                self._settled, self._settled_to = every[:-1], round(new[-1].start_s * RATE_HZ)


class Recorder:
    """Takes WebRTC's frames, and hands over a WAV file, with any remark, however the recording ends."""

    def __init__(self, keep: Callable[[bytes, str | None], None]) -> None:
        self._keep, self._lock = keep, threading.RLock()
        self.live: Live | None = None
        self.full = False
        self.awaits_sound = False
        """The browser began to connect, and no sound has come since."""

    def on_frame(self, frame: av.AudioFrame) -> None:
        with self._lock:
            self.awaits_sound = False
            if self.full:
                return
            self.live = self.live or Live(frame.sample_rate)
            # aiortc decodes to packed 16-bit samples.
            self.live.push(frame.to_ndarray().reshape(frame.samples, -1).mean(1, dtype=np.float32) / 32768)
            if self.live.duration_s >= limits.LIVE_S:
                self.finish(f"The recording reached its limit of {limits.LIVE_S // 60} minutes. What was said is kept.")
                self.full = True

    def on_ended(self) -> None:
        with self._lock:
            self.finish(None)
            self.full = False

    def check_line(self) -> None:
        with self._lock:
            if self.live and time.monotonic() - self.live.heard_at > SILENT_LINE_S:
                self.finish("The connection to the microphone was lost. What was said until then is kept.")

    def finish(self, remark: str | None) -> None:
        with self._lock:
            if self.live:
                self._keep(self.live.wav(), remark)
            self.live = None
