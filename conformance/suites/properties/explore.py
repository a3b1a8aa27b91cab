"""Runs Hypothesis: first to see every distinct fault of a property, then to shrink each."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Protocol

import hypothesis
from msgspec.structs import replace

from conformance.contract.case_documents import case_file
from conformance.core.cases import Case
from conformance.core.errors import NotApplicable
from conformance.core.findings import Finding
from conformance.core.messages import Reply
from conformance.suites.properties.calls import Trials
from conformance.suites.properties.seeding import repeatable

SHRINK_SECONDS = 3.0

Examine = Callable[[Case], list[Finding]]


class _Trial:
    """Hypothesis takes the repr of a failing example, and a case may hold megabytes."""

    def __init__(self, cases: list[Case]) -> None:
        self.cases = cases


class EndSearch(BaseException):
    """Ends a search at once. Hypothesis would take an Exception for a failure, and shrink it."""


class _Fails(Exception):
    pass


class Counterexample(NamedTuple):
    case: Case
    finding: Finding
    seconds: float

    def with_case(self) -> Finding:
        return replace(self.finding, case=self.finding.case or case_file([self.case]))

    def again_in(self, case: Case, examine: Examine) -> "Counterexample | None":
        """The same requirement and cause, if another input shows them."""
        seen = counterexamples(case, examine)
        return next((each for each in seen if each.finding.group == self.finding.group), None)

    def shrunk(self, search: "Explorer", examine: Examine) -> Finding:
        """A fault that is slow to show, such as a hang, is not asked for again."""
        quick = self.seconds < SHRINK_SECONDS and self.finding.case is None
        return (search.shrink(self, examine) if quick else self).with_case()


class Explorer(Protocol):
    def visit(self, visit: Callable[[Case], None]) -> None: ...

    def shrink(self, first: Counterexample, examine: Examine) -> Counterexample: ...


class Search(NamedTuple):
    trials: Trials
    seed: str
    examples: int

    def visit(self, visit: Callable[[Case], None]) -> None:
        """Calls `visit` on each input, the same ones each time, until it raises EndSearch."""
        self._run(visit, [hypothesis.Phase.generate])

    def shrink(self, first: Counterexample, examine: Examine) -> Counterexample:
        """The smallest input with the same requirement and cause that SHRINK_SECONDS turn up."""
        # A remembered verdict keeps an erratic implementation from confusing the shrinker.
        verdicts: dict[str, Counterexample | None] = {repr(first.case): first}
        smallest = first
        deadline: float | None = None

        def visit(case: Case) -> None:
            nonlocal smallest, deadline
            key = repr(case)
            if deadline is None:
                if key not in verdicts:
                    return  # on the way back to the input that failed
                deadline = time.monotonic() + SHRINK_SECONDS
            if key not in verdicts:
                if time.monotonic() > deadline:
                    raise EndSearch
                verdicts[key] = None
                with suppress(NotApplicable):
                    verdicts[key] = first.again_in(case, examine)
            if found := verdicts[key]:
                smallest = min(found, smallest, key=lambda each: _size(each.case))
                raise _Fails

        with suppress(_Fails, hypothesis.errors.Flaky):
            self._run(visit, [hypothesis.Phase.generate, hypothesis.Phase.shrink])
        return smallest

    def _run(self, visit: Callable[[Case], None], phases: list[hypothesis.Phase]) -> None:
        @hypothesis.seed(self.seed)
        @hypothesis.given(self.trials.map(_Trial))
        def holds(trial: _Trial) -> None:
            for case in trial.cases:
                visit(case)

        with repeatable(self.examples, phases) as settings, suppress(EndSearch):
            settings(holds)()


def _size(case: Case) -> int:
    replies = (exchange.answer for exchange in case.exchanges if isinstance(exchange.answer, Reply))
    return len(case.params.encode()) + sum(
        len(reply.body) for reply in replies if reply.provenance == "generated"
    )


def counterexamples(case: Case, examine: Examine) -> list[Counterexample]:
    started = time.monotonic()
    return [Counterexample(case, finding, time.monotonic() - started) for finding in examine(case)]
