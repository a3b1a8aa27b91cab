"""Builds the JSON Schema of a tool's params. schema.py applies the same limits to a single value."""

from conformance.contract.model import MAX_TEXT, Field, Tool
from conformance.contract.rules import COMMENT_LOCATIONS, LOCATION_KEYS, MAX_NAME
from conformance.core.jsonvalue import Json

DRAFT = "https://json-schema.org/draft/2020-12/schema"
_FORMS: dict[str, dict[str, Json]] = {
    "name": {"pattern": r"^[^\s/?#]+$", "not": {"pattern": r"\.\."}},
    "milestone": {"pattern": r"^([0-9]+|none|\*)$"},
    "sha": {"pattern": "^[0-9a-f]{40}$"},
    "date-time": {"format": "date-time"},
}


def input_schema(tool: Tool) -> dict[str, Json]:
    schema = {"$schema": DRAFT, "title": f"GitHub {tool.name} input", **_object(tool.fields)}
    if tool.needs_one_of:
        schema["anyOf"] = [{"required": [name]} for name in tool.needs_one_of]
    return schema


def _object(fields: dict[str, Field]) -> dict[str, Json]:
    return {
        "type": "object",
        "additionalProperties": False,
        "properties": {name: _property(field) for name, field in fields.items()},
        "required": [name for name, field in fields.items() if field.required or field.schema_requires],
    }


def _property(field: Field) -> dict[str, Json]:
    schema = _value(field)
    if field.sends_null:
        schema["type"] = [schema["type"], "null"]
        schema |= {"enum": [*field.values, None]} if field.values else {}
    return schema if field.default is None else schema | {"default": field.default}


def _value(field: Field) -> dict[str, Json]:
    match field.type:
        case "string":
            lengths = (
                {}
                if field.form == "unbounded"
                else {"minLength": field.min, "maxLength": field.max or MAX_TEXT}
            )
            pattern = {"pattern": field.pattern} if field.pattern else {}
            return {"type": "string", **lengths, **_FORMS.get(field.form or "", {}), **pattern}
        case "integer" | "number":
            return {"type": field.type, "minimum": field.min} | ({"maximum": field.max} if field.max else {})
        case "boolean":
            return {"type": "boolean"}
        case "enum":
            return {"type": "string", "enum": list(field.values)}
        case "names":
            return _array(field, {"type": "string", "minLength": 1, "maxLength": MAX_NAME})
        case "comments":
            places = [
                {
                    "required": list(place),
                    "properties": dict.fromkeys(sorted(LOCATION_KEYS - set(place)), False),
                }
                for place in COMMENT_LOCATIONS
            ]
            return _array(field, _object(field.fields) | {"anyOf": places})
        case "objects":
            return _array(field, _object(field.fields))
        case "object":
            return _object(field.fields)
        case "headers":
            return {"type": "object", "additionalProperties": {"type": "string"}}
        case "any":
            return {"type": "object"}


def _array(field: Field, items: dict[str, Json]) -> dict[str, Json]:
    return {"type": "array", "minItems": field.min, "maxItems": field.max, "items": items}
