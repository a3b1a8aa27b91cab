"""Writes fixtures/shapes.json from GitHub's pinned descriptions: `python -m tests.spec.write_shapes`.

It takes names, types and enum values, and none of the prose or examples.
"""

import json
import re
from collections import defaultdict

import graphql

from conformance.contract.reply_shapes import FORMAT_VERSION, TABLE_FILE, endpoints_of
from tests.built_in import TOOLS
from tests.spec import graphql_schema, openapi

GRAPHQL_SCALARS = {"Boolean": "boolean", "Int": "integer", "Float": "number"}


class Table:
    def __init__(self):
        self.named = {"objects": {}, "enums": {}, "unions": {}}

    def name(self, section, wanted, content):
        """Like definitions share the first one's name."""
        entries = self.named[section]
        if known := next((name for name, held in entries.items() if held == content), None):
            return known
        while any(wanted in each for each in self.named.values()):
            wanted += "+"
        entries[wanted] = content
        return wanted

    def of_schema(self, node, name):
        name = node.get("$ref", name).rpartition("/")[2].removeprefix("nullable-")
        schema = openapi.resolve(node)
        if len(parts := schema.get("allOf", ())) == 1:
            text = self.of_schema(parts[0], name).removesuffix(" null")
        else:
            text = self._without_null(_joined(parts) if parts else schema, name)
        return f"{text} null" if schema.get("nullable") else text

    def _without_null(self, schema, name):
        if branches := schema.get("oneOf") or schema.get("anyOf"):
            return self.name("unions", name, [self.of_schema(each, f"{name}.branch") for each in branches])
        if "enum" in schema:
            return self.name("enums", name, [value for value in schema["enum"] if value is not None])
        if schema["type"] == "array":
            return f"[{self.of_schema(schema['items'], name)}]"
        if schema["type"] == "object":
            required = schema.get("required", ())
            fields = {
                key: self.of_schema(field, f"{name}.{key}") + ("" if key in required else " optional")
                for key, field in schema.get("properties", {}).items()
            }
            return self.name(
                "objects", name, fields | {key: "string" for key in required if key not in fields}
            )
        if schema.keys() & {"minLength", "maximum"}:
            return f"bounded-{schema['type']}"
        return schema.get("format", schema["type"])

    def of_selection(self, kind, selections):
        inner = graphql.get_nullable_type(kind)
        if graphql.is_list_type(inner):
            text = f"[{self.of_selection(inner.of_type, selections)}]"
        elif selections:
            fields = {
                each.name.value: self.of_selection(inner.fields[each.name.value].type, each.selection_set)
                for each in selections.selections
            }
            text = self.name("objects", inner.name, fields)
        else:
            text = GRAPHQL_SCALARS.get(inner.name, "string")
        return text if graphql.is_non_null_type(kind) else f"{text} null"

    def of_endpoint(self, endpoint):
        method, _, path = endpoint.partition(" ")
        if method == "GRAPHQL":
            [operation] = graphql.parse(path).definitions
            root = graphql.GraphQLNonNull(graphql_schema.schema().get_root_type(operation.operation))
            data = self.of_selection(root, operation.selection_set)
            return {"200": self.name("objects", f"{data}.reply", {"data": data})}
        operation, _ = openapi.operation_for(method, path.replace("{}", "1"))
        return {
            status: self.of_schema(schema, operation["operationId"].partition("/")[2])
            for status, schema in openapi.success_schemas(operation).items()
        }


def _joined(parts):
    parts = [openapi.resolve(part) for part in parts]
    return {
        "type": "object",
        "properties": {key: field for part in parts for key, field in part["properties"].items()},
        "required": [key for part in parts for key in part.get("required", ())],
    }


def _events():
    actions = defaultdict(set)
    for hook in openapi.description()["x-webhooks"].values():
        event, _, action = hook["post"]["operationId"].replace("-", "_").partition("/")
        actions[event] |= {action} - {""}
    return {event: sorted(names) for event, names in sorted(actions.items())}


def table_text():
    table = Table()
    endpoints = dict.fromkeys(endpoint for tool in TOOLS.values() for endpoint in endpoints_of(tool))
    replies = {endpoint: statuses for endpoint in endpoints if (statuses := table.of_endpoint(endpoint))}
    document = {"version": FORMAT_VERSION, "endpoints": replies, **table.named, "events": _events()}
    # A list on one line, and a field on a line of its own, so that a change of the pin reads well as a diff.
    text = json.dumps(document, indent=1)
    return (
        re.sub(r"\[\n(.*?)\n *\]", lambda found: f"[{' '.join(found[1].split())}]", text, flags=re.S) + "\n"
    )


if __name__ == "__main__":
    TABLE_FILE.write_text(table_text(), encoding="utf-8")
