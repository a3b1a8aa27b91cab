"""Writes fixtures/payloads.json from GitHub's pinned description: `python -m tests.spec.write_payloads`.

It takes names, types and enum values, and none of the prose or examples.
"""

import json
from collections import defaultdict

from conformance.contract.webhooks import EVENT_TYPES
from conformance.suites.behaviours.webhook_payloads import FORMAT_VERSION, TABLE_FILE
from tests.spec import openapi

IN_EVERY_EVENT = ("action", "repository", "sender", "organization", "installation", "enterprise")
OF_AN_ACCOUNT = ("login", "type")


def branches(node):
    schema = openapi.resolve(node)
    yield schema
    for part in (*schema.get("oneOf", ()), *schema.get("anyOf", ()), *schema.get("allOf", ())):
        yield from branches(part)


def outline(nodes, levels):
    """What any of the schemas allows, to a depth and without links. None if nothing is left."""
    schemas = [schema for node in nodes for schema in branches(node)]
    fields = defaultdict(list)
    for schema in schemas:
        for key, field in schema.get("properties", {}).items():
            if not key.endswith(("url", "_links", "node_id")):
                fields[key].append(field)
    if fields:
        keys = [key for key in fields if "login" not in fields or key in OF_AN_ACCOUNT] if levels else ()
        inner = {key: outline(fields[key], levels - (key != "changes")) for key in keys}
        return {key: held for key, held in inner.items() if held} or None
    if items := [schema["items"] for schema in schemas if "items" in schema]:
        return (item := outline(items, levels)) and [item]
    values = sorted({value for each in schemas for value in each.get("enum", ()) if isinstance(value, str)})
    kinds = (
        each.get("format") if each.get("format") == "date-time" else each.get("type") for each in schemas
    )
    kind = "/".join(dict.fromkeys(kind for kind in kinds if kind not in (None, "object", "array")))
    is_open = any(each.get("type") == "string" and "enum" not in each for each in schemas)
    text = f"{'string' if is_open else 'enum'}:{'|'.join(values)}" if values else kind or None
    return text and text + (" null" if any(schema.get("nullable") for schema in schemas) else "")


def unlike_the_common(fields, common):
    """A push's repository, for one, has its times in seconds."""
    return {key: held for key, held in fields.items() if isinstance(held, str) and held != common.get(key)}


def table_text():
    bodies = defaultdict(list)
    for hook in openapi.description()["x-webhooks"].values():
        event = hook["post"]["operationId"].replace("-", "_").partition("/")[0]
        bodies[event].append(hook["post"]["requestBody"]["content"]["application/json"]["schema"])
    common = outline(bodies["issue_comment"], 2)
    lines = []
    for event, nodes in sorted(bodies.items()):
        whole = outline(nodes, 3 if event in EVENT_TYPES else 2)
        own = {key: held for key, held in whole.items() if key not in IN_EVERY_EVENT}
        for key in IN_EVERY_EVENT[1:]:
            if unlike := unlike_the_common(whole.get(key, {}), common[key]):
                own[key] = unlike
        lines.append(f"  {json.dumps(event)}: {json.dumps(own)}")
    events = ",\n".join(lines)
    return f'{{\n "version": {FORMAT_VERSION},\n "events": {{\n{events}\n }}\n}}\n'


if __name__ == "__main__":
    TABLE_FILE.write_text(table_text(), encoding="utf-8")
