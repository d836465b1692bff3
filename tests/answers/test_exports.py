import warnings

import networkx
import numpy as np
import pandas as pd
import pytest

import somsim

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.random((80, 2)) * [1, 1000], columns=["size cm", "=price"])
TABLE["kind"] = np.where(TABLE["size cm"] < 0.5, "very small", "large")

pytestmark = pytest.mark.usefixtures("cli")


def trained(kind="hex", shape=(2, 3), **options):
    topology = {"kind": kind, "shape": shape}
    return somsim.fit(TABLE, topology=topology, epochs=5, label="kind", seed=1, **options)


def export(net, *arguments, **options):
    """Return what the export says that it lost."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        net.export(*arguments, **options)
    return " ".join(str(warning.message) for warning in caught)


def head_and_body(path):
    with open(path) as file:  # noqa: PTH123
        head = [line.strip() for line in file if line.startswith("%")]
    return head, np.loadtxt(path, comments="%", delimiter="\t", ndmin=2)


@pytest.mark.parametrize("kind", ["hex", "lattice"])
def test_a_cod_file_opens_as_the_same_map(kind, tmp_path):
    net = trained(kind)
    assert "underscores" in export(net, "map.cod")
    header, names = (tmp_path / "map.cod").read_text().splitlines()[:2]
    assert header == f"2 {'hexa' if kind == 'hex' else 'rect'} 3 2 gaussian"
    assert names == "#n size_cm =price"
    back = somsim.load("map.cod")
    assert np.array_equal(back.weights, net.weights)
    assert np.array_equal(back.edges, net.edges)
    assert back.labels.tolist() == [label.replace(" ", "_") for label in net.labels]


@pytest.mark.parametrize("name", ["map.cod", "map.wts"])
def test_a_scaled_network_makes_the_user_choose_the_space(name, cli, tmp_path):
    trained(scale="standard").save("net.npz")
    ended = cli("export", "net.npz", "--out", name)
    assert ended.status == 2
    assert "--space" in ended.err
    assert [path.name for path in tmp_path.iterdir()] == ["net.npz"]
    assert "scaling" in cli("export", "net.npz", "--out", name, "--space", "original").err


def test_a_map_and_its_data_in_the_scaled_space_give_the_same_winners():
    net, rows = trained(scale="standard"), TABLE.copy()
    rows.iloc[3, 0] = np.nan
    export(net, "map.cod", space="scaled")
    export(net, "rows.dat", rows, space="scaled")
    assert np.array_equal(somsim.load("map.cod").winners("rows.dat"), net.winners(rows))
    assert set(somsim.read("rows.dat").labels) == {"very_small", "large"}
    export(net, "rows.dat", rows, space="original")
    assert np.array_equal(somsim.read("rows.dat").values, rows.iloc[:, :2], equal_nan=True)


def test_an_export_names_what_it_cannot_hold():
    rows = RNG.random((60, 2))
    assert export(somsim.fit(rows, epochs=2), "plain.cod") == ""
    assert "wrapping" in export(trained("torus"), "map.cod")
    assert "hexagonal" in export(trained(), "map.umx")
    assert "labels" in export(trained(), "map.wts")
    assert "neighbourhoods" in export(somsim.fit(rows, "gcs", units=6), "map.cod")
    assert somsim.load("map.cod").layout.grid.shape == (1, 6)


def test_esom_files_hold_the_weights_heights_and_best_matches_row_by_row():
    net, rows = trained("lattice"), TABLE.copy()
    rows.iloc[1, :2] = np.nan
    for name, expected, head in [
        ("map.wts", net.weights, ["%2 3", "%2"]),
        ("map.umx", net.u_matrix().reshape(2, 3), ["%2 3"]),
    ]:
        export(net, name)
        assert head_and_body(name)[0] == head
        assert np.array_equal(head_and_body(name)[1], expected)
    for base in (0, 1):
        assert "no values" in export(net, "rows.bm", rows, base=base)
        head, matches = head_and_body("rows.bm")
        assert head == ["%2 3", "%79"]
        assert matches[:3, 0].tolist() == [1, 3, 4]
        units = (matches[:, 1] - base) * 3 + matches[:, 2] - base
        assert np.array_equal(units, np.delete(net.winners(rows), 1))


def test_the_csv_has_the_numbers_behind_the_pictures_in_original_units():
    net = trained("lattice", scale="standard")
    assert export(net, "units.csv") == ""
    units = pd.read_csv("units.csv")
    assert np.allclose(units[["size cm", "'=price"]], net.weights)
    assert np.allclose(units.u_matrix, net.u_matrix())
    assert units.hits.tolist() == np.bincount(net.winners(TABLE), minlength=6).tolist()
    assert (units.row * 3 + units.column).tolist() == units.unit.tolist() == list(range(6))


def test_graphml_holds_the_edges_and_the_weights_under_their_names():
    net = somsim.fit(TABLE.rename(columns={"size cm": "<a>\x07"}), "gcs", units=9, label="kind")
    assert "control characters" in export(net, "net.graphml")
    graph = networkx.read_graphml("net.graphml", node_type=int)
    assert sorted(map(sorted, graph.edges)) == net.edges.tolist()
    assert [graph.nodes[unit]["<a>_"] for unit in range(9)] == net.weights[:, 0].tolist()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--out", "map.pdf"], ".graphml"),
        (["--out", "rows.bm"], "--data"),
        (["--out", "map.cod", "--space", "z"], "original"),
        (["--out", "map.umx"], "without neighbours"),
        (["--out", "net.npz", "--force"], "never replaced"),
    ],
)
def test_an_export_that_cannot_be_made_says_why_and_writes_nothing(arguments, cause, cli, tmp_path):
    somsim.fit(TABLE, "lbg", units=3).save("net.npz")
    ended = cli("export", "net.npz", *arguments)
    assert ended.status == 2
    assert cause in ended.err
    assert [path.name for path in tmp_path.iterdir()] == ["net.npz"]


@pytest.mark.parametrize(
    ("cod", "data", "metric", "options", "value", "digits"),
    [
        ("ex_final.cod", "ex.dat", "quantization_error", {}, 3.571006, 5),
        ("ex_final.cod", "ex.dat", "topographic_error", {}, 0.0365, 4),
        ("synth.fin_map", "synth.txt", "quantization_error", {}, 0.296823, 6),
        ("synth.fin_map", "synth.txt", "topographic_error", {"neighbours": 4}, 0.0200, 4),
        ("synth.fin_map", "synth.txt", "topographic_error", {}, 0.0067, 4),
    ],
)
def test_sompaks_maps_score_as_published(reference, cod, data, metric, options, value, digits):
    net = somsim.load(reference / "sompak" / cod)
    measured = net.measure(metric, reference / "sompak" / data, **options)
    assert measured == pytest.approx(value, abs=0.6 * 10**-digits)


def test_labelling_sompaks_map_marks_the_units_that_sompak_marked(reference):
    folder = reference / "sompak"
    labelled = somsim.load(folder / "ex_labelled.cod")
    ours = somsim.load(folder / "ex_final.cod").calibrated(folder / "ex_fts.dat")
    assert ours.labels.tolist() == labelled.labels.tolist()
    assert ours.labels.tolist().count("fault") == 7
    for net in (labelled, ours):
        assert net.classify(folder / "ex_fdy.dat").tolist().count("fault") == 9
        assert net.classify(folder / "ex_ndy.dat").tolist() == [""] * 96


def test_sompaks_own_map_is_written_back_with_the_same_header_values_and_labels(
    reference, tmp_path
):
    def words(path):
        header, *lines = (line.split() for line in path.read_text().splitlines())
        return header, [[*map(float, line[:5]), *line[5:]] for line in lines]

    somsim.load(reference / "sompak/ex_labelled.cod").export("copy.cod")
    assert words(tmp_path / "copy.cod") == words(reference / "sompak/ex_labelled.cod")
