import numpy as np
import pytest

import somsim
from somsim.network.grids import hex_layout, square_layout
from somsim.network.layout import Layout
from somsim.signals.scaling import Scaling

OPEN, CLOSED = (False, False), (True, True)
TRIANGLES = [(0, 1), (1, 2), (0, 2), (2, 3), (1, 3), (4, 5), (5, 6), (4, 6), (7, 8)]
LAYOUTS = {
    "oblong": square_layout((3, 5), OPEN),
    "one row": square_layout((1, 7), OPEN),
    "one column": square_layout((70, 1), OPEN),
    "one unit": square_layout((1, 1), OPEN),
    "long ring": square_layout((90,), (True,)),
    "torus": square_layout((4, 6), CLOSED),
    "hex": hex_layout((5, 3), OPEN),
    "hex row": hex_layout((1, 4), OPEN),
    "hex torus": hex_layout((4, 5), CLOSED),
    "three axes": square_layout((2, 3, 4), (False,) * 3),
    "hypercube": square_layout((2,) * 5, (False,) * 5, "hypercube", hamming=True),
    "graph in pieces": Layout(10, np.array(TRIANGLES)),
    "star": Layout(7, np.array([(0, leaf) for leaf in range(1, 7)])),
    "edgeless": Layout(11, kind="none"),
}


@pytest.fixture(scope="session")
def network_of():
    """Make a network with random weights, or the given ones, on a layout."""

    def make(layout, weights=None, dim=3):
        if weights is None:
            weights = np.random.default_rng(1).random((layout.size, dim))
        return somsim.Network(weights, layout, Scaling.none(weights.shape[1]))

    return make


@pytest.fixture(params=LAYOUTS)
def any_net(request, network_of):
    return network_of(LAYOUTS[request.param])


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """A scenario in which every name looks like markup of some kind."""
    folder = tmp_path_factory.mktemp("awkward")
    rows = np.random.default_rng(0).normal(size=(90, 3)) + np.arange(90)[:, None] % 3 * 4
    labels = ["<b>", "_$x^$", "[red]"] * 30
    lines = [f"{a},{b},{c},{label}" for (a, b, c), label in zip(rows, labels, strict=True)]
    (folder / "rows.csv").write_text("\n".join(["[/x],<script>,$a_b$,kind", *lines]))
    (folder / "awkward.toml").write_text(
        """
        title = "</title>[/x] &amp;"
        seed = 1
        repeats = 3
        [distributions."<script>"]
        kind = "file"
        path = "rows.csv"
        label = "kind"
        [models."[/x]"]
        kind = "kfm"
        topology = { kind = "hex", shape = [4, 5] }
        init = "sample"
        epochs = 10
        [models."$a_b$"]
        kind = "kfm"
        topology = { kind = "lattice", shape = [2, 3] }
        signals = 500
        """
    )
    return folder / "awkward.toml"


@pytest.fixture(scope="session")
def awkward_results(awkward):
    return somsim.run(awkward, out=awkward.with_name("out"))
