"""EATD-Corpus (Shen, Yang and Lin, 2022): three answers and a Zung SDS score per person."""

import re
from pathlib import Path

from tcc_core.cohorts import sources, tables
from tcc_core.cohorts.draft import Draft
from tcc_core.cohorts.labelling import checked_score
from tcc_core.cohorts.manifest import AudioFile, Cohort, Labels
from tcc_core.cohorts.options import ImportOptions
from tcc_core.errors import TccError

SIGN = r"(.*/)?([tv]_)?\d+/(new_)?label\.txt"
CUTOFF = 53
_PARENTS = {"train": "t", "data": "t", "validation": "v", "validationdata": "v"}  # of rearranged copies


def _index(files: dict[str, Path]) -> float:
    """The SDS index, which is the raw total times 1.25."""
    found = [
        scale * checked_score(tables.text_of(*tables.content(files[name])).strip(), name, 100 / scale)
        for name, scale in (("new_label.txt", 1.0), ("label.txt", 1.25))
        if name in files
    ]
    if not found:
        raise TccError("It has neither label.txt nor new_label.txt.")
    if max(found) - min(found) >= 1 or found[0] < 25:
        raise TccError("Its label files disagree, or lie below the scale's lowest score.")
    return found[0]


def read(root: Path, options: ImportOptions) -> Cohort:
    cutoff = options.cutoff or CUTOFF
    draft = Draft("eatd", root, Labels.from_cutoff("SDS index", cutoff, 100))
    draft.note(f"The label is “{draft.labels.positive}”. The raw answers are used, not their denoised _out copies.")
    folders: dict[Path, dict[str, Path]] = {}
    for path in sources.walk(root):
        if re.fullmatch(r"([tv]_)?\d+", path.parent.name.lower()):
            folders.setdefault(path.parent, {})[path.name.lower()] = path
    for folder, files in folders.items():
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
            info = {"split": "train" if side == "t" else "dev", "score": f"{index:g}"}
            draft.add(f"{side}_{number}", int(index >= cutoff), answers, info)
    return draft.finish(len(folders), len(folders))
