"""Did this person change? Only the page asks this, since a report names nobody."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tcc_core.errors import Unanswerable
from tcc_core.records.models import INTERVAL_LEVEL
from tcc_core.records.scales import Scale
from tcc_core.reporting.study import reliability
from tcc_core.reporting.study.section import CHANGE, Section, Subject, amount
from tcc_core.reporting.style import BLUE, figure, literal, series, with_visit_ticks
from tcc_core.study.outcomes import Outcome, Study
from tcc_core.study.reliability import Reliability, Repeats

_MOST_LISTED = 12


def _listed(texts: list[str]) -> str:
    return "; ".join(texts[:_MOST_LISTED]) + (f"; and {len(texts) - _MOST_LISTED} more" if texts[_MOST_LISTED:] else "")


class Person:
    """One participant's visits. No figure holds their id."""

    def __init__(self, study: Study, participant: str) -> None:
        self._study, self._participant = study, participant
        self.visits: pd.Series = study.visits.visit[study.visits.participant == participant]

    def error(self, outcome: Outcome, repeats: Repeats) -> Reliability | str:
        """From everyone else, or why there is none."""
        try:
            return repeats.reliability(outcome, without=self._participant)
        except Unanswerable as reason:
            return str(reason)

    def _verdict(self, values: pd.Series, error: Reliability) -> str:
        low, high = error.band(values.iloc[0])
        outside = self.visits[values.index[~values.between(low, high)]].tolist()
        if not outside:
            return "At every later visit, that is within what the measure moves by itself"
        where = f"At {', '.join(outside)} ({len(outside)} of {len(values) - 1} later visits), that"
        if error.source == "halves":
            return f"{where} may still be day-to-day variation, though it is more than the error within one recording"
        return f"{where} is more than the measure usually moves by itself"

    def section(self, outcome: Outcome, error: Reliability | str, repeats: Repeats) -> Section:
        values = outcome.values[self.visits.index].dropna()
        if len(values) < 2:
            sentence = f"This person has {len(values)} visit(s) with this measure, so there is no change to show."
            return Section(CHANGE, [sentence])
        first, changes = values.iloc[0], []
        for row, value in values.iloc[1:].items():
            share = (
                f" ({amount(100 * (value / first - 1))}%)" if not isinstance(error, str) and error.is_of_logs else ""
            )
            changes.append(f"{amount(value - first, outcome.unit)}{share} at {self.visits[row]}")
        start = f"{amount(first, outcome.unit, sign='')} at {self.visits[values.index[0]]}"
        moved = f"{outcome.title} was {start}. Its change from there: {_listed(changes)}."
        if isinstance(error, str):
            return Section(CHANGE, [moved, "Its error is unknown here, so that cannot be told from noise."], [error])
        basis = reliability.source(error.source, repeats.scale, repeats.visits)
        return Section(
            CHANGE,
            [
                moved,
                f"{self._verdict(values, error)} ({reliability.margin(error, outcome.unit)}). "
                f"This rests on {error.people} other people, and on {basis}.",
            ],
            [
                "Of 20 values that did not change, about one will leave its band by luck. Measures also drift, so a "
                "visit long after the first leaves it more often, whatever the person's mood."
            ],
        )

    def _figure(self, heading: str) -> go.Figure:
        """A point's x is its visit's place among the person's."""
        return with_visit_ticks(figure("", literal(heading)), self.visits.tolist())

    def _line(self, look: int, name: str, values: pd.Series) -> go.Scatter:
        line = series(look, name, list(range(len(self.visits))), values[self.visits.index].to_numpy(), "lines+markers")
        return line.update(connectgaps=True, marker_size=12, unselected_marker_opacity=1)

    def course(self, outcome: Outcome, error: Reliability | str) -> go.Figure:
        """The band lies around the first value."""
        fig = self._figure(outcome.heading).add_trace(self._line(0, outcome.title, outcome.values))
        if not isinstance(error, str):
            low, high = error.band(outcome.values[self.visits.index].dropna().iloc[0])
            name = "Error within one recording (a floor)" if error.source == "halves" else "What it moves by itself"
            fig.add_hrect(low, high, fillcolor=BLUE, opacity=0.12, line_width=0, name=name, showlegend=True)
            fig.update_yaxes(autorangeoptions_include=[low - 0.2 * (high - low), high + 0.2 * (high - low)])
        return Subject(self._study, "one person").stamp(fig, outcome.title)

    def totals(self, scale: Scale, estimates: pd.DataFrame | None) -> go.Figure:
        """`estimates` has held_out, low and high, for each of the study's visits."""
        totals = self._study.totals(scale)
        fig = self._figure(totals.heading).add_trace(self._line(1, "rated", totals.values))
        if estimates is not None:
            own = estimates.loc[self.visits.index]
            errors = {"array": own.high - own.held_out, "arrayminus": own.held_out - own.low, "thickness": 1}
            fig.add_trace(self._line(2, "estimated from the voice", estimates.held_out).update(error_y=errors))
        return Subject(self._study, "one person", scale.name).stamp(fig)

    def totals_table(self, scale: Scale, estimates: pd.DataFrame) -> pd.DataFrame:
        rated, rows = self._study.totals(scale).values, []
        for row, visit in self.visits.items():
            estimate, low, high = estimates.loc[row, ["held_out", "low", "high"]].astype(float)
            interval = "" if np.isnan(low) else f" ({low:.1f} to {high:.1f})"
            total = "" if np.isnan(rated[row]) else amount(rated[row], sign="")
            rows.append((visit, total, "" if np.isnan(estimate) else f"{estimate:.1f}{interval}"))
        return pd.DataFrame(
            rows, columns=["Visit", f"{scale.name}, rated", f"Estimated ({INTERVAL_LEVEL:.0%} interval)"]
        )
