"""Reads each project's recordings into one format. Replies are decoded only when they are used."""

import ast
import base64
import gzip
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from urllib.parse import SplitResult, parse_qsl, urlsplit

import msgspec
from msgspec import Raw, Struct

from conformance.core.jsonvalue import Json
from conformance.core.messages import Reply
from conformance.suites.recordings.archives import members
from conformance.suites.recordings.pins import Pin

Headers = Iterable[tuple[str, str]]
Content = tuple[Headers, bytes]

# Stored lengths and encodings are often wrong, and no longer describe the decoded body.
_DROPPED_HEADERS = {"connection", "content-encoding", "content-length", "set-cookie", "transfer-encoding"}
# A record is ten lines, but some bodies have more: a scheme followed by a method starts the next.
_PYGITHUB_START = re.compile(r"\n(?=https?\n[A-Z]+\n)")


class Recording(Struct, frozen=True):
    source: str
    file: str
    index: int
    method: str
    url: SplitResult
    request_headers: str
    """The request's headers, as unparsed text."""
    request_body: str
    status: int
    content: Callable[[], Content]

    @property
    def name(self) -> str:
        return f"{self.source}.{self.file}.{self.index}"

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.url.query, keep_blank_values=True))

    def reply(self) -> Reply:
        headers, body = self.content()
        kept = {name.lower(): value for name, value in headers if name.lower() not in _DROPPED_HEADERS}
        return Reply(self.status, body, kept, "recorded", self.name)


def read_pygithub(source: str, pin: Pin) -> Iterator[Recording]:
    for file, data in members(pin, r"tests/ReplayData/(.+)\.txt"):
        text = data.decode().replace("\r\n", "\n").strip("\n")
        for index, record in enumerate(_PYGITHUB_START.split(text) if text else []):
            scheme, method, host, _, path, sent_headers, sent, status, *reply = record.split("\n", 9)
            url = urlsplit(f"{scheme}://{host}{path}")
            content = partial(_pygithub_content, *reply)
            yield Recording(source, file, index, method, url, sent_headers, sent, int(status), content)


def _pygithub_content(headers: str = "", body: str = "") -> Content:
    return dict(ast.literal_eval(headers or "[]")).items(), body.rstrip("\n").encode()


class _BetamaxRequest(Struct):
    method: str
    uri: str
    headers: Raw
    body: Json


class _BetamaxStatus(Struct):
    code: int


class _BetamaxResponse(Struct):
    headers: dict[str, str | list[str]]
    body: Raw
    status: _BetamaxStatus | None = None
    status_code: int = 0


class _BetamaxInteraction(Struct):
    request: _BetamaxRequest
    response: _BetamaxResponse


class _Cassette(Struct):
    http_interactions: list[_BetamaxInteraction]


def read_github3(source: str, pin: Pin) -> Iterator[Recording]:
    for file, data in members(pin, r"tests/cassettes/(.+)\.json"):
        for index, interaction in enumerate(msgspec.json.decode(data, type=_Cassette).http_interactions):
            request, response = interaction.request, interaction.response
            yield Recording(
                source,
                file,
                index,
                request.method,
                urlsplit(request.uri),
                bytes(request.headers).decode(),
                _betamax_body(request.body).decode(errors="replace"),  # some upload binary files
                response.status.code if response.status else response.status_code,
                partial(_betamax_content, response),
            )


def _betamax_content(response: _BetamaxResponse) -> Content:
    headers = [
        (name, value if isinstance(value, str) else ", ".join(value))
        for name, value in response.headers.items()
    ]
    return headers, _betamax_body(msgspec.json.decode(response.body))


def _betamax_body(body: dict[str, str] | str | None) -> bytes:
    if not isinstance(body, dict):
        return (body or "").encode()
    if not body.get("base64_string"):
        return body.get("string", "").encode()
    data = base64.b64decode(body["base64_string"])
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


class _NockRecord(Struct, rename={"raw_headers": "rawHeaders", "request_headers": "reqheaders"}):
    scope: str
    method: str
    path: str
    request_headers: Raw
    body: Json
    status: int
    raw_headers: list[str]
    response: Json


def read_octokit_fixtures(source: str, pin: Pin) -> Iterator[Recording]:
    for file, data in members(pin, r"scenarios/api\.github\.com/(.+)/raw-fixture\.json"):
        for index, record in enumerate(msgspec.json.decode(data, type=list[_NockRecord])):
            yield Recording(
                source,
                file,
                index,
                record.method.upper(),
                urlsplit(record.scope + record.path),
                bytes(record.request_headers).decode(),
                _nock_body(record.body).decode(),
                record.status,
                partial(_nock_content, record),
            )


def _nock_content(record: _NockRecord) -> Content:
    return zip(record.raw_headers[::2], record.raw_headers[1::2], strict=True), _nock_body(record.response)


def _nock_body(body: Json) -> bytes:
    """nock stores a JSON body parsed, and any other as a string."""
    return body.encode() if isinstance(body, str) else msgspec.json.encode(body)


READERS = {"pygithub": read_pygithub, "github3": read_github3, "octokit-fixtures": read_octokit_fixtures}


class WebhookEvent(Struct):
    name: str
    examples: list[Json]


def read_webhooks(pin: Pin) -> list[WebhookEvent]:
    [(_, data)] = members(pin, r"api\.github\.com/(index)\.json")
    return msgspec.json.decode(data, type=list[WebhookEvent])
