"""The two coordinates in which a network and its signals are drawn."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.errors import SomsimError, suggestion
from somsim.network.network import Network
from somsim.signals.rows import Rows


class Plane(NamedTuple):
    place: Callable[[Array], Array]
    """Takes rows of the training space to (rows, 2)."""
    names: tuple[str, str]
    true_shape: bool
    """Whether lengths in it are lengths in the training space."""

    @classmethod
    def of_columns(cls, net: Network, columns: Sequence[int]) -> "Plane":
        """Show two columns in their own units."""
        x, y = (net.column_names[column] for column in columns)
        plain = net.columns is None and net.dim == 2
        return cls(
            lambda rows: net.scaling.invert(rows)[:, columns],
            ("", "") if plain else (x, y),
            net.scaling.is_identity,
        )

    @classmethod
    def principal(cls, rows: Array) -> "Plane":
        """Show the plane in which the rows spread most. A gap counts as the column's mean."""
        sample = Rows(rows)
        (spreads, axes), moments = sample.principal_axes(2), sample.moments
        shares = spreads**2 * moments.mass.max() / (moments.squares.sum() or 1.0)
        x, y = (f"principal axis {n + 1} ({shares[n]:.0%} of variance)" for n in (0, 1))

        def place(points: Array) -> Array:
            # Unlike a matrix product, einsum wakes no threads that would compete with training.
            return np.einsum("rd,ad->ra", np.nan_to_num(points - moments.mean), axes)

        return cls(place, (x, y), true_shape=True)


def column_numbers(net: Network, columns: str | int | Sequence[str | int]) -> list[int]:
    """Find columns that are given by name, or by their number counted from 1."""
    names = net.column_names
    numbers = {str(j + 1): j for j in range(len(names))} | {n: j for j, n in enumerate(names)}
    wanted = [str(c) for c in ([columns] if isinstance(columns, str | int) else columns)]
    if not wanted:
        raise SomsimError("columns: name at least one")
    for column in wanted:
        if column not in numbers:
            raise SomsimError(f"the network has no column {column!r}. {suggestion(column, names)}")
    return [numbers[column] for column in wanted]
