"""The shipped scenarios against the papers' own figures and claims."""

import itertools
from collections import defaultdict

import numpy as np
import pytest

import somsim
from somsim.engine.loading import load_scenario

CRITERIA = ["topographic_product", "mean_edge_length", "distribution_error", "mean_squared_error"]
# Fritzke (1993), Figure 2, in the order of the criteria.
PUBLISHED = {
    ("A", "KFM"): (0.0013, 0.09, 0.20, 0.0020),
    ("A", "GCS-1"): (0.0085, 0.11, 0.26, 0.0019),
    ("A", "GCS-2"): (0.0087, 0.11, 0.26, 0.0019),
    ("B", "KFM"): (0.022, 0.092, 0.84, 0.00077),
    ("B", "GCS-1"): (0.014, 0.056, 0.31, 0.00089),
    ("B", "GCS-2"): (0.011, 0.071, 1.57, 0.00055),
}


def run(path, *settings):
    results = somsim.run(load_scenario(path, ["history.points=0", *settings]).described())
    assert not results.failures
    return results


def means(results):
    return {
        (pairing.distribution, pairing.model): {key: c.mean for key, c in pairing.cells.items()}
        for pairing in results.summary()
    }


@pytest.fixture(scope="module")
def fritzke(scenarios):
    return run(scenarios / "fritzke.toml")


@pytest.fixture(scope="module")
def andrew(scenarios):
    return run(scenarios / "andrew.toml")


def test_all_24_cells_of_a_and_b_are_within_a_quarter_of_the_paper(fritzke):
    assert len(fritzke.rows) == 9 * 20
    ours = means(fritzke)
    for pairing, published in PUBLISHED.items():
        assert [ours[pairing][name] for name in CRITERIA] == pytest.approx(published, rel=0.25)


def test_gcs_falls_into_1_2_and_9_pieces(fritzke):
    pieces = defaultdict(list)
    for row in fritzke.rows:
        if row["model"] != "KFM":
            pieces[row["distribution"]].append(row["components"])
    for name, expected in {"A": 1, "B": 2, "C": 9}.items():
        assert pieces[name].count(expected) >= 38


def test_both_gcs_variants_beat_kfm_on_all_four_criteria_on_c(fritzke):
    ours = means(fritzke)
    for model, name in itertools.product(["GCS-1", "GCS-2"], CRITERIA):
        assert abs(ours["C", model][name]) < abs(ours["C", "KFM"][name])


def test_every_network_of_the_comparison_is_sound(fritzke):
    for row, net in zip(fritzke.rows, fritzke.networks, strict=True):
        found = net.check()
        assert found["grid" if row["model"] == "KFM" else "simplices"].verdict == "ok"
        assert found["degrees"].verdict == found["pieces"].verdict == "ok"


def test_global_order_rises_from_a_to_f(andrew):
    assert len(andrew.rows) == 6 * 20
    order = [means(andrew)["square", model]["global_order"] for model in "abcdef"]
    assert (np.diff(order) > 0).all()
    assert order[-1] > 0.95


def test_most_units_of_a_are_unused(andrew):
    assert all(row["dead_units"] > 128 for row in andrew.rows if row["model"] == "a")


def test_an_ordered_hypercube_suffers_less_from_flipped_bits_than_shuffled_indices(scenarios):
    rows = run(scenarios / "noisy_channel.toml", "repeats=1", "distributions.normal.rows=4000").rows
    assert {"hypercube", "ranked"} <= {row["model"] for row in rows}
    for row in rows:
        ordered, shuffled = (
            value - row["mean_squared_error"] for key, value in row.items() if "channel" in key
        )
        if row["model"] == "hypercube":
            assert ordered < 0.6 * shuffled
        elif row["model"] == "ranked":
            assert ordered > 0.8 * shuffled


def test_after_the_jump_gcs_parts_into_the_islands_and_the_map_leaves_units_stranded(scenarios):
    kfm, gcs = run(scenarios / "unfold.toml").rows
    assert gcs["components"] == 3
    assert gcs["dead_units"] <= 2 < 12 <= kfm["dead_units"]
