import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from somsim.kernels import Codebook, codebook, kernel

NEAREST, NEAREST_TWO, ALL_ERRORS, MOVE, MOVE_ALL, ADD, REMOVE = range(7)


@kernel(allocates=False)
def operate(book, operation, signal, a, b, rate, per_unit):
    """Every operation behind one signature, so that there is one kernel to compile."""
    if operation == NEAREST_TWO:
        return codebook.nearest_two(book, signal)
    unit, error = -1, 0.0
    if operation == NEAREST:
        unit, error = codebook.nearest(book, signal)
    elif operation == ALL_ERRORS:
        codebook.all_errors(book, signal, per_unit)
    elif operation == MOVE:
        codebook.move(book, a, rate)
    elif operation == MOVE_ALL:
        codebook.move_all(book, per_unit)
    elif operation == ADD:
        unit, error = codebook.add(book, a, b, rate), codebook.squared_distance(book, a, b)
    else:
        codebook.remove(book, a)
    return unit, error, codebook.size(book), 0.0


def do(book, operation, signal=(), a=0, b=0, rate=0.0, per_unit=None):
    per_unit = book.per_unit() if per_unit is None else per_unit
    return operate(book, operation, np.array(signal, float), int(a), int(b), rate, per_unit)


def errors_of(weights, signal):
    return np.nansum((weights - signal) ** 2, axis=1)


@given(
    units=st.sampled_from([2, 15, 16, 17, 100, 600, 3500]),
    dim=st.sampled_from([1, 2, 3, 17]),
    frame=st.sampled_from([(0, 1), (1e9, 1), (0, 2.0**-100), (0, 2.0**100)]),
    seed=st.integers(0, 999),
)
def test_searches_equal_brute_force_while_units_move_come_and_go(units, dim, frame, seed):
    # Small whole numbers and rates of 0, 1 and 2 keep float32 exact, and make ties common.
    rng, (offset, scale) = np.random.default_rng(seed), frame
    start = offset + scale * rng.integers(0, 30, (units, dim))
    book, twin = Codebook.of(start, capacity=units + 40), np.full((units + 40, dim), np.nan)
    twin[:units] = start
    for step in range(220):
        alive = np.flatnonzero(~np.isnan(twin[:, 0]))
        signal = offset + scale * rng.integers(-5, 35, dim).astype(float)
        signal[rng.random(dim) < 0.1] = np.nan
        errors = errors_of(twin[alive], signal)
        first, second = np.argsort(errors, kind="stable")[:2]
        expected = alive[first], errors[first], alive[second], errors[second]
        assert do(book, NEAREST, signal)[:2] == expected[:2]
        assert do(book, NEAREST_TWO, signal) == expected
        a, b = rng.choice(alive, 2, replace=False)
        if step == 150:
            rates = book.per_unit()
            rates[alive] = rng.random(len(alive)) < 0.1
            do(book, MOVE_ALL, per_unit=rates)
            twin += rates[: len(twin), None] * np.nan_to_num(signal - twin)
        elif (choice := rng.random()) < 0.5:
            do(book, MOVE, a=a, rate=1.0)
            twin[a] += np.nan_to_num(signal - twin[a])
        elif choice < 0.85:
            new, apart, _, _ = do(book, ADD, a=a, b=b, rate=1.0)
            assert (new < 0) == (len(alive) == len(twin))
            assert apart == errors_of(twin[[a]], twin[b])[0]
            if new >= 0:
                assert new not in alive
                twin[new] = twin[b]
        elif len(alive) > 2:
            assert do(book, REMOVE, a=a)[2] == len(alive) - 1
            twin[a] = np.nan
    assert np.array_equal(book.units, np.flatnonzero(~np.isnan(twin[:, 0])))
    assert np.array_equal(book.weights, twin[book.units])


def test_a_large_codebook_is_searched_through_its_tree_with_the_result_of_a_sweep():
    rng = np.random.default_rng(0)
    book = Codebook.of(rng.lognormal(size=(20_000, 2)))
    errors = book.per_unit()
    for signal in rng.lognormal(size=(300, 2)):
        do(book, ALL_ERRORS, signal, per_unit=errors)
        winner, _, runner_up, _ = do(book, NEAREST_TWO, signal)
        assert winner == errors.argmin()
        assert errors[runner_up] == np.partition(errors, 1)[1]
        do(book, MOVE, a=rng.integers(20_000), rate=0.7)
    assert book.tree.shape.any()


def test_a_move_goes_its_share_of_the_way_and_leaves_gaps_alone():
    book = Codebook.of([[0.0, 0.0], [8.0, 4.0]])
    assert do(book, NEAREST, [np.nan, 12.0])[:2] == (1, 64.0)
    do(book, MOVE, a=1, rate=0.25)
    do(book, ADD, a=0, b=1, rate=0.5)
    assert book.weights.tolist() == [[0, 0], [8, 6]]


def test_a_new_unit_lies_its_share_of_the_way_between_two():
    book = Codebook.of([[0.0, 0.0], [8.0, 4.0]], capacity=3)
    assert do(book, ADD, a=0, b=1, rate=0.25)[0] == 2
    assert book.weights[2].tolist() == [2, 1]


def test_a_lone_unit_has_no_runner_up():
    assert do(Codebook.of([[1.0]]), NEAREST_TWO, [3.0]) == (0, 4.0, -1, np.inf)


def test_an_outlier_in_the_sample_does_not_blur_the_other_signals():
    weights = 1e9 + np.arange(10.0)[:, None] / 1024
    book = Codebook.of(weights, np.vstack([weights, [[1e17]]]))
    assert [do(book, NEAREST, weight)[0] for weight in weights] == list(range(10))


def test_a_signal_far_beyond_the_sample_leaves_the_weights_finite():
    book = Codebook.of([[0.0], [1.0]])
    do(book, MOVE, a=do(book, NEAREST, [1e100])[0], rate=0.5)
    assert np.isfinite(book.weights).all()


def test_an_operation_called_from_python_says_where_it_belongs():
    with pytest.raises(TypeError, match="only be called from a kernel"):
        codebook.nearest(Codebook.of([[0.0]]), np.zeros(1))
