"""The map between the data's own units and the space that is trained in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from somsim.arrays import Array, matrix
from somsim.errors import SomsimError
from somsim.kernels.scaling import shift_and_divide
from somsim.signals.statistics import Moments

Scale = Literal["standard", "range", "none"]
_WORDS = {"standard": "standardised", "range": "scaled to 0..1"}


@dataclass(frozen=True, eq=False)
class Scaling:
    """Takes a column to (transformed value - offset) / spread, then perhaps a row to length 1."""

    kind: str
    offset: Array
    spread: Array
    logged: Array | None = None
    """Marks the columns that are transformed to their natural logarithm."""
    cofactors: Array | None = None
    """Where it is above 0, the column is transformed to arcsinh(value / cofactor)."""
    cosine: bool = False
    """Between vectors of length 1, the squared distance is twice the cosine distance."""

    def __post_init__(self) -> None:
        parts = (self.offset, self.spread, self.logged, self.cofactors)
        if any(part is not None and part.shape != (len(self.offset),) for part in parts):
            raise ValueError("the parts of the scaling differ in length")

    @classmethod
    def none(cls, dim: int) -> "Scaling":
        return cls("none", np.zeros(dim), np.ones(dim))

    def fitted(self, kind: Scale, moments: Moments) -> "Scaling":
        """Return these transforms, followed by the scale that suits the transformed columns."""
        if kind == "none":
            return self
        if kind == "range":
            offset, spread = moments.low, moments.high - moments.low
        else:
            offset, spread = moments.mean, np.sqrt(moments.variance)
        return replace(self, kind=kind, offset=offset, spread=np.where(spread > 0, spread, 1.0))

    def moments(self, transformed: Moments) -> Moments:
        """Return the moments of the scaled columns, given those of the transformed ones."""
        mass, mean, squares, low, high = transformed
        mean, low, high = ((values - self.offset) / self.spread for values in (mean, low, high))
        return Moments(mass, mean, squares / self.spread / self.spread, low, high)

    @property
    def is_identity(self) -> bool:
        transforms = self.logged is not None or self.cofactors is not None
        return self.kind == "none" and not transforms and not self.cosine

    def __str__(self) -> str:
        counts = {"log": self.logged, "arcsinh": self.cofactors}
        steps = [f"{name} of {np.count_nonzero(c)}" for name, c in counts.items() if c is not None]
        steps += [] if self.kind == "none" else [_WORDS.get(self.kind, self.kind)]
        return ", ".join(steps + ["cosine distance"] * self.cosine) or "unscaled"

    def apply(self, values: Array, names: Sequence[str] | None = None) -> Array:
        """Take rows to the training space. `names` are the columns', for a message."""
        if self.is_identity:
            return values
        values = matrix(values)
        if values.shape[1] != len(self.offset):
            raise SomsimError(f"the rows have {values.shape[1]} columns, not {len(self.offset)}")
        if self.logged is not None or self.cofactors is not None:
            values = matrix(self._transformed(values, names))
        scaled = np.empty(values.shape)
        shift_and_divide(values, np.array(self.offset), np.array(self.spread), scaled)
        return _directions(scaled) if self.cosine else scaled

    def _transformed(self, values: Array, names: Sequence[str] | None) -> Array:
        values = values.astype(np.float64)
        if self.logged is not None:
            for row, column in np.argwhere((values <= 0) & self.logged)[:1]:
                raise SomsimError(
                    f"log: column {repr(names[column]) if names else column + 1} holds "
                    f"{values[row, column]:g}, which has no logarithm. `arcsinh` takes any value."
                )
            values[:, self.logged] = np.log(values.compress(self.logged, axis=1))
        if self.cofactors is not None:
            chosen = self.cofactors > 0
            values[:, chosen] = np.arcsinh(values.compress(chosen, axis=1) / self.cofactors[chosen])
        return values

    def invert(self, values: Array) -> Array:
        """Take rows back to the data's own units. Under cosine distance their length is lost."""
        if self.is_identity:
            return values
        values = values * self.spread + self.offset
        if self.logged is not None:
            values[..., self.logged] = np.exp(values[..., self.logged])
        if self.cofactors is not None:
            chosen = self.cofactors > 0
            values[..., chosen] = np.sinh(values[..., chosen]) * self.cofactors[chosen]
        return values

    def project(self, weights: Array) -> Array:
        """Return weights among which the nearest is also the nearest by the chosen distance."""
        if not self.cosine:
            return weights
        return np.nan_to_num(_directions(np.array(weights, np.float64)))


def _directions(rows: Array) -> Array:
    """Bring rows to length 1, in place. A row of zeros has no direction and becomes gaps."""
    squares = np.einsum("ij,ij->i", rows, rows)
    if (gapped := np.isnan(squares)).any():
        # The gaps are taken to be as large as the other values.
        part = rows[gapped]
        known = np.maximum((~np.isnan(part)).sum(axis=1), 1)
        squares[gapped] = np.nansum(part * part, axis=1) * (rows.shape[1] / known)
    rows /= np.where(squares > 0, np.sqrt(squares), np.nan)[:, None]
    return rows
