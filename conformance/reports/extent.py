"""Says how far a run's verdict reaches: which tools and requirements it examined, and what it left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from conformance.contract.requirements import REQUIREMENTS
from conformance.engine.groups import MISSING_TOOL, occurrences
from conformance.engine.results import CheckResult, Report, Run, Status
from conformance.reports.text import plural

_A_PACKAGE = "a package's manifest, schemas and prompts (--package)"
_A_HOST = "a host's token, redirects and limits (--mcp)"
_BEYOND_PROFILE = {
    "guest": [_A_PACKAGE, _A_HOST],
    "package": [_A_HOST],
    "host": [_A_PACKAGE, "the parts of a guest that MCP cannot reach"],
}
_NAMED_TOOLS = 6


def scope(run: Run, results: Iterable[CheckResult]) -> str:
    """Counts the tools that a narrowed run examined, as in "2 of 12 tools". It is empty for a whole run."""
    examined, in_part, chosen = set(), set(), Counter[str | None]()
    for result in filter(lambda result: result.tool, results):
        chosen[result.tool] += 1
        if result.status != "not-run":
            examined.add(result.tool)
        if result.was_skipped or any(gap.name != "token" for gap in result.gaps):
            in_part.add(result.tool)
    if whole := run.suite.checks_by_tool:
        in_part |= {tool for tool, count in whole.items() if chosen[tool] < count}
    elif run.selection.picks_checks:  # An earlier release's report does not count each tool's checks.
        in_part = set(examined)
    in_part &= examined
    if not run.suite.tools or (len(examined) == run.suite.tools and not in_part):
        return ""
    partly = ", only in part" if in_part == examined else f" ({len(in_part)} in part)"
    return f"{len(examined)} of {plural(run.suite.tools, 'tool')}{partly if in_part else ''}"


def not_covered(run: Run, results: Sequence[CheckResult]) -> list[str]:
    """Lists what the verdict says nothing about, as phrases to follow "Not covered:"."""
    beyond = _beyond_an_audit(run) if run.target.profile == "audit" else _beyond_the_suite(run)
    return [*_left_out(run, results), *beyond]


def _left_out(run: Run, results: Sequence[CheckResult]) -> Iterator[str]:
    if unchosen := run.suite.checks - len(results):
        absent = sorted(run.suite.checks_by_tool.keys() - {result.tool for result in results})
        names = ", ".join(absent) if len(absent) <= _NAMED_TOOLS else plural(len(absent), "tool")
        yield f"{plural(unchosen, 'check')} outside this run" + (
            f", among them all those of {names}" if absent else ""
        )
    if gaps := dict.fromkeys(gap.name for result in results for gap in result.gaps):
        yield f"{', '.join(f'`{name}`' for name in gaps)}, which could not be examined"
    unrun = Counter(result.applicable for result in results if result.status == "not-run" and not result.gaps)
    if unrun[True]:
        yield f"{plural(unrun[True], 'check')} that could not run"
    if unrun[False]:
        yield f"{plural(unrun[False], 'check')} that cannot apply to this target"
    if run.skipped_requirements:
        yield f"skipped requirements ({', '.join(sorted(run.skipped_requirements))})"


def _beyond_an_audit(run: Run) -> Iterator[str]:
    if "--package" in run.command:
        yield "the token, which IronClaw adds and the package never holds"
    if "--expect-read-only" not in run.command:
        yield "whether it only reads (--expect-read-only)"
    if not {"--package", "--expect-scope"} & set(run.command):
        yield "whether it keeps to certain repositories (--expect-scope)"
    yield "whether each tool does what its description says"
    yield "the real API, whose replies the audit made up"


def _beyond_the_suite(run: Run) -> Iterator[str]:
    yield from _BEYOND_PROFILE[run.target.profile]
    if run.selection.tools and run.target.profile != "host":
        yield "schema() and the context, which --tools leaves out"
    if {"--wasm", "--package"} & set(run.command) and "--sandbox" not in run.command:
        yield "IronClaw's memory and fuel limits (--sandbox)"
    if (sources := run.selection.sources) is None:
        yield "recordings of real traffic (--recorded)"
    elif sources:
        yield f"recordings other than {', '.join(sources)}"
    yield "the real API" if run.contract and run.contract.files else "live GitHub"


def progress(report: Report) -> str:
    """Counts the tools of a half-written guest by their state. For any other guest it is empty."""
    tools = _tools_by_state(report)
    if not tools:
        return ""
    phrases = {
        "failing": ("fails", "fail"),
        "unfinished": ("was not checked in full", "were not checked in full"),
        "missing": ("is not implemented", "are not implemented"),
    }
    counts = Counter({state: len(names) for state, names in tools.items()})
    rest = [
        f"{counts[state]} {words[counts[state] > 1]}" for state, words in phrases.items() if counts[state]
    ]
    verb = "passes" if counts["passing"] == 1 else "pass"
    return ", ".join([f"{counts['passing']} of {plural(counts.total(), 'tool')} {verb}", *rest])


def written_tools(report: Report) -> dict[str, list[str]]:
    """Names the tools that a half-written guest has, under a label for each state."""
    tools = _tools_by_state(report)
    labels = {"passing": "Finished", "failing": "Failing", "unfinished": "Not checked in full"}
    return {label: sorted(tools[state]) for state, label in labels.items() if state in tools}


def _tools_by_state(report: Report) -> dict[str, list[str]]:
    """Is empty if every tool is implemented, or if the run saw only a part of each."""
    if report.selection.picks_checks:
        return {}
    by_tool, by_state = defaultdict[str, list[CheckResult]](list), defaultdict(list)
    for result in report.results:
        if result.tool:
            by_tool[result.tool].append(result)
    for tool, results in by_tool.items():
        by_state[_state_of_tool(results)].append(tool)
    return dict(by_state) if "missing" in by_state else {}


def _state_of_tool(results: list[CheckResult]) -> str:
    ran = [result for result in results if result.status != "not-run"]
    absent = sum(any(each.group in MISSING_TOOL for each in result.all_findings) for result in ran)
    if 2 * absent > len(ran):  # A missing tool still passes the few checks that need no call to it.
        return "missing"
    if any(result.status in ("failed", "known-failure") for result in ran):
        return "failing"
    return "passing" if ran and not any(result.was_skipped for result in results) else "unfinished"


class Standing(NamedTuple):
    """What a run found out about one requirement."""

    status: Status
    account: str


def standings(report: Report) -> dict[str, Standing]:
    """Gives every requirement its standing, also one that was skipped or that no check is about."""
    broken = defaultdict[str, defaultdict[Status, set[str]]](lambda: defaultdict(set))
    ran, unrun = defaultdict[Status, Counter[str]](Counter), defaultdict[str, list[str]](list)
    for result in report.results:
        for seen in occurrences(result, report.selection.strict):
            broken[seen.finding.requirement][seen.status].add(result.id)
        if result.status == "not-run":
            for name in result.requirements:
                unrun[name].append(result.reason)
        else:
            ran[result.status].update(result.requirements)

    def standing(name: str) -> Standing:
        rest = f" {plural(len(unrun[name]), 'other check')} of it did not run." if unrun[name] else ""
        if by_status := broken[name]:
            worst = min(by_status, key=("failed", "known-failure", "warned").index)
            return Standing(
                worst, f"Broken in {plural(len(set().union(*by_status.values())), 'check')}.{rest}"
            )
        if name in report.skipped_requirements:
            return Standing("not-run", f"Skipped: {report.skipped_requirements[name]}.")
        passed, warned = ran["passed"][name], ran["warned"][name]
        if passed or warned:
            also = f" and {warned:,} with other warnings" if warned else ""
            return Standing("passed", f"Held in {plural(passed, 'check')} that passed{also}.{rest}")
        if ran["failed"][name] or ran["known-failure"][name]:
            return Standing("not-run", f"Undecided: its checks failed for other reasons.{rest}")
        if unrun[name]:
            return Standing("not-run", f"None of its checks ran: {unrun[name][0]}.")
        why = "the checks that this run chose" if report.filtered_out else "the checks of this kind of run"
        return Standing("not-run", f"Not examined: it is not among {why}.")

    return {name: standing(name) for name in sorted(REQUIREMENTS)}
