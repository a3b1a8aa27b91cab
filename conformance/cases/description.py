"""Checks `schema()` and `description()`."""

from typing import TYPE_CHECKING

from conformance.contract.catalogue import TOOLS
from conformance.contract.requirements import guest as req
from conformance.engine.checks import Check
from conformance.engine.findings import MAX_DIFFERENCES, Finding
from conformance.errors import ImplementationFault
from conformance.jsonvalue import NOT_JSON, Difference, Json, differ, lookup, parse

if TYPE_CHECKING:
    from conformance.engine.session import Session


class DescriptionCheck(Check):
    id = "dispatch/describe"
    tool = None

    @property
    def requirements(self) -> tuple[str, ...]:
        return req.DESCRIBES, req.ANSWERS

    def run(self, session: "Session") -> list[Finding]:
        try:
            described = session.guest.describe()
        except ImplementationFault as fault:
            return [Finding(req.ANSWERS, fault.cause, detail=fault.detail, log=fault.log)]
        found = _schema_differences(parse(described.schema))
        if not described.description.strip():
            found.append(differ("description", "any text", described.description))
        return (
            [Finding(req.DESCRIBES, "wrong description of itself", tuple(found[:MAX_DIFFERENCES]))]
            if found
            else []
        )


def _schema_differences(schema: Json) -> list[Difference]:
    if schema is NOT_JSON:
        return [Difference("schema", "JSON", "a text that is not JSON")]
    if lookup(schema, "type") != "object":
        return [differ("schema.type", "object", lookup(schema, "type"))]
    options = lookup(schema, "oneOf")
    if not isinstance(options, list) or not all(isinstance(option, dict) for option in options):
        return [differ("schema.oneOf", "a list of schemas", options)]
    if len(options) != len(TOOLS):
        return [differ("schema.oneOf (length)", len(TOOLS), len(options))]
    return _tools_without_schema(options)


def _tools_without_schema(options: list[Json]) -> list[Difference]:
    """Schemas carry no name that the contract fixes, so each is matched to a tool by its fields."""
    unmatched = [
        set(fields) if isinstance(fields := option.get("properties", {}), dict) else None
        for option in options
    ]
    if any("properties" not in option and option.keys() & {"$ref", "allOf"} for option in options):
        return []  # the fields lie elsewhere; `--package` judges schemas by behaviour
    missing = []
    for tool in TOOLS.values():
        if set(tool.fields) in unmatched:
            unmatched.remove(set(tool.fields))
        else:
            missing.append(
                differ(f"schema.oneOf, fields of {tool.name}", list(tool.fields), "no such schema")
            )
    return missing
