"""The messages that pass between the harness and an implementation, whatever the transport."""

from collections.abc import Callable
from typing import Literal, get_args

from msgspec import Struct

Kind = Literal[
    "auth-required", "input", "output-too-large", "executor", "network-denied", "client", "operation-failed"
]
KINDS: tuple[Kind, ...] = get_args(Kind)
STATUSES_WITHOUT_BODY = (204, 205, 304)

# Where a reply comes from: GitHub sent it (recorded), it was written for this suite (authored), or a property
# test made it (generated).
Provenance = Literal["recorded", "authored", "generated"]


class Request(Struct, frozen=True):
    """An HTTP request exactly as the implementation built it."""

    method: str
    url: str
    headers: dict[str, str] = {}
    body: str | None = None
    timeout_ms: int | None = None


class Reply(Struct, frozen=True):
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = {}
    provenance: Provenance = "authored"
    source: str = ""
    """Where a recording comes from, or which fixture this is."""
    malformed: bool = False
    """Whether the reply is meant to be one that GitHub's API description does not allow."""


class HostFailure(Struct, frozen=True):
    """The host could not complete a request."""

    kind: Kind
    code: str | None = None
    message: str | None = None
    request_sent: bool = False


NOT_FOUND = Reply(404, b'{"message":"Not Found"}')
"""The reply to a request for which a case has no answer."""


class Success(Struct, frozen=True):
    output: str


class Failure(Struct, frozen=True):
    kind: Kind
    code: str | None = None
    message: str | None = None


class Description(Struct, frozen=True):
    schema: str
    description: str


Answer = Reply | HostFailure
"""What a guest gets for a request: an HTTP reply, or the host's report that it got none."""
Outcome = Success | Failure
"""How a tool call ends."""
Provider = Callable[[Request], Answer]
"""Answers a guest's request. It raises ImplementationFault to end a call that will not stop asking."""
