"""Checks a guest's `schema()` and `description()`, and that it stays off the network as it exits."""

from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING

from msgspec.structs import replace

from conformance.contract.model import Contract, Tool
from conformance.contract.requirements import guest as req
from conformance.contract.undeclared import lines_to_add, name_in
from conformance.core.errors import ImplementationFault, OwnConnection
from conformance.core.findings import Finding, findings_for
from conformance.core.guest import description_of
from conformance.core.jsonvalue import NOT_JSON, Difference, Json, differ, dump, lookup, parse
from conformance.engine.checks import Check
from conformance.engine.judge import findings_of_fault
from conformance.suites.schemas.probes import brief_probes
from conformance.suites.schemas.verdicts import expected_verdicts, wrong_verdicts
from conformance.targets.line_guest import LineGuest
from conformance.targets.validator import UnusableSchema, Validator

if TYPE_CHECKING:
    from conformance.engine.session import GuestSession


class DescriptionCheck(Check):
    id = "dispatch/describe"
    tool = None

    def __init__(self, contract: Contract) -> None:
        self._contract = contract

    @property
    def requirements(self) -> tuple[str, ...]:
        return req.DESCRIBES, req.NO_CONNECTION, req.ANSWERS

    def run(self, session: "GuestSession") -> list[Finding]:
        findings = self._check_description(session)
        if isinstance(session.guest, LineGuest) and (attempt := session.guest.attempt_at_exit()):
            findings += findings_of_fault(OwnConnection(f"{attempt}, by the time that it exited"))
        return findings

    def _check_description(self, session: "GuestSession") -> list[Finding]:
        try:
            described = description_of(session.guest)
        except ImplementationFault as fault:
            return findings_of_fault(fault)
        schema = parse(described.schema)
        found = _schema_differences(self._contract, schema)
        advice = "\n".join(_advice(self._contract, lookup(schema, "oneOf"))) if found else ""
        if not described.description.strip():
            found.append(differ("description", "any text", described.description))
        return findings_for(req.DESCRIBES, "wrong description of itself", found, advice)


def _advice(contract: Contract, options: Json) -> Iterator[str]:
    additions = [
        lines.removeprefix("tools:\n")
        for option in (options if isinstance(options, list) else ())
        if (name := name_in(option) or _guess_at_name(contract, option))
        and (lines := lines_to_add(contract, name, option))
    ]
    if additions:
        yield "It declares what the contract lacks. If that is meant, a --contract has `version: 1` and:"
        yield from ("tools:", *additions)


def _guess_at_name(contract: Contract, option: Json) -> str | None:
    """Names a schema that has no title after the largest tool whose fields it all declares."""
    if not isinstance(fields := lookup(option, "properties"), dict):
        return None
    within = contract.having(lambda tool: tool.fields.keys() <= fields.keys())
    nearest = max(within, key=lambda tool: len(tool.fields), default=None)
    alike = contract.having(
        lambda tool: nearest and not tool.alias_of and tool.fields.keys() == nearest.fields.keys()
    )
    is_clear = nearest and (len(alike) == 1 or nearest.fields.keys() == fields.keys())
    return nearest.name if nearest and is_clear else "the_tools_name"


def _schema_differences(contract: Contract, schema: Json) -> list[Difference]:
    if schema is NOT_JSON:
        return [Difference("schema", "JSON", "a text that is not JSON")]
    if lookup(schema, "type") != "object":
        return [differ("schema.type", "object", lookup(schema, "type"))]
    options = lookup(schema, "oneOf")
    if not isinstance(options, list) or not all(isinstance(option, dict) for option in options):
        return [differ("schema.oneOf", "a list of schemas", options)]
    with closing(Validator()) as validator:
        found = list(
            _tools_without_schema(
                contract, [_as_standalone_schema(each, schema) for each in options], validator
            )
        )
    # A guest that lacks tools should still hear what is wrong with the schemas that it has.
    found.sort(key=lambda each: each.where.startswith("schema.oneOf"))
    if len(options) != len(contract.tools):
        found.insert(0, differ("schema.oneOf (length)", len(contract.tools), len(options)))
    return found


def _as_standalone_schema(option: dict[str, Json], whole: dict[str, Json]) -> dict[str, Json]:
    """Makes one branch of `oneOf` a schema of its own, with the root's draft and definitions."""
    if "$schema" in whole:
        option = {"$schema": whole["$schema"]} | option
    for key in ("$defs", "definitions"):
        if isinstance(shared := whole.get(key), dict) and isinstance(own := option.get(key, {}), dict):
            option = option | {key: shared | own}
    return option


def _tools_without_schema(
    contract: Contract, options: list[dict[str, Json]], validator: Validator
) -> Iterator[Difference]:
    """Yields what is wrong for each tool that no branch of `oneOf` fits.

    The contract does not say how schemas are named, so each tool takes the first one that fits it.
    """
    for tool in contract.tools.values():
        verdicts = expected_verdicts(tool, map(dump, brief_probes(tool)))
        near_misses = []
        for option in [option for option in options if _may_describe(option, tool)]:
            try:
                refused, admitted = wrong_verdicts(validator, dump(option), verdicts)
            except UnusableSchema as error:
                yield Difference(f"schema of {tool.name}", "a valid schema", f"{error.cause}: {error.detail}")
                return
            if not refused and not admitted:
                options.remove(option)
                break
            near_misses.append(refused + admitted)
        else:
            if not near_misses:
                yield differ(f"schema.oneOf, fields of {tool.name}", list(tool.fields), "no such schema")
            for mistake in min(near_misses, key=len, default=[])[:1]:
                yield replace(mistake, where=f"schema of {tool.name}, on {mistake.where}")


def _may_describe(option: dict[str, Json], tool: Tool) -> bool:
    if option.keys() & {"$ref", "allOf"} and "properties" not in option:
        return True  # The fields are declared elsewhere.
    return isinstance(fields := option.get("properties", {}), dict) and fields.keys() == tool.fields.keys()
