"""The results of a scenario, run by run and in summary."""

import operator
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from somsim.engine.outcome import Outcome
from somsim.engine.scenario import Scenario
from somsim.engine.scoring import metric_columns
from somsim.network.network import Network

if TYPE_CHECKING:
    from somsim.engine.experiment import Experiment

_BADNESS: dict[str, Any] = {
    "lower": float,
    "higher": operator.neg,
    "zero": abs,
    "neither": lambda _: 0,
}


class Cell(NamedTuple):
    """One column over the repeats of a pairing."""

    mean: float | None
    spread: float | None
    """The standard deviation; None below two values."""
    best: bool = False
    """No other model has a better mean on this distribution."""


class Pairing(NamedTuple):
    """One model on one distribution, over its repeats."""

    distribution: str
    model: str
    outcomes: list[Outcome]
    cells: dict[str, Cell]


@dataclass(repr=False)
class Results:
    experiment: "Experiment"
    outcomes: list[Outcome]
    folder: Path | None = None

    def __repr__(self) -> str:
        return f"<somsim.Results: {len(self.outcomes)} runs, {len(self.failures)} failed>"

    @property
    def scenario(self) -> Scenario:
        """The scenario that ran, with its seed."""
        return self.experiment.scenario

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A dict for each run, as in results.csv. An undefined value is None."""
        return [outcome.row() for outcome in self.outcomes]

    @property
    def networks(self) -> list[Network | None]:
        """The network of each row; None where training failed."""
        return [outcome.network for outcome in self.outcomes]

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.error]

    def summary(self) -> list[Pairing]:
        """Return the mean and spread of each column, for each pairing."""
        groups: dict[tuple[str, str], list[Outcome]] = {}
        for outcome in self.outcomes:
            key = outcome.run.distribution_name, outcome.run.model_name
            groups.setdefault(key, []).append(outcome)
        metrics = metric_columns(self.scenario.metrics)
        columns = ["units", "signals", "seconds", *metrics]
        pairings = [Pairing(*key, group, _cells(group, columns)) for key, group in groups.items()]
        for name in dict.fromkeys(pairing.distribution for pairing in pairings):
            rivals = [pairing.cells for pairing in pairings if pairing.distribution == name]
            for column, metric in metrics.items():
                _mark_best(rivals, column, metric.better)
        return pairings


def _cells(outcomes: list[Outcome], columns: list[str]) -> dict[str, Cell]:
    rows = [outcome.row() for outcome in outcomes]
    cells = {}
    for column in columns:
        values = [row[column] for row in rows if row[column] is not None]
        spread = statistics.stdev(values) if len(values) > 1 else None
        cells[column] = Cell(statistics.fmean(values) if values else None, spread)
    return cells


def _mark_best(rivals: list[dict[str, Cell]], column: str, better: str) -> None:
    scored = [cells for cells in rivals if cells[column].mean is not None]
    badness = [_BADNESS[better](cells[column].mean) for cells in scored]
    if len(set(badness)) > 1:
        least = min(badness)
        for cells, value in zip(scored, badness, strict=True):
            cells[column] = cells[column]._replace(best=value == least)
