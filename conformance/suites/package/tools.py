"""Checks which tools the manifest lists, and what it grants to those that the contract lacks."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from conformance.contract.model import Contract
from conformance.contract.requirements import package as req
from conformance.contract.undeclared import lines_to_add
from conformance.core.findings import Finding
from conformance.core.jsonvalue import ABSENT, Json, as_list, parse, show
from conformance.suites.package.entries import origin_of
from conformance.suites.package.expectations import compare, listed
from conformance.suites.package.schemas import ADVICE_TO_EXTEND_CONTRACT, read_schema
from conformance.targets.package.contents import TOOL_PREFIX, Flaw, Package, Table


def tool_set(package: Package, contract: Contract) -> list[Finding]:
    wanted = Counter(show(TOOL_PREFIX + name) for name in contract.tools)
    entries = as_list(package.manifest.get("tools"))
    declared = Counter(
        show(entry.get("id", ABSENT) if isinstance(entry, dict) else entry) for entry in entries
    )
    findings = []
    if lacking := wanted - declared:
        findings.append(Finding(req.TOOL_SET, "lacks a tool", detail=listed(list(lacking))))
    if extra := declared - wanted:
        additions = list(_additions(package, contract))
        advice = [ADVICE_TO_EXTEND_CONTRACT, "tools:", *additions] if additions else []
        detail = "\n".join([listed(list(extra)), *advice])
        findings.append(Finding(req.TOOL_SET, "declares a tool too many", detail=detail))
    return findings


def extra_tools(package: Package, contract: Contract) -> list[Finding]:
    """Checks that tools which the contract lacks send neither the token nor a request outside the API."""
    api = contract.api
    demands = (
        (req.CREDENTIAL, "sends a token elsewhere", "credentials", {"audience": origin_of(api)}),
        (req.NETWORK_TARGETS, "may leave the API", "network_targets", origin_of(api, "host_pattern")),
    )
    found: dict[tuple[str, str], Finding] = {}
    for entry in _extra_entries(package, contract):
        for requirement, cause, key, expected in demands:
            given = entry.get(key, [])
            each = [expected] * (len(given) if isinstance(given, list) else 1)
            where = f"{show(entry.get('id', ABSENT))}.{key}"
            for finding in compare(requirement, f"a tool beyond the contract {cause}", each, given, where):
                found.setdefault(finding.group, finding)
    return list(found.values())


def _extra_entries(package: Package, contract: Contract) -> Iterator[Table]:
    """Yields the entries of unknown tools, and the repeated entries that a tool's own checks do not read."""
    unseen = [TOOL_PREFIX + name for name in contract.tools]
    for entry in package.entries:
        if entry.get("id") in unseen:
            unseen.remove(entry["id"])
        else:
            yield entry


def _additions(package: Package, contract: Contract) -> Iterator[str]:
    named = {id: entry for entry in package.entries if isinstance(id := entry.get("id"), str)}
    for id, entry in named.items():
        name = id.removeprefix(TOOL_PREFIX)
        if name != id and name not in contract.tools and name not in contract.removed:
            yield lines_to_add(contract, name, _input_schema(package, entry)).removeprefix("tools:\n")


def _input_schema(package: Package, entry: Table) -> Json:
    with suppress(Flaw):  # Without a schema, the advice names no params.
        if isinstance(ref := entry.get("input_schema_ref"), str):
            return parse(read_schema(package, ref))
    return {}
