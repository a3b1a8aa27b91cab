"""Checks that run the calls of a generator, and shrink those that fail."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import Final

from msgspec.structs import replace

from conformance.contract.case_documents import case_file
from conformance.contract.fixtures import json_reply
from conformance.contract.model import Tool
from conformance.contract.predict import predict
from conformance.contract.requirements import guest as req
from conformance.core.cases import Case
from conformance.core.findings import Finding
from conformance.core.trial import Call
from conformance.engine import shrink
from conformance.engine.checks import CaseCheck, Check
from conformance.engine.session import GuestSession, Listener

_EMPTY_PAGE: Final = json_reply([])

SeededGenerator = Callable[[str, int], Iterable[Call]]
"""Takes a seed and a number of examples, and yields their calls. An example may be several calls."""


def case_for(id: str, tool: Tool, call: Call) -> Case:
    """Predicts a call's case. Further requests get the tool's `brief_replies`, and then empty lists."""
    answers = chain(call.answers(), tool.brief_replies[len(call.replies) :], repeat(_EMPTY_PAGE))
    return predict(id, tool, call.params, lambda request: next(answers))


def with_case(finding: Finding, case: Case) -> Finding:
    """Attaches a case file that reproduces the finding, unless it has one already."""
    return replace(finding, case=finding.case or case_file([case]))


class TrialCheck(CaseCheck):
    """Runs generated calls of one tool, which are the same in every run. Each is judged on its own."""

    def __init__(self, id: str, tool: Tool, generate: Callable[[], Iterable[Call]]) -> None:
        super().__init__(id, tool.name, lambda: (case_for(id, tool, call) for call in generate()))
        self._tool = tool
        self._generate = generate

    def run(self, session: GuestSession) -> list[Finding]:
        with session.heard_by(slow := _SlowFindings()):
            findings = super().run(session)

        def explained(finding: Finding) -> Finding:
            if finding.group in slow.groups:
                return finding
            # Generating the call again is cheaper than keeping the values of every call that passes.
            call = next(islice(self._generate(), finding.first_call, None))
            return _shrunk(finding, self.id, self._tool, call, session)

        return [explained(finding) for finding in findings]


@dataclass
class RandomCheck(Check):
    """Runs random calls of one tool from a seed. `certify` runs it once, and `fuzz` in rounds.

    A call is taken from the generator only after the one before it has been judged, so a generator that
    listens to the session can use the earlier results.
    """

    id: str
    subject: Tool
    rule: str
    """The name of the property. `fuzz` divides its inputs among these names, and counts them by name."""
    about: tuple[str, ...]
    generate: SeededGenerator
    seed: int | str = 0
    examples: int = 1
    shares: int = 1
    """The weight of this property when `fuzz` divides its inputs."""

    def __post_init__(self) -> None:
        self.tool = self.subject.name

    @property
    def requirements(self) -> tuple[str, ...]:
        return (*self.about, req.ANSWERS)

    def run(self, session: GuestSession) -> list[Finding]:
        made: list[Call] = []

        def cases() -> Iterator[Case]:
            for call in self.generate(f"{self.seed}/{self.id}", self.examples):
                made.append(call)
                yield case_for(self.id, self.subject, call)

        with session.heard_by(slow := _SlowFindings()):
            findings = session.judge_all(cases())

        def explained(finding: Finding) -> Finding:
            call = made[finding.first_call]
            if finding.group in slow.groups or finding.group in session.shrunk:
                return with_case(finding, case_for(self.id, self.subject, call))
            session.shrunk.add(finding.group)
            return _shrunk(finding, self.id, self.subject, call, session)

        # How many calls fail depends on the seed, so a known failure must not record that number.
        return [replace(explained(finding), calls=0) for finding in findings]


class _SlowFindings(Listener):
    """Collects the findings, such as hangs, whose calls are too slow to repeat for shrinking."""

    def __init__(self) -> None:
        self.groups: set[tuple[str, str]] = set()
        self._last = time.monotonic()

    def judged(self, case: Case, findings: list[Finding]) -> None:
        began, self._last = self._last, time.monotonic()
        if self._last - began >= shrink.SHRINK_SECONDS:
            self.groups.update(finding.group for finding in findings)


def _shrunk(finding: Finding, id: str, tool: Tool, call: Call, session: GuestSession) -> Finding:
    """Shrinks a finding's call, and attaches that call's case file and the values that matter in it."""
    [smallest], its_finding = shrink.shrink(
        (call,), finding, lambda trial: session.judge(case_for(id, tool, *trial))
    )
    reported = replace(
        finding,
        differences=its_finding.differences,
        params=its_finding.params,
        log=its_finding.log,
        detail=f"{shrink.what_matters(smallest)}\n{its_finding.detail}".strip(),
    )
    return with_case(reported, case_for(id, tool, smallest))
