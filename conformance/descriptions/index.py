"""Reduces an OpenAPI description to an index: what each operation takes and gives at one API version."""

import re
from collections.abc import Iterator
from typing import Final

from msgspec import Raw, Struct
from referencing import Registry, Resource

from conformance.core.jsonvalue import Json, dump

FORMAT_VERSION: Final = 1
FIRST_API_VERSION: Final = "2022-11-28"
"""GitHub answers at this version when a request names none."""
JSON_TYPE: Final = "application/json"

_CHANGES = "x-github-breaking-changes"
_METHODS = ("get", "post", "put", "patch", "delete")
_RULES = frozenset({
    "$ref", "type", "format", "nullable", "enum", "const", "required", "pattern", "minLength", "maxLength",
    "minimum", "maximum", "minItems", "maxItems", "maxProperties", "deprecated",
})  # fmt: skip
_SCHEMAS = "#/components/schemas/"
_EXAMPLE_ITEMS = 2


class OperationEntry(Struct, frozen=True, omit_defaults=True):
    """What the index stores of one operation."""

    id: str
    method: str
    path: str
    summary: str
    docs: str
    path_values: Json
    """The schema of an object that holds the path values. `query` has the same form."""
    query: Json
    replies: dict[int, Json]
    """For each successful status: its schema, the media type of a body that is not JSON, or None."""
    multi_segment: tuple[str, ...] = ()
    """The path values that may hold slashes."""
    body: Json = None
    """The schema of the request's body, the media type of a body that is not JSON, or None."""
    needs_body: bool = False
    deprecated: bool = False
    redirects: bool = False
    example: Raw = Raw(b"null")
    """An example of the first reply that has a schema. Few are ever used, so it is decoded late."""


class Index(Struct, frozen=True):
    """The operations of one API version, the schemas that they refer to, and the webhook events."""

    version: int
    operations: list[OperationEntry]
    schemas: dict[str, Json]
    webhook_actions: dict[str, list[str]]
    """The actions of each event."""


def api_versions_of(document: Json) -> list[str]:
    """Returns the API versions that a description covers.

    GitHub describes its first version, and annotates the description with what each later one changes.
    """
    return sorted({FIRST_API_VERSION, *(change["version"] for change in _changes_in(document))})


def _changes_in(node: Json) -> Iterator[Json]:
    if isinstance(node, dict):
        yield from node.get(_CHANGES, ())
    for inner in node.values() if isinstance(node, dict) else node:
        if isinstance(inner, dict | list):
            yield from _changes_in(inner)


def at_api_version(node: Json, api_version: str) -> Json:
    """Returns a copy of a description with the changes of this version and of earlier ones applied."""
    if isinstance(node, list):
        return [at_api_version(item, api_version) for item in node]
    if not isinstance(node, dict):
        return node
    copy = {key: at_api_version(value, api_version) for key, value in node.items() if key != _CHANGES}
    for change in node.get(_CHANGES, ()):
        if change["version"] <= api_version:
            copy = _patched(copy, change["patch"])
    return copy


def _patched(node: Json, patch: Json) -> Json:
    # Imported here because the index that ships needs no patch.
    import json_merge_patch
    import jsonpatch

    return (jsonpatch.apply_patch if isinstance(patch, list) else json_merge_patch.merge)(node, patch)


def resolved(document: Json, node: Json) -> Json:
    """Returns a parameter, a response or an example, after following its `$ref` if it has one."""
    if "$ref" not in node:
        return node
    resolver = Registry().with_resource("", Resource.opaque(document)).resolver()
    return resolved(document, resolver.lookup(node["$ref"]).contents)


def index_of(document: Json) -> Index:
    """Builds the index of a description that is at one API version."""
    operations = [
        _entry(document, method, path, item)
        for path, item in document["paths"].items()
        for method in _METHODS
        if method in item
    ]
    described = document.get("components", {}).get("schemas", {})
    schemas: dict[str, Json] = {}

    def add_those_in(holder: Json, with_prose: bool) -> None:
        for name in re.findall(f'"{_SCHEMAS}([^"/]+)', dump(holder)):
            if name not in schemas:
                schemas[name] = _trimmed(described[name], with_prose)
                add_those_in(schemas[name], with_prose)

    add_those_in([(each.path_values, each.query, each.body) for each in operations], with_prose=True)
    add_those_in([each.replies for each in operations], with_prose=False)
    return Index(FORMAT_VERSION, operations, schemas, _webhook_actions(document))


def _webhook_actions(document: Json) -> dict[str, list[str]]:
    actions: dict[str, set[str]] = {}
    for hook in document.get("x-webhooks", {}).values():
        event, _, action = hook["post"]["operationId"].replace("-", "_").partition("/")
        actions.setdefault(event, set()).update({action} - {""})
    return {event: sorted(names) for event, names in sorted(actions.items())}


def _entry(document: Json, method: str, path: str, item: Json) -> OperationEntry:
    operation = item[method]
    stated = (*item.get("parameters", ()), *operation.get("parameters", ()))
    parameters = [resolved(document, each) for each in stated]
    body = resolved(document, operation.get("requestBody", {}))
    successes = {
        int(status): resolved(document, response).get("content", {})
        for status, response in operation["responses"].items()
        if re.fullmatch(r"2\d\d", status)
    }
    examples = (
        resolved(document, example).get("value")
        for content in [each[JSON_TYPE] for each in successes.values() if JSON_TYPE in each][:1]
        for example in content.get("examples", {}).values()
    )
    return OperationEntry(
        operation.get("operationId", f"{method}{path}"),
        method.upper(),
        path,
        operation.get("summary", ""),
        operation.get("externalDocs", {}).get("url", ""),
        _as_object([each for each in parameters if each["in"] == "path"]),
        _as_object([each for each in parameters if each["in"] == "query"]),
        {status: _content(content, with_prose=False) for status, content in successes.items()},
        tuple(each["name"] for each in parameters if each.get("x-multi-segment")),
        _content(body.get("content", {}), with_prose=True),
        body.get("required", False),
        operation.get("deprecated", False),
        "302" in operation["responses"],
        Raw(dump(_shortened(next(examples, None))).encode()),
    )


def _as_object(parameters: list[Json]) -> Json:
    properties = {
        each["name"]: each.get("schema", {})
        | {key: each[key] for key in ("description", "deprecated") if key in each}
        for each in parameters
    }
    required = [each["name"] for each in parameters if each.get("required")]
    schema = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
    return _trimmed(schema, with_prose=True)


def _content(content: dict[str, Json], with_prose: bool) -> Json:
    if JSON_TYPE in content:
        return _trimmed(content[JSON_TYPE].get("schema", {}), with_prose)
    return next(iter(content), None)


def _trimmed(schema: Json, with_prose: bool) -> Json:
    """Returns only a schema's constraints.

    `with_prose` also keeps its default, its example and the first sentence of its description.
    """
    if not isinstance(schema, dict):
        return schema
    kept: dict[str, Json] = {}
    for key, value in schema.items():
        if key in _RULES or (with_prose and key in ("default", "example")):
            kept[key] = value
        elif key == "description" and with_prose:
            kept[key] = _first_sentence(value)
        elif key in ("items", "additionalProperties"):
            kept[key] = _trimmed(value, with_prose)
        elif key in ("allOf", "anyOf", "oneOf"):
            kept[key] = [_trimmed(part, with_prose) for part in value]
        elif key == "properties":
            kept[key] = {name: _trimmed(part, with_prose) for name, part in value.items()}
    if not with_prose and schema.keys() & {"minLength", "maximum"}:
        kept["format"] = f"bounded-{schema.get('type')}"  # A reply's variants then keep clear of the bounds.
    return kept


def _first_sentence(markdown: str) -> str:
    text = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", " ".join(markdown.split()))
    return re.split(r"(?<=[\w`)]{2}\.) (?=[A-Z*`>_])", text)[0]


def _shortened(example: Json) -> Json:
    if isinstance(example, list):
        return [_shortened(item) for item in example[:_EXAMPLE_ITEMS]]
    return {key: _shortened(held) for key, held in example.items()} if isinstance(example, dict) else example
