"""Brings a known-failures file up to date with a run. Reasons and comments stay as they are."""

from pathlib import Path
from typing import Any

import tomlkit
from msgspec.structs import replace

from conformance.core.documents import write_atomically
from conformance.core.escape import visible
from conformance.engine.cover import cover
from conformance.engine.known_failures import VERSION, read_known_failures
from conformance.engine.plan import Plan
from conformance.engine.results import FindingGroup, Report
from conformance.engine.verdict import conclude, result_of

STAND_IN_REASON = "No reason given yet."
_NEW_FILE = f"""\
# Failures that `ghconform certify --known-failures` accepts. Give each its reason.
version = {VERSION}

"""


def write_known_failures(path: Path, plan: Plan, report: Report) -> Report:
    """Drops stale patterns, adds the new failures, and gives the report as the new file makes it."""
    source = plan.settings.known_failures
    document = tomlkit.parse(Path(source).read_text("utf-8-sig") if source else _NEW_FILE)
    entries = document.setdefault("failure", tomlkit.aot())
    stale = {(known.pattern, known.requirement, known.cause) for known in report.stale}
    for entry in entries:
        for pattern in list(entry["ids"]):
            if (pattern, *_fault(entry)) in stale:
                entry["ids"].remove(pattern)
    for cause in sorted(report.findings, key=lambda cause: (cause.requirement, cause.cause)):
        if cause.status == "failed":
            ids = _entry_for(cause, entries)["ids"]
            ids.extend(_patterns_for(cause, plan, report))
            ids.multiline(len(ids) > 1)
    for index in reversed(range(len(entries))):
        if not entries[index]["ids"]:
            del entries[index]
    write_atomically(path, document.as_string().encode())
    return _judge_again(path, plan, report)


def _fault(entry: Any) -> tuple[str | None, str | None]:
    return entry.get("requirement"), entry.get("cause")


def _entry_for(cause: FindingGroup, entries: Any) -> Any:
    for entry in entries:
        if _fault(entry) == (cause.requirement, cause.cause):
            return entry
    reason = f"{STAND_IN_REASON} Seen in {visible(cause.example_id)}."
    entries.append({"requirement": cause.requirement, "cause": cause.cause, "reason": reason, "ids": []})
    return entries[-1]


def _patterns_for(cause: FindingGroup, plan: Plan, report: Report) -> list[str]:
    fault = cause.requirement, cause.cause
    wanted, may_match = set(), set()
    for result in report.results:
        if any((finding.requirement, finding.cause) == fault for finding in result.findings):
            wanted.add(result.id)
        if result.was_skipped or any((each.requirement, each.cause) == fault for each in result.all_findings):
            may_match.add(result.id)
    # A check that is not about the requirement can hide nothing, so a glob may take it in.
    spared = {check.id for check in plan.suite if cause.requirement in check.requirements} - may_match
    return cover(wanted, spared)


def _judge_again(path: Path, plan: Plan, report: Report) -> Report:
    run = replace(report, known_failures=read_known_failures(path, plan.suite))
    results = [
        result if result.status == "not-run" else result_of(check, result.all_findings, run)
        for check, result in zip(plan.checks, report.results, strict=True)
    ]
    return conclude(run, results)
