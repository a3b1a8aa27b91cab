"""Judges a package's schemas by what they accept and reject, never by their text."""

import codecs
from collections.abc import Iterable

import msgspec

from conformance.contract.model import Tool
from conformance.contract.requirements import package as req
from conformance.core.findings import MAX_DIFFERENCES, Finding
from conformance.core.jsonvalue import Difference, dump, show
from conformance.suites.schemas.demands import Demands, Mistakes, demands_of, mistakes
from conformance.suites.schemas.probes import probes
from conformance.targets.package.contents import MAX_SCHEMA_BYTES, Flaw, Package
from conformance.targets.validator import UnusableSchema, Validator

DRAFT = "https://json-schema.org/draft/2020-12/schema"


def input_schema(package: Package, validator: Validator, tool: Tool, calls: Iterable[str]) -> list[Finding]:
    """`calls` are the params of the suite's cases for this tool."""
    ref = package.ref(tool.name, "input_schema_ref")
    refused, admitted = _mistakes(
        package, validator, ref, demands_of(tool, [*map(dump, probes(tool)), *calls])
    )
    return [
        *_finding(req.SCHEMA_ACCEPTS, "a schema rejects valid params", ref, refused),
        *_finding(req.SCHEMA_REJECTS, "a schema accepts params that it must reject", ref, admitted),
    ]


def output_schema(package: Package, validator: Validator, tool: Tool) -> list[Finding]:
    ref = package.ref(tool.name, "output_schema_ref")
    refused, _ = _mistakes(package, validator, ref, {dump("2026-03-10T08:00:00Z Job started\n"): True})
    return _finding(req.OUTPUT_SCHEMA, "the output schema rejects a job log", ref, refused)


def _mistakes(package: Package, validator: Validator, ref: str, demands: Demands) -> Mistakes:
    try:
        return mistakes(validator, _read_schema(package, ref), demands)
    except UnusableSchema as error:
        raise Flaw(req.SCHEMA_VALID, error.cause, f"{ref}: {error.detail}".removesuffix(": ")) from None


def _read_schema(package: Package, ref: str) -> str:
    data = package.locate(ref, "a schema", MAX_SCHEMA_BYTES).read_bytes()
    if data.startswith(codecs.BOM_UTF8):
        raise Flaw(req.SCHEMA_VALID, "a schema is not JSON", f"{ref} starts with a byte order mark")
    try:
        schema = msgspec.json.decode(data.decode())
    except UnicodeDecodeError as error:
        raise Flaw(req.SCHEMA_VALID, "a schema is not UTF-8", f"{ref}, at byte {error.start}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise Flaw(req.SCHEMA_VALID, "a schema is not JSON", f"{ref}: {error}") from None
    if isinstance(schema, dict) and schema.get("$schema", DRAFT) not in (DRAFT, f"{DRAFT}#"):
        raise Flaw(req.SCHEMA_VALID, "a schema is of another draft", f"{ref}: {show(schema['$schema'])}")
    return data.decode()


def _finding(requirement: str, cause: str, ref: str, wrong: list[Difference]) -> list[Finding]:
    detail = f"{ref}, on {len(wrong):,} of the inputs"
    return [Finding(requirement, cause, tuple(wrong[:MAX_DIFFERENCES]), detail)] if wrong else []
