"""Growing Cell Structures, looked at after every insertion and every removal."""

import itertools
from collections import Counter

import networkx as nx
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from stepwise import training_of

INTERVAL = 100


def stages(seed, **options):
    """A unit is inserted at the first signal of an interval, and removed at the last."""
    rng = np.random.default_rng(seed)
    clusters = rng.random((5, 3))[rng.integers(5, size=2000)] + rng.normal(0, 0.02, (2000, 3))
    training = training_of(clusters, "gcs", seed, interval=INTERVAL, **options)
    for steps in itertools.cycle([1, INTERVAL - 1]):
        if training.finished:
            return
        training.advance(steps)
        yield training.network()


def faces(net, corners):
    simplices = net.arrays["simplices"].tolist()
    return Counter(face for s in simplices for face in itertools.combinations(sorted(s), corners))


def test_only_whole_simplices_remain_after_every_insertion_and_removal():
    removals = Counter()

    @settings(max_examples=10)
    @given(st.integers(0, 999), st.integers(1, 3), st.sampled_from(["signals", "error"]))
    def grow(seed, k, resource):
        size = 0
        for net in stages(seed, k=k, resource=resource, units=30):
            assert net.check()["simplices"].verdict == "ok"
            assert net.arrays["simplices"].shape[1] == k + 1
            assert min(degree for _, degree in net.graph.degree) >= k
            assert max(faces(net, k).values()) <= 2
            assert k != 2 or nx.is_planar(net.graph)
            removals[k] += len(net.graph) < size
            size = len(net.graph)

    grow()
    assert all(removals[k] for k in (1, 2, 3))


@settings(max_examples=8)
@given(st.integers(0, 999), st.integers(1, 3), st.booleans())
def test_without_removal_the_network_stays_one_ball_or_one_sphere(seed, k, closed):
    for net in stages(seed, k=k, closed=closed, removal=0, units=20):
        assert nx.is_connected(net.graph)
        euler = sum((-1) ** d * len(faces(net, d + 1)) for d in range(k + 1))
        assert euler == 1 + closed * (-1) ** k
        assert (set(faces(net, k).values()) == {2}) == closed
