"""Words and figures that the reports share."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from conformance.contract.requirements import REQUIREMENTS
from conformance.core.escape import visible
from conformance.core.findings import Finding
from conformance.engine.groups import rerun_command
from conformance.engine.results import STATUSES, CheckResult, FindingGroup, KnownPattern, Report, Run, Status

SHOWN_TOOLS = 6
SHOWN_LOG_LINES = 12
SHOWN_LINE = 1000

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


def replies(report: Report) -> str:
    served = {"recorded": 0, "authored": 0, "generated": 0} | report.replies
    return ", ".join(f"{count:,} {provenance}" for provenance, count in served.items())


def facts(report: Report) -> dict[str, str]:
    """What a reader needs to repeat the run."""
    chosen = report.selection
    shards = f"{', '.join(map(str, chosen.shards))} of {chosen.shard_count}" if chosen.shard_count > 1 else ""
    found = {
        "Target": f"{report.target.label} ({report.target.profile})",
        "Digest": report.target.digest,
        **report.target.facts,
        "Contract": f"{report.contract.name}, {report.contract.digest}" if report.contract else "",
        "Suite": f"{report.suite.version}, seed {report.seed}, examples a property: {chosen.examples}",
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
