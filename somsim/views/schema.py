"""The JSON schema of scenarios, for editors. It follows from the options' annotations."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from somsim.engine.scenario import Scenario
from somsim.options import FirstAndLast, Options, Range, listed, plain
from somsim.plugin.base import Plugin
from somsim.plugin.documentation import option_help, purpose
from somsim.plugin.hooks import ROLES
from somsim.plugin.registry import Registry

Schema = dict[str, Any]

_SIMPLE = {bool: "boolean", int: "integer", float: "number", str: "string", Path: "string"}
_SWEPT_ROLES = ("model", "topology", "distribution")


def scenario_schema(registry: Registry) -> Schema:
    roles = {role: _role(registry, role) for role in ROLES}
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "somsim scenario"}
    return head | table_schema(Scenario) | {"definitions": roles}


def table_schema(options: type[Options], sweeps: bool = False) -> Schema:
    """Describe a class of options. With `sweeps`, a sweep may stand for any value."""
    properties = {}
    for key, text in option_help(options).items():
        field = options.model_fields[key]
        schema = _value(field.rebuild_annotation(), sweeps) | {"description": text}
        if not field.is_required():
            default = plain(field.get_default(call_default_factory=True), only_given=True)
            schema |= {} if default is None else {"default": default}
        properties[key] = schema
    required = [key for key, field in options.model_fields.items() if field.is_required()]
    return _table(properties, required) | {"description": purpose(options)}


def _table(properties: Schema, required: list[str]) -> Schema:
    closed = {"type": "object", "additionalProperties": False}
    return closed | {"properties": properties, "required": required}


def _role(registry: Registry, role: str) -> Schema:
    forms: list[Schema] = []
    for kind, offers in sorted(registry.offers(role).items()):
        table = table_schema(offers[0].plugin, role in _SWEPT_ROLES)
        name = {"const": kind, "description": table["description"]}
        forms += [] if table["required"] else [name]
        table["properties"]["kind"] = name
        table["required"].append("kind")
        forms.append(table)
    if role in _SWEPT_ROLES:
        kinds = _table({"kind": _sweep({"enum": registry.kinds(role)})}, ["kind"])
        forms.append(kinds | {"additionalProperties": True})
    return {"anyOf": forms} if forms else {"not": {}}


def _sweep(value: Schema) -> Schema:
    return _table({"sweep": {"type": "array", "items": value, "minItems": 1}}, ["sweep"])


def _value(annotation: Any, sweeps: bool) -> Schema:
    schema = _type(annotation, sweeps)
    return _either(schema, _sweep(_type(annotation, False))) if sweeps else schema


def _either(*forms: Schema) -> Schema:
    flat = [inner for form in forms for inner in form.get("anyOf", [form])]
    return flat[0] if len(flat) == 1 else {"anyOf": flat}


def _type(annotation: Any, sweeps: bool) -> Schema:
    """What is not known here is left open, so that the schema never rejects a valid scenario."""
    origin, parts = get_origin(annotation) or annotation, get_args(annotation)
    if origin is Annotated:
        return _marked(_type(parts[0], sweeps), parts[1:])
    if origin in (Union, UnionType):
        return _either(*(_type(part, sweeps) for part in parts if part is not NoneType))
    if origin is Literal:
        return {"enum": [part for part in parts if part is not None]}
    if origin in (list, tuple, Sequence):
        items = [_value(part, sweeps) for part in dict.fromkeys(parts) if part is not ...]
        fixed = origin is tuple and parts and ... not in parts
        length = {"minItems": len(parts), "maxItems": len(parts)} if fixed else {}
        return {"type": "array", "items": _either(*items or [{}])} | length
    if origin in (dict, Mapping):
        return {"type": "object", "additionalProperties": _value(parts[1], sweeps) if parts else {}}
    if isinstance(origin, type) and issubclass(origin, Plugin):
        return {"$ref": f"#/definitions/{origin.role}"}
    if isinstance(origin, type) and issubclass(origin, Options):
        return table_schema(origin, sweeps)
    return {"type": _SIMPLE[origin]} if origin in _SIMPLE else {}


def _marked(schema: Schema, marks: Sequence[Any]) -> Schema:
    for mark in marks:
        if isinstance(mark, FieldInfo):
            schema = _marked(schema, mark.metadata)
        elif isinstance(mark, Range):
            schema = schema | mark.bounds()
        elif mark is FirstAndLast or getattr(mark, "func", None) is listed:
            lists = [form for form in schema.get("anyOf", [schema]) if "items" in form]
            schema = _either(*(form["items"] for form in lists), schema)
            for form in lists if mark is FirstAndLast else ():
                form["minItems"] = 1
        elif type(mark).__name__ in ("BeforeValidator", "PlainValidator"):
            schema = _either(schema, {})
    return schema
