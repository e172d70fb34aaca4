"""What an answer was adjusted for, in words."""

from tcc_core.cohorts.covariates import Covariate
from tcc_core.study.covariates import VISIT, Covariates
from tcc_core.study.outcomes import Study


def lead(text: str, covariates: Covariates) -> str:
    return f"{text}, adjusted for {', '.join(covariates.names)}" if covariates.names else text


def _described(column: Covariate) -> str:
    kind = "linear" if column.is_amount else f"{column.values.nunique()} groups"
    return f"{column.name} ({kind}{', by visit' if column.changes else ''})"


def in_methods(covariates: Covariates) -> str:
    """A clause, or nothing."""
    described = [*map(_described, covariates.columns), *([] if covariates.occasions is None else [VISIT])]
    has_gaps = any(column.values.isna().any() for column in covariates.columns)
    ending = ", leaving out visits at which that was unknown" if has_gaps else ""
    return f", adjusted for {', '.join(described)}{ending}" if described else ""


def remarks(study: Study, covariates: Covariates) -> list[str]:
    return [
        f"“{column.name}” is not known at {unknown} visit(s), which are left out wherever it is adjusted for."
        for column in covariates.columns
        if (unknown := column.values[study.is_attended].isna().sum())
    ]
