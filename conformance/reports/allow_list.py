"""Writes the tools that an audit found safe, as a JSON array that a client's configuration can take."""

import json
from contextlib import suppress
from pathlib import Path

import msgspec

from conformance.core.documents import is_stream, write_atomically
from conformance.engine.results import Report
from conformance.reports.decision import decide


class AllowList(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: int
    target: str
    digest: str
    tools: tuple[str, ...]


def render(report: Report) -> str:
    decision = decide(report)
    return _as_json(
        AllowList(1, report.target.label, report.target.digest, decision.safe if decision else ())
    )


def withdraw(path: Path) -> None:
    """Empties an earlier list, so that it does not outlive a run that cannot start or is killed.

    Any other file stays as it is, since it may yet turn out to be an input of this run.
    """
    if path.is_file() and not is_stream(path):
        with suppress(OSError, ValueError, msgspec.ValidationError):
            earlier = msgspec.convert(json.loads(path.read_bytes()), AllowList)
            write_atomically(path, _as_json(msgspec.structs.replace(earlier, tools=())).encode())


def _as_json(allowed: AllowList) -> str:
    return json.dumps(msgspec.to_builtins(allowed), indent=2) + "\n"
