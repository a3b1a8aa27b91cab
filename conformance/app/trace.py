"""Listens to each call of a run, for `--trace`."""

from typing import Protocol

from msgspec.structs import replace

from conformance.core.cases import Case
from conformance.core.findings import Finding
from conformance.engine.judge import Observation
from conformance.engine.plan import Plan
from conformance.engine.session import Session
from conformance.engine.target import Target


class Listener(Protocol):
    def call(self, case: Case, seen: Observation) -> None: ...

    def judged(self, case: Case, findings: list[Finding]) -> None: ...


def traced(plan: Plan, listener: Listener) -> Plan:
    """In one process, so that the calls come in order."""
    return replace(plan, settings=replace(plan.settings, jobs=1), target=_Overheard(plan.target, listener))


class _Overheard(Target):
    def __init__(self, target: Target, listener: Listener) -> None:
        self._target = target
        self._listener = listener
        self.profile = target.profile
        self.may_remember = target.may_remember

    @property
    def label(self) -> str:
        return self._target.label

    def digest(self) -> str:
        return self._target.digest()

    def open_copy(self) -> Session:
        return self._target.open_copy()

    def open(self) -> Session:
        session = self._target.open()
        observe, judge = session.observe, session.judge

        def observe_aloud(case: Case) -> Observation:
            seen = observe(case)
            self._listener.call(case, seen)
            return seen

        def judge_aloud(case: Case) -> list[Finding]:
            findings = judge(case)
            self._listener.judged(case, findings)
            return findings

        # On the object itself, since checks ask for their own kind of session.
        session.observe = observe_aloud  # type: ignore[method-assign]
        session.judge = judge_aloud  # type: ignore[method-assign]
        return session
