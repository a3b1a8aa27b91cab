"""A tool's page in Markdown: its prompt in a package, and what `ghtools show` prints."""

import json
from collections.abc import Iterator
from typing import Any

from reference_impl import catalog
from reference_impl.guest.declaration import Access, Tool
from reference_impl.guest.schema import input_schema

_EFFECTS = {
    Access.READ: "It only reads, and needs no approval.",
    Access.GUARDED_READ: "It only reads, but needs approval.",
    Access.WRITE: "It adds something on GitHub, and needs approval.",
    Access.DESTRUCTIVE: "It can change or remove what is on GitHub, and needs approval.",
    Access.LOCAL: "It does not reach GitHub, but needs approval.",
}
_UNCERTAIN_WRITE = "After a timeout or a 5xx the change may still have been made: look before you repeat it."


def prompt(tool: Tool) -> str:
    effects = _EFFECTS[tool.access] + (f" {_UNCERTAIN_WRITE}" if catalog.writes(tool) else "")
    parameters = "\n".join(_parameter_lines(input_schema(tool), "")) or "None: pass `{}`."
    return f"# {catalog.tool_id(tool)}\n\n{tool.description}\n\n{effects}\n\n## Parameters\n\n{parameters}\n"


def _parameter_lines(schema: dict[str, Any], indent: str) -> Iterator[str]:
    for name, field in schema.get("properties", {}).items():
        facts = [_type_of(field)]
        if name in schema["required"]:
            facts.append("required")
        if "maximum" in field:
            facts.append(f"at most {field['maximum']}")
        if "default" in field:
            facts.append(f"default {json.dumps(field['default'])}")
        yield f"{indent}- `{name}` ({', '.join(facts)}): {field['description']}"
        yield from _parameter_lines(field.get("items", field), indent + "  ")


def _type_of(field: dict[str, Any]) -> str:
    if "enum" in field:
        return " | ".join(field["enum"])
    if "items" in field:
        return f"list of up to {field['maxItems']} {field['items']['type']}s"
    return " or ".join(field["type"]) if isinstance(field["type"], list) else str(field["type"])
