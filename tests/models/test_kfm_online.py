import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stepwise import trained_in_pieces, training_of

import somsim

TOPOLOGIES = [
    {"kind": "chain", "shape": [1]},
    {"kind": "ring", "shape": [17]},
    {"kind": "lattice", "shape": [3, 11]},
    {"kind": "lattice", "shape": [2, 3, 4]},
    {"kind": "cylinder", "shape": [4, 5]},
    {"kind": "torus", "shape": [7, 6]},
    {"kind": "hex", "shape": [5, 7]},
    {"kind": "hex", "shape": [6, 5], "wrap": True},
    {"kind": "hypercube", "dimension": 5},
    {"kind": "graph", "edges": [[0, 1], [1, 2], [2, 3], [3, 1], [3, 4], [5, 6]]},
]


def naive(weights, layout, signals, neighbourhood, sigmas, rates):
    weights = weights.copy()
    for signal, sigma, rate in zip(signals, sigmas, rates, strict=True):
        steps = np.nan_to_num(signal - weights)
        g = layout.distances([(steps**2).sum(axis=1).argmin()])[0]
        h = g <= sigma if neighbourhood == "bubble" else np.exp(-(g**2) / (2 * sigma**2))
        weights += rate * h[:, None] * steps
    return weights


@given(
    topology=st.sampled_from(TOPOLOGIES),
    dim=st.sampled_from([1, 2, 5, 33]),
    neighbourhood=st.sampled_from(["gaussian", "bubble"]),
    schedule=st.sampled_from(["exponential", "linear"]),
    frame=st.sampled_from([(0, 1), (1e9, 1), (0, 1e-30), (0, 1e30)]),
    gaps=st.booleans(),
    seed=st.integers(0, 999),
)
def test_training_equals_the_naive_rule(topology, dim, neighbourhood, schedule, frame, gaps, seed):
    rng, (offset, scale) = np.random.default_rng(seed), frame
    data = offset + scale * rng.normal(size=(30, dim))
    if gaps:
        data[:, 1:][rng.random((30, dim - 1)) < 0.3] = np.nan
    options = {"topology": topology, "neighbourhood": neighbourhood, "schedule": schedule}
    training = training_of(
        data, "kfm", signals=40, sigma=[3, 0.5], rate=[0.3, 0.02], init="uniform", **options
    )
    start, t = training.learner.weights, np.arange(40) / 40
    if schedule == "linear":
        sigmas, rates = 3 - 2.5 * t, 0.3 - 0.28 * t
    else:
        sigmas, rates = 3 * (0.5 / 3) ** t, 0.3 * (0.02 / 0.3) ** t
    net = trained_in_pieces(training)
    signals = training.source.signals(0, 40).signals
    expected = naive(start, net.layout, signals, neighbourhood, sigmas, rates)
    np.testing.assert_allclose(net.weights, expected, rtol=0, atol=1e-5 * scale)


def one_step(**options):
    """Return how far the units of a chain go toward a signal that the first of them wins."""
    start = np.arange(1.0, 5)[:, None]
    chain = {"kind": "chain", "shape": [4]}
    net = somsim.fit([[0.0]], topology=chain, init=start, signals=1, rate=0.5, **options)
    return 1 - (net.weights / start).ravel()


def test_one_step_follows_the_gaussian_formula():
    expected = 0.5 * np.exp(-np.array([0, 1, 4, 9]) / 8)
    np.testing.assert_allclose(one_step(sigma=2), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("neighbourhood", "sigma", "moved"),
    [("bubble", 2, 3), ("bubble", 2 - 1e-12, 2), ("bubble", 0, 1), ("gaussian", 0, 1)],
)
def test_a_neighbourhood_includes_its_rim_and_nothing_beyond(neighbourhood, sigma, moved):
    shares = one_step(neighbourhood=neighbourhood, sigma=sigma)
    assert shares.tolist() == [0.5] * moved + [0] * (4 - moved)


def test_a_row_of_twice_the_mean_weight_counts_as_two_signals():
    data = {"x": [8.0, 100.0], "w": [6.0, 0.0]}
    options = {"topology": {"kind": "chain", "shape": [1]}, "init": [[0.0]], "rate": 0.5}
    net = somsim.fit(pd.DataFrame(data), row_weights="w", signals=2, **options)
    assert net.weights.tolist() == [[6.0]]


@pytest.mark.parametrize("topology", [TOPOLOGIES[7], TOPOLOGIES[9]])
def test_cuts_and_resumes_change_no_bit(topology):
    data = np.random.default_rng(0).normal(size=(500, 7))
    options = {"topology": topology, "signals": 9000}
    pieces = trained_in_pieces(training_of(data, "kfm", **options), [1, 2, 7, 300, 4000])
    assert np.array_equal(pieces.weights, somsim.fit(data, seed=1, **options).weights)


def test_a_graph_too_large_to_cache_its_distances_learns_as_the_same_grid_does():
    data, start = np.random.default_rng(0).random((2, 5000, 2))
    options = {"signals": 1500, "sigma": [500, 1], "init": start, "seed": 1}
    chain = somsim.fit(data, topology={"kind": "chain", "shape": [5000]}, **options)
    graph = somsim.fit(data, topology={"kind": "graph", "edges": chain.edges}, **options)
    assert np.array_equal(graph.weights, chain.weights)


def test_the_second_phase_of_som_pak_is_reproduced(reference):
    folder = reference / "sompak"
    net = somsim.fit(
        folder / "ex.dat",
        scale="none",
        order="given",
        topology={"kind": "hex", "shape": [8, 12]},
        init=folder / "ex_phase1.cod",
        signals=10_000,
        neighbourhood="bubble",
        schedule="linear",
        rate=[0.02, 0],
        sigma=[3, 1],
    )
    expected = np.loadtxt(folder / "ex_final.cod", skiprows=1)
    np.testing.assert_allclose(net.weights, expected, rtol=0, atol=0.001)


def test_a_processor_without_wide_vectors_or_fused_multiplication_agrees(tmp_path):
    code = (
        "import numpy as np, somsim; data = np.random.default_rng(0).random((50, 5));"
        "weights = somsim.fit(data, signals=50, init='uniform', seed=1).weights"
    )
    target = {"NUMBA_CPU_NAME": "generic", "SOMSIM_LANES": "16", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", f"{code}; np.save('there', weights)"]
    subprocess.run(command, env=os.environ | target, cwd=tmp_path, check=True)
    exec(code, here := {})
    np.testing.assert_allclose(np.load(tmp_path / "there.npy"), here["weights"], atol=1e-5)
