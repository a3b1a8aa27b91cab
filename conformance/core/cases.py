"""A case: one call, the answers that it gets, and what must come of it."""

import re
from enum import StrEnum
from urllib.parse import urlsplit

from msgspec import UNSET, Struct

from conformance.core.jsonvalue import Json
from conformance.core.messages import Answer, Kind

GRAPHQL_PATH = "/graphql"
CREDENTIAL_HEADER = re.compile(r"authorization|cookie|token|api-?key|secret|password")
REPLY_CHANGING_HEADER = re.compile(
    r"range|if-.*|prefer|expect|upgrade|time-zone|graphql-features|x-github-.*|content-(encoding|range)"
    r"|(x-)?forwarded.*|x-(http-method|original-url|rewrite-url)"
)
REROUTING_HEADERS = ("host", "x-http-method-override", "x-method-override")
"""These would send a request somewhere else, or as something else, than its URL and method say."""


class Api(Struct, frozen=True):
    """What holds for every request of a contract."""

    root: str
    headers: dict[str, str]
    """Names are in lower case."""
    extra_headers: tuple[str, ...]
    """Those that a request may have besides."""
    graphql_schema: str
    code_prefix: str
    """How the code starts of a failure that an answer caused."""
    unknown_tool_code: str

    @property
    def host(self) -> str:
        """With the port, if there is one."""
        return urlsplit(self.root).netloc

    @property
    def origin(self) -> str:
        return f"{urlsplit(self.root).scheme}://{self.host}"

    def url_of(self, path: str) -> str:
        if path == GRAPHQL_PATH and self.root.endswith("/api/v3"):
            return self.root.removesuffix("/v3") + path
        return self.root + path


class Latitude(StrEnum):
    """How far section 9 lets an implementation depart from a case that accepts its input."""

    EXACT = "exact"
    MAY_REJECT = "may-reject"
    """Only the schema or git forbids the input: do as expected, or reject it with no request."""
    SHOULD_REJECT = "should-reject"
    """Over a limit in bytes alone: reject it, or do as expected and get a warning."""
    UNSPECIFIED = "unspecified"
    """An array or one-key object stands for an object or an enum: reject it, or stay on the endpoint."""


class ExpectedRequest(Struct, frozen=True):
    method: str
    path: str
    """Percent-encoded, as it is sent."""
    query: dict[str, str] = {}
    """Decoded."""
    body: Json = UNSET


class Exchange(Struct, frozen=True):
    request: ExpectedRequest
    answer: Answer


class ExpectedError(Struct, frozen=True):
    """One reason for a call to fail."""

    requirement: str
    code: str
    """A final `: ` means that a free detail follows."""
    kinds: tuple[Kind, ...]
    """The contract's kind first, then any that section 9 also allows."""


class ExpectedSuccess(Struct, frozen=True):
    output: str
    """A JSON text, compared as a value; a text that is not JSON is compared as it is."""
    requirement: str
    max_bytes: int | None = None
    parts: dict[str, str] = {}
    """Places in the output that have a requirement of their own."""


class ExpectedFailure(Struct, frozen=True):
    errors: tuple[ExpectedError, ...]
    """Any one of them may give the kind and code."""
    message: str | None = None
    may_succeed: bool = False
    """The contract fails a reply that GitHub's description allows, so a success is right too."""


class Case(Struct, frozen=True):
    id: str
    """`area/tool/name`."""
    tool: str | None
    params: str
    context: str | None
    exchanges: tuple[Exchange, ...]
    outcome: ExpectedSuccess | ExpectedFailure
    api: Api
    latitude: Latitude = Latitude.EXACT
    over_in_bytes: tuple[ExpectedError, ...] = ()
    """Under SHOULD_REJECT, the errors that a rejection names."""
    acceptance: str | None = None
    """The requirement that rejecting this valid input breaks, where it is not the general one."""
    twin: "Case | None" = None
    """A valid call that differs in the rejected value alone. The rejection counts only if this passes."""
    spare_answers: tuple[Answer, ...] = ()
    """For a guest that wrongly goes on with a rejected input. They show whether it rejects it later."""
    before: tuple["Case", ...] = ()
    """In a case of several steps, this is the last, and these come first."""

    @property
    def answers(self) -> tuple[Answer, ...]:
        """What the call's requests get, in order."""
        return tuple(exchange.answer for exchange in self.exchanges) or self.spare_answers

    @property
    def rejects(self) -> bool:
        return not self.exchanges and isinstance(self.outcome, ExpectedFailure)
