"""What units learn from the rows that they win: hits, majority labels and mean targets."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.errors import SomsimError
from somsim.network.clusters import bridges
from somsim.signals.passes import match
from somsim.signals.rows import Rows
from somsim.signals.source import Source
from somsim.signals.table import Table

if TYPE_CHECKING:
    from somsim.network.network import Network

_LEARNT = ("hits", "labels", "filled_labels", "targets", "rbf_")


class Truth(NamedTuple):
    """The right answers for some rows, as far as the data gives them."""

    names: Array | None = None
    classes: Array | None = None
    """Each row's place among the names; -1 for a row without a label."""
    targets: Array | None = None
    row_weights: Array | None = None

    @classmethod
    def of(cls, rows: Rows, table: Table | None, which: Array | None = None) -> "Truth":
        """`which` marks the table's rows that `rows` are. Generated rows bring their own."""
        if table is not None:
            names, classes = (None, None) if table.labels is None else table.classes
            columns = (classes, table.targets, table.row_weights)
            return cls(names, *(c if c is None or which is None else c[which] for c in columns))
        given = rows.all().targets
        if given is None or given.dtype.kind == "f":
            return cls(targets=given)
        return cls(np.arange(given.max() + 1).astype(str), given)


def with_answers(net: "Network", source: Source, hits: bool = False) -> "Network":
    """Return a trained network with what its answers need, learnt from the training rows alone.

    That takes a pass only where there are labels or targets, or `hits` asks for one.
    """
    trained = None if source.held_out is None else ~source.held_out
    truth = Truth.of(source.rows, source.table, trained)
    # A network whose training was continued keeps the answers that it had.
    if "labels" in net.arrays:
        truth = truth._replace(names=None, classes=None)
    if "targets" in net.arrays:
        truth = truth._replace(targets=None)
    arrays = dict(net.arrays)
    if net.layout.grid is None and len(net.edges) and "bridges" not in arrays:
        arrays["bridges"] = bridges(net, source.rows)
    if hits or truth.classes is not None or truth.targets is not None:
        arrays |= _learn(net, source.rows, truth)
    if "rbf_weights" in arrays and truth.names is not None and "targets" not in arrays:
        arrays["rbf_classes"] = truth.names.astype(str)
    if source.table is None:
        return replace(net, arrays=arrays)
    return replace(net, arrays=arrays, roles=source.table.roles, missing=source.table.missing)


def calibrated(net: "Network", table: Table) -> "Network":
    """Return a copy of a network whose labels and targets are learnt anew from a table."""
    if table.labels is None and table.targets is None:
        raise SomsimError("the data has no labels or targets. Name a `label` or `target` column.")
    kept = {name: array for name, array in net.arrays.items() if not name.startswith(_LEARNT)}
    rows = net.rows(table)
    learnt = _learn(net, rows, Truth.of(rows, table))
    return replace(net, arrays=kept | learnt, roles=net.roles | table.roles)


def majority(
    winners: Array, classes: Array, row_weights: Array | None, units: int
) -> tuple[Array, Array]:
    """Return each unit's commonest class (the lowest on a tie, -1 for none) and its count."""
    known = (winners >= 0) & (classes >= 0)
    keys = classes[known].astype(np.int64) * units + winners[known]
    keys, pairs = np.unique(keys, return_inverse=True)
    counts = np.bincount(pairs, None if row_weights is None else row_weights[known], len(keys))
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    voted, first = np.unique(keys[order] % units, return_index=True)
    commonest, votes = np.full(units, -1), np.zeros(units)
    commonest[voted], votes[voted] = keys[order[first]] // units, counts[order[first]]
    return commonest, votes


def _learn(net: "Network", rows: Rows, truth: Truth) -> dict[str, Array]:
    weights = net.scaled_weights
    winners = match(rows, weights).winners

    def total(values: Array) -> Array:
        """Sum a value of each row by unit, leaving out the rows that have no winner."""
        values = values if truth.row_weights is None else values * truth.row_weights
        return np.bincount(winners + 1, values, len(weights) + 1)[1:]

    learnt = {"hits": total(np.ones(len(winners)))}
    if truth.names is not None and truth.classes is not None:
        commonest, _ = majority(winners, truth.classes, truth.row_weights, len(weights))
        learnt["labels"] = np.append(truth.names, "")[commonest].astype(str)
        # Where only one class is marked, such as faults, a unit without a label means "not that".
        if ((truth.classes >= 0) & (truth.classes < truth.classes.max())).any():
            learnt["filled_labels"] = learnt["labels"][_donors(weights, commonest >= 0)]
    if truth.targets is not None:
        counts = total(~np.isnan(truth.targets))
        means = total(np.nan_to_num(truth.targets)) / np.where(counts > 0, counts, np.nan)
        learnt["targets"] = means[_donors(weights, counts > 0)]
    return learnt


def _donors(weights: Array, knowing: Array) -> Array:
    """Return for each unit the nearest one that has an answer: itself, if it has."""
    donors = np.arange(len(weights))
    if knowing.any() and not knowing.all():
        donors[~knowing] = donors[knowing][match(Rows(weights[~knowing]), weights[knowing]).winners]
    return donors
