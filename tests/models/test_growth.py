"""Growing Neural Gas, and what it shares with Growing Cell Structures."""

import numpy as np
import pandas as pd
import pytest
from stepwise import as_points, islands, trained_in_pieces, training_of

import somsim

both = pytest.mark.parametrize("kind", ["gcs", "gng"])


def naive_gng(start, signals, units, interval, max_age, decay, utility):
    w, ages = dict(enumerate(start)), {frozenset([0, 1]): 0}
    error, use, removed = dict.fromkeys(w, 0.0), dict.fromkeys(w, 0.0), 0

    def neighbours(unit):
        return [other for edge in ages if unit in edge for other in edge - {unit}]

    def keep(edges):
        nonlocal w, ages, removed
        ages, removed = {edge: ages[edge] for edge in edges}, removed + len(w)
        w = {unit: w[unit] for unit in set().union(*ages)}
        removed -= len(w)

    for t, x in enumerate(signals):
        if t and t % interval == 0:
            least = min(w, key=use.get)
            if utility and len(w) == units and max(map(error.get, w)) > utility * use[least]:
                keep([edge for edge in ages if least not in edge])
            if len(w) < units:
                q = max(w, key=error.get)
                f = max(neighbours(q), key=error.get)
                del ages[frozenset([q, f])]
                ages |= {frozenset([q, t]): 0, frozenset([f, t]): 0}
                error[q], error[f] = error[q] / 2, error[f] / 2
                for values in (w, error, use):
                    values[t] = (values[q] + values[f]) / 2
        distance = {unit: np.nansum((x - w[unit]) ** 2) for unit in w}
        first, second = sorted(w, key=distance.get)[:2]
        error[first] += distance[first]
        use[first] += distance[second] - distance[first]
        for unit, rate in ({first: 0.06} | dict.fromkeys(neighbours(first), 0.002)).items():
            w[unit] = w[unit] + rate * np.nan_to_num(x - w[unit])
        ages = {edge: age + (first in edge) for edge, age in ages.items()}
        ages[frozenset([first, second])] = 0
        keep([edge for edge in ages if ages[edge] <= max_age])
        error, use = ({unit: sums[unit] * (1 - decay) for unit in w} for sums in (error, use))
    return w, ages, removed


@pytest.mark.parametrize("utility", [None, 3])
def test_growing_neural_gas_equals_the_naive_method(utility):
    # This decay also takes the counters through a rescaling.
    options = {"units": 20, "interval": 30, "max_age": 5, "decay": 0.04, "utility": utility}
    data = islands(3)
    data[::7, 1] = np.nan
    training = training_of(data, "gng", signals=1500, **options)
    signals = training.source.signals(0, 1500).signals
    weights, edges, removed = naive_gng(training.learner.weights, signals, **options)
    net = trained_in_pieces(training)
    assert removed > 0
    assert {frozenset(edge) for edge in as_points(net.weights, weights)[net.edges]} == set(edges)


def test_the_utility_rule_brings_the_units_along_when_the_distribution_jumps():
    jumping = {"kind": "jumping", "of": "uniform", "offsets": [[0, 0], [5, 0]], "every": 10_000}
    gng = {"kind": "gng", "units": 30, "signals": 19_000}
    models = {"plain": gng, "utility": gng | {"utility": 3}}
    scenario = {"seed": 1, "distributions": {"d": jumping}, "models": models, "metrics": []}
    plain, useful = ((net.weights[:, 0] > 4).sum() for net in somsim.run(scenario).networks)
    assert plain < 20
    assert useful > 25


@both
def test_cuts_and_resumes_change_no_bit_of_a_network_large_enough_for_the_tree(kind):
    data, options = islands(2, 4000), {"units": 900, "interval": 30}
    whole = somsim.fit(data, kind, seed=1, **options)
    pieces = trained_in_pieces(training_of(data, kind, **options), [1, 29, 1, 8000, 8000, 8000, 77])
    assert len(whole.weights) == 900
    assert np.array_equal(pieces.weights, whole.weights)
    assert np.array_equal(pieces.edges, whole.edges)


@both
@pytest.mark.parametrize(("offset", "scale"), [(2.0**30, 1), (0, 2.0**-100), (0, 2.0**200)])
def test_the_same_network_grows_at_any_offset_and_scale(kind, offset, scale):
    data = np.round(islands(2) * 2**16) / 2**16
    plain, moved = (somsim.fit(d, kind, units=40, seed=1) for d in (data, offset + scale * data))
    assert np.array_equal(plain.edges, moved.edges)
    np.testing.assert_allclose((moved.weights - offset) / scale, plain.weights, atol=1e-6)


AWKWARD = {
    "one row": lambda rng: np.ones((1, 3)),
    "five distinct rows": lambda rng: rng.random((5, 2)).repeat(40, axis=0),
    "heavy tails": lambda rng: rng.standard_cauchy((3000, 2)),
    "many columns": lambda rng: rng.normal(size=(600, 40)),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["gcs1", "gcs2", "gng"])
@pytest.mark.parametrize("name", AWKWARD)
def test_the_size_is_reached_on_awkward_data(kind, name):
    net = somsim.fit(AWKWARD[name](np.random.default_rng(0)), kind, units=200, seed=1)
    assert len(net.weights) == 200
    assert net.signals <= 200 * 200


def test_growth_that_cannot_go_on_ends_and_says_why():
    with pytest.warns(RuntimeWarning, match="removed as fast as they are inserted"):
        net = somsim.fit(islands(2), "gng", units=300, max_age=0, seed=1)
    assert len(net.weights) < 300


@both
def test_growth_stops_as_soon_as_a_metric_reaches_its_value(kind):
    data, until = islands(2), {"metric": "quantization_error", "value": 0.1}
    net = somsim.fit(data, kind, until=until, seed=1)
    earlier = somsim.fit(data, kind, units=500, signals=net.signals - 100, seed=1)
    assert net.measure("quantization_error", data) <= 0.1
    assert earlier.measure("quantization_error", data) > 0.1
    pieces = trained_in_pieces(training_of(data, kind, until=until), [3, 197, 250])
    assert np.array_equal(pieces.weights, net.weights)


@pytest.mark.parametrize("metric", ["accuracy", "purity"])
def test_a_metric_of_labels_stops_growth_beside_a_holdout(metric):
    x, y = np.random.default_rng(0).random((2, 1000))
    frame = pd.DataFrame({"x": x, "y": y, "side": np.where(x > y, "below", "above")})
    until = {"metric": metric, "value": 0.9}
    net = somsim.fit(frame, "gcs", label="side", holdout=0.3, units=100, until=until, seed=1)
    assert len(net.weights) < 50
    assert (net.classify(frame) == frame.side).mean() > 0.85


def test_a_value_that_is_not_reached_is_reported():
    until = {"metric": "explained_variance", "value": 1}
    with pytest.warns(RuntimeWarning, match="at 10 units: explained_variance is 0.9"):
        somsim.fit(islands(2), "gcs", units=10, until=until, seed=1)


def test_units_follow_the_row_weights_whatever_their_scale():
    x, y = np.random.default_rng(0).random((2, 6000))
    frame = pd.DataFrame({"x": x, "y": y, "w": 1e6 * np.digitize(x, [1 / 3, 2 / 3]) ** 2})
    net = somsim.fit(frame, "gcs", row_weights="w", units=200, seed=1)
    shares = np.histogram(net.weights[:, 0], [0, 1 / 3, 2 / 3, 1])[0] / 200
    np.testing.assert_allclose(shares, [0, 0.2, 0.8], atol=0.06)


def test_a_row_without_values_draws_no_units():
    data = np.vstack([np.random.default_rng(0).random((3000, 2)), np.full((3000, 2), np.nan)])
    assert somsim.fit(data, "gcs", units=50, seed=1).arrays["signal_share"].max() < 0.05
