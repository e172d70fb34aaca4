"""Runs are told apart by what differs, and the published tables print as they were published."""

import pytest

from tcc_core.evaluation import listing
from tcc_core.evaluation.naming import pair_names, run_titles
from tcc_core.reporting import paper
from tcc_core.reporting.exports import to_latex
from tcc_core.storage import run_store
from tests.tools import tcc


def variant(info, name, cohort=None, **settings):
    facts = info.cohort.but(name=cohort or info.cohort.name)
    return info.but(id=name, cohort=facts, settings=info.settings.but(**settings))


def test_titles_hold_what_differs_and_no_hash(study):
    saved = run_store.load(study).info
    one, other, twin = variant(saved, "a"), variant(saved, "b", seed=1, folds=2), variant(saved, "c")
    titles = run_titles([saved, one, other])
    assert titles[study] == "mine (mfcc-logistic) on study, tested on new people (seed 0, 4 folds)"
    assert (titles["a"][-17:], titles["b"][-17:]) == ("(seed 0, 4 folds)", "(seed 1, 2 folds)")
    assert len(set(run_titles([one, twin]).values())) == 2
    assert pair_names(saved, variant(saved, "d", "other")) == (
        "mine (mfcc-logistic) on study",
        "mfcc-logistic on other",
    )


@pytest.mark.parametrize(
    ("option", "words"),
    [(["--seed", 1], "seed 1"), (["--folds", 2], "2 folds"), (["--classes-from", "PHQ-9", "--cutoff", 12], "≥ 12")],
)
def test_runs_that_were_saved_under_names_say_how_they_differ(study, option, words):
    other = tcc("train", "study", "--model", "mfcc-logistic", "--folds", 4, *option, "--save", "b", "--json").json[
        "run"
    ]
    infos = [run_store.load(name).info for name in (study, other)]
    assert [words in title for title in run_titles(infos).values()] == [False, True]
    assert [words in line for line in tcc("list", "runs").out.splitlines() if other in line] == [True]
    compared = tcc("compare", study, other, "--json").json
    assert words in compared["verdict"]
    assert any(words in warning for warning in compared["warnings"])


def test_different_models_say_that_their_tasks_differ(study):
    saved = run_store.load(study).info
    other = variant(saved, "a", model="decision-tree", task="reading")
    assert pair_names(saved, other) == ("mine (mfcc-logistic) all speech", "decision-tree task reading")
    assert run_titles([saved, other])["a"].endswith("(task reading)")


def test_the_list_of_bundled_runs_has_what_their_predictions_give():
    assert listing.of_bundled() == {run.info.id: listing.listed(run) for run in run_store.read_all()[0]}


def test_the_bundled_runs_have_distinct_titles():
    titles = run_titles(run_store.listing()[0]).values()
    assert len(set(titles)) == len(titles)
    assert not [title for title in titles if "version" in title]


def test_published_figures_keep_their_digits_in_latex():
    latex = to_latex(paper.published("table_2"))
    assert ("91.2 " in latex, "91.20" in latex) == (True, False)
