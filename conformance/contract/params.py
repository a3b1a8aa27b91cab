"""Reads a call's context and params, and decides whether a guest must accept or reject them."""

import re
from functools import cache

from conformance.contract import rules
from conformance.contract.failures import rejection
from conformance.contract.model import Contract, Field, Tool
from conformance.contract.requirements import guest as req
from conformance.contract.schema import apply_schema
from conformance.contract.validation import Validation
from conformance.core.cases import ExpectedError
from conformance.core.jsonvalue import ABSENT, NOT_JSON, Json, dump, parse

UNKNOWN_TOOL = "unsupported_github_capability"
_SURROGATE_ESCAPE = re.compile(r"\\ud[89a-f]", re.IGNORECASE)
_PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,), "enum": (str,), "integer": (int,), "number": (int, float), "boolean": (bool,),
    "names": (list,), "objects": (list,), "comments": (list,), "object": (dict,), "headers": (dict,),
}  # fmt: skip


@cache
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


def validate_params(tool: Tool, params: str) -> Validation:
    """Validates the JSON text of a call's params against the tool's contract."""
    validation = Validation()
    given = parse(params)
    if not isinstance(given, dict):
        has_surrogate = given is NOT_JSON and _SURROGATE_ESCAPE.search(params)
        validation.malformed(req.TYPES if has_surrogate else req.PARAMS_OBJECT)
        return validation
    _rename_aliases(validation, tool, given)
    if not given.keys() <= tool.fields.keys():
        validation.malformed(req.KNOWN_FIELDS)
    validation.values = _read_fields(validation, tool.fields, given, "", _faultless_samples(tool))
    if tool.needs_one_of and given.keys().isdisjoint(tool.needs_one_of):
        validation.schema_forbids()
    _validate_across_fields(validation, tool, given)
    _validate_path_params(validation, tool)
    return validation


@cache
def _faultless_samples(tool: Tool) -> dict[str, Json]:
    """The sample values to which no rule objects. Most params of most calls are these, and need no check."""
    samples = {}
    for name, field in tool.fields.items():
        if isinstance(field.sample, str | int):
            _read_value(validation := Validation(), name, field, field.sample)
            if validation == Validation():
                samples[name] = field.sample
    return samples


def _rename_aliases(validation: Validation, tool: Tool, given: dict[str, Json]) -> None:
    for alias, name in tool.aliases.items():
        if alias in given:
            validation.only_a_guest_accepts(req.ALIASES)
            if name in given:
                validation.malformed(req.ALIASES)
            given[name] = given.pop(alias)


def _validate_across_fields(validation: Validation, tool: Tool, given: dict[str, Json]) -> None:
    values = validation.values
    tool.logic.validate_params(validation, given)
    if tool.logic.replaces_needs_one_of:
        return
    if tool.needs_one_of and not any(
        name in values and (values[name] or tool.fields[name].empty_counts) for name in tool.needs_one_of
    ):
        validation.reject(req.SOMETHING_TO_SEND, "invalid_parameters")


def _validate_path_params(validation: Validation, tool: Tool) -> None:
    """Rejects params that lack a value for the path. An enum may choose a path that needs an optional one."""
    for step in tool.steps_with_alternatives:
        if not validation.errors and not step.request_for(validation.values):
            validation.reject(req.REQUIRED_FIELDS, "invalid_parameters")
            validation.schema_may_forbid()


def _read_fields(
    validation: Validation,
    fields: dict[str, Field],
    given: dict[str, Json],
    prefix: str,
    faultless: dict[str, Json],
) -> dict[str, Json]:
    values: dict[str, Json] = {}
    for name, field in fields.items():
        if name not in given:
            if field.required:
                validation.malformed(req.REQUIRED_FIELDS)
            elif field.schema_requires:
                validation.schema_forbids()
        elif (value := given[name]) is None:
            if field.sends_null:
                values[name] = None
            else:
                _read_null(validation, field)
        elif value == (sample := faultless.get(name)) and type(value) is type(sample):
            values[name] = value
        elif (read := _read_value(validation, prefix + name, field, value)) is not ABSENT:
            values[name] = read
    return values


def _read_null(validation: Validation, field: Field) -> None:
    # A guest that reads null headers as absent must reject the call too.
    if field.required or field.type == "headers":
        validation.malformed(req.TYPES)
    elif field.schema_requires:
        validation.schema_forbids()
    else:
        validation.only_a_guest_accepts(req.NULL_IS_ABSENT)


def _read_value(validation: Validation, name: str, field: Field, value: Json) -> Json:
    """Validates one value. Returns it as a guest would hold it, or ABSENT if it has the wrong type."""
    if field.type == "string" and type(value) is str:
        apply_schema(validation, field, value)
        rules.apply_rule(validation, name, field, value)
        return value
    if _may_be_coerced(field, value):
        validation.schema_forbids()
        validation.unspecified = True
        return field.sample
    if not _has_type(field, value):
        if field.type == "integer" and isinstance(value, float) and value.is_integer():
            validation.reject(req.TYPES, "invalid_parameters")
            validation.schema_may_forbid()  # JSON Schema counts 1.0 as an integer.
        else:
            validation.malformed(req.TYPES)
        return ABSENT
    apply_schema(validation, field, value)
    match field.type:
        case "integer" if value not in field.integers:
            validation.reject(req.INTEGER_RANGE, "invalid_parameters")
        case "number" if abs(value) > 2**53:
            validation.unspecified = True  # A guest may hold it as a double, and so round it.
        case "enum" if value not in field.values:
            validation.reject(req.ENUM, field.code)
            validation.schema = "forbids"
        case "names":
            rules.names(validation, name, field, value)
        case "object":
            return _read_object(validation, field, value, f"{name}.")
        case "objects":
            value = [_read_object(validation, field, item, "") for item in value]
        case "comments":
            value = [_read_object(validation, field, comment, "") for comment in value]
            rules.review_comments(validation, field, value)
    rules.apply_rule(validation, name, field, value)
    return value


def _read_object(
    validation: Validation, field: Field, given: dict[str, Json], prefix: str
) -> dict[str, Json]:
    if given.keys() - field.fields.keys():
        validation.schema_forbids()
    return _read_fields(validation, field.fields, given, prefix, {})


def _may_be_coerced(field: Field, value: Json) -> bool:
    """Whether a lax JSON library could read this value as the field's type.

    Some read an array as an object, or a one-key object as an enum, so a guest may do that too.
    """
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
