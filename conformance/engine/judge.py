"""Compares what an implementation did with what a case expects, by section 9 of the contract."""

from collections.abc import Iterator
from itertools import chain
from urllib.parse import urlencode

from msgspec import Struct
from msgspec.structs import replace

from conformance.contract.requirements import guest as req
from conformance.core.cases import Case, ExpectedError, ExpectedFailure, ExpectedSuccess, Latitude
from conformance.core.errors import ImplementationFault, OwnConnection
from conformance.core.escape import visible
from conformance.core.findings import Finding, findings_for
from conformance.core.jsonvalue import ABSENT, NOT_JSON, Difference, differ, differences, parse
from conformance.core.messages import Failure, HostFailure, Outcome, Request, Success
from conformance.core.parsed_request import ParsedRequest
from conformance.engine.case_requirements import message_requirement
from conformance.engine.compare_requests import compare_endpoint, compare_request

SHOWN_PARAMS = 600
SHOWN_BODY = 300
NOT_IMPLEMENTED = "does not implement the tool"
TWIN_REFUSED = "The rejection does not count"


class Observation(Struct, frozen=True):
    """What an implementation did in one call: the requests that it sent, and how the call ended."""

    requests: list[Request]
    outcome: Outcome | ImplementationFault


def judge(case: Case, seen: Observation) -> list[Finding]:
    if not (findings := _findings(case, seen.requests, seen.outcome)):
        return []
    params = case.params
    if len(params) > SHOWN_PARAMS:
        params = f"{params[: SHOWN_PARAMS - 100]}…{params[-60:]} ({len(params):,} characters)"
    return [replace(finding, params=params) for finding in findings]


def findings_of_fault(fault: ImplementationFault) -> list[Finding]:
    """Turns a fault that happened outside a case into findings."""
    if not isinstance(fault, OwnConnection):
        return [Finding(req.ANSWERS, fault.cause, detail=fault.detail, log=fault.log)]
    crash = findings_of_fault(fault.outcome) if isinstance(fault.outcome, ImplementationFault) else []
    return [Finding(req.NO_CONNECTION, fault.cause, detail=fault.detail), *crash]


def _findings(case: Case, requests: list[Request], outcome: Outcome | ImplementationFault) -> list[Finding]:
    if isinstance(outcome, OwnConnection):
        # The call is judged as well, so that a connection listed as a known failure hides nothing else.
        call_findings = _findings(case, requests, outcome.outcome) if outcome.outcome else []
        return [findings_of_fault(outcome)[0], *call_findings]
    if isinstance(outcome, ImplementationFault):
        detail = "\n".join(filter(None, [outcome.detail, _last_answer(case, requests)]))
        crash = Finding(req.ANSWERS, outcome.cause, detail=detail, log=outcome.log)
        if not (case.rejects and requests):
            return [crash]
        # The request gets its own finding, so that listing the crash as a known failure does not hide it.
        sent = Difference("requests", "none", _request_line(requests[0]))
        return [crash, Finding(req.NO_REQUEST, "makes a request with an input that it must reject", (sent,))]
    if (
        case.tool
        and not requests
        and isinstance(outcome, Failure)
        and outcome.code == case.api.unknown_tool_code
    ):
        return [
            Finding(
                req.ACCEPTS,
                NOT_IMPLEMENTED,
                (differ("outcome", f"a result of {case.tool}", _outcome_summary(outcome)),),
            )
        ]
    if not case.exchanges and isinstance(case.outcome, ExpectedFailure):
        return _judge_invalid_input(case, case.outcome, requests, outcome)
    if isinstance(outcome, Failure) and not requests:
        return _judge_unexpected_rejection(case, outcome)
    if case.latitude is Latitude.UNSPECIFIED:
        return _judge_endpoints(case, requests, outcome)
    findings = _judge_acceptance(case, requests, outcome)
    if case.latitude is Latitude.SHOULD_REJECT:
        findings.append(Finding(req.BYTE_LIMITS, "accepts a value that is over a limit in bytes"))
    return findings


def _judge_invalid_input(
    case: Case, expected: ExpectedFailure, requests: list[Request], outcome: Outcome
) -> list[Finding]:
    if not requests and isinstance(outcome, Failure):
        return _judge_failure(case, expected, outcome)
    shown = differ("outcome", f"failure {expected.errors[0].code}", _outcome_summary(outcome))
    sent = [Difference("requests", "none", _request_line(request)) for request in requests[:1]]
    if isinstance(outcome, Failure) and _is_own_rejection(case, expected, outcome):
        return [Finding(req.NO_REQUEST, "makes a request before it rejects the input", tuple(sent))]
    return [Finding(expected.errors[0].requirement, "accepts an input that it must reject", (*sent, shown))]


def _is_own_rejection(case: Case, expected: ExpectedFailure, outcome: Failure) -> bool:
    """Whether the guest itself rejected the input, and did not just fail on the 404 for its request."""
    return not (outcome.code or "").startswith(case.api.code_prefix) and any(
        outcome.kind in error.kinds for error in expected.errors
    )


def _judge_unexpected_rejection(case: Case, outcome: Failure) -> list[Finding]:
    """Judges a guest that rejected an input for which the case expects a request or a success."""
    if case.latitude is Latitude.SHOULD_REJECT:
        return _judge_failure(replace(case, exchanges=()), ExpectedFailure(case.over_in_bytes), outcome)
    if case.latitude is not Latitude.EXACT and outcome.kind in ("input", "operation-failed"):
        return []
    shown = differ("outcome", "accepted", _outcome_summary(outcome))
    return [Finding(case.acceptance or req.ACCEPTS, "rejects a valid input", (shown,))]


def _judge_endpoints(case: Case, requests: list[Request], outcome: Outcome) -> list[Finding]:
    """Judges an input whose meaning the contract leaves open. Only the methods and paths are checked."""
    if len(requests) > len(case.exchanges):
        return [_request_count_finding(case, requests, outcome)]
    pairs = zip(case.exchanges, map(ParsedRequest.of, requests), strict=False)
    return [
        finding for exchange, sent in pairs for finding in compare_endpoint(case.api, exchange.request, sent)
    ]


def _judge_acceptance(case: Case, requests: list[Request], outcome: Outcome) -> list[Finding]:
    findings = []
    for number, (exchange, sent) in enumerate(zip(case.exchanges, requests, strict=False), 1):
        findings += compare_request(
            case.api, exchange.request, sent, "request" if number == 1 else f"request {number}"
        )
    if len(requests) != len(case.exchanges):
        # The outcome then follows from other replies than the case's, and would only repeat this finding.
        return [*findings, _request_count_finding(case, requests, outcome)]
    if isinstance(case.outcome, ExpectedSuccess):
        outcome_findings = _judge_success(case.outcome, outcome)
    else:
        outcome_findings = _judge_failure(case, case.outcome, outcome)
    for each in outcome_findings:
        findings.append(replace(each, detail=f"{each.detail}\n{_last_answer(case, requests)}".strip()))
    return findings


def _last_answer(case: Case, requests: list[Request]) -> str:
    """Describes the last reply or host failure that the guest got, from which its outcome follows."""
    if not (number := min(len(requests), len(case.exchanges))):
        return ""
    answer, opening = case.exchanges[number - 1].answer, f"{_request_line(requests[number - 1])} got"
    if isinstance(answer, HostFailure):
        return f"{opening} the host's failure {answer.kind}{f', {answer.code}' if answer.code else ''}"
    headers = ", ".join(f"{name}: {value}" for name, value in answer.headers.items())
    body = answer.body[:SHOWN_BODY].decode(errors="backslashreplace")
    rest = f"… ({len(answer.body):,} bytes)" if len(answer.body) > SHOWN_BODY else ""
    return f"{opening} {answer.status} [{headers}]\n{visible(body) or '(no body)'}{rest}"


def _request_count_finding(case: Case, requests: list[Request], outcome: Outcome) -> Finding:
    wanted = len(case.exchanges)
    if len(requests) > wanted:
        first = Difference(f"request {wanted + 1}", "none", _request_line(requests[wanted]))
    else:
        missing = case.exchanges[len(requests)].request
        query = f"?{urlencode(missing.query)}" if missing.query else ""
        line = _request_line(Request(missing.method, case.api.url_of(missing.path) + query))
        first = Difference(f"request {len(requests) + 1}", line, "none")
    ending = (
        "success" if isinstance(case.outcome, ExpectedSuccess) else f"failure {case.outcome.errors[0].code}"
    )
    shown: tuple[Difference, ...] = differ("number of requests", wanted, len(requests)), first
    if ending != _outcome_summary(outcome):
        shown += (differ("outcome", ending, _outcome_summary(outcome)),)
    cause = "makes too many requests" if len(requests) > wanted else "makes too few requests"
    # These two requirements say when to stop sending requests, so they name the error better.
    about = case.outcome.errors[0].requirement if isinstance(case.outcome, ExpectedFailure) else None
    requirement = about if about in (req.SOURCE_LOOKUP, req.ISSUE_SCAN) else None
    return Finding(requirement or req.REQUEST_SEQUENCE, cause, shown, _last_answer(case, requests))


def _judge_success(expected: ExpectedSuccess, outcome: Outcome) -> list[Finding]:
    if isinstance(outcome, Failure):
        shown = differ("outcome", "success", _outcome_summary(outcome))
        return [Finding(expected.requirement, "fails where it must succeed", (shown,))]
    wanted, output = expected.output, outcome.output
    if expected.requirement == req.EMPTY_BODY and all(
        isinstance(parse(text), str) for text in (wanted, output)
    ):
        # For an empty reply, a text tool returns the status object inside a JSON string. Compare that as JSON
        # too.
        wanted, output = parse(wanted), parse(output)
    if first := next(found := _output_differences(wanted, output), None):
        return findings_for(
            expected.parts.get(first.where, expected.requirement), "wrong output", chain([first], found)
        )
    if expected.max_bytes is not None and (size := len(outcome.output.encode())) > expected.max_bytes:
        too_large = Difference("output size", f"at most {expected.max_bytes:,} bytes", f"{size:,} bytes")
        return [Finding(expected.requirement, "output too large", (too_large,))]
    return []


def _output_differences(expected: str, actual: str) -> Iterator[Difference]:
    if expected == actual:
        return
    wanted, found = parse(expected), parse(actual)
    if wanted is NOT_JSON or found is NOT_JSON:
        yield differ("output (as text)", expected, actual)
    else:
        yield from differences(wanted, found, "output")


def _judge_failure(case: Case, expected: ExpectedFailure, outcome: Outcome) -> list[Finding]:
    if isinstance(outcome, Success):
        if expected.may_succeed:
            return []
        shown = differ("outcome", f"failure {expected.errors[0].code}", _outcome_summary(outcome))
        return [Finding(expected.errors[0].requirement, "succeeds where it must fail", (shown,))]
    findings = _judge_error(expected.errors[0], outcome)
    if findings:  # Any one of the errors will do, so the nearest one counts.
        findings = min((_judge_error(error, outcome) for error in expected.errors), key=_gravity)
    if outcome.message != expected.message:
        shown = differ("message", expected.message, outcome.message)
        findings.append(Finding(message_requirement(case), "wrong message", (shown,)))
    return findings


def _gravity(findings: list[Finding]) -> tuple[int, int]:
    return sum(each.level == "MUST" for each in findings), len(findings)


def _judge_error(error: ExpectedError, outcome: Failure) -> list[Finding]:
    findings = []
    if outcome.kind not in error.kinds:
        findings.append(
            Finding(error.requirement, "wrong kind", (differ("kind", error.kinds[0], outcome.kind),))
        )
    code = outcome.code or ""
    if not _same_code(error.code, code):
        shown = (differ("code", error.code, ABSENT if outcome.code is None else code),)
        word, colon, _ = error.code.partition(":")
        if " " in word or (colon and code.partition(":")[0] == word):
            findings.append(Finding(req.SENTENCE_CODES, "other words in a code", shown))
        else:
            findings.append(Finding(error.requirement, "wrong code", shown))
    return findings


def _same_code(expected: str, actual: str) -> bool:
    """Compares error codes. An expected code that ends in ": " may be followed by any detail."""
    if expected == actual:
        return True
    head, _, detail = expected.partition(": ")
    if expected.endswith(": "):
        return actual.partition(":")[0] == head
    if detail.startswith("[") and actual.startswith(f"{head}:"):  # The detail is a JSON list of errors.
        return not any(_output_differences(detail, actual.partition(":")[2]))
    return False


def _outcome_summary(outcome: Outcome) -> str:
    return "success" if isinstance(outcome, Success) else f"failure {outcome.code} ({outcome.kind})"


def _request_line(request: Request) -> str:
    line = f"{request.method} {request.url}"
    return line if len(line) <= SHOWN_PARAMS else f"{line[:SHOWN_PARAMS]}…"
