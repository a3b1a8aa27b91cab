"""Words and figures that the reports share."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from conformance.contract.requirements import REQUIREMENTS
from conformance.core.escape import visible
from conformance.core.findings import Finding
from conformance.engine.groups import MISSING_TOOL, command_line, flag, rerun_command
from conformance.engine.results import STATUSES, CheckResult, FindingGroup, KnownPattern, Report, Run, Status

SHOWN_NAMES = 6
SHOWN_DETAIL_LINES = 60
SHOWN_LOG_LINES = 12
SHOWN_LINE = 1000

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


def listed(names: Sequence[str]) -> str:
    hidden = len(names[SHOWN_NAMES:])
    return ", ".join(names[:SHOWN_NAMES]) + (f" and {hidden:,} more" if hidden else "")


def at_most(lines: Iterable[str], count: int) -> list[str]:
    shown = list(lines)
    if hidden := len(shown[count:]):
        shown[count:] = [f"… and {hidden:,} more"]
    return shown


def cut(line: str, length: int) -> str:
    return line if len(line) <= length else f"{line[:length]}… ({len(line):,} characters)"


def verdict_words(report: Report) -> str:
    return report.verdict.replace("-", " ").capitalize()


def own_contract(report: Report, quoted: Callable[[str], str] = str) -> str:
    """Words to follow the verdict, so that a fork's certificate never passes for the built-in contract's."""
    if not (contract := report.contract) or not contract.files:
        return ""
    name = quoted(f"{contract.name} ({contract.digest[:19]})")
    unchecked = f", with {quoted(listed(list(contract.unchecked)))} unchecked against GitHub"
    return f" under the contract {name}{unchecked if contract.unchecked else ''}"


def scope(run: Run, results: Iterable[CheckResult]) -> str:
    """How many tools a narrowed run examined, such as "2 of 12 tools". It is empty for a whole run."""
    examined, in_part = set(), set()
    for result in filter(lambda result: result.tool, results):
        if result.status != "not-run":
            examined.add(result.tool)
        if (
            result.was_skipped
            or any(gap.name != "token" for gap in result.gaps)
            or run.selection.picks_checks
        ):
            in_part.add(result.tool)
    in_part &= examined
    if not run.suite.tools or (len(examined) == run.suite.tools and not in_part):
        return ""
    partly = ", only in part" if in_part == examined else f" ({len(in_part)} in part)"
    return f"{len(examined)} of {plural(run.suite.tools, 'tool')}{partly if in_part else ''}"


def how_to_close_gaps(report: Report) -> str:
    """Empty unless something was not examined that the user could accept."""
    names = [gap.name for result in report.results for gap in result.gaps if not gap.accepted]
    example = command_line(flag("accept-gap", names[0])) if names else ""
    return example and f"To pass without one of these, accept it by name, as in {example}."


def totals(report: Report) -> str:
    counts = ", ".join(
        f"{count:,} {STATUS_WORDS[status]}" for status, count in report.counts.items() if count
    )
    left_out = f"; {report.filtered_out:,} more filtered out" if report.filtered_out else ""
    checks = f"{plural(len(report.results), 'check')}{': ' if counts else ''}{counts}{left_out}"
    return "; ".join(filter(None, [scope(report, report.results), checks]))


def not_covered(report: Run) -> list[str]:
    """What the verdict says nothing about, as phrases to follow "Not covered:"."""
    beyond = list(_BEYOND_PROFILE[report.target.profile])
    if report.target.profile != "audit":
        if report.selection.tools and report.target.profile != "host":
            beyond.append("schema() and the context, which --tools leaves out")
        if {"--wasm", "--package"} & set(report.command) and "--sandbox" not in report.command:
            beyond.append("IronClaw's memory and fuel limits (--sandbox)")
        if (sources := report.selection.sources) is None:
            beyond.append("recordings of real traffic (--recorded)")
        elif sources:
            beyond.append(f"recordings other than {', '.join(sources)}")
    return [*beyond, "live GitHub"]


def progress(report: Report) -> str:
    """For work in progress. Empty if every tool is there, or if the run saw only a part of each."""
    if report.selection.picks_checks:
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
    absent = sum(any(each.group in MISSING_TOOL for each in result.all_findings) for result in ran)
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
    unchecked = report.contract.unchecked if report.contract else {}
    varied = "parameter" if report.target.profile == "audit" else "property"
    found = {
        "Target": f"{report.target.label} ({report.target.profile})",
        "Digest": report.target.digest,
        "Digest of": report.target.digest_covers,
        **report.target.facts,
        "Contract": f"{report.contract.name}, {report.contract.digest}" if report.contract else "",
        "Unchecked": "; ".join(f"{tool} ({reason})" for tool, reason in unchecked.items()),
        "Suite": f"ghconform {report.suite.version}",
        "Generated": f"{plural(chosen.examples, 'input')} for each {varied}, from seed {report.seed}",
        "Recordings": "" if chosen.sources is None else ", ".join(chosen.sources) or "all sources",
        "Own cases": ", ".join(chosen.cases),
        "Only": listed(chosen.only),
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
    names = listed(cause.tools) + (" tools" if len(cause.tools) > SHOWN_NAMES else "")
    return plural(cause.count, "check") + (f" in {names}" if names else "")


def how_to_update(report: Report) -> str:
    """Empty unless known failures are stale."""
    flag = "--write-known-failures FILE"
    return f"To update the file and keep its reasons, run again with {flag}." if report.stale else ""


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
    lines = [(label, cut(line, SHOWN_LINE)) for label, line in lines]
    detail, log = _lines(detail_of(finding)), _lines(finding.log)
    if hidden := len(detail[SHOWN_DETAIL_LINES:]):
        detail[SHOWN_DETAIL_LINES:] = [f"… and {plural(hidden, 'more line')}; --json holds them all"]
    if hidden := len(log[:-SHOWN_LOG_LINES]):
        log[:-SHOWN_LOG_LINES] = [f"… after {plural(hidden, 'earlier line')}"]
    # Without a label, the lines can be pasted. But a CI runner obeys one that starts with two colons.
    lines += [
        ("detail" if number == 0 or line.lstrip().startswith("::") else "", line)
        for number, line in enumerate(detail)
    ]
    lines += [("log", line) for line in log]
    return ((label, visible(line)) for label, line in lines)


def detail_of(finding: Finding) -> str:
    if finding.unrecorded:
        return (
            "The known-failures file lists this check, but recorded other failing calls or differences. "
            f"If the change is intended, --write-known-failures records it.\n{finding.detail}"
        ).rstrip()
    if not finding.known_calls:
        return finding.detail
    return (
        f"{finding.calls} calls of this check fail this way, and the known-failures file allows "
        f"{finding.known_calls}. This is one of them; --trace marks each.\n{finding.detail}"
    ).rstrip()


def _lines(block: str) -> list[str]:
    return [cut(line.rstrip(), SHOWN_LINE) for line in block.split("\n") if line.strip()]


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
