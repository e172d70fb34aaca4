"""Making tables, and reading a preview."""

import csv
import io

import openpyxl

from tcc_core.importers import previews
from tcc_core.records.importing import ImportOptions


def text(rows, separator=",", end="\n"):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator=end).writerows(rows)
    return out.getvalue()


def workbook(rows, formats=None, merged=(), **more_sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for sheet, own in [(book.active, rows), *((book.create_sheet(title), own) for title, own in more_sheets.items())]:
        for row in own:
            sheet.append(row)
    for cell, pattern in (formats or {}).items():
        book.active[cell].number_format = pattern
    for area in merged:
        book.active.merge_cells(area)
    book.save(file)
    return file.getvalue()


def preview_of(source, **options):
    return previews.preview(previews.ImportRequest(source, options=ImportOptions(**options)))


def one_row(**cells):
    return text([["id", *cells], ["P1", *cells.values()]])


def numbered(layout, values, first=1):
    return {layout.format(number): value for number, value in enumerate(values, first)}


def scores_of(cohort):
    return [visit.scores for visit in cohort.visits]


def files_of(cohort):
    return {visit.id: [file.path for file in visit.files] for visit in cohort.visits if visit.files}


def totals_of(cohort):
    """Each recording's total on the scale that gives the label."""
    return {file.path: visit.scores.get(cohort.main_scale.name) for visit in cohort.visits for file in visit.files}


def labelled(cohort):
    return sorted({visit.participant for visit in cohort.complete_visits()})


def reasons(cohort):
    return "\n".join(f"{each.item}: {each.reason}" for each in cohort.excluded)


def unnumbered(visits):
    """Their numbers depend on the order in which they came."""
    return [visit.but(number=0, files=[file.but(number=0) for file in visit.files]) for visit in visits]
