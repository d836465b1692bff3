"""The naive twin of the winner search, and awkward cases on which to compare the two."""

import numpy as np

from somsim.arrays import matrix
from somsim.kernels.cells import cells_for, look_up
from somsim.kernels.frame import frame
from somsim.kernels.pivots import pivot_and_sweep, pivots
from somsim.kernels.projection import projection
from somsim.kernels.pruning import prune_and_sweep
from somsim.kernels.sweep import room_for, sweep

SHAPES = ["clusters", "sheet", "decimals", "duplicates", "skewed", "mirrored", "outliers"]
PLACINGS = [(0, 1), (1e9, 1), (-3e4, 1e-2), (0, 1e-30), (0, 1e30), (1e30, 1e25)]


def brute_force(signals, weights):
    """Return the first and second winners and their errors, as two rows of each."""
    signals = np.asarray(signals, np.float64)
    errors = np.stack([np.nansum((signals - weight) ** 2, axis=1) for weight in weights], axis=1)
    units = np.argsort(errors, axis=1, kind="stable")[:, :2]
    errors = np.take_along_axis(errors, units, axis=1)
    if len(weights) == 1:
        units, errors = np.c_[units, units - 1], np.c_[errors, errors * np.nan]
    empty = np.isnan(signals).all(axis=1)
    units[empty], errors[empty] = -1, np.nan
    return units.T, errors.T


def awkward(seed, rows, units, dim, shape="clusters", placing=(0, 1), gaps=0.0, dtype=np.float64):
    """Return signals and weights of the named shape, at an offset and a scale."""
    random = np.random.default_rng(seed)
    count = rows + units
    points = random.random((5, dim))[random.integers(5, size=count)]
    points += 0.03 * random.normal(size=(count, dim))
    if shape == "sheet":  # a map that has shrunk to a small flat patch
        points[rows:] = 0.5 + 0.01 * random.normal(size=(units, 2)) @ random.normal(size=(2, dim))
    elif shape == "decimals":  # ties, which rounding breaks one way or the other
        points = points.round(1)
    elif shape == "duplicates":
        points = points[random.integers(1 + units // 3, size=count)]
    elif shape == "skewed":
        points = np.exp(3 * random.normal(size=(count, 1))) * points
    elif shape == "mirrored":  # signals within float32's rounding of halfway between two units
        first = random.integers(units, size=rows)
        other = brute_force(points[rows:], points[rows:])[0][1]
        share = 0.5 + 1e-8 * random.normal(size=(rows, 1))
        points[:rows] = share * points[rows + first] + (1 - share) * points[rows + other[first]]
    elif shape == "outliers":
        points[random.integers(rows, size=4)] *= [[1e4], [1e9], [-1e17], [1e25]]
        points[-1] *= 10.0 ** random.integers(8)
    points = placing[0] + placing[1] * points
    signals = points[:rows].clip(-1e38, 1e38).astype(dtype)
    signals[random.random(signals.shape) < gaps] = np.nan
    return matrix(signals), points[rows:].copy()


def swept(signals, weights, units, errors):
    made, rows = frame(weights), np.arange(len(signals))
    room = room_for(*weights.shape)
    sweep(signals, rows, made, made.everyone, len(weights), room, units, errors)
    return rows


def pruned(signals, weights, units, errors):
    made = frame(weights)
    left = prune_and_sweep(signals, made, projection(made), units, errors)[2]
    return np.delete(np.arange(len(signals)), left)


def pivoted(signals, weights, units, errors):
    made, rows = frame(weights), np.arange(len(signals))
    pivot_and_sweep(signals, rows, made, pivots(made), units, errors)
    return rows


def looked_up(signals, weights, units, errors):
    rows = np.arange(len(signals))
    if not (cells := cells_for(signals, weights, 4 * len(weights))):
        return rows[:0]
    left = np.empty_like(rows)
    count = look_up(signals, weights, cells, np.empty(signals.shape[1]), units, errors, left)
    return np.delete(rows, left[:count])


def check(strategy, signals, weights, places):
    """Compare with brute force on the rows that a strategy says it served, and return those."""
    units, errors = np.full((places, len(signals)), -7), np.zeros((places, len(signals)))
    served = strategy(signals, weights, units, errors)
    right_units, right_errors = brute_force(signals[served], weights)
    np.testing.assert_array_equal(units[:, served], right_units[:places])
    np.testing.assert_array_equal(errors[:, served], right_errors[:places])
    return served
