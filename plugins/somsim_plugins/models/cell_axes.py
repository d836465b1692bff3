"""The directions in which a unit can be split."""

from typing import Literal

import numpy as np

from somsim.plugin import Array, Sums

Direction = Literal["variance", "random", "common", "midpoint", "toward"]

SHARE_OF_THE_WAY = {"midpoint": 0.5, "toward": 0.1}
"""How far a copy goes toward the next unit."""


def random_axes(rng: np.random.Generator, count: int, dim: int) -> Array:
    axes = rng.random((count, dim)) - 0.5
    return axes / np.linalg.norm(axes, axis=1, keepdims=True)


def centred_scatter(sums: Sums, weights: Array, axes: Array) -> Array:
    """A pass takes the scatter about the weight; take away what the centroid's drift adds."""
    drift = sums.sums - sums.observed * weights
    along = (drift * axes).sum(axis=1) / np.where(sums.counts > 0, sums.counts, 1)
    return sums.scatter - drift * along[:, None]


def power_step(image: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """From scatter times axis, return better axes and the summed squared deviation along them."""
    largest = np.abs(image).max(axis=1, keepdims=True)
    axes = np.divide(image, largest, out=random_axes(rng, *image.shape), where=largest > 0)
    lengths = np.linalg.norm(axes, axis=1, keepdims=True)
    return axes / lengths, (largest * lengths)[:, 0]
