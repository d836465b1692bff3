from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stepwise import as_points, islands, trained_in_pieces, training_of

import somsim
from somsim import SomsimError


class NaiveGCS:
    """The method as its description has it, on a list of simplices."""

    def __init__(self, start, resource):
        self.w = dict(enumerate(start))
        self.k, self.resource = len(start) - 1, resource
        self.simplices = [set(self.w)]
        self.sums = {name: dict.fromkeys(self.w, 0.0) for name in ("signals", "error")}
        self.inserted = self.removed = 0

    def neighbours(self, unit):
        return {other for s in self.simplices if unit in s for other in s} - {unit}

    def length(self, a, b):
        return np.linalg.norm(self.w[a] - self.w[b])

    def volume(self, unit):
        return np.mean([self.length(unit, other) for other in self.neighbours(unit)]) ** self.k

    def learn(self, x, decay):
        errors = {unit: np.nansum((x - w) ** 2) for unit, w in self.w.items()}
        winner = min(errors, key=errors.get)
        self.sums["signals"][winner] += 1
        self.sums["error"][winner] += errors[winner]
        for unit, rate in ({winner: 0.06} | dict.fromkeys(self.neighbours(winner), 0.002)).items():
            self.w[unit] = self.w[unit] + rate * np.nan_to_num(x - self.w[unit])
        for sums in self.sums.values():
            sums.update({unit: sums[unit] * (1 - decay) for unit in sums})

    def prune(self):
        mean_count = np.mean([self.sums["signals"][unit] for unit in self.w])
        h = {unit: self.sums["signals"][unit] / mean_count for unit in self.w}
        volumes = {unit: self.volume(unit) for unit in self.w}
        crowding = {unit: np.mean([*volumes.values()]) / volumes[unit] for unit in self.w}
        idle = {u for u in self.w if h[u] < 0.25 and max(h[u], 0.15) * crowding[u] < 0.09}
        for unit in sorted(idle, key=lambda u: h[u] * crowding[u]):
            kept = [s for s in self.simplices if unit not in s]
            lost = set(self.w).difference(*kept)
            if kept and lost <= idle and 2 * (self.removed + len(lost)) <= self.inserted:
                self.simplices, self.removed = kept, self.removed + len(lost)
                self.w = {u: w for u, w in self.w.items() if u not in lost}

    def split(self):
        q = max(self.w, key=self.sums[self.resource].get)
        f = max(self.neighbours(q), key=lambda other: self.length(q, other))
        before = {unit: self.volume(unit) for unit in self.w}
        self.inserted += 1
        r = self.k + self.inserted
        self.w[r] = (self.w[q] + self.w[f]) / 2
        cut = [s for s in self.simplices if {q, f} <= s]
        halves = [s - {end} | {r} for s in cut for end in (q, f)]
        self.simplices = [s for s in self.simplices if s not in cut] + halves
        shares = {u: max(0, 1 - self.volume(u) / before[u]) for u in self.neighbours(r)}
        for sums in self.sums.values():
            sums[r] = sum(share * sums[unit] for unit, share in shares.items())
            sums.update({unit: (1 - share) * sums[unit] for unit, share in shares.items()})


@pytest.mark.parametrize(("k", "resource"), [(1, "signals"), (2, "error"), (3, "signals")])
def test_growth_equals_the_naive_method(k, resource):
    data = islands(3)
    data[::7, 1] = np.nan
    training = training_of(data, "gcs", k=k, resource=resource, units=30, interval=40, decay=0.005)
    twin, net = NaiveGCS(training.learner.weights, resource), trained_in_pieces(training)
    for t, signal in enumerate(training.source.signals(0, net.signals).signals):
        if t and t % 40 == 0:
            twin.split()
        twin.learn(signal, 0.005)
        if t % 40 == 39:
            twin.prune()
    assert twin.removed > 0
    assert len(net.weights) == len(twin.w) == 30
    names = as_points(net.weights, twin.w)
    found = sorted(sorted(names[simplex]) for simplex in net.arrays["simplices"])
    assert found == sorted(map(sorted, twin.simplices))
    counts = np.array([twin.sums["signals"][name] for name in names])
    density = counts / counts.sum() / [twin.volume(name) for name in names]
    np.testing.assert_allclose(net.arrays["density"], density, rtol=1e-3, atol=1e-9)


@given(k=st.integers(1, 5), dim=st.integers(1, 4), closed=st.booleans(), seed=st.integers(0, 999))
def test_only_whole_simplices_remain_after_every_insertion_and_removal(k, dim, closed, seed):
    options = {"k": k, "closed": closed, "units": 25, "interval": 15, "decay": 0.02, "removal": 0.5}
    training = training_of(islands(dim), "gcs", seed, **options)
    while not training.finished:
        # An insertion comes before a round's first signal, and removals after its last.
        training.advance(14 if training.step % 15 else 1)
        net = training.network()
        simplices = [tuple(simplex) for simplex in net.arrays["simplices"].tolist()]
        assert all(len(set(simplex)) == k + 1 for simplex in simplices)
        assert len(set(simplices)) == len(simplices)
        assert set().union(*simplices) == set(range(len(net.weights)))
        sides = {side for simplex in simplices for side in combinations(simplex, 2)}
        assert sorted(sides) == sorted(map(tuple, net.edges.tolist()))
        assert len(training.learner.edges.members) == len(sides)
    assert len(net.weights) == 25


def test_a_closed_line_without_removal_stays_one_ring():
    net = somsim.fit(islands(2), "gcs", k=1, closed=True, removal=0, units=40, seed=1)
    assert (np.bincount(net.edges.ravel()) == 2).all()
    assert net.layout.pieces().max() == 0


def test_the_density_estimate_tells_a_dense_square_from_a_sparse_one():
    rng = np.random.default_rng(0)
    data = np.vstack([rng.random((5000, 2)), 2 + rng.random((5000, 2)) / 5])
    net = somsim.fit(data, "gcs", units=200, seed=1)
    dense, density = net.weights[:, 0] > 1.5, net.arrays["density"]
    assert np.median(density[~dense]) == pytest.approx(0.5, rel=0.35)
    assert np.median(density[dense]) == pytest.approx(12.5, rel=0.35)


@pytest.mark.parametrize("kind", ["gcs1", "gcs2"])
def test_a_uniform_square_stays_in_one_piece_at_2000_units(kind):
    net = somsim.fit(np.random.default_rng(0).random((50_000, 2)), kind, units=2000, seed=1)
    assert net.layout.pieces().max() == 0


@pytest.mark.parametrize(("name", "units", "clusters"), [("Hepta", 100, 7), ("Chainlink", 200, 2)])
def test_most_seeds_find_the_clusters_of_the_fcps_files(reference, name, units, clusters):
    path = reference / "esom" / f"{name}.lrn"
    nets = [somsim.fit(path, "gcs", units=units, seed=seed) for seed in range(10)]
    assert sum(net.clusters().max() + 1 == clusters for net in nets) >= 8


def spirals(steps):
    """The benchmark of Lang and Witbrock: three turns each, in steps 0 to 96."""
    angle, radius = steps * np.pi / 16, 6.5 * (104 - steps) / 104
    arm = radius[:, None] * np.column_stack([np.sin(angle), np.cos(angle)])
    frame = pd.DataFrame(np.vstack([arm, -arm]), columns=["x", "y"])
    return frame.assign(arm=np.repeat(["left", "right"], len(steps)))


def test_the_supervised_network_separates_the_two_spirals_also_when_saved(tmp_path):
    points, between = spirals(np.arange(97)), spirals(np.arange(96) + 0.5)
    somsim.fit(points, "supervised_gcs", label="arm", units=145, seed=1).save(tmp_path / "n.npz")
    net = somsim.load(tmp_path / "n.npz")
    assert (net.classify(points) == points.arm).all()
    assert (net.classify(between) == between.arm).mean() > 0.97


def test_the_supervised_network_puts_its_units_where_a_function_bends():
    x, y = np.random.default_rng(0).uniform(-1, 1, (2, 4000))
    truth = 1e6 + 100 * np.sin(6 * x) * np.cos(3 * y) * (x > 0)
    frame = pd.DataFrame({"x": x, "y": y, "z": truth})
    net = somsim.fit(frame[:3000], "supervised_gcs", target="z", units=150, seed=1)
    assert np.std(net.predict(frame[3000:]) - truth[3000:]) < 0.12 * truth.std()
    unsupervised = somsim.fit(frame[:3000], "gcs2", target="z", units=150, seed=1)
    assert (net.weights[:, 0] > 0).sum() > 1.2 * (unsupervised.weights[:, 0] > 0).sum()


@pytest.mark.parametrize("kind", ["supervised_gcs", "gcs"])
def test_growth_can_go_on_until_the_training_rows_are_classified(kind, scenarios):
    wine, until = scenarios / "wine.csv", {"metric": "accuracy", "value": 0.97}
    net = somsim.fit(wine, kind, label="cultivar", until=until, seed=1)
    assert net.measure("accuracy", wine) >= 0.97
    assert len(net.weights) < 60


def test_the_supervised_network_resumes_while_it_grows_and_while_it_settles():
    options = {"label": "arm", "units": 12, "interval": 100}
    points = spirals(np.arange(97))
    whole = somsim.fit(points, "supervised_gcs", seed=1, **options)
    pieces = trained_in_pieces(training_of(points, "supervised_gcs", **options), [250, 750, 99, 1])
    assert whole.signals == 1500
    assert np.array_equal(pieces.arrays["rbf_weights"], whole.arrays["rbf_weights"])


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("gcs", {"k": 4, "units": 3}, "units: must be at least the 5"),
        ("gcs1", {"resource": "error"}, "resource"),
        ("gcs", {"until": {"metric": "mean_squared_eror", "value": 1}}, "mean_squared_error"),
        ("supervised_gcs", {}, "nothing to predict"),
    ],
)
def test_a_mistake_is_named(kind, options, message):
    with pytest.raises(SomsimError, match=message):
        somsim.fit(islands(2), kind, **options)
