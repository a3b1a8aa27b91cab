"""Reads the `--arguments` file of an audit, and writes a starter file for the user to fill in."""

from itertools import count
from pathlib import Path

import yaml
from msgspec import Struct

from conformance.core.documents import read_document, write_atomically
from conformance.core.errors import CannotRun, suggestion
from conformance.core.jsonvalue import Json
from conformance.engine.results import Report

Examples = dict[str, list[dict[str, Json]]]

_STARTER_COMMENT = """\
# The audit could not examine these tools in full. Put in values that the server accepts, and pass
# this file with --arguments. Each tool takes a list of examples. Values that differ from each other are
# easiest to trace.
"""


class ArgumentsFile(Struct, forbid_unknown_fields=True):
    version: int
    tools: dict[str, dict[str, Json] | list[dict[str, Json]]]


def read_examples(file: str | None) -> Examples:
    given = read_document(Path(file), ArgumentsFile, version=1).tools if file else {}
    return {name: value if isinstance(value, list) else [value] for name, value in given.items()}


def check_names(file: str | None, examples: Examples, tools: list[str]) -> None:
    if unknown := next((name for name in examples if name not in tools), None):
        raise CannotRun(f"{file}: the target has no tool `{unknown}`.{suggestion(unknown, tools)}")


def write_starter(report: Report, file: str | None) -> Path | None:
    """Writes a starter file if the audit could not examine some tools in full, and returns its path.

    The file holds the user's examples and a guess for each such tool. No existing file is replaced.
    """
    gaps = ((result.tool, gap) for result in report.results for gap in result.gaps if not gap.accepted)
    guesses = {tool: gap.arguments for tool, gap in gaps if tool and gap.arguments is not None}
    given = read_examples(file) if guesses else {}
    new = {tool: [*given.get(tool, ()), guess] for tool, guess in guesses.items()}
    if not new:
        return None
    document = {"version": 1, "tools": {**given, **new}}
    content = _STARTER_COMMENT.encode() + yaml.safe_dump(document, sort_keys=False, encoding="utf-8")
    names = (Path(f"ghconform-arguments{f'-{n}' if n > 1 else ''}.yaml") for n in count(1))
    path = next(name for name in names if not name.exists() or name.read_bytes() == content)
    if not path.exists():
        write_atomically(path, content)
    return path
