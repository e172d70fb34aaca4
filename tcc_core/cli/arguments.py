"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Recordings = Annotated[list[Path], Argument(help="Recordings, or folders of them.", readable=False)]
Turns = Annotated[Path | None, Option(help="Who speaks when. With --speaker, turns beside a recording are found.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or mps.")]
Speaker = Annotated[str | None, Option(help="The participant's name in the turns.")]
Interviewer = Annotated[
    list[str] | None,
    Option("--interviewer", help="A tier of the turns that is another person, or none for nobody. May be repeated."),
]
Channel = Annotated[int | None, Option(help="Use only this channel: 1 is left, 2 is right.")]
Track = Annotated[int | None, Option(help="The sound track to use, from 1, in a file that has several.")]
Download = Annotated[bool, Option("--download", help="Agree to fetch the model for words, if it is missing.")]
CohortName = Annotated[str, Argument(help="A name from `tcc list cohorts`.")]
RunId = Annotated[str, Argument(help="A run from `tcc list runs`.")]
Folds = Annotated[int, Option(help="Of the speaker protocol. 1 is a single held-out quarter.")]
Seed = Annotated[int, Option(help="Decides the splits, the first weights and the batches.")]
Steps = Annotated[int | None, Option(help="Per fit. By default 400 to 3000, with the cohort's size.")]
Scheduler = Annotated[str | None, Option(help="Send the fits to this Dask scheduler.")]
Sampling = Annotated[str, Option(help="windows, or the paper's turns of 3 to 12 s: turns.")]
Balance = Annotated[bool, Option("--balance-speakers", help="Choose equally many people per class, as the paper did.")]
Task = Annotated[str | None, Option(help="Use only this speech task.")]
Read = Annotated[list[str] | None, Option(help="How to read a column, as device=groups. May be repeated.")]
Runs = Annotated[
    list[str] | None, Option("--run", help="A run whose held-out predictions to include. May be repeated.")
]
Target = Annotated[str | None, Option(help="Estimate this scale's total, in place of a class.")]
ClassesFrom = Annotated[str | None, Option(help="Make the classes from this scale, not as the cohort has them.")]
Cutoff = Annotated[float | None, Option(help="That scale's lowest positive total, if not the usual one.")]
Adapt = Annotated[
    bool, Option("--adapt-to-site", help="Centre each site on its own recordings. It assumes a like mix of cases.")
]
Reference = Annotated[
    str | None, Option(help="COLUMN=VALUE: centre each site on these visits instead. They are not tested.")
]


def interviewers_of(values: list[str] | None) -> list[str] | None:
    """What `--interviewer` says: None if it was not given, and the empty list for "none"."""
    from tcc_core.turns.speakers import as_interviewers

    return as_interviewers(values or None)
