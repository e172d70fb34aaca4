"""The way through the pages: what they offer first, what their addresses hold, and where their messages stand."""

import ast
import re
import threading

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from tcc_core.cores import Urgency
from tcc_core.records.jobs import Order, Status
from tcc_core.records.settings import Settings
from tcc_core.storage import job_store, run_store
from tcc_ui import background
from tcc_ui.analyze.shelf import Shelf, Take
from tests.speech import RATE, ROOT, SAMPLES, shaped_vowel, voice, vowel, wav
from tests.study import simulated
from tests.tools import tcc


def opened(page, **query):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120).switch_page(f"pages/{page}.py")
    app.query_params.update(query)
    return app.run()


def labelled(controls, label):
    return next(control for control in controls if control.label == label)


def shown(app):
    """All that a page says, and draws."""
    assert [*app.exception, *app.error] == []
    texts = [each.value for each in [*app.markdown, *app.caption, *app.metric, *app.warning]]
    return (
        texts
        + [table.value.to_csv() for table in [*app.table, *app.dataframe]]
        + [each.proto.spec for each in app.get("plotly_chart")]
    )


def test_train_offers_four_models_first_and_the_rest_with_the_papers_experiments(study):
    app = opened("Train")
    assert len(labelled(app.radio, "Model").options) == 4
    assert not re.search("paper|heads", " ".join(each.label for each in [*app.checkbox, *app.selectbox]))
    assert len(labelled(app.selectbox, "How it is tested").options) == 3
    labelled(app.segmented_control, "What to do").set_value("The paper's experiments").run()
    assert {"tcc-kernel", "cnn-lstm", "table-linear"} < set(labelled(app.selectbox, "Model").options)
    assert len(labelled(app.selectbox, "How it is tested").options) == 4
    assert labelled(app.selectbox, "Attention heads").value == 4


def test_analyze_offers_the_newest_saved_model_first(study):
    app = opened("Analyze")
    assert app.selectbox(key="checkpoint").value == "mine"
    tcc("train", "study", "--model", "mfcc-logistic", "--folds", 2, "--save", "later")
    assert app.run().selectbox(key="checkpoint").value == "mine"  # not under the user's eyes
    app.switch_page("pages/Train.py").run().switch_page("pages/Analyze.py").run()
    assert app.selectbox(key="checkpoint").value == "later"
    assert opened("Analyze", checkpoint="tcc-kernel").selectbox(key="checkpoint").value == "tcc-kernel"


def test_a_job_card_keeps_its_own_model_and_notices_a_deleted_run(study, monkeypatch, tmp_path):
    tcc("train", "study", "--model", "mfcc-logistic", "--folds", 4, "--save", "again")
    order = Order(kind="train", cohort="study", settings=Settings(model="mfcc-logistic", folds=4), checkpoint="mine")
    status = Status(state="done", asked_at=0, runs=[study])
    jobs = [
        job_store.Job(tmp_path / "old", order, status),
        job_store.Job(tmp_path / "new", order, status.but(saved=["again"])),
    ]
    monkeypatch.setattr(job_store, "listing", lambda: (jobs, []))
    titles = [text.value for text in opened("Train").markdown if "badge" in text.value and "done" in text.value]
    assert [re.search(r"saved as (\w+)", title)[1] for title in titles] == ["mine", "again"]
    assert all("4 fold" in title for title in titles)
    run_store.delete(study)
    app = opened("Train")
    assert [text.value for text in app.caption].count("Its run has been deleted.") == 2
    assert "Open the results" not in [link.proto.label for link in app.get("page_link")]


_LEFT = ("View", "Column of the arms", "Format of figures", "Models beside the voice measures")


def change(control, kind, rng):
    if kind == "multiselect":
        control.set_value(control.options[:2])
    elif kind == "selectbox":
        control.select_index(int(rng.integers(1, min(len(control.options), 4))) if control.options[1:] else 0)
    elif kind == "segmented_control" and control.label == "Count":
        control.set_value("visit" if control.value == "segment" else "segment")
    elif kind == "number_input":
        control.set_value((control.value or 1) + 2.5)
    elif kind == "toggle":
        control.set_value(True)


@pytest.mark.parametrize(
    ("page", "query", "view"),
    [
        *(
            ("Study", {"cohort": "made", "view": "explore"}, name)
            for name in ("severity", "change", "arms", "attribution")
        ),
        ("Study", {"cohort": "made", "view": "size", "difference": "3", "pilot": "yes"}, None),
        *(("Evaluation", {"view": name}, None) for name in ("pair", "run", "all", "protocols")),
    ],
)
def test_whatever_is_chosen_its_address_shows_the_same_again(page, query, view):
    simulated.keep(simulated.measured(30))
    app, rng = opened(page, **query, **{"question": view} if view else {}), np.random.default_rng(0)
    first = shown(app)
    for kind in ("multiselect", "selectbox", "segmented_control", "number_input", "toggle"):
        for label in [control.label for control in getattr(app, kind) if control.label not in _LEFT]:
            if label in [control.label for control in getattr(app, kind)]:
                change(labelled(getattr(app, kind), label), kind, rng)
            while app.run().error:  # two runs that cannot be compared
                change(labelled(getattr(app, kind), label), kind, rng)
    assert first != shown(app) == shown(opened(page, **app.query_params))


def test_an_address_that_cannot_be_followed_says_so():
    simulated.keep(simulated.measured(30))
    for page, query, word in [
        ("Study", {"cohort": "gone"}, "gone"),
        ("Study", {"view": "explore", "adjust": ["age", "height"]}, "height"),
        ("Study", {"view": "explore", "control": "sugar"}, "sugar"),
        ("Study", {"view": "explore", "association": "Shoe size"}, "Shoe size"),
        ("Study", {"view": "size", "power": "nan"}, "nan"),
        ("Evaluation", {"run": "deleted"}, "deleted"),
        ("Evaluation", {"run": "made", "subgroup": "ward"}, "ward"),
        ("Evaluation", {"run": "made", "read": "age=sideways"}, "sideways"),
    ]:
        app = opened(page, **query)
        assert [*app.exception, *app.error] == []
        assert [text.value for text in app.warning if "address asks" in text.value and word in text.value], query


def test_an_address_holds_no_participants_id():
    simulated.keep(simulated.measured(30))
    app = opened("Study", view="explore", question="change")
    labelled(app.selectbox, "Participant").select_index(3).run()
    person = labelled(app.selectbox, "Participant").value
    assert "person" in app.query_params
    assert person not in str(app.query_params)


def test_a_callbacks_fault_stands_beside_its_control():
    def script():
        import streamlit as st

        from tcc_core.errors import TccError
        from tcc_ui import frame

        def refuse(name):
            raise TccError(f"No {name}")

        with frame.page("It"):
            for name, column in zip("ab", st.columns(2), strict=True):
                with column:
                    st.button(name, on_click=frame.callback(refuse, name))

    app = AppTest.from_function(script, default_timeout=60).run().button[1].click().run()
    assert ([len(column.error) for column in app.columns], app.error[0].value) == ([0, 1], "No b")
    assert not app.run().error


@pytest.mark.parametrize("sound", [vowel(120, 0.5, 4)[0], shaped_vowel(seconds=2), shaped_vowel(210, seconds=8)])
def test_a_vowel_is_recognised_and_speech_is_not(sound):
    shelf, room = Shelf(), np.random.default_rng(0).normal(0, 1e-4, RATE)
    shelf.add(
        [Take("ah.wav", wav(np.r_[room, sound, room])), Take("man.flac", (SAMPLES / "synthetic-man.flac").read_bytes())]
    )
    shelf.score_all(["tcc-kernel"])
    assert (shelf.recognise_vowels(), shelf.recognise_vowels()) == (True, False)
    assert [take.is_speech for take in shelf.takes] == [False, True]
    assert ["score" in each for each in shelf.score_all(["tcc-kernel"])] == [False, True]
    assert shelf.measure_all()[0]["measures"]["jitter_percent"] is not None


@pytest.mark.parametrize("first", [0.5 * np.sin(2 * np.pi * np.arange(2 * RATE) / 16), shaped_vowel(seconds=5)])
def test_speech_after_a_louder_beep_or_vowel_is_scored(first):
    shelf = Shelf()
    shelf.add([Take("it.wav", wav(np.r_[first, 0.1 * voice(1, 20)]))])
    assert ("score" in shelf.score_all(["tcc-kernel"])[0], shelf.recognise_vowels()) == (True, False)


def test_measures_stand_back_for_a_score_but_not_for_a_long_batch(monkeypatch):
    gate = threading.Event()
    scoring = background.Work(lambda _: gate.wait(), Urgency.SCORES).start()
    monkeypatch.setattr(background, "_FRESH_S", 600)
    measuring = background.Work(lambda _: scoring.done.is_set() or gate.is_set(), Urgency.MEASURES).start()
    assert background.Work(lambda _: 1, Urgency.RECORDING).start().done.wait(60)
    assert not measuring.done.wait(0.2)
    scoring.asked_at -= 600
    assert (measuring.done.wait(60), measuring.value) == (True, False)
    gate.set()


_FOR_COMMANDS = {"cli", "api", "bundle.py", "errors.py", "migrations.py", "overwritten.py"}


def test_no_sentence_that_a_page_can_show_quotes_a_command():
    """A refusal may name one as its option, which pages leave out."""
    quoted = []
    for path in [*ROOT.glob("tcc_*/**/*.py"), *ROOT.glob("pages/*.py")]:
        nodes = [] if _FOR_COMMANDS & set(path.parts) else list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        exempt = [node.value for node in nodes if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)]
        for call in (node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "TccError"):
            exempt += [inner for option in call.args[1:] for inner in ast.walk(option)]
        quoted += [
            (path.name, node.value)
            for node in nodes
            if isinstance(node, ast.Constant)
            and re.search(r"\btcc [a-z]|pip install", str(node.value))
            and node not in exempt
        ]
    assert quoted == []
