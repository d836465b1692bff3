from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import somsim
from somsim.network.grids import hex_layout, square_layout
from somsim.network.layout import Layout
from somsim.signals.scaling import Scaling
from somsim.signals.seeds import repeat_seed

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.random((300, 3)) * [1, 10, 100], columns=list("abc"))
TABLE["kind"] = np.where(TABLE.a + RNG.normal(0, 0.1, 300) < 0.5, "low", "high")
TABLE["y"] = 3 * TABLE.a + TABLE.b / 10
TABLE["count"] = RNG.integers(1, 5, 300)
SMALL = {"topology": {"kind": "lattice", "shape": [4, 5]}, "epochs": 10}
TRAINED = {"columns": list("abc"), "scale": "standard", "seed": 1}


def network(weights, layout, **arrays):
    weights = np.array(weights, float).reshape(layout.size, -1)
    return somsim.Network(weights, layout, Scaling.none(weights.shape[1]), arrays=arrays)


def reopened(net, tmp_path):
    net.save(tmp_path / "net.npz")
    return somsim.load(tmp_path / "net.npz")


def test_a_unit_takes_the_weighted_majority_label_and_mean_target_of_its_rows(tmp_path):
    net = somsim.fit(TABLE, label="kind", target="y", row_weights="count", **SMALL, **TRAINED)
    net, new = reopened(net, tmp_path), TABLE[list("cab")]
    labels, predictions = net.classify(new), net.predict(new)
    for unit, rows in TABLE.groupby(net.winners(new)):
        votes = rows.groupby("kind")["count"].sum()
        assert {net.labels[unit], *labels[rows.index]} == {votes.idxmax()}
        assert np.allclose(predictions[rows.index], np.average(rows.y, weights=rows["count"]))


def test_a_unit_that_won_no_row_answers_as_its_nearest_labelled_unit_does():
    rows = pd.DataFrame({"x": [0.0, 10.0], "kind": ["a", "b"], "y": [1.0, 2.0]})
    net = network([0, 1, 8, 10], square_layout((4,), (False,)))
    net = net.calibrated(rows, label="kind", target="y")
    assert net.labels.tolist() == ["a", "", "", "b"]
    assert net.classify([[1], [8], [np.nan]]).tolist() == ["a", "b", ""]
    assert np.array_equal(net.predict([[1], [8], [np.nan]]), [1, 2, np.nan], equal_nan=True)


def test_a_network_without_labels_or_targets_says_how_to_get_them():
    net = somsim.fit(TABLE, **SMALL, **TRAINED)
    assert net.labels is None
    for answer, option in ((net.classify, "`label`"), (net.predict, "`target`")):
        with pytest.raises(somsim.SomsimError, match=option):
            answer(TABLE)


def test_purity_accuracy_and_prediction_error_equal_their_naive_twins():
    net = somsim.fit(TABLE[:200], label="kind", target="y", **SMALL, **TRAINED)
    new = TABLE[200:].copy()
    new.loc[new.index[:10], ["kind", "y"]] = None
    new.loc[new.index[10:15], "kind"] = "unseen"
    known = new[10:]
    groups = known.groupby(net.winners(known)).kind
    purity = sum(Counter(kinds).most_common(1)[0][1] for _, kinds in groups) / 90
    assert net.measure("purity", new) == pytest.approx(purity)
    assert net.measure("accuracy", new) == pytest.approx((net.classify(known) == known.kind).mean())
    squares = (net.predict(known) - known.y) ** 2
    assert net.measure("prediction_error", new) == pytest.approx(squares.mean() ** 0.5)


def test_labels_and_targets_never_see_the_holdout(tmp_path):
    def run(table, out):
        table.to_csv(tmp_path / "t.csv", index=False)
        data = {"kind": "file", "path": tmp_path / "t.csv", "columns": list("abc")}
        data |= {"label": "kind", "target": "y", "holdout": 0.6}
        scenario = {"seed": 1, "metrics": ["accuracy"], "distributions": {"d": data}}
        results = somsim.run(scenario | {"models": {"m": {"kind": "kfm", **SMALL}}}, tmp_path / out)
        return results.networks[0], results.rows[0]["accuracy"]

    net, accuracy = run(TABLE, "first")
    rows = pd.read_csv(next(tmp_path.glob("first/runs/*/assignment.csv")))
    held = rows[rows.held_out]
    assert len(held) == 180
    assert accuracy == pytest.approx((held.label == held.predicted_label).mean())
    spoilt = TABLE.copy()
    spoilt.loc[held.index, ["kind", "y"]] = "aaa", 1e6
    twin, none_right = run(spoilt, "second")
    assert twin.labels.tolist() == net.labels.tolist()
    assert np.array_equal(twin.predict(TABLE), net.predict(TABLE))
    assert none_right == 0


def test_fit_on_an_unlabelled_array_makes_no_pass_beyond_its_epochs(monkeypatch):
    from somsim.signals import passes

    searches = []
    search = passes.Search
    monkeypatch.setattr(passes, "Search", lambda *a, **k: searches.append(1) or search(*a, **k))
    somsim.fit(RNG.random((200, 3)), **SMALL)
    assert len(searches) == SMALL["epochs"]


def test_an_outlier_score_is_the_distance_rescaled_for_gaps():
    net = network([[0, 0, 0, 0]], Layout(1))
    rows = [[1, 1, 1, 1], [1, np.nan, np.nan, np.nan], [np.nan] * 4]
    assert np.allclose(net.outlier_scores(rows), [2, 2, np.nan], equal_nan=True)
    assert net.assign(rows)["distance"].to_list() == [2, 1, None]


def test_gaps_are_filled_from_the_winner_in_original_units_and_values_stay():
    net = somsim.fit(TABLE, **SMALL, **TRAINED)
    rows = np.array([[0.123, np.nan, 45.6], [np.nan] * 3])
    filled = net.fill(rows)
    assert filled[0].tolist() == [0.123, net.weights[net.winners(rows)[0], 1], 45.6]
    assert np.isnan(filled[1]).all()
    assert np.isnan(rows[0, 1])


def test_a_supervised_network_answers_by_its_radial_basis_functions(tmp_path):
    net = somsim.fit(TABLE, "supervised_gcs", target="y", units=20, **TRAINED)
    net, rows = reopened(net, tmp_path), TABLE[list("abc")].to_numpy()
    squares = cdist(net.scaling.apply(rows), net.scaled_weights, "sqeuclidean")
    active = np.exp(-squares / net.arrays["rbf_widths"] ** 2)
    outputs = active / active.sum(axis=1, keepdims=True) @ net.arrays["rbf_weights"]
    assert np.allclose(net.predict(rows), outputs[:, 0])
    assert net.measure("prediction_error", TABLE) < 0.3 * TABLE.y.std()
    classifier = somsim.fit(TABLE, "supervised_gcs", label="kind", units=20, **TRAINED)
    assert (reopened(classifier, tmp_path).classify(rows) == TABLE.kind).mean() > 0.85


def test_a_classifier_that_meets_targets_later_predicts_them_and_not_a_class():
    classifier = somsim.fit(TABLE, "supervised_gcs", label="kind", units=20, **TRAINED)
    net = classifier.continued(TABLE, seed=1, target="y")
    means = TABLE.y.groupby(net.winners(TABLE)).transform("mean")
    assert np.allclose(net.predict(TABLE), means)


@pytest.mark.parametrize("shape", [(1, 6), (4, 7), (6, 1), (2, 2)])
@pytest.mark.parametrize("wraps", [(False, False), (False, True), (True, True)])
@pytest.mark.parametrize("build", [square_layout, hex_layout])
def test_the_u_matrix_is_the_mean_distance_to_the_units_around(build, shape, wraps):
    layout = build(shape, (wraps[0] and shape[0] % 2 == 0, wraps[1]))
    net = network(RNG.random((layout.size, 3)), layout)
    apart, distances = layout.distances(np.arange(layout.size)), cdist(net.weights, net.weights)
    for neighbours, reach in ((8, 1.5), (4, 1.01)):
        expected = np.mean(distances, axis=1, where=(apart > 0) & (apart < reach))
        assert np.allclose(net.u_matrix(neighbours), expected)


@pytest.mark.parametrize("shape", [[8, 10], [35, 40]])
def test_clusters_of_a_map_are_the_blobs_whether_or_not_their_number_is_given(shape, tmp_path):
    rows, blobs = make_blobs(1500, 8, centers=5, random_state=3)
    net = somsim.fit(rows, topology={"kind": "lattice", "shape": shape}, epochs=15, seed=1)
    assert adjusted_rand_score(blobs, net.clusters(5)[net.winners(rows)]) > 0.99
    chosen = net.clusters()
    assert adjusted_rand_score(blobs, chosen[net.winners(rows)]) > 0.99
    assert (np.diff(np.bincount(chosen)) <= 0).all()
    assert np.array_equal(reopened(net, tmp_path).clusters(), chosen)


def test_every_number_of_clusters_is_delivered_even_among_equal_weights():
    net = network(np.repeat([0, 1, 5], 4), square_layout((3, 4), (False, False)))
    for count in range(1, 13):
        assert sorted(set(net.clusters(count))) == list(range(count))
    for count in (0, 13, 2.5):
        with pytest.raises(somsim.SomsimError, match="clusters"):
            net.clusters(count)


def test_the_number_of_clusters_that_fit_was_given_is_stored(tmp_path):
    net = reopened(somsim.fit(TABLE, clusters=7, **SMALL, **TRAINED), tmp_path)
    assert net.clusters().max() == 6


def test_pieces_merge_where_the_two_winners_of_a_row_lie_in_different_ones():
    from somsim.network.clusters import bridges
    from somsim.plugin import Rows

    net = network([20, 21, 0, 1, 2, 3], Layout(6, [[0, 1], [2, 3], [4, 5]]))
    assert net.clusters().tolist() == [0, 0, 1, 1, 2, 2]
    net.arrays["bridges"] = bridges(net, Rows([[0.4], [1.6], [20.2]]))
    assert net.clusters().tolist() == [1, 1, 0, 0, 0, 0]


def test_each_unit_of_a_codebook_without_edges_is_a_cluster():
    assert somsim.fit(TABLE, "lbg", units=4, **TRAINED).clusters().tolist() == [0, 1, 2, 3]


def test_the_best_of_several_seeds_has_the_least_error_and_its_seed_trains_it_again():
    options = {"columns": list("abc"), "scale": "standard", "units": 12, "interval": 20}
    best = somsim.fit(TABLE, "gcs", seed=2, best_of=6, **options)
    tried = [somsim.fit(TABLE, "gcs", repeat_seed(2, n), **options) for n in range(6)]
    errors = [net.measure("quantization_error", TABLE) for net in tried]
    assert best.measure("quantization_error", TABLE) == min(errors) < max(errors)
    assert np.array_equal(somsim.fit(TABLE, "gcs", best.seed, **options).weights, best.weights)


def test_the_choice_among_seeds_shares_one_holdout_and_never_sees_it():
    from somsim.api import fit_scenario
    from somsim.engine.best import best_seed

    def best(rows):
        return best_seed(fit_scenario(rows, "kfm", 1, {"holdout": 0.3, **SMALL}), 5)

    rows = RNG.random((200, 3))
    first = best(rows)
    assert len(set(first.errors)) == 5
    rows[first.experiment.source(first.experiment.runs[0]).held_out] += 100
    assert best(rows).errors == first.errors
