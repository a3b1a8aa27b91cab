"""The messages between a guest and its host. They are the line protocol's, with bodies as bytes."""

from collections.abc import Callable
from typing import Literal, TypedDict

Kind = Literal[
    "auth-required", "input", "output-too-large", "executor", "network-denied", "client", "operation-failed"
]


class HttpRequest(TypedDict):
    method: str
    url: str
    headers: dict[str, str]
    body: str | None
    timeout_ms: int


class HttpResponse(TypedDict):
    type: Literal["http_response"]
    status: int
    headers: dict[str, str]
    body: bytes


class HttpFailure(TypedDict):
    type: Literal["http_failure"]
    kind: Kind
    code: str | None
    message: str | None
    request_sent: bool


class Success(TypedDict):
    type: Literal["success"]
    output: str


class Failure(TypedDict):
    type: Literal["failure"]
    kind: Kind
    code: str
    message: str | None


Http = Callable[[HttpRequest], HttpResponse | HttpFailure]
Outcome = Success | Failure
