"""Smoothing by convolution against the units x units table that it avoids."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from somsim.network.smoothing import smooth
from somsim.plugin import Topology

SIDES = st.integers(3, 14)
EVEN = st.sampled_from([4, 6, 12])


def shaped(kind, *sides, **options):
    return st.tuples(*sides).map(lambda shape: {"kind": kind, "shape": list(shape), **options})


TOPOLOGIES = st.one_of(
    shaped("chain", st.integers(1, 90)),
    shaped("ring", st.integers(3, 90)),
    shaped("lattice", st.integers(1, 9), st.integers(1, 9), st.integers(1, 3)),
    shaped("cylinder", SIDES, SIDES),
    shaped("torus", SIDES, SIDES),
    shaped("hex", SIDES, SIDES),
    shaped("hex", EVEN, SIDES, wrap=True),
)


@settings(max_examples=120)
@given(TOPOLOGIES, st.sampled_from([0.05, 0.4, 1, 2.5, 40]), st.sampled_from([1, 3, 17, 32, 45]))
def test_smoothing_equals_the_product_with_the_table(topology, sigma, columns):
    layout = Topology.parse(topology).layout()
    values = np.random.default_rng(0).random((layout.size, columns))
    distances = layout.distances(np.arange(layout.size))
    gaussian = np.exp(-0.5 * (distances / sigma) ** 2)
    np.testing.assert_allclose(smooth(layout, "gaussian", sigma, values), gaussian @ values, 1e-12)
    np.testing.assert_allclose(
        smooth(layout, "bubble", sigma, values), (distances <= sigma) @ values, 1e-12
    )
