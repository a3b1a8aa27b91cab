"""Groups findings, so that one fault reads as one finding with a count."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from conformance.contract.requirements import REQUIREMENTS
from conformance.contract.requirements import guest as guest_req
from conformance.contract.requirements import host as host_req
from conformance.core.findings import Finding
from conformance.engine.judge import NOT_IMPLEMENTED
from conformance.engine.results import CheckResult, FindingGroup, Run, Status

MISSING_TOOL = {
    (guest_req.ACCEPTS, NOT_IMPLEMENTED),
    (host_req.MCP_MAPPING, "does not list a tool"),
}
"""The groups of a tool that is not there at all."""

_ORDER: tuple[Status, ...] = ("failed", "warned", "known-failure")


class Occurrence(NamedTuple):
    result: CheckResult
    finding: Finding
    status: Status
    """Of this finding alone: a failed check may also hold a warning."""
    reason: str = ""


def occurrences(result: CheckResult, strict: bool) -> Iterator[Occurrence]:
    for finding in result.findings:
        yield Occurrence(result, finding, "failed" if strict or finding.level == "MUST" else "warned")
    for known in result.known:
        yield Occurrence(result, known.finding, "known-failure", known.reason)


def finding_groups(run: Run, results: Sequence[CheckResult]) -> tuple[FindingGroup, ...]:
    """Failures first; of those the most harmful, and then the widest."""
    groups: defaultdict[tuple[Status, str, str], list[Occurrence]] = defaultdict(list)
    for result in results:
        for seen in occurrences(result, run.selection.strict):
            groups[seen.status, seen.finding.requirement, seen.finding.cause].append(seen)
    causes = [_summarize(run, group) for group in groups.values()]
    return tuple(sorted(causes, key=_rank))


def _rank(group: FindingGroup) -> tuple[int, int, int, str, str]:
    harm = REQUIREMENTS[group.requirement].harm
    return _ORDER.index(group.status), harm, -group.count, group.requirement, group.cause


def _summarize(run: Run, group: list[Occurrence]) -> FindingGroup:
    result, finding, status, _ = min(group, key=_size)
    requirement = REQUIREMENTS[finding.requirement]
    return FindingGroup(
        requirement=requirement.id,
        level=requirement.level,
        text=requirement.text,
        cause=finding.cause,
        status=status,
        count=len({seen.result.id for seen in group}),
        tools=tuple(sorted({seen.result.tool for seen in group if seen.result.tool})),
        example_id=result.id,
        example=finding,
        rerun=rerun_command(run, result.id, finding),
        reasons=tuple(sorted({seen.reason for seen in group if seen.reason})),
    )


def _size(seen: Occurrence) -> tuple[int, int, str]:
    """A finding that a twin passed on has a longer detail, so the direct one wins a tie."""
    return len(seen.finding.params or ""), len(seen.finding.detail), seen.result.id


def rerun_command(run: Run, check_id: str, finding: Finding) -> str:
    words = list(run.command)
    if finding.case is not None and "--seed" not in words:
        words += ["--seed", str(run.seed)]
    if finding.after:
        words += ["--jobs", "1"]
    for each in (*finding.after, check_id):
        words += flag("only", each)
    return command_line(words)


def command_line(words: Sequence[str]) -> str:
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """Always one printable line, from which a shell gets the word back."""
    if word.isprintable():
        return shlex.quote(word)
    escaped = ascii(word.encode(errors="backslashreplace") + b'"')[2:-2]  # the `"` makes it escape each `'`
    return f"$'{escaped}'"


def flag(name: str, value: str) -> list[str]:
    """As argparse reads it back, even where the value starts with a dash."""
    return [f"--{name}={value}"] if value.startswith("-") else [f"--{name}", value]
