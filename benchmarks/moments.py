"""Whether the moments that a segment's summary names move the score again under covers that were not used to find them.

`python -m benchmarks.moments FOLDER`, on the first segment of each recording in the folder.
"""

from pathlib import Path

import numpy as np
import typer

from tcc_core.audio import segments
from tcc_core.audio.folders import audio_files
from tcc_core.inference import moments, scoring
from tcc_core.models import checkpoint
from tcc_core.opening import open_recording

_OTHER_COVERS = (1 / 8, 3 / 8, 5 / 8)


def main(folder: Path) -> None:
    recordings = (open_recording(path, path.name) for path in audio_files(folder))
    sounds = [segments.sound(scoring.cut(recording)[0], [recording]) for recording in recordings]
    for name in ("tcc-kernel-taught", "tcc-softmax-taught"):
        model, without, again = checkpoint.load(name), 0, []
        for sound in sounds:
            found, other = moments.occlusion(sound, model), moments.occlusion(sound, model, covers=_OTHER_COVERS)
            without += not found.has_notable_moment
            for moment in found.telling()[:3]:
                strongest = int(np.flatnonzero(found.pushes == moment.push)[0])
                again.append(other.pushes[strongest] / moment.push)
        print(
            f"{name}: of {len(sounds)} segments, {without} had no moment that matters. Of {len(again)} named moments, "
            f"{np.mean(np.array(again) > 0):.0%} moved the score the same way again, by a median "
            f"{np.median(again):.2f} times as much."
        )


if __name__ == "__main__":
    typer.run(main)
