"""Judges a package's schemas by what they accept and reject, never by their text."""

import codecs
import signal
import sys
from collections.abc import Iterable
from pathlib import Path

import msgspec

from conformance.adapters.process import Deadline, LineProcess
from conformance.cases.model import Latitude
from conformance.contract.catalogue import Tool
from conformance.contract.params import rule_on
from conformance.contract.requirements import package as req
from conformance.engine.findings import MAX_DIFFERENCES, Finding
from conformance.errors import ImplementationFault
from conformance.jsonvalue import NOT_JSON, Difference, dump, parse, show
from conformance.package.contents import MAX_SCHEMA_BYTES, Flaw, Package
from conformance.package.entries import JOB_LOGS
from conformance.package.probes import probes

DRAFT = "https://json-schema.org/draft/2020-12/schema"
SECONDS_A_SCHEMA = 60

_SCRIPT = Path(__file__).with_name("validator_process.py")


class Validator:
    """Keeps one child process, and starts another after a schema has ended it."""

    def __init__(self) -> None:
        self._process: LineProcess | None = None

    def objections(self, package: Package, ref: str, instances: list[str]) -> list[str | None]:
        """For each JSON text, the place in the schema that rejects it, or None."""
        message = {"schema": _read_schema(package, ref), "instances": instances}
        process = self._process or LineProcess([sys.executable, "-P", str(_SCRIPT)])
        self._process, deadline = process, Deadline(SECONDS_A_SCHEMA)
        try:
            process.send(message, deadline)
            answer = process.receive(deadline)
        except ImplementationFault as fault:
            self._process = None
            if process.exit_status == -signal.SIGPROF or deadline.remaining() <= 0:
                detail = f"{ref}: look for a pattern that backtracks, or for $refs that multiply"
                raise Flaw(req.SCHEMA_VALID, "a schema takes too long to apply", detail) from None
            last_words = fault.log.strip().rpartition("\n")[2] or fault.detail
            raise Flaw(req.SCHEMA_VALID, "a schema cannot be applied", f"{ref}: {last_words}") from None
        if "cause" in answer:
            raise Flaw(req.SCHEMA_VALID, answer["cause"], f"{ref}: {answer['detail']}".removesuffix(": "))
        return list(answer["objections"])

    def close(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process = None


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


def input_schema(package: Package, validator: Validator, tool: Tool, calls: Iterable[str]) -> list[Finding]:
    """`calls` are the params of the suite's cases for this tool."""
    ref = package.ref(tool.name, "input_schema_ref")
    texts = dict.fromkeys([*map(dump, probes(tool)), *calls])
    demands = {text: verdict for text in texts if (verdict := _must_accept(tool, text)) is not None}
    objections = dict(zip(demands, validator.objections(package, ref, list(demands)), strict=True))
    refused, admitted = [], []
    for text in sorted(demands, key=len):
        if demands[text] and objections[text]:
            refused.append((text, f"rejected by {objections[text]}"))
        elif not demands[text] and not objections[text]:
            admitted.append((text, "accepted"))
    return [
        *_finding(req.SCHEMA_ACCEPTS, "a schema rejects valid params", ref, "accepted", refused),
        *_finding(
            req.SCHEMA_REJECTS, "a schema accepts params that it must reject", ref, "rejected", admitted
        ),
    ]


def _must_accept(tool: Tool, params: str) -> bool | None:
    """None where a schema is free."""
    if parse(params) is NOT_JSON:
        return None
    ruling = rule_on(tool, params)
    if ruling.schema == "forbids":
        return False
    if ruling.schema == "allows" and not ruling.faults and ruling.latitude is Latitude.EXACT:
        return True
    return None


def _finding(
    requirement: str, cause: str, ref: str, expected: str, wrong: list[tuple[str, str]]
) -> list[Finding]:
    shown = tuple(Difference(show(parse(text)), expected, actual) for text, actual in wrong[:MAX_DIFFERENCES])
    return [Finding(requirement, cause, shown, f"{ref}, on {len(wrong):,} of the inputs")] if wrong else []


def output_schema(package: Package, validator: Validator) -> list[Finding]:
    ref = package.ref(JOB_LOGS, "output_schema_ref")
    log = dump("2026-03-10T08:00:00Z Job started\n")
    [objection] = validator.objections(package, ref, [log])
    wrong = [(log, f"rejected by {objection}")] if objection else []
    return _finding(req.OUTPUT_SCHEMA, "the output schema rejects a job log", ref, "accepted", wrong)
