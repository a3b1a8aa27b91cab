"""Reads the known-failures file, and decides what it excuses and which of its patterns are stale.

A pattern is a check's id or a glob over ids. It is stale if nothing fails for it any more.
"""

import tomllib
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from conformance.contract.requirements import REQUIREMENTS
from conformance.core.documents import Text, read_document
from conformance.core.errors import CannotRun, suggestion
from conformance.core.findings import Finding
from conformance.core.fingerprints import WITHOUT_CONSTANTS, digest, fingerprint_of
from conformance.engine.checks import Check
from conformance.engine.results import CheckResult, KnownPattern, Run
from conformance.engine.selection import FLAG_THAT_ADDS_AREA, glob, globbed, is_glob

VERSION = 1
RECORDED_AREA = "recorded/"
_USER_AREA = "custom"
_AUDIT_AREA = "audit"


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    ids: Annotated[tuple[Text, ...], Meta(min_length=1)]
    reason: str
    requirement: str | None = None
    cause: str | None = None
    fingerprints: dict[str, str] = {}
    """Limits some of the ids to the findings with these fingerprints, which white space separates."""
    calls: dict[str, Annotated[int, Meta(ge=1)]] = {}
    """Limits some of the ids to this many failing calls. It is read from stored files, and never added."""


class KnownFailuresFile(Struct, forbid_unknown_fields=True):
    version: int
    failure: tuple[Entry, ...] = ()


def read_known_failures(path: Path, suite: Sequence[Check]) -> tuple[KnownPattern, ...]:
    entries = read_document(path, KnownFailuresFile, syntax=".toml", version=VERSION).failure
    for number, entry in enumerate(entries, 1):
        place = f"{path}: [[failure]] number {number}"
        if not entry.reason.strip():
            raise CannotRun(f"{place}: the reason is empty; say why this failure is accepted")
        if entry.requirement is not None and entry.requirement not in REQUIREMENTS:
            hint = suggestion(entry.requirement.upper(), REQUIREMENTS)
            raise CannotRun(f"{place}: there is no requirement `{entry.requirement}`.{hint}")
    return _patterns(entries, suite)


def parse_known_failures(text: str, suite: Sequence[Check]) -> tuple[KnownPattern, ...]:
    """Parses a text that the harness has just written, and which therefore needs no validation."""
    return _patterns(msgspec.convert(tomllib.loads(text), KnownFailuresFile).failure, suite)


def _patterns(entries: Iterable[Entry], suite: Sequence[Check]) -> tuple[KnownPattern, ...]:
    checks = {check.id: check for check in suite}
    parts = {_part(check_id) for check_id in checks} | {check.area for check in suite}
    return tuple(
        KnownPattern(
            pattern,
            entry.requirement,
            entry.cause,
            entry.reason,
            matches := len(globbed(pattern, checks)),
            in_suite=bool(matches) or not _is_optional(pattern, parts) or _part(pattern) in parts,
            calls=entry.calls.get(pattern),
            fingerprints=tuple(entry.fingerprints[pattern].split())
            if pattern in entry.fingerprints
            else None,
        )
        for entry in entries
        for pattern in entry.ids
    )


def _part(id_or_pattern: str) -> str:
    """Returns the part of a suite that an id is in: an area, a user's case file or an audited tool.

    An area is the first segment of an id. A suite has each such part either whole or not at all.
    """
    area, *rest = id_or_pattern.split("/")
    return (
        f"{area}/{rest[0]}" if area in (_USER_AREA, _AUDIT_AREA) and rest and not is_glob(rest[0]) else area
    )


def _is_optional(pattern: str, parts: Collection[str]) -> bool:
    """Whether a run may lack the pattern's area. Audits and certifications share no area."""
    area = pattern.partition("/")[0]
    return area in (*FLAG_THAT_ADDS_AREA, _AUDIT_AREA) or (_AUDIT_AREA in parts and area != _AUDIT_AREA)


def patterns_about(check_id: str, finding: Finding, run: Run) -> list[KnownPattern]:
    """Returns the patterns that match the check and the finding's requirement and cause, in file order."""
    return [known for known in run.patterns_for(check_id) if is_about(known, finding)]


def known_in_its_tool(check: Check, finding: Finding, run: Run) -> KnownPattern | None:
    """The search among a target's constants also meets the faults that other checks of its tool are about.

    An entry for one of those excuses it here too, unless it takes one of the constants to show.
    """
    if finding.fingerprint != WITHOUT_CONSTANTS:
        return None
    about = (known for known in run.known_failures if is_about(known, finding))
    of_any_tool = (known for known in about if len(known.pattern.split("/")) > 1)
    return next((each for each in of_any_tool if glob(each.pattern.split("/")[1])(check.tool or "")), None)


def is_about(known: KnownPattern, finding: Finding) -> bool:
    return known.requirement in (None, finding.requirement) and known.cause in (None, finding.cause)


def excuses(known: KnownPattern, check_id: str, finding: Finding) -> bool:
    """Whether a pattern that matches this finding also allows its fingerprint or its number of calls."""
    if known.fingerprints is not None:
        return fingerprint_in(check_id, finding) in known.fingerprints
    return known.calls is None or finding.calls <= known.calls


def fingerprint_in(check_id: str, finding: Finding) -> str:
    """Returns the fingerprint to store. It covers the check's id, so a glob excuses no check that passed."""
    return digest(check_id, finding.group, fingerprint_of(finding))


def judge_patterns(run: Run, results: Sequence[CheckResult]) -> tuple[KnownPattern, ...]:
    by_id = {result.id: result for result in results}
    return tuple(judge_pattern(known, globbed(known.pattern, by_id), run) for known in run.known_failures)


def judge_pattern(known: KnownPattern, matched: Iterable[CheckResult], run: Run) -> KnownPattern:
    """Sets a pattern's state. It is stale only if no check that this run left out could fail for it."""
    seen = [result for result in matched if not result.was_skipped]
    if any(still_fails(known, result) for result in seen):
        return replace(known, state="still-fails")
    if _is_about_another_run(known, run):
        return replace(known, state="undecided")
    if not known.matches:
        return replace(known, state="matches-nothing")
    # A search that still meets a known fault may just have spent its calls before it met this one.
    if any(each.finding.is_from_a_search for result in seen for each in result.known):
        return replace(known, state="undecided")
    none_ran = all(result.status == "not-run" for result in seen)
    if none_ran or len(seen) < known.matches or run.selection.examples < run.selection.default_examples:
        return replace(known, state="undecided")
    return replace(known, state="now-passes")


def _is_about_another_run(known: KnownPattern, run: Run) -> bool:
    """Whether the pattern is for a run with other recordings, other cases or another kind of target."""
    return (
        not known.in_suite
        or (known.pattern.startswith(RECORDED_AREA) and run.selection.sources != ())
        or known.requirement in run.skipped_requirements
        or (
            known.requirement is not None
            and run.target.profile not in REQUIREMENTS[known.requirement].profiles
        )
    )


def still_fails(known: KnownPattern, result: CheckResult) -> bool:
    # An entry that names a SHOULD is there for --strict, and a run without it must not call it stale.
    changed = (finding for finding in result.findings if finding.is_listed)
    findings = (
        result.all_findings if known.requirement else [*(each.finding for each in result.known), *changed]
    )
    return any(is_about(known, finding) for finding in findings)
