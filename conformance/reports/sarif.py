"""Writes SARIF 2.1.0, with the properties that GitHub's code scanning reads. Each cause is one result."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from conformance.contract.requirements import REQUIREMENTS
from conformance.core.escape import visible
from conformance.core.jsonvalue import Json
from conformance.core.requirements import Harm
from conformance.engine.results import FindingGroup, Report
from conformance.engine.verdict import exit_code
from conformance.reports import extent, text

MAX_RESULTS = 5000
"""GitHub keeps no more of a run's results."""
MAX_MESSAGE = 4000

_FALLBACK_FILE = "README.md"
# GitHub calls a score critical above 9, high from 7, medium from 4, and low below that.
_CRITICAL, _LOW = "9.1", "2.0"
_BELOW_CRITICAL = {
    Harm.MOVED_REQUEST: "8.0",
    Harm.CHANGED_REQUEST: "6.5",
    Harm.UNWANTED_REQUEST: "5.5",
    Harm.OTHER: "",
}


class _Rule(NamedTuple):
    id: str
    level: str
    description: str
    help: str
    security_severity: str = ""


class _Alert(NamedTuple):
    rule: _Rule
    level: str
    identity: str
    """What stays the same from run to run while the flaw does. Examples and counts are no part of it."""
    message: str
    excuses: tuple[str, ...] = ()


_INCOMPLETE = _Rule(
    "incomplete-run",
    "error",
    "The run examined everything that it should.",
    "A flaw may hide in what was left out, and an earlier alert may have closed only because its check did "
    "not run. Run again without filters, merge all shards, and close the gaps that the message names.",
)
_STALE = _Rule(
    "stale-known-failure",
    "error",
    "Every entry of the known-failures file still fails.",
    "A stale entry would excuse the flaw if it came back. Run again with --write-known-failures FILE.",
)


def render(report: Report) -> str:
    alerts = list(_alerts(report))
    if left_out := len(alerts[MAX_RESULTS:]):
        note = f"This file lacks the last {left_out + 1:,} findings; --json holds them all."
        alerts[MAX_RESULTS - 1 :] = [_Alert(_INCOMPLETE, "error", "too many findings", note)]
    rules = sorted({alert.rule for alert in alerts})
    driver = {"name": "ghconform", "version": report.suite.version, "rules": list(map(_describe, rules))}
    invocation = {
        "executionSuccessful": not report.incomplete_because,
        "exitCode": exit_code(report),
        "toolExecutionNotifications": [
            {"level": "error", "message": _message(visible(reason))} for reason in report.incomplete_because
        ],
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "results": list(_results(alerts, report.target.source_file or _FALLBACK_FILE)),
        "properties": {"verdict": report.verdict, "notCovered": extent.not_covered(report, report.results)},
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _alerts(report: Report) -> Iterator[_Alert]:
    """Code scanning shows only results, so whatever else keeps a run from passing is a result too."""
    if reasons := report.incomplete_because:
        lines = [f"This is not a whole run ({text.totals(report)}).", *map(visible, reasons)]
        yield _Alert(_INCOMPLETE, "error", "", "\n".join(lines))
    for known in report.stale:
        identity = ascii((known.pattern, known.requirement, known.cause))
        yield _Alert(_STALE, "error", identity, f"The known failure {visible(text.staleness(known))}.")
    for group in report.findings:
        level = "warning" if group.status == "warned" else "error"
        yield _Alert(_rule_of(group), level, group.cause, _account(group), group.reasons)


def _rule_of(group: FindingGroup) -> _Rule:
    """GitHub takes the severity from the rule, so a matter of hardening has a rule of its own."""
    requirement = REQUIREMENTS[group.requirement]
    advice = (
        f"{requirement.level}: {requirement.text} The alert gives an example and its rerun command. "
        "The flaw is seen from outside, so the alert points at the program's main file and not at a line."
    )
    if group.example.hardening:
        return _Rule(
            f"{requirement.id}/hardening", "warning", requirement.text, f"{advice} {text.HARDENING}", _LOW
        )
    severity = _BELOW_CRITICAL.get(requirement.harm, _CRITICAL)
    level = "error" if requirement.level == "MUST" else "warning"
    return _Rule(requirement.id, level, requirement.text, advice, severity)


def _describe(rule: _Rule) -> Json:
    security = {"tags": ["security"], "security-severity": rule.security_severity}
    other = {"tags": ["correctness"], "problem.severity": rule.level}
    return {
        "id": rule.id,
        "name": rule.id,
        "shortDescription": {"text": f"Not met: {rule.description}"},
        "fullDescription": {"text": rule.description},
        "help": {"text": rule.help},
        "defaultConfiguration": {"level": rule.level},
        "properties": {"precision": "high", **(security if rule.security_severity else other)},
    }


def _account(group: FindingGroup) -> str:
    """Where space is short, GitHub shows only the first sentence."""
    lines = [
        group.example.consequence,
        f"{group.requirement}: {group.cause}.",
        f"It affects {text.reach(group, whole=True)}.",
        f"Rerun: {group.rerun}",
        f"Example: {group.example_id}",
    ]
    return "\n".join([*map(visible, filter(None, lines)), text.evidence_block(group.example)]).rstrip()


def _results(alerts: list[_Alert], file: str) -> Iterator[Json]:
    place = {
        "artifactLocation": {"uri": quote(file, errors="surrogateescape")},
        "region": {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 1},
    }
    seen = Counter[str]()
    for alert in alerts:
        digest = hashlib.sha256(ascii((alert.rule.id, alert.identity)).encode()).hexdigest()[:16]
        seen[digest] += 1  # One cause has two results where only some of its checks are known failures.
        yield {
            "ruleId": alert.rule.id,
            "level": alert.level,
            "message": _message(alert.message),
            "locations": [{"physicalLocation": place}],
            "partialFingerprints": {"primaryLocationLineHash": f"{digest}:{seen[digest]}"},
            "suppressions": [{"kind": "external", "justification": visible(why)} for why in alert.excuses],
        }


def _message(words: str) -> Json:
    """SARIF reads square brackets as a link and braces as a placeholder, unless they are escaped."""
    unlinked = re.sub(r"(\\*)([\[\]])", r"\1\1\\\2", text.cut(words, MAX_MESSAGE))
    return {"text": re.sub("[{}]", r"\g<0>\g<0>", unlinked)}
