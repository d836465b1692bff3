"""Sweeps: `option = { sweep = [...] }` stands for one model or distribution for each value."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

from pydantic import WrapValidator

from somsim.options import BadOption, Options, dotted

Place = tuple[str | int, ...]


class Variant(NamedTuple):
    swept: dict[str, Any]
    """The value of each swept option, by its dotted key."""
    plugin: Any


class Sweep(Options):
    """A model or distribution in every combination of its swept options."""

    table: dict[str, Any]
    variants: list[Any]

    def described(self, only_given: bool = False) -> dict[str, Any]:
        return self.table


def variants(plugin: Options) -> list[Variant]:
    return plugin.variants if isinstance(plugin, Sweep) else [Variant({}, plugin)]


def combinations(given: Any) -> int:
    """Count the variants of a table that has not been validated, without making them."""
    return math.prod(len(_values(node) or [0]) for _, node in _sweeps(given))


def _expand(given: Any, validate: Callable[[Any], Any]) -> Any:
    axes = {place: _checked(place, node) for place, node in _sweeps(given)}
    if not axes:
        return validate(given)
    made = []
    for picks in product(*(range(len(values)) for values in axes.values())):
        table, swept = given, {}
        for (place, values), pick in zip(axes.items(), picks, strict=True):
            table = _put(table, place, values[pick])
        plugin = validate(table)
        table = _as_typed(table, plugin.described(only_given=True))
        for (place, values), pick in zip(axes.items(), picks, strict=True):
            swept[dotted(place)] = values[pick] = _get(table, place)
        made.append(Variant(swept, plugin))
    for place, values in axes.items():
        if len({json.dumps(value, default=str) for value in values}) < len(values):
            raise BadOption(dotted(place), "the sweep lists a value twice. Use `repeats` for that.")
        table = _put(table, place, {"sweep": values})
    return Sweep.model_construct(table=table, variants=made)


Sweepable = WrapValidator(_expand)
"""Makes a table that holds sweeps a `Sweep`."""


def _sweeps(node: Any, place: Place = ()) -> Iterator[tuple[Place, Mapping[str, Any]]]:
    if isinstance(node, Mapping):
        if "sweep" in node and place:
            yield place, node
        else:
            # Sorted, because writing a scenario as TOML may change the order of its keys.
            for key in sorted(node, key=str):
                yield from _sweeps(node[key], (*place, key))
    elif isinstance(node, list | tuple):
        for index, item in enumerate(node):
            yield from _sweeps(item, (*place, index))


def _values(node: Mapping[str, Any]) -> Any:
    values = node["sweep"]
    values = values.tolist() if hasattr(values, "tolist") else values
    return values if isinstance(values, list | tuple | range) else None


def _checked(place: Place, node: Mapping[str, Any]) -> list[Any]:
    key, values = dotted(place), _values(node)
    if len(node) > 1:
        raise BadOption(
            key, "`sweep` must be alone in its table. Put the other keys in its values."
        )
    if not values or any(value is None for value in values):
        raise BadOption(key, f"the sweep must be a list of values, not {node['sweep']!r:.60}")
    if any(_sweeps(list(values))):
        raise BadOption(key, "a sweep's value cannot hold another sweep. Use two named tables.")
    return list(values)


def _get(node: Any, place: Place) -> Any:
    return _get(node[place[0]], place[1:]) if place else node


def _put(node: Any, place: Place, value: Any) -> Any:
    if not place:
        return value
    changed: Any = dict(node) if isinstance(node, Mapping) else list(node)
    changed[place[0]] = _put(node[place[0]], place[1:], value)
    return changed


def _as_typed(given: Any, described: Any) -> Any:
    """Return options in the form that they were given in, but as plain data with whole paths."""
    if isinstance(given, Mapping):
        known = described if isinstance(described, dict) else {}
        return {k: _as_typed(v, known.get(k, v)) for k, v in given.items() if v is not None}
    if isinstance(given, list | tuple):
        alike = isinstance(described, list) and len(described) == len(given)
        return list(map(_as_typed, given, described if alike else given))
    if isinstance(given, str):
        return described if isinstance(described, str) else given
    if hasattr(given, "tolist"):
        return given.tolist()
    return given if isinstance(given, int | float) else described
