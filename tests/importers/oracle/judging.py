"""Importing a written study as its user would, and comparing the result with the truth."""

import random
from typing import NamedTuple

from tcc_core.cohorts.visit_order import baseline_of, visit_names
from tcc_core.errors import Question, TccError
from tcc_core.importers import previews
from tcc_core.names import name_key, words
from tcc_core.records.importing import ImportOptions
from tests.importers.oracle.truth import true_study
from tests.importers.oracle.writing import write_study


class Outcome(NamedTuple):
    verdict: str
    """right, asked (and then right), refused, assumed wrongly (and listed with its flag), or wrong."""
    shape: str
    asked: list
    fault: str = ""


def _imported(written, asked):
    """The user answers what is asked, and never corrects what is only assumed."""
    options = ImportOptions()
    while True:
        try:
            found = previews.preview(previews.ImportRequest(written.path, options=options))
        except Question as question:
            flag = question.option.split()[0]
            if flag not in written.answers or asked.count(flag) > 1:
                raise
            asked.append(flag)
            options = options.overruled_by(written.answers[flag])
            continue
        meant = {"".join(words(word)): meaning for word, meaning in written.words.items()}
        unknown = {each.word.replace(" ", "") for each in found.unknown_words} - options.words.keys()
        if not (said := {word: meant[whole] for word in unknown for whole in meant if word in (whole, whole[1:])}):
            return found.cohort
        asked += ["--word"] * ("--word" not in asked)
        options = options.overruled_by(ImportOptions(words=said))


def _fault(study, written, cohort):
    def place(person, name, date):
        return person, date if written.by_date else name_key(name)

    true = {place(visit.person, visit.name, visit.date): visit.totals for visit in study.visits}
    read = {place(visit.participant, visit.visit, visit.date): visit.scores for visit in cohort.visits if visit.scores}
    if read != true:
        key = next(key for key in {*true, *read} if true.get(key) != read.get(key))
        return f"{key} has {read.get(key)}, and not {true.get(key)}"
    order = [name_key(name) for name in visit_names(cohort) if name != "Unscheduled"]
    if not written.by_date and (order, name_key(baseline_of(cohort))) != (
        list(map(name_key, study.order)),
        name_key(study.baseline),
    ):
        return f"The order is {order} from {baseline_of(cohort)}, and not {study.order}"
    for visit in cohort.visits:
        if written.arms[visit.participant] not in (None, visit.cell("arm") or visit.cell("ARM")):
            return f"{visit.name} has the arm “{visit.cell('arm')}”"
        for file in visit.files:
            whose = written.files[file.path]
            if not whose or (whose[0], name_key(whose[1])) != (visit.participant, name_key(visit.visit)):
                return f"{file.path} went to {visit.name}"
            if file.task not in (
                whose[2],
                "" if len({each[2] for each in written.files.values() if each}) == 1 else None,
            ):
                return f"{file.path} has the task “{file.task}”"
    return ""


def judge(seed, folder):
    rng, asked = random.Random(seed), []
    study = true_study(rng)
    written = write_study(rng, study, folder)
    try:
        cohort = _imported(written, asked)
    except TccError as error:
        return Outcome("refused", written.shape, asked, str(error))
    if fault := _fault(study, written, cohort):
        is_listed = fault.startswith("The order") and any("--visit-order" in each for each in cohort.assumed.values())
        return Outcome("assumed wrongly" if is_listed else "wrong", written.shape, asked, fault)
    if left := [path for path, whose in written.files.items() if whose and path not in cohort.file_names]:
        return Outcome("refused", written.shape, asked, f"{left[0]} stayed doubtful")
    return Outcome("asked" if asked else "right", written.shape, asked)
