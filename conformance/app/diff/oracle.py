"""The oracle of `diff`. Where two guests differ, the contract says which is wrong, or that neither is."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from conformance.core.cases import Case, Latitude
from conformance.core.errors import ImplementationFault
from conformance.core.findings import Finding, findings_for
from conformance.core.jsonvalue import NOT_JSON, Json, differences, parse
from conformance.core.messages import Failure, Success
from conformance.core.parsed_request import ParsedRequest
from conformance.engine.judge import Observation, judge

SIDES = ("A", "B")


class GuestOracle:
    def __init__(self) -> None:
        self.allowed_differences: Counter[str] = Counter()
        """Counts the differences that section 9 of the contract allows, by their kind."""
        self.shared_departures = 0
        """Counts the inputs on which both guests depart from the contract in the same way."""
        self.of_new_guest: set[tuple[str, str]] = set()
        """The groups of the findings that only B shows, and that must therefore be replayed on B."""

    def findings(self, case: Case, seen: Sequence[Observation]) -> list[Finding]:
        first, second = found = [judge(case, each) for each in seen]
        if not first and not second:
            if allowed := _allowed_difference(case, *seen):
                self.allowed_differences[allowed] += 1
            return []
        causes = [{finding.group for finding in findings} for findings in found]
        of_old, of_new = (
            [
                replace(each, cause=f"{side} alone: {each.cause}")
                for each in findings
                if each.group not in others
            ]
            for side, findings, others in zip(SIDES, found, causes[::-1], strict=True)
        )
        self.of_new_guest.update(finding.group for finding in of_new)
        if of_old or of_new:
            return of_old + of_new
        disagreements = findings_for(
            first[0].requirement,
            f"both, in different ways: {first[0].cause}",
            differences(_normalized_call(seen[0]), _normalized_call(seen[1]), "call"),
            "`expected` is A, and `actual` is B.",
        )
        self.shared_departures += not disagreements
        return [replace(finding, params=first[0].params) for finding in disagreements]


def _allowed_difference(case: Case, first: Observation, second: Observation) -> str | None:
    """Names the way in which two correct results differ, unless they differ only in formatting."""
    one, other = first.outcome, second.outcome
    if (
        isinstance(one, Failure)
        and isinstance(other, Failure)
        and len(first.requests) == len(second.requests)
    ):
        if _short_code(one) != _short_code(other):
            return "which of two faults gives the code"
        return "the kind of a rejection" if one.kind != other.kind else None
    if type(one) is not type(other) or len(first.requests) != len(second.requests):
        return "only one accepts an input that either may reject"
    if case.latitude is Latitude.UNSPECIFIED and _normalized_call(first) != _normalized_call(second):
        return "the reading of an input that the contract leaves open"
    return None


def _short_code(failure: Failure) -> str:
    return (failure.code or "").partition(":")[0]


def _normalized_call(seen: Observation) -> Json:
    """Returns the requests and the outcome of a call in a form that ignores their formatting."""
    outcome: Json
    match seen.outcome:
        case Success(output):
            outcome = {"output": _json_or_text(output)}
        case Failure(kind, _, message) as failure:
            outcome = {"kind": kind, "code": _short_code(failure), "message": message}
        case ImplementationFault() as fault:
            outcome = {"fault": fault.cause}
    return {
        "requests": [_normalized_request(ParsedRequest.of(each)) for each in seen.requests],
        "outcome": outcome,
    }


def _normalized_request(request: ParsedRequest) -> Json:
    return {
        "method": request.method,
        "path": request.decoded_address,
        "query": sorted(map("=".join, request.pairs)),
        # A GraphQL document can be written in many correct ways, and the judge has already checked each
        # side's.
        "body": _json_or_text(request.text) if request.graphql is None else None,
    }


def _json_or_text(text: str) -> Json:
    return text if (value := parse(text)) is NOT_JSON else value
