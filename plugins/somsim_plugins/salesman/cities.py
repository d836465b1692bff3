"""Cities as a distribution, and the tour that a trained ring makes of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from somsim.plugin import (
    Array,
    Dataset,
    Distribution,
    InputPath,
    Layout,
    Metric,
    Source,
    Table,
    Trial,
    Undefined,
    match,
)
from somsim_plugins.salesman import tsplib


@dataclass(frozen=True, kw_only=True)
class Cities(Table):
    numbers: Array
    rule: str
    best_tour: Array | None

    def length(self, tour: Array) -> int:
        """Measure a tour of row numbers, the way home included."""
        legs = tsplib.DISTANCES[self.rule](self.values[tour], self.values[np.roll(tour, -1)])
        return sum(map(int, legs))


class Tsplib(Distribution):
    """The cities of a TSPLIB file. Each run that ends as a ring or a chain writes its tour."""

    kind = "tsplib"

    path: InputPath
    """The .tsp file, relative to the scenario."""
    best_tour: InputPath | None = None
    """A .tour file for `tour_excess` to compare with. Training never sees it."""

    def open(self, test_signals: int, threads: int) -> Callable[[int], Source]:
        # Not a Dataset itself, since scaling or holding out cities makes no sense.
        return Dataset.model_construct(scale="none").open_table(self.read(), threads)

    def read(self) -> Cities:
        import polars

        numbers, places, rule = tsplib.read_cities(self.path)
        best = tsplib.read_tour(self.best_tour, numbers) if self.best_tour else None
        names = ["latitude", "longitude"] if rule == "GEO" else [*"xyz"[: places.shape[1]]]
        ids = polars.Series(numbers).cast(str)
        return Cities(places, names, True, ids=ids, numbers=numbers, rule=rule, best_tour=best)

    def outputs(self, trial: Trial) -> dict[str, Any]:
        try:
            cities, tour = _cities(trial), tour_of(trial)
        except Undefined:
            return {}
        coordinates = dict(zip(cities.columns, cities.values[tour].T, strict=True))
        return {
            "tour.tour": tsplib.tour_text(cities.numbers[tour], cities.length(tour)),
            "tour.csv": {"city": cities.numbers[tour], **coordinates},
        }


class TourLength(Metric):
    """The length of the tour that visits the cities in the order of their winners."""

    kind = "tour_length"

    def measure(self, trial: Trial) -> float:
        return _cities(trial).length(tour_of(trial))


class TourExcess(Metric):
    """The share by which the tour is longer than the distribution's `best_tour`."""

    kind = "tour_excess"

    def measure(self, trial: Trial) -> float:
        cities = _cities(trial)
        if cities.best_tour is None or not (best := cities.length(cities.best_tour)):
            raise Undefined("the distribution has no `best_tour` with a length")
        trial.notes.append(f"over {best}")
        return cities.length(tour_of(trial)) / best - 1


def _cities(trial: Trial) -> Cities:
    if not isinstance(trial.table, Cities):
        raise Undefined("the distribution is not `tsplib`")
    return trial.table


def tour_of(trial: Trial) -> Array:
    """Order the cities by their winners along the ring, and those of one winner by projection."""
    cities = _cities(trial)
    ring = trial.weights[_walk(trial.layout)]
    winners = match(trial.net.rows(cities, 1), ring).winners
    heading = (np.roll(ring, -1, axis=0) - np.roll(ring, 1, axis=0))[winners]
    return np.lexsort((((cities.values - ring[winners]) * heading).sum(axis=1), winners))


def _walk(layout: Layout) -> Array:
    """Return the units of a ring or a chain, from one to the next."""
    from scipy.sparse.csgraph import depth_first_order

    degrees = np.bincount(layout.edges.ravel(), minlength=layout.size)
    order = depth_first_order(layout.adjacency, degrees.argmin(), return_predecessors=False)
    if degrees.max() > 2 or len(order) < layout.size:
        raise Undefined("the network is not one ring or chain")
    return order
