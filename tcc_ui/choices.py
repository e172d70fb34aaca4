"""Choosing a trained model, and what is known of it."""

import streamlit as st

from tcc_core import scorers
from tcc_core.errors import TccError
from tcc_core.inference.scorer import Scorer
from tcc_core.records.cards import Card
from tcc_core.records.runs import RunInfo
from tcc_core.storage import checkpoint_store
from tcc_core.workspace import DEFAULT_CHECKPOINT
from tcc_ui import fetching, out_of_date, show, stored
from tcc_ui.text import plain


def models() -> dict[str, Scorer]:
    """The user's own first, from the newest, and then the default. Those that cannot be opened are named."""
    found, problems = scorers.listing()
    show.warnings(problems)
    by_name = {each.name: each for each in found}
    names = [*reversed(checkpoint_store.own_names()), DEFAULT_CHECKPOINT, *by_name]
    return {name: by_name[name] for name in names if name in by_name}


def ready(chosen: dict[str, Scorer]) -> dict[str, Scorer]:
    """Those that can be used now. What the others lack is offered."""
    show.notices(scorer.notice for scorer in chosen.values())
    usable, offered = {}, set()
    for name, scorer in chosen.items():
        encoder = scorer.card.extractors.get("embedding") if scorer.card else None
        if scorer.missing:
            fetching.offer(scorer.missing, scorer.about)
        elif encoder is None or (encoder.source not in offered and fetching.has_encoder(encoder.source, encoder)):
            usable[name] = scorer
        else:
            offered.add(encoder.source)
    return usable


def _run_elsewhere(name: str, card: Card) -> RunInfo | None:
    """The latest test of this checkpoint on another cohort, or of its settings on whole sites."""
    design = {"protocol", "folds", "seed", "seeds"}
    for info in stored.run_list()[0].values():
        if info.protocol not in ("site", "external"):
            continue
        same_settings = info.settings.model_dump(exclude=design) == card.settings.model_dump(exclude=design)
        by_site = info.protocol == "site" and same_settings and info.cohort.name == card.cohort.name
        by_site = by_site and (info.demonstration, info.cohort.visits) == (card.demonstration, card.cohort.visits)
        validated = info.checkpoint == name and info.trained_on == card.cohort
        if not info.settings.adapts and (by_site or (validated and info.cohort.labels == card.cohort.labels)):
            return info
    return None


def record_elsewhere(name: str, card: Card) -> str:
    """How it did at a site that it never heard, which is what a new recording is."""
    if (info := _run_elsewhere(name, card)) is None:
        return "It has not been tested at another site: expect less there."
    view = stored.view(info.id)
    where = f"On cohort {plain(info.cohort.name)}" if info.checkpoint else "On recordings from a new site"
    return f"**{where}, {view.in_brief()}** ({view.sample.people} people)."


def track_record(card: Card) -> str:
    """How models with its settings did when they were tested, in a sentence."""
    try:
        view = stored.view(card.run)
    except TccError:
        return "The run that tested it is not in this workspace, so nothing is known here of how well it works."
    if card.settings.adapts:
        return "It was tested only with each site's scores centred, so how it does on a single recording is unknown."
    if view.info.shared_participants:
        return (
            "Its settings were tested only on the people who were trained on, so how it does on new people is unknown."
        )
    if view.sample.too_few:
        return f"It was tested on too few people ({view.sample.people}) to say how well it works."
    return view.track_record()


def warn_of_stale_record(name: str, card: Card) -> None:
    """Of the runs that `track_record` and `record_elsewhere` quote."""
    if card.run in stored.run_list()[0]:
        out_of_date.show([card.run], f"model-{name}", f"The run that made {name}")
    if elsewhere := _run_elsewhere(name, card):
        out_of_date.show([elsewhere.id], f"elsewhere-{name}", f"The test of {name} at another site")


def device() -> str:
    """On a machine that has a graphics card, the user may keep the work on the processor."""
    if not _has_accelerator():
        return "auto"
    on_cpu = st.toggle(
        "Use the processor only",
        key="cpu-only",
        persist_state="session",
        help="Slower than the graphics card, but the same seed then always gives exactly the same result.",
    )
    return "cpu" if on_cpu else "auto"


@st.cache_resource(show_spinner="Looking for a graphics card")
def _has_accelerator() -> bool:
    from tcc_core.hardware import accelerators

    return bool(accelerators())
