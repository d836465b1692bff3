"""Any graph as a topology."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import model_validator

from somsim.plugin import BadOption, Layout, Range, Setup, Topology

# Training on a graph needs the distance between every two units.
MAX_GRAPH_UNITS = 10_000
Unit = Annotated[int, Range(0, MAX_GRAPH_UNITS - 1)]


class Graph(Topology):
    """Units joined by the edges that you list. Distance is the number of edges in between."""

    kind = "graph"

    edges: list[tuple[Unit, Unit]]
    """Pairs of units, numbered from 0. In Python a networkx graph serves too."""
    units: Annotated[int, Range(1, MAX_GRAPH_UNITS)] | None = None
    """The number of units, if the last ones have no edge."""

    @model_validator(mode="before")
    @classmethod
    def _plain_edges(cls, given: Any) -> Any:
        edges = given.get("edges") if isinstance(given, dict) else None
        if isinstance(edges, np.ndarray):
            return given | {"edges": edges.tolist()}
        if hasattr(edges, "nodes"):
            nodes = list(edges.nodes)  # type: ignore[union-attr]
            numbered = set(nodes) == set(range(len(nodes)))
            unit = {node: node if numbered else place for place, node in enumerate(nodes)}
            pairs = [(unit[a], unit[b]) for a, b in edges.edges()]  # type: ignore[union-attr]
            return {"units": len(nodes)} | given | {"edges": pairs}
        return given

    @model_validator(mode="after")
    def _check_units(self) -> Self:
        if self.units is not None and self.units < self._named:
            raise BadOption("units", f"the edges name {self._named} units, more than {self.units}")
        return self

    @property
    def _named(self) -> int:
        return max((max(edge) for edge in self.edges), default=0) + 1

    def resolve(self, setup: Setup) -> Self:
        setup.check_size(self.units or self._named)
        return self

    def layout(self) -> Layout:
        return Layout(self.units or self._named, np.array(self.edges))
