"""Runs checks on one session, and keeps the harness's own faults apart from the implementation's."""

import time
import traceback
from collections.abc import Iterable, Iterator

from msgspec import Struct

from conformance.contract.requirements import guest as req
from conformance.core.cases import Case
from conformance.core.errors import CannotRun, ImplementationFault, NotApplicable, Obstructed
from conformance.core.feedback import Progress
from conformance.core.findings import Finding
from conformance.core.messages import Provenance
from conformance.engine.checks import Check
from conformance.engine.give_up import GiveUpPolicy, Responsiveness
from conformance.engine.history import History
from conformance.engine.judge import Observation, findings_of_fault
from conformance.engine.known_failures import patterns_about
from conformance.engine.plan import Plan
from conformance.engine.results import CheckResult, EarlyEnd
from conformance.engine.session import GuestSession, Listener, Session
from conformance.engine.target import GuestTarget
from conformance.engine.verdict import not_run, result_of, with_gaps


class Attempt(Struct, frozen=True):
    """The result of running one check, with what the run loop needs to decide whether to go on."""

    result: CheckResult
    responsiveness: Responsiveness = Responsiveness.NOT_ASKED
    replies: dict[Provenance, int] = {}
    error: EarlyEnd | None = None
    progress: tuple[Progress, ...] = ()

    @property
    def went_wrong(self) -> bool:
        return self.result.status == "failed" or self.error is not None


class _CallLog(Listener):
    def __init__(self) -> None:
        self.cases: list[Case] = []

    def call(self, case: Case, seen: Observation) -> None:
        self.cases.append(case)


class Executor:
    """Runs checks on one session with the target, which it opens on first use."""

    def __init__(self, plan: Plan) -> None:
        self._target = target = plan.target
        self._run = plan.run
        self._timeout = plan.settings.call_timeout
        self._listeners = [plan.listener] if plan.listener else []
        self._session: Session | None = None
        self._history: History | None = None
        if isinstance(target, GuestTarget) and target.may_keep_state:
            self._history = History(target.open_copy)

    @property
    def session(self) -> Session:
        if self._session is None:
            self._session = self._target.open()
            self._session.listeners += self._listeners
        return self._session

    def close(self) -> None:
        session, self._session = self._session, None
        if self._history:
            self._history.forget()
        if session is not None:
            session.close()

    def start_afresh(self) -> None:
        if isinstance(self._session, GuestSession) and self._history:
            self._session.start_afresh()
            self._history.forget()

    def attempt_all(self, checks: Iterable[Check]) -> Iterator[Attempt]:
        """Runs one batch on a restarted implementation, and skips a tool that keeps crashing or hanging."""
        self.start_afresh()
        policy = GiveUpPolicy()
        for check in checks:
            yield self.attempt_within(check, policy)

    def attempt_within(self, check: Check, policy: GiveUpPolicy) -> Attempt:
        if reason := policy.reason_to_skip(check.tool):
            return Attempt(not_run(check, f"gave up on {check.tool or 'dispatch'}: {reason}"))
        attempt = self.attempt(check)
        policy.note(check.tool, attempt.responsiveness)
        return attempt

    def attempt(self, check: Check) -> Attempt:
        began = time.monotonic()
        try:
            findings, calls = self._findings(check)
            crashed_or_hung = any(finding.requirement == req.ANSWERS for finding in findings)
            hung = crashed_or_hung and time.monotonic() - began >= self._timeout
            if self._history and not hung:  # Repeating a hang on a fresh copy would take too long.
                findings = self._history.review(check.id, check.tool, calls, findings)
            result = self._with_gaps(result_of(check, findings, self._run))
        except NotApplicable as refusal:
            result = not_run(check, str(refusal), applicable=isinstance(refusal, Obstructed))
            return Attempt(self._with_gaps(result))
        except CannotRun:
            raise
        except Exception as error:
            self.close()  # The implementation may be in the middle of a call.
            reason = f"the harness failed ({type(error).__name__}), through no fault of the implementation"
            stop = EarlyEnd("harness-error", reason, f"In {check.id}:\n{traceback.format_exc()}")
            return Attempt(not_run(check, reason), error=stop)
        if (
            crashed_or_hung and result.status == "failed"
        ):  # A known crash must not keep other checks from running.
            responsiveness = Responsiveness.HUNG if hung else Responsiveness.CRASHED
        elif req.ANSWERS in check.requirements and not crashed_or_hung:
            responsiveness = Responsiveness.ANSWERED
        else:
            responsiveness = Responsiveness.NOT_ASKED
        probes = self._session and self._session.probes
        progress = tuple(probes.take_progress()) if probes else ()
        return Attempt(result, responsiveness, self._take_replies(), progress=progress)

    def _findings(self, check: Check) -> tuple[list[Finding], list[Case]]:
        """Runs a check, and returns its findings and the calls that it made."""
        log = _CallLog()
        try:
            self.session.is_known = lambda finding: bool(patterns_about(check.id, finding, self._run))
            with self.session.heard_by(log):
                return check.run(self.session), log.cases
        except ImplementationFault as fault:
            return findings_of_fault(fault), log.cases

    def _with_gaps(self, result: CheckResult) -> CheckResult:
        if self._session is None or not self._session.gaps:
            return result
        gaps, self._session.gaps = self._session.gaps, []
        return with_gaps(result, gaps, self._run)

    def _take_replies(self) -> dict[Provenance, int]:
        served = self._session.replies_served if self._session else {}
        replies = dict(served)
        served.clear()
        return replies
