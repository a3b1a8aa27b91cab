"""Writes the lines of a contract file for a tool or param that a target declares and the contract lacks."""

import json
import re
from collections.abc import Iterator

import yaml

from conformance.contract.model import MAX_TEXT, Contract
from conformance.core.jsonvalue import Json, as_object, lookup, types_of

_GROUPS = {"repo": {"owner", "repo"}, "paging": {"page", "limit"}}
_LIMITS = {"min": ("minLength", "minimum", "minItems"), "max": ("maxLength", "maximum", "maxItems")}
_TYPES = {"integer": "integer", "number": "number", "boolean": "boolean", "array": "names", "object": "any"}


def name_in(schema: Json) -> str | None:
    """The tool that a title such as `GitHub get_repo input` names. The contract demands no title."""
    title = lookup(schema, "title")
    found = isinstance(title, str) and re.fullmatch(r"(?i:github[ ._])?([a-z][a-z0-9_]*)(?: input)?", title)
    return found[1] if found else None


def lines_to_add(contract: Contract, name: str, schema: Json) -> str:
    """Returns the YAML that adds this tool or its new params, or an empty string if the contract has them."""
    tool = contract.tools.get(name)
    fields = dict(_fields(schema))
    lines = ["tools:", f"  {flow(name)}:"]
    if tool:
        fields = {key: field for key, field in fields.items() if key not in (*tool.fields, *tool.aliases)}
        if not fields:
            return ""
        if tool.needs_one_of:
            lines.append(
                f"    # needs_one_of: {flow([*tool.needs_one_of, *fields])}  # if a new one is enough alone"
            )
    else:
        groups = [group for group, keys in _GROUPS.items() if keys <= fields.keys()]
        fields = {key: fields[key] for key in fields if not any(key in _GROUPS[group] for group in groups)}
        lines += [
            "    access: read  # or write",
            "    method: GET  # add `sends_body: false` for no body, `reply: text` for a download",
            '    paths: ["its/path/{field}"]',
        ]
        lines += [f"    groups: {flow(groups)}"] if groups else []
    lines += ["    fields:"] if fields else []
    return "\n".join(
        [*lines, *(_line(key, field, schema["properties"][key]) for key, field in fields.items())]
    )


def _line(name: str, field: dict[str, Json], stated: Json) -> str:
    if lacking := next(_unsupported(stated), None):
        return f"      # {flow(name)}: a contract file has no words for {lacking}"
    return f"      {flow(name)}: {flow(field)}"


def _unsupported(stated: Json) -> Iterator[str]:
    types, items = types_of(stated), lookup(stated, "items")
    if any(isinstance(lookup(stated, key), float) for key in ("minimum", "maximum")):
        yield "a limit with a fraction"
    if types & {"integer", "number"} and "enum" in stated:
        yield "a choice of numbers"
    if len(types - {"null"}) > 1:
        yield "a choice of types"
    if "array" in types and types_of(items) - {"string"} and not any(_fields(items)):
        yield "a list of anything but names, or objects with fields"
    inner = lookup(items if "array" in types else stated, "properties")
    for each in inner.values() if isinstance(inner, dict) else ():
        yield from _unsupported(each)


def _fields(schema: Json) -> Iterator[tuple[str, dict[str, Json]]]:
    properties, required = lookup(schema, "properties"), lookup(schema, "required")
    for name, stated in properties.items() if isinstance(properties, dict) else ():
        is_required = isinstance(required, list) and name in required
        width = {"bits": 64} if name.endswith("_id") and lookup(stated, "type") == "integer" else {}
        yield (
            name,
            ({"required": True} if is_required else {}) | _field(as_object(stated)) | width,
        )


def _field(stated: dict[str, Json]) -> dict[str, Json]:
    kind = next((_TYPES[each] for each in _TYPES if each in types_of(stated)), None)
    field: dict[str, Json] = {"type": kind} if kind else {}
    if isinstance(values := stated.get("enum"), list) and not kind:
        field = {"type": "enum", "values": [value for value in values if value is not None]}
    elif kind == "any" and (inner := dict(_fields(stated))):
        field = {"type": "object", "fields": inner}
    elif kind not in ("boolean", "any"):
        limits = {key: stated[word] for key, words in _LIMITS.items() for word in words if word in stated}
        limits = {"min": 0} | limits
        if kind == "names" and (inner := dict(_fields(stated.get("items")))):
            field = {"type": "objects", "fields": inner}
        if not kind and "pattern" in stated:
            examples = stated.get("examples")
            example = examples[0] if isinstance(examples, list) and examples else "a text that matches it"
            field |= {"pattern": stated["pattern"], "example": example}
        field |= {"form": "date-time"} if stated.get("format") == "date-time" else {}
        unsaid = (("min", 0),) if kind == "number" else (("min", 1), ("max", MAX_TEXT))
        field |= {key: limit for key, limit in limits.items() if (key, limit) not in unsaid}
    return field | ({"default": stated["default"]} if stated.get("default") is not None else {})


def flow(value: Json) -> str:
    """Writes a value as YAML on one line. A text with a line break becomes JSON, since YAML would fold it."""
    plain = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=1 << 20).strip()[1:-1]
    return json.dumps(value) if "\n" in plain else plain
