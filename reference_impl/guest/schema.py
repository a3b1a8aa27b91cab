"""Builds each tool's input schema (JSON Schema 2020-12) from its declaration."""

from typing import Any

from reference_impl.guest.declaration import ID_PREFIX, Tool
from reference_impl.guest.shapes import Field, ListOf, Record, Shape

DIALECT = "https://json-schema.org/draft/2020-12/schema"
_CLOSED_OBJECT = {"type": "object", "additionalProperties": False}


def input_schema(tool: Tool) -> dict[str, Any]:
    heading = {"$schema": DIALECT, "title": ID_PREFIX + tool.name, "description": tool.description}
    return heading | _object_schema(tool.fields) | tool.keywords


def _object_schema(fields: tuple[Field, ...]) -> dict[str, Any]:
    return _CLOSED_OBJECT | {
        "properties": {field.name: _field_schema(field) for field in fields},
        "required": [field.name for field in fields if field.required],
    }


def _field_schema(field: Field) -> dict[str, Any]:
    schema = {"description": field.description} | _value_schema(field.shape)
    if field.default is not None:
        schema["default"] = field.default
    if field.nullable:
        schema["type"] = [schema["type"], "null"]
    return schema


def _value_schema(shape: Shape) -> dict[str, Any]:
    if isinstance(shape, Record):
        return _object_schema(shape.fields) | shape.keywords
    if isinstance(shape, ListOf):
        return shape.keywords | {"items": _value_schema(shape.item)}
    return shape.keywords
