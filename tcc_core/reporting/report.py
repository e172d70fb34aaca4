"""A run's report: one HTML file that needs no network, and holds no audio, paths or participant ids."""

from tcc_core.reporting import documents, methods, run_figures, tables
from tcc_core.reporting.run_views.base import RunView


def render_report(view: RunView, prevalence: float | None = None) -> str:
    return documents.render(
        view.template,
        view=view,
        run=view.run,
        info=view.info,
        methods=methods.methods(view.info),
        limitations=methods.limitations(view.info),
        tables=tables,
        figures=run_figures,
        **view.report_values(prevalence),
    )
