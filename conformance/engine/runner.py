"""The run loop: every chosen check ends with exactly one result, however the run ends."""

import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime

from msgspec.structs import replace

from conformance.core.errors import CannotRun
from conformance.engine.batches import batches_of
from conformance.engine.checks import Check
from conformance.engine.coverage import CoverageTally
from conformance.engine.executor import Attempt, Executor
from conformance.engine.give_up import GiveUpPolicy
from conformance.engine.parallel import attempt_in_workers, jobs_for
from conformance.engine.plan import Plan
from conformance.engine.results import CheckResult, EarlyEnd, Report
from conformance.engine.verdict import conclude, not_run

MAX_HARNESS_ERRORS = 5


def run_plan(
    plan: Plan,
    on_result: Callable[[CheckResult], None] = lambda result: None,
    schedule: Iterable[Check] | None = None,
) -> Report:
    """Runs the plan's checks and returns the report.

    If a `schedule` is given, its checks run instead. It may be a generator that chooses each check by the
    results before it.
    """
    started, began = datetime.now(UTC), time.monotonic()
    tally = _Tally(plan.settings.fail_fast)
    try:
        with closing(_attempts(plan, schedule)) as attempts:
            for attempt in attempts:
                tally.add(attempt)
                on_result(attempt.result)
                if tally.ending:
                    break
    except KeyboardInterrupt:
        tally.ending = EarlyEnd("interrupted", "the run was interrupted")
    except CannotRun as error:
        if not tally.results:
            raise
        tally.ending = EarlyEnd("harness-error", str(error))
    return tally.report(plan, started, time.monotonic() - began)


class _Tally:
    """Collects a run's results, and decides when the run must end early."""

    def __init__(self, fail_fast: bool) -> None:
        self.results: dict[str, CheckResult] = {}
        self.ending: EarlyEnd | None = None
        self._fail_fast = fail_fast
        self._errors: list[EarlyEnd] = []
        self._replies: Counter[str] = Counter()
        self._give_up = GiveUpPolicy()
        self._coverage = CoverageTally()

    def add(self, attempt: Attempt) -> None:
        result = attempt.result
        self.results[result.id] = result
        self._give_up.note(result.tool, attempt.responsiveness)
        for provenance, count in attempt.replies.items():
            self._replies[provenance] += count
        self._coverage.add(attempt.progress)
        if attempt.error:
            self._errors.append(attempt.error)
        if len(self._errors) >= MAX_HARNESS_ERRORS:
            self.ending = EarlyEnd("harness-error", f"the harness failed in {MAX_HARNESS_ERRORS} checks")
        elif self._fail_fast and result.status == "failed":
            self.ending = EarlyEnd("fail-fast", "--fail-fast ended the run at the first failure")
        elif reason := self._give_up.reason_to_stop():
            self.ending = EarlyEnd("gave-up", f"gave up: {reason}")

    def report(self, plan: Plan, started: datetime, seconds: float) -> Report:
        reason = self.ending.reason if self.ending else "the harness lost this result"
        run = replace(
            plan.run,
            started=started.isoformat(timespec="seconds"),
            seconds=round(seconds, 2),
            stops=(*self._errors, *filter(None, [self.ending])),
            replies=dict(sorted(self._replies.items())),
            coverage=self._coverage.files(),
        )
        return conclude(run, [self.results.get(check.id) or not_run(check, reason) for check in plan.checks])


def _attempts(plan: Plan, schedule: Iterable[Check] | None) -> Generator[Attempt, None, None]:
    batches = batches_of(plan)
    jobs = min(jobs_for(plan), len({check.tool for check in plan.checks}))
    if jobs <= 1 or plan.listener is not None or schedule is not None:
        yield from _attempt_serially(plan, batches if schedule is None else [schedule])
    elif plan.target.copies == "side by side until one fails" and not plan.settings.jobs:
        yield from _attempt_in_parallel_until_failure(plan, batches, jobs)
    else:
        yield from attempt_in_workers(plan, batches, jobs)


def _attempt_serially(plan: Plan, batches: Iterable[Iterable[Check]]) -> Iterator[Attempt]:
    with closing(Executor(plan)) as executor:
        for batch in batches:
            yield from executor.attempt_all(batch)


def _attempt_in_parallel_until_failure(
    plan: Plan, batches: Sequence[Sequence[Check]], jobs: int
) -> Iterator[Attempt]:
    """Runs copies of a target that may share files. After any failure, one copy does the work again.

    The first batch runs alone, so that a command that builds its program has done so before a second starts.
    """
    first, *others = batches
    has_failed = False
    for attempt in _attempt_serially(plan, [first]):
        has_failed |= attempt.went_wrong
        yield attempt
    reported: set[str] = set()
    if not has_failed:
        with suppress(CannotRun):
            for attempt in attempt_in_workers(plan, others, jobs, until_a_failure=True):
                reported.add(attempt.result.id)
                yield attempt
    if len(reported) < sum(map(len, others)):
        for attempt in _attempt_serially(plan, others):
            if attempt.went_wrong or attempt.result.id not in reported:
                yield attempt
