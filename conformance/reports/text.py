"""Holds the words and figures that the reports share."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from urllib.parse import urljoin

from conformance.contract.requirements import REQUIREMENTS
from conformance.core.escape import visible
from conformance.core.findings import Finding
from conformance.engine.groups import command_line, flag, keyed_occurrences, rerun_command
from conformance.engine.results import STATUSES, CheckResult, FindingGroup, KnownPattern, Report, Run, Status
from conformance.reports import coverage, marking

SHOWN_NAMES = 6
SHOWN_DETAIL_LINES = 60
SHOWN_LOG_LINES = 12
SHOWN_LINE = 1000

HARDENING = (
    "Nobody gains anything by this unless the API itself misbehaves. "
    "It is a warning about hardening, and --strict makes it fail."
)
ORDER = (
    "Failures come first, then warnings, then known failures. "
    "Within each, the most harmful comes first, and then the one in the most checks."
)

STATUS_WORDS: dict[Status, str] = {status: status.replace("-", " ") for status in STATUSES}
_NOUNS: dict[Status, str] = {"warned": "warning", "known-failure": "known failure"}
_DOTTED_REQUEST = re.compile(r"([A-Z]+) (https://[^/\s\[\]]+)((?:/[^/?#\s]*)*?/\.\.?(?:[/?]\S*)?)")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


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
    """Follows the verdict, so that a fork's certificate never passes for the built-in contract's."""
    if not (contract := report.contract) or not contract.files:
        return ""
    name = quoted(f"{contract.name} ({contract.digest[:19]})")
    unchecked = f", with {quoted(', '.join(contract.unchecked))} unchecked against GitHub"
    return f" under the contract {name}{unchecked if contract.unchecked else ''}"


def how_to_close_gaps(report: Report) -> str:
    """Is empty unless something was not examined that the user could accept."""
    names = [gap.name for result in report.results for gap in result.gaps if not gap.accepted]
    example = command_line(flag("accept-gap", names[0])) if names else ""
    return example and f"To pass without one of these, accept it by name, as in {example}."


def totals(report: Report) -> str:
    """A check counts under its worst status, so the findings of a milder one are counted apart."""
    counts = ", ".join(
        f"{count:,} {STATUS_WORDS[status]}" for status, count in report.counts.items() if count
    )
    milder = Counter(
        status
        for result in report.results
        for status in {key[0] for key, _ in keyed_occurrences(result, report.selection.strict)}
        if status != result.status
    )
    also = (
        f"{count:,} of the failing checks also {'has' if count == 1 else 'have'} a {_NOUNS[status]}"
        for status, count in sorted(milder.items())
    )
    left_out = f"{report.filtered_out:,} more filtered out" if report.filtered_out else ""
    checks = f"{plural(len(report.results), 'check')}{': ' if counts else ''}{counts}"
    return "; ".join(filter(None, [checks, *also, left_out]))


def _replies(report: Report) -> str:
    """An audit makes up every reply, so their origin says nothing there."""
    if report.target.profile == "audit":
        return ""
    served = {"recorded": 0, "authored": 0, "generated": 0} | report.replies
    return ", ".join(f"{count:,} {provenance}" for provenance, count in served.items())


def facts(report: Report) -> dict[str, str]:
    """Lists what a reader needs to repeat the run."""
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
        "Only": ", ".join(chosen.only)
        if len(chosen.only) <= SHOWN_NAMES
        else f"{len(chosen.only):,} patterns",
        "Tools": ", ".join(chosen.tools),
        "Shards": shards,
        "Strict": "warnings fail" if chosen.strict else "",
        "Replies": _replies(report),
        **coverage.facts(report.coverage),
    }
    return {name: value for name, value in found.items() if value}


def counts_by_area(results: Iterable[CheckResult]) -> Mapping[str, Counter[Status]]:
    areas: defaultdict[str, Counter[Status]] = defaultdict(Counter)
    for result in results:
        areas[result.area][result.status] += 1
    return areas


def reasons_not_run(report: Report) -> list[tuple[str, int]]:
    return Counter(result.reason for result in report.results if result.status == "not-run").most_common()


def skipped_by_reason(report: Report) -> list[tuple[str, str]]:
    """Gives each reason for a skip once, after the ids of all the requirements that share it."""
    names = defaultdict(list)
    for name, reason in sorted(report.skipped_requirements.items()):
        names[reason].append(name)
    return [(", ".join(ids), reason) for reason, ids in names.items()]


def reach(cause: FindingGroup, *, whole: bool = False) -> str:
    """Counts a finding's checks and names its tools. A long list is cut unless it is asked for whole."""
    names = ", ".join(cause.tools)
    if not whole and len(cause.tools) > SHOWN_NAMES:
        names = f"{len(cause.tools)} tools, among them {', '.join(cause.tools[:SHOWN_NAMES])}"
    return plural(cause.count, "check") + (f" in {names}" if names else "")


def hardening_note(finding: Finding, status: Status) -> str:
    """Says why a finding only warns, or why it fails all the same."""
    if not finding.hardening:
        return ""
    return HARDENING if status == "warned" else "This is a matter of hardening, which fails under --strict."


def rule_of(cause: FindingGroup) -> tuple[str, str]:
    """Gives the requirement's own level and text, which a matter of hardening does not change."""
    return REQUIREMENTS[cause.requirement].level, cause.text


def how_to_update(report: Report) -> str:
    """Is empty unless known failures are stale."""
    flag = "--write-known-failures FILE"
    return f"To update the file and keep its reasons, run again with {flag}." if report.stale else ""


def staleness(known: KnownPattern) -> str:
    about = f" ({known.requirement})" if known.requirement else ""
    what = "matches no check" if known.state == "matches-nothing" else "no longer fails"
    return f"{known.pattern}{about} {what}; remove it"


def evidence(finding: Finding) -> Iterator[tuple[str, str]]:
    """Gives what shows a finding, as labelled lines that are safe to print."""
    lines = [("params", finding.params)] if finding.params is not None else []
    for difference in finding.differences:
        lines += [
            ("at", difference.where),
            ("  expected", difference.expected),
            ("  actual", difference.actual),
        ]
        if parts := marking.marked(difference):
            lines.append(("  differs", marking.in_words(parts)))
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
        return "\n".join(filter(None, [*_collapsed_urls(finding), finding.detail]))
    return (
        f"{finding.calls} calls of this check fail this way, and the known-failures file allows "
        f"{finding.known_calls}. This is one of them; --trace marks each.\n{finding.detail}"
    ).rstrip()


def _collapsed_urls(finding: Finding) -> Iterator[str]:
    """Shows where a request that should not have been made really goes, if its path has a dot segment."""
    for difference in finding.differences:
        if difference.where == "requests" and (sent := _DOTTED_REQUEST.fullmatch(difference.actual)):
            method, origin, path = sent.groups()
            with suppress(ValueError):
                yield f"An HTTP client resolves the dots, and sends {method} {urljoin(origin, path)}"


def _lines(block: str) -> list[str]:
    return [cut(line.rstrip(), SHOWN_LINE) for line in block.split("\n") if line.strip()]


def evidence_block(finding: Finding) -> str:
    return "\n".join(f"{label:<11}{line}" for label, line in evidence(finding))


def headline(finding: Finding) -> str:
    return f"{finding.requirement}: {visible(finding.cause)}"


def account(result: CheckResult, run: Run) -> str:
    """Gives one check's findings and the command that reruns it, as plain text."""
    rerun = rerun_command(run, result.id, result.findings[0])
    findings = "\n\n".join(_account_of(finding, run) for finding in result.findings)
    return f"{findings}\n{'rerun':<11}{rerun}"


def _account_of(finding: Finding, run: Run) -> str:
    status: Status = "failed" if run.selection.strict else "warned"
    requirement = REQUIREMENTS[finding.requirement]
    rule = f"{requirement.level:<11}{requirement.text}"
    lines = headline(finding), visible(finding.consequence), hardening_note(finding, status), rule
    return "\n".join(filter(None, [*lines, evidence_block(finding)]))
