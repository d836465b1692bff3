"""Smoothing by convolution against the units x units table that it avoids."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import somsim
from somsim.network.smoothing import smooth
from somsim.plugin import Topology

SIDES = st.integers(3, 14)
EVEN = st.sampled_from([4, 6, 12])


def shaped(kind, *sides, **options):
    return st.tuples(*sides).map(lambda shape: {"kind": kind, "shape": list(shape), **options})


TOPOLOGIES = st.one_of(
    shaped("chain", st.integers(1, 200)),
    shaped("ring", st.integers(3, 400)),
    shaped("lattice", st.integers(1, 9), st.integers(1, 9), st.integers(1, 3)),
    shaped("cylinder", SIDES, SIDES),
    shaped("torus", SIDES, SIDES),
    shaped("hex", SIDES, SIDES),
    shaped("hex", EVEN, SIDES, wrap=True),
    st.integers(1, 7).map(lambda bits: {"kind": "hypercube", "dimension": bits}),
    st.lists(st.tuples(st.integers(0, 9), st.integers(10, 19)), min_size=1, max_size=25).map(
        lambda edges: {"kind": "graph", "edges": edges}
    ),
)


@settings(max_examples=120)
@given(
    TOPOLOGIES, st.sampled_from([0.05, 0.07, 0.4, 1, 2.5, 40]), st.sampled_from([1, 3, 17, 32, 45])
)
def test_smoothing_equals_the_product_with_the_table(topology, sigma, columns):
    layout = Topology.parse(topology).layout()
    values = np.random.default_rng(0).random((layout.size, columns))
    distances = layout.distances(np.arange(layout.size))
    gaussian = np.exp(-0.5 * (distances / sigma) ** 2)
    np.testing.assert_allclose(smooth(layout, "gaussian", sigma, values), gaussian @ values, 1e-12)
    np.testing.assert_allclose(
        smooth(layout, "bubble", sigma, values), (distances <= sigma) @ values, 1e-12
    )


@pytest.mark.parametrize("kind", ["chain", "ring", "torus", "hypercube"])
def test_the_default_bubble_does_not_collapse_a_batch_map(kind):
    rows = np.random.default_rng(0).random((2000, 3))
    net = somsim.fit(rows, topology={"kind": kind, "units": 64}, neighbourhood="bubble", seed=0)
    assert len(set(net.winners(rows))) > 56
