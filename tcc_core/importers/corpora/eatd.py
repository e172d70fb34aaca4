"""EATD-Corpus (Shen, Yang and Lin, 2022): three answers and a Zung SDS score per person."""

import re
from pathlib import Path

from tcc_core.audio import folders
from tcc_core.errors import TccError
from tcc_core.importers.draft import Draft
from tcc_core.importers.spreadsheet.totals import checked_total
from tcc_core.records.importing import ImportOptions
from tcc_core.records.recordings import AudioFile
from tcc_core.records.scales import Scale
from tcc_core.records.visits import Visit
from tcc_core.tables import reading

SIGN = r"(.*/)?([tv]_)?\d+/(new_)?label\.txt"
_SDS = Scale(name="SDS index", lowest=25, highest=100, cutoff=53)
_PARENTS = {"train": "t", "data": "t", "validation": "v", "validationdata": "v"}  # of rearranged copies


def _index(files: dict[str, Path]) -> float:
    """The SDS index, which is the raw total times 1.25."""
    found = [
        factor
        * checked_total(
            reading.text_of(*reading.content(files[name])).strip(), name, Scale(name=name, highest=100 / factor)
        )
        for name, factor in (("new_label.txt", 1.0), ("label.txt", 1.25))
        if name in files
    ]
    if not found:
        raise TccError("It has neither label.txt nor new_label.txt.")
    if max(found) - min(found) >= 1 or found[0] < _SDS.lowest:
        raise TccError("Its label files disagree, or lie below the scale's lowest score.")
    return found[0]


def read(root: Path, options: ImportOptions) -> Draft:
    classes = _SDS.labels(options.cutoff)
    draft = Draft("eatd", root, classes, [_SDS.but(cutoff=classes.cutoff)])
    draft.note(f"The label is “{classes.positive}”. The raw answers are used, not their denoised _out copies.")
    people: dict[Path, dict[str, Path]] = {}
    for path in folders.walk(root):
        if re.fullmatch(r"([tv]_)?\d+", path.parent.name.lower()):
            people.setdefault(path.parent, {})[path.name.lower()] = path
    for folder, files in people.items():
        with draft.excluding(draft.relative(folder)):
            side, _, number = folder.name.lower().rpartition("_")
            if not (side := side or _PARENTS.get(folder.parent.name.lower(), "")):
                raise TccError("Its folder does not say whether it is for training (t_) or validation (v_).")
            # Numbers restart in each split, so the prefix is part of the id.
            if any(visit.participant == f"{side}_{number}" for visit in draft.visits):
                raise TccError("It is a second folder for the same person.")
            index, answers = _index(files), []
            for name in ("positive.wav", "neutral.wav", "negative.wav"):
                if name in files:
                    answers.append(AudioFile(path=draft.relative(files[name])))
                else:
                    draft.exclude(draft.relative(folder / name), "The file is missing.")
            info = {"split": "train" if side == "t" else "dev"}
            draft.add(Visit(participant=f"{side}_{number}", scores={_SDS.name: index}, files=answers, info=info))
    return draft.counted(len(people), len(people))
