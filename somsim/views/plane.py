"""The two coordinates in which a network and its signals are drawn."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.errors import SomsimError, suggestion
from somsim.network.network import Network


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
        plain = net.columns is None and net.scaled_weights.shape[1] == 2
        return cls(
            lambda rows: net.scaling.invert(rows)[:, columns],
            ("", "") if plain else (x, y),
            net.scaling.is_identity,
        )

    @classmethod
    def principal(cls, rows: Array) -> "Plane":
        """Show the plane in which the rows spread most. A gap counts as the column's mean."""
        known = ~np.isnan(rows)
        centre = np.nansum(rows, axis=0, dtype=np.float64) / known.sum(axis=0).clip(1)
        centred = np.where(known, rows - centre, 0.0)
        centred /= np.abs(centred).max() or 1.0
        # Subspace iteration costs a few products, however many columns there are.
        basis = np.random.default_rng(0).normal(size=(len(centre), 8))
        for _ in range(1 if len(centre) <= 8 else 8):
            basis = np.linalg.qr(centred.T @ (centred @ basis)).Q
        along = centred @ basis
        squares, mix = np.linalg.eigh(along.T @ along)
        axes = np.column_stack([basis @ mix[:, ::-1], 0 * centre])[:, :2]
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
        shares = np.append(squares[::-1], 0).clip(0) / (np.vdot(centred, centred) or 1.0)
        x, y = (f"principal axis {n + 1} ({shares[n]:.0%} of the variance)" for n in (0, 1))
        # Unlike a matrix product, einsum wakes no threads that would compete with training.
        axes = np.ascontiguousarray(axes.T)
        return cls(
            lambda rows: np.einsum("rd,ad", np.nan_to_num(rows - centre), axes).T, (x, y), True
        )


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
