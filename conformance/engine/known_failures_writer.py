"""Brings a known-failures file up to date with a run. Reasons and comments stay as they are.

What is written excuses only the findings of this run, because each pattern comes with their fingerprints.
The one exception is a tool that is not implemented at all, which fails alike on every input.
"""

import textwrap
from collections import defaultdict
from pathlib import Path

from msgspec.structs import replace

from conformance.contract.requirements import guest as req
from conformance.core.documents import is_stream, updating
from conformance.core.escape import visible
from conformance.engine.groups import occurrences
from conformance.engine.judge import NOT_IMPLEMENTED
from conformance.engine.known_failures import (
    VERSION,
    fingerprint_in,
    is_about,
    parse_known_failures,
    read_known_failures,
)
from conformance.engine.known_failures_text import Entry, Ids, with_entries, with_ids
from conformance.engine.plan import Plan
from conformance.engine.results import CheckResult, KnownPattern, Report
from conformance.engine.selection import globbed
from conformance.engine.verdict import conclude_again

STAND_IN_REASON = "No reason given yet."
MAX_PLAIN_IDS = 200
"""A fault in more checks than this is listed by tool, which keeps the file short."""

_FINGERPRINTS_WIDTH = 108
_TOOL_IS_MISSING = req.ACCEPTS, NOT_IMPLEMENTED
_NEW_FILE = f"""\
# Failures that `--known-failures` accepts. Give each its reason.
version = {VERSION}
"""

Fault = tuple[str | None, str | None]
"""A requirement and a cause."""


def write_known_failures(path: Path, plan: Plan, report: Report) -> Report:
    """Drops stale patterns and adds the new failures. Returns the report as judged under the new file."""
    with updating(path) as save:
        # Read the file again under the lock, as another shard or the user may have changed it meanwhile.
        source = path if not is_stream(path) and path.stat().st_size else plan.settings.known_failures
        if source:
            read_known_failures(Path(source), ())
        text = Path(source).read_text("utf-8-sig") if source else _NEW_FILE
        text = _Update(plan, report).applied_to(text)
        known = parse_known_failures(text, plan.suite)
        save(text)
    return conclude_again(replace(report, known_failures=known), plan.checks, report.results)


class _Update:
    """The changes that one run makes to a known-failures file."""

    def __init__(self, plan: Plan, report: Report) -> None:
        self._report = report
        self._suite = {check.id: check.id for check in plan.suite}
        self._results = {result.id: result for result in report.results if not result.was_skipped}
        self._stale = {(known.pattern, known.requirement, known.cause) for known in report.stale}
        self._missing_tools = _missing_tools(report)
        self._unlisted: defaultdict[Fault, list[CheckResult]] = defaultdict(list)
        """For each fault, the failed checks that no pattern names yet."""
        for result in report.results:
            for seen in occurrences(result, report.selection.strict):
                if seen.status == "failed" and not seen.finding.is_listed:
                    self._unlisted[seen.finding.group].append(result)

    def applied_to(self, text: str) -> str:
        text = with_ids(text, self._updated_ids)
        entries = []
        for fault in sorted(self._unlisted):
            reason = f"{STAND_IN_REASON} Seen in {visible(self._unlisted[fault][0].id)}."
            entry = {"requirement": fault[0], "cause": fault[1], "reason": reason}
            entries.append((entry, self._updated_ids({**entry, "ids": []})))
        return with_entries(text, entries)

    def _updated_ids(self, entry: Entry) -> Ids:
        """Returns an entry's new ids. The first entry about a fault also takes that fault's new failures."""
        fault = entry.get("requirement"), entry.get("cause")
        ids = Ids([pattern for pattern in entry["ids"] if (pattern, *fault) not in self._stale], {}, {})
        counts, recorded = entry.get("calls", {}), entry.get("fingerprints", {})
        # A pattern that the user has left without fingerprints or a count gets none.
        for pattern in ids.patterns:
            if pattern in recorded:
                ids.fingerprints[pattern] = self._fingerprints(pattern, fault, recorded[pattern])
            elif pattern in counts and (found := self._fingerprints(pattern, fault)):
                ids.fingerprints[pattern] = found
            elif pattern in counts:
                ids.calls[pattern] = counts[pattern]
        for pattern, needs_fingerprints in sorted(self._new_patterns(fault).items()):
            if pattern not in ids.patterns:
                ids.patterns.append(pattern)
                if needs_fingerprints:
                    ids.fingerprints[pattern] = self._fingerprints(pattern, fault)
        return ids

    def _new_patterns(self, fault: Fault) -> dict[str, bool]:
        """Returns patterns for the fault's unlisted failures, each with whether it needs fingerprints."""
        failed = self._unlisted.pop(fault, [])
        patterns = {}
        for result in failed:
            # A workflow has no tool of its own. Each tool that it lacks also fails that tool's own checks.
            is_missing = fault == _TOOL_IS_MISSING and result.tool in (None, *self._missing_tools)
            names_its_tool = result.id.split("/")[1:-1][:1] == [result.tool]
            by_tool = names_its_tool and (is_missing or len(failed) > MAX_PLAIN_IDS)
            pattern = f"*/{result.tool}/*" if by_tool else result.id
            pattern = pattern.encode(errors="replace").decode()  # TOML cannot hold a lone surrogate.
            patterns[pattern] = not is_missing
        return patterns

    def _fingerprints(self, pattern: str, fault: Fault, earlier: str = "") -> str:
        """Returns the fingerprints of a pattern's findings. Earlier ones stay if some checks did not run."""
        known, results = KnownPattern(pattern, *fault, ""), globbed(pattern, self._results)
        found = {
            fingerprint_in(result.id, finding)
            for result in results
            for finding in result.all_findings
            if is_about(known, finding)
        }
        if not found or len(results) < len(globbed(pattern, self._suite)):
            found.update(earlier.split())
        if found == set(earlier.split()):
            return earlier
        return textwrap.fill(" ".join(sorted(found)), _FINGERPRINTS_WIDTH)


def _missing_tools(report: Report) -> set[str | None]:
    """Returns the tools that every check found unimplemented. A run of picked checks cannot show that."""
    if report.selection.only or report.selection.last_failed:
        return set()
    missing, present = set(), set()
    for result in report.results:
        if any(finding.group == _TOOL_IS_MISSING for finding in result.all_findings):
            missing.add(result.tool)
        elif result.status != "not-run" and req.ACCEPTS in result.requirements:
            present.add(result.tool)
    return missing - present
