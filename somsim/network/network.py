"""A trained network."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from somsim.arrays import Array
from somsim.files import refuse_to_replace
from somsim.kernels.threads import thread_count
from somsim.network.answers import Answers
from somsim.network.calibration import calibrated
from somsim.network.clusters import clusters
from somsim.network.layout import Layout
from somsim.network.tree import CodeTree
from somsim.network.u_matrix import u_matrix
from somsim.signals.passes import winners
from somsim.signals.population import scaled
from somsim.signals.reading import (
    TableOptions,
    Wanted,
    matching_batches,
    read_matching,
    read_signals,
)
from somsim.signals.reading.names import default_names, picked_from
from somsim.signals.rows import Rows, rows_of
from somsim.signals.scaling import Scaling
from somsim.signals.table import Table

if TYPE_CHECKING:
    import networkx
    import polars

    from somsim.network.checks import Finding
    from somsim.views.pictures.picture import Picture


@dataclass(eq=False, repr=False)
class Network:
    """Units with their weights and neighbours, and all that is needed to map new data."""

    scaled_weights: Array
    """(units, dim), in the space that was trained in."""
    layout: Layout
    scaling: Scaling
    columns: list[str] | None = None
    """The names of the columns, where the data had any."""
    seed: int | None = None
    model: dict[str, Any] = field(default_factory=dict)
    """The model's kind and options, with the defaults that it chose."""
    signals: int = 0
    """How many signals it has learnt from."""
    arrays: dict[str, Array] = field(default_factory=dict)
    """What the model or a later step adds, by name."""
    roles: dict[str, str] = field(default_factory=dict)
    """The names of the training data's label, id, target and row_weights columns."""
    missing: list[str] = field(default_factory=list)
    """What marked a gap in the training data, such as -999, and so does in new data too."""

    def __repr__(self) -> str:
        units, dim = self.scaled_weights.shape
        kind = self.model.get("kind", self.layout.kind)
        return f"<somsim.Network {kind}: {units} units, {dim} columns, {len(self.edges)} edges>"

    @property
    def weights(self) -> Array:
        """(units, dim), in the data's own units."""
        return self.scaling.invert(self.scaled_weights)

    @property
    def dim(self) -> int:
        """The number of columns."""
        return self.scaled_weights.shape[1]

    @property
    def column_names(self) -> list[str]:
        """The names of the columns, or x1, x2, ... where the data had none."""
        if picked := self._picked:
            return picked_from(default_names(len(picked)), picked)
        return self.columns or default_names(self.dim)

    @property
    def _picked(self) -> list[int]:
        return self.arrays["picked"].tolist() if "picked" in self.arrays else []

    @property
    def edges(self) -> Array:
        """(edges, 2): the pairs of neighbouring units."""
        return self.layout.edges

    @cached_property
    def graph(self) -> "networkx.Graph":
        return self.layout.graph()

    @cached_property
    def tree(self) -> CodeTree:
        """Tree search and progressive decoding, for a codebook that grew by doubling."""
        return CodeTree(self)

    @property
    def labels(self) -> Array | None:
        """The commonest label among each unit's training rows, or ""; None if they had none."""
        return self.arrays.get("labels")

    def clusters(self, count: int | None = None) -> Array:
        """Return the cluster of each unit, numbered from 0 for the largest.

        Without `count` they are the stored ones, or else a graph's own pieces, or on a grid as
        many as separate the units best.
        """
        return clusters(self, count)

    def u_matrix(self, neighbours: int = 8) -> Array:
        """Return each unit's mean distance to its neighbours: on a square sheet, 4 or 8."""
        return u_matrix(self, neighbours)

    def read(self, data: Any, **options: Any) -> Table:
        """Read an array, a data frame or a file, with its columns in the network's order."""
        return read_matching(data, *self._reading(options))

    def read_batches(self, data: Any, **options: Any) -> Iterator[Table]:
        """Yield what `read` returns in consecutive parts of bounded size."""
        return matching_batches(data, *self._reading(options))

    def _reading(self, options: dict[str, Any]) -> tuple[Wanted, TableOptions | None]:
        options = {"missing": self.missing} | options if self.missing else options
        parsed = TableOptions.parse(options) if options else None
        return Wanted(self.column_names, self.columns is not None, self.roles, self._picked), parsed

    def _signals(self, data: Any) -> Table:
        return read_signals(data, *self._reading({}))

    def rows(self, table: Table, threads: int | None = None) -> Rows:
        """Take what `read` returned to the training space."""
        rows = rows_of(table.values, table.row_weights, table.targets, thread_count(threads))
        return scaled(rows, self.scaling, table)

    def winners(self, data: Any, threads: int | None = None) -> Array:
        """Return the nearest unit for each row of raw data, or -1 for a row with no values."""
        return winners(self.rows(self._signals(data), threads), self.scaled_weights)

    def classify(self, data: Any) -> Array:
        """Return a label for each row of raw data, or "" where the network has none for it."""
        return Answers(self, self.rows(self._signals(data))).labels

    def predict(self, data: Any) -> Array:
        """Return the value of the `target` column that each row of raw data is expected to have."""
        return Answers(self, self.rows(self._signals(data))).predictions

    def outlier_scores(self, data: Any) -> Array:
        """Return each row's distance to its winner, times sqrt(columns / columns with a value)."""
        return Answers(self, self.rows(self._signals(data))).outlier_scores

    def fill(self, data: Any) -> Array:
        """Return the network's columns of raw data, with the winner's weight in each gap."""
        table = self._signals(data)
        return Answers(self, self.rows(table)).filled(table.values)

    def assign(self, data: Any, fill: bool = False, **options: Any) -> "polars.DataFrame":
        """Return the table that `somsim apply` writes: all answers, a line for each row."""
        import polars

        from somsim.network.assignment import assignment

        return polars.concat(assignment(self, [self.read(data, **options)], fill=fill))

    def calibrated(self, data: Any, **options: Any) -> "Network":
        """Return a copy whose units take their labels and targets from other rows."""
        return calibrated(self, self.read(data, **options))

    def continued(
        self, data: Any, seed: int | None = None, threads: int | None = None, **options: Any
    ) -> "Network":
        """Return a copy that has learnt from more rows, with the options of `continued`."""
        from somsim.api import continued

        return continued(self, data, seed, threads, options)

    def measure(self, metric: Any, data: Any, **options: Any) -> float:
        """Score the network on raw data, or raise `Undefined` with the reason why not.

        Examples
        --------
        >>> net.measure("topographic_error", data, neighbours=4)  # doctest: +SKIP
        """
        from somsim.engine.scoring import measure

        return measure(self, metric, data, options)

    def check(self) -> dict[str, "Finding"]:
        """Check the pieces, degrees, grid, simplices and crossing edges, as `somsim check` does."""
        from somsim.network.checks import check_network

        return check_network(self)

    def export(
        self, path: str | Path, data: Any = None, space: str | None = None, base: int = 0
    ) -> None:
        """Write the format that the name's ending says, as `somsim export` does.

        A warning names each thing that the format cannot hold.
        """
        from somsim.network.export import export_network

        refuse_to_replace(Path(path), [Path(data)] if isinstance(data, str | Path) else [], True)
        table = None if data is None else self.read(data)
        for loss in export_network(self, Path(path), table, space, base):
            warnings.warn(loss, stacklevel=2)

    def picture(self, kind: str = "net", data: Any = None, **options: Any) -> "Picture":
        """Return a picture to `save` or take the `numbers` of. The arguments are as in `plot`."""
        from somsim.views.pictures.kinds import network_picture

        return network_picture(self, kind, data, **options)

    def plot(self, kind: str = "net", data: Any = None, ax: Any = None, **options: Any) -> Any:
        """Draw "net", "umatrix", "planes", "hits", "labels" or "clusters", and return the axes.

        Examples
        --------
        >>> net.plot("net", data, voronoi=True)  # doctest: +SKIP
        >>> net.plot("planes", columns=["age", "income"], ax=[left, right])  # doctest: +SKIP
        """
        return self.picture(kind, data, **options).draw(ax)

    def _repr_html_(self) -> str:
        from somsim.views.report import network_html

        return network_html(self)

    def save(self, path: str | Path) -> None:
        """Write a network file, which `somsim.load` opens without the model's plugin.

        A name that ends as another format's does, such as .cod, gets that format by `export`.
        """
        from somsim.network.export import WRITERS
        from somsim.network.file import save_network

        if Path(path).suffix.lower() in WRITERS:
            self.export(path)
        else:
            save_network(self, Path(path))
