"""A run of `fuzz`: it hands checks to the run loop until its budget is spent, and counts the findings."""

import heapq
import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from random import Random

from conformance.core.cases import Case
from conformance.core.errors import NotApplicable
from conformance.core.findings import Finding
from conformance.engine.checks import Check
from conformance.engine.results import CheckResult
from conformance.engine.session import Listener
from conformance.engine.trials import RandomCheck, with_case

FIXED = "fixed cases"
FIRST_ROUND = 3
LARGEST_ROUND = 100
"""Rounds are counted in examples. They start small, so that a small budget reaches many checks."""
_NO_TOOL = "(no tool)"

Group = tuple[str, str]


@dataclass
class Tally:
    inputs: int = 0
    rejected: int = 0
    """The inputs that the contract rejects."""
    findings: int = 0
    """The inputs that showed at least one finding."""


@dataclass
class FindingSummary:
    """All that was seen of one requirement and cause. `finding` is the smallest example."""

    finding: Finding
    check_id: str
    size: float = math.inf
    inputs: int = 0
    tools: set[str] = field(default_factory=set)
    is_announced: bool = False


@dataclass
class Campaign(Listener):
    seed: int
    max_inputs: float = math.inf
    max_seconds: float = math.inf
    fail_fast: bool = False
    ignored: Collection[Group] = ()
    """The give-up policy needs these findings, but the user is not shown them."""
    on_input: Callable[["Campaign"], None] = lambda campaign: None
    on_new_finding: Callable[[FindingSummary], None] = lambda summary: None

    total: Tally = field(default_factory=Tally)
    by_rule: defaultdict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    by_tool: defaultdict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    not_applicable: Counter[str] = field(default_factory=Counter)
    given_up: dict[str | None, str] = field(default_factory=dict)
    """The tools that are no longer asked, each with the reason."""
    summaries: dict[Group, FindingSummary] = field(default_factory=dict)
    done: set[str] = field(default_factory=set)
    """The ids of the checks that have run."""
    stopped_because: str = ""

    _started: float = field(default_factory=time.monotonic)
    _share: float = 1
    """How much of the budget may be spent by the end of the current check."""
    _check: Check | None = None
    _failures: defaultdict[Group, list[tuple[Finding, Case]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    """What the inputs of the current check have shown so far."""

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def spent(self) -> int:
        return self.total.inputs + self.not_applicable.total()

    def wants_more(self) -> bool:
        is_spent = (
            self.spent >= self.max_inputs * self._share or self.seconds >= self.max_seconds * self._share
        )
        return not is_spent and not self.stopped_because

    def within_share(self, checks: Iterable[Check], share: float) -> Iterator[Check]:
        """Yields the checks until this fraction of the whole budget is spent."""
        self._share = share
        for check in checks:
            if not self.wants_more():
                return
            self._check = check
            yield check

    def outside_the_budget(self, checks: Iterable[Check]) -> Iterator[Check]:
        inputs, seconds = self.spent, self.seconds
        yield from self.within_share(checks, math.inf)
        self.max_inputs += self.spent - inputs
        self.max_seconds += self.seconds - seconds

    def rounds(self, checks: Sequence[RandomCheck]) -> Iterator[Check]:
        """Yields rounds of the checks until the budget is spent.

        The checks are grouped by `rule`, and the group that has had the fewest inputs for its `shares` goes
        next. If elapsed time decided instead, two runs with one seed would differ.
        """
        self._share = 1
        by_rule: defaultdict[str, list[RandomCheck]] = defaultdict(list)
        for check in checks:
            by_rule[check.rule].append(check)
        rules = [self._rounds_of(rule, of_rule) for rule, of_rule in by_rule.items()]
        Random(self.seed).shuffle(rules)
        queue = [(0.0, index) for index in range(len(rules))]
        while queue and self.wants_more():
            had, index = heapq.heappop(queue)
            if round := next(rules[index], None):
                self._check, before = round, self.spent
                yield round
                self.announce()
                heapq.heappush(queue, (had + max(self.spent - before, 1) / round.shares, index))

    def _rounds_of(self, rule: str, checks: list[RandomCheck]) -> Iterator[RandomCheck]:
        order, size = Random(f"{self.seed}/{rule}"), FIRST_ROUND
        for number in count():
            if not (checks := [check for check in checks if check.tool not in self.given_up]):
                return
            for check in order.sample(checks, len(checks)):
                yield replace(check, seed=f"{self.seed}/{number}", examples=size)
            size = min(size * 2, LARGEST_ROUND)

    def judged(self, case: Case, findings: list[Finding]) -> None:
        assert self._check
        shown = {finding.group: finding for finding in findings if finding.group not in self.ignored}
        rule = self._check.rule if isinstance(self._check, RandomCheck) else FIXED
        for tally in (self.total, self.by_rule[rule], self.by_tool[self._check.tool or _NO_TOOL]):
            tally.inputs += 1
            tally.rejected += case.rejects
            tally.findings += bool(shown)
        for group, finding in shown.items():
            self._failures[group].append((finding, case))
            if self.fail_fast and finding.level == "MUST":
                self.stopped_because = "--fail-fast"
        self.on_input(self)

    def refused(self, case: Case, refusal: NotApplicable) -> None:
        self.not_applicable[str(refusal)] += 1
        self.on_input(self)

    def ended(self, result: CheckResult) -> None:
        """Records a finished check. Its findings are already shrunk, and traced to any earlier calls."""
        self._keep(result.findings)
        # A check that is skipped for a gap, such as a host's extra tool, does not give up its tool.
        if result.was_skipped and not result.gaps:
            self.given_up[result.tool] = result.reason
        else:
            self.done.add(result.id)

    def finish(self) -> None:
        """Keeps what an interrupted check had found, and announces all that is left."""
        self._keep([failures[0][0] for failures in self._failures.values()])
        self.announce()

    def announce(self) -> None:
        for summary in self.summaries.values():
            if not summary.is_announced:
                summary.is_announced = True
                self.on_new_finding(summary)

    def _keep(self, findings: Iterable[Finding]) -> None:
        for finding in (each for each in findings if each.group not in self.ignored):
            assert self._check
            # A finding that is blamed on earlier calls has no inputs of its own, so it takes its check's.
            failures = self._failures.get(finding.group) or next(iter(self._failures.values()), [])
            summary = self.summaries.setdefault(finding.group, FindingSummary(finding, self._check.id))
            summary.inputs += len(failures)
            summary.tools.add(self._check.tool or _NO_TOOL)
            if not failures or summary.is_announced:
                continue
            smallest, case = min(failures, key=lambda failure: failure[1].size)
            if case.size < summary.size:
                is_explained = finding.case is not None or finding.group != smallest.group
                summary.finding = with_case(finding if is_explained else smallest, case)
                summary.check_id, summary.size = self._check.id, case.size
        self._failures.clear()
