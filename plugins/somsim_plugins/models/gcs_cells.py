"""Insertion and removal in Growing Cell Structures. Both leave whole simplices only."""

from typing import NamedTuple

import numpy as np

from somsim.kernels import Codebook, codebook, subroutine
from somsim.plugin import Array
from somsim_plugins.models.growth import groups, ranking
from somsim_plugins.models.growth.groups import Groups, after, first, neighbour
from somsim_plugins.models.growth.pace import Counters

# Only a unit with less than this share of the mean count is removed.
_SELDOM = 0.25
# A smaller share is mostly chance, so the density that decides is estimated from at least this.
_NOISE = 0.15


class Cells(NamedTuple):
    simplices: Groups
    edges: Groups
    spans: Array
    """Room for each unit's mean edge length."""
    doomed: Array
    """Room for a ranking of the units that may be removed."""


@subroutine
def split(book: Codebook, cells: Cells, counters: Counters) -> tuple[int, int, int]:
    """Split the longest edge of the unit with most resource.

    Return the new unit and the edge's ends. The new unit is -1 if the groups need more room.
    """
    simplices, edges, spans, _ = cells
    q = ranking.leader(counters.resources)
    longest, length = first(edges, q), -1.0
    corner = longest
    while corner >= 0:
        this = codebook.squared_distance(book, q, neighbour(edges, corner))
        if this > length:
            longest, length = corner, this
        corner = after(edges, corner)
    f = neighbour(edges, longest)
    if groups.room(edges) <= edges.degree[q] or groups.room(simplices) < simplices.degree[q]:
        return -1, q, f

    # Each simplex on the edge becomes two: one with r in place of f, one with r in place of q.
    r = codebook.add(book, q, f, 0.5)
    corner = first(simplices, q)
    while corner >= 0:
        if groups.holds(simplices, corner, f):
            old, new = corner - corner % simplices.width, groups.new(simplices)
            for i in range(simplices.width):
                unit = groups.member(simplices, old + i)
                groups.attach(simplices, new + i, r if unit == q else unit)
                if unit == f:
                    groups.detach(simplices, old + i)
                    groups.attach(simplices, old + i, r)
                if not groups.shared(edges, r, unit):
                    spans[unit] = _span(book, edges, unit)
                    groups.join(edges, r, unit)
        corner = after(simplices, corner)
    groups.drop(edges, longest)

    # Each neighbour hands over the share of its counters by which its cell has shrunk.
    resource = count = 0.0
    corner = first(edges, r)
    while corner >= 0:
        unit = neighbour(edges, corner)
        ratio = _span(book, edges, unit) / spans[unit] if spans[unit] else 0.5
        share = max(0.0, 1 - ratio ** (simplices.width - 1))
        given = share * ranking.value(counters.resources, unit)
        ranking.add(counters.resources, unit, -given)
        resource, count = resource + given, count + share * counters.others[unit]
        counters.others[unit] *= 1 - share
        corner = after(edges, corner)
    ranking.put(counters.resources, r, resource)
    counters.others[r] = count
    return r, q, f


@subroutine
def prune(book: Codebook, cells: Cells, counters: Counters, threshold: float, most: int) -> int:
    """Remove up to `most` units whose estimated density is low, lowest first. Return how many."""
    simplices, edges, volumes, doomed = cells
    counts, size, end = counters.others, codebook.size(book), codebook.end(book)
    mean_count = mean_volume = 0.0
    longest = measure_spans(book, edges, volumes)
    for unit in range(end):
        volumes[unit] = (volumes[unit] / longest) ** (simplices.width - 1)
        mean_count += counts[unit] / size
        mean_volume += volumes[unit] / size
    for unit in range(end):
        share, crowding = counts[unit] / mean_count, mean_volume / volumes[unit]
        if share < _SELDOM and max(share, _NOISE) * crowding < threshold:
            ranking.put(doomed, unit, -share * crowding)
            volumes[unit] = -1.0  # marks it as one that may go, once it has left the ranking too
    removed = 0
    while ranking.largest(doomed) > ranking.ABSENT:
        unit = ranking.leader(doomed)
        ranking.put(doomed, unit, ranking.ABSENT)
        if 0 < _toll(cells, unit) <= most - removed:
            _remove(book, cells, counters, unit)
            removed = size - codebook.size(book)
    return removed


@subroutine
def measure_spans(book: Codebook, edges: Groups, spans: Array) -> float:
    """Write each unit's mean edge length, or 0 if it was removed. Return the longest."""
    for unit in range(codebook.end(book)):
        spans[unit] = 0.0
    # Edge by edge, since walking every unit's list would wait for memory at each step.
    for corner in range(0, len(edges.unit), 2):
        a, b = groups.member(edges, corner), neighbour(edges, corner)
        if a >= 0:
            length = np.sqrt(codebook.squared_distance(book, a, b))
            spans[a] += length
            spans[b] += length
    longest = 0.0
    for unit in range(codebook.end(book)):
        spans[unit] /= max(edges.degree[unit], 1)
        longest = max(longest, spans[unit])
    return longest


@subroutine
def _span(book: Codebook, edges: Groups, unit: int) -> float:
    total, corner = 0.0, first(edges, unit)
    while corner >= 0:
        total += np.sqrt(codebook.squared_distance(book, unit, neighbour(edges, corner)))
        corner = after(edges, corner)
    return total / edges.degree[unit]


@subroutine
def _toll(cells: Cells, unit: int) -> int:
    """Count the units that would go with this one's simplices: 0 if that is not allowed."""
    simplices, edges, marks, _ = cells
    own = simplices.degree[unit]
    if own == 0 or own == groups.count(simplices):
        return 0
    toll, corner = 1, first(edges, unit)
    while corner >= 0:
        other = neighbour(edges, corner)
        if groups.shared(simplices, other, unit) == simplices.degree[other]:
            if marks[other] >= 0:
                return 0
            toll += 1
        corner = after(edges, corner)
    return toll


@subroutine
def _remove(book: Codebook, cells: Cells, counters: Counters, unit: int) -> None:
    """Delete a unit's simplices, and the edges and units that are then in none."""
    simplices, edges = cells.simplices, cells.edges
    while first(simplices, unit) >= 0:
        groups.drop(simplices, first(simplices, unit))
    while True:
        spoke = first(edges, unit)
        other = neighbour(edges, spoke) if spoke >= 0 else unit
        corner = first(edges, other)
        while corner >= 0:
            end = neighbour(edges, corner)
            if not groups.shared(simplices, other, end):
                groups.drop(edges, corner)
            corner = after(edges, corner)
        if first(simplices, other) < 0:
            codebook.remove(book, other)
            ranking.put(counters.resources, other, ranking.ABSENT)
            counters.others[other] = 0.0
        if other == unit:
            return
