"""Words and figures that the reports share."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from conformance.contract.requirements import REQUIREMENTS
from conformance.contract.requirements import guest as guest_req
from conformance.contract.requirements import host as host_req
from conformance.core.escape import visible
from conformance.core.findings import Finding
from conformance.engine.groups import rerun_command
from conformance.engine.results import STATUSES, CheckResult, FindingGroup, KnownPattern, Report, Run, Status

SHOWN_TOOLS = 6
SHOWN_LOG_LINES = 12
SHOWN_LINE = 1000

_MISSING_TOOL = {
    (guest_req.ACCEPTS, "does not implement the tool"),
    (host_req.MCP_MAPPING, "does not list a tool"),
}
_A_PACKAGE = "a package's manifest, schemas and prompts (--package)"
_A_HOST = "a host's token, redirects and limits (--mcp)"
_BEYOND_PROFILE = {
    "guest": [_A_PACKAGE, _A_HOST],
    "package": [_A_HOST],
    "host": [_A_PACKAGE, "the parts of a guest that MCP cannot reach"],
    "audit": ["whether the tools do what the contract asks", "inputs that the audit did not try"],
}

STATUS_WORDS: dict[Status, str] = {status: status.replace("-", " ") for status in STATUSES}


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def verdict_words(report: Report) -> str:
    return report.verdict.replace("-", " ").capitalize()


def own_contract(report: Report) -> str:
    """Words to follow the verdict, so that a fork's certificate never passes for the built-in contract's."""
    contract = report.contract
    return (
        f" under the contract {contract.name} ({contract.digest[:19]})" if contract and contract.files else ""
    )


def totals(report: Report) -> str:
    counts = ", ".join(
        f"{count:,} {STATUS_WORDS[status]}" for status, count in report.counts.items() if count
    )
    left_out = f"; {report.filtered_out:,} more filtered out" if report.filtered_out else ""
    return f"{plural(len(report.results), 'check')}{': ' if counts else ''}{counts}{left_out}"


def not_covered(report: Report) -> list[str]:
    """What the verdict says nothing about, as phrases to follow "Not covered:"."""
    beyond = list(_BEYOND_PROFILE[report.target.profile])
    if report.target.profile != "audit":
        if {"--wasm", "--package"} & set(report.command) and "--sandbox" not in report.command:
            beyond.append("IronClaw's memory and fuel limits (--sandbox)")
        if (sources := report.selection.sources) is None:
            beyond.append("recordings of real traffic (--recorded)")
        elif sources:
            beyond.append(f"recordings other than {', '.join(sources)}")
    return [*beyond, "live GitHub"]


def progress(report: Report) -> str:
    """For work in progress. Empty if every tool is there, or if the run saw only a part of each."""
    chosen = report.selection
    if chosen.only or len(chosen.shards) < chosen.shard_count:
        return ""
    by_tool: defaultdict[str, list[CheckResult]] = defaultdict(list)
    for result in report.results:
        if result.tool:
            by_tool[result.tool].append(result)
    tools = Counter(map(_state_of_tool, by_tool.values()))
    if not tools["missing"]:
        return ""
    phrases = {
        "failing": ("fails", "fail"),
        "unfinished": ("was not checked in full", "were not checked in full"),
        "missing": ("is not implemented", "are not implemented"),
    }
    rest = [f"{tools[state]} {words[tools[state] > 1]}" for state, words in phrases.items() if tools[state]]
    verb = "passes" if tools["passing"] == 1 else "pass"
    return ", ".join([f"{tools['passing']} of {plural(len(by_tool), 'tool')} {verb}", *rest])


def _state_of_tool(results: list[CheckResult]) -> str:
    ran = [result for result in results if result.status != "not-run"]
    absent = sum(any(each.group in _MISSING_TOOL for each in result.all_findings) for result in ran)
    if 2 * absent > len(ran):  # A missing tool still passes the few checks that need no call to it.
        return "missing"
    if any(result.status in ("failed", "known-failure") for result in ran):
        return "failing"
    return "passing" if ran and not any(result.was_skipped for result in results) else "unfinished"


def replies(report: Report) -> str:
    served = {"recorded": 0, "authored": 0, "generated": 0} | report.replies
    return ", ".join(f"{count:,} {provenance}" for provenance, count in served.items())


def facts(report: Report) -> dict[str, str]:
    """What a reader needs to repeat the run."""
    chosen = report.selection
    shards = f"{', '.join(map(str, chosen.shards))} of {chosen.shard_count}" if chosen.shard_count > 1 else ""
    varied = "parameter" if report.target.profile == "audit" else "property"
    found = {
        "Target": f"{report.target.label} ({report.target.profile})",
        "Digest": report.target.digest,
        **report.target.facts,
        "Contract": f"{report.contract.name}, {report.contract.digest}" if report.contract else "",
        "Suite": f"ghconform {report.suite.version}",
        "Generated": f"{plural(chosen.examples, 'input')} for each {varied}, from seed {report.seed}",
        "Recordings": "" if chosen.sources is None else ", ".join(chosen.sources) or "all sources",
        "Own cases": ", ".join(chosen.cases),
        "Only": ", ".join(chosen.only),
        "Tools": ", ".join(chosen.tools),
        "Shards": shards,
        "Strict": "warnings fail" if chosen.strict else "",
        "Replies": replies(report),
    }
    return {name: value for name, value in found.items() if value}


def counts_by_area(results: Iterable[CheckResult]) -> Mapping[str, Counter[Status]]:
    areas: defaultdict[str, Counter[Status]] = defaultdict(Counter)
    for result in results:
        areas[result.area][result.status] += 1
    return areas


def reasons_not_run(report: Report) -> list[tuple[str, int]]:
    return Counter(result.reason for result in report.results if result.status == "not-run").most_common()


def reach(cause: FindingGroup) -> str:
    names = ", ".join(cause.tools[:SHOWN_TOOLS])
    if len(cause.tools) > SHOWN_TOOLS:
        names += f" and {len(cause.tools) - SHOWN_TOOLS} more tools"
    return plural(cause.count, "check") + (f" in {names}" if names else "")


def staleness(known: KnownPattern) -> str:
    about = f" ({known.requirement})" if known.requirement else ""
    what = "matches no check" if known.state == "matches-nothing" else "no longer fails"
    return f"{known.pattern}{about} {what}; remove it"


def evidence(finding: Finding) -> Iterator[tuple[str, str]]:
    """What shows a finding, as labelled lines that are safe to print."""
    lines = [("params", finding.params)] if finding.params is not None else []
    for difference in finding.differences:
        lines += [
            ("at", difference.where),
            ("  expected", difference.expected),
            ("  actual", difference.actual),
        ]
    lines += [("detail", line) for line in finding.detail.strip().split("\n")[:SHOWN_LOG_LINES] if line]
    lines += [("log", line.rstrip()) for line in finding.log.rstrip().split("\n")[-SHOWN_LOG_LINES:] if line]
    for label, line in lines:
        yield label, visible(line if len(line) <= SHOWN_LINE else f"{line[:SHOWN_LINE]}…")


def evidence_block(finding: Finding) -> str:
    return "\n".join(f"{label:<11}{line}" for label, line in evidence(finding))


def headline(finding: Finding) -> str:
    return f"{finding.requirement}: {visible(finding.cause)}"


def account(result: CheckResult, run: Run) -> str:
    """One check's findings and the command that reruns it, as plain text."""
    rerun = rerun_command(run, result.id, result.findings[0])
    findings = "\n\n".join(
        f"{headline(finding)}\n"
        f"{finding.level:<11}{REQUIREMENTS[finding.requirement].text}\n{evidence_block(finding)}".rstrip()
        for finding in result.findings
    )
    return f"{findings}\n{'rerun':<11}{rerun}"
