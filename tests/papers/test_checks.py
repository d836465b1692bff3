import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import somsim
from somsim.network import crossings as module
from somsim.network.crossings import crossings
from somsim.plugin import Layout, square_layout
from somsim.signals.scaling import Scaling

SHEET = square_layout((3, 4), (False, False))
KITE = Layout(4, [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3)])


def network(layout, weights=None, **arrays):
    weights = np.array(layout.positions if weights is None else weights, float)
    arrays = {name: np.array(value) for name, value in arrays.items()}
    return somsim.Network(weights, layout, Scaling.none(weights.shape[1]), arrays=arrays)


def verdicts(net):
    return {name: found.verdict for name, found in net.check().items() if found.verdict != "ok"}


def cross_exactly(a, b, c, d):
    def side(p, q, r):
        return (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])

    return side(a, b, c) * side(a, b, d) < 0 and side(c, d, a) * side(c, d, b) < 0


@given(st.integers(0, 999), st.integers(0, 70), st.sampled_from([3, 10, 1000]))
def test_crossings_are_those_of_exact_arithmetic_on_every_pair(seed, count, side):
    rng = np.random.default_rng(seed)
    # On few cells, many edges touch, overlap or have no length; none of that is a crossing.
    points, edges = rng.integers(side, size=(25, 2)), rng.integers(25, size=(count, 2))
    ends = points[edges].tolist()
    pairs = itertools.combinations(range(count), 2)
    expected = [[i, j] for i, j in pairs if cross_exactly(*ends[i], *ends[j])]
    found = crossings(points * [2.0**-90, 2.0**70], edges, 10**6)
    assert sorted(np.sort(found, axis=1).tolist()) == expected


def test_a_large_uneven_map_takes_a_few_comparisons_for_each_edge(monkeypatch):
    layout = square_layout((100, 100), (False, False))
    points, compared, straddles = np.exp(layout.positions / 8), [], module._straddles
    points[[5050, 5051]] = points[[5051, 5050]]
    monkeypatch.setattr(
        module, "_straddles", lambda a, b: compared.append(len(a)) or straddles(a, b)
    )
    assert len(crossings(points, layout.edges, 100)) == 2
    assert sum(compared) < 10 * len(layout.edges)


def test_a_tangled_map_is_not_counted_to_the_end():
    layout = square_layout((60, 60), (False, False))
    found = network(layout, np.random.default_rng(0).random((3600, 2))).check()["crossings"]
    assert found.verdict == "warning"
    assert "at least 10,000" in found.detail


def test_a_flat_sheet_passes_and_a_twisted_one_gets_a_warning():
    assert verdicts(network(SHEET)) == {"simplices": "skipped"}
    twisted = network(square_layout((2, 2), (False, False)), [(0, 0), (0, 1), (1, 1), (1, 0)])
    assert twisted.check()["crossings"].verdict == "warning"
    assert "1 pair(s)" in twisted.check()["crossings"].detail


def test_a_torus_is_not_blamed_for_crossings_that_it_cannot_avoid():
    weights = np.random.default_rng(0).random((16, 2))
    found = network(square_layout((4, 4), (True, True), "torus"), weights).check()["crossings"]
    assert found.verdict == "ok"
    assert "not planar" in found.detail


def test_a_grid_with_missing_or_extra_edges_is_faulty():
    cut = network(replace(SHEET, edges=SHEET.edges[2:]))
    assert verdicts(cut) == {
        "pieces": "fault",
        "degrees": "warning",
        "grid": "fault",
        "simplices": "skipped",
    }
    assert "2 missing, such as 0-1" in cut.check()["grid"].detail
    added = replace(SHEET, edges=np.vstack([SHEET.edges, [0, 5]]))
    assert "1 extra, such as 0-5" in network(added).check()["grid"].detail
    assert network(replace(added, kind="strangers")).check()["grid"].verdict == "skipped"


@pytest.mark.parametrize(
    ("simplices", "verdict", "detail"),
    [
        ([(0, 1, 2), (3, 2, 1)], "ok", "2 whole 2-simplices"),
        ([(0, 1, 2)], "fault", "unit 3 is in no simplex"),
        ([(0, 1, 2), (1, 2, 3), (1, 2, 4)], "fault", "unit 4 is in a simplex, but"),
        ([(0, 1, 2), (1, 2, 3), (1, 1, 2)], "fault", "twice"),
        ([(0, 1, 2), (1, 2, 3), (2, 1, 0)], "fault", "twice"),
        ([(0, 1, 2), (0, 2, 3)], "fault", "1 missing, such as 0-3; 1 extra, such as 1-3"),
        ([0.5], "fault", "not rows of unit numbers"),
    ],
)
def test_edges_must_be_the_sides_of_whole_simplices(simplices, verdict, detail):
    found = network(KITE, np.eye(4), simplices=simplices).check()["simplices"]
    assert found.verdict == verdict
    assert detail in found.detail


def test_the_command_exits_with_1_for_a_broken_network_only(cli):
    network(SHEET).save("sound.npz")
    network(replace(SHEET, edges=SHEET.edges[1:])).save("broken")
    sound, broken = cli("check", "sound.npz"), cli("check", "broken", "--json")
    assert (sound.status, broken.status) == (0, 1)
    assert "exactly the edges of the 3 x 4 lattice" in sound.out
    assert [row["check"] for row in json.loads(broken.out) if row["verdict"] == "fault"] == ["grid"]
    assert cli("check", "sound.npz", "--set", "seed=1").status == 2
    assert "cannot read absent.npz" in cli("check", "absent.npz").err


def test_the_command_shows_the_defaults_of_a_scenario(cli, scenarios):
    assert "is valid: 120 runs" in cli("check", scenarios / "andrew.toml").out
    batch, _ = json.loads(cli("check", scenarios / "wine.toml", "--json").out)
    assert batch["options"]["mode"] == "batch"
