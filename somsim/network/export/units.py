"""All that is known of each unit, as a CSV table or on the nodes of a GraphML graph."""

import re
from typing import IO, Any

import numpy as np
import polars as pl

from somsim.csv_files import csv_chunks
from somsim.network.assignment import beside, grid_places
from somsim.network.export.request import Request

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_csv(request: Request, file: IO[bytes]) -> None:
    grid = request.net.layout.grid
    if len(request.net.edges) and (grid is None or grid.hexagonal or grid.periods.any()):
        request.lose("which units are neighbours, as .graphml does")
    file.writelines(csv_chunks([_units(request)]))


def write_graphml(request: Request, file: IO[bytes]) -> None:
    import networkx

    def fit_for_xml(cell: Any) -> Any:
        if isinstance(cell, str) and _NOT_IN_XML.search(cell):
            request.lose("control characters in names and labels, so they become underscores")
            return _NOT_IN_XML.sub("_", cell)
        return cell

    graph = request.net.layout.graph()
    for unit in _units(request).iter_rows(named=True):
        node = graph.nodes[unit.pop("unit")]
        node.update({fit_for_xml(k): fit_for_xml(v) for k, v in unit.items() if v is not None})
    networkx.write_graphml(graph, file)


def _units(request: Request) -> pl.DataFrame:
    net = request.net
    own: dict[str, Any] = {"unit": np.arange(net.layout.size), **grid_places(net.layout)}
    own["cluster"] = net.clusters()
    for column, stored in (("hits", "hits"), ("label", "labels"), ("target", "targets")):
        if stored in net.arrays:
            own[column] = pl.Series(net.arrays[stored], nan_to_null=True)
    if "label" in own:
        own["label"] = own["label"].replace("", None)
    if len(net.edges):
        own["u_matrix"] = net.u_matrix()
    if "rbf_weights" in net.arrays:
        request.lose("the network's output layer")
    weights = net.scaled_weights if request.space == "scaled" else net.weights
    columns = dict(zip(net.column_names, weights.T, strict=True))
    return pl.DataFrame(beside(own, columns), nan_to_null=True)
