"""The tools as an MCP server on standard input and output."""

import json
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from reference_impl import VERSION, catalog
from reference_impl.guest import guest
from reference_impl.guest.declaration import Access, Tool
from reference_impl.guest.tools import TOOLS
from reference_impl.host import Host, ToolError
from reference_impl.plain_schema import plain_schema

# Many clients show a model only a result's content and not our warnings, so the model must check.
_ABOUT_OMISSIONS = (
    "GitHub drops labels and assignees without an error when the token may not set them. "
    "If a result lacks one that you asked for, tell the user."
)


def build_server(host: Host) -> Server[Any]:
    listing = [_describe(tool) for tool in TOOLS.values()]

    async def list_tools(
        _context: ServerRequestContext[Any], _params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listing)

    async def call_tool(
        _context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if catalog.find_tool(params.name) is None:
            raise MCPError(types.INVALID_PARAMS, catalog.describe_unknown(params.name))
        try:
            output, warnings = await host.arun(params.name, params.arguments)
        except ToolError as error:
            failure = {"kind": error.kind, "code": error.code, "message": error.message, **error.details()}
            if error.code == "approval_required":
                failure["message"] = (
                    f"{error.message} The user can grant it with `ghtools mcp --allow {params.name}`."
                )
            return types.CallToolResult(
                content=[_text(json.dumps(failure))], structured_content=failure, is_error=True
            )
        # The contract allows a success only one text block, which holds the output and nothing else.
        meta = {"ghtools/warnings": list(warnings)} if warnings else None
        return types.CallToolResult(content=[_text(output)], is_error=False, _meta=meta)

    return Server(
        "ghtools",
        version=VERSION,
        instructions=f"{guest.description()}\n\n{_ABOUT_OMISSIONS}",
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def serve(host: Host) -> None:
    server = build_server(host)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text)


def _describe(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=not catalog.writes(tool),
        destructive_hint=tool.access is Access.DESTRUCTIVE,
        open_world_hint=tool.access is not Access.LOCAL,
    )
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=plain_schema(tool), annotations=hints
    )
