import numpy as np
import pytest
from stepwise import trained_in_pieces, training_of

import somsim

ROWS = np.random.default_rng(0).random((2000, 2))


def test_one_step_moves_each_unit_by_the_gaussian_of_its_grid_distance():
    training = training_of(ROWS, "growing_grid", rate=0.3, sigma=0.8)
    before, [signal] = training.network().weights, training.source.signals(0, 1).signals
    cells = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    squares = ((cells - cells[np.linalg.norm(signal - before, axis=1).argmin()]) ** 2).sum(axis=1)
    training.advance(1)
    expected = before + 0.3 * np.exp(-squares / (2 * 0.8**2))[:, None] * (signal - before)
    assert training.network().weights == pytest.approx(expected, abs=1e-6)


def test_a_run_follows_the_naive_rule():
    training = training_of(ROWS, "growing_grid", units=20, interval=5, tuning=8, rate=[0.2, 0.02])
    grid = training.network().weights.reshape(2, 2, 2)
    signals = iter(training.source.signals(0, 2000).signals)
    while True:
        size, cells = grid[..., 0].size, np.indices(grid.shape[:2]).transpose(1, 2, 0)
        wins = np.zeros(grid.shape[:2])
        for t in range(size * (5 if size < 20 else 8)):
            steps = next(signals) - grid
            winner = np.unravel_index((steps**2).sum(axis=2).argmin(), wins.shape)
            rate = 0.2 if size < 20 else 0.2 * 0.1 ** (t / (8 * size))
            grid = grid + rate * np.exp(-((cells - winner) ** 2).sum(2) / 0.98)[..., None] * steps
            wins[winner] += 1
        if size >= 20:
            break
        q = np.unravel_index(wins.argmax(), wins.shape)
        beside = map(tuple, np.argwhere(abs(cells - q).sum(axis=2) == 1))
        f = max(beside, key=lambda cell: np.linalg.norm(grid[cell] - grid[q]))
        axis = 0 if f[0] != q[0] else 1
        lines = list(grid.swapaxes(0, axis))
        lines.insert(max(f[axis], q[axis]), (lines[f[axis]] + lines[q[axis]]) / 2)
        grid = np.array(lines).swapaxes(0, axis)
    net = trained_in_pieces(training, [33])
    assert net.layout.grid.shape == grid.shape[:2]
    assert net.weights == pytest.approx(grid.reshape(-1, 2), abs=1e-5)


@pytest.mark.parametrize("aspect", [1, 9])
def test_the_grid_takes_the_shape_of_the_data(aspect):
    net = somsim.fit(ROWS * [aspect, 1], "growing_grid", seed=1, units=200)
    short, long = sorted(net.layout.grid.shape)
    assert 200 <= short * long < 200 + long
    assert long / short == pytest.approx(aspect, rel=0.35)
    assert net.measure("topographic_error", ROWS * [aspect, 1]) < 0.02
