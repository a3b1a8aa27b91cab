"""Groups findings, so that one fault reads as one finding with a count."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from conformance.contract.requirements import REQUIREMENTS
from conformance.contract.requirements import guest as guest_req
from conformance.contract.requirements import host as host_req
from conformance.core.findings import Finding
from conformance.core.requirements import Harm
from conformance.engine.judge import NOT_IMPLEMENTED, TWIN_REFUSED
from conformance.engine.results import CheckResult, FindingGroup, Run, Status

MISSING_TOOL = {
    (guest_req.ACCEPTS, NOT_IMPLEMENTED),
    (host_req.MCP_MAPPING, "does not list a tool"),
}
"""These are the groups of a tool that is not there at all."""

_ORDER: tuple[Status, ...] = ("failed", "warned", "known-failure")
_ESCAPED_OR_CUT = re.compile(r'\\[^"]|…')


class Occurrence(NamedTuple):
    result: CheckResult
    finding: Finding
    status: Status
    """The status of this finding alone, since a failed check may also hold a warning."""
    reason: str = ""


GroupKey = tuple[Status, str | tuple[str, str]]


def occurrences(result: CheckResult, strict: bool) -> Iterator[Occurrence]:
    for finding in result.findings:
        yield Occurrence(result, finding, "failed" if strict or finding.level == "MUST" else "warned")
    for known in result.known:
        yield Occurrence(result, known.finding, "known-failure", known.reason)


def key_of_group(status: Status, finding: Finding) -> GroupKey:
    return status, finding.root_cause or finding.group


def keyed_occurrences(result: CheckResult, strict: bool) -> Iterator[tuple[GroupKey, Occurrence]]:
    """Gives each of a check's findings with the key of its group, and the best example first."""
    found = sorted(occurrences(result, strict), key=_fitness_as_the_example)
    failing = {seen.finding.root_cause for seen in found if seen.status == "failed"} - {""}
    for seen in found:
        # The milder symptoms of a mistake that fails this check are mended with it.
        is_milder = seen.status == "warned" and seen.finding.root_cause in failing
        yield key_of_group("failed" if is_milder else seen.status, seen.finding), seen


def finding_groups(run: Run, results: Sequence[CheckResult]) -> tuple[FindingGroup, ...]:
    """Failures come first. Within a status the most harmful group leads, and then the widest."""
    groups: defaultdict[GroupKey, list[Occurrence]] = defaultdict(list)
    for result in results:
        for key, seen in keyed_occurrences(result, run.selection.strict):
            groups[key].append(seen)
    causes = [_summarize(run, group) for group in groups.values()]
    return tuple(sorted(causes, key=_rank))


def worst_of(found: Iterable[Occurrence]) -> Occurrence:
    """Picks the finding that does the most harm, whatever its cause and whether or not it is known."""
    return min(found, key=lambda seen: (_harmlessness(seen.finding), _fitness_as_the_example(seen)))


def _rank(group: FindingGroup) -> tuple[object, ...]:
    harmlessness = _harmlessness(group.example)
    return _ORDER.index(group.status), harmlessness, -group.count, group.requirement, group.cause


def _harmlessness(finding: Finding) -> tuple[int, ...]:
    """Leaks and worse come first. Then an audit's severity decides, and then the requirement's harm."""
    harm = REQUIREMENTS[finding.requirement].harm
    return finding.level != "MUST", harm > Harm.LEAK, -finding.severity, harm


def _summarize(run: Run, group: list[Occurrence]) -> FindingGroup:
    result, finding, status, _ = min(group, key=_fitness_as_the_example)
    symptoms = {f"{seen.finding.requirement}: {seen.finding.cause}" for seen in group if finding.root_cause}
    requirement = REQUIREMENTS[finding.requirement]
    return FindingGroup(
        requirement=requirement.id,
        level=finding.level,
        text=requirement.text,
        cause=finding.root_cause or finding.cause,
        status=status,
        count=len({seen.result.id for seen in group}),
        tools=tuple(sorted({seen.result.tool for seen in group if seen.result.tool})),
        example_id=result.id,
        example=finding,
        rerun=rerun_command(run, result.id, finding),
        reasons=tuple(sorted({seen.reason for seen in group if seen.reason})),
        symptoms=tuple(sorted(symptoms)),
    )


def _fitness_as_the_example(seen: Occurrence) -> tuple[object, ...]:
    """Puts the most severe finding first, and among equals the one that is easiest to understand."""
    finding, params = seen.finding, seen.finding.params or ""
    # Such a check is named after something else, such as an invalid input whose valid twin was refused.
    is_incidental = finding.requirement not in seen.result.requirements or TWIN_REFUSED in finding.detail
    # The harm of `..` in a URL is plain to see, and that of `.` or an empty segment is not.
    climbs = any("/.." in each.actual and "/.." not in each.expected for each in finding.differences)
    is_hard_to_read = not params.isprintable() or bool(_ESCAPED_OR_CUT.search(params))
    is_generated = finding.case is not None
    # A fault that needs earlier calls is shrunk in one check, and only that one has the case file.
    refers_to_another = finding.requirement == guest_req.STATELESS and not is_generated
    clarity = refers_to_another, is_incidental, is_hard_to_read, not climbs, is_generated
    length = len(params), len(finding.detail)
    return _ORDER.index(seen.status), -finding.severity, *clarity, *length, seen.result.id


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
    """Gives one printable line, from which a shell gets the word back."""
    if word.isprintable():
        return shlex.quote(word)
    escaped = ascii(word.encode(errors="backslashreplace") + b'"')[2:-2]  # the `"` makes it escape each `'`
    return f"$'{escaped}'"


def flag(name: str, value: str) -> list[str]:
    """Spells a flag so that argparse reads it back, even where the value starts with a dash."""
    return [f"--{name}={value}"] if value.startswith("-") else [f"--{name}", value]
