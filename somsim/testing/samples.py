"""The data and networks that the kit tries plugins on."""

from dataclasses import replace

import numpy as np

from somsim.arrays import Array
from somsim.network.network import Network
from somsim.plugin import Block, Dataset, Generated, Layout, Table, hex_layout, square_layout
from somsim.signals.scaling import Scaling
from somsim.signals.source import Source
from somsim.testing.contract import SEED

# Far from the origin, so that a gap which is read as 0 shows.
CENTRE = 100.0
# Short blocks give a short run many places at which to stop.
BLOCK = 500


class Square(Generated):
    """A square, whose two halves are the classes."""

    kind = "square"

    def draw(self, rng: np.random.Generator, count: int) -> Block:
        signals = CENTRE + rng.uniform(-1, 1, (count, 2))
        return Block(signals, targets=(signals[:, 0] > CENTRE).astype(np.int64))


class Given(Dataset):
    """The rows of a table in memory."""

    kind = "given"
    table: Table

    def read(self) -> Table:
        return self.table


def table(rows: int = 300) -> Table:
    block = Square().draw(np.random.default_rng(0), rows)
    return _labelled(block.signals)


def _labelled(values: Array) -> Table:
    labels = np.where(values[:, 0] > CENTRE, "right", "left").astype(object)
    return Table(values, [f"x{j + 1}" for j in range(values.shape[1])], labels=labels)


def gappy() -> Table:
    """A third of the rows lack a value, and one has none."""
    values = table().values
    values[::6, 0] = values[3::6, 1] = values[1] = np.nan
    return _labelled(values)


def awkward() -> dict[str, Table]:
    """Return the tables that a plugin may refuse, but must not get wrong."""
    plain = table()
    return {
        "row weights, some of them 0": replace(plain, row_weights=np.arange(300) % 4 / 2),
        "one column": _labelled(plain.values[:, :1].copy()),
        "a constant column": _labelled(np.insert(plain.values, 1, 5.0, axis=1)),
        "identical rows": _labelled(np.full((20, 2), CENTRE)),
        "one row": _labelled(plain.values[:1].copy()),
    }


def source(rows: Table | None, threads: int = 1) -> Source:
    """Return the signals of a table, or without one of a generated distribution."""
    distribution = Square(rows=500) if rows is None else Given(table=rows, scale="none")
    opened = distribution.open(500, threads)(SEED)
    opened.block_size = BLOCK
    return opened


def network(layout: Layout, signals: Array) -> Network:
    """Return an untrained network whose weights are some of the signals."""
    weights = np.resize(np.nan_to_num(signals, nan=CENTRE), (layout.size, signals.shape[1]))
    return Network(weights.astype(np.float64), layout, Scaling.none(signals.shape[1]), seed=SEED)


def layouts() -> dict[str, Layout]:
    return {
        "a 3 x 4 lattice": square_layout((3, 4), (False, False)),
        "a ring": square_layout((9,), (True,), "ring"),
        "a hexagonal torus": hex_layout((4, 3), (True, True)),
        "a hypercube": square_layout((2, 2, 2), (False,) * 3, "hypercube", hamming=True),
        "a graph in three pieces": Layout(7, np.array([[0, 1], [1, 2], [0, 2], [3, 4], [4, 5]])),
        "units without edges": Layout(4, kind="none"),
        "a single unit": square_layout((1,), (False,), "chain"),
    }
