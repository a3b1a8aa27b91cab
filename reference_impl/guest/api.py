"""Builds requests and reads replies (contract sections 3 and 4)."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import msgspec

from reference_impl.guest import jsontext
from reference_impl.guest.failures import CODE_OF_HOST_KIND, REQUEST_FAILED, CallFailed
from reference_impl.guest.messages import Http, HttpRequest
from reference_impl.guest.rules import WHITESPACE
from reference_impl.guest.shapes import Args

API_ROOT = "https://api.github.com"
TIMEOUT_MS = 10_000
HEADERS = {
    "Accept": "application/vnd.github+json",
    "Content-Type": "application/json",
    "X-GitHub-Api-Version": "2026-03-10",
    "User-Agent": "IronClaw-GitHub-Reborn-WASM",
}
INVALID_JSON = "github_api_invalid_json"
INVALID_UTF8 = "github_api_invalid_utf8"
MAX_MESSAGE_CHARACTERS = 512

_ESCAPED_RUN = re.compile(r"[^A-Za-z0-9_.-]+")
_PLACEHOLDER = re.compile(r"\{(\+?)(\w+)\}([^{]*)")
_QUERY_NAMES = {"limit": "per_page", "query": "q"}


def escape(value: Any) -> str:
    spelled = value if isinstance(value, str) else jsontext.encode(value)
    return _ESCAPED_RUN.sub(_percent_encoded, spelled)


def _percent_encoded(run: re.Match[str]) -> str:
    return "%" + run[0].encode().hex("%").upper()


def expand(template: str, args: Args) -> tuple[str, Args]:
    """Fills in a path template, and returns the path and the arguments that it did not use.

    As in URI templates, `{+name}` keeps its slashes.
    """
    unused = dict(args)
    path, placeholders = _parsed(template)
    for keeps_slashes, name, following in placeholders:
        value = unused.pop(name)
        path += ("/".join(map(escape, value.split("/"))) if keeps_slashes else escape(value)) + following
    return path, unused


@cache
def _parsed(template: str) -> tuple[str, list[tuple[str, str, str]]]:
    """Splits a template into its start, and each placeholder's `+`, name and following text."""
    return template.partition("{")[0], _PLACEHOLDER.findall(template)


def query_string(args: Args) -> str:
    pairs = "&".join([f"{_QUERY_NAMES.get(name, name)}={escape(value)}" for name, value in args.items()])
    return pairs and f"?{pairs}"


def as_text(body: bytes) -> str:
    try:
        return body.decode()
    except UnicodeDecodeError as error:
        raise CallFailed(INVALID_UTF8) from error


def exchange(http: Http, method: str, target: str, body: str | None) -> bytes:
    """Sends a request and returns the body of its 2xx reply. Any other result fails the call."""
    request: HttpRequest = {
        "method": method,
        "url": API_ROOT + target,
        "headers": dict(HEADERS),
        "body": body,
        "timeout_ms": TIMEOUT_MS,
    }
    reply = http(request)
    if reply["type"] == "http_failure":
        raise CallFailed(CODE_OF_HOST_KIND.get(reply["kind"]) or reply["code"] or REQUEST_FAILED)
    if not 200 <= reply["status"] < 300:
        raise _status_failure(reply["status"], reply["body"])
    return reply["body"] or msgspec.json.encode({"status": reply["status"]})


def has_errors(document: Any) -> bool:
    errors = jsontext.find(document, "errors")
    return isinstance(errors, list) and errors != []


def _status_failure(status: int, body: bytes) -> CallFailed:
    code = f"github_api_error_status_{status}"
    try:
        document = msgspec.json.decode(body)
    except jsontext.NOT_JSON:
        return CallFailed(code)
    message = jsontext.find(document, "message")
    if isinstance(message, str):
        if status == 401:
            return CallFailed(code, message.strip(WHITESPACE)[:MAX_MESSAGE_CHARACTERS] or None)
        if status == 422 and message.lower() == "validation failed" and has_errors(document):
            return CallFailed(f"{code}_validation")
    return CallFailed(code)


class Rest(msgspec.Struct, frozen=True):
    """A REST endpoint. Arguments not used in the path go into the query of a GET, else into the body."""

    method: str
    path: str
    output: Callable[[bytes], str] = as_text
    bodiless: bool = False

    def __call__(self, http: Http, args: Args) -> str:
        path, unused = expand(self.path, args)
        if self.method == "GET" or self.bodiless:
            return self.output(exchange(http, self.method, path + query_string(unused), None))
        return self.output(exchange(http, self.method, path, jsontext.encode(unused)))


class Either(msgspec.Struct, frozen=True):
    """Calls one of two endpoints, depending on whether `argument` is given."""

    argument: str
    given: Rest
    absent: Rest

    def __call__(self, http: Http, args: Args) -> str:
        return (self.given if self.argument in args else self.absent)(http, args)


_GRAPHQL = Rest("POST", "/graphql")


class GraphQL(msgspec.Struct, frozen=True):
    """A GraphQL operation whose variables have the names of the tool's parameters."""

    document: str

    def __call__(self, http: Http, args: Args) -> str:
        output = _GRAPHQL(http, {"query": self.document, "variables": args})
        reply = jsontext.decode_reply(output, INVALID_JSON)
        if has_errors(reply):
            raise CallFailed(f"github_graphql_errors: {jsontext.encode(reply['errors'])}")
        return output
