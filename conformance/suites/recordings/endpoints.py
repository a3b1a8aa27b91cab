"""Which of the tools' REST endpoints a recorded request went to."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from msgspec import Struct

from conformance.contract.model import Contract, Tool
from conformance.contract.requests import PLACEHOLDER
from conformance.core.jsonvalue import Json

_REPOSITORY = "/repos/{owner}/{repo}"
# GitHub's redirects and page links name a repository by its id.
_EITHER_REPOSITORY = r"(?:/repos/(?P<owner>[^/]+)/(?P<repo>[^/]+)|/repositories/(?P<repository_id>\d+))"


class Endpoint(Struct, frozen=True):
    tool: Tool
    method: str
    template: str
    pattern: re.Pattern[str]

    @property
    def is_source_lookup(self) -> bool:
        return self.tool.behaviour == "branch_from_ref" and self.method == "GET"

    def __str__(self) -> str:
        return f"{self.method} {self.template}"


class Place(Struct, frozen=True):
    endpoint: Endpoint
    params: dict[str, Json]
    """What the path says."""
    repository_id: int | None


def _endpoint(tool: Tool, method: str, template: str) -> Endpoint:
    def group(name: re.Match[str]) -> str:
        if (field := tool.fields[name[1]]).type == "integer":
            return rf"(?P<{name[1]}>\d+)"
        has_slashes = field.keeps_slashes or field.rule == "source_ref"
        return f"(?P<{name[1]}>{'.*' if has_slashes else '[^/]+'})"

    rest = template.removeprefix(_REPOSITORY)
    pattern = ("" if rest == template else _EITHER_REPOSITORY) + PLACEHOLDER.sub(group, rest)
    return Endpoint(tool, method, template, re.compile(pattern))


def endpoints_of(contract: Contract) -> Iterator[Endpoint]:
    for tool in contract.having(lambda tool: not tool.alias_of and not tool.graphql):
        if tool.behaviour == "branch_from_ref":
            yield _endpoint(tool, "GET", _REPOSITORY + "/git/ref/{from_ref}")
        yield from (_endpoint(tool, tool.method, template) for template in tool.paths)


def locate(endpoints: Iterable[Endpoint], method: str, path: str) -> Place | None:
    for endpoint in endpoints:
        if endpoint.method == method and (match := endpoint.pattern.fullmatch(path)):
            found = {name: unquote(text) for name, text in match.groupdict().items() if text is not None}
            repository_id = found.pop("repository_id", None)
            fields = endpoint.tool.fields
            params = {
                name: int(text) if fields[name].type == "integer" else text for name, text in found.items()
            }
            return Place(endpoint, params, int(repository_id) if repository_id else None)
    return None
