"""What units learn from the rows that they win: hits, majority labels and mean targets."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.errors import SomsimError
from somsim.network.clusters import bridges
from somsim.signals.found import Found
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
    def of(cls, rows: Rows, table: Table | None, which: Array | slice | None = None) -> "Truth":
        """`which` picks the table's rows that `rows` are. Generated rows bring their own."""
        if table is not None:
            names, classes = (None, None) if table.labels is None else table.classes
            columns = (classes, table.targets, table.row_weights)
            return cls(names, *(c if c is None or which is None else c[which] for c in columns))
        given = rows.beside()[1]
        if given is None or given.dtype.kind == "f":
            return cls(targets=given)
        return cls(np.arange(given.max() + 1).astype(str), given)


def with_answers(net: "Network", source: Source, hits: bool = False) -> "Network":
    """Return a trained network with what its answers need, learnt from the training rows alone.

    That takes a pass only where there are labels or targets, or `hits` asks for one.
    """
    trained = source.trained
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
        arrays |= _learn(net, source.rows, truth, source.found, trained)
    if "rbf_weights" in arrays and truth.names is not None and "targets" not in arrays:
        arrays["rbf_classes"] = truth.names.astype(str)
    if source.table is None:
        return replace(net, arrays=arrays)
    if source.table.picked:
        arrays["picked"] = np.array(source.table.picked)
    return replace(net, arrays=arrays, roles=source.table.roles, missing=source.table.missing)


def calibrated(net: "Network", table: Table) -> "Network":
    """Return a copy of a network whose labels and targets are learnt anew from a table."""
    if table.labels is None and table.targets is None:
        raise SomsimError("the data has no labels or targets. Name a `label` or `target` column.")
    kept = {name: array for name, array in net.arrays.items() if not name.startswith(_LEARNT)}
    rows = net.rows(table)
    learnt = _learn(net, rows, Truth.of(rows, table))
    return replace(net, arrays=kept | learnt, roles=net.roles | table.roles)


class Votes:
    """How often each unit won each class. `+` joins the votes of two sets of rows."""

    def __init__(
        self, winners: Array, classes: Array, row_weights: Array | None, units: int
    ) -> None:
        known = (winners >= 0) & (classes >= 0)
        keys = classes[known].astype(np.int64) * units + winners[known]
        keys, pairs = np.unique(keys, return_inverse=True)
        self.classes, self.winners = np.divmod(keys, units)
        self.counts = np.bincount(
            pairs, None if row_weights is None else row_weights[known], len(keys)
        )
        self.units = units

    def __add__(self, other: "Votes") -> "Votes":
        winners, classes = np.r_[self.winners, other.winners], np.r_[self.classes, other.classes]
        return Votes(winners, classes, np.r_[self.counts, other.counts], self.units)

    def majority(self) -> tuple[Array, Array]:
        """Return each unit's commonest class (the lowest on a tie, -1 for none) and its count."""
        order = np.argsort(-self.counts, kind="stable")[: np.count_nonzero(self.counts)]
        voted, first = np.unique(self.winners[order], return_index=True)
        commonest, votes = np.full(self.units, -1), np.zeros(self.units)
        commonest[voted], votes[voted] = self.classes[order[first]], self.counts[order[first]]
        return commonest, votes


def _learn(
    net: "Network",
    rows: Rows,
    truth: Truth,
    found: Found | None = None,
    trained: Array | None = None,
) -> dict[str, Array]:
    """`found` is the match of a table's rows, of which `trained` marks those in `rows`."""
    numbers = None if found is None or trained is None else np.flatnonzero(trained)
    weights = net.scaled_weights
    units, votes = len(weights), None
    totals = np.zeros((3, units + 1))  # The first place takes the rows that have no winner.
    for which, part in rows.parts():
        picked = which if numbers is None else numbers[which]
        winners = (match(part, weights) if found is None else found[picked]).winners
        masses = np.ones(part.count) if truth.row_weights is None else truth.row_weights[which]
        summed = [masses]
        if truth.targets is not None:
            targets = truth.targets[which]
            summed += [masses * ~np.isnan(targets), masses * np.nan_to_num(targets)]
        totals[: len(summed)] += [np.bincount(winners + 1, values, units + 1) for values in summed]
        if truth.classes is not None:
            cast = Votes(winners, truth.classes[which], masses, units)
            votes = cast if votes is None else votes + cast
    hits, counts, sums = totals[:, 1:]
    learnt = {"hits": hits}
    if truth.names is not None and truth.classes is not None and votes is not None:
        commonest, _ = votes.majority()
        learnt["labels"] = np.append(truth.names, "")[commonest].astype(str)
        # Where only one class is marked, such as faults, a unit without a label means "not that".
        if ((truth.classes >= 0) & (truth.classes < truth.classes.max())).any():
            learnt["filled_labels"] = learnt["labels"][_donors(weights, commonest >= 0)]
    if truth.targets is not None:
        means = sums / np.where(counts > 0, counts, np.nan)
        learnt["targets"] = means[_donors(weights, counts > 0)]
    return learnt


def _donors(weights: Array, knowing: Array) -> Array:
    """Return for each unit the nearest one that has an answer: itself, if it has."""
    donors = np.arange(len(weights))
    if knowing.any() and not knowing.all():
        donors[~knowing] = donors[knowing][match(Rows(weights[~knowing]), weights[knowing]).winners]
    return donors
