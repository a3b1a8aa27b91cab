"""What the manifest says of the package as a whole, and the words in which to demand a value."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from conformance.contract.model import Contract
from conformance.contract.requirements import package as req
from conformance.core.findings import MAX_DIFFERENCES, Finding
from conformance.core.jsonvalue import ABSENT, Difference, Json, show
from conformance.targets.package.contents import Package

HANDLE = "github_runtime_token"


class Such(NamedTuple):
    """Stands in an expected value where more than one value will do."""

    words: str
    holds: Callable[[Json], bool]


def one_of(*values: Json) -> Such:
    def holds(found: Json) -> bool:
        return any(type(found) is type(value) and found == value for value in values)

    return Such(" or ".join(map(show, values)), holds)


TEXT = Such("a text that is not blank", lambda value: isinstance(value, str) and bool(value.strip()))
AUTHORIZATION = Such(
    '"authorization"', lambda name: isinstance(name, str) and name.lower() == "authorization"
)


def demand(requirement: str, cause: str, expected: Json, actual: Json, where: str = "") -> list[Finding]:
    """Keys that `expected` does not name are left to `known_keys`."""
    found = tuple(_departures(expected, actual, where))
    return [Finding(requirement, cause, found[:MAX_DIFFERENCES])] if found else []


def _departures(expected: Json, actual: Json, where: str) -> Iterator[Difference]:
    if isinstance(expected, Such):
        if not expected.holds(actual):
            yield Difference(where, expected.words, show(actual))
    elif isinstance(expected, dict):
        if not isinstance(actual, dict):
            yield Difference(where, "a table", show(actual))
            return
        for key, value in expected.items():
            yield from _departures(value, actual.get(key, ABSENT), f"{where}.{key}" if where else key)
    elif isinstance(expected, list):
        if not isinstance(actual, list) or len(actual) != len(expected):
            yield Difference(where, f"a list of {len(expected)}", show(actual))
            return
        for index, (wanted, found) in enumerate(zip(expected, actual, strict=True)):
            yield from _departures(wanted, found, f"{where}[{index}]")
    else:
        yield from _departures(one_of(expected), actual, where)


def identity(package: Package) -> list[Finding]:
    expected = {
        "schema_version": "reborn.extension_manifest.v3",
        "id": "github",
        "name": TEXT,
        "version": TEXT,
        "description": TEXT,
        "trust": one_of("untrusted", "third_party", "first_party_requested", "system_requested"),
    }
    return demand(req.IDENTITY, "wrong identity", expected, package.manifest)


def runtime(package: Package) -> list[Finding]:
    return demand(
        req.RUNTIME, "wrong runtime", {"runtime": {"kind": "wasm", "module": TEXT}}, package.manifest
    )


def tool_set(package: Package, contract: Contract) -> list[Finding]:
    wanted = Counter(show(f"github.{name}") for name in contract.tools)
    tools = package.manifest.get("tools")
    entries = tools if isinstance(tools, list) else []
    declared = Counter(
        show(entry.get("id", ABSENT) if isinstance(entry, dict) else entry) for entry in entries
    )
    causes = {"lacks a tool": wanted - declared, "declares a tool too many": declared - wanted}
    return [Finding(req.TOOL_SET, cause, detail=_listed(list(ids))) for cause, ids in causes.items() if ids]


def auth(package: Package, contract: Contract) -> list[Finding]:
    recipe = {
        "method": "api_key",
        "display_name": TEXT,
        "fields": [{"handle": HANDLE, "label": TEXT, "secret": one_of(True, ABSENT)}],  # true by default
        "validation": {
            "method": "GET",
            "url": contract.api.url_of("/user"),
            "success_status": [200],
            "inject": {"handle": HANDLE, "type": "header", "name": AUTHORIZATION, "prefix": "Bearer "},
        },
    }
    return demand(req.AUTH, "wrong auth recipe", {"auth": {"github": recipe}}, package.manifest)


# Each table's keys. A few go beyond the contract: IronClaw loads them, and they grant nothing.
_KEYS = {
    "": "schema_version id name version description trust runtime tools auth metadata",
    "runtime": "kind module",
    "tools": "id description visibility effects default_permission input_schema_ref output_schema_ref "
    "prompt_doc_ref origin_gate_matrix credentials network_targets max_egress_bytes resource_profile",
    "tools.origin_gate_matrix": "loop_run product automation",
    "tools.network_targets": "scheme host_pattern port",
    "tools.credentials": "handle vendor audience injection placeholder_env scopes required",
    "tools.credentials.audience": "scheme host port",
    "tools.credentials.injection": "type name prefix",
    "auth": "github",
    "auth.github": "method display_name fields validation instructions setup_url",
    "auth.github.fields": "handle label secret",
    "auth.github.validation": "method url success_status inject",
    "auth.github.validation.inject": "handle type name prefix",
}


def known_keys(package: Package) -> list[Finding]:
    unknown = list(_unknown_keys(package.manifest, "", ""))
    return [Finding(req.KNOWN_KEYS, "unknown key", detail=_listed(unknown))] if unknown else []


def _unknown_keys(value: Json, table: str, where: str) -> Iterator[str]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _unknown_keys(item, table, f"{where}[{index}]")
    elif isinstance(value, dict) and table in _KEYS:
        for key, inner in value.items():
            place = f"{where}.{key}" if where else key
            if key in _KEYS[table].split():
                yield from _unknown_keys(inner, f"{table}.{key}" if table else key, place)
            else:
                yield show(place)


def _listed(items: list[str]) -> str:
    rest = len(items) - MAX_DIFFERENCES
    return ", ".join(items[:MAX_DIFFERENCES]) + (f" and {rest} more" if rest > 0 else "")
