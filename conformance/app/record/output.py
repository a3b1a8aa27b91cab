"""The case file that recordings are added to."""

import json
from collections.abc import Iterable
from pathlib import Path

from conformance.contract import Contract
from conformance.core.cases import Case
from conformance.core.documents import MAX_DOCUMENT_BYTES, read_document, write_atomically
from conformance.core.errors import CannotRun
from conformance.core.jsonvalue import Json, lookup
from conformance.reports.files import check_writable
from conformance.suites.cases.file_format import FORMAT_VERSION
from conformance.suites.cases.files import case_file, read_cases

_RECORDED_KEYS = ("id", "tool", "params", "exchanges")
"""Without `expect`, the outcome follows from the contract, and still does after a reply is edited."""

_PASSING_TROUBLE = (401, 403, 429, *range(500, 600))
"""An expired token or an outage must not cost a good recording."""


def check_output(contract: Contract, path: Path, ids: Iterable[str], replace: bool) -> None:
    """Before the first call, which may not be possible to make again."""
    if path.suffix.lower() != ".json":
        raise CannotRun(f"--output: {path} must end in .json")
    check_writable({"output": path})
    held = {case.id for case in read_cases(contract, path)} if _has_content(path) else set()
    if not replace and (taken := [id for id in ids if id in held]):
        raise CannotRun(f"{path} already has a case {taken[0]!r}; give another id, or --replace")


def add_case(path: Path, case: Case) -> None:
    """The file's other cases stay as they are. One with the same id is replaced, but for its note."""
    held = read_document(path, dict[str, Json], version=FORMAT_VERSION)["cases"] if _has_content(path) else []
    entries = {entry["id"]: entry for entry in held}
    new, old = case_file([case])["cases"][0], entries.get(case.id, {})
    status = _last_status(new)
    if old and status in _PASSING_TROUBLE and status != _last_status(old):
        raise CannotRun(f"GitHub answered {case.id!r} with {status}, so {path} keeps the case that it had")
    note = {"note": old["note"]} if "note" in old else {}
    entries[case.id] = {key: new[key] for key in _RECORDED_KEYS} | note
    document = {"version": FORMAT_VERSION, "cases": list(entries.values())}
    content = json.dumps(document, indent=2, ensure_ascii=False).encode() + b"\n"
    if len(content) > MAX_DOCUMENT_BYTES:
        limit = f"a case file's limit of {MAX_DOCUMENT_BYTES >> 20} MiB"
        raise CannotRun(f"{case.id!r} was called but not saved: it would take {path} over {limit}")
    write_atomically(path.resolve(), content)


def _last_status(entry: dict[str, Json]) -> Json:
    return lookup((entry.get("exchanges") or [{}])[-1], "reply.status")


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0
