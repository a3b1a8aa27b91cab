"""Finds the ways in which two guests' requests differ, apart from formatting that no server sees."""

import re
from collections.abc import Iterator, Mapping

from conformance.app.diff.change import (
    Change,
    ChangeKind,
    Section,
    before_and_after,
    cut,
    request_line,
)
from conformance.core.cases import GRAPHQL_PATH, Case
from conformance.core.jsonvalue import ABSENT, NOT_JSON, Json, differences, shared_length, show
from conformance.core.messages import Request
from conformance.core.parsed_request import ParsedRequest

MOVES = "sends the request of {tools} to {1}, not {0}"
_MOVES_ROOT = "moves the API's root from {0} to {1} in {tools}"
RESPELLS_PATH = "writes some values into the path differently in {tools}"
_FIRST_SEGMENT = 3  # The path starts after `https:`, an empty segment and the host.


def _request_change_kind(template: str, *values: str) -> ChangeKind:
    return ChangeKind(Section.REQUESTS, template, values)


def request_changes(
    case: Case, old: Request, new: Request, example_params: Mapping[str, Json] | None
) -> list[Change]:
    """Lists the differences between two requests.

    `example_params` holds the params if all are the examples of the contract, or else None. Only
    then does a different path mean a different endpoint, and not just an odd value written differently.
    """
    one, other = ParsedRequest.of(old), ParsedRequest.of(new)
    changes = [moved] if (moved := _endpoint_change(one, other, example_params)) else []
    if any(map(changes_endpoint, changes)):
        return changes
    changes += _content_changes(case, one, other)
    if old.timeout_ms != new.timeout_ms:
        lines = before_and_after(show(old.timeout_ms), show(new.timeout_ms), "timeout_ms")
        changes.append(Change(_request_change_kind("asks for another timeout in {tools}"), lines))
    return changes


def changes_endpoint(change: Change) -> bool:
    """Whether the request goes elsewhere, in which case its params and replies are not worth comparing."""
    return change.kind.template in (MOVES, RESPELLS_PATH)


def _endpoint_change(
    old: ParsedRequest, new: ParsedRequest, example_params: Mapping[str, Json] | None
) -> Change | None:
    one, other = old.decoded_address, new.decoded_address
    lines = before_and_after(request_line(old), request_line(new))
    if one == other:
        kind = _request_change_kind("uses {1}, not {0}, in {tools}", old.method, new.method)
        return Change(kind, lines) if old.method != new.method else None
    start = shared_length(one, other)
    end = shared_length(one[start:][::-1], other[start:][::-1])
    heads = [segments[: len(segments) - end] for segments in (one, other)]
    if end and min(map(len, heads)) <= _FIRST_SEGMENT:
        return Change(_request_change_kind(_MOVES_ROOT, *map("/".join, heads)), lines)
    if example_params is None or "/".join(one) == "/".join(other):
        return Change(_request_change_kind(RESPELLS_PATH), lines)
    return Change(
        _request_change_kind(MOVES, *(_path_template(each, example_params) for each in (old, new))), lines
    )


def _path_template(request: ParsedRequest, params: Mapping[str, Json]) -> str:
    path = "/".join(["", *request.decoded_address[_FIRST_SEGMENT:], ""])
    for name, value in params.items():
        path = path.replace(f"/{value}/", f"/{{{name}}}/", 1)
    return f"{request.method} {path[:-1]}"


def _content_changes(case: Case, old: ParsedRequest, new: ParsedRequest) -> Iterator[Change]:
    urls = before_and_after(cut(old.url), cut(new.url))
    for kind, _ in _by_key("the query parameter", old.query, new.query):
        yield Change(kind, urls)
    if (old.query, old.decoded_address) == (new.query, new.decoded_address) and _escapes(old) != _escapes(
        new
    ):
        yield Change(_request_change_kind("percent-encodes other characters in {tools}"), urls)
    if old.text != new.text:
        yield from _body_changes(case, old, new)
    for kind, name in _by_key("the header", old.headers, new.headers):
        yield Change(kind, before_and_after(*(show(each.headers.get(name, ABSENT)) for each in (old, new))))


def _by_key(noun: str, old: Mapping[str, Json], new: Mapping[str, Json]) -> Iterator[tuple[ChangeKind, str]]:
    for key in {**old, **new}:
        if key not in old:
            yield _request_change_kind(f"sends {noun} {{0}} in {{tools}}", key), key
        elif key not in new:
            yield _request_change_kind(f"leaves out {noun} {{0}} in {{tools}}", key), key
        elif any(differences(old[key], new[key], "")):
            yield _request_change_kind(f"changes {noun} {{0}} in {{tools}}", key), key


def _escapes(request: ParsedRequest) -> list[str]:
    """Returns the percent-escapes of a URL. It ignores `+` for a space and `%7E` for `~`, as servers do."""
    escapes = re.findall("%[0-9A-F]{2}", f"{request.address}?{request.raw_query.replace('+', '%20')}".upper())
    return sorted(escape for escape in escapes if escape != "%7E")


def _body_changes(case: Case, old: ParsedRequest, new: ParsedRequest) -> Iterator[Change]:
    one, other = old.json, new.json
    whole = before_and_after(*(cut(each.text or "(no body)") for each in (old, new)))
    if not isinstance(one, dict) or not isinstance(other, dict):
        if NOT_JSON in (one, other) or any(differences(one, other, "")):
            yield Change(_request_change_kind("sends another body in {tools}"), whole)
    elif old.graphql is not None:
        if apart := _graphql_change(case, one, other):
            yield Change(
                _request_change_kind("sends another GraphQL operation in {tools}"), before_and_after(*apart)
            )
    else:
        for kind, key in _by_key("the body field", one, other):
            first = next(differences(one.get(key, ABSENT), other.get(key, ABSENT), f"body.{key}"))
            yield Change(kind, before_and_after(first.expected, first.actual, first.where))


def _graphql_change(case: Case, old: Json, new: Json) -> tuple[str, str, str] | None:
    """Returns the first difference between two GraphQL requests, or None if both match the contract."""
    from conformance.engine.compare_graphql import graphql_differences

    for exchange in case.exchanges:
        if exchange.request.path == GRAPHQL_PATH:
            one, other = (
                list(graphql_differences(case.api.graphql_schema, exchange.request.body, body, "operation"))
                for body in (old, new)
            )
            if not one and not other:
                return None
    spaced = [body | {"query": " ".join(str(body.get("query")).split())} for body in (old, new)]
    first = next(differences(spaced[0], spaced[1], "body"), None)
    return (first.expected, first.actual, first.where) if first else None
