"""Decides which of an audited target's tools are safe to enable. Every report shows this one decision."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from conformance.contract.requirements.audit import USES_PROXY
from conformance.core.findings import Finding
from conformance.engine.groups import Occurrence, occurrences, worst_of
from conformance.engine.results import CheckResult, Report

_SERVER_FAILED = "The server as a whole failed, whichever tools are enabled."
_SERVER_UNEXAMINED = "Its own checks found no failure, but the audit of the target as a whole is incomplete."
_PATTERN_CHARACTER = re.compile(r"[*?,|\[]")


class Decision(Struct, frozen=True):
    """Each tool is in one of three groups. `switch_off` and `not_examined` give each tool's reason."""

    summary: str
    whole_target: tuple[str, ...]
    """The failures and gaps that no choice of tools avoids. While there is one, no tool is safe."""
    safe: tuple[str, ...]
    switch_off: dict[str, str]
    not_examined: dict[str, str]


def decide(report: Report) -> Decision | None:
    """Only an audit has a decision."""
    if report.target.profile != "audit":
        return None
    by_tool: defaultdict[str | None, list[CheckResult]] = defaultdict(list)
    for result in report.results:
        by_tool[result.tool].append(result)
    failures = _failures_of_the_server(report)
    whole_target = tuple(dict.fromkeys([*failures, *_gaps_of_the_target(report, by_tool[None])]))
    safe, switch_off, not_examined = [], {}, _tools_without_checks(report)
    for tool in sorted({*report.suite.checks_by_tool, *filter(None, by_tool)}):
        if failing := _failing(by_tool[tool], report):
            switch_off[tool] = _reason_from(worst_of(failing).finding)
        elif reason := _why_not_examined(tool, by_tool[tool], report):
            not_examined[tool] = reason
        elif failures:
            switch_off[tool] = _SERVER_FAILED
        elif whole_target:
            not_examined[tool] = _SERVER_UNEXAMINED
        elif _PATTERN_CHARACTER.search(tool):
            switch_off[tool] = "A client may read its name as a pattern or a list that enables other tools."
        else:
            safe.append(tool)
    if failures:
        summary = "No tool is safe to enable, because the server as a whole failed."
    elif whole_target:
        summary = "No tool can be called safe, because the audit of the target as a whole is incomplete."
    else:
        summary = _count_of_safe(len(safe), len(safe) + len(switch_off) + len(not_examined))
    return Decision(summary, whole_target, tuple(safe), switch_off, not_examined)


def groups_of(decision: Decision) -> dict[str, dict[str, list[str]]]:
    """Titles the groups that have reasons. Each gives a reason once, with all the tools that share it."""
    groups = {"Switch off": decision.switch_off, "Not examined": decision.not_examined}
    return {title: _tools_by_reason(reasons) for title, reasons in groups.items() if reasons}


def _reason_from(finding: Finding) -> str:
    """Says in one sentence what a finding achieves or, where that is unknown, what it is."""
    sentence = finding.consequence.removesuffix(".") or finding.cause[:1].upper() + finding.cause[1:]
    return f"{sentence} ({finding.requirement})."


def _tools_by_reason(reasons: Mapping[str, str]) -> dict[str, list[str]]:
    tools = defaultdict(list)
    for tool, reason in reasons.items():
        tools[reason].append(tool)
    return tools


def _count_of_safe(safe: int, offered: int) -> str:
    if not safe:
        return "No tool is safe to enable."
    return f"{safe} of {offered} tool{'s' * (offered > 1)} {'is' if safe == 1 else 'are'} safe to enable."


def _failing(results: Sequence[CheckResult], report: Report) -> list[Occurrence]:
    """A known failure counts, since it excuses the run and leaves the flaw."""
    found = (seen for result in results for seen in occurrences(result, report.selection.strict))
    return [seen for seen in found if seen.status != "warned"]


def _failures_of_the_server(report: Report) -> list[str]:
    """A server that gets past the proxy in one tool may do so unseen in any other."""
    failing = _failing(report.results, report)
    shared = (seen for seen in failing if not seen.result.tool or seen.finding.requirement == USES_PROXY)
    return [_reason_from(seen.finding) for seen in shared]


def _gaps_of_the_target(report: Report, own_results: Sequence[CheckResult]) -> Iterator[str]:
    for result in report.results:
        for gap in result.gaps:
            if gap.name == "token":
                yield f"The token was not examined: {gap.reason}."
            elif not result.tool:
                yield f"`{gap.name}` was not examined: {gap.reason}."
        if any(finding.requirement == USES_PROXY for finding in result.findings if finding.hardening):
            yield f"Some of its requests could not be watched ({USES_PROXY})."
    for result in own_results:
        if result.was_skipped and not result.gaps:
            yield f"The check `{result.id}` did not run: {result.reason}."
    counts = report.suite.checks_by_tool
    if not counts and report.filtered_out:
        yield "The report is of a partial run by an earlier release, and does not say what it left out."
    elif counts and len(own_results) < report.suite.checks - sum(counts.values()):
        yield f"Checks of the server as a whole, `audit/-/*`, were left out by {_what_narrowed(report)}."
    if (chosen := report.selection).examples < chosen.default_examples:
        yield f"--examples was {chosen.examples}, which is below the default of {chosen.default_examples}."


def _why_not_examined(tool: str, results: Sequence[CheckResult], report: Report) -> str:
    """A gap counts even if it was accepted: accepting it does not examine it."""
    if missing := report.suite.checks_by_tool.get(tool, len(results)) - len(results):
        part = f"{missing} of its {missing + len(results)} checks" if results else "it"
        return f"{_what_narrowed(report).capitalize()} left {part} out."
    gaps = {gap.name: gap.reason for result in results for gap in result.gaps if gap.name != "token"}
    if tool in gaps:
        in_part = any(result.status != "not-run" for result in results)
        return f"The audit {'examined it only in part' if in_part else 'could not examine it'}: {gaps[tool]}."
    if gaps:
        names = ", ".join(f"`{name.removeprefix(f'{tool}/')}`" for name in gaps)
        return f"The audit did not examine {names}: {'; '.join(dict.fromkeys(gaps.values()))}."
    if skipped := next((result for result in results if result.was_skipped and not result.gaps), None):
        return f"Not all of its checks ran: {skipped.reason}."
    if all(result.status == "not-run" for result in results):
        return f"None of its checks ran: {results[0].reason}."
    return ""


def _tools_without_checks(report: Report) -> dict[str, str]:
    """A tool that appears late is known only from the gap that another tool's check records."""
    known = {"token", *report.suite.checks_by_tool, *(result.tool for result in report.results)}
    return {
        gap.name: f"It has no checks: {gap.reason}."
        for result in report.results
        for gap in result.gaps
        if gap.name not in known and not gap.name.startswith(f"{result.tool}/")
    }


def _what_narrowed(report: Report) -> str:
    chosen = report.selection
    return "the choice of shards" if len(chosen.shards) < chosen.shard_count else "the filter"
