"""A learner's state as named arrays plus JSON, which is all that saving and resuming need."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.errors import SomsimError
from somsim.options import Options


class State(NamedTuple):
    arrays: dict[str, Array]
    values: dict[str, Any]


def capture(learner: Any) -> State:
    """Copy the public attributes of a learner."""
    arrays: dict[str, Array] = {}
    values = {
        name: _encode(value, name, arrays)
        for name, value in vars(learner).items()
        if not name.startswith("_") and not isinstance(value, Options)
    }
    return State(arrays, values)


def restore(learner: Any, state: State) -> None:
    """Put captured attributes back on a learner that was built as the first one was."""
    for name, encoded in state.values.items():
        setattr(learner, name, _decode(encoded, vars(learner).get(name), state.arrays))


def _fields(value: Any) -> dict[str, Any] | None:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value._asdict() if hasattr(value, "_asdict") else None


def _encode(value: Any, path: str, arrays: dict[str, Array]) -> Any:
    """Return a JSON scalar as it is, and anything else as [form, content]."""
    if isinstance(value, np.ndarray | np.generic) and value.dtype != object:
        arrays[path] = np.array(value)
        return ["array" if isinstance(value, np.ndarray) else "scalar", path]
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.random.Generator):
        return ["generator", value.bit_generator.state]
    if (fields := _fields(value)) is not None:
        return ["record", {k: _encode(v, f"{path}.{k}", arrays) for k, v in fields.items()}]
    if isinstance(value, dict):
        return ["dict", _encode(list(value.items()), path, arrays)]
    if isinstance(value, list | tuple):
        items = [_encode(item, f"{path}.{i}", arrays) for i, item in enumerate(value)]
        return ["list" if isinstance(value, list) else "tuple", items]
    raise SomsimError(
        f"the attribute {path!r} is a {type(value).__name__}, which cannot be saved. Keep state in "
        "arrays and JSON values, or start the name with _ if building the learner restores it."
    )


def _decode(encoded: Any, fresh: Any, arrays: dict[str, Array]) -> Any:
    """Rebuild a value. A record takes its class from `fresh`, since files name no code."""
    if not isinstance(encoded, list):
        return encoded
    form, content = encoded
    if form in ("array", "scalar"):
        return arrays[content].copy() if form == "array" else arrays[content][()]
    if form == "generator":
        generator = fresh or np.random.default_rng()
        generator.bit_generator.state = content
        return generator
    if form == "record":
        if (fields := _fields(fresh)) is None:
            raise SomsimError("a named tuple or dataclass in the state must exist once it is built")
        return type(fresh)(**{k: _decode(v, fields[k], arrays) for k, v in content.items()})
    if form == "dict":
        return dict(_decode(content, None, arrays))
    items = [_decode(item, None, arrays) for item in content]
    return items if form == "list" else tuple(items)
