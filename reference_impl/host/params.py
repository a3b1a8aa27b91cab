"""Prepares params for the guest: fixes harmless slips, such as "3" for 3, and checks the schema."""

import functools
import json
import re
from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from reference_impl.guest.declaration import PARAMETER_ALIASES, Tool
from reference_impl.guest.failures import INVALID_PARAMETERS, CallFailed
from reference_impl.guest.jsontext import decode_input
from reference_impl.guest.schema import input_schema
from reference_impl.guest.shapes import Boolean, Field, ListOf, Record, Shape, Unsigned
from reference_impl.guest.tools import TOOLS
from reference_impl.guest.tools.common import SPACE
from reference_impl.host.errors import ToolError

_INTEGER = re.compile(r"0|[1-9][0-9]{0,19}")
_BOOLEANS = {"true": True, "false": False}
_MAX_PROBLEMS = 5
_MAX_PROBLEM_CHARACTERS = 300

# jsonschema's own messages repeat the whole value, which can be 64 KiB of a user's text.
_DEMANDS = {
    "type": "must be of type {}",
    "enum": "must be one of {}",
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "minLength": "must have a length of at least {}",
    "maxLength": "must have a length of at most {}",
    "minItems": "must have a length of at least {}",
    "maxItems": "must have a length of at most {}",
}


def as_json(params: object) -> str:
    try:
        return json.dumps(params, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise ToolError("input", INVALID_PARAMETERS, f"params: not JSON: {error}") from None


def conform(tool: Tool, params: Any) -> dict[str, Any]:
    """Returns the params as the schema wants them, or raises an error that names the wrong fields."""
    tidied: dict[str, Any] = _tidy(Record({}, fields=tool.fields), _rename_alias(tool, params))
    violations = dict.fromkeys(map(_explain, _validator(tool.name).iter_errors(tidied)))
    if problems := list(violations or _unreadable(tool, tidied)):
        raise ToolError("input", INVALID_PARAMETERS, "; ".join(problems[:_MAX_PROBLEMS]))
    return tidied


def _unreadable(tool: Tool, params: dict[str, Any]) -> Iterator[str]:
    """Names the fields whose values pass the schema, but which a guest refuses without naming them."""
    for field in tool.fields:
        if (value := params.get(field.name)) is not None:
            try:
                field.shape.parse(decode_input(as_json(value), INVALID_PARAMETERS))
            except CallFailed:
                yield f"{field.name}: holds a lone surrogate, or an integer that is too large or has a `.0`"


@functools.cache
def _validator(name: str) -> Draft202012Validator:
    return Draft202012Validator(input_schema(TOOLS[name]))


def _rename_alias(tool: Tool, params: Any) -> Any:
    """Renames aliases. If a field is given under two names, nothing changes and the schema refuses it."""
    if not isinstance(params, dict):
        return params
    declared = {field.name for field in tool.fields}
    aliases = {alias: name for alias, name in PARAMETER_ALIASES.items() if name in declared}
    renamed = {aliases.get(name, name): value for name, value in params.items()}
    return renamed if len(renamed) == len(params) else params


def _tidy(shape: Shape, value: Any) -> Any:
    match shape, value:
        case Unsigned(), str() if _INTEGER.fullmatch(value):
            return int(value)
        case Boolean(), str():
            return _BOOLEANS.get(value, value)
        case ListOf(item=item_shape), list():
            return [_tidy(item_shape, item) for item in value]
        case Record(fields=fields), dict():
            return _tidy_fields(fields, value)
    return value


def _tidy_fields(fields: tuple[Field, ...], given: dict[str, Any]) -> dict[str, Any]:
    tidied = dict(given)
    for field in fields:
        if given.get(field.name) is not None:
            tidied[field.name] = _tidy(field.shape, given[field.name])
        elif not (field.required or field.nullable):
            tidied.pop(field.name, None)
    return tidied


def _explain(error: ValidationError) -> str:
    place = error.json_path.removeprefix("$").removeprefix(".") or "params"
    problem = f"{place}: {_demand(error)}"[:_MAX_PROBLEM_CHARACTERS]
    return problem.encode(errors="backslashreplace").decode()


def _demand(error: ValidationError) -> str:
    value: Any = error.validator_value
    match error.validator:
        case "anyOf":
            return "needs one of: " + ", ".join(" + ".join(option["required"]) for option in value)
        case "pattern":
            return f"must match {_readable(value)}"
        case "not":
            if (forbidden := re.search(value["pattern"], str(error.instance))) and forbidden[0]:
                return f"{json.dumps(forbidden[0])} is not allowed at character {forbidden.start() + 1}"
            return f"must not match {_readable(value['pattern'])}"
        case "minProperties" if isinstance(schema := error.schema, dict):
            optional = [name for name in schema["properties"] if name not in schema["required"]]
            return "needs one of: " + ", ".join(optional)
        case str(keyword) if keyword in _DEMANDS:
            return _DEMANDS[keyword].format(json.dumps(value))
    return error.message


def _readable(pattern: str) -> str:
    return pattern.replace(SPACE, r"\s")
