"""Fingerprints tell one finding from another that has the same requirement and cause.

A known-failures file records them, so they must not depend on the machine, on the other checks of the run,
or on which example was shrunk. Take them before shrinking.
"""

import hashlib
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from conformance.core.cases import Case
from conformance.core.findings import Finding
from conformance.core.messages import Reply

LENGTH = 8
WITHOUT_CONSTANTS = "ordinary"
"""The fingerprint of what a search among a target's constants has also found without any of them."""

_NEW_IN_EACH_RUN = re.compile(r"\w{32,}|(?=[\w:.-]{0,31}\d)[\w:.-]{8,}")
"""Matches words that differ between runs, such as timestamps, request ids and the made-up token."""


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:LENGTH]


def fingerprint_of(finding: Finding) -> str:
    """Returns the finding's fingerprint or, if it has none yet, a digest of its params and differences."""
    if finding.fingerprint:
        return finding.fingerprint
    texts = [finding.params or ""]
    texts += [text for each in finding.differences for text in (each.where, each.expected, each.actual)]
    # The detail may quote a traceback, so it counts only where nothing else describes the finding.
    if not any(texts) and not finding.log:
        texts = [finding.detail]
    return digest([_NEW_IN_EACH_RUN.sub("#", text) for text in texts])


def with_call_fingerprint(finding: Finding, case: Case) -> Finding:
    """Returns the finding with a fingerprint that also covers the call's whole input, replies included."""
    if finding.params is None:  # Such a finding, like a leak into a log, may belong to an earlier call.
        return finding
    answers = [
        (each.status, each.headers, zlib.crc32(each.body))
        if isinstance(each, Reply)
        else (each.kind, each.code, each.message)
        for each in case.answers
    ]
    return replace(finding, fingerprint=digest(fingerprint_of(finding), case.params, case.context, answers))


def with_group_fingerprints(examples: Iterable[Finding], occurrences: Iterable[Finding]) -> list[Finding]:
    """Gives each example one fingerprint of all the occurrences that share its requirement and cause."""
    by_group: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for finding in occurrences:
        by_group[finding.group].add(fingerprint_of(finding))
    return [replace(each, fingerprint=digest(sorted(by_group[each.group]))) for each in examples]
