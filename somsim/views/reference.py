"""Options as people write them: the text of `somsim list` and of docs/reference.md."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from somsim.engine.scenario import Scenario
from somsim.options import Options
from somsim.plugin.base import Plugin
from somsim.plugin.documentation import purpose
from somsim.plugin.hooks import ROLES
from somsim.plugin.registry import Registry
from somsim.views.schema import Schema, table_schema
from somsim.views.wording import inline

_BUILT_IN = "somsim"
PLURALS = {role: hook.removeprefix("register_") for role, (_, hook) in ROLES.items()}

_WORDS = {
    "boolean": "true or false",
    "integer": "whole number",
    "string": "text",
    "object": "table",
}
_BOUNDS = {
    "minimum": "from",
    "exclusiveMinimum": "above",
    "maximum": "up to",
    "exclusiveMaximum": "to below",
}
_BETTER = {
    "lower": " Lower is better.",
    "higher": " Higher is better.",
    "zero": " Nearest 0 is best.",
}


class Entry(NamedTuple):
    """One option, in words."""

    key: str
    takes: str
    default: str
    """As TOML, or "required" or "unset"."""
    help: str

    @property
    def setting(self) -> str:
        marks = {"required": " (required)", "unset": ""}
        return self.key + marks.get(self.default, f"={self.default}")


def headline(plugin: type[Options]) -> str:
    return purpose(plugin) + _BETTER.get(getattr(plugin, "better", ""), "")


def entries(options: type[Options]) -> list[Entry]:
    """Return the options, the required ones first. Those of an inner table have dotted keys."""
    return list(_entries(table_schema(options), ""))


def _entries(table: Schema, prefix: str) -> Iterator[Entry]:
    required = table["required"]
    for key, schema in sorted(table["properties"].items(), key=lambda p: p[0] not in required):
        unset = "required" if key in required else "unset"
        default = inline(schema["default"]) if "default" in schema else unset
        yield Entry(prefix + key, _takes(schema), default, schema["description"])
        for form in schema.get("anyOf", [schema]):
            if "properties" in (inner := form.get("items", form)):
                yield from _entries(inner, f"{prefix}{key}.")
                break


def _takes(schema: Schema) -> str:
    if "$ref" in schema:
        return schema["$ref"].rpartition("/")[2]
    if "enum" in schema:
        return " or ".join(map(inline, schema["enum"]))
    if "anyOf" in schema:
        forms = [form for form in schema["anyOf"] if form]
        last = forms[-1] if forms else {}
        if len(forms) > 1 and last.get("items") in (forms[0], {"anyOf": forms[:-1]}):
            many = "a pair" if last.get("maxItems") == 2 else "a list"
            return f"{_takes(last['items'])}, or {many} of them"
        return " or ".join(map(_takes, forms)) or "any"
    if "items" in schema:
        return f"list of ({_takes(schema['items'])})" if schema["items"] else "list"
    if isinstance(values := schema.get("additionalProperties"), dict) and values:
        return f"table of ({_takes(values)})"
    word = schema.get("type", "any")
    bounds = [f"{sign} {schema[key]:,}" for key, sign in _BOUNDS.items() if key in schema]
    return f"{_WORDS.get(word, word)} {' '.join(bounds)}".strip()


def manual(registry: Registry, commands: Any) -> str:
    """Return the reference page: the scenario's keys, the built-in kinds and the commands."""
    parts = [
        "# Reference",
        "This page is generated: `somsim list --markdown > docs/reference.md`. `somsim list` shows "
        "the same for whatever is installed, plugins included.",
        "## Scenario",
        purpose(Scenario),
        _option_table(entries(Scenario)),
    ]
    for role, plural in PLURALS.items():
        offers = sorted(registry.offers(role).items())
        kinds = [o.plugin for _, found in offers for o in found if o.provider == _BUILT_IN]
        parts += [f"## {plural.capitalize()}", *_kinds(kinds)] if kinds else []
    parts += ["## Commands", *_commands(commands, "somsim")]
    return "\n\n".join(filter(None, parts))


def _kinds(plugins: list[type[Plugin]]) -> Iterator[str]:
    """Describe each kind. An option that several share is explained under the first."""
    homes: dict[Entry, str] = {}
    for plugin in plugins:
        by_home: dict[str, list[Entry]] = {}
        for entry in entries(plugin):
            by_home.setdefault(homes.setdefault(entry, plugin.kind), []).append(entry)
        yield f"### {plugin.role} `{plugin.kind}`"
        yield _prose(headline(plugin))
        yield _option_table(by_home.pop(plugin.kind, []))
        for home, shared in by_home.items():
            keys = ", ".join(f"`{entry.key}`" for entry in shared)
            yield f"As in [`{home}`](#{plugin.role}-{home}): {keys}."


def _option_table(options: list[Entry]) -> str:
    rows = [
        (f"`{key}`", takes, default if default in ("required", "unset") else f"`{default}`", text)
        for key, takes, default, text in options
    ]
    return _table(("Option", "Takes", "Default", "Meaning"), rows)


def _commands(group: Any, path: str) -> Iterator[str]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _commands(command, f"{path} {name}")
            continue
        rows = [(f"`{_spelling(p)}`", getattr(p, "help", None) or "") for p in command.params]
        yield f"### `{path} {name}`"
        yield _prose(" ".join((command.help or "").split()))
        yield _table(("Argument", "Meaning"), rows)


def _spelling(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return parameter.name.upper()
    value = "" if parameter.is_flag else f" {parameter.metavar or 'VALUE'}"
    return " / ".join([*parameter.opts, *parameter.secondary_opts]) + value


def _table(head: tuple[str, ...], rows: list[Any]) -> str:
    lines = [head, ["---"] * len(head), *rows] if rows else []
    cells = ([_prose(cell).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _prose(text: str) -> str:
    """Keep formulas outside code spans from being read as emphasis or tags."""
    return re.sub(r"(`[^`]*`)|([*]|<(?=\w))", lambda found: found[1] or f"\\{found[2]}", text)
