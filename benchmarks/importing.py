"""How the time of a preview grows with the table's rows and columns, and how often an import is right."""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.harness import seconds
from tcc_core.cohorts import door
from tcc_core.importers.previews import ImportRequest, preview


def _study(folder: Path, rows: int) -> ImportRequest:
    """Previews open no audio, so the recordings are empty."""
    folder.mkdir()
    visits = [(f"P{number // 2}", ("baseline", "week6")[number % 2]) for number in range(rows)]
    for participant, visit in visits:
        (folder / f"{participant}_{visit}.wav").touch()
    turns = (f"SPEAKER {participant}_{visit} 1 2 5 <NA> <NA> participant <NA> <NA>\n" for participant, visit in visits)
    (folder / "all.rttm").write_text("".join(turns))
    lines = (f"{participant},{visit},7,all.rttm\n" for participant, visit in visits)
    (folder / "table.csv").write_text("id,visit,phq9,turns\n" + "".join(lines))
    return ImportRequest(folder / "table.csv")


def _wide_export(folder: Path, columns: int) -> ImportRequest:
    """As REDCap's are: 200 visits, with a PHQ-9 and many other forms of 20 items."""
    folder.mkdir()
    names = [f"form{number // 20}_item_{number % 20 + 1}" for number in range(columns)]
    lines = [",".join(["record_id", "redcap_event_name", *(f"phq9_{number}" for number in range(1, 10)), *names])]
    for row in range(200):
        answers = (str((row + number) % 4) for number in range(9 + columns))
        lines.append(",".join([str(row // 2), ("baseline_arm_1", "week_6_arm_1")[row % 2], *answers]))
    (folder / "table.csv").write_text("\n".join(lines))
    return ImportRequest(folder / "table.csv")


def oracle(scratch: Path) -> None:
    """On other seeds than the tests use."""
    from tests.importers.oracle.judging import judge

    outcomes = [judge(seed, scratch / str(seed)) for seed in range(100_000, 105_000)]
    print(f"Of {len(outcomes):,} generated studies: {dict(Counter(each.verdict for each in outcomes))}")
    print(f"By the number of questions: {sorted(Counter(len(each.asked) for each in outcomes).items())}")
    for each in (each for each in outcomes if each.verdict in ("wrong", "refused")):
        print(each)


def run(scratch: Path) -> None:
    small, large = (
        seconds(partial(preview, _study(scratch / str(rows), rows)), 1, warm_ups=0) for rows in (2000, 20_000)
    )
    print(f"Preview: {small:.1f} s for 2,000 rows and files, {large:.1f} s for 20,000, which is {large / small:.1f}x")
    small, large = (
        seconds(partial(preview, _wide_export(scratch / f"wide-{count}", count)), 1, warm_ups=0)
        for count in (500, 5000)
    )
    print(f"Preview: {small:.1f} s for 500 columns, {large:.1f} s for 5,000, which is {large / small:.1f}x")
    request = _study(scratch / "again", 20_000)
    first = preview(replace(request, name="again"))
    with door.opened("again", "import") as opened:
        opened.save(first.cohort)
    again = seconds(partial(preview, replace(request, name="again", mode="add")), 1, warm_ups=0)
    print(f"Preview: {again:.1f} s for adding those 20,000 again")
