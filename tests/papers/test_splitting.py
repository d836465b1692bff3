import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stepwise import trained_in_pieces, training_of

import somsim
from somsim.engine.training import Training
from somsim.plugin import Dataset, Layout, Model, Split, Table, Topology

DIRECTIONS = ["variance", "random", "common", "midpoint", "toward"]
SQUARE = np.random.default_rng(0).random((1500, 2))


def lattice(*shape, kind="lattice"):
    return {"kind": kind, "shape": shape}


def around_the_last_split(data, **options):
    """Return the weights that the last split started from, and those that it made."""
    training = training_of(data, "splitting", interaction=0, interval=30, **options)
    learner, final = training.learner, training.model.topology.layout().size
    while len(learner.weights) < final:
        before = learner.weights
        training.advance(1)
    cells = somsim.winners(data, before)
    return np.array([data[cells == u].mean(axis=0) for u in range(len(before))]), learner.weights


@pytest.mark.parametrize(("neighbours", "reach"), [(4, 1), (8, 2)])
def test_a_batch_follows_andrews_rule_with_gaps_and_row_weights(neighbours, reach):
    rng = np.random.default_rng(1)
    signals, row_weights = rng.normal(size=(60, 3)), rng.uniform(1, 3, 60)
    signals[::3, 0] = np.nan

    class Weighted(Dataset):
        kind = "weighted"

        def read(self):
            return Table(signals, ["x", "y", "z"], row_weights=row_weights)

    options = {"splits": False, "interaction": 0.1, "rate": "falling", "neighbours": neighbours}
    model = Model.parse({"kind": "splitting", "topology": lattice(3, 4), **options})
    training = Training(model, Weighted(scale="none").open(0, 1)(1))
    masses = row_weights[:, None] * ~np.isnan(signals)
    cells, weights = np.array(list(np.ndindex(3, 4))), training.learner.weights.copy()
    for i in range(1, 17):
        winners = np.nansum((signals[:, None] - weights) ** 2, axis=2).argmin(axis=1)
        for unit in range(12):
            apart = ((cells[winners] - cells[unit]) ** 2).sum(axis=1, keepdims=True)
            h = np.select([apart == 0, apart <= reach], [1, 0.1]) * masses
            pull = np.nansum(h * (signals - weights[unit]), axis=0)
            weights[unit] += 2 / (2 + i) * pull / np.maximum(h.sum(axis=0), 1e-9)
    assert trained_in_pieces(training).weights == pytest.approx(weights)


def test_the_papers_schedule_splits_every_8_batches_and_restarts_the_rate():
    training = training_of(
        SQUARE, "splitting", topology=lattice(16, 16), batch=256, rate="restarting"
    )
    sizes, rates = [], []
    while training.learner.ask():
        sizes.append(len(training.learner.weights))
        rates.append(training.learner.status()["rate"])
        training.advance(1)
    assert sizes == [2**i for i in range(8) for _ in range(8)] + [256] * 16
    assert rates == [2 / (2 + i) for i in [*range(1, 9)] * 8 + [*range(1, 17)]]
    assert training.signals == 80 * 256


@pytest.mark.parametrize(("direction", "share"), [("midpoint", 0.5), ("toward", 0.1)])
@pytest.mark.parametrize("kind", ["chain", "ring"])
def test_a_copy_goes_its_share_of_the_way_to_the_next_unit(direction, share, kind):
    old, new = around_the_last_split(SQUARE, topology=lattice(8, kind=kind), direction=direction)
    beyond = old[0] if kind == "ring" else old[3] + (old[3] - old[2]) / 2
    assert new[::2] == pytest.approx(old)
    assert new[1::2] == pytest.approx(old + share * (np.vstack([old[1:], beyond]) - old))


def test_a_variance_split_follows_each_cells_own_principal_axis():
    noise = np.random.default_rng(0).normal(size=(2, 300, 3))
    clouds = [noise[0] * [0.1, 1, 0.1], noise[1] * [0.1, 0.1, 1] + [30, 0, 0]]
    old, new = around_the_last_split(np.vstack(clouds), topology=lattice(4), direction="variance")
    for parent, offset in zip(old, new[1::2] - old, strict=True):
        cloud = clouds[int(parent[0] > 15)]
        axis = np.linalg.svd(cloud - cloud.mean(axis=0)).Vh[0]
        assert abs(offset @ axis) == pytest.approx(np.linalg.norm(offset))
        assert offset.any()


@pytest.mark.parametrize(("direction", "different"), [("random", 4), ("common", 1)])
def test_random_offsets_are_small_and_common_ones_are_equal(direction, different):
    old, new = around_the_last_split(SQUARE, topology=lattice(8), direction=direction)
    offsets = new[1::2] - old
    assert len(np.unique(offsets.round(9), axis=0)) == different
    assert np.linalg.norm(offsets, axis=1) == pytest.approx([0.02] * 4, abs=0.01)


TOPOLOGIES = st.one_of(
    st.builds(lattice, st.integers(1, 23), kind=st.sampled_from(["chain", "ring"])),
    st.builds(
        lattice, *[st.integers(1, 7)] * 2, kind=st.sampled_from(["cylinder", "torus", "hex"])
    ),
    st.lists(st.integers(1, 5), min_size=1, max_size=3).map(lambda shape: lattice(*shape)),
    st.integers(1, 5).map(lambda bits: {"kind": "hypercube", "dimension": bits}),
    st.just({"kind": "hex", "shape": [6, 5], "wrap": True}),
)


@given(TOPOLOGIES, st.sampled_from(DIRECTIONS), st.sampled_from([0, 0.3]), st.integers(1, 9))
def test_any_topology_reaches_its_size_and_a_resume_changes_nothing(topology, direction, h, stops):
    options = {"topology": topology, "direction": direction, "interaction": h, "batch": 100}
    start = [training_of(SQUARE, "splitting", interval=2, **options) for _ in range(2)]
    whole, resumed = trained_in_pieces(start[0]), trained_in_pieces(start[1], [1] * stops)
    assert np.array_equal(whole.weights, resumed.weights)
    assert np.array_equal(whole.edges, Topology.parse(topology).layout().edges)


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_the_map_does_not_depend_on_the_datas_scale_or_origin(direction):
    options = {"topology": lattice(3, 5), "direction": direction, "seed": 1}
    plain = somsim.fit(SQUARE, "splitting", **options).weights
    for scale, origin in ((1e-12, 0), (1e12, 0), (1, 1e6)):
        moved = somsim.fit(SQUARE * scale + origin, "splitting", **options).weights
        assert (moved - origin) / scale == pytest.approx(plain, abs=1e-6)


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_copies_win_signals_in_thousands_of_dimensions(direction):
    data = np.random.default_rng(0).normal(size=(60, 4000))
    options = {"topology": lattice(2, 2), "interaction": 0, "interval": 3, "final_batches": 1}
    net = somsim.fit(data, "splitting", seed=1, direction=direction, **options)
    assert net.measure("dead_units", data) == 0


@pytest.mark.parametrize("rows", [[[1.0, 2]], [[1.0, 2]] * 50, [[0.0, 0], [1, 1]] * 20])
def test_fewer_distinct_rows_than_units_still_give_a_map(rows):
    net = somsim.fit(rows, "splitting", seed=1, topology=lattice(4, 4))
    assert net.measure("quantization_error", rows) < 1e-9


def test_a_sorted_table_in_its_given_order_gets_as_good_a_map():
    data = np.sort(np.random.default_rng(0).random((30_000, 1)), axis=0)
    net = somsim.fit(data, "splitting", seed=1, topology=lattice(32), order="given")
    assert net.measure("quantization_error", data) == pytest.approx(1 / 32 / 4, rel=0.03)


@pytest.mark.parametrize("topology", ["lattice", "hex"])
def test_the_defaults_come_close_to_kohonens_map_on_a_real_table(topology, scenarios):
    scenario = {
        "seed": 1,
        "repeats": 5,
        "history": {"points": 0},
        "distributions": {"wine": {"kind": "file", "path": scenarios / "wine.csv"}},
        "models": {kind: {"kind": kind, "topology": topology} for kind in ("kfm", "splitting")},
    }
    kfm, ours = (pairing.cells for pairing in somsim.run(scenario).summary())
    assert ours["quantization_error"].mean < 1.04 * kfm["quantization_error"].mean
    assert ours["topographic_error"].mean < kfm["topographic_error"].mean + 0.07


class Comb(Topology):
    """A stranger's topology: a chain of four with one tooth on each unit."""

    kind = "comb"

    def layout(self):
        return Layout(8, [*itertools.pairwise(range(4)), *zip(range(4), range(4, 8), strict=True)])

    def splits(self):
        yield from Topology.parse(lattice(4)).splits()
        yield Split(self.layout(), np.arange(8) % 4)


def test_a_strangers_topology_can_be_split():
    net = somsim.fit(SQUARE * [8, 3], "splitting", seed=1, topology=Comb(), interaction=0)
    assert nx.is_tree(net.graph)
    spine, teeth = net.weights[:4], net.weights[4:]
    assert spine[:, 0] == pytest.approx(teeth[:, 0], abs=0.5)
    assert abs(spine[:, 1] - teeth[:, 1]) == pytest.approx([1.5] * 4, abs=0.2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"topology": {"kind": "graph", "edges": [[0, 1]]}}, "topology: a graph cannot be grown"),
        ({"splits": False, "direction": "random"}, "direction: does not apply"),
        ({"interaction": 1}, "interaction.*below 1"),
        ({"batch": 10**12}, "batch: must be at most"),
    ],
)
def test_impossible_options_are_refused_by_name(options, message):
    with pytest.raises(somsim.SomsimError, match=message):
        somsim.fit(SQUARE, "splitting", **options)
