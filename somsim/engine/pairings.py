"""The summary of the runs: each model on each distribution, over its repeats."""

import math
import operator
import statistics
from itertools import groupby
from typing import Any, NamedTuple

from somsim.engine.outcome import Outcome, Run
from somsim.plugin import Metric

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
    """Like `distribution`, the name and any swept values."""
    outcomes: list[Outcome]
    cells: dict[str, Cell]
    rank: int | None = None
    """Its place on its distribution, where `Results.ranked` has given it one."""

    @property
    def run(self) -> Run:
        """The first of its runs."""
        return self.outcomes[0].run

    @property
    def failed(self) -> int:
        return sum(outcome.error is not None for outcome in self.outcomes)


def pairings_of(outcomes: list[Outcome], metrics: dict[str, Metric]) -> list[Pairing]:
    """Return the mean and spread of each column, with the best on each distribution marked."""
    groups: dict[tuple[str, str], list[Outcome]] = {}
    for outcome in outcomes:
        key = outcome.run.distribution_label, outcome.run.model_label
        groups.setdefault(key, []).append(outcome)
    columns = ["units", "signals", "seconds", *metrics]
    pairings = [Pairing(*key, group, _cells(group, columns)) for key, group in groups.items()]
    for _, group in groupby(pairings, lambda pairing: pairing.distribution):
        rivals = [pairing.cells for pairing in group]
        for column, metric in metrics.items():
            _mark_best(rivals, column, metric.better)
    return pairings


def ranked(pairings: list[Pairing], column: str, better: str) -> list[Pairing]:
    """Return the pairings from the best to the worst among their rivals.

    Models are rivals on the same signals. Only where there is one model are the variants of a
    distribution ranked, since their values may be in different units. A pairing that has no value,
    or whose mean lacks a failed repeat, comes last and has no rank.
    """

    def badness(pairing: Pairing) -> float:
        mean = pairing.cells[column].mean
        return math.inf if mean is None or pairing.failed else float(_BADNESS[better](mean))

    def contest(pairing: Pairing) -> str:
        return pairing.run.distribution_name if alone else pairing.distribution

    alone, in_order = len({pairing.model for pairing in pairings}) == 1, []
    for _, group in groupby(pairings, contest):
        ranks: dict[float, int | None] = {math.inf: None}
        for place, pairing in enumerate(sorted(group, key=badness), 1):
            in_order.append(pairing._replace(rank=ranks.setdefault(badness(pairing), place)))
    return in_order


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
