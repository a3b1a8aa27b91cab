"""Reads a call's context and params, and decides whether a guest must accept or reject them."""

import re

from conformance.contract import rules
from conformance.contract.failures import rejection
from conformance.contract.model import Contract, Field, Tool
from conformance.contract.requirements import guest as req
from conformance.contract.ruling import Ruling
from conformance.contract.schema import apply_schema
from conformance.core.cases import ExpectedError
from conformance.core.jsonvalue import ABSENT, NOT_JSON, Json, dump, parse

UNKNOWN_TOOL = "unsupported_github_capability"
_SURROGATE_ESCAPE = re.compile(r"\\ud[89a-f]", re.IGNORECASE)
_PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,), "enum": (str,), "integer": (int,), "number": (int, float), "boolean": (bool,),
    "names": (list,), "objects": (list,), "comments": (list,), "object": (dict,), "headers": (dict,),
}  # fmt: skip


def context_for(tool_name: str) -> str:
    return dump({"capability_id": f"github.{tool_name}"})


def dispatch(contract: Contract, context: str | None) -> Tool | ExpectedError:
    """Finds the tool that a context names, or gives the error that the call must fail with."""
    if context is None:
        return rejection(req.CONTEXT_PRESENT, "missing_invocation_context")
    match parse(context):
        case {"capability_id": str(capability), **others} if not others:
            prefix, _, name = capability.partition(".")
            if prefix == "github" and name in contract.tools:
                return contract.tools[name]
            return rejection(req.CAPABILITY, UNKNOWN_TOOL)
        case _:
            return rejection(req.CONTEXT_SHAPE, "invalid_invocation_context")


def rule_on(tool: Tool, params: str) -> Ruling:
    ruling = Ruling()
    given = parse(params)
    if not isinstance(given, dict):
        has_surrogate = given is NOT_JSON and _SURROGATE_ESCAPE.search(params)
        ruling.malformed(req.TYPES if has_surrogate else req.PARAMS_OBJECT)
        return ruling
    _rename_aliases(ruling, tool, given)
    if given.keys() - tool.fields.keys():
        ruling.malformed(req.KNOWN_FIELDS)
    ruling.values = _read_fields(ruling, tool.fields, given, "")
    if tool.needs_one_of and given.keys().isdisjoint(tool.needs_one_of):
        ruling.schema_forbids()
    _rule_across_fields(ruling, tool, given)
    _rule_on_paths(ruling, tool)
    return ruling


def _rename_aliases(ruling: Ruling, tool: Tool, given: dict[str, Json]) -> None:
    for alias, name in tool.aliases.items():
        if alias in given:
            ruling.only_a_guest_accepts(req.ALIASES)
            if name in given:
                ruling.malformed(req.ALIASES)
            given[name] = given.pop(alias)


def _rule_across_fields(ruling: Ruling, tool: Tool, given: dict[str, Json]) -> None:
    values = ruling.values
    if tool.logic.rule_on(ruling, given):
        return
    if tool.needs_one_of and not any(
        name in values and (values[name] or tool.fields[name].empty_counts) for name in tool.needs_one_of
    ):
        ruling.reject(req.SOMETHING_TO_SEND, "invalid_parameters")


def _rule_on_paths(ruling: Ruling, tool: Tool) -> None:
    """A path that an enum chooses may need a param that is otherwise optional."""
    if not ruling.errors and not all(
        step.request_for(ruling.values) for step in tool.steps_with_alternatives
    ):
        ruling.reject(req.REQUIRED_FIELDS, "invalid_parameters")
        ruling.schema_may_forbid()


def _read_fields(
    ruling: Ruling, fields: dict[str, Field], given: dict[str, Json], prefix: str
) -> dict[str, Json]:
    values: dict[str, Json] = {}
    for name, field in fields.items():
        value = given.get(name, ABSENT)
        if value is None and field.sends_null:
            values[name] = None
        elif value is not None and value is not ABSENT:
            if (read := _read_value(ruling, prefix + name, field, value)) is not ABSENT:
                values[name] = read
        elif field.required:
            ruling.malformed(req.TYPES if value is None else req.REQUIRED_FIELDS)
        elif value is None and field.type == "headers":
            ruling.malformed(req.TYPES)  # A guest that reads it as absent must reject the call too.
        elif field.schema_requires:
            ruling.schema_forbids()
        elif value is None:
            ruling.only_a_guest_accepts(req.NULL_IS_ABSENT)
    return values


def _read_value(ruling: Ruling, name: str, field: Field, value: Json) -> Json:
    """Rules on one value. Gives it as a guest would hold it, or ABSENT if it has the wrong type."""
    if _stands_in_for(field, value):
        ruling.schema_forbids()
        ruling.unspecified = True
        return field.sample
    if not _has_type(field, value):
        if field.type == "integer" and isinstance(value, float) and value.is_integer():
            ruling.reject(req.TYPES, "invalid_parameters")
            ruling.schema_may_forbid()  # JSON Schema counts 1.0 as an integer.
        else:
            ruling.malformed(req.TYPES)
        return ABSENT
    apply_schema(ruling, field, value)
    match field.type:
        case "integer" if value not in field.integers:
            ruling.reject(req.INTEGER_RANGE, "invalid_parameters")
        case "number" if abs(value) > 2**53:
            ruling.unspecified = True  # A guest may hold it as a double, and so round it.
        case "enum" if value not in field.values:
            ruling.reject(req.ENUM, field.code)
            ruling.schema = "forbids"
        case "names":
            rules.names(ruling, name, field, value)
        case "object":
            return _read_object(ruling, field, value, f"{name}.")
        case "objects":
            value = [_read_object(ruling, field, item, "") for item in value]
        case "comments":
            value = [_read_object(ruling, field, comment, "") for comment in value]
            rules.review_comments(ruling, field, value)
    rules.apply_rule(ruling, name, field, value)
    return value


def _read_object(ruling: Ruling, field: Field, given: dict[str, Json], prefix: str) -> dict[str, Json]:
    if given.keys() - field.fields.keys():
        ruling.schema_forbids()
    return _read_fields(ruling, field.fields, given, prefix)


def _stands_in_for(field: Field, value: Json) -> bool:
    """Some JSON libraries read an array as an object, or a one-key object as an enum, so a guest may too."""
    match field.type:
        case "enum":
            return isinstance(value, list) or (isinstance(value, dict) and len(value) == 1)
        case "object":
            return isinstance(value, list)
        case "objects" | "comments":
            return isinstance(value, list) and any(isinstance(item, list) for item in value)
        case _:
            return False


def _has_type(field: Field, value: Json) -> bool:
    if field.type != "any" and type(value) not in _PYTHON_TYPES[field.type]:
        return False
    match field.type:
        case "names":
            return all(isinstance(item, str) for item in value)
        case "headers":
            return all(isinstance(item, str) for item in value.values())
        case "objects" | "comments":
            return all(isinstance(item, dict) for item in value)
        case _:
            return True
