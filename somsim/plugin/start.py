"""The `init` option: where the units of a fixed layout start."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, ValidationInfo

from somsim.arrays import Array, matrix
from somsim.errors import suggestion
from somsim.network.file import load_network
from somsim.network.layout import Layout
from somsim.network.network import Network
from somsim.options import BadOption, beside_scenario
from somsim.plugin.setup import Setup
from somsim.signals.reading.names import listing

_NAMED = ("sample", "pca", "uniform")


@dataclass(eq=False)
class _Given:
    """Weights from Python, with the names of their columns if they had any."""

    weights: Array
    columns: list[str]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.weights.shape

    def tolist(self) -> Any:
        return self.weights.tolist()

    def checked(self, columns: list[str] | None) -> Array:
        # A saved scenario holds only the numbers, so they are not reordered as a file's are.
        if columns and columns != self.columns and sorted(columns) == sorted(self.columns):
            raise BadOption("init", f"has its columns in another order than {listing(columns)}")
        return self.weights


def _validate(value: Any, info: ValidationInfo) -> Any:
    if value is None or isinstance(value, _Given) or (isinstance(value, str) and value in _NAMED):
        return value
    if isinstance(value, str | Path):
        path = beside_scenario(Path(value), info)
        if not path.is_file():
            raise ValueError(
                f"{str(value)!r} is no start and no file. {suggestion(str(value), _NAMED)}"
            )
        return path
    weights = np.array(value.weights if isinstance(value, Network) else value, np.float64)
    weights = matrix(weights.reshape(-1, weights.shape[-1]) if weights.ndim > 2 else weights, "it")
    if not np.isfinite(weights).all():
        raise ValueError("the weights must be finite")
    columns = getattr(value, "columns", None)
    return weights if columns is None else _Given(weights, list(map(str, columns)))


Start = Annotated[Any, AfterValidator(_validate)]
""""sample", "pca", "uniform", a network file, or weights in the data's own units."""


def starting_weights(init: Any, layout: Layout, setup: Setup) -> Array:
    """Return the weights that a `Start` option describes, in the training space."""
    if isinstance(init, str):
        if init == "sample":
            return setup.sample(layout.size)
        if init == "pca":
            return _principal_plane(layout, setup)
        moments = setup.rows.moments
        return setup.rng("start").uniform(moments.low, moments.high, (layout.size, setup.dim))
    init = load_network(init) if isinstance(init, Path) else init
    init = init.checked(setup.columns) if isinstance(init, _Given) else init
    if isinstance(init, Network) and (stored := init.layout.grid) and layout.grid:
        shape = list(stored.shape)
        if min(shape) > 1 and shape != list(layout.grid.shape) == shape[::-1]:
            raise BadOption(
                "init",
                f"is a map of the shape {shape}, whose units would lose their neighbours on "
                f"{shape[::-1]}. Set topology.shape = {shape}: rows first, then columns.",
            )
    weights = _stored(init, setup) if isinstance(init, Network) else init
    if weights.shape != (layout.size, setup.dim):
        raise BadOption(
            "init",
            f"holds {len(weights)} units of {weights.shape[1]} columns, but the network needs "
            f"{layout.size} of {setup.dim}. Give a topology of the same size.",
        )
    return np.array(setup.scaling.apply(weights), np.float64, order="C")


def _stored(net: Network, setup: Setup) -> Array:
    """Return a saved network's weights with the columns in the data's order."""
    if net.columns is None or setup.columns is None:
        return net.weights
    if sorted(net.columns) != sorted(setup.columns):
        odd = sorted(set(net.columns) ^ set(setup.columns))
        raise BadOption("init", f"the network and the data differ in the columns {odd[:5]}")
    place = {name: index for index, name in enumerate(net.columns)}
    return net.weights[:, [place[name] for name in setup.columns]]


def _principal_plane(layout: Layout, setup: Setup) -> Array:
    """Lay the units along the principal axes, with the data's own centre and spread."""
    coordinates = _coordinates(layout)
    # Two axes are what a map's default shape has asked for already.
    spreads, axes = setup.rows.principal_axes(max(2, len(coordinates)))
    weights = np.tile(setup.rows.moments.mean, (layout.size, 1))
    for along, spread, axis in zip(coordinates, spreads, axes, strict=False):
        weights += np.outer((along - along.mean()) / along.std() * spread, axis)
    return weights


def _coordinates(layout: Layout) -> list[Array]:
    """Return coordinates of the units, the longest extent first. A wrapped axis is a circle."""
    grid = layout.grid
    found: list[Array] = []
    if grid is None:
        # The hops from units that lie far apart stand in for a graph's axes.
        nearest = np.nan_to_num(layout.distances([0])[0], posinf=0)
        for _ in range(2):
            found.append(np.nan_to_num(layout.distances([nearest.argmax()])[0], posinf=0))
            nearest = np.minimum(nearest, found[-1])
    else:
        for axis in np.argsort([-side for side in grid.shape], kind="stable"):
            cells, period = grid.cells[:, axis], grid.periods[axis]
            if grid.shape[axis] > 2 and period:
                found += [np.cos(2 * np.pi * cells / period), np.sin(2 * np.pi * cells / period)]
            elif grid.shape[axis] > 1:
                found.append(cells)
    return [along for along in found if along.std() > 0]
