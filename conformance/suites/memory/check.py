"""The state machine as a check of the suite."""

from dataclasses import dataclass

from msgspec.structs import replace

from conformance.contract import Contract
from conformance.contract.requirements import guest as req
from conformance.core.cases import Case
from conformance.core.findings import Finding
from conformance.engine.checks import Check
from conformance.engine.session import Session
from conformance.suites.memory.steps import known_tools

RUNS_AN_EXAMPLE = 2


@dataclass
class AnySequence(Check):
    """The engine shrinks what it finds, since each try needs an implementation that has met no call."""

    contract: Contract
    seed: int
    examples: int

    id = "properties/all-tools/any-sequence"
    tool = None

    @property
    def requirements(self) -> tuple[str, ...]:
        return req.STATELESS, req.ANSWERS

    def run(self, session: Session) -> list[Finding]:
        from conformance.suites.memory.machine import run_machine

        cases: list[Case] = []
        tools = known_tools(self.contract) or list(self.contract.tools.values())
        run_machine(self.id, tools, cases.append, f"{self.seed}/{self.id}", self.examples * RUNS_AN_EXAMPLE)
        # How many of its calls fail depends on the seed.
        return [replace(finding, calls=0) for finding in session.judge_all(cases)]
