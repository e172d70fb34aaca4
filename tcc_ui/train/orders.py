"""Asking for a job: a model or a pair, the paper's experiments, or a validation."""

import streamlit as st

from tcc_core.errors import TccError
from tcc_core.features import encoder_files
from tcc_core.features.words.model_files import SENTENCE_ENCODER
from tcc_core.importers.formats import TABLE_SUFFIXES
from tcc_core.jobs import queue
from tcc_core.models.catalog import MODELS, needs_encoder
from tcc_core.records.cohorts import Cohort
from tcc_core.records.jobs import Order
from tcc_core.records.settings import PROTOCOLS, Settings
from tcc_core.storage import checkpoint_store, job_store
from tcc_core.training.options import paper_experiments, without_starting_weights
from tcc_ui import browsing, choices, example, fetching, once, show, stored
from tcc_ui.train import judging, models, settings as controls


def _active_orders() -> list[Order]:
    return [job.order for job in job_store.listing()[0] if job.is_active]


def _promised_names() -> set[str]:
    return {name.casefold() for order in _active_orders() for _, name in order.trainings() if name}


def _name_to_save_as(stem: str, is_pair: bool) -> str:
    """The suggestion follows the other controls, until the user types a name of their own."""
    taken = _promised_names() | {path.stem.casefold() for path in checkpoint_store.paths()}
    if is_pair:
        taken = {
            name.removesuffix("-softmax").removesuffix("-kernel")
            for name in taken
            if name.endswith(("-softmax", "-kernel"))
        }
    suggestion, state = checkpoint_store.free_name(stem, promised=taken), st.session_state
    if state.pop("name-was-used", False) or state.get("save-as") in (None, state.get("suggested-name")):
        state["save-as"] = state["suggested-name"] = suggestion
    endings = " The two get the endings -softmax and -kernel." if is_pair else ""
    return st.text_input(
        "Save the trained model as",
        key="save-as",
        persist_state="session",
        help="After the test, one more model is trained and offered on the Analyze page. It learns from four fifths "
        f"of the people, and the others set its threshold. Leave this empty to test only.{endings}",
    ).strip()


def _encoder(title: str, key: str, usual: str, kinds: str) -> str | None:
    explanation = f"The name on huggingface.co, or the folder, of {kinds}."
    return st.text_input(title, key=key, placeholder=usual, help=explanation).strip().strip("\"'") or None


def _own_inputs(cohort: Cohort, settings: Settings) -> Settings:
    """What only some models need."""
    spec = MODELS[settings.model]
    if spec.can_be_taught:
        teacher = st.checkbox(
            "Let a larger speech model teach it",
            key="teacher",
            help="A pretrained encoder, such as Whisper's, learns your labels first and then teaches TCC, on the "
            "training people alone. It takes longer. The saved model scores as quickly as ever, without the encoder.",
        )
        settings = settings.but(teacher=teacher)
    if needs_encoder(settings):
        kinds = "a Whisper, wav2vec 2.0, HuBERT or WavLM model"
        settings = settings.but(encoder=_encoder("Encoder", "encoder", encoder_files.HUB_NAME, kinds))
    if spec.needs_words:
        kinds = "a sentence-transformers model"
        settings = settings.but(encoder=_encoder("Sentence encoder", "sentence-encoder", SENTENCE_ENCODER.usual, kinds))
    if spec.needs_table:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            explanation = "A row for each visit, with participant and visit, or for each recording, with its file."
            table = browsing.path_field("Table of your own columns", "features", TABLE_SUFFIXES, explanation)
        settings = settings.but(features=table and str(table.resolve()))
    has_sites = len({visit.info.get("site") for visit in cohort.visits}) > 1
    return controls.adaptation(cohort, settings) if spec.can_adapt and has_sites else settings


def _protocol(with_papers: bool) -> str:
    titles = {name: text.capitalize() for name, text in PROTOCOLS.items() if with_papers or name != "paper"}
    if with_papers:
        titles["paper"] += " (the paper's way)"
    protocol = st.selectbox("How it is tested", titles, format_func=titles.__getitem__)
    if protocol == "paper":
        st.caption(
            ":orange[:material/warning:] A model can pass this test by recognising voices. "
            "It says nothing about new people."
        )
    return protocol


def _training(cohort: Cohort, as_in_paper: bool = False) -> Order | None:
    learning = controls.what_to_learn(cohort, offers_totals=True)
    left, right = st.columns(2)
    with left:
        spec, is_pair = models.any_model(bool(learning.target)) if as_in_paper else models.usual()
    with right:
        protocol = _protocol(as_in_paper)
    with right, st.container():
        settings = _own_inputs(cohort, learning.but(model=spec.name, protocol=protocol))
    with right:
        stem = f"{cohort.name[:30]}-{'tcc' if is_pair else spec.name}"
        name = _name_to_save_as(stem, is_pair) if spec.can_be_saved else ""
    settings = controls.more(settings, 5, as_in_paper)
    if spec.needs_table and not settings.features:
        return None
    if spec.needs_words and not any(file.has_words for visit in cohort.visits for file in visit.files):
        raise TccError("This cohort has no transcripts yet. Make them on the Cohorts page, under Words.")
    order = Order(kind="pair" if is_pair else "train", cohort=cohort.name, settings=settings, checkpoint=name or None)
    for saved_as in filter(None, (saved_as for _, saved_as in order.trainings())):
        checkpoint_store.place_for(saved_as)
        if saved_as.casefold() in _promised_names():
            raise TccError(f"A job below will save a model named {saved_as}: choose another name.")
    show.warnings(without_starting_weights(settings))
    controls.forecast(cohort, [own for own, _ in order.trainings()], bool(name))
    if spec.needs_words:
        return order if fetching.has_model(SENTENCE_ENCODER, settings.encoder) else None
    return order if not needs_encoder(settings) or fetching.has_encoder(settings.encoder) else None


def _reproduction(cohort: Cohort) -> Order | None:
    st.markdown(
        "Every model in the paper, and softmax with each number of heads from 1 to 16, under the paper's own protocol "
        "and on unseen people. The Evaluation page then lays the results out as its tables and figures."
    )
    settings = controls.more(
        controls.what_to_learn(cohort, offers_totals=False), 1, as_in_paper=True, is_reproduction=True
    )
    controls.forecast(cohort, paper_experiments(settings))
    return Order(kind="reproduce", cohort=cohort.name, settings=settings)


def _experiments(cohort: Cohort) -> Order | None:
    one, every = "One experiment", "Reproduce the paper"
    captions = ["Any model, number of heads and way of testing.", "All its experiments, which takes hours."]
    which = st.radio("Which", [one, every], captions=captions, horizontal=True, label_visibility="collapsed")
    return _training(cohort, as_in_paper=True) if which == one else _reproduction(cohort)


def _validation(cohort: Cohort) -> Order | None:
    st.markdown(
        "A trained model, left as it is, is tested on this cohort. "
        "People and recordings that it was trained on are detected and left out."
    )
    found = choices.models()
    name = st.selectbox("Trained model", found, format_func=lambda name: found[name].title)
    if not (scorer := choices.ready({name: found[name]}).get(name)):
        return None
    if scorer.card is None:
        settings = controls.what_to_learn(cohort, offers_totals=False, title="What it is judged on")
        return Order(kind="validate", cohort=cohort.name, checkpoint=name, settings=settings)
    ids_differ = st.checkbox(
        "Equal ids in the two cohorts are different people",
        help="As when both studies number their participants from 1.",
    )
    settings = controls.adaptation(cohort, Settings())
    return Order(kind="validate", cohort=cohort.name, checkpoint=name, ids_differ=ids_differ, settings=settings)


_KINDS = {"Train a model": _training, "The paper's experiments": _experiments, "Validate a trained model": _validation}
_JUDGING = "Judge outside predictions"


def new_order(names: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = stored.choose_cohort(names)
        kind = st.segmented_control("What to do", [*_KINDS, _JUDGING], default="Train a model", required=True)
    example.mark(cohort := stored.cohort(name))
    if kind == _JUDGING:
        judging.show_form(cohort)
        return
    order, device = _KINDS[kind](cohort), choices.device()
    same = {"kind", "cohort", "settings"} | ({"checkpoint"} if order and order.kind == "validate" else set())
    is_waiting = order is not None and any(
        order.model_dump(include=same) == other.model_dump(include=same) for other in _active_orders()
    )
    is_barred = order is None or is_waiting
    if once.button("Start", name, type="primary", icon=":material/play_arrow:", disabled=is_barred) and order:
        queue.submit_once(order.but(device=device))
        st.session_state["name-was-used"] = bool(order.trainings() and order.checkpoint)
        st.rerun()
    if is_waiting:
        st.caption("This job has been started: see below.")
