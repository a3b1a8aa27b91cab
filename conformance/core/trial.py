"""Defines a trial: a sequence of tool calls as plain data, which can be varied and shrunk."""

from collections.abc import Callable
from typing import Self

import msgspec
from msgspec import Struct

from conformance.core.findings import Finding
from conformance.core.jsonvalue import NOT_JSON, Json, parse
from conformance.core.messages import Answer, Provenance, Reply


class ScriptedReply(Struct, frozen=True):
    """An HTTP reply whose body is still a value."""

    body: Json = b""
    """Bytes and text are sent as they are, and any other value is sent as JSON."""
    status: int = 200
    headers: dict[str, str] = {}
    provenance: Provenance = "authored"
    malformed: bool = False
    """Whether the reply is meant to be one that the API's description does not allow."""

    @classmethod
    def of(cls, reply: Reply) -> Self:
        """Parses the body of an encoded reply, so that it can be varied."""
        value = parse(reply.body)
        body = reply.body if value is NOT_JSON or isinstance(value, str) else value
        return cls(body, reply.status, reply.headers, reply.provenance, reply.malformed)

    def encoded(self) -> Reply:
        body = self.body.encode() if isinstance(self.body, str) else self.body
        sent = body if isinstance(body, bytes) else msgspec.json.encode(body)
        return Reply(self.status, sent, self.headers, self.provenance, malformed=self.malformed)


class Call(Struct, frozen=True):
    """One call of a tool. Its values are shared between calls, so they are never changed in place."""

    tool: str
    params: dict[str, Json]
    replies: tuple[ScriptedReply | Answer, ...] = ()
    """The answers to the call's requests, in order. Only a ScriptedReply can be shrunk."""
    plain: "Call | None" = None
    """The ordinary call that this one varies. Shrinking moves towards it, and then on to its own `plain`."""

    def answers(self) -> list[Answer]:
        return [each.encoded() if isinstance(each, ScriptedReply) else each for each in self.replies]


Trial = tuple[Call, ...]
"""Calls that one running implementation gets in order. Most trials have a single call."""

Oracle = Callable[[Trial], list[Finding]]
"""Runs a trial and says what was wrong. It raises NotApplicable for a trial that it cannot judge."""
