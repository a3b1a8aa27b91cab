"""A property as a check of the suite."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from conformance.contract.requirements import guest as req
from conformance.core.cases import Case
from conformance.core.errors import NotApplicable
from conformance.core.findings import Finding
from conformance.core.fingerprints import standing_for, tied_to_call
from conformance.engine.checks import Check

if TYPE_CHECKING:
    from conformance.engine.session import Session
    from conformance.suites.properties.calls import Trials


@dataclass
class Property(Check):
    id: str
    tool: str
    rule: str
    """What `ghconform fuzz` counts its inputs under."""
    about: tuple[str, ...]
    build: Callable[[str], "Trials"]
    seed: int
    examples: int

    @property
    def requirements(self) -> tuple[str, ...]:
        return (*self.about, req.ANSWERS)

    @cached_property
    def trials(self) -> "Trials":
        return self.build(self.id)

    def run(self, session: "Session") -> list[Finding]:
        from conformance.suites.properties.explore import Counterexample, EndSearch, Search, counterexamples

        seen: dict[tuple[str, str], Counterexample] = {}
        occurrences: list[Finding] = []
        refusals: list[NotApplicable] = []
        inputs = 0

        def examine(case: Case) -> list[Finding]:
            nonlocal inputs
            inputs += 1
            try:
                return session.judge(case)
            except NotApplicable as error:
                refusals.append(error)
                return []

        def visit(case: Case) -> None:
            for counterexample in counterexamples(case, examine):
                seen.setdefault(counterexample.finding.group, counterexample)
                occurrences.append(tied_to_call(counterexample.finding, case))
            if any(session.ends_its_check(each.finding) for each in seen.values()):
                raise EndSearch

        search = Search(self.trials, f"{self.seed}/{self.id}", self.examples)
        search.visit(visit)
        if len(refusals) == inputs:
            raise refusals[0]
        new = seen.keys() - session.shrunk
        session.shrunk |= new
        examples = [
            each.shrunk(search, examine) if cause in new else each.with_case() for cause, each in seen.items()
        ]
        return standing_for(examples, occurrences)
