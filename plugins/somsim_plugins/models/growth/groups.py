"""Groups of units of one size, such as edges or simplices, that a kernel can edit in O(1).

Group g has the corners g * width, g * width + 1 and so on. Each corner holds a unit, and each
unit's corners form a linked list:

    corner = first(groups, unit)
    while corner >= 0:
        ...
        corner = after(groups, corner)
"""

from typing import Any, NamedTuple

import numpy as np

from somsim.kernels import inlined, subroutine
from somsim.plugin import Array, SomsimError

MAX_CORNERS = 2**27


class Groups(NamedTuple):
    width: int
    first: Array
    """Each unit's first corner, or -1."""
    degree: Array
    """How many groups each unit is in."""
    unit: Array
    """Each corner's unit, or -1 in a group that is not in use."""
    after: Array
    before: Array
    age: Array
    """A number for each group, which starts at 0."""
    spare: Array
    """How many groups are not in use, then a stack of them."""

    @classmethod
    def of(cls, members: Array, units: int) -> "Groups":
        """Hold a few (groups, width) members, in a network that may grow to `units`."""
        count, width = members.shape
        unit = members.ravel().astype(np.int32)
        first, after, before = (np.full(n, -1, np.int32) for n in (units, unit.size, unit.size))
        for member in np.unique(unit):
            own = np.flatnonzero(unit == member)
            first[member], after[own[:-1]], before[own[1:]] = own[0], own[1:], own[:-1]
        degree = np.bincount(unit, minlength=units).astype(np.int32)
        zeros = np.zeros(count + 1, np.int32)
        return cls(width, first, degree, unit, after, before, zeros[1:].copy(), zeros).with_room()

    @property
    def members(self) -> Array:
        """(groups, width): the units of each group."""
        rows = self.unit.reshape(-1, self.width)
        return rows[rows[:, 0] >= 0]

    def with_room(self) -> "Groups":
        """Return these groups with room for more than as many again."""
        count, unused = len(self.age), self.spare[0]
        if 2 * unused > count + 2:
            return self
        more = count + 4096 // self.width
        if (count + more) * self.width > MAX_CORNERS:
            raise SomsimError(
                f"the network has outgrown {count:,} simplices or edges. Lower `k` or `units`."
            )
        blank = np.full(more * self.width, -1, np.int32)
        unit, after, before = (np.append(a, blank) for a in (self.unit, self.after, self.before))
        spare = np.append(self.spare, blank[:more])
        spare[0] += more
        spare[1 + unused : 1 + unused + more] = np.arange(count + more - 1, count - 1, -1)
        age = np.append(self.age, blank[:more])
        return Groups(self.width, self.first, self.degree, unit, after, before, age, spare)


@inlined
def room(groups: Groups) -> int:
    """Return how many more groups fit."""
    return groups.spare[0]


@inlined
def count(groups: Groups) -> int:
    return len(groups.age) - groups.spare[0]


@inlined
def new(groups: Groups) -> int:
    """Return the first corner of a new group. Every corner must then be attached."""
    group = groups.spare[groups.spare[0]]
    groups.spare[0] -= 1
    groups.age[group] = 0
    return group * groups.width


@inlined
def attach(groups: Groups, corner: int, unit: int) -> None:
    head = groups.first[unit]
    groups.unit[corner], groups.after[corner], groups.before[corner] = unit, head, -1
    groups.first[unit] = corner
    groups.degree[unit] += 1
    if head >= 0:
        groups.before[head] = corner


@inlined
def detach(groups: Groups, corner: int) -> None:
    """Empty a corner. Its `after` stays, so a walk along the list can go on from it."""
    before, after = groups.before[corner], groups.after[corner]
    if before >= 0:
        groups.after[before] = after
    else:
        groups.first[groups.unit[corner]] = after
    if after >= 0:
        groups.before[after] = before
    groups.degree[groups.unit[corner]] -= 1
    groups.unit[corner] = -1


@subroutine
def drop(groups: Groups, corner: int) -> None:
    """Delete the group of which this is a corner."""
    group = corner // groups.width
    for own in range(group * groups.width, (group + 1) * groups.width):
        detach(groups, own)
    groups.spare[0] += 1
    groups.spare[groups.spare[0]] = group


@inlined
def holds(groups: Groups, corner: int, unit: int) -> bool:
    """Tell whether a unit is in the group of which this is a corner."""
    start, found = corner - corner % groups.width, False
    for own in range(start, start + groups.width):
        found |= groups.unit[own] == unit
    return found


@subroutine
def shared(groups: Groups, a: int, b: int) -> int:
    """Count the groups that hold both units."""
    count, corner = 0, first(groups, a)
    while corner >= 0:
        count += holds(groups, corner, b)
        corner = after(groups, corner)
    return count


@inlined
def first(groups: Groups, unit: int) -> Any:
    """Return a unit's first corner, or -1 if it is in no group."""
    return np.int64(groups.first[unit])


@inlined
def after(groups: Groups, corner: int) -> Any:
    """Return the next corner of the same unit, or -1."""
    return np.int64(groups.after[corner])


@inlined
def member(groups: Groups, corner: int) -> Any:
    """Return the unit in a corner."""
    return np.int64(groups.unit[corner])


@inlined
def neighbour(edges: Groups, corner: int) -> Any:
    """Return the unit at the other end of an edge."""
    return member(edges, corner ^ 1)


@subroutine
def join(edges: Groups, a: int, b: int) -> None:
    corner = new(edges)
    attach(edges, corner, a)
    attach(edges, corner + 1, b)


@inlined
def renew(edges: Groups, winner: int, second: int) -> int:
    """Age the winner's edges, and make the one to the second new. Return the greatest age."""
    joined, oldest, corner = False, 0, first(edges, winner)
    while corner >= 0:
        is_second = neighbour(edges, corner) == second
        age = edges.age[corner >> 1] = 0 if is_second else edges.age[corner >> 1] + 1
        joined, oldest, corner = joined | is_second, max(oldest, age), after(edges, corner)
    if not joined:
        join(edges, winner, second)
    return oldest
