"""Runs one call: finds the tool that the context names, validates its params (contract section 1)."""

from collections.abc import Mapping

from reference_impl.guest import jsontext
from reference_impl.guest.declaration import ID_PREFIX, PARAMETER_ALIASES, Tool
from reference_impl.guest.failures import INVALID_PARAMETERS, CallFailed
from reference_impl.guest.messages import Http, Outcome
from reference_impl.guest.schema import input_schema
from reference_impl.guest.shapes import Args, Record, expect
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
    match jsontext.decode_input(context, _INVALID_CONTEXT):
        case {"capability_id": str(capability_id)} as fields if len(fields) == 1:
            name = capability_id.removeprefix(ID_PREFIX)
            expect(name != capability_id and name in tools, "unsupported_github_capability")
            return tools[name]
    raise CallFailed(_INVALID_CONTEXT)


def _read_arguments(tool: Tool, params: str) -> Args:
    given = jsontext.decode_input(params, INVALID_PARAMETERS)
    expect(isinstance(given, dict))
    renamed = {PARAMETER_ALIASES.get(name, name): value for name, value in given.items()}
    expect(len(renamed) == len(given))
    expect(renamed.keys() <= {field.name for field in tool.fields})
    parameters = Record(tool.keywords, fields=tool.fields, joint_rules=tool.joint_rules)
    args: Args = parameters.parse(renamed)
    parameters.check_fields(args)
    return args
