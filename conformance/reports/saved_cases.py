"""Keeps the generated inputs that failed. A seed may not give them again; a case file does."""

import hashlib
import json
from pathlib import Path

from conformance.core.documents import write_atomically
from conformance.core.findings import Finding
from conformance.engine.results import Report


def save_examples(report: Report, folder: Path) -> list[Path]:
    """The smallest case of each root cause."""
    smallest: dict[tuple[str, str], Finding] = {}
    for finding in (finding for result in report.results for finding in result.findings):
        if finding.case is not None:
            cause = finding.group
            smallest[cause] = min(smallest.get(cause, finding), finding, key=lambda each: len(_content(each)))
    return [save_example(finding, folder) for finding in smallest.values()]


def save_example(finding: Finding, folder: Path) -> Path:
    """Named by its content, so that no earlier one is replaced."""
    content = _content(finding)
    path = folder / f"{finding.requirement.lower()}-{hashlib.sha256(content).hexdigest()[:8]}.json"
    if not path.exists():  # The user may have edited it since.
        write_atomically(path, content)
    return path


def _content(finding: Finding) -> bytes:
    return json.dumps(finding.case, indent=2).encode() + b"\n"
