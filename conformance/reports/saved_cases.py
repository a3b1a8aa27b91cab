"""Saves the inputs that failed as case files, which `--cases` replays whatever the seed."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from conformance.contract.case_documents import case_file
from conformance.contract.requirements import guest as req
from conformance.core.documents import write_atomically
from conformance.core.findings import Finding
from conformance.engine.checks import Check
from conformance.engine.results import Report


def save_examples(report: Report, checks: Iterable[Check], folder: Path) -> Iterator[str]:
    """Saves one small case for each requirement and cause, and gives a line about each for the user."""
    by_id = {check.id: check for check in checks}
    groups: defaultdict[tuple[str, str], list[tuple[Finding, str]]] = defaultdict(list)
    for result in report.results:
        for finding in result.findings:
            groups[finding.group].append((finding, result.id))
    for (requirement, cause), seen in groups.items():
        if example := _smallest(seen, by_id):
            yield f"Wrote {save_example(example, folder)}"
        else:
            yield f"No case file can show `{requirement}: {cause}`, so use its rerun command"


def _smallest(seen: list[tuple[Finding, str]], checks: dict[str, Check]) -> Finding | None:
    """A generated input has been shrunk already, so it is preferred to a fixed call."""
    if generated := [finding for finding, _ in seen if finding.case is not None]:
        return min(generated, key=lambda finding: len(_content(finding)))
    of_one_call = [(each, id) for each, id in seen if each.requirement != req.STATELESS and id in checks]
    for finding, id in sorted(of_one_call, key=lambda pair: len(pair[0].params or "")):
        if case := next(islice(checks[id].cases(), finding.first_call, None), None):
            return replace(finding, case=case_file([case]))
    return None


def save_example(finding: Finding, folder: Path) -> Path:
    """The file is named after its content, so that it replaces no earlier one."""
    content = _content(finding)
    path = folder / f"{finding.requirement.lower()}-{hashlib.sha256(content).hexdigest()[:8]}.json"
    if not path.exists():  # The user may have edited it since.
        write_atomically(path, content)
    return path


def _content(finding: Finding) -> bytes:
    return json.dumps(finding.case, indent=2).encode() + b"\n"
