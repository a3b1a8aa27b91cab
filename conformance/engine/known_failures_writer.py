"""Brings a known-failures file up to date with a run. Reasons and comments stay as they are."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from conformance.core.documents import is_stream, updating
from conformance.core.escape import visible
from conformance.engine.cover import cover
from conformance.engine.groups import MISSING_TOOL
from conformance.engine.known_failures import VERSION, names, parse_known_failures, read_known_failures
from conformance.engine.known_failures_text import Entry, Ids, with_entries, with_ids
from conformance.engine.plan import Plan
from conformance.engine.results import FindingGroup, KnownPattern, Report
from conformance.engine.verdict import conclude_again

STAND_IN_REASON = "No reason given yet."
_NEW_FILE = f"""\
# Failures that `--known-failures` accepts. Give each its reason.
version = {VERSION}
"""


def write_known_failures(path: Path, plan: Plan, report: Report) -> Report:
    """Drops stale patterns, adds the new failures, and gives the report as the new file makes it."""
    with updating(path) as save:
        # Read under the lock: another shard, or the user, may have changed it during the run.
        source = path if not is_stream(path) and path.stat().st_size else plan.settings.known_failures
        if source:
            read_known_failures(Path(source), ())
        text = _updated(Path(source).read_text("utf-8-sig") if source else _NEW_FILE, plan, report)
        known = parse_known_failures(text, plan.suite)
        save(text)
    return conclude_again(replace(report, known_failures=known), plan.checks, report.results)


def _updated(text: str, plan: Plan, report: Report) -> str:
    stale = {(known.pattern, known.requirement, known.cause) for known in report.stale}
    additions: dict[tuple[str, str, str | None], Entry] = {}
    for group in sorted(report.findings, key=lambda group: (group.requirement, group.cause)):
        for reason, ids in _patterns_by_reason(group, plan, report) if group.status == "failed" else ():
            additions[group.requirement, group.cause, reason] = {
                "requirement": group.requirement,
                "cause": group.cause,
                "reason": reason or f"{STAND_IN_REASON} Seen in {visible(group.example_id)}.",
                "ids": [each.encode(errors="replace").decode() for each in ids],  # TOML has no lone surrogate
            }

    findings = {result.id: result.all_findings for result in report.results}

    def counted(entry: Entry, ids: Iterable[str]) -> dict[str, int]:
        named = KnownPattern("", entry.get("requirement"), entry.get("cause"), "")
        seen = {id: [each.calls for each in findings.get(id, ()) if names(named, each)] for id in ids}
        return {id: max(calls) for id, calls in seen.items() if any(calls)}

    def updated(entry: Entry) -> Ids:
        fault = entry.get("requirement"), entry.get("cause")
        kept = [pattern for pattern in entry["ids"] if (pattern, *fault) not in stale]
        # An id that the user has left without a count stays so.
        calls = {id: count for id, count in entry.get("calls", {}).items() if id in kept}
        calls |= counted(entry, calls)
        for reason in (entry["reason"], None):
            added = additions.pop((*fault, reason), {"ids": []})["ids"]  # type: ignore[arg-type]
            new = sorted(set(added).difference(kept))
            kept += new
            calls |= counted(entry, new)
        return Ids(kept, calls)

    text = with_ids(text, updated)
    entries = [(entry, counted(entry, entry["ids"])) for entry in additions.values()]
    return with_entries(text, [{**entry, "calls": calls} if calls else entry for entry, calls in entries])


def _patterns_by_reason(
    group: FindingGroup, plan: Plan, report: Report
) -> Iterator[tuple[str | None, list[str]]]:
    """The reason is None where the user has yet to give one."""
    fault = group.requirement, group.cause
    failed = [
        result
        for result in report.results
        if any(each.group == fault and not each.known_calls for each in result.findings)
    ]
    if not failed:
        return
    if fault not in MISSING_TOOL:
        yield None, _cover({result.id for result in failed}, fault, plan, report)
        return
    # Earlier releases gave a missing tool other causes. Their entries are stale now, but not their reasons.
    reasons: dict[str | None, str] = {}
    for result in failed:
        for known in report.patterns_for(result.id):
            if known.is_stale and not known.reason.startswith(STAND_IN_REASON):
                reasons.setdefault(result.tool, known.reason)
    patterns: defaultdict[str | None, set[str]] = defaultdict(set)
    for result in failed:
        of_its_tool = result.id.split("/")[1:-1][:1] == [result.tool]
        patterns[reasons.get(result.tool)].add(f"*/{result.tool}/*" if of_its_tool else result.id)
    yield from ((reason, sorted(ids)) for reason, ids in patterns.items())


def _cover(wanted: set[str], fault: tuple[str, str], plan: Plan, report: Report) -> list[str]:
    may_match = {
        result.id
        for result in report.results
        if result.was_skipped or any(each.group == fault for each in result.all_findings)
    }
    # A check that is not about the requirement can hide nothing, so a glob may take it in.
    spared = {check.id for check in plan.suite if fault[0] in check.requirements} - may_match
    return cover(wanted, spared)
