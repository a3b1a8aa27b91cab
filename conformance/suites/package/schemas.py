"""Judges a package's schemas by what they accept and reject, never by their text."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import islice

import msgspec

from conformance.contract.model import Contract, Tool
from conformance.contract.requirements import package as req
from conformance.contract.undeclared import lines_to_add
from conformance.core.findings import MAX_DIFFERENCES, Finding
from conformance.core.jsonvalue import Difference, Json, as_object, dump, lookup, parse, show
from conformance.suites.schemas.probes import extra_field_probes, probes
from conformance.suites.schemas.verdicts import (
    ExpectedVerdicts,
    WrongVerdicts,
    expected_verdicts,
    wrong_verdicts,
)
from conformance.targets.package.contents import MAX_SCHEMA_BYTES, Flaw, Package
from conformance.targets.validator import UnusableSchema, Validator

MAX_SCHEMA_DEPTH = 32
MAX_EXTRA_FIELDS = 50
ADVICE_TO_EXTEND_CONTRACT = (
    "It declares what the contract lacks. If that is meant, add this to a file for --contract:"
)

_NOTHING: tuple[Json, ...] = (False, {"not": {}})
"""The schemas that allow no value."""


def input_schema(
    package: Package, validator: Validator, tool: Tool, calls: Iterable[str], contract: Contract
) -> list[Finding]:
    """Checks a tool's input schema. `calls` are the params of the suite's cases for this tool."""
    ref = package.ref(tool.name, "input_schema_ref")
    text = read_schema(package, ref)
    schema = parse(text)
    _require_usable_by_ironclaw(ref, schema)
    extras = extra_field_probes(tool, islice(_declared_elsewhere(tool, schema), MAX_EXTRA_FIELDS))
    verdicts = expected_verdicts(tool, [*map(dump, probes(tool)), *map(dump, extras), *calls])
    refused, admitted = _mistakes(validator, ref, text, verdicts)
    # The probes might all miss an unknown param's pattern, so declaring such a param counts as accepting it.
    declared = {name: field for name, field in _properties(schema).items() if field not in _NOTHING}
    admitted += [
        Difference(f"properties.{name}", "no such param", show(field))
        for name, field in declared.items()
        if name not in tool.fields and not admitted
    ]
    lines = lines_to_add(contract, tool.name, schema | {"properties": declared}) if declared else ""
    advice = f"\n{ADVICE_TO_EXTEND_CONTRACT}\n{lines}" if lines else ""
    return [
        *_finding(req.SCHEMA_ACCEPTS, "a schema rejects valid params", ref, refused, advice),
        *_finding(req.SCHEMA_REJECTS, "a schema accepts params that it must reject", ref, admitted, advice),
    ]


def _properties(schema: Json) -> dict[str, Json]:
    return as_object(lookup(schema, "properties"))


def _declared_elsewhere(tool: Tool, schema: Json) -> Iterator[tuple[str, Json]]:
    """Yields each property, at any depth, whose name is not one of the tool's fields."""
    known = {name for field in tool.fields.values() for name in field.fields} | tool.fields.keys()
    for part, _ in _parts(schema):
        yield from ((name, field) for name, field in _properties(part).items() if name not in known)


def _parts(value: Json, depth: int = 0) -> Iterator[tuple[Json, int]]:
    yield value, depth
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _parts(member, depth + 1)


def _require_usable_by_ironclaw(ref: str, schema: Json) -> None:
    """IronClaw hides a tool whose schema nests too deeply or refers to another document."""
    for part, depth in _parts(schema):
        if depth > MAX_SCHEMA_DEPTH:
            detail = f"{ref}: the limit is {MAX_SCHEMA_DEPTH} levels"
            raise Flaw(req.SCHEMA_VALID, "a schema nests too deeply for IronClaw", detail)
        if isinstance(target := lookup(part, "$ref"), str) and not target.startswith("#"):
            detail = f"{ref}: {show(target)}"
            raise Flaw(req.SCHEMA_VALID, "a schema has a $ref that does not start with #", detail)


def output_schema(package: Package, validator: Validator, tool: Tool) -> list[Finding]:
    ref = package.ref(tool.name, "output_schema_ref")
    verdicts = {dump("2026-03-10T08:00:00Z Job started\n"): True}
    refused, _ = _mistakes(validator, ref, read_schema(package, ref), verdicts)
    return _finding(req.OUTPUT_SCHEMA, "the output schema rejects a job log", ref, refused)


def _mistakes(validator: Validator, ref: str, schema: str, verdicts: ExpectedVerdicts) -> WrongVerdicts:
    try:
        return wrong_verdicts(validator, schema, verdicts)
    except UnusableSchema as error:
        raise Flaw(req.SCHEMA_VALID, error.cause, f"{ref}: {error.detail}".removesuffix(": ")) from None


def read_schema(package: Package, ref: str) -> str:
    data = package.locate(ref, "a schema", MAX_SCHEMA_BYTES).read_bytes()
    if data.startswith(codecs.BOM_UTF8):
        raise Flaw(req.SCHEMA_VALID, "a schema is not JSON", f"{ref} starts with a byte order mark")
    try:
        msgspec.json.decode(data.decode())
    except UnicodeDecodeError as error:
        raise Flaw(req.SCHEMA_VALID, "a schema is not UTF-8", f"{ref}, at byte {error.start}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise Flaw(req.SCHEMA_VALID, "a schema is not JSON", f"{ref}: {error}") from None
    return data.decode()


def _finding(
    requirement: str, cause: str, ref: str, wrong: list[Difference], advice: str = ""
) -> list[Finding]:
    detail = f"{ref}, on {len(wrong):,} of the inputs{advice}"
    return [Finding(requirement, cause, tuple(wrong[:MAX_DIFFERENCES]), detail)] if wrong else []
