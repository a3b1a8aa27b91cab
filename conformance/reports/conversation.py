"""A call as it was expected to go and as it went, step by step."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest
from urllib.parse import quote, urlencode

from msgspec import UNSET
from rich.console import Console
from rich.text import Text

from conformance.core.cases import Case, ExpectedRequest, ExpectedSuccess, Latitude
from conformance.core.errors import ImplementationFault
from conformance.core.escape import visible
from conformance.core.findings import Finding
from conformance.core.jsonvalue import dump
from conformance.core.messages import Answer, Outcome, Reply, Request, Success
from conformance.engine.judge import Observation
from conformance.engine.results import CheckResult
from conformance.engine.session import Listener
from conformance.reports import terminal, text

SHOWN_CHARACTERS = 4000

_ALSO_ALLOWED = {
    Latitude.MAY_REJECT: "a rejection with no request",
    Latitude.SHOULD_REJECT: "a rejection with no request, which is better",
    Latitude.UNSPECIFIED: "a rejection with no request, or anything that stays on the endpoint",
}


class Trace(Listener):
    """Prints each call as it ends, and after its calls each check's status."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._calls = 0
        self._numbers: dict[int, int] = {}

    def call(self, case: Case, seen: Observation) -> None:
        self._numbers[id(case)] = self._calls = self._calls + 1
        self._console.print(Text(f"\nCall {self._calls}: {visible(case.id)}", "bold"))
        for label, line in _steps(case, seen):
            shown = visible(text.cut(line, SHOWN_CHARACTERS))
            self._console.print(Text("  ") + terminal.labelled(label, shown))

    def judged(self, case: Case, findings: list[Finding]) -> None:
        """By its number, since the call of its valid twin may have come between."""
        if number := self._numbers.pop(id(case), None):
            for finding in findings:
                self._console.print(Text(f"  Call {number} breaks {text.headline(finding)}", "red"))

    def result(self, result: CheckResult) -> None:
        calls = text.plural(self._calls, "call") if self._calls else "no call that a trace can show"
        status = text.STATUS_WORDS[result.status].upper(), f"bold {terminal.STYLES[result.status]}"
        self._console.print(Text.assemble("\n", status, f" {visible(result.id)}, after {calls}"))
        self._calls, self._numbers = 0, {}


def _steps(case: Case, seen: Observation) -> Iterator[tuple[str, str]]:
    yield "context", "none" if case.context is None else case.context
    yield "params", case.params
    for number, (exchange, sent) in enumerate(zip_longest(case.exchanges, seen.requests), 1):
        yield "request", str(number)
        yield "  expected", _expected_request(case, exchange.request) if exchange else "none"
        yield "  actual", _request(sent) if sent else "none"
        if sent:
            yield "  headers", _headers(sent.headers)
            answers = case.answers[number - 1 : number]
            yield "  reply", _answer(answers[0]) if answers else "404, as to any unexpected request"
    yield "outcome", "" if seen.requests else "with no request"
    yield "  expected", _expected_outcome(case)
    if case.latitude in _ALSO_ALLOWED:
        yield "  or", _ALSO_ALLOWED[case.latitude]
    yield "  actual", _outcome(seen.outcome)


def _expected_request(case: Case, request: ExpectedRequest) -> str:
    query = f"?{urlencode(request.query, quote_via=quote)}" if request.query else ""
    body = "" if request.body is UNSET else f" {dump(request.body)}"
    return f"{request.method} {case.api.url_of(request.path)}{query}{body}"


def _request(request: Request) -> str:
    return f"{request.method} {request.url}" + ("" if request.body is None else f" {request.body}")


def _headers(headers: Mapping[str, str]) -> str:
    return " | ".join(f"{name}: {value}" for name, value in headers.items()) or "none"


def _answer(answer: Answer) -> str:
    if isinstance(answer, Reply):
        return f"{answer.status} {answer.body.decode(errors='backslashreplace')}".rstrip(" ")
    return f"none; the host reports {_failure(answer.code, answer.kind, answer.message)}"


def _expected_outcome(case: Case) -> str:
    if isinstance(outcome := case.outcome, ExpectedSuccess):
        return f"success {outcome.output}"
    failures = [_failure(error.code, " or ".join(error.kinds), outcome.message) for error in outcome.errors]
    return ", or ".join([*failures, *(["success"] if outcome.may_succeed else [])])


def _outcome(outcome: Outcome | ImplementationFault) -> str:
    if isinstance(outcome, ImplementationFault):
        return f"none; it {outcome}"
    if isinstance(outcome, Success):
        return f"success {outcome.output}"
    return _failure(outcome.code, outcome.kind, outcome.message)


def _failure(code: str | None, kind: str, message: str | None) -> str:
    return f"failure {code or 'with no code'} ({kind})" + ("" if message is None else f": {message}")
