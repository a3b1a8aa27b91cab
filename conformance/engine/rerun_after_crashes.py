"""Runs a plan to its end in spite of crashes, so that one run can write down every failure."""

from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from conformance.contract.requirements import guest as req
from conformance.engine.plan import Plan
from conformance.engine.results import CheckResult, KnownPattern, Report
from conformance.engine.verdict import conclude_again


def run_past_crashes(plan: Plan, run_plan: Callable[[Plan], Report]) -> Report:
    """Runs a plan, then reruns the checks that a new crash cut short, treating that crash as known."""
    report = run_plan(plan)
    tolerated: set[str] = set()
    while _is_worth_rerunning(report):
        crashes = {cause for result in report.results for cause in _crashes(result)} - tolerated
        if not crashes:
            break
        tolerated |= crashes
        cut_short = {each.id for each in report.results if each.was_skipped or crashes & _crashes(each)}
        known = (*plan.run.known_failures, *(KnownPattern("*", req.ANSWERS, each, "") for each in tolerated))
        checks = [check for check in plan.checks if check.id in cut_short]
        again = run_plan(replace(plan, checks=checks, run=replace(plan.run, known_failures=known)))
        run = replace(
            report,
            stops=again.stops,
            seconds=round(report.seconds + again.seconds, 2),
            replies=dict(Counter(report.replies) + Counter(again.replies)),
        )
        results = {each.id: each for each in report.results}
        results |= {each.id: each for each in again.results if not each.was_skipped}
        report = conclude_again(run, plan.checks, results.values())
    return report


def _is_worth_rerunning(report: Report) -> bool:
    """Whether to rerun. A target that was given up before it passed anything would only crash again."""
    is_hopeless = not report.counts["passed"] and any(result.was_skipped for result in report.results)
    return not is_hopeless and all(stop.kind == "gave-up" for stop in report.stops)


def _crashes(result: CheckResult) -> set[str]:
    return {finding.cause for finding in result.findings if finding.requirement == req.ANSWERS}
