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
        self.free: Counter[str] = Counter()
        """It counts the differences that section 9 allows, by their kind."""
        self.shared = 0
        """It counts the inputs on which both guests depart from the contract in the same way."""
        self.of_new_guest: set[tuple[str, str]] = set()
        """The groups of the findings that only B shows, and that must therefore be replayed on B."""

    def findings(self, case: Case, seen: Sequence[Observation]) -> list[Finding]:
        first, second = found = [judge(case, each) for each in seen]
        if not first and not second:
            if allowed := _allowed_difference(case, *seen):
                self.free[allowed] += 1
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
        apart = findings_for(
            first[0].requirement,
            f"both, in different ways: {first[0].cause}",
            differences(_meaning(seen[0]), _meaning(seen[1]), "call"),
            "`expected` is A, and `actual` is B.",
        )
        self.shared += not apart
        return [replace(finding, params=first[0].params) for finding in apart]


def _allowed_difference(case: Case, first: Observation, second: Observation) -> str | None:
    """Names the way in which two right answers differ, if that is more than spelling."""
    one, other = first.outcome, second.outcome
    if (
        isinstance(one, Failure)
        and isinstance(other, Failure)
        and len(first.requests) == len(second.requests)
    ):
        if _word(one) != _word(other):
            return "which of two faults gives the code"
        return "the kind of a rejection" if one.kind != other.kind else None
    if type(one) is not type(other) or len(first.requests) != len(second.requests):
        return "only one accepts an input that either may reject"
    if case.latitude is Latitude.UNSPECIFIED and _meaning(first) != _meaning(second):
        return "the reading of an input that the contract leaves open"
    return None


def _word(failure: Failure) -> str:
    return (failure.code or "").partition(":")[0]


def _meaning(seen: Observation) -> Json:
    """The requests and the outcome of a call, in a form that hides how they were spelled."""
    outcome: Json
    match seen.outcome:
        case Success(output):
            outcome = {"output": _value(output)}
        case Failure(kind, _, message) as failure:
            outcome = {"kind": kind, "code": _word(failure), "message": message}
        case ImplementationFault() as fault:
            outcome = {"fault": fault.cause}
    return {"requests": [_request(ParsedRequest.of(each)) for each in seen.requests], "outcome": outcome}


def _request(request: ParsedRequest) -> Json:
    return {
        "method": request.method,
        "path": request.decoded_address,
        "query": sorted(map("=".join, request.pairs)),
        # A GraphQL document has many right spellings, and the judge has read each side's for its meaning.
        "body": _value(request.text) if request.graphql is None else None,
    }


def _value(text: str) -> Json:
    return text if (value := parse(text)) is NOT_JSON else value
