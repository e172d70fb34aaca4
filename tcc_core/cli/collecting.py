"""Serving a visit's screens, and nothing else."""

from typing import Annotated

from typer import Option

from tcc_core.cli import terminal
from tcc_core.cli.arguments import CohortName


def collect(
    cohort: CohortName,
    port: Annotated[int, Option(help="On 127.0.0.1.")] = 8502,
    allow_host: Annotated[
        list[str] | None, Option(help="The name under which an HTTPS proxy offers it. May be repeated.")
    ] = None,
) -> None:
    """Serve the screens of one cohort's visits, for a tablet. No page of the workbench can be reached from them."""
    from tcc_core.screens.serving import serve

    serve(cohort, port, allow_host or (), terminal.warn)
