"""Recognising what a source is, and reading it."""

import re
from pathlib import Path

from tcc_core.audio import folders
from tcc_core.errors import TccError
from tcc_core.importers.corpora import acted, androids, daic_woz, e_daic, eatd, modma
from tcc_core.importers.draft import Draft
from tcc_core.importers.spreadsheet.reader import Reader
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import FORMATS, ImportOptions

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".sav", ".dta")
_CORPORA = {"daic-woz": daic_woz, "e-daic": e_daic, "modma": modma, "eatd": eatd, "androids": androids}


def _is_sign_of(corpus: str, path: Path) -> bool:
    return bool(re.fullmatch(_CORPORA[corpus].SIGN, path.as_posix().lower()))


def recognise(source: Path, given: str | None = None) -> tuple[str, Path]:
    """The format, and the corpus's folder or the table."""
    if given not in (None, *FORMATS):
        raise TccError(f"“{given}” is not a known format: choose {', '.join(FORMATS)}.")
    if not source.exists():
        raise TccError(f"There is no file or folder at {source}.")
    if not source.is_dir():
        if source.suffix.lower() in (".zip", ".gz", ".tar"):
            raise TccError(
                f"{source.name} is an archive: unpack it, or for DAIC give the folder that holds all of them."
            )
        given = given or next((corpus for corpus in ("daic-woz", "modma") if _is_sign_of(corpus, source)), "table")
        return given, source if given == "table" else source.parent
    if given not in (None, "table"):
        return given, source
    files = folders.walk(source)
    found = [] if given else [corpus for corpus in _CORPORA if any(_is_sign_of(corpus, path) for path in files)]
    if len(found) > 1:
        raise TccError(
            f"{source} holds files of {' and '.join(found)}: give one corpus's folder, or its format", option="--format"
        )
    if found:
        return found[0], source
    tables = [path for path in files if path.parent == source and path.suffix.lower() in TABLE_SUFFIXES]
    if len(tables) != 1:
        what = f"several tables ({', '.join(path.name for path in tables[:5])})" if tables else "no table"
        raise TccError(f"{source} is no corpus that is known here, and has {what}: give the table's own path.")
    return "table", tables[0]


def own_option(corpus: str) -> str | None:
    """The one thing that a user may choose about a corpus."""
    return {"androids": "task", "modma": None, "acted": None}.get(corpus, "cutoff")


def read_source(source: Path, options: ImportOptions, stored: Cohort | None = None, adds: bool = False) -> Draft:
    """No audio is decoded, and nothing is stored."""
    kind, path = recognise(source, options.format)
    if kind == "table":
        return Reader(path, options, stored, adds).read()
    given = options.model_dump(exclude_defaults=True)
    if given.get("task") == "interview":  # the default that scripts may spell out
        del given["task"]
    if unused := sorted(given.keys() - {"format", "leave_out", own_option(kind)}):
        raise TccError(f"The option “{unused[0]}” does not apply to {kind}, whose layout is fixed.")
    return acted.read(path) if kind == "acted" else _CORPORA[kind].read(path, options)
