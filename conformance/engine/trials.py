"""Runs trials with the contract's model as their oracle, and shrinks the calls that fail."""

import time
from collections.abc import Callable, Iterable
from itertools import chain, islice, repeat
from typing import Final

from msgspec.structs import replace

from conformance.contract.case_documents import case_file
from conformance.contract.fixtures import json_reply
from conformance.contract.model import Tool
from conformance.contract.predict import predict
from conformance.core.cases import Case
from conformance.core.findings import Finding
from conformance.core.trial import Call
from conformance.engine import shrink
from conformance.engine.checks import CaseCheck
from conformance.engine.session import Listener, Session

_EMPTY_PAGE: Final = json_reply([])

Examine = Callable[[Case], list[Finding]]
"""Makes a call, and judges it by what its case expects."""


def case_for(id: str, tool: Tool, call: Call) -> Case:
    """What the model predicts. Requests beyond the call's replies get brief ones, and then empty pages."""
    answers = chain(call.answers(), tool.brief_replies[len(call.replies) :], repeat(_EMPTY_PAGE))
    return predict(id, tool, call.params, lambda request: next(answers))


def with_case(finding: Finding, case: Case) -> Finding:
    """The finding with a case file that shows it again, unless it has one."""
    return replace(finding, case=finding.case or case_file([case]))


def shrunk(finding: Finding, id: str, tool: Tool, call: Call, examine: Examine) -> Finding:
    """The finding as the smallest call shows it, with that call's case file and what matters in it."""
    (least,), shown = shrink.shrink((call,), finding, lambda trial: examine(case_for(id, tool, *trial)))
    detail = f"{shrink.what_matters(least)}\n{shown.detail}".strip()
    shown = replace(shown, detail=detail, calls=finding.calls, fingerprint=finding.fingerprint)
    return with_case(shown, case_for(id, tool, least))


class FirstFailures(Listener):
    """For each requirement and cause, keeps the first case that showed it."""

    def __init__(self) -> None:
        self.cases: dict[tuple[str, str], Case] = {}
        self.slow: set[tuple[str, str]] = set()
        """Those that were too slow to show, as a hang is, to be asked for again."""
        self._last = time.monotonic()

    def judged(self, case: Case, findings: list[Finding]) -> None:
        began, self._last = self._last, time.monotonic()
        for finding in findings:
            self.cases.setdefault(finding.group, case)
            if self._last - began >= shrink.SHRINK_SECONDS:
                self.slow.add(finding.group)


class TrialCheck(CaseCheck):
    """The calls of one tool that a generator gives, the same ones each time. Each is judged on its own."""

    def __init__(self, id: str, tool: Tool, generate: Callable[[], Iterable[Call]]) -> None:
        super().__init__(id, tool.name, lambda: (case_for(id, tool, call) for call in generate()))
        self._tool = tool
        self._generate = generate

    def run(self, session: Session) -> list[Finding]:
        cases, failures = list(self.cases()), FirstFailures()
        with session.heard_by(failures):
            findings = session.judge_all(cases)

        def explained(finding: Finding) -> Finding:
            if finding.group in failures.slow:
                return finding
            # Generating the call again is cheaper than keeping the values of every call that passes.
            call = next(islice(self._generate(), cases.index(failures.cases[finding.group]), None))
            return shrunk(finding, self.id, self._tool, call, session.examine)

        return [explained(finding) for finding in findings]
