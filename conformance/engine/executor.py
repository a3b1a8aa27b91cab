"""Runs checks on one session, and keeps the harness's own faults apart from the implementation's."""

import time
import traceback
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec import Struct

from conformance.contract.requirements import guest as req
from conformance.core.errors import CannotRun, ImplementationFault, NotApplicable
from conformance.core.findings import Finding
from conformance.engine.checks import Check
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

    @property
    def session(self) -> Session:
        if self._session is None:
            self._session = self._target.open()
        return self._session

    def close(self) -> None:
        session, self._session = self._session, None
        if session is not None:
            session.close()

    def attempt_all(self, checks: Iterable[Check]) -> Iterator[Attempt]:
        """The checks of one tool, for as long as that tool is worth asking."""
        patience = ToolPatience()
        for check in checks:
            yield self.attempt_within(check, patience)

    def attempt_within(self, check: Check, patience: ToolPatience) -> Attempt:
        if patience.exhausted:
            return Attempt(not_run(check, f"gave up on {check.tool or 'dispatch'}: {patience.exhausted}"))
        attempt = self.attempt(check)
        patience.note(attempt.responsiveness)
        return attempt

    def attempt(self, check: Check) -> Attempt:
        began = time.monotonic()
        try:
            findings = self._findings(check)
            result = result_of(check, findings, self._run)
        except NotApplicable as refusal:
            return Attempt(not_run(check, str(refusal), applicable=False))
        except CannotRun:
            raise
        except Exception as error:
            self.close()  # The implementation may be in the middle of a call.
            reason = f"the harness failed ({type(error).__name__}), through no fault of the implementation"
            stop = EarlyEnd("harness-error", reason, f"In {check.id}:\n{traceback.format_exc()}")
            return Attempt(not_run(check, reason), error=stop)
        if any(finding.requirement == req.ANSWERS for finding in findings):
            responsiveness = (
                Responsiveness.HUNG if time.monotonic() - began >= self._timeout else Responsiveness.CRASHED
            )
        else:
            responsiveness = (
                Responsiveness.ANSWERED if req.ANSWERS in check.requirements else Responsiveness.NOT_ASKED
            )
        return Attempt(result, responsiveness, self._take_replies())

    def _findings(self, check: Check) -> list[Finding]:
        try:
            return check.run(self.session)
        except ImplementationFault as fault:
            return [Finding(req.ANSWERS, fault.cause, detail=fault.detail, log=fault.log)]

    def _take_replies(self) -> Counter[str] | None:
        if self._session is None or not self._session.replies_served:
            return None
        replies: Counter[str] = Counter(self._session.replies_served)
        self._session.replies_served.clear()
        return replies
