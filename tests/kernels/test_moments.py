"""Column statistics against numpy."""

import numpy as np
from brute_force import PLACINGS, awkward
from hypothesis import given
from hypothesis import strategies as st

from somsim.signals.rows import Rows

SEEDS = st.integers(0, 2**32)
DTYPES = st.sampled_from([np.float32, np.float64])


@given(
    SEEDS,
    st.integers(40, 99),
    st.integers(1, 20),
    st.sampled_from(PLACINGS),
    st.sampled_from([0, 0.2]),
    DTYPES,
)
def test_moments_equal_those_of_the_rows_repeated_by_weight(seed, rows, dim, placing, gaps, dtype):
    signals = awkward(seed, rows, 1, dim, "clusters", placing, gaps, dtype)[0]
    repeats = np.random.default_rng(seed).integers(1, 4, rows)
    moments, table = Rows(signals, repeats).moments, signals.astype(float).repeat(repeats, axis=0)
    assert np.array_equal(moments.mass, (table == table).sum(axis=0))
    assert np.array_equal([moments.low, moments.high], [np.nanmin(table, 0), np.nanmax(table, 0)])
    np.testing.assert_allclose(moments.mean, np.nanmean(table, axis=0), 1e-12)
    np.testing.assert_allclose(moments.variance, np.nanvar(table - moments.low, axis=0), 1e-5)


def test_a_constant_column_has_no_spread_at_all():
    moments = Rows(np.full((40_000, 9), 0.1)).moments
    assert (moments.mean == 0.1).all() and not moments.variance.any()


@given(SEEDS, st.sampled_from([2, 3, 9, 17, 70]), st.sampled_from([0, 0.1]), DTYPES)
def test_principal_axes_equal_the_singular_vectors(seed, dim, gaps, dtype):
    random = np.random.default_rng(seed)
    signals = 1000 + random.normal(size=(201, dim)) * (0.1 + 0.3 ** random.permutation(dim))
    signals = np.where(random.random(signals.shape) < gaps, np.nan, signals).astype(dtype)
    spreads, axes = Rows(signals).principal_axes(2)
    centred = np.nan_to_num(signals - np.nanmean(signals.astype(float), axis=0))
    _, sizes, vectors = np.linalg.svd(centred, full_matrices=False)
    np.testing.assert_allclose(
        spreads * np.isfinite(signals).sum(axis=0).max() ** 0.5, sizes[:2], 1e-6
    )
    np.testing.assert_allclose(abs(axes @ vectors[:2].T), np.eye(2), atol=1e-3)
