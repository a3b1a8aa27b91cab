"""Runs fixed cases, and then generated inputs until a budget is spent."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from conformance.app.fuzz.schedule import Generated, turns
from conformance.contract.requirements import guest as req
from conformance.core.cases import Case
from conformance.core.errors import NotApplicable
from conformance.core.findings import Finding
from conformance.core.messages import Reply
from conformance.engine.checks import Check
from conformance.suites.properties.explore import (
    Counterexample,
    EndSearch,
    Examine,
    Explorer,
    counterexamples,
)

MAX_BREAKDOWNS_IN_A_ROW = 3
FIXED = "fixed cases"
_NO_TOOL = "(no tool)"


@dataclass
class Tally:
    inputs: int = 0
    rejected: int = 0
    """Inputs that the contract rejects."""
    findings: int = 0
    """Inputs that showed at least one finding."""


@dataclass
class Discovery:
    finding: Finding
    check_id: str
    size: int
    inputs: int = 0
    tools: set[str] = field(default_factory=set)


@dataclass
class Campaign:
    generated: Sequence[Generated]
    examine: Examine
    seed: int
    max_inputs: float = math.inf
    max_seconds: float = math.inf
    fail_fast: bool = False
    fixed: Sequence[Check] = ()
    all_fixed: bool = False
    """Whether they all run, outside the budget. If not, they get up to half of it."""
    broke_down: Callable[[], bool] = bool
    """Whether the last input got no outcome, even if that made no finding."""
    on_input: Callable[["Campaign"], None] = lambda campaign: None
    on_discovery: Callable[[Discovery], None] = lambda discovery: None

    total: Tally = field(default_factory=Tally)
    by_rule: dict[str, Tally] = field(default_factory=dict)
    by_tool: dict[str, Tally] = field(default_factory=dict)
    not_applicable: Counter[str] = field(default_factory=Counter)
    discoveries: dict[tuple[str, str], Discovery] = field(default_factory=dict)
    fixed_done: int = 0
    stopped_because: str = ""
    _started: float = field(default_factory=time.monotonic)
    _breakdowns: int = 0

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def spent(self) -> int:
        return self.total.inputs + self.not_applicable.total()

    def run(self) -> None:
        try:
            self._run_fixed(math.inf if self.all_fixed else 0.5 if self.generated else 1)
        finally:  # after Ctrl-C too, so that no finding is lost
            for discovery in self.discoveries.values():
                self.on_discovery(discovery)
        if self.all_fixed:
            self.max_inputs += self.spent
            self.max_seconds += self.seconds
        for source, explorer in turns(self.generated, self.seed, lambda: self.spent):
            if self._has_used(1):
                return
            self._explore(source, explorer)

    def _has_used(self, share: float) -> bool:
        is_spent = self.spent >= self.max_inputs * share or self.seconds >= self.max_seconds * share
        return is_spent or bool(self.stopped_because)

    def _run_fixed(self, share: float) -> None:
        """A tool that keeps breaking down is passed over. Only a row of such tools ends the run."""
        given_up: set[str | None] = set()
        in_a_row: Counter[str | None] = Counter()
        for check in self.fixed:
            if self._has_used(share):
                return
            if check.tool in given_up:
                continue
            for case in check.cases():
                if self._has_used(share):
                    return
                for each in self._put(check, FIXED, case):
                    self._keep_if_smaller(check, each)
                if self._breakdowns:
                    break
            self.fixed_done += 1
            in_a_row[check.tool] = in_a_row[check.tool] + 1 if self._breakdowns else 0
            if in_a_row[check.tool] >= MAX_BREAKDOWNS_IN_A_ROW:
                given_up.add(check.tool)
            self._stop_after(MAX_BREAKDOWNS_IN_A_ROW**2)

    def _keep_if_smaller(self, check: Check, counterexample: Counterexample) -> None:
        discovery = self.discoveries[counterexample.finding.group]
        if (size := _size(counterexample.case)) < discovery.size:
            discovery.finding, discovery.check_id, discovery.size = counterexample.with_case(), check.id, size

    def _explore(self, source: Generated, explorer: Explorer) -> None:
        known = set(self.discoveries)
        new: dict[tuple[str, str], Counterexample] = {}

        def visit(case: Case) -> None:
            for each in self._put(source, source.rule, case):
                if each.finding.group not in known:
                    new.setdefault(each.finding.group, each)
            if self._breakdowns or self._has_used(1):
                raise EndSearch

        try:
            explorer.visit(visit)
            for group, counterexample in new.items():
                self.discoveries[group].finding = counterexample.shrunk(explorer, self.examine)
        finally:
            for group in new:
                self.on_discovery(self.discoveries[group])
        self._stop_after(MAX_BREAKDOWNS_IN_A_ROW)

    def _stop_after(self, breakdowns: int) -> None:
        if self._breakdowns >= breakdowns:
            self.stopped_because = f"{self._breakdowns} inputs in a row got no well-formed outcome"

    def _put(self, check: Check, rule: str, case: Case) -> list[Counterexample]:
        """One counterexample for each cause."""
        try:
            seen = {each.finding.group: each for each in counterexamples(case, self.examine)}
        except NotApplicable as error:
            self.not_applicable[str(error)] += 1
            self.on_input(self)
            return []
        broke_down = self.broke_down() or any(requirement == req.ANSWERS for requirement, _ in seen)
        self._breakdowns = self._breakdowns + 1 if broke_down else 0
        tool = check.tool or _NO_TOOL
        for tally in (
            self.total,
            self.by_rule.setdefault(rule, Tally()),
            self.by_tool.setdefault(tool, Tally()),
        ):
            tally.inputs += 1
            tally.rejected += case.rejects
            tally.findings += bool(seen)
        for group, counterexample in seen.items():
            if group not in self.discoveries:
                self.discoveries[group] = Discovery(counterexample.with_case(), check.id, _size(case))
            self.discoveries[group].inputs += 1
            self.discoveries[group].tools.add(tool)
            if self.fail_fast and counterexample.finding.level == "MUST":
                self.stopped_because = "--fail-fast"
        self.on_input(self)
        return list(seen.values())


def _size(case: Case) -> int:
    return len(case.params) + sum(len(answer.body) for answer in case.answers if isinstance(answer, Reply))
