"""Column statistics and principal axes, summed in the fixed tree."""

import operator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.blas import serial_blas
from somsim.kernels.moments import column_moments, scatter_times
from somsim.kernels.wide import whole_octets

if TYPE_CHECKING:
    from somsim.signals.rows import Block, Rows


class Moments(NamedTuple):
    """Statistics of each column, over the rows that have a value in it."""

    mass: Array
    mean: Array
    squares: Array
    low: Array
    high: Array

    @property
    def variance(self) -> Array:
        return self.squares / np.where(self.mass > 0, self.mass, 1)

    @classmethod
    def of(cls, block: "Block") -> "Moments":
        dim = block.signals.shape[1]
        out = np.zeros((5, whole_octets(dim)))
        column_moments(block.signals, block.masses, out)
        return cls(*out[:, :dim])

    def merge(self, other: "Moments") -> "Moments":
        mass = self.mass + other.mass
        share = other.mass / np.where(mass > 0, mass, 1)
        with np.errstate(invalid="ignore", over="ignore"):
            step = other.mean - self.mean
            return Moments(
                mass,
                self.mean + step * share,
                self.squares + other.squares + step * step * self.mass * share,
                np.minimum(self.low, other.low),
                np.maximum(self.high, other.high),
            )


@serial_blas()
def principal_axes(rows: "Rows", count: int) -> tuple[Array, Array]:
    """Return the spreads (standard deviations) along the leading axes, and the axes as rows.

    Few columns take one pass. Many take a block Krylov iteration, so no dim x dim matrix is
    built. Axes that the data lacks are zero.
    """
    moments = rows.moments
    unit = moments.squares.max() or 1.0
    if rows.dim <= max(48, 2 * count):
        fresh = np.eye(rows.dim)
    else:
        fresh = _orthonormal(np.random.default_rng(0).normal(size=(count + 2, rows.dim)))
    basis = images = np.empty((0, rows.dim))
    for _ in range(40):
        image = rows.fold(partial(_scatter, moments.mean, fresh), operator.add) / unit
        basis, images = np.vstack([basis, fresh]), np.vstack([images, image])
        scatter, mix = np.linalg.eigh(basis @ images.T)
        scatter, mix = scatter[::-1][:count], mix.T[::-1][:count]
        axes = mix @ basis
        residual = np.linalg.norm(mix @ images - scatter[:, None] * axes, axis=1).max()
        if residual <= 1e-5 * scatter[0] or len(basis) >= rows.dim:
            break
        fresh = _orthonormal(np.vstack([basis, image]))[len(basis) :]
    # The sign of an axis is arbitrary: make its largest entry positive.
    axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
    spreads = np.sqrt(scatter.clip(0) * unit / (moments.mass.max() or 1))
    missing = count - len(axes)
    return np.pad(spreads, (0, missing)), np.pad(axes, ((0, missing), (0, 0)))


def _orthonormal(directions: Array) -> Array:
    return np.ascontiguousarray(np.linalg.qr(directions.T).Q.T)


def _scatter(mean: Array, directions: Array, block: "Block") -> Array:
    (count, dim), width = directions.shape, whole_octets(len(mean))
    centre, out = np.full(width, np.nan), np.zeros((count, width))
    # As many directions as columns are the identity, which the kernel takes as none.
    padded = np.zeros((count if count < dim else 0, width))
    centre[:dim], padded[:, :dim] = mean, directions[: len(padded)]
    scatter_times(block.signals, block.masses, centre, padded, np.empty((4, width)), out)
    return out[:, :dim]
