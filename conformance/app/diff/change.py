"""Describes a change, which is one way in which a new guest differs from an old one.

A change does not say which of the two is right. The oracle decides that.
"""

from enum import Enum
from typing import NamedTuple

from conformance.core.errors import ImplementationFault
from conformance.core.jsonvalue import show
from conformance.core.messages import Failure, Success
from conformance.core.parsed_request import ParsedRequest
from conformance.engine.judge import Observation

SHOWN_CHARACTERS = 240

Lines = tuple[tuple[str, str], ...]
"""The lines of an example, each with its label."""


class Section(Enum):
    """The sections of the release notes, in their order."""

    TOOLS = "Tools"
    PARAMS = "Params"
    REQUESTS = "Requests"
    OUTPUTS = "Outputs"
    INPUTS = "Accepted input"
    ERRORS = "Errors"
    SCHEMAS = "Schemas and descriptions"


class ChangeKind(NamedTuple):
    """The identity of a change. All changes of one kind make one entry of the release notes."""

    section: Section
    template: str
    """The entry's headline, with placeholders for `{tools}`, `{names}` and each of `values`."""
    values: tuple[str, ...] = ()
    label: str = ""
    """The words that introduce the names if the template has no placeholder for them."""
    distinguished_by: frozenset[str] = frozenset()
    """Tells apart changes that read alike, such as rejections under two rules with one error code."""


class Change(NamedTuple):
    kind: ChangeKind
    example: Lines
    names: tuple[str, ...] = ()
    """The fields, params or error codes that the change affects."""


def before_and_after(before: str, after: str, at: str = "") -> Lines:
    return (*([("at", cut(at))] if at else []), ("before", before), ("after", after))


def cut(text: str) -> str:
    if len(text) <= SHOWN_CHARACTERS:
        return text
    return f"{text[: SHOWN_CHARACTERS - 40]}…{text[-20:]} ({len(text):,} characters)"


def request_line(request: ParsedRequest) -> str:
    return f"{request.method} {cut(request.url)} {cut(request.text)}".rstrip()


def outcome_line(seen: Observation) -> str:
    match seen.outcome:
        case Success(output):
            return f"returns {cut(output)}"
        case Failure(kind, code, message):
            said = "" if message is None else f", message {show(message)}"
            return f"fails with {cut(code or 'no code')} (kind {kind}{said})"
        case ImplementationFault() as fault:
            return f"no outcome: {fault.cause}"


def behaviour_line(seen: Observation) -> str:
    """Shows the requests that a guest sent or, if it sent none, how its call ended."""
    if not seen.requests or isinstance(seen.outcome, ImplementationFault):
        return outcome_line(seen)
    more = len(seen.requests) - 2
    lines = [request_line(ParsedRequest.of(request)) for request in seen.requests[:2]]
    return ", then ".join([*lines, *([f"{more} more"] if more > 0 else [])])


def works(seen: Observation) -> bool:
    """Whether the guest accepted the call and finished it. If neither guest does, nothing was compared."""
    return accepts(seen) and not has_no_outcome(seen)


def has_no_outcome(seen: Observation) -> bool:
    return isinstance(seen.outcome, ImplementationFault)


def accepts(seen: Observation) -> bool:
    """Whether the params passed the guest's validation, as a request or a success shows."""
    return bool(seen.requests) or isinstance(seen.outcome, Success)
