"""Runs one call: finds the tool that the context names, validates its params (contract section 1)."""

from collections.abc import Mapping

from reference_impl.guest import jsontext
from reference_impl.guest.declaration import ID_PREFIX, PARAMETER_ALIASES, Tool
from reference_impl.guest.failures import INVALID_PARAMETERS, CallFailed
from reference_impl.guest.messages import Http, Outcome
from reference_impl.guest.schema import input_schema
from reference_impl.guest.shapes import Args, expect
from reference_impl.guest.tools import TOOLS

DESCRIPTION = (
    "Work with GitHub repositories, issues, pull requests, reviews, files, releases and Actions, "
    "search them, and normalize webhook deliveries."
)

_INVALID_CONTEXT = "invalid_invocation_context"


class Guest:
    def __init__(self, tools: Mapping[str, Tool] = TOOLS) -> None:
        self._tools = tools

    def schema(self) -> str:
        return jsontext.encode({"type": "object", "oneOf": list(map(input_schema, self._tools.values()))})

    def description(self) -> str:
        return DESCRIPTION

    def execute(self, params: str, context: str | None, http: Http) -> Outcome:
        try:
            tool = _select_tool(self._tools, context)
            return {"type": "success", "output": tool.run(http, _read_arguments(tool, params))}
        except CallFailed as failure:
            return failure.outcome()


def _select_tool(tools: Mapping[str, Tool], context: str | None) -> Tool:
    if context is None:
        raise CallFailed("missing_invocation_context")
    fields = jsontext.decode_input(context, _INVALID_CONTEXT)
    capability_id = fields.get("capability_id") if isinstance(fields, dict) and len(fields) == 1 else None
    if not isinstance(capability_id, str):
        raise CallFailed(_INVALID_CONTEXT)
    name = capability_id.removeprefix(ID_PREFIX)
    if name == capability_id or name not in tools:
        raise CallFailed("unsupported_github_capability")
    return tools[name]


def _read_arguments(tool: Tool, params: str) -> Args:
    given = jsontext.decode_input(params, INVALID_PARAMETERS)
    if not isinstance(given, dict):
        raise CallFailed(INVALID_PARAMETERS)
    for alias in PARAMETER_ALIASES.keys() & given.keys():
        expect(PARAMETER_ALIASES[alias] not in given)
        given[PARAMETER_ALIASES[alias]] = given.pop(alias)
    expect(given.keys() <= tool.field_names)
    args: Args = tool.parameters.parse(given)
    tool.parameters.check_fields(args)
    return args
