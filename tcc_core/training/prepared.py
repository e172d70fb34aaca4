"""Gathering a cohort's cached features, and what a run records about them."""

import dataclasses
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from tcc_core import workspace
from tcc_core.audio import segments, sources
from tcc_core.audio.decode import DECODING_REVISION
from tcc_core.cohorts import summary
from tcc_core.cohorts.lookup import resolved
from tcc_core.cohorts.visit_order import with_visits
from tcc_core.errors import TccError
from tcc_core.evaluation.targets import Target, choose_target
from tcc_core.features import registry
from tcc_core.features.cache import Rows, VisitFeatures
from tcc_core.features.mfcc import HOP
from tcc_core.features.own_table import OwnTable
from tcc_core.features.registry import Extractors
from tcc_core.features.words.embedding import LACKS_WORDS, talk_of
from tcc_core.models.catalog import spec_of, training_inputs
from tcc_core.progress import Progress, silent
from tcc_core.records.cohorts import Cohort
from tcc_core.records.models import CohortFacts
from tcc_core.records.recordings import VOWEL
from tcc_core.records.settings import Settings
from tcc_core.records.visits import Visit
from tcc_core.training import adapting, options, splits
from tcc_core.training.dataset import Dataset
from tcc_core.training.own_columns import own_table
from tcc_core.training.selection import usable_visits

_SEX_CODES = {"f": 0, "m": 1}


@dataclass(frozen=True)
class PreparedCohort:
    cohort: Cohort
    visits: list[Visit]
    """Those in use, in the dataset's order, each with its stratum."""
    data: Dataset
    facts: CohortFacts
    extractors: Extractors
    warnings: list[str]
    reference: "PreparedCohort | None" = None
    """The visits that sites are centred on, if the user named any."""
    caveats: list[str] = field(default_factory=list)
    """Warnings that bear on the result and name nobody, which the run keeps."""

    @cached_property
    def feature_keys(self) -> dict[str, object]:
        return {name: extractor.key(self.visits) for name, extractor in self.extractors.items()}

    def visit_means(self, name: str) -> np.ndarray:
        """(visits, values): the mean over each visit's segments of an extractor's features."""
        return np.stack([rows[:].mean(0) for rows in self.data.features[name]])

    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """A run's `visits` and `details`."""
        return summary.audit_table(self.cohort, self.visits), summary.details_table(self.cohort, self.visits)


def cohort_facts(cohort: Cohort, visits: list[Visit], target: Target, segment_count: int, sampling: str) -> CohortFacts:
    content = [(visit.key, visit.participant, float(target.truth(visit) or 0)) for visit in visits]
    files = [file for visit in visits for file in visit.files]
    return CohortFacts(
        name=cohort.name,
        fingerprint=workspace.digest(content, sampling, DECODING_REVISION),
        source_format=cohort.source_format,
        labels=target.labels,
        scale=target.scale,
        rows_found=cohort.rows_found,
        visits_found=cohort.visits_found,
        visits_imported=len(cohort.complete_visits()),
        participants=len({visit.participant for visit in visits}),
        visits=len(visits),
        segments=segment_count,
        speech_s=round(sum(visit.speech_s for visit in visits), 1),
        files=len(files),
        files_with_turns=sum(file.kept is not None for file in files),
        files_with_confirmed_turns=sum(bool(file.turns and file.turns.origin == "confirmed") for file in files),
        files_with_channel=sum(file.channel is not None for file in files),
        files_excluded=sum(
            bool(file.exclusion) for visit in cohort.visits for file in visit.files if file.task != VOWEL
        ),
    )


def left_out_warning(count: int, sampling: str) -> str:
    wanted = "turn of 3 to 12 s" if sampling == "turns" else "task with 3 s of speech"
    return f"{count} visit(s) have no {wanted}, and were left out."


def prepare_visits(
    cohort: Cohort, visits: list[Visit], settings: Settings, target: Target, extractors: Extractors, progress: Progress
) -> PreparedCohort:
    """Decodes only the visits that the cache lacks."""
    warnings = [sources.moved_error(cohort, file).sentence for file in sources.missing(cohort)[:1]]
    warnings += sources.edited_turns(cohort)
    cuts, rows_of = {}, {}
    for done, visit in enumerate(visits):
        progress(done / len(visits), f"Reading the features of visit {done + 1} of {len(visits)}")
        for file in visit.files:
            sources.check_unchanged(cohort, file)
        features = VisitFeatures(cohort, visit, settings.sampling, warnings)
        if features.segments:
            cuts[visit.id] = features.segments
            rows_of[visit.id] = {name: extractor.of_visit(features) for name, extractor in extractors.items()}
    if without_segments := len(visits) - len(cuts):
        warnings.append(left_out_warning(without_segments, settings.sampling))
    visits = [visit for visit in visits if visit.id in cuts]
    if settings.balance_speakers:
        visits = splits.balanced(visits, settings.seed)
    if not visits:
        raise TccError(" ".join([f"Cohort {cohort.name} has no visit left to work on.", *warnings]))
    sizes = [len(cuts[visit.id]) for visit in visits]
    rows: dict[str, list[Rows]] = {name: [rows_of[visit.id][name] for visit in visits] for name in extractors}
    data = Dataset(
        target=target,
        extractors={name: extractor.ref for name, extractor in extractors.items()},
        features=rows,
        truth=np.array([target.truth(visit) for visit in visits], float),
        sex=np.array([_SEX_CODES.get(visit.info.get("sex", ""), -1) for visit in visits]),
        visit=np.repeat(np.arange(len(visits)), sizes),
        row=np.concatenate([np.arange(size) for size in sizes]),
        frames=np.array([segments.length(segment) // HOP for visit in visits for segment in cuts[visit.id]]),
    )
    facts = cohort_facts(cohort, visits, target, len(data.visit), settings.sampling)
    return PreparedCohort(cohort, visits, data, facts, extractors, warnings, caveats=sources.unconfirmed_turns(cohort))


def prepare_references(
    cohort: Cohort, settings: Settings, target: Target, extractors: Extractors, progress: Progress
) -> PreparedCohort | None:
    if not (visits := adapting.reference_visits(cohort, settings)):
        return None
    return prepare_visits(cohort, visits, settings.but(balance_speakers=False), target, extractors, progress)


def _adapted(prepared: PreparedCohort, reference: PreparedCohort | None) -> PreparedCohort:
    """Every site is moved to the sites' common mean, so that a saved model can still score a single recording."""
    if len({adapting.site_of(visit) for visit in prepared.visits}) < 2:
        raise TccError(
            f"Cohort {prepared.cohort.name} has one site, so there is nothing to adapt in training. "
            "Adapt when the model is validated at a new site."
        )
    centring, offsets = reference or prepared, {}
    for name in prepared.data.features.keys() - {"mfcc"}:
        means = adapting.site_means(prepared.visits, centring.visits, centring.visit_means(name))
        offsets[name] = (pd.DataFrame(means) - pd.DataFrame(means).mean()).fillna(0).to_numpy(np.float32)
    data = dataclasses.replace(prepared.data, site_offsets=offsets)
    return dataclasses.replace(prepared, data=data, reference=reference)


def _with_words(cohort: Cohort, visits: list[Visit]) -> tuple[list[Visit], list[str]]:
    """Those that have enough, and a warning about the rest."""
    if not (kept := [visit for visit in visits if talk_of(visit).own]):
        raise TccError(f"The visits of cohort {cohort.name} {LACKS_WORDS}: transcribe it, or name one task.")
    lacking = len(visits) - len(kept)
    return kept, [f"{lacking} visit(s) {LACKS_WORDS}, and were left out."] if lacking else []


def prepare(cohort: Cohort, settings: Settings, progress: Progress = silent) -> PreparedCohort:
    """For training the model that `settings` names, or any other whose inputs are among its own."""
    settings = resolved(cohort, options.check(settings))
    target, spec = choose_target(cohort, settings), spec_of(settings.model)
    visits = usable_visits(cohort, settings, target)
    warnings: list[str] = []
    described = cohort
    if spec.needs_words:
        visits, warnings = _with_words(cohort, visits)
        described = with_visits(cohort, [visit for visit in cohort.visits if talk_of(visit.speech(settings.task)).own])
    progress(0, "Loading")
    names = [name for name in training_inputs(settings) if name != OwnTable.name]
    extractors = dict(registry.for_training(names, settings, progress))
    if spec.needs_table:
        table, warnings = own_table(cohort, settings, target, visits)
        extractors[table.name] = table
        visits = [visit for visit in visits if visit.id in table.values.index]
        described = with_visits(cohort, [visit for visit in cohort.visits if visit.id in table.values.index])
    visits = adapting.without(visits, adapting.reference_visits(cohort, settings))
    prepared = prepare_visits(cohort, visits, settings, target, extractors, progress)
    prepared.caveats.extend(warnings)
    if settings.adapts:
        return _adapted(prepared, prepare_references(described, settings, target, extractors, progress))
    return prepared
