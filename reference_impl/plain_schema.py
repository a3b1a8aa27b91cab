"""Simplifies input schemas for MCP, as some clients drop a tool whose schema has `if` or `not`.

A simplified schema accepts all that the full one does. The host checks each call against the full one.
"""

from typing import Any

from reference_impl.guest.declaration import Tool
from reference_impl.guest.schema import input_schema
from reference_impl.guest.tools.common import NOT_IN_A_NAME, SPACE

_PLAIN_KEYWORDS = {
    *("type", "description", "default", "enum", "format", "pattern", "minLength", "maxLength"),
    *("minimum", "maximum", "items", "minItems", "maxItems"),
    *("properties", "required", "additionalProperties", "minProperties"),
}
# This means the same as not matching NOT_IN_A_NAME, but has no look-ahead, which some clients refuse.
_NAME = rf"^\.?([^{SPACE}/?#.]\.?)*$"


def plain_schema(tool: Tool) -> dict[str, Any]:
    schema = _plain(input_schema(tool))
    del schema["description"]  # The listing has it already.
    return schema


def _plain(schema: dict[str, Any]) -> dict[str, Any]:
    plain = {keyword: value for keyword, value in schema.items() if keyword in _PLAIN_KEYWORDS}
    if schema.get("not") == {"pattern": NOT_IN_A_NAME}:
        plain["pattern"] = _NAME
    if "items" in plain:
        plain["items"] = _plain(plain["items"])
    if "properties" in plain:
        plain["properties"] = {name: _plain(field) for name, field in plain["properties"].items()}
    return plain
