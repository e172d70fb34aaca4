"""Telling runs apart by what differs between them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from tcc_core.evaluation.targets import target_of
from tcc_core.records.runs import RunInfo
from tcc_core.records.settings import Settings
from tcc_core.storage import checkpoint_store

TESTED = {
    "speaker": "new people",
    "paper": "the same people (paper's protocol)",
    "official": "the official split",
    "site": "a new site",
    "external": "another cohort",
}
"""The coin-toss control has only the first two, so this order gives them the same colours in every chart."""


def _model(info: RunInfo, saved: Mapping[str, str]) -> str:
    if info.id in saved:
        return f"{saved[info.id]} ({info.model_title})"
    return info.scorer_title


def seeds_in_words(settings: Settings) -> str:
    last_seed = settings.seed + settings.seeds - 1
    return f"seeds {settings.seed} to {last_seed}" if settings.seeds > 1 else f"seed {settings.seed}"


def folds_in_words(settings: Settings) -> str:
    return f"{settings.folds} fold{'s' if settings.folds > 1 else ''}"


def design(info: RunInfo) -> dict[str, str]:
    """What changes the test itself, whatever the model. It is empty where it does not apply."""
    settings = info.settings
    is_split_here = not (info.checkpoint or info.outside)
    return {
        "label": f"for {target_of(info.cohort).words.aim}",
        "task": f"task {settings.task}" if settings.task else "all speech",
        "seed": seeds_in_words(settings) if is_split_here else "",
        "folds": folds_in_words(settings) if is_split_here and info.protocol == "speaker" else "",
    }


def design_differences(infos: Sequence[RunInfo]) -> list[str]:
    """The names of those parts of the `design` in which any two of the runs differ."""
    designs = list(map(design, infos))
    return [name for name in designs[0] if len({each[name] for each in designs} - {""}) > 1]


def _traits(info: RunInfo) -> list[str]:
    """Besides its design. They are in the same order for every run."""
    settings, facts = info.settings, info.cohort
    encoder = info.extractors.get("embedding")
    return [
        f"encoder {settings.encoder or encoder.identity.rpartition('-')[0]}" if encoder else "",
        f"columns of {settings.features}" if settings.features else "",
        f"centred on {settings.reference}" if settings.reference else "adapted to sites" if settings.adapts else "",
        "reproduction" if info.reproduction else "",
        f"{settings.max_steps} steps" if settings.max_steps else "",
        "" if settings.early_stopping else "no early stopping",
        "" if settings.augment else "no augmentation",
        "single turns" if settings.sampling == "turns" else "",
        "equal classes" if settings.balance_speakers else "",
        f"{facts.visits} visits",
    ]


def _differences(infos: Sequence[RunInfo], said: Sequence[list[str]], saved: Mapping[str, str]) -> list[list[str]]:
    """For each run of one kind of model: what is `said` of it anyway, and the traits that do not hold for all."""
    traits = list(map(_traits, infos))
    differing = [place for place, values in enumerate(zip(*traits, strict=True)) if len(set(values)) > 1]
    found = [
        [*first, *(own[place] for place in differing if own[place])] for first, own in zip(said, traits, strict=True)
    ]
    unnamed = [(info, own) for info, own in zip(infos, found, strict=True) if info.id not in saved]
    alike, seen = Counter(tuple(own) for _, own in unnamed), Counter[tuple[str, ...]]()
    for info, own in sorted(unnamed, key=lambda pair: pair[0].created):
        if alike[key := tuple(own)] > 1:
            seen[key] += 1
            own.append(f"version {seen[key]} of {info.created[:10]}")
    return found


def _designs(infos: Sequence[RunInfo]) -> list[list[str]]:
    """For each run, the parts of its design that do not hold for all."""
    names = design_differences(infos)
    return [[own[name] for name in names if own[name]] for own in map(design, infos)]


def _test(info: RunInfo) -> str:
    """What follows the model in a title."""
    total = f" for the {info.settings.target} total" if info.settings.target else ""
    adapted = ", adapted to sites" if info.settings.adapts else ""
    apart = ", reproduction" if info.reproduction else ""
    tested = "trained elsewhere" if info.outside else f"tested on {TESTED[info.protocol]}"
    return f"{total} on {info.cohort.name}, {tested}{adapted}{apart}"


def _grouped(infos: Iterable[RunInfo], key: Callable[[RunInfo], object]) -> list[list[RunInfo]]:
    groups = defaultdict(list)
    for info in infos:
        groups[key(info)].append(info)
    return list(groups.values())


def differing_designs(infos: Sequence[RunInfo]) -> dict[str, list[str]]:
    """By id: the parts of a run's design that differ between any runs of its cohort and test, as those get compared."""
    return {info.id: own for group in _grouped(infos, _test) for info, own in zip(group, _designs(group), strict=True)}


def run_titles(infos: Sequence[RunInfo]) -> dict[str, str]:
    """By id: the model, cohort and test, and whatever else tells a run from the others in this list."""
    saved, designs, titles = checkpoint_store.names_by_run(), differing_designs(infos), {}
    for group in _grouped(infos, lambda info: (info.scorer_title, _test(info))):
        for info, own in zip(group, _differences(group, [designs[info.id] for info in group], saved), strict=True):
            titles[info.id] = _model(info, saved) + _test(info) + (f" ({', '.join(own)})" if own else "")
    return {info.id: titles[info.id] for info in infos}


def pair_names(first: RunInfo, second: RunInfo) -> tuple[str, str]:
    """Their models, with what differs in their tests. Of one kind of model, with all else that differs too."""
    if first.id == second.id:
        return "first", "second"
    infos, saved = [first, second], checkpoint_store.names_by_run()
    said = _designs(infos)
    for info, own in zip(infos, said, strict=True):
        if first.protocol != second.protocol:
            own.insert(0, f"tested on {TESTED[info.protocol]}")
        if first.cohort.name != second.cohort.name:
            own.insert(0, f"on {info.cohort.name}")
    if first.scorer_title == second.scorer_title:
        said = _differences(infos, said, saved)
    else:
        said = [own + ["adapted to sites"] * info.settings.adapts for info, own in zip(infos, said, strict=True)]
    one, other = (f"{_model(info, saved)} {', '.join(own)}".strip() for info, own in zip(infos, said, strict=True))
    return one, other
