"""A scenario from a TOML file or a dict, and the changes that `--set` makes to it."""

import copy
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from somsim.engine.scenario import Scenario
from somsim.errors import SomsimError, suggestion
from somsim.plugin.registry import Registry
from somsim.text import encoding_of

_HINTS = {
    "[\u2018-\u201e]": 'Type straight quotes, ".',
    "[\u00a0\u2013\u2014\u2212]": "Type a plain space or hyphen where a word processor changed it.",
    r"\\": "Write a path with /, or in single quotes.",
    r"=\s*(True|False)\b": "Write true or false in lower case.",
    r"=\s*\[?\s*[A-Za-z]": "Put text in quotes.",
    r"=\s*-?(\d+,\d|\.\d)": "Write a number as 0.5 or 10_000.",
}


def load_scenario(
    scenario: str | Path | Mapping[str, Any],
    settings: Iterable[str] = (),
    registry: Registry | None = None,
) -> Scenario:
    """Validate a scenario file or dict, after applying settings such as "models.a.units=50"."""
    if isinstance(scenario, Mapping):
        return Scenario.parse(_with_settings(scenario, settings), registry=registry)
    path = Path(scenario)
    try:
        given = _with_settings(_read_toml(path), settings)
        return Scenario.parse(given, registry=registry, folder=path.parent)
    except SomsimError as error:
        raise SomsimError(f"{path}: {error}") from None


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise SomsimError(f"cannot read it: {error.strerror}") from None
    text = data.decode(encoding_of(data, path)).removeprefix("\ufeff")
    lines = re.split("\r\n?|\n", text)
    try:
        return tomllib.loads("\n".join(lines))
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = lines[int(place[1]) - 1 if place else -1].strip()
        hint = next((hint for sign, hint in _HINTS.items() if re.search(sign, line)), "")
        if path.suffix.lower() in (".csv", ".tsv", ".dat", ".lrn", ".arff"):
            hint = "This command takes a scenario; to train on a table, use `somsim fit`."
        raise SomsimError(f"not valid TOML: {error}: {line[:80]}{hint and '. '}{hint}") from None


def _with_settings(given: Mapping[str, Any], settings: Iterable[str]) -> dict[str, Any]:
    result = dict(given)
    for setting in settings:
        *tables, last, value = parse_setting(setting)
        if last == "sweep" and tables:
            last, value = tables.pop(), {"sweep": value}
        place = result
        for key in tables:
            inner = place.get(key, {})
            inner = {"kind": inner} if isinstance(inner, str) else copy.copy(inner)
            if not isinstance(inner, dict):
                raise SomsimError(f"--set {setting}: {key!r} is not a table")
            place[key] = inner
            place = inner
        place[last] = value
    for key in ("distributions", "models"):
        _refuse_misspelt_names(key, given.get(key), result.get(key))
    return result


def _refuse_misspelt_names(key: str, before: Any, after: Any) -> None:
    """A setting may add a named table, but one without a kind was meant for another."""
    if isinstance(before, Mapping) and isinstance(after, Mapping):
        for name, table in after.items():
            if name not in before and isinstance(table, Mapping) and "kind" not in table:
                raise SomsimError(f"--set: there is no {key}.{name}. {suggestion(name, before)}")


def parse_setting(setting: str) -> list[Any]:
    """Split KEY=VALUE into the parts of the dotted key and a TOML value; a bare word is text."""
    key, equals, text = setting.partition("=")
    if not equals or not key.strip():
        raise SomsimError(f"--set {setting}: write KEY=VALUE, such as repeats=5")
    parts = []
    try:
        nested: Any = tomllib.loads(f"{key} = 0")
        while isinstance(nested, dict):
            [(part, nested)] = nested.items()
            parts.append(part)
    except ValueError:
        parts = key.strip().split(".")
    try:
        return [*parts, tomllib.loads(f"value = {text}")["value"]]
    except tomllib.TOMLDecodeError as error:
        if text.lstrip()[:1] in ("[", "{", '"', "'"):
            raise SomsimError(f"--set {setting}: the value is not valid TOML: {error}") from None
        return [*parts, text.strip()]
