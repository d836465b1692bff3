import numpy as np
import pytest
from stepwise import trained_in_pieces, training_of

import somsim

ROWS = np.random.default_rng(0).random((400, 3))


def naive(weights, signals, masses, rate, reach, max_age):
    ages = {}
    for t, (signal, mass) in enumerate(zip(signals, masses, strict=True)):
        if mass == 0 or np.isnan(signal).all():
            continue
        e, lam, limit = (a * (b / a) ** (t / len(signals)) for a, b in (rate, reach, max_age))
        steps = np.nan_to_num(signal - weights)
        order = (steps**2).sum(axis=1).argsort(kind="stable")
        weights = weights + (1 - (1 - e * np.exp(-order.argsort() / lam)) ** mass)[:, None] * steps
        ages = {edge: age + (order[0] in edge) for edge, age in ages.items()}
        ages[tuple(sorted(order[:2]))] = 0
        ages = {edge: age for edge, age in ages.items() if age <= limit or order[0] not in edge}
    return weights, sorted(map(list, ages))


@pytest.mark.parametrize(("units", "reach"), [(5, 2), (300, 0.3), (300, 3), (300, 100)])
def test_one_step_moves_each_unit_by_its_rank_and_joins_the_two_nearest(units, reach):
    training = training_of(ROWS, "neural_gas", units=units, signals=1, rate=0.4, reach=reach)
    before, [signal] = training.network().weights, training.source.signals(0, 1).signals
    order = np.linalg.norm(signal - before, axis=1).argsort()
    net = trained_in_pieces(training)
    expected = before + 0.4 * np.exp(-order.argsort() / reach)[:, None] * (signal - before)
    assert net.weights == pytest.approx(expected, abs=1e-6)
    assert net.edges.tolist() == [sorted(order[:2])]


def test_a_run_with_gaps_and_row_weights_follows_the_naive_rule():
    rng = np.random.default_rng(1)
    rows = np.where(rng.random(ROWS.shape) < 0.2, np.nan, ROWS)
    course = {"rate": (0.5, 0.05), "reach": (4, 0.1), "max_age": (2.5, 6.5)}
    table = np.column_stack([rows, rng.integers(0, 3, len(rows))])
    training = training_of(table, "neural_gas", row_weights="x4", units=40, signals=500, **course)
    block = training.source.signals(0, 500)
    masses = block.row_weights / table[:, 3].mean()
    weights, edges = naive(training.network().weights, block.signals, masses, **course)
    net = trained_in_pieces(training, [100])
    assert net.weights == pytest.approx(weights, abs=1e-5)
    assert net.edges.tolist() == edges


def test_the_edges_find_two_separate_clusters_however_many_they_become():
    rng = np.random.default_rng(2)
    rows = rng.random((6000, 5)) + 5 * (np.arange(6000) % 2)[:, None]
    net = somsim.fit(rows, "neural_gas", seed=1, units=500, signals=40_000)
    assert len(net.edges) > 2048 and net.measure("components", rows) == 2
    assert net.measure("topographic_error", rows) < 0.05
