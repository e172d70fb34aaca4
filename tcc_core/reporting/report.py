"""A run's report: one HTML file that needs no network, and holds no audio, words, paths or participant ids."""

from tcc_core import workspace
from tcc_core.evaluation.subgroups import Subgroups
from tcc_core.reporting import documents, methods, run_figures, tables
from tcc_core.reporting.run_views import words
from tcc_core.reporting.run_views.base import RunView
from tcc_core.training import staleness


def render_report(view: RunView, prevalence: float | None = None, chosen: Subgroups | None = None) -> str:
    """`chosen` are subgroups besides those of sex, age and site."""
    return documents.render(
        view.template,
        view=view,
        run=view.run,
        info=view.info,
        stale=staleness.of_run(view.run),
        is_checked=staleness.can_be_stale(view.info),
        today=workspace.now()[:10],
        methods=methods.methods(view.info),
        limitations=methods.limitations(view.info),
        subgroups=view.subgroups_table(chosen),
        about_subgroups=[*chosen.remarks, *(doubt.consequence for doubt in chosen.doubts)] if chosen else [],
        words=words,
        tables=tables,
        figures=run_figures,
        **view.report_values(prevalence),
    )
