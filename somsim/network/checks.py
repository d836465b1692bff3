"""Whether a network's graph is what its model promises, and whether it is twisted."""

import itertools
from typing import TYPE_CHECKING, Literal, NamedTuple

import networkx as nx
import numpy as np

from somsim.network.crossings import crossings
from somsim.network.grids import hex_layout, square_layout
from somsim.network.layout import Layout

if TYPE_CHECKING:
    from somsim.network.network import Network

MOST_CROSSINGS = 10_000
MOST_EDGES_FOR_PLANARITY = 20_000
SQUARE_KINDS = {"chain", "ring", "lattice", "cylinder", "torus", "hypercube"}


class Finding(NamedTuple):
    verdict: Literal["ok", "warning", "fault", "skipped"]
    """A fault is a broken structure. A warning is a sound one that was trained badly."""
    detail: str


def check_network(net: "Network") -> dict[str, Finding]:
    """Return what each check finds, by its name."""
    intended = _intended(net.layout)
    return {
        "pieces": _pieces(net, whole=intended is not None),
        "degrees": _degrees(net),
        "grid": _grid(net, intended),
        "simplices": _simplices(net),
        "crossings": _crossings(net),
    }


def _intended(layout: Layout) -> nx.Graph | None:
    """Return the graph of the grid that the layout names, if that is one of the core's."""
    if layout.grid is None or layout.kind not in SQUARE_KINDS | {"hex"}:
        return None
    make = hex_layout if layout.kind == "hex" else square_layout
    return make(layout.grid.shape, tuple(layout.grid.periods > 0)).graph()


def _pieces(net: "Network", whole: bool) -> Finding:
    if net.layout.kind == "none":
        return Finding("skipped", "the model does not join its units")
    sizes = sorted(map(len, nx.connected_components(net.graph)), reverse=True)
    if len(sizes) == 1:
        return Finding("ok", "connected")
    listed = ", ".join(f"{size:,}" for size in sizes[:12]) + (", ..." if len(sizes) > 12 else "")
    return Finding("fault" if whole else "ok", f"{len(sizes):,} pieces, with {listed} units")


def _degrees(net: "Network") -> Finding:
    if net.layout.kind == "none":
        return Finding("skipped", "the model does not join its units")
    degrees = np.array([degree for _, degree in net.graph.degree])
    found = f"{degrees.min()} to {degrees.max()} neighbours, {degrees.mean():.2f} on average"
    if len(degrees) > 1 and (alone := np.flatnonzero(degrees == 0)).size:
        return Finding("warning", f"{found}; {len(alone):,} with none, such as unit {alone[0]}")
    return Finding("ok", found)


def _grid(net: "Network", intended: nx.Graph | None) -> Finding:
    if intended is None or net.layout.grid is None:
        return Finding("skipped", "the network is on no built-in grid")
    name = f"the {' x '.join(map(str, net.layout.grid.shape))} {net.layout.kind}"
    if differences := _differences(net.graph, intended):
        return Finding("fault", f"not the edges of {name}: {differences}")
    return Finding("ok", f"exactly the edges of {name}")


def _simplices(net: "Network") -> Finding:
    simplices, size = net.arrays.get("simplices"), net.layout.size
    if simplices is None:
        return Finding("skipped", "the network is not built of simplices")
    if simplices.ndim != 2 or simplices.dtype.kind not in "iu":
        return Finding("fault", "the simplices are not rows of unit numbers")
    corners = np.sort(simplices, axis=1)
    if not np.array_equal(np.unique(corners), np.arange(size)):
        odd = np.setxor1d(corners, np.arange(size))[0]
        problem = "is in no simplex" if 0 <= odd < size else "is in a simplex, but does not exist"
        return Finding("fault", f"unit {odd} {problem}")
    if not np.diff(corners, axis=1).all() or len(np.unique(corners, axis=0)) < len(corners):
        return Finding("fault", "a simplex names a unit twice, or is listed twice")
    sides = corners[:, list(itertools.combinations(range(corners.shape[1]), 2))]
    if differences := _differences(net.graph, Layout(size, sides).graph()):
        return Finding("fault", f"the edges are not the sides of the simplices: {differences}")
    return Finding("ok", f"{len(corners):,} whole {corners.shape[1] - 1}-simplices")


def _differences(graph: nx.Graph, intended: nx.Graph) -> str:
    found = []
    for word, having, lacking in (("missing", intended, graph), ("extra", graph, intended)):
        if odd := [edge for edge in having.edges if not lacking.has_edge(*edge)]:
            found.append(f"{len(odd):,} {word}, such as {odd[0][0]}-{odd[0][1]}")
    return "; ".join(found)


def _crossings(net: "Network") -> Finding:
    if net.dim != 2 or len(net.edges) == 0:
        return Finding("skipped", "the network has no edges in the plane")
    pairs = crossings(net.scaled_weights, net.edges, MOST_CROSSINGS)
    if len(pairs) == 0:
        return Finding("ok", "no edges cross")
    count = f"{len(pairs):,}" if len(pairs) < MOST_CROSSINGS else f"at least {MOST_CROSSINGS:,}"
    (a, b), (c, d) = net.edges[pairs[0]]
    found = f"{count} pair(s) of edges cross, such as {a}-{b} and {c}-{d}"
    if len(net.edges) <= MOST_EDGES_FOR_PLANARITY and not nx.is_planar(net.graph):
        return Finding("ok", f"{found}; some must, since the graph is not planar")
    return Finding("warning", f"twisted: {found}")
