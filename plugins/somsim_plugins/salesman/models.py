"""Kohonen's ring and the one-dimensional GCS, with settings that scale with the cities."""

from typing import Annotated, Any, ClassVar

from somsim.plugin import MAX_UNITS, Count, Learner, Model, Range, Setup


class Salesman(Model):
    """Stands for another model, whose options it works out from the number of cities."""

    stands_for: ClassVar[str]

    units_per_city: Annotated[float, Range(0, 100, above=True)] = 4.0
    """More units than cities give each city a winner of its own."""
    epochs: Count = 200
    """How often each city is presented."""

    def _options(self, units: int, signals: int) -> dict[str, Any]:
        raise NotImplementedError

    def build(self, setup: Setup) -> Learner:
        cities = setup.rows.count
        units = min(max(3, round(self.units_per_city * cities)), MAX_UNITS)
        model = Model.parse({"kind": self.stands_for, **self._options(units, self.epochs * cities)})
        return model.resolve(setup).build(setup)


class TourRing(Salesman):
    """A `kfm` ring for the travelling salesman."""

    kind = "tour_ring"
    stands_for = "kfm"

    def _options(self, units: int, signals: int) -> dict[str, Any]:
        return {
            "topology": {"kind": "ring", "shape": units},
            "signals": signals,
            "sigma": [max(0.05 * units, 1), 1],
            "rate": [0.8, 0.5],
        }


class TourGCS(Salesman):
    """A `gcs` ring for the travelling salesman. Its time grows more slowly with the cities."""

    kind = "tour_gcs"
    stands_for = "gcs"

    def _options(self, units: int, signals: int) -> dict[str, Any]:
        return {
            "k": 1,
            "closed": True,
            "removal": 0,
            "units": units,
            "winner_rate": 0.5,
            "neighbour_rate": 0.3,
            "interval": max(1, signals // units),
        }
