"""The order that makes a stored run again, from its cohort as that is now."""

from collections.abc import Iterable

from tcc_core.errors import TccError
from tcc_core.features.encoder_files import is_hub_name
from tcc_core.records.jobs import Order
from tcc_core.records.runs import RunInfo
from tcc_core.records.settings import Settings
from tcc_core.storage import checkpoint_store
from tcc_core.training.basis import validation_options


def _validation(info: RunInfo) -> Order:
    saved = {path.stem: card.cohort for path, card in checkpoint_store.listing()[0]}
    if info.trained_on and saved.get(info.checkpoint or "") != info.trained_on:
        raise TccError(
            f"The model that it tested, {info.checkpoint}, is no longer in this workspace. "
            "To test another, choose “Validate a trained model” on the Train page."
        )
    settings, ids_differ = validation_options(info)
    return Order(
        kind="validate", cohort=info.cohort.name, checkpoint=info.checkpoint, settings=settings, ids_differ=ids_differ
    )


def _reproduction(info: RunInfo, others: Iterable[RunInfo]) -> Order:
    """Only some of its runs have folds, and only some have steps."""
    every = [info.settings, *(other.settings for other in others if other.reproduction == info.reproduction)]
    usual = Settings()
    base = info.settings.but(
        model=usual.model,
        heads=usual.heads,
        protocol=usual.protocol,
        early_stopping=usual.early_stopping,
        folds=max(settings.folds for settings in every),
        max_steps=max(settings.max_steps or 0 for settings in every) or None,
    )
    return Order(kind="reproduce", cohort=info.cohort.name, settings=base)


def order_for(info: RunInfo, others: Iterable[RunInfo]) -> Order:
    """`others` are the workspace's runs. A model that the run saved stays, and the new one's name gets a number.

    Raises TccError, which says what to do instead, where the run does not keep all that it was made from.
    """
    settings = info.settings
    if info.outside == "table":
        raise TccError(
            "A run does not keep its table of predictions. "
            "To repeat it, choose “Judge outside predictions” on the Train page."
        )
    if info.checkpoint:
        return _validation(info)
    if info.reproduction:
        return _reproduction(info, others)
    if settings.features or (settings.encoder and not is_hub_name(settings.encoder)):
        raise TccError(
            f"A run does not keep where {settings.features or settings.encoder} lies. "
            f"To repeat it, train {settings.model} with {'that as its teacher' if settings.teacher else 'that'} on the "
            "Train page."
        )
    saved_as = checkpoint_store.names_by_run().get(info.id)
    return Order(kind="train", cohort=info.cohort.name, settings=settings, checkpoint=saved_as)


def is_repeat(info: RunInfo, other: RunInfo) -> bool:
    """Whether another run was asked for in the same way."""

    def asked(each: RunInfo) -> tuple[object, ...]:
        command = each.command if each.checkpoint else None
        return each.cohort.name, each.settings, each.trained_on, command, bool(each.reproduction)

    return other.id != info.id and asked(other) == asked(info)
