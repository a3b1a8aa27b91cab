"""Defines a case: one tool call, the answers that its requests get, and what the call must do."""

import re
from enum import StrEnum
from urllib.parse import urlsplit

from msgspec import UNSET, Struct

from conformance.core.jsonvalue import Json
from conformance.core.messages import Answer, Kind, Reply

GRAPHQL_PATH = "/graphql"
CREDENTIAL_HEADER = re.compile(r"authorization|cookie|token|api-?key|secret|password")
REPLY_CHANGING_HEADER = re.compile(
    r"range|if-.*|prefer|expect|upgrade|time-zone|graphql-features|x-github-.*|content-(encoding|range)"
    r"|(x-)?forwarded.*|x-(http-method|original-url|rewrite-url)"
)
REROUTING_HEADERS = ("host", "x-http-method-override", "x-method-override")
"""These headers could give a request another destination or method than it states."""


class Api(Struct, frozen=True):
    """The settings that all requests of a contract share."""

    root: str
    headers: dict[str, str]
    """The headers that every request must have, with their names in lower case."""
    extra_headers: tuple[str, ...]
    """The names of further headers that a request may have."""
    graphql_schema: str
    code_prefix: str
    """The prefix of the error codes that stand for a failed request, such as `github_api_`."""
    unknown_tool_code: str

    def __hash__(self) -> int:
        """An API is a key of caches, and its headers cannot be hashed."""
        return hash(self.root)

    @property
    def host(self) -> str:
        """The API's host name, with the port if the root names one."""
        return urlsplit(self.root).netloc

    @property
    def origin(self) -> str:
        return f"{urlsplit(self.root).scheme}://{self.host}"

    def url_of(self, path: str) -> str:
        if path == GRAPHQL_PATH and self.root.endswith("/api/v3"):
            return self.root.removesuffix("/v3") + path
        return self.root + path


class Latitude(StrEnum):
    """How far contract section 9 lets an implementation depart from a case whose input is accepted."""

    EXACT = "exact"
    MAY_REJECT = "may-reject"
    """Only the schema or git forbids the input.

    The guest may do as expected, or reject it with no request.
    """
    SHOULD_REJECT = "should-reject"
    """The input is over a limit in bytes but not in characters. A guest that accepts it gets a warning."""
    UNSPECIFIED = "unspecified"
    """The contract does not say what to send. The guest must reject the input or keep to the endpoint."""


class ExpectedRequest(Struct, frozen=True):
    method: str
    path: str
    """The path is percent-encoded, as it is sent."""
    query: dict[str, str] = {}
    """The names and values of the query are decoded."""
    body: Json = UNSET


class Exchange(Struct, frozen=True):
    request: ExpectedRequest
    answer: Answer


class ExpectedError(Struct, frozen=True):
    """One reason for a call to fail."""

    requirement: str
    code: str
    """The error code. One that ends in `: ` is a prefix, which any detail may follow."""
    kinds: tuple[Kind, ...]
    """The accepted kinds: the contract's own first, then any that its section 9 also allows."""


class ExpectedSuccess(Struct, frozen=True):
    output: str
    """The expected text. It is compared as a value if it is JSON, and otherwise character by character."""
    requirement: str
    max_bytes: int | None = None
    parts: dict[str, str] = {}
    """Maps a place in the output to the requirement that a difference there breaks."""


class ExpectedFailure(Struct, frozen=True):
    errors: tuple[ExpectedError, ...]
    """The call may fail with the kind and code of any one of these errors."""
    message: str | None = None
    may_succeed: bool = False
    """Whether a success is right too, since GitHub's description allows the reply that the contract fails."""


class Case(Struct, frozen=True):
    """One tool call with its expected requests and outcome. Each request comes with its mock answer."""

    id: str
    """The id has the form `area/tool/name`."""
    tool: str | None
    params: str
    context: str | None
    exchanges: tuple[Exchange, ...]
    outcome: ExpectedSuccess | ExpectedFailure
    api: Api
    latitude: Latitude = Latitude.EXACT
    over_in_bytes: tuple[ExpectedError, ...] = ()
    """The errors that a rejection may report when the latitude is SHOULD_REJECT."""
    acceptance: str | None = None
    """The requirement that a guest breaks by rejecting this valid input, if it is not the general one."""
    twin: "Case | None" = None
    """A control: a valid call that differs only in the bad value. The rejection counts only if it passes."""
    spare_answers: tuple[Answer, ...] = ()
    """Answers for a guest that sends requests for an invalid input, to see whether it rejects it later."""
    before: tuple["Case", ...] = ()
    """The earlier calls of a case that has several steps. This call is the last step."""

    @property
    def answers(self) -> tuple[Answer, ...]:
        """The answers to the call's requests, in order."""
        return tuple([exchange.answer for exchange in self.exchanges]) or self.spare_answers

    @property
    def size(self) -> int:
        """The length of the params and of the replies' bodies together."""
        return len(self.params) + sum([len(each.body) for each in self.answers if isinstance(each, Reply)])

    @property
    def rejects(self) -> bool:
        """Whether the call must fail before it makes any request."""
        return not self.exchanges and isinstance(self.outcome, ExpectedFailure)
