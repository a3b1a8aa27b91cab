"""Facts about the tools that the host, the package and the command line derive from their declarations."""

import difflib

from reference_impl.guest.declaration import ID_PREFIX, Access, Tool
from reference_impl.guest.tools import TOOLS

API_HOST = "api.github.com"
TOKEN_VARIABLE = "GH_TOKEN"
TOKEN_PREFIX = "token "
VALIDATION_PREFIX = "Bearer "
VALIDATION_URL = f"https://{API_HOST}/user"
# Who may call the tools: an agent's loop may, and product code and automations may not.
ORIGIN_GATES = {"loop_run": "gated_unless_granted", "product": "forbidden", "automation": "forbidden"}


def find_tool(name: str) -> Tool | None:
    """Looks a tool up by its bare name, such as `get_repo`, or by its id, such as `github.get_repo`."""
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
