"""Runs checks on one session, and keeps the harness's own faults apart from the implementation's."""

import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from conformance.contract.requirements import guest as req
from conformance.core.cases import Case
from conformance.core.errors import CannotRun, ImplementationFault, NotApplicable, Obstructed
from conformance.core.findings import Finding
from conformance.engine.checks import Check
from conformance.engine.history import History
from conformance.engine.known_failures import patterns_about
from conformance.engine.patience import Responsiveness, ToolPatience
from conformance.engine.results import CheckResult, EarlyEnd, Run
from conformance.engine.session import Session
from conformance.engine.target import Target
from conformance.engine.verdict import not_run, result_of


class Attempt(Struct, frozen=True):
    result: CheckResult
    responsiveness: Responsiveness = Responsiveness.NOT_ASKED
    replies: Counter[str] | None = None
    error: EarlyEnd | None = None


class Executor:
    def __init__(self, target: Target, run: Run, timeout: float) -> None:
        self._target = target
        self._run = run
        self._timeout = timeout
        self._session: Session | None = None
        self._history = History(target.open_copy) if target.may_remember else None

    @property
    def session(self) -> Session:
        if self._session is None:
            self._session = self._target.open()
        return self._session

    def close(self) -> None:
        session, self._session = self._session, None
        if self._history:
            self._history.forget()
        if session is not None:
            session.close()

    def start_afresh(self) -> None:
        if self._session and self._history:
            self._session.start_afresh()
            self._history.forget()

    def attempt_all(self, checks: Iterable[Check]) -> Iterator[Attempt]:
        """One batch, on an implementation that has met no other, for as long as each tool is worth asking."""
        self.start_afresh()
        patience: defaultdict[str | None, ToolPatience] = defaultdict(ToolPatience)
        for check in checks:
            yield self.attempt_within(check, patience[check.tool])

    def attempt_within(self, check: Check, patience: ToolPatience) -> Attempt:
        if patience.exhausted:
            return Attempt(not_run(check, f"gave up on {check.tool or 'dispatch'}: {patience.exhausted}"))
        attempt = self.attempt(check)
        patience.note(attempt.responsiveness)
        return attempt

    def attempt(self, check: Check) -> Attempt:
        began = time.monotonic()
        try:
            findings, calls = self._findings(check)
            broke_down = any(finding.requirement == req.ANSWERS for finding in findings)
            hung = broke_down and time.monotonic() - began >= self._timeout
            if self._history and not hung:  # A hang is too slow to ask for again.
                findings = self._history.review(check.id, check.tool, calls, findings)
            result = result_of(check, findings, self._run)
        except NotApplicable as refusal:
            return Attempt(not_run(check, str(refusal), applicable=isinstance(refusal, Obstructed)))
        except CannotRun:
            raise
        except Exception as error:
            self.close()  # The implementation may be in the middle of a call.
            reason = f"the harness failed ({type(error).__name__}), through no fault of the implementation"
            stop = EarlyEnd("harness-error", reason, f"In {check.id}:\n{traceback.format_exc()}")
            return Attempt(not_run(check, reason), error=stop)
        if broke_down and result.status == "failed":  # A known crash must not keep other checks from running.
            responsiveness = Responsiveness.HUNG if hung else Responsiveness.CRASHED
        elif req.ANSWERS in check.requirements and not broke_down:
            responsiveness = Responsiveness.ANSWERED
        else:
            responsiveness = Responsiveness.NOT_ASKED
        return Attempt(result, responsiveness, self._take_replies())

    def _findings(self, check: Check) -> tuple[list[Finding], list[Case]]:
        """With the calls that were made."""
        calls: list[Case] = []
        try:
            self.session.calls = calls
            self.session.is_known = lambda finding: bool(patterns_about(check.id, finding, self._run))
            return check.run(self.session), calls
        except ImplementationFault as fault:
            return [Finding(req.ANSWERS, fault.cause, detail=fault.detail, log=fault.log)], calls

    def _take_replies(self) -> Counter[str] | None:
        if self._session is None or not self._session.replies_served:
            return None
        replies: Counter[str] = Counter(self._session.replies_served)
        self._session.replies_served.clear()
        return replies
