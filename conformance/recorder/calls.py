"""The calls to record, and what must hold of each before any is made."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import msgspec

from conformance.cases.entries import case_of
from conformance.cases.file_format import CaseEntry
from conformance.cases.files import read_cases
from conformance.cases.model import Case
from conformance.contract.catalogue import TOOLS, Tool
from conformance.contract.params import rule_on
from conformance.contract.requirements import REQUIREMENTS
from conformance.errors import CannotRun
from conformance.jsonvalue import Json, dump, parse
from conformance.recorder.redaction import Redactor


class Call(NamedTuple):
    id: str
    tool: Tool
    params: dict[str, Json]


def typed_call(tool: str, params: str, id: str | None) -> Call:
    """The call that a command line names."""
    try:
        given = msgspec.json.decode(params, type=dict[str, Json])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise CannotRun(f"the params must be one JSON object, in single quotes: {error}") from None
    stated = {"id": id or tool.removeprefix("github."), "tool": tool, "params": given}
    try:
        entry = msgspec.convert(stated, CaseEntry)
        return _call_of(case_of(entry.id, entry))
    except (ValueError, msgspec.ValidationError) as error:
        raise CannotRun(str(error)) from None


def calls_in(file: Path) -> list[Call]:
    """The calls of a case file. Its replies and expectations play no part."""
    calls = [_call_of(case, f"{file}: ") for case in read_cases(file)]
    if not calls:
        raise CannotRun(f"{file}: there are no cases to record")
    return calls


def _call_of(case: Case, place: str = "") -> Call:
    if obstacle := _obstacle(case):
        raise CannotRun(f"{place}cannot record {case.id!r}: {obstacle}")
    return Call(case.id, TOOLS[case.tool or ""], parse(case.params))


def _obstacle(case: Case) -> str | None:
    if not case.id.isprintable():
        return "its id is not printable text"
    if case.tool is None:
        return "it names no tool"
    # The model speaks here, not the case: a file may state any outcome and latitude.
    ruling = rule_on(TOOLS[case.tool], case.params)
    if faults := ruling.faults + ruling.excuses:
        rule = REQUIREMENTS[faults[0].requirement]
        return f"the contract rejects these params.\n{rule.id}: {rule.text}\n{_fields(case.tool)}"
    if ruling.unspecified:
        return "a list or an object stands where the tool takes another type"
    return "the tool makes no request" if TOOLS[case.tool].access == "local" else None


def _fields(tool: str) -> str:
    names = [name + " (required)" * field.required for name, field in TOOLS[tool].fields.items()]
    return f"{tool} takes {', '.join(names) or 'no params'}."


def require_grants(calls: Sequence[Call], allowed: Sequence[str]) -> None:
    writes = dict.fromkeys(call.tool.name for call in calls if call.tool.access == "write")
    if refused := [name for name in writes if not any(fnmatchcase(name, glob) for glob in allowed)]:
        flags = " ".join(f"--allow {name}" for name in refused)
        raise CannotRun(f"{', '.join(refused)} would change something on GitHub; to go ahead, add {flags}")


def require_no_secret(calls: Sequence[Call], redactor: Redactor) -> None:
    for call in calls:
        stated = dump([call.id, call.params]).encode()
        if redactor.body(stated) != stated:
            raise CannotRun(
                f"cannot record {redactor.text(call.id)!r}: its params hold a token, a password or a signed "
                "URL, which would be saved with them"
            )
