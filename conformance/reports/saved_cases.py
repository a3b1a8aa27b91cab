"""Keeps the generated inputs that failed. A seed may not give them again; a case file does."""

import hashlib
import json
from pathlib import Path

from conformance.documents import write_atomically
from conformance.engine.results import Report


def save_examples(report: Report, folder: Path) -> list[Path]:
    """The smallest case of each root cause, named by its content, so that no earlier one is replaced."""
    smallest: dict[tuple[str, str], bytes] = {}
    for finding in (finding for result in report.results for finding in result.findings):
        if finding.case is not None:
            key = finding.requirement, finding.cause
            content = json.dumps(finding.case, indent=2).encode() + b"\n"
            smallest[key] = min(smallest.get(key, content), content, key=len)
    paths = []
    for (requirement, _), content in smallest.items():
        paths.append(folder / f"{requirement.lower()}-{hashlib.sha256(content).hexdigest()[:8]}.json")
        write_atomically(paths[-1], content)
    return paths
