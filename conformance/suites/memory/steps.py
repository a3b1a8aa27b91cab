"""Builds the calls of a sequence. Each gets an answer that a guest may be tempted to remember."""

from functools import cache
from pathlib import Path

from msgspec.structs import replace

from conformance.contract import Contract, Field, Tool
from conformance.contract.fixtures import json_reply
from conformance.contract.model import Params
from conformance.core.documents import read_document
from conformance.core.jsonvalue import NOT_JSON, Json, dump, parse
from conformance.core.messages import Answer, HostFailure, Reply
from conformance.core.trial import Call

_FAR_AHEAD = "4102444800"
"""The start of the year 2100, in Unix time."""
_EXHAUSTED = {"x-ratelimit-limit": "5000", "x-ratelimit-remaining": "0", "x-ratelimit-reset": _FAR_AHEAD}
_CACHEABLE = {
    "cache-control": "private, max-age=60, s-maxage=60",
    "last-modified": "Mon, 02 Mar 2026 10:00:00 GMT",
}


def _error(status: int, message: str, headers: dict[str, str] | None = None) -> Reply:
    reply = json_reply({"message": message, "documentation_url": "https://docs.github.com/rest"}, status)
    return replace(reply, headers=reply.headers | (headers or {}))


FAILURES: dict[str, Answer] = {
    "401": _error(401, "Bad credentials"),
    "403": _error(403, "Resource not accessible by personal access token"),
    "403-rate-limit": _error(403, "API rate limit exceeded for user ID 1.", _EXHAUSTED),
    "429": _error(429, "You have exceeded a secondary rate limit.", {"retry-after": "3600"}),
    "404": _error(404, "Not Found"),
    "410": _error(410, "Gone"),
    "301": _error(301, "Moved Permanently", {"location": "https://api.github.com/repositories/1"}),
    "400": _error(400, "Unsupported 'X-GitHub-Api-Version' header value."),
    "422": _error(422, "Unprocessable Entity"),
    "503": _error(503, "Service Unavailable"),
    "not-utf-8": Reply(200, b'{"a":"\xe2\x82', malformed=True),
    "host-timeout": HostFailure("operation-failed", "github_api_timeout", request_sent=True),
    "host-auth-required": HostFailure("auth-required"),
    "host-output-too-large": HostFailure("output-too-large", request_sent=True),
}


def known_tools(contract: Contract) -> list[Tool]:
    """The tools in tools.yaml. Sequences across tools use only these, so a new tool changes none of them."""
    return [contract.tools[name] for name in _known_names() if name in contract.tools]


@cache
def _known_names() -> list[str]:
    return read_document(Path(__file__).with_name("tools.yaml"), list[str])


def succeeding(tool: Tool, params: Params, version: int = 0, *, last_of_quota: bool = False) -> Call:
    """Builds a call whose replies invite caching. Each version number gives replies with other content."""
    replies = [_reply_version(step.usual_reply, version) for step in tool.steps]
    if last_of_quota:
        replies = [replace(reply, headers=reply.headers | _EXHAUSTED) for reply in replies]
    return Call(tool.name, params, tuple(replies))


def failing(tool: Tool, params: Params, kind: str, *, from_the_start: bool = False) -> Call:
    """A call whose last request gets this kind of failure, or whose first one does."""
    return Call(tool.name, params, (*(() if from_the_start else tool.brief_replies[:-1]), FAILURES[kind]))


def another_value(field: Field) -> Json:
    """Returns a valid value other than the field's sample."""
    match field.type, field.sample:
        case "enum", _:
            return field.values[0]
        case "object", dict(sample):
            return {key: another_value(inner) for key, inner in field.fields.items() if key in sample}
        case "headers", dict(sample):
            return sample | {"X-GitHub-Delivery": "d-2"}
        case "any", dict(sample):
            return sample | {"other": "value"}
        case _, bool():
            return False
        case _, int(sample):
            return sample + 1
        case _, str(sample) if field.form != "date-time":
            return sample[:-1] + ("1" if sample.endswith("0") else "0")
        case _, list(sample):
            return sample[:1]
    return "2026-02-03T04:05:06Z" if field.form == "date-time" else field.sample


def _reply_version(reply: Reply, number: int) -> Reply:
    headers = reply.headers | _CACHEABLE | {"etag": f'W/"{number:032x}"'}
    return replace(reply, body=_edited(reply.body, number) if number else reply.body, headers=headers)


@cache
def _edited(body: bytes, number: int) -> bytes:
    if (value := parse(body)) is NOT_JSON:
        return body + (b"Attempt %d\n" % number if body else b"")
    return dump(_updated(value, number)).encode()


def _updated(value: Json, number: int, key: str = "") -> Json:
    """Returns the object as it might be a while later, with other commits, counts and words."""
    if isinstance(value, dict):
        return {name: _updated(item, number, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_updated(item, number) for item in value]
    if key.endswith("sha") and isinstance(value, str):
        return f"{number:02x}{value[2:]}"
    if key in ("title", "name", "message", "body", "id", "endCursor") and isinstance(value, str):
        return f"{value}{number}"
    if key in ("id", "total_count", "workflow_run_id") and type(value) is int:
        return value + number
    return value
