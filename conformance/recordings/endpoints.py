"""Which of the tools' REST endpoints a recorded request went to."""

import re
from urllib.parse import unquote

from msgspec import Struct

from conformance.contract.catalogue import TOOLS, Tool
from conformance.contract.requests import PLACEHOLDER
from conformance.jsonvalue import Json

_REPOSITORY = "/repos/{owner}/{repo}"
# GitHub's redirects and page links name a repository by its id.
_EITHER_REPOSITORY = r"(?:/repos/(?P<owner>[^/]+)/(?P<repo>[^/]+)|/repositories/(?P<repository_id>\d+))"
_WITH_SLASHES = ("path", "from_ref")


class Endpoint(Struct, frozen=True):
    tool: Tool
    method: str
    template: str
    pattern: re.Pattern[str]

    def __str__(self) -> str:
        return f"{self.method} {self.template}"


class Place(Struct, frozen=True):
    endpoint: Endpoint
    params: dict[str, Json]
    """What the path says."""
    repository_id: int | None


def _endpoint(tool: Tool, method: str, template: str) -> Endpoint:
    def group(name: re.Match[str]) -> str:
        if tool.fields[name[1]].type == "integer":
            return rf"(?P<{name[1]}>\d+)"
        return f"(?P<{name[1]}>{'.*' if name[1] in _WITH_SLASHES else '[^/]+'})"

    rest = template.removeprefix(_REPOSITORY)
    pattern = ("" if rest == template else _EITHER_REPOSITORY) + PLACEHOLDER.sub(group, rest)
    return Endpoint(tool, method, template, re.compile(pattern))


SOURCE_LOOKUP = _endpoint(TOOLS["create_branch"], "GET", _REPOSITORY + "/git/ref/{from_ref}")
ENDPOINTS = (
    SOURCE_LOOKUP,
    *(
        _endpoint(tool, tool.method, template)
        for tool in TOOLS.values()
        if not tool.alias_of and not tool.graphql
        for template in tool.paths
    ),
)


def locate(method: str, path: str) -> Place | None:
    for endpoint in ENDPOINTS:
        if endpoint.method == method and (match := endpoint.pattern.fullmatch(path)):
            found = {name: unquote(text) for name, text in match.groupdict().items() if text is not None}
            repository_id = found.pop("repository_id", None)
            fields = endpoint.tool.fields
            params = {
                name: int(text) if fields[name].type == "integer" else text for name, text in found.items()
            }
            return Place(endpoint, params, int(repository_id) if repository_id else None)
    return None
