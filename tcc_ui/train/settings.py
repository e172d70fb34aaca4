"""The controls that several kinds of job share."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tcc_core.evaluation.metrics import FEW_PEOPLE, FEWEST_PEOPLE
from tcc_core.models.catalog import HEADS, MODELS
from tcc_core.progress import spoken_duration
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import VOWEL
from tcc_core.records.settings import USUAL_HEADS, Settings
from tcc_core.reporting.run_views.base import LIKE_MIX
from tcc_core.training.adapting import reference_choices
from tcc_core.training.options import MOST_SEEDS
from tcc_core.training.splits import smaller_class
from tcc_ui import decimal_comma, glossary, show


def _papers_network(settings: Settings) -> Settings:
    spec = MODELS[settings.model]
    about = f"{glossary.HEAD} The paper uses {USUAL_HEADS}."
    heads = st.selectbox(
        "Attention heads", HEADS, HEADS.index(USUAL_HEADS), disabled=not spec.has_heads, help=about, width=200
    )
    from_nothing = spec.has_starting_weights and st.checkbox(
        "Train TCC from nothing, as the paper did",
        key="from-nothing",
        help="Otherwise it begins with what it learned from 76 unlabelled readers, which helps small cohorts.",
    )
    return settings.but(heads=heads, pretrained=settings.pretrained and not from_nothing)


def _papers_data(settings: Settings) -> Settings:
    turns = st.checkbox("Use only turns of 3 to 12 s, as the paper did")
    balance = not settings.target and st.checkbox("Choose equally many people from each class, as the paper did")
    return settings.but(sampling="turns" if turns else "windows", balance_speakers=balance)


def more(settings: Settings, folds: int, as_in_paper: bool, is_reproduction: bool = False) -> Settings:
    """A reproduction tries every number of heads itself, with one seed."""
    with st.expander("More settings", icon=":material/tune:"):
        a, b, c, d = st.columns(4)
        folds = a.number_input(
            "Folds",
            1,
            20,
            folds,
            disabled=settings.protocol != "speaker",
            help="People are divided into this many groups, and each is tested once. "
            "1 tests a quarter of them, which is quicker and rougher.",
        )
        steps = b.number_input(
            "Training steps",
            1,
            100_000,
            None,
            key=decimal_comma.thousands_key("steps"),
            placeholder="Auto",
            help="For each fold. Left empty, it is 400 to 3,000, with the cohort's size. A teacher doubles that.",
        )
        seed = c.number_input(
            "Seed",
            0,
            2**32 - 1,
            0,
            key=decimal_comma.thousands_key("seed"),
            help="Decides the split. Choose it before you see results, never after.",
        )
        if not is_reproduction:
            seeds = d.number_input(
                "Repeats",
                1,
                MOST_SEEDS,
                1,
                help="The whole test is repeated with this many seeds, to show its luck.",
            )
            settings = settings.but(seeds=seeds, pretrained=MODELS[settings.model].has_starting_weights)
        if as_in_paper:
            settings = _papers_data(settings if is_reproduction else _papers_network(settings))
    return settings.but(folds=folds, max_steps=steps, seed=seed)


def _cut_at(cohort: Cohort, name: str, place: DeltaGenerator) -> Settings:
    is_usual = cohort.labels is not None and name == cohort.labels.scale
    default = cohort.labels.cutoff if cohort.labels and is_usual else cohort.scale(name).cutoff
    cutoff = place.number_input("Cut-off", value=default, step=1.0, format="%g", key=f"cutoff-{cohort.name}-{name}")
    totals = [visit.scores[name] for visit in cohort.visits if name in visit.scores]
    if cutoff is not None:
        place.caption(f"{sum(total >= cutoff for total in totals):,} of {len(totals):,} totals reach it.")
    return Settings() if is_usual and cutoff == default else Settings(classes_from=name, cutoff=cutoff)


def what_to_learn(cohort: Cohort, offers_totals: bool, title: str = "What it learns") -> Settings:
    """Only what this cohort leaves to choose is asked."""
    settings = Settings()
    left, middle, right = st.columns([2, 1, 1])
    if cohort.main_scale:
        names = list(dict.fromkeys(scale.name for scale in [cohort.main_scale, *cohort.scales]))
        given = ["The classes in the table"] if cohort.labels and not cohort.labels.scale else []
        classes = {f"{name} at or above a cut-off": name for name in names}
        totals = {f"The {name} total (severity)": name for name in names if offers_totals}
        chosen = left.selectbox(title, [*given, *classes, *totals], key=f"learns-{cohort.name}")
        if chosen in classes:
            settings = _cut_at(cohort, classes[chosen], middle)
        elif chosen in totals:
            settings = Settings(target=totals[chosen])
    if len(cohort.speech_tasks) > 1:
        tasks = [task for task in cohort.tasks if task not in ("", VOWEL)]
        settings = settings.but(task=right.selectbox("Speech task", tasks, None, placeholder="All of them"))
    return settings


def forecast(cohort: Cohort, every: list[Settings], extra_fits: int = 0) -> None:
    """Raises TccError where the cohort cannot be split."""
    from tcc_core.jobs import estimate

    seconds = estimate.duration_s(cohort, every, extra_fits)
    fewest = smaller_class(estimate.training_visits(cohort, every[0]))
    group = "half of the cohort" if every[0].target else "class"
    if fewest < FEWEST_PEOPLE:
        show.warnings(
            [
                f"The smaller {group} has only {fewest} people. With fewer than {FEWEST_PEOPLE}, "
                "the results will have "
                "no intervals and no verdicts."
            ]
        )
    elif fewest < FEW_PEOPLE:
        show.warnings(
            [
                f"The smaller {group} has only {fewest} people. It can be trained on, "
                "but the results will be too rough "
                f"to say much: about {FEW_PEOPLE} in each {group} is a start."
            ]
        )
    st.markdown(
        f"This should take about **{spoken_duration(seconds)}**, "
        "or a few times as long on an older or busy computer. "
        "It goes on if you close the tab or the app."
    )


def adaptation(cohort: Cohort, settings: Settings) -> Settings:
    if not st.checkbox(
        "Adapt to each site",
        key="adapt",
        help="Another room or microphone shifts all of a site's scores. "
        "This takes off each site's own mean, with no labels.",
    ):
        return settings
    groups = {"All its recordings": None} | {
        f"Only its visits where {column} is {value}": f"{column}={value}" for column, value in reference_choices(cohort)
    }
    reference = groups[st.selectbox("Centre each site on", groups, key=f"reference-{cohort.name}")]
    if reference:
        st.caption(
            "Those reference visits must be alike at every site, such as healthy volunteers. They are not tested. "
            "On acted speech, five for each site did worse than no adaptation."
        )
    else:
        show.warnings([LIKE_MIX])
    return settings.but(adapt_to_site=True, reference=reference)
