"""Finds which of the tools' REST endpoints a recorded request went to."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from msgspec import Struct

from conformance.contract.model import Contract, Field, Tool
from conformance.contract.requests import ENCODINGS, PLACEHOLDER, RequestTemplate
from conformance.contract.steps import Step
from conformance.core.jsonvalue import ABSENT, Json, lookup
from conformance.descriptions.rest import pinned

_REPOSITORY = "/repos/{owner}/{repo}"
# GitHub's redirects and page links name a repository by its id.
_EITHER_REPOSITORY = r"(?:/repos/(?P<owner>[^/]+)/(?P<repo>[^/]+)|/repositories/(?P<repository_id>\d+))"


class Endpoint(Struct, frozen=True):
    step: Step
    request: RequestTemplate
    pattern: re.Pattern[str]

    @property
    def tool(self) -> Tool:
        return self.step.tool

    def __str__(self) -> str:
        return f"{self.request.method} {self.request.path}"


class EndpointMatch(Struct, frozen=True):
    endpoint: Endpoint
    params: dict[str, Json]
    """The params that the path holds."""
    repository_id: int | None


def _endpoint(step: Step, request: RequestTemplate) -> Endpoint:
    def group(name: re.Match[str]) -> str:
        if (field := step.tool.fields.get(name[1])) is None:
            return "[^/]+"  # The value comes from an earlier reply.
        text = r"-?\d+" if field.type == "integer" else ".*" if field.keeps_slashes else "[^/]+"
        return f"(?P<{name[1]}>{text})"

    rest = request.path.removeprefix(_REPOSITORY)
    pattern = ("" if rest == request.path else _EITHER_REPOSITORY) + PLACEHOLDER.sub(group, rest)
    return Endpoint(step, request, re.compile(pattern))


def endpoints_of(contract: Contract) -> Iterator[Endpoint]:
    for tool in contract.having(lambda tool: not tool.alias_of):
        yield from endpoints_of_tool(tool)


def endpoints_of_tool(tool: Tool) -> Iterator[Endpoint]:
    for step in tool.steps:
        yield from (_endpoint(step, request) for request in step.requests if not request.graphql)


def is_another_operation(endpoint: Endpoint, path: str) -> bool:
    """Whether GitHub has a more specific operation for the path, as `/gists/starred` is to `/gists/{id}`."""
    api, method = pinned().for_headers(endpoint.tool.api.headers), endpoint.request.method
    own = api.find(method, endpoint.request.path)
    return own is not None and api.find(method, path) not in (own, None)


def locate(endpoints: Iterable[Endpoint], method: str, path: str) -> Iterator[EndpointMatch]:
    """Yields the first endpoint of each step that the request matches. Tools may share an endpoint."""
    seen: set[Step] = set()
    for endpoint in endpoints:
        match = endpoint.request.method == method and endpoint.pattern.fullmatch(path)
        if match and endpoint.step not in seen:
            seen.add(endpoint.step)
            found = {name: unquote(text) for name, text in match.groupdict().items() if text is not None}
            repository_id = found.pop("repository_id", None)
            fields = endpoint.tool.fields
            params = {name: from_text(fields[name], text) for name, text in found.items()}
            yield EndpointMatch(
                endpoint, params | endpoint.request.when, int(repository_id) if repository_id else None
            )


def from_text(field: Field, text: str) -> Json:
    """Converts a text from a path or a query back into a param's value."""
    match field.type:
        case "integer" if text.removeprefix("-").isdecimal():
            return int(text)
        case "boolean":
            return text.lower() in ("true", "1")
        case "names":
            return text.split(",")
        case _:
            return from_sent(field, text)


def from_sent(field: Field, sent: Json) -> Json:
    """Converts a value from a request back into a param's value. It undoes `Field.as_sent`."""
    if field.type == "objects" and isinstance(sent, list):
        return [from_sent(field, item) for item in sent]
    if field.type in ("object", "objects") and isinstance(sent, dict):
        found = ((key, lookup(sent, inner.sent_as or key)) for key, inner in field.fields.items())
        return {key: from_sent(field.fields[key], value) for key, value in found if value is not ABSENT}
    try:
        return ENCODINGS[field.encoding].decode(sent) if field.encoding and isinstance(sent, str) else sent
    except ValueError:
        return field.sample  # The recorded content is not text, so no param can hold it.
