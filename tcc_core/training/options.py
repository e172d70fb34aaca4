"""Checking a run's settings, and filling in those that depend on the cohort."""

import shlex
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from tcc_core.errors import TccError
from tcc_core.features.encoder_files import is_hub_name
from tcc_core.models.catalog import HEADS, MODELS, ModelSpec, needs_encoder, spec_of
from tcc_core.records.settings import BATCH_SIZE, PROTOCOLS, SAMPLINGS, USUAL_HEADS, Settings

MOST_SEEDS = 20
_PASSES, _FEWEST_STEPS, _MOST_STEPS = 10, 400, 3000


def _takes_encoder(settings: Settings) -> bool:
    """Of speech, or of sentences."""
    return needs_encoder(settings) or spec_of(settings.model).needs_words


def _check_inputs(settings: Settings) -> None:
    spec = MODELS[settings.model]

    def those_that(has_it: Callable[[ModelSpec], bool]) -> str:
        return ", ".join(name for name, other in MODELS.items() if has_it(other))

    if settings.teacher and not spec.can_be_taught:
        able = those_that(lambda other: other.can_be_taught)
        raise TccError(f"{spec.name} cannot have a teacher. These can: {able}.")
    if settings.encoder and not _takes_encoder(settings):
        unless = " unless it has a teacher (--teacher)" if spec.can_be_taught else ""
        raise TccError(
            f"{spec.name} uses no encoder{unless}. These do: {those_that(lambda other: other.needs_encoder)}."
        )
    if settings.features and not spec.needs_table:
        raise TccError(f"{spec.name} cannot learn from a table. Choose {those_that(lambda other: other.needs_table)}.")
    if spec.needs_table and not settings.features:
        raise TccError(f"{spec.name} needs a table of your own columns", option="--features TABLE")
    if settings.adapts and not spec.can_adapt:
        raise TccError(
            f"{spec.name} cannot be adapted to sites in training. These can: "
            f"{those_that(lambda other: other.can_adapt)}. Any saved model can be adapted when it is validated."
        )


def check(settings: Settings) -> Settings:
    choices: list[tuple[str, object, Collection[object]]] = [
        ("model", settings.model, MODELS),
        ("protocol", settings.protocol, PROTOCOLS),
        ("number of heads", settings.heads, HEADS),
        ("sampling", settings.sampling, SAMPLINGS),
    ]
    for what, value, allowed in choices:
        if value not in allowed:
            raise TccError(f"“{value}” is not a known {what}: choose {', '.join(map(str, allowed))}.")
    if settings.target and (settings.classes_from or settings.cutoff is not None or settings.balance_speakers):
        raise TccError("A model that estimates a total has no classes, so it takes no cut-off and no balancing.")
    if settings.target and not MODELS[settings.model].estimates_totals:
        raise TccError(f"{settings.model} can only tell two classes apart. Choose another model to estimate a total.")
    if settings.folds < 1 or (settings.max_steps is not None and settings.max_steps < 1):
        raise TccError("The numbers of folds and of steps must be at least 1.")
    if not 1 <= settings.seeds <= MOST_SEEDS:
        raise TccError(f"The number of seeds must lie between 1 and {MOST_SEEDS}.")
    if not 0 <= settings.seed <= 2**32 - settings.seeds:
        raise TccError("Every seed must lie between 0 and 4294967295.")
    _check_inputs(settings)
    return settings


def _without_path(encoder: str | None) -> str | None:
    return encoder if encoder is None or is_hub_name(encoder) else Path(encoder).resolve().name


def has_starting_weights(settings: Settings) -> bool:
    return spec_of(settings.model).has_starting_weights and settings.heads == USUAL_HEADS


def without_starting_weights(settings: Settings) -> list[str]:
    """A warning, where they were asked for and only the number of heads rules them out."""
    if settings.pretrained and spec_of(settings.model).has_starting_weights and not has_starting_weights(settings):
        return [
            f"The starting weights are for {USUAL_HEADS} heads, so with {settings.heads} TCC begins from nothing. "
            f"To compare numbers of heads, begin the one with {USUAL_HEADS} from nothing too."
        ]
    return []


def settle(settings: Settings, segments: int) -> Settings:
    """With the step budget filled in, paths cut to names, and what this model or protocol ignores set to its default.

    The budget is about ten passes over the cohort, from 400 steps to the paper's 3,000. A teacher has more to teach
    than the labels have, and gets twice that.
    """
    spec = spec_of(settings.model)
    budget = min(max(round(_PASSES * segments / BATCH_SIZE, -2), _FEWEST_STEPS), _MOST_STEPS)
    if settings.teacher:
        budget *= 2
    return settings.but(
        encoder=_without_path(settings.encoder) if _takes_encoder(settings) else None,
        pretrained=settings.pretrained and has_starting_weights(settings),
        features=settings.features and Path(settings.features).name,
        adapt_to_site=settings.adapts and spec.can_adapt,
        reference=settings.reference if spec.can_adapt else None,
        max_steps=(settings.max_steps or int(budget)) if spec.has_steps else None,
        heads=settings.heads if spec.has_heads else USUAL_HEADS,
        folds=settings.folds if settings.protocol == "speaker" else 1,
    )


def flags(options: Mapping[str, object]) -> list[str]:
    words = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            words += [f"--{flag}", str(value)]
    return words


def command(cohort: str, settings: Settings) -> str:
    """The command that repeats a run."""
    words = ["tcc", "train", cohort, "--model", settings.model, "--protocol", settings.protocol]
    if settings.protocol == "speaker":
        words += ["--folds", str(settings.folds)]
    words += ["--seed", str(settings.seed)]
    unusual = settings.model_dump(exclude_defaults=True, exclude={"model", "protocol", "folds", "seed"})
    # The command begins at the starting weights unless it is told not to.
    if not unusual.pop("pretrained", False) and has_starting_weights(settings):
        unusual["pretrained"] = False
    return shlex.join(words + flags(unusual))


def paper_experiments(base: Settings) -> list[Settings]:
    """Each configuration in the paper, and mfcc-logistic, once per protocol. All get the whole step budget."""
    base = base.but(pretrained=False, teacher=False)
    models = [(spec.name, USUAL_HEADS) for spec in MODELS.values() if spec.in_reproduction]
    models += [("tcc-softmax", heads) for heads in HEADS if heads != USUAL_HEADS]
    return [
        base.but(model=model, heads=heads, protocol=protocol, early_stopping=False)
        for protocol in ("speaker", "paper")
        for model, heads in models
    ]
