"""Who may call, and which calls need approval."""

from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any, Literal

from reference_impl.catalog import ORIGIN_GATES, permission, tool_id
from reference_impl.guest.declaration import Tool
from reference_impl.guest.tools import TOOLS
from reference_impl.host.errors import SetupError, ToolError

Origin = Literal["loop_run", "product", "automation"]
Approver = Callable[[str, Mapping[str, Any]], bool]
"""Takes a tool's name and its checked params, and says whether this one call may run."""


def check_origin(origin: Origin) -> None:
    if ORIGIN_GATES.get(origin, "forbidden") == "forbidden":
        raise ToolError("client", "origin_forbidden", "These tools run only for the origin loop_run.")


class Approvals:
    """Lets a tool that needs approval run if an `allow` pattern grants it, or else if `approve` agrees."""

    def __init__(self, allow: Iterable[str], approve: Approver | None) -> None:
        patterns = [allow] if isinstance(allow, str) else allow
        self._granted = {name for pattern in patterns for name in _matching(pattern)}
        self._approve = approve

    def check(self, tool: Tool, params: Mapping[str, Any]) -> None:
        if permission(tool) == "allow" or tool.name in self._granted:
            return
        if self._approve is None or not self._approve(tool.name, params):
            message = f"{tool.name} needs approval and did not get it, so nothing was sent."
            raise ToolError("client", "approval_required", message)


def _matching(pattern: str) -> list[str]:
    names = [
        name
        for name, tool in TOOLS.items()
        if fnmatchcase(name, pattern) or fnmatchcase(tool_id(tool), pattern)
    ]
    if not names:
        raise SetupError(f"The grant {pattern!r} matches no tool.")
    return names
