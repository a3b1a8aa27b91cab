"""Runs properties in rounds until a budget is spent."""

import itertools
import math
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from conformance.contract.requirements import guest as req
from conformance.core.cases import Case
from conformance.core.errors import NotApplicable
from conformance.core.findings import Finding
from conformance.suites.properties.check import Property
from conformance.suites.properties.explore import Counterexample, EndSearch, Examine, Search, counterexamples

FIRST_ROUND = 3
LARGEST_ROUND = 100
MAX_BREAKDOWNS_IN_A_ROW = 3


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
    property_id: str
    inputs: int = 0
    tools: set[str] = field(default_factory=set)


@dataclass
class Campaign:
    properties: Sequence[Property]
    examine: Examine
    seed: int
    max_inputs: float = math.inf
    max_seconds: float = math.inf
    fail_fast: bool = False
    on_input: Callable[["Campaign"], None] = lambda campaign: None
    on_discovery: Callable[[Discovery], None] = lambda discovery: None

    total: Tally = field(default_factory=Tally)
    by_rule: dict[str, Tally] = field(default_factory=dict)
    by_tool: dict[str, Tally] = field(default_factory=dict)
    not_applicable: Counter[str] = field(default_factory=Counter)
    discoveries: dict[tuple[str, str], Discovery] = field(default_factory=dict)
    stopped_because: str = ""
    _started: float = field(default_factory=time.monotonic)
    _breakdowns: int = 0

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def is_over(self) -> bool:
        spent = self.total.inputs + self.not_applicable.total()
        return bool(self.stopped_because) or spent >= self.max_inputs or self.seconds >= self.max_seconds

    def run(self) -> None:
        for prop, search in self._searches():
            if self.is_over:
                return
            self._explore(prop, search)

    def _searches(self) -> Iterator[tuple[Property, Search]]:
        """Rounds start small, so that a small budget is spread over the properties too."""
        order = random.Random(self.seed)
        size = FIRST_ROUND
        for number in itertools.count():
            for prop in order.sample(self.properties, len(self.properties)):
                yield prop, Search(prop.trials, f"{self.seed}/{number}/{prop.id}", size * prop.examples)
            size = min(size * 2, LARGEST_ROUND)

    def _explore(self, prop: Property, search: Search) -> None:
        new: list[Counterexample] = []
        broke_down = False

        def visit(case: Case) -> None:
            nonlocal broke_down
            try:
                seen = counterexamples(case, self.examine)
            except NotApplicable as error:
                self.not_applicable[str(error)] += 1
            else:
                new.extend(self._count(prop, case, seen))
                broke_down = any(each.finding.requirement == req.ANSWERS for each in seen)
                self._breakdowns = self._breakdowns + 1 if broke_down else 0
            self.on_input(self)
            if broke_down or self.is_over:
                raise EndSearch

        try:
            search.visit(visit)
            for counterexample in new:
                self.discoveries[counterexample.finding.group].finding = counterexample.shrunk(
                    search, self.examine
                )
        finally:  # after Ctrl-C too, so that no finding is lost
            for counterexample in new:
                self.on_discovery(self.discoveries[counterexample.finding.group])
        if self._breakdowns >= MAX_BREAKDOWNS_IN_A_ROW:
            self.stopped_because = f"{self._breakdowns} inputs in a row got no well-formed outcome"

    def _count(self, prop: Property, case: Case, seen: list[Counterexample]) -> list[Counterexample]:
        """Gives the counterexamples whose cause is new."""
        for tally in (
            self.total,
            self.by_rule.setdefault(prop.rule, Tally()),
            self.by_tool.setdefault(prop.tool, Tally()),
        ):
            tally.inputs += 1
            tally.rejected += case.rejects
            tally.findings += bool(seen)
        new = []
        for cause, counterexample in {each.finding.group: each for each in seen}.items():
            if cause not in self.discoveries:
                self.discoveries[cause] = Discovery(counterexample.with_case(), prop.id)
                new.append(counterexample)
            self.discoveries[cause].inputs += 1
            self.discoveries[cause].tools.add(prop.tool)
            if self.fail_fast and counterexample.finding.level == "MUST":
                self.stopped_because = "--fail-fast"
        return new
