"""A distribution describes where signals come from: a rule that draws them, or a table."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, model_validator

from somsim.arrays import Array
from somsim.options import BadOption, Positive, Range, listed
from somsim.plugin.base import Plugin
from somsim.signals.population import Population
from somsim.signals.reading.names import Finder
from somsim.signals.reading.options import Name
from somsim.signals.rows import Block
from somsim.signals.scaling import Scale, Scaling
from somsim.signals.source import GeneratedSource, Source
from somsim.signals.table import Table

if TYPE_CHECKING:
    from somsim.plugin.trial import Trial

SampleSize = Annotated[int, Range(1, 10**8)]
Transformed = Annotated[
    bool | list[Name],
    BeforeValidator(lambda given: given if isinstance(given, bool) else listed(given)),
]


class Distribution(Plugin):
    """The options of a source of signals. Subclass `Generated` or `Dataset`."""

    role = "distribution"

    def open(self, test_signals: int, threads: int) -> Callable[[int], Source]:
        """Do what all runs share, and return a function from a seed to its signals."""
        raise NotImplementedError

    def outputs(self, trial: "Trial") -> dict[str, Any]:
        """Return files about a trained network, by name: bytes, text or a dict of columns."""
        return {}


class Generated(Distribution):
    """A distribution that draws as many signals as are asked for."""

    rows: SampleSize = 20_000
    """The size of the fixed sample that serves batch models, starts and defaults."""

    def draw(self, rng: np.random.Generator, count: int) -> Array | Block:
        """Return (count, dim) signals, using no other randomness than `rng`.

        For a supervised model, return `Block(signals, targets=...)`.
        """
        raise NotImplementedError

    def draw_at(self, rng: np.random.Generator, times: Array) -> Array | Block:
        """Return a signal for each signal number. Override it to move during a run."""
        return self.draw(rng, len(times))

    def open(self, test_signals: int, threads: int) -> Callable[[int], Source]:
        moving = type(self).draw_at is not Generated.draw_at

        @lru_cache(2)
        def first(seed: int) -> GeneratedSource:
            return GeneratedSource(self.draw_at, seed, self.rows, test_signals, threads, moving)

        return lambda seed: first(seed).fresh()


class Dataset(Distribution):
    """A distribution that is the rows of a table."""

    scale: Scale = "standard"
    """Bring each column to mean 0 and variance 1, to the range 0 to 1, or leave it."""
    log: Transformed = False
    """The columns to replace by their natural logarithm before scaling, or true for all."""
    arcsinh: Transformed = False
    """The columns to replace by arcsinh(value / cofactor) before scaling, or true for all."""
    cofactor: Positive = 1.0
    """The size of value up to which `arcsinh` is nearly linear, such as 5 in mass cytometry."""
    distance: Literal["euclidean", "cosine"] = "euclidean"
    """With "cosine" only a row's direction counts, and `scale` is "none" unless it is set."""
    holdout: Annotated[float, Range(0, 1, below=True)] = 0.0
    """The share of rows that is kept from training and used for scoring."""
    holdout_seed: Annotated[int, Range(0, 2**63 - 1)] | None = None
    """Draw one holdout for all repeats from this seed. Unset, each repeat draws its own."""
    order: Literal["shuffled", "given"] = "shuffled"
    """The order in which each epoch presents the rows."""

    @model_validator(mode="before")
    @classmethod
    def _directions_stay_as_they_are(cls, given: Any) -> Any:
        cosine = isinstance(given, Mapping) and given.get("distance") == "cosine"
        return {"scale": "none", **given} if cosine else given

    def read(self) -> Table:
        raise NotImplementedError

    def open(self, test_signals: int, threads: int) -> Callable[[int], Source]:
        return self.open_table(self.read(), threads)

    def open_table(self, table: Table, threads: int) -> Callable[[int], Source]:
        """Open what `read` returned, perhaps in another process."""
        logged, bent = (self._marks(key, table.columns) for key in ("log", "arcsinh"))
        if (logged & bent).any():
            raise BadOption("arcsinh", "a column takes either `log` or `arcsinh`, not both")
        if self.given("cofactor") and self.cofactor != 1 and not bent.any():
            raise BadOption("cofactor", "applies only to the columns that `arcsinh` names")
        transforms = replace(
            Scaling.none(len(table.columns)),
            logged=logged if logged.any() else None,
            cofactors=bent * self.cofactor if bent.any() else None,
            cosine=self.distance == "cosine",
        )
        shuffled = self.order == "shuffled"
        holdout = self.holdout, self.holdout_seed
        return Population(table, transforms, self.scale, *holdout, shuffled, threads).source

    def _marks(self, key: str, columns: list[str]) -> Array:
        given = getattr(self, key)
        if isinstance(given, bool):
            return np.full(len(columns), given)
        finder = Finder(columns)
        return np.isin(columns, [finder.need(name, key, "the signal") for name in given])
