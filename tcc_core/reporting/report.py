"""A run's report: one HTML file that needs no network, and holds no audio, paths or participant ids."""

from tcc_core import workspace
from tcc_core.reporting import documents, methods, run_figures, tables
from tcc_core.reporting.run_views.base import RunView
from tcc_core.training import staleness


def render_report(view: RunView, prevalence: float | None = None) -> str:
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
        tables=tables,
        figures=run_figures,
        **view.report_values(prevalence),
    )
