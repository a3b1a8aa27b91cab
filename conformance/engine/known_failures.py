"""The known-failures file: what it excuses, and which of its patterns have gone stale."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from conformance.contract.requirements import REQUIREMENTS
from conformance.core.documents import read_document
from conformance.core.errors import CannotRun, suggestion
from conformance.core.findings import Finding
from conformance.core.settings import Text
from conformance.engine.checks import Check
from conformance.engine.results import CheckResult, KnownPattern, Run, Selection
from conformance.engine.selection import glob, globbed

VERSION = 1
RECORDED_AREA = "recorded/"


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    ids: Annotated[tuple[Text, ...], Meta(min_length=1)]
    reason: str
    requirement: str | None = None
    cause: str | None = None


class _File(Struct, forbid_unknown_fields=True):
    version: int
    failure: tuple[Entry, ...] = ()


def read_known_failures(path: Path, suite: Sequence[Check]) -> tuple[KnownPattern, ...]:
    entries = read_document(path, _File, syntax=".toml", version=VERSION).failure
    for number, entry in enumerate(entries, 1):
        place = f"{path}: [[failure]] number {number}"
        if not entry.reason.strip():
            raise CannotRun(f"{place}: the reason is empty; say why this failure is accepted")
        if entry.requirement is not None and entry.requirement not in REQUIREMENTS:
            hint = suggestion(entry.requirement.upper(), REQUIREMENTS)
            raise CannotRun(f"{place}: there is no requirement `{entry.requirement}`.{hint}")
    checks = {check.id: check for check in suite}
    return tuple(
        KnownPattern(pattern, entry.requirement, entry.cause, entry.reason, len(globbed(pattern, checks)))
        for entry in entries
        for pattern in entry.ids
    )


def excuse_for(check_id: str, finding: Finding, patterns: Iterable[KnownPattern]) -> KnownPattern | None:
    return next(
        (known for known in patterns if _names(known, finding) and glob(known.pattern)(check_id)), None
    )


def _names(known: KnownPattern, finding: Finding) -> bool:
    return known.requirement in (None, finding.requirement) and known.cause in (None, finding.cause)


def judge_patterns(run: Run, results: Sequence[CheckResult]) -> tuple[KnownPattern, ...]:
    by_id = {result.id: result for result in results}
    return tuple(
        judge_pattern(known, globbed(known.pattern, by_id), run.selection) for known in run.known_failures
    )


def judge_pattern(known: KnownPattern, matched: Iterable[CheckResult], selection: Selection) -> KnownPattern:
    """A pattern is stale only where no check that this run left out could still fail for it."""
    seen = [result for result in matched if not result.was_skipped]
    if any(still_fails(known, result) for result in seen):
        return replace(known, state="still-fails")
    if known.pattern.startswith(RECORDED_AREA) and selection.sources != ():
        return replace(known, state="undecided")
    if not known.matches:
        return replace(known, state="matches-nothing")
    if len(seen) < known.matches or selection.examples < selection.default_examples:
        return replace(known, state="undecided")
    return replace(known, state="now-passes")


def still_fails(known: KnownPattern, result: CheckResult) -> bool:
    # An entry that names a SHOULD is there for --strict, and a run without it must not call it stale.
    findings = result.all_findings if known.requirement else [each.finding for each in result.known]
    return any(_names(known, finding) for finding in findings)
