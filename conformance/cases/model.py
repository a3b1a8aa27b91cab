"""A case: one call, the answers that it gets, and what must come of it."""

from enum import StrEnum

from msgspec import UNSET, Struct

from conformance.jsonvalue import Json
from conformance.messages import Answer, Kind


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


class Fault(Struct, frozen=True):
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


class ExpectedFailure(Struct, frozen=True):
    faults: tuple[Fault, ...]
    """Any one of them may give the kind and code."""
    message: str | None = None


class Case(Struct, frozen=True):
    id: str
    """`area/tool/name`."""
    tool: str | None
    params: str
    context: str | None
    exchanges: tuple[Exchange, ...]
    outcome: ExpectedSuccess | ExpectedFailure
    latitude: Latitude = Latitude.EXACT
    excuses: tuple[Fault, ...] = ()
    """Under SHOULD_REJECT, the faults that a rejection names."""
    acceptance: str | None = None
    """The requirement that rejecting this valid input breaks, where it is not the general one."""
    twin: "Case | None" = None
    """A valid call that differs in the rejected value alone. The rejection counts only if this passes."""

    @property
    def rejects(self) -> bool:
        return not self.exchanges and isinstance(self.outcome, ExpectedFailure)
