"""Whole passes over rows, as models and users make them."""

import pickle
import threading
import tracemalloc

import numpy as np
import pytest
from brute_force import PLACINGS, awkward, brute_force
from hypothesis import given
from hypothesis import strategies as st

import somsim
from somsim.errors import SomsimError
from somsim.kernels.search import Search
from somsim.kernels.threads import in_order
from somsim.signals.passes import Pass, match, unit_sums
from somsim.signals.rows import Rows, leaf_size

# Rows, units and columns that lead to direct measuring, the sweep, cells, pruning and screening.
SIZES = [(3, 40, 9), (200, 9, 4), (40_000, 200, 2), (6000, 300, 16), (1500, 150, 300)]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(("shape", "gaps"), [("clusters", 0), ("skewed", 0.01)])
def test_winners_equal_brute_force_whatever_strategy_serves(size, shape, gaps):
    signals, weights = awkward(0, *size, shape, (1e9, 1), gaps)
    some = slice(None, None, 1 + size[0] // 2000)
    units, errors = brute_force(signals[some], weights)
    assert np.array_equal(somsim.winners(signals, weights, threads=3)[some], units[0])
    found = match(Rows(signals, threads=2), weights, second=True)
    assert np.array_equal([found.winners[some], found.runners_up[some]], units)
    np.testing.assert_allclose([found.errors[some], found.runner_up_errors[some]], errors, 1e-14)


@pytest.mark.parametrize("size", SIZES)
def test_an_infinite_value_is_refused(size):
    signals, weights = awkward(0, *size)
    signals = signals.copy()
    signals[-2, -1] = -np.inf
    with pytest.raises(SomsimError, match="infinite"):
        somsim.winners(signals, weights)


@pytest.mark.parametrize("rows", [2, 50])
@pytest.mark.parametrize("units", [1, 3])
def test_a_row_with_no_values_has_no_winner(rows, units):
    signals = np.ones((rows, 2))
    signals[1] = np.nan
    found = match(Rows(signals), np.zeros((units, 2)))
    assert found.winners.tolist() == [0, -1] + [0] * (rows - 2)
    assert np.isnan(found.errors).tolist() == [False, True] + [False] * (rows - 2)


def test_no_rows_have_no_winners():
    assert somsim.winners(np.empty((0, 2)), [[1, 2]]).shape == (0,)


@pytest.mark.parametrize("weights", [[[0, np.nan]], [[np.inf, 0]], [[1, 2, 3]], np.empty((0, 2))])
def test_unusable_weights_are_refused(weights):
    with pytest.raises(SomsimError, match="weights"):
        somsim.winners([[1, 2]], weights)


@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_winners_are_exact_at_the_ends_of_float64(scale):
    signals, weights = awkward(0, 99, 30, 3, placing=(0, scale))
    assert np.array_equal(somsim.winners(signals, weights), brute_force(signals, weights)[0][0])


@given(
    st.integers(0, 2**32),
    st.tuples(st.integers(1, 80), st.integers(1, 12), st.integers(1, 20)),
    st.sampled_from(PLACINGS[:3]),
    st.sampled_from([0, 0.3]),
    st.sampled_from([np.float32, np.float64]),
    st.booleans(),
)
def test_sums_equal_their_definitions(seed, size, placing, gaps, dtype, weighted):
    signals, weights = awkward(seed, *size, "clusters", placing, gaps, dtype)
    random = np.random.default_rng(seed)
    directions = random.normal(size=weights.shape)
    masses = random.integers(4, size=size[0]) if weighted else None
    sums = unit_sums(Rows(signals, masses), Pass(weights, utility=True, directions=directions))

    (winners, _), errors = brute_force(signals, weights)
    errors = np.nan_to_num([errors[0], errors[1] - errors[0]])
    shares = (winners == np.arange(len(weights))[:, None]) * (masses if weighted else 1.0)
    steps = np.nan_to_num(signals - weights[winners])
    scatter = steps * (steps * directions[winners]).sum(axis=1, keepdims=True)
    assert np.array_equal(sums.counts, shares.sum(axis=1))
    assert (sums.observed == shares @ (signals == signals)).all()
    np.testing.assert_allclose(sums.sums, shares @ np.nan_to_num(signals), 1e-11)
    np.testing.assert_allclose([sums.errors, sums.utility], errors @ shares.T, 1e-11)
    np.testing.assert_allclose(sums.scatter, shares @ scatter, 0, 1e-11 * abs(scatter).max())


def test_sums_do_not_depend_on_the_threads():
    signals, weights = awkward(0, 2 * leaf_size(2) + 5000, 200, 2)
    signals = signals.copy()
    signals[-1, 0] = np.nan  # so that only the last leaf has a gap
    alone, *others = (unit_sums(Rows(signals, threads=n), Pass(weights)) for n in (1, 2, 5))
    assert alone.observed.sum(axis=0).tolist() == [len(signals) - 1, len(signals)]
    for other in others:
        assert all(map(np.array_equal, alone, other))


def test_a_search_can_be_sent_to_another_process():
    signals, weights = awkward(0, *SIZES[3])
    search = Search(weights, *signals.shape, second=False, measure=True)
    assert all(map(np.array_equal, pickle.loads(pickle.dumps(search))(signals), search(signals)))


def test_memory_follows_rows_plus_units():
    signals, weights = awkward(0, 20_000, 20_000, 16)
    somsim.winners(signals[:2000], weights)
    tracemalloc.start()
    somsim.winners(signals, weights, threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * (signals.nbytes + weights.nbytes)


def test_nested_work_keeps_its_order_and_shares_the_threads():
    used = set()

    def square(number):
        used.add(threading.get_ident())
        return np.full(20_000, number).sum() // 20_000 * number

    def squares(first):
        return list(in_order(square, range(first, first + 10), 3))

    found = np.ravel(list(in_order(squares, range(0, 300, 10), 3)))
    assert np.array_equal(found, np.arange(300) ** 2)
    assert len(used) <= 3


def test_an_error_on_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(in_order(lambda number: 1 / (number - 17), range(40), 2))
