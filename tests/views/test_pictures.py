import copy
import io
from xml.etree import ElementTree

import matplotlib
import numpy as np
import polars as pl
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from scipy.spatial.distance import cdist

import somsim
from somsim import SomsimError, Undefined
from somsim.network.grids import hex_layout, square_layout
from somsim.network.layout import Layout
from somsim.views.colours import Ramp, channels
from somsim.views.painters.characters import Abilities, paint
from somsim.views.pictures.kinds import OF_A_NETWORK
from somsim.views.pictures.picture import Picture

OPEN = (False, False)
ROWS = np.random.default_rng(2).random((200, 3))


@pytest.fixture(scope="module")
def wine(scenarios):
    path = scenarios / "wine.csv"
    return somsim.fit(path, label="cultivar", topology="hex", epochs=10, seed=1), path


def test_every_picture_of_every_layout_can_be_made_and_changes_nothing(any_net):
    any_net.arrays["labels"] = np.resize(["a", "", "b"], any_net.layout.size)
    before = copy.deepcopy(any_net)
    ax = Figure().add_subplot()
    for kind in OF_A_NETWORK:
        if kind == "umatrix" and len(any_net.edges) == 0:
            with pytest.raises(Undefined, match="no edges"):
                any_net.picture(kind)
            continue
        picture = any_net.picture(kind, ROWS, **({"columns": 2} if kind == "planes" else {}))
        assert picture.numbers()["unit"].to_list() == list(range(any_net.layout.size))
        page = picture._repr_html_().partition("</style>")[2]
        assert ElementTree.fromstring(f"<div>{page}").find(".//svg//path") is not None
        if kind in ("net", "clusters"):
            assert picture.draw(ax) is ax
    assert np.array_equal(any_net.scaled_weights, before.scaled_weights)
    assert any_net.arrays.keys() == before.arrays.keys()


@pytest.mark.parametrize("layout", [square_layout((3, 5), OPEN), hex_layout((80, 70), OPEN)])
def test_the_top_right_unit_is_painted_at_the_top_right_in_its_colour(network_of, layout):
    row, column = np.divmod(np.arange(layout.size), layout.grid.shape[1])
    corner = (row < row.max() / 3) & (column > column.max() * 0.7)
    picture = network_of(layout, corner[:, None] * 1.0).picture("planes")
    canvas = FigureCanvasAgg(Figure())
    ax = picture.draw(canvas.figure.add_subplot())
    canvas.draw()
    pixels, viridis = np.asarray(canvas.buffer_rgba())[::-1], matplotlib.colormaps["viridis"]
    for place, value in {(0.9, 0.9): 1.0, (0.1, 0.9): 0.0, (0.9, 0.1): 0.0}.items():
        x, y = ax.transAxes.transform(place).astype(int)
        assert pixels[y, x] / 255 == pytest.approx(viridis(value), abs=0.01)
    lines = paint(picture.panels[0], 20, 10, Abilities(unicode=False, colour=False))
    letters = ["".join(part.text for part in line) for line in lines]
    assert (letters[1][-3], letters[1][2], letters[-2][-3]) == ("@", ".", ".")


@pytest.mark.parametrize("name", ["level", "depth", "count"])
def test_a_ramp_keeps_its_order_in_grey(name):
    grey = channels(Ramp.over(np.arange(2.0), name).colours[::4]) @ (0.2126, 0.7152, 0.0722)
    assert abs(np.sign(np.diff(grey)).sum()) == len(grey) - 1


def test_planes_are_in_the_columns_own_units(wine):
    net, path = wine
    proline = pl.read_csv(path)["proline"]
    ax = net.plot("planes", columns=["proline"], ax=Figure().add_subplot())
    drawn = ax.collections[0].get_array()
    assert ax.get_title() == "proline"
    assert proline.min() <= drawn.min() < proline.mean() < drawn.max() <= proline.max()
    assert np.array_equal(net.picture("planes").numbers()["proline"], drawn)


def test_the_net_over_two_columns_shows_the_rows_as_they_are_in_the_file(wine):
    net, path = wine
    ax = net.plot("net", path, Figure().add_subplot(), columns=["alcohol", "proline"])
    *dots, crowded, free = (c.get_offsets() for c in ax.collections if len(c.get_paths()) == 1)
    rows = pl.read_csv(path).select("alcohol", "proline").to_numpy()
    assert np.allclose(np.sort(np.vstack(dots), axis=0), np.sort(rows, axis=0))
    units = sorted(np.vstack([crowded, free]).tolist())
    assert np.allclose(units, sorted(net.weights[:, [0, 12]].tolist()))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("alcohol", "proline")


def test_hits_count_every_row_with_its_weight_and_skip_empty_rows(network_of):
    net = network_of(square_layout((3, 4), OPEN))
    weights = np.arange(len(ROWS)) % 3.0
    frame = pl.DataFrame(np.vstack([ROWS, [np.nan] * 3]), ["a", "b", "c"])
    frame = frame.with_columns(w=np.append(weights, 5))
    expected = np.bincount(cdist(ROWS, net.weights).argmin(axis=1), weights, 12)
    assert np.allclose(net.picture("hits", frame, row_weights="w").numbers()["hits"], expected)


def test_voronoi_borders_are_equally_far_from_two_units_in_the_training_space():
    rows = np.random.default_rng(0).random((300, 2)) * (1000, 1)
    net = somsim.fit(rows, scale="standard", epochs=3, topology={"kind": "chain", "shape": [9]})
    borders = net.picture("net", rows, voronoi=True).panels[0].marks[1].paths
    distances = cdist(net.scaling.apply(borders.reshape(-1, 2)), net.scaled_weights)
    distances.sort(axis=1)
    assert len(borders) >= 8
    assert np.allclose(distances[:, 0], distances[:, 1])


@pytest.mark.parametrize("weights", [[[1.0, 1.0]], [[1.0, 1.0]] * 3, [[0.0, 0], [1, 1], [2, 2]]])
def test_degenerate_nets_are_drawn_with_voronoi_cells(network_of, weights):
    net = network_of(Layout(len(weights)), np.array(weights))
    picture = net.picture("net", [[np.nan, 1.0]], voronoi=True)
    assert picture.panels[0].x.low < 1 < picture.panels[0].x.high
    assert "nan" not in picture._repr_html_()


def test_large_things_are_cut_down_to_what_can_be_seen_and_say_so(network_of):
    fine = network_of(square_layout((300, 300), OPEN), dim=2)
    picture = fine.picture("net", np.random.default_rng(0).random((100_000, 2)))
    assert "2,500 of 90,000 units" in picture.notes[0]
    assert "4,000 of 100,000 rows" in picture.notes[1]
    assert len(picture.numbers()) == 90_000
    assert len(picture._repr_html_() + fine.picture("umatrix")._repr_html_()) < 500_000

    wide = network_of(square_layout((3, 3), OPEN), dim=1000)
    wide.scaled_weights[:, 777] *= 10
    planes = wide.picture("planes")
    assert len(planes.panels) == 36 and "x778" in [panel.title for panel in planes.panels]
    assert planes.numbers().width == 1003


def test_a_column_named_like_one_of_ours_keeps_its_numbers():
    net = somsim.fit(pl.DataFrame(ROWS, ["x", "y", "unit"]), epochs=2)
    numbers = net.picture("planes").numbers()
    assert np.array_equal(numbers.select("x", "y", "unit").to_numpy(), net.weights)
    assert numbers.columns[:3] == ["unit_", "x_", "y_"]


def test_names_appear_as_typed_in_figures(awkward_results, tmp_path):
    pictures = [awkward_results.picture(kind, model="[/x]") for kind in ("planes", "labels")]
    pictures.append(awkward_results.picture("curves"))
    pictures.append(awkward_results.picture("comparison", metrics="dead_units"))
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        Picture([p for each in pictures for p in each.panels], []).save(tmp_path / "all.svg")
    texts = [node.text for node in ElementTree.parse(tmp_path / "all.svg").iterfind(".//{*}text")]
    counts = {"[/x]": 3, "<script>": 2, "$a_b$": 3, "<b>": 1, "_$x^$": 1, "[red]": 1}
    assert {name: texts.count(name) for name in counts} == counts


def test_without_axes_a_picture_gets_a_pyplot_figure_but_saving_leaves_none(wine, tmp_path):
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    for suffix, start in {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<?xml"}.items():
        wine[0].picture("umatrix").save(tmp_path / f"u.{suffix}")
        assert (tmp_path / f"u.{suffix}").read_bytes().startswith(start)
    assert Image.open(io.BytesIO((tmp_path / "u.png").read_bytes())).width > 700
    assert pyplot.get_fignums() == []
    axes = wine[0].plot("planes", columns=[1, 2])
    assert [ax.get_title() for ax in axes] == ["alcohol", "malic_acid"]
    assert axes[0].figure is pyplot.gcf()
    pyplot.close("all")


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("u-matrix", {}, "Did you mean 'umatrix'"),
        ("planes", {"columns": ["Proline"]}, "Did you mean 'proline'"),
        ("planes", {"columns": []}, "at least one"),
        ("net", {"columns": ["ash"]}, "over two"),
        ("net", {"voronoi": True}, "2 dimensions"),
        ("net", {"dots": -1}, "dots: must be"),
        ("umatrix", {"voronoi": True}, "does not apply"),
        ("labels", {"label": "cultivar"}, "is about the data"),
        ("curves", {}, "picture of results"),
        ("planes", {"ax": Figure().add_subplot()}, "needs 13 axes"),
    ],
)
def test_a_mistake_gets_a_message_that_names_it(wine, kind, options, message):
    with pytest.raises(SomsimError, match=message):
        wine[0].plot(kind, **options)
