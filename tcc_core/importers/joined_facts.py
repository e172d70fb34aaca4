"""What an import does to all of a cohort but its visits: its label, scales, options, notes and counts."""

from tcc_core.cohorts.sittings import collected_totals
from tcc_core.errors import TccError
from tcc_core.importers.requests import ImportRequest
from tcc_core.names import name_key
from tcc_core.records.cohorts import Cohort
from tcc_core.records.scales import Labels
from tcc_core.records.source import source_key
from tcc_core.records.visits import VisitValues

_ABOUT_ALL_VISITS = ("--visit-order", "--baseline")


def _added_labels(request: ImportRequest, new: Cohort, stored: Cohort) -> Labels | None:
    """New rows keep the cohort's label, unless the request asks for another."""
    options = request.options
    changes_cutoff = options.cutoff is not None or "cutoff" in request.forget
    asks_for_label = changes_cutoff or options.main_scale or {"label", "score"} & options.columns.keys()
    if stored.labels is None or (asks_for_label and new.labels):
        return new.labels
    if new.labels and new.labels.scale is None and stored.labels.scale is None:
        used = {visit.label for visit in new.visits if visit.label is not None}
        if clash := [label for label in used if name_key(new.labels[label]) != name_key(stored.labels[label])]:
            raise TccError(
                f"The new rows have the class “{new.labels[clash[0]]}” where cohort {stored.name} has "
                f"“{stored.labels[clash[0]]}”: spell them alike."
            )
    return stored.labels


def _with_labels(stored: Cohort, labels: Labels | None) -> Cohort:
    """A class that a visit was given keeps its name when the other one becomes the positive."""
    old = stored.labels
    if not (old and labels and name_key(old.positive) == name_key(labels.negative)):
        return stored.but(labels=labels)

    def turned(visit: VisitValues) -> VisitValues:
        return visit if visit.label is None else visit.but(label=1 - visit.label)

    visits, rows = list(map(turned, stored.visits)), list(map(turned, stored.source_said))
    return stored.but(labels=labels, visits=visits, source_said=rows)


def settings_of_both(request: ImportRequest, new: Cohort, stored: Cohort | None) -> Cohort:
    """The stored cohort, to merge the new visits into. Both must name their files from one root."""
    if stored is None:
        return new.but(visits=[], notes=[], assumed={}, excluded=[])
    if request.mode == "add":
        stored, scales = _with_labels(stored, _added_labels(request, new, stored)), stored.scales + new.scales
        if request.options.main_scale and new.scales:
            scales.sort(key=lambda scale: scale.name != new.scales[0].name)
    else:
        stored, scales = _with_labels(stored, new.labels), new.scales + stored.scales
        stored = stored.but(source_format=new.source_format, baseline=None).with_notes([])
        stored = stored.but(excluded=[], uneven_columns=[], column_tasks={})
    first_of_name = {scale.name: scale for scale in reversed(scales)}
    return stored.but(
        source=new.source,
        options=new.options,
        scales=[first_of_name[name] for name in dict.fromkeys(scale.name for scale in scales)],
        item_columns=stored.item_columns | new.item_columns,
        uneven_columns=list(dict.fromkeys(stored.uneven_columns + new.uneven_columns)),
        column_tasks=stored.column_tasks
        | {name: sorted({*tasks, *stored.column_tasks.get(name, [])}) for name, tasks in new.column_tasks.items()},
        visit_order=new.visit_order or stored.visit_order,
        baseline=new.baseline or stored.baseline,
    )


def with_remarks(merged: Cohort, new: Cohort) -> Cohort:
    """What was said of an earlier table stays for as long as a visit rests on that table."""
    key = source_key(new.source)
    others = [said for said in merged.source_said if said.source != key and not (said.is_erased or said.is_superseded)]
    sources, items = {said.source for said in others}, {each.item for each in new.excluded} | merged.file_names
    notes = [
        note
        for note in merged.notes
        if merged.note_sources.get(note) in sources and not merged.assumed.get(note, "").startswith(_ABOUT_ALL_VISITS)
    ]
    merged = merged.with_notes(notes)
    read_anew = {said.participant for said in merged.source_said if said.source == key}
    still_read = {(said.source, said.participant) for said in others}
    excluded = [
        each
        for each in merged.excluded
        if each.source in sources and each.item not in items
        if each.participant not in read_anew or (each.source, each.participant) in still_read
    ]
    visit_of = merged.by_number()
    with_rows = {visit_of.get(said.number, said).number for said in merged.source_said}
    made_here = {visit.number for visit in merged.visits if any(file.stored for file in visit.files)}
    saved = len((made_here | collected_totals(merged).keys()) - with_rows)
    elsewhere = {said.number for said in others} - {said.number for said in merged.source_said if said.source == key}
    return merged.but(
        notes=list(dict.fromkeys(notes + new.notes)),
        note_sources=merged.note_sources | dict.fromkeys(new.notes, key),
        assumed=merged.assumed | new.assumed,
        excluded=excluded + [each.but(source=key) for each in new.excluded],
        rows_found=new.rows_found + len(elsewhere) + saved,
        visits_found=max(new.visits_found + len(elsewhere) + saved, len(merged.visits)),
    )


def without_unused_scales(cohort: Cohort, new: Cohort) -> Cohort:
    """Replacing keeps an earlier scale only for the totals that stay, such as those of saved recordings."""
    used = {name for visit in cohort.visits for name in visit.scores | visit.items} | {
        scale.name for scale in new.scales
    }
    return cohort.but(scales=[scale for scale in cohort.scales if scale.name in used])
