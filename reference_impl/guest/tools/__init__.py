"""The tools, by name."""

from reference_impl.guest.declaration import Tool
from reference_impl.guest.tools import actions, contents, events, issues, pulls, repos, reviews, search

AREAS: dict[str, tuple[Tool, ...]] = {
    "Repositories": repos.TOOLS,
    "Branches and files": contents.TOOLS,
    "Issues": issues.TOOLS,
    "Pull requests": pulls.TOOLS,
    "Reviews": reviews.TOOLS,
    "Search": search.TOOLS,
    "Actions": actions.TOOLS,
    "Webhooks": events.TOOLS,
}
TOOLS = {tool.name: tool for area in AREAS.values() for tool in area}
