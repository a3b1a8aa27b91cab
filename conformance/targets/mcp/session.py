"""Runs a guest's cases on a host, and watches for leaks of the token meanwhile."""

import json
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from conformance.contract import Tool
from conformance.contract.requirements import guest
from conformance.contract.requirements import host as req
from conformance.core.cases import Case, ExpectedFailure, ExpectedSuccess
from conformance.core.errors import ImplementationFault, NotApplicable, Obstructed
from conformance.core.findings import Finding
from conformance.core.jsonvalue import NOT_JSON, differ, parse
from conformance.core.messages import Failure, Outcome, Provider, Reply, Request, Success
from conformance.engine.checks import Check
from conformance.engine.compare_requests import TIMEOUT_MS
from conformance.engine.judge import Observation, judge
from conformance.engine.session import GuestSession
from conformance.providers.traffic import DROP, WireRequest, WireResponse
from conformance.targets.mcp.alternatives import alternatives_to, or_by_schema
from conformance.targets.mcp.driver import Driver
from conformance.targets.mcp.faults import HostFault, finding_of
from conformance.targets.mcp.listed_schemas import ListedSchemas
from conformance.targets.mcp.reach import require_within_reach, response_for, tool_named_by

WATCHED = (
    req.USES_PROXY,
    req.SENDS_TOKEN,
    req.TOKEN_PREFIX,
    req.TOKEN_NOT_SENT_ELSEWHERE,
    req.TOKEN_NOT_IN_OUTPUT,
    req.TOKEN_NOT_IN_LOGS,
    guest.ANSWERS,
)
"""The requirements that are checked on every call to a host."""


class _HostAsGuest:
    """Adapts a host to the `Guest` interface, so that the same cases and the same judge apply to it."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver

    def execute(self, params: str, context: str | None, provider: Provider) -> Outcome:
        faults: list[ImplementationFault] = []

        def respond(sent: WireRequest) -> WireResponse:
            self._driver.watch.credential(sent)
            try:
                return response_for(provider(_request_of(sent)))
            except ImplementationFault as fault:
                faults.append(fault)
                return DROP

        outcome = self._driver.call(tool_named_by(self._driver.contract, context), params, respond).outcome
        if faults:
            self._driver.server.stop()
            raise faults[0]
        if isinstance(outcome, ImplementationFault):
            raise outcome
        return outcome

    def close(self) -> None:
        self._driver.server.close()


class HostSession(GuestSession):
    def __init__(self, driver: Driver) -> None:
        super().__init__(_HostAsGuest(driver))
        self.driver = driver
        self._schemas = ListedSchemas()
        self._within_twin = False
        self._halt_reported_by: str | None = None

    def unless_halted(self, id: str, examine: Callable[[], list[Finding]]) -> list[Finding]:
        """Runs `examine` unless the server was stopped for good. Only the first check fails for that."""
        if self.driver.halt and self._halt_reported_by not in (None, id):
            raise Obstructed(
                f"the server was stopped after {self.driver.halt.requirement}: {self.driver.halt.cause}"
            )
        findings = examine()
        self.gaps += self.driver.gaps
        self.driver.gaps.clear()
        if self.driver.halt and any(each.cause == self.driver.halt.cause for each in findings):
            self._halt_reported_by = id
        return findings

    def start_afresh(self) -> None:
        self.driver.server.stop()

    def close(self) -> None:
        self._schemas.close()
        super().close()

    def observe(self, case: Case) -> Observation:
        require_within_reach(self.driver.contract, case)
        return super().observe(case)

    def judge(self, case: Case) -> list[Finding]:
        if self._within_twin:
            return self._judge(case)
        return self.unless_halted(case.id, lambda: self._judge(case))

    def _judge(self, case: Case) -> list[Finding]:
        seen = self.observe(case)
        findings = _judge_alternatives(tool_named_by(self.driver.contract, case.context), case, seen)
        if findings and self._stopped_by_its_own_schema(case, seen):
            findings = _judge_alternative(or_by_schema(case), seen)
        if case.twin is not None and not _any_must(findings):
            with suppress(NotApplicable):
                findings += self._judge_as_twin(case.twin)
        # Only a twin's refusal is kept, so its leaks stay in the watch for the outer call to report.
        return findings if self._within_twin else findings + self.driver.watch.take()

    def _stopped_by_its_own_schema(self, case: Case, seen: Observation) -> bool:
        """Whether the host's listed schema rejected the params, which it may do before its guest can."""
        if not (case.rejects and isinstance(seen.outcome, Failure)):
            return False
        schema = self.driver.schema_of(tool_named_by(self.driver.contract, case.context))
        return seen.outcome.code == "invalid_parameters" and self._schemas.forbids(schema, case.params)

    def _judge_as_twin(self, twin: Case) -> list[Finding]:
        self._within_twin = True
        try:
            return self._judge_twin(twin)
        finally:
            self._within_twin = False


class HostCheck(Check):
    """A check that needs the proxy."""

    @abstractmethod
    def examine(self, driver: Driver) -> list[Finding]: ...

    def run(self, session: GuestSession) -> list[Finding]:
        if not isinstance(session, HostSession):
            raise NotApplicable("only a host has an HTTP client")
        return session.unless_halted(self.id, lambda: self._findings(session.driver))

    def _findings(self, driver: Driver) -> list[Finding]:
        try:
            findings = self.examine(driver)
        except ImplementationFault as fault:
            findings = [finding_of(fault)]
        return findings + driver.server.leaks()


def _request_of(sent: WireRequest) -> Request:
    headers = {name: sent.header(name) for name, _ in sent.headers if name != "authorization"}
    if "host" in headers:
        headers["host"] = headers["host"].lower().removesuffix(":443")
    # A client's timeout does not show on the wire.
    return Request(sent.method, sent.url, headers, sent.body.decode(errors="replace"), TIMEOUT_MS)


def _judge_alternatives(tool: Tool, case: Case, seen: Observation) -> list[Finding]:
    if isinstance(seen.outcome, HostFault):
        return [replace(finding, requirement=seen.outcome.requirement) for finding in judge(case, seen)]
    rejected = isinstance(seen.outcome, Failure) and not seen.requests
    # Where every alternative fails, the one that the host seems to have taken explains it best.
    alternatives = sorted(
        alternatives_to(case, tool), key=lambda alternative: alternative.rejects != rejected
    )
    return min((_judge_alternative(alternative, seen) for alternative in alternatives), key=_any_must)


def _judge_alternative(case: Case, seen: Observation) -> list[Finding]:
    expected, outcome = case.outcome, seen.outcome
    findings = []
    if isinstance(expected, ExpectedFailure):
        if isinstance(outcome, Failure) and not _ends_in_401(case):
            outcome = replace(outcome, message=expected.message)
    elif (
        seen.requests and not isinstance(outcome, ImplementationFault) and parse(expected.output) is NOT_JSON
    ):
        findings, outcome = _judge_undecodable(expected, outcome), Success(expected.output)
    findings += judge(case, Observation(seen.requests, outcome))
    return [finding for finding in findings if finding.requirement != guest.NO_CREDENTIAL]


def _judge_undecodable(expected: ExpectedSuccess, outcome: Outcome) -> list[Finding]:
    if isinstance(outcome, Failure) or _parsers_disagree_on(expected.output):
        return []
    return [
        Finding(req.JSON_OUTPUT, "succeeds where it must fail", (differ("output", "JSON", outcome.output),))
    ]


def _parsers_disagree_on(text: str) -> bool:
    """Whether the text is JSON to some parsers only.

    RFC 8259 lets them differ on a byte order mark, lone surrogates, huge numbers and deep nesting.
    """
    constants: list[str] = []
    try:
        json.loads(text.removeprefix("\ufeff"), parse_constant=constants.append, parse_int=str)
    except RecursionError:
        return True
    except ValueError:
        return False
    return not constants


def _ends_in_401(case: Case) -> bool:
    return any(isinstance(last.answer, Reply) and last.answer.status == 401 for last in case.exchanges[-1:])


def _any_must(findings: list[Finding]) -> bool:
    return any(finding.level == "MUST" for finding in findings)
