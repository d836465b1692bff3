"""Each search strategy against brute force, bit for bit."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from brute_force import PLACINGS, SHAPES, awkward, check, looked_up, pivoted, pruned, swept
from hypothesis import given, settings
from hypothesis import strategies as st

from somsim.kernels.frame import frame
from somsim.kernels.pivots import pivot_and_sweep, pivots
from somsim.kernels.projection import projection
from somsim.kernels.pruning import prune_and_sweep
from somsim.kernels.vectors import LANES

PLACES = st.sampled_from([1, 2])
EITHER = st.sampled_from([np.float32, np.float64])


def cases(rows, units, dims, dtypes=EITHER):
    return st.builds(
        awkward,
        st.integers(0, 2**32),
        rows,
        units,
        dims,
        st.sampled_from(SHAPES),
        st.sampled_from(PLACINGS),
        st.sampled_from([0, 0, 0, 0.02, 0.6]),
        dtypes,
    )


@settings(max_examples=200)
@given(cases(st.integers(1, 70), st.integers(1, 70), st.integers(1, 40)), PLACES)
def test_the_sweep_equals_brute_force(case, places):
    check(swept, *case, places)


@settings(max_examples=80)
@given(cases(st.integers(200, 900), st.integers(1, 120), st.integers(1, 40)), PLACES)
def test_pruning_equals_brute_force(case, places):
    check(pruned, *case, places)


@given(cases(st.integers(30, 200), st.integers(1, 60), st.integers(97, 128)), PLACES)
def test_screening_equals_brute_force(case, places):
    check(pruned, *case, places)


@settings(max_examples=120)
@given(cases(st.integers(1, 500), st.integers(1, 200), st.integers(1, 3), st.just(np.float64)))
def test_cells_equal_brute_force(case):
    check(looked_up, *case, 1)


@pytest.mark.parametrize("dim", [1, 2, 3])
def test_cells_serve_nearly_all_ordinary_rows(dim):
    assert len(check(looked_up, *awkward(1, 2000, 150, dim), 1)) > 1900


@pytest.mark.parametrize("shape", ["clusters", "sheet"])
@pytest.mark.parametrize("dim", [2, 16, 200])
def test_pruning_leaves_little_work_where_there_is_structure(shape, dim):
    signals, weights = awkward(1, 4000, 400, dim, shape)
    made, places = frame(weights), np.empty((1, 4000), np.int64)
    _, pairs, left = prune_and_sweep(signals, made, projection(made), places, np.empty((1, 0)))
    assert pairs < 0.4 * 4000 * 400
    assert len(left) == 0


@settings(max_examples=120)
@given(cases(st.integers(1, 300), st.integers(1, 150), st.integers(1, 40)), PLACES)
def test_pivots_equal_brute_force(case, places):
    check(pivoted, *case, places)


def test_pivots_leave_little_work_whatever_the_gaps():
    signals, weights = awkward(1, 4000, 900, 16, gaps=0.2)
    made, places = frame(weights), (np.empty((1, 4000), np.int64), np.empty((1, 0)))
    pairs = pivot_and_sweep(signals, np.arange(4000), made, pivots(made), *places)[1]
    assert pairs < 0.5 * 4000 * 900


GENERIC = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma"}
OTHER_TARGET = """
from brute_force import *
from somsim.kernels.vectors import LANES

for seed in range(63):
    dim = [1, 3, 7, 8, 9, 17, 33, 100, 2][seed % 9]
    placing, gaps = PLACINGS[seed % len(PLACINGS)], 0.2 * (seed % 5 == 0)
    case = awkward(seed, 301, 1 + seed, dim, SHAPES[seed % len(SHAPES)], placing, gaps)
    check(swept, *case, 1 + seed % 2)
    check(pruned, *case, 2 - seed % 2)
    check(pivoted, *case, 1 + seed // 5 % 2)
    if dim == 2:
        check(looked_up, *case, 1)
print(LANES)
"""


@pytest.mark.parametrize(
    ("target", "lanes"),
    [
        (GENERIC, 4),
        (AVX2, 8) if LANES == 16 else ({"SOMSIM_LANES": "16"}, 16),
    ],
)
def test_the_strategies_are_exact_for_other_processors(target, lanes, cache):
    ended = subprocess.run(
        [sys.executable, "-c", OTHER_TARGET],
        cwd=Path(__file__).parents[1],
        env=os.environ | target | {"NUMBA_CACHE_DIR": str(cache.mkdir(f"lanes-{lanes}"))},
        capture_output=True,
        text=True,
    )
    assert ended.stdout.split() == [str(lanes)], ended.stderr
