"""Peak memory of scoring long recordings, and of training on a cohort the size of DAIC-WOZ."""

import contextlib
import io
from functools import partial
from pathlib import Path

from benchmarks.harness import apart, peak_mb, speech_file


def _command(*words: object) -> float:
    from tcc_core.cli.app import cli

    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        if cli(list(map(str, words)), standalone_mode=False):
            raise RuntimeError(f"tcc {words[0]} failed")
    return peak_mb()


def scoring(scratch: Path) -> None:
    short, long = (
        apart(partial(_command, "score", apart(partial(speech_file, scratch / f"{n}.wav", n)))) for n in (10, 100)
    )
    print(f"Scoring: {short:.0f} MB for 10 minutes, {long:.0f} MB for 100, which is {long - short:.0f} MB more")


def _write_cohort(folder: Path) -> Path:
    folder.mkdir()
    for number in range(189):
        speech_file(folder / f"{number}.wav", 50 * 60 / 189, shift=1000 * number)
    table = folder / "table.csv"
    table.write_text("path,participant,label\n" + "".join(f"{n}.wav,{n},{n % 2}\n" for n in range(189)))
    return table


def training(scratch: Path) -> None:
    """It writes 9 GB to the temporary folder. Memory does not grow with the steps, so a few are enough."""
    table = apart(partial(_write_cohort, scratch / "large"))
    imported = apart(partial(_command, "import", table, "--name", "large"))
    trained = apart(
        partial(
            _command, "train", "large", "--no-pretrained", "--folds", 1, "--max-steps", 24, "--save", "large", "--json"
        )
    )
    print(f"50 hours of audio: {imported:.0f} MB to import, {trained:.0f} MB to train, test and save")
