"""What an answer was adjusted for, in words."""

from tcc_core.cohorts.columns import Covariate
from tcc_core.study.covariates import VISIT, Covariates


def lead(text: str, covariates: Covariates) -> str:
    return f"{text}, adjusted for {', '.join(covariates.names)}" if covariates.names else text


def _described(column: Covariate) -> str:
    kind = "linear" if column.is_amount else f"{column.values.nunique()} groups"
    return f"{column.name} ({kind}{', by visit' if column.changes else ''})"


def in_methods(covariates: Covariates) -> str:
    """A clause, or nothing."""
    described = [*map(_described, covariates.columns), *([] if covariates.occasions is None else [VISIT])]
    return f", adjusted for {', '.join(described)}" if described else ""


def remarks(covariates: Covariates) -> list[str]:
    return [
        f"“{column.name}” is not known at {unknown} visit(s), which are left out wherever it is adjusted for."
        for column in covariates.columns
        if (unknown := column.values.isna().sum())
    ]
