"""Decides every status, verdict and exit code. Nothing else does."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from conformance.core.findings import Finding, Gap
from conformance.engine.checks import Check
from conformance.engine.groups import finding_groups
from conformance.engine.known_failures import excuses, judge_patterns, known_in_its_tool, patterns_about
from conformance.engine.results import STATUSES, CheckResult, KnownFinding, Report, Run, Status, Verdict
from conformance.engine.selection import glob

_NOTHING_APPLIES = "no check applies to this target"


def result_of(check: Check, findings: Iterable[Finding], run: Run) -> CheckResult:
    unexcused, known = [], []
    for each in findings:
        finding = replace(each, known_calls=0, unrecorded=False)
        fails = finding.level == "MUST" or run.selection.strict
        listed = patterns_about(check.id, finding, run) if fails else []
        excusing = (pattern for pattern in listed if excuses(pattern, check.id, finding))
        if excuse := next(excusing, None) or (fails and known_in_its_tool(check, finding, run)):
            known.append(KnownFinding(finding, excuse.reason))
        else:
            allowed = max((pattern.calls or 0 for pattern in listed), default=0)
            unexcused.append(replace(finding, known_calls=allowed, unrecorded=bool(listed) and not allowed))
    status: Status
    if any(finding.level == "MUST" or run.selection.strict for finding in unexcused):
        status = "failed"
    elif known:
        status = "known-failure"
    elif unexcused:
        status = "warned"
    else:
        status = "passed"
    return CheckResult(check.id, check.tool, check.requirements, status, tuple(unexcused), tuple(known))


def not_run(check: Check, reason: str, *, applicable: bool = True) -> CheckResult:
    return CheckResult(
        check.id, check.tool, check.requirements, "not-run", reason=reason, applicable=applicable
    )


def with_gaps(result: CheckResult, gaps: Iterable[Gap], run: Run) -> CheckResult:
    """Adds a check's gaps, the things that it could not examine, to its result.

    A check with a gap has not passed. Accepting a tool's gap also accepts those of its parameters.
    """

    def is_accepted(gap: Gap) -> bool:
        names = gap.name, gap.name.rpartition("/")[0]
        return gap.accepted or any(
            glob(pattern)(name) for pattern in run.selection.accepted_gaps for name in names
        )

    named = {gap.name: replace(gap, accepted=is_accepted(gap)) for gap in gaps}
    if not named:
        return result
    status = "not-run" if result.status == "passed" else result.status
    reason = next(iter(named.values())).reason if status == "not-run" else ""
    return replace(result, status=status, reason=reason, applicable=True, gaps=tuple(named.values()))


def conclude(run: Run, results: Sequence[CheckResult]) -> Report:
    counts = Counter(result.status for result in results)
    patterns = judge_patterns(run, results)
    gaps = _why_incomplete(run, results)
    is_audit = run.target.profile == "audit"
    verdict: Verdict
    if any(stop.kind in ("interrupted", "missing-shard") for stop in run.stops):
        verdict = "incomplete"
    elif counts["failed"] or counts["known-failure"] or any(pattern.is_stale for pattern in patterns):
        verdict = "audit-failed" if is_audit else "not-certified"
    elif gaps:
        verdict = "incomplete"
    else:
        verdict = "audit-passed" if is_audit else "certified"
    facts = {name: getattr(run, name) for name in Run.__struct_fields__}
    facts["known_failures"] = patterns
    return Report(
        **facts,
        verdict=verdict,
        incomplete_because=gaps,
        counts={status: counts[status] for status in STATUSES},
        filtered_out=run.suite.checks - len(results),
        findings=finding_groups(run, results),
        results=tuple(results),
    )


def conclude_again(run: Run, checks: Iterable[Check], results: Iterable[CheckResult]) -> Report:
    """Judges the same findings again, under this run's known failures."""
    judged = [
        result
        if result.status == "not-run"
        else with_gaps(result_of(check, result.all_findings, run), result.gaps, run)
        for check, result in zip(checks, results, strict=True)
    ]
    return conclude(run, judged)


def exit_code(report: Report) -> int:
    stops = {stop.kind for stop in report.stops}
    if "interrupted" in stops:
        return 130
    if "harness-error" in stops:
        return 2
    if report.counts["failed"] or report.stale:
        return 1
    return 2 if stops or left_unchecked(report) else 0


def left_unchecked(report: Report) -> list[str]:
    """Says why chosen checks did not run. They may hide any fault, so no known failure excuses that."""
    reasons = [reason for result in report.results for reason in why_unexamined(result)]
    is_a_shard = len(report.selection.shards) < report.selection.shard_count
    if not reasons and not is_a_shard and all(result.status == "not-run" for result in report.results):
        return [_NOTHING_APPLIES]
    return list(dict.fromkeys(reasons))


def why_unexamined(result: CheckResult) -> list[str]:
    """Returns one line for each thing that a check left out and the user has not accepted."""
    if result.gaps:
        return [f"{gap.name} was not examined: {gap.reason}" for gap in result.gaps if not gap.accepted]
    return [result.reason] if result.was_skipped else []


def _why_incomplete(run: Run, results: Sequence[CheckResult]) -> tuple[str, ...]:
    """Returns the reasons why this is less than a whole run."""
    chosen = run.selection
    gaps = [stop.reason for stop in run.stops]
    if chosen.only or chosen.tools:
        gaps.append("a filter chose the checks")
    if chosen.last_failed:
        gaps.append("--last-failed chose the checks")
    if len(chosen.shards) < chosen.shard_count:
        gaps.append(f"it holds {len(chosen.shards)} of {chosen.shard_count} shards")
    if chosen.examples < chosen.default_examples:
        gaps.append(f"a property got {chosen.examples} examples, under the default {chosen.default_examples}")
    if run.known_failures and not any(result.known for result in results):
        gaps.append("the known-failures file has entries, and none of them failed in this run")
    gaps += [reason for result in results for reason in why_unexamined(result)]
    if accepted := dict.fromkeys(gap.name for result in results for gap in result.gaps if gap.accepted):
        gaps.append(f"you left out {', '.join(accepted)}")
    if not gaps and len(results) != run.suite.checks:
        gaps.append("some checks have no result")
    if not gaps and all(result.status == "not-run" for result in results):
        gaps.append(_NOTHING_APPLIES)
    return tuple(dict.fromkeys(gaps))
