"""Two runs side by side. It opens on softmax against kernel attention."""

import streamlit as st

from tcc_core.evaluation.compare import compare_runs
from tcc_core.evaluation.naming import pair_names
from tcc_ui import address, frame, glossary, out_of_date, redrawing, show, stored
from tcc_ui.evaluation import kinds, parts
from tcc_ui.text import plain

_BUNDLED = ("acted-tcc-softmax-taught-speaker-3-seeds", "acted-tcc-kernel-taught-speaker-3-seeds")
_FROM_NOTHING = ("acted-tcc-softmax-speaker-3-seeds", "acted-tcc-kernel-speaker-3-seeds")


def latest_pair(infos: parts.Infos) -> tuple[str, str]:
    """The user's newest softmax and kernel runs that differ in nothing else, or else the bundled ones."""
    waiting: dict[object, dict[str, str]] = {}
    for info in infos.values():
        if info.settings.model in ("tcc-softmax", "tcc-kernel") and not info.checkpoint and not stored.is_bundled(info):
            design = info.cohort.fingerprint, info.reproduction, info.settings.but(model="")
            found = waiting.setdefault(design, {})
            found.setdefault(info.settings.model, info.id)
            if len(found) == 2 and not (info.reproduction and info.protocol == "paper"):
                return found["tcc-softmax"], found["tcc-kernel"]
    return _BUNDLED


def open_pair(pair: tuple[str, str]) -> None:
    st.session_state["first"], st.session_state["second"] = pair


def follow_latest_pair(infos: parts.Infos) -> None:
    """The user's own choice stays, until there is a newer pair."""
    if (latest := latest_pair(infos)) != st.session_state.get("latest-pair"):
        st.session_state["latest-pair"] = latest
        open_pair(latest)


def show_pair(infos: parts.Infos) -> None:
    address.hold(first=parts.run_choice("first", infos), second=parts.run_choice("second", infos))
    parts.hold_level("pair-level")
    st.caption(
        f"{glossary.BOTH_ATTENTIONS} Any other two runs can be compared too. A “pretrained” TCC had heard unlabelled "
        "speech first, and a “taught” one also learned from a larger speech model."
    )
    left, right = st.columns(2, gap="large")
    with left:
        first = parts.choose_run("First run", infos, "first", st.session_state["latest-pair"][0])
    with right:
        second = parts.choose_run("Second run", infos, "second", st.session_state["latest-pair"][1])
    address.write()
    with st.container():
        show.notices(run.info.notice for run in (first, second))
        if stored.own_runs() and stored.is_bundled(first.info) and stored.is_bundled(second.info):
            st.caption("These are bundled runs. Your own are first in both lists, and under “One run”.")
        for column, run, key in zip(st.columns(2, gap="large"), (first, second), ("first", "second"), strict=True):
            with column:
                out_of_date.show([run.info.id], key, f"The {key} run")
    wide, narrow = st.columns([4, 1], vertical_alignment="center")
    verdict = wide.container(border=True)
    with narrow:
        level = parts.choose_level("pair-level")
    found = stored.about_runs(
        ("compare", level), [first.info.id, second.info.id], lambda: compare_runs(first, second, level)
    )
    verdict.markdown(f"**{plain(found.verdict)}**")
    folds = "Both were tested on the same folds." if found.same_folds else "Their folds differ."
    kind = kinds.kind_of(first)
    verdict.caption(f"{kind.SECOND_METRIC}, the difference is {found.other}. {folds}")
    with st.container():
        show.warnings(found.cautions)
        if (first.info.id, second.info.id) == _BUNDLED and _FROM_NOTHING[0] in infos:
            st.button(
                "See them trained from nothing, as in the paper", on_click=frame.callback(open_pair, _FROM_NOTHING)
            )
    runs = dict(zip(pair_names(first.info, second.info), (first, second), strict=True))
    parts.how_well(runs, level, kind.GLOSSARY)
    redrawing.when_seen("Show the figures", lambda: kind.figures(runs, level, "pair"))
