"""What hosts, packages and people need to know about a tool, read off its declaration."""

import difflib

from reference_impl.guest.declaration import ID_PREFIX, Access, Tool
from reference_impl.guest.tools import TOOLS

API_HOST = "api.github.com"
TOKEN_VARIABLE = "GH_TOKEN"
TOKEN_PREFIX = "token "
VALIDATION_PREFIX = "Bearer "
VALIDATION_URL = f"https://{API_HOST}/user"
ORIGIN_GATES = {"loop_run": "gated_unless_granted", "product": "forbidden", "automation": "forbidden"}


def find_tool(name: str) -> Tool | None:
    """By bare name or by id."""
    return TOOLS.get(name.removeprefix(ID_PREFIX))


def describe_unknown(name: str) -> str:
    close = difflib.get_close_matches(name.removeprefix(ID_PREFIX)[:100], TOOLS)
    return "There is no such tool." + (f" Did you mean {' or '.join(close)}?" if close else "")


def tool_id(tool: Tool) -> str:
    return ID_PREFIX + tool.name


def writes(tool: Tool) -> bool:
    return tool.access in (Access.WRITE, Access.DESTRUCTIVE)


def permission(tool: Tool) -> str:
    return "allow" if tool.access is Access.READ else "ask"
