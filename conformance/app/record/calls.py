"""Reads the calls to record, and checks all of them before any is made."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import msgspec

from conformance.app.record.redaction import Redactor
from conformance.contract.model import Contract, Tool
from conformance.contract.params import validate_params
from conformance.contract.requirements import REQUIREMENTS
from conformance.core.cases import Case
from conformance.core.errors import CannotRun
from conformance.core.jsonvalue import Json, dump, parse
from conformance.suites.cases.entries import case_of
from conformance.suites.cases.file_format import CaseEntry
from conformance.suites.cases.files import read_cases


class PlannedCall(NamedTuple):
    id: str
    tool: Tool
    params: dict[str, Json]


def call_from_command_line(contract: Contract, tool: str, params: str, id: str | None) -> PlannedCall:
    """Returns the call that is given on the command line."""
    try:
        given = msgspec.json.decode(params, type=dict[str, Json])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise CannotRun(f"the params must be one JSON object, in single quotes: {error}") from None
    stated = {"id": id or tool.removeprefix("github."), "tool": tool, "params": given}
    try:
        entry = msgspec.convert(stated, CaseEntry)
        return _call_of(contract, case_of(contract, entry.id, entry))
    except (ValueError, msgspec.ValidationError) as error:
        raise CannotRun(str(error)) from None


def calls_in(contract: Contract, file: Path) -> list[PlannedCall]:
    """Returns the calls of a case file, ignoring its replies and expectations."""
    calls = [_call_of(contract, case, f"{file}: ") for case in read_cases(contract, file)]
    if not calls:
        raise CannotRun(f"{file}: there are no cases to record")
    return calls


def _call_of(contract: Contract, case: Case, message_prefix: str = "") -> PlannedCall:
    if obstacle := _why_not_recordable(contract, case):
        raise CannotRun(f"{message_prefix}cannot record {case.id!r}: {obstacle}")
    return PlannedCall(case.id, contract.tools[case.tool or ""], parse(case.params))


def _why_not_recordable(contract: Contract, case: Case) -> str | None:
    if not case.id.isprintable():
        return "its id is not printable text"
    if case.tool is None:
        return "it names no tool"
    # The contract's model validates the params, because a case file may state any outcome.
    validation = validate_params(tool := contract.tools[case.tool], case.params)
    if errors := validation.errors + validation.over_in_bytes:
        rule = REQUIREMENTS[errors[0].requirement]
        return f"the contract rejects these params.\n{rule.id}: {rule.text}\n{_params_hint(tool)}"
    if validation.unspecified:
        return "a list or an object stands where the tool takes another type"
    return "the tool makes no request" if tool.access == "local" else None


def _params_hint(tool: Tool) -> str:
    names = [name + " (required)" * field.required for name, field in tool.fields.items()]
    return f"{tool.name} takes {', '.join(names) or 'no params'}."


def require_grants(calls: Sequence[PlannedCall], allowed: Sequence[str]) -> None:
    """Raises unless every tool that writes matches one of the `--allow` patterns."""
    writes = dict.fromkeys(call.tool.name for call in calls if call.tool.access == "write")
    if refused := [name for name in writes if not any(fnmatchcase(name, glob) for glob in allowed)]:
        flags = " ".join(f"--allow {name}" for name in refused)
        raise CannotRun(f"{', '.join(refused)} would change something on GitHub; to go ahead, add {flags}")


def require_no_secret(calls: Sequence[PlannedCall], redactor: Redactor) -> None:
    for call in calls:
        stated = dump([call.id, call.params]).encode()
        if redactor.body(stated) != stated:
            raise CannotRun(
                f"cannot record {redactor.text(call.id)!r}: its params hold a token, a password or a signed "
                "URL, which would be saved with them"
            )
