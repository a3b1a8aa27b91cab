"""Every key that a manifest may have, with the type and form in which IronClaw reads it."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from conformance.contract.requirements import package as req
from conformance.core.findings import Finding, findings_for
from conformance.core.jsonvalue import ABSENT, Difference, Json, show
from conformance.suites.package.expectations import ANY_TEXT, Condition, listed, mismatches, text
from conformance.targets.package.contents import Package

FIXED = Condition("", lambda found: True)
"""Marks a value that the contract fixes more narrowly than IronClaw does, so another check judges it."""


class UnspecifiedTable(NamedTuple):
    """A table that no other check looks at, so this module also checks that it is a table."""

    keys: dict[str, Json]
    required: tuple[str, ...] = ()


def _unsigned(bits: int) -> Condition:
    return Condition(
        f"an integer from 0 to 2^{bits} - 1", lambda found: type(found) is int and 0 <= found < 2**bits
    )


def _matching(words: str, pattern: str) -> Condition:
    return text(words, lambda found: re.fullmatch(pattern, found))


def _is_amount(found: Json) -> bool:
    if type(found) not in (int, float, str):
        return False
    number = re.fullmatch(r"[-+]?([0-9][0-9_]*+\.?[0-9_]*+|\.[0-9]+)([eE][-+]?[0-9]{1,3})?", str(found))
    return number is not None and abs(Decimal(number[0].replace("_", ""))) < 2**96


def _are_scopes(found: Json) -> bool:
    def is_scope(scope: Json) -> bool:
        is_plain = isinstance(scope, str) and scope == scope.strip() and not re.search(f"[{_CONTROL}]", scope)
        return is_plain and 0 < len(scope.encode()) <= 256

    return isinstance(found, list) and all(map(is_scope, found)) and len(set(found)) == len(found)


def _is_plain_toml(found: Json) -> bool:
    if isinstance(found, dict | list):
        return all(map(_is_plain_toml, found.values() if isinstance(found, dict) else found))
    return not isinstance(found, int) or -(2**63) <= found < 2**63


def _fixed(keys: str) -> dict[str, Json]:
    return dict.fromkeys(keys.split(), FIXED)


def _counts(keys: str, bits: int = 64) -> dict[str, Json]:
    return dict.fromkeys(keys.split(), _unsigned(bits))


_CONTROL = r"\x00-\x1f\x7f-\x9f"

_AMOUNT = Condition("a decimal number, or one in a text", _is_amount)
_SCOPES = Condition(
    "a list of different texts of 1 to 256 bytes, with no control character or outer space", _are_scopes
)
_HTTPS_URL = _matching(
    "an https:// URL with no user, wildcard, fragment or space", r"https://[^/?@*#\s]+([/?][^#\s]*)?"
)
_HOST = _matching("a host's name", r"(?a)(?=.{1,253}$)(\*\.)?[\w-]+(\.[\w-]+)*")
_TOOL_ID = _matching("lower-case names joined by dots", r"([a-z0-9][a-z0-9_-]{0,127}(\.(?!$)|$)){2,}")
_MODULE = _matching(
    "a relative path with no empty, `.` or `..` part, backslash or control character",
    rf"(?![A-Za-z]:)((?!\.\.?(/|$))[^/\\{_CONTROL}]++(/(?!$)|$))+",
)

_ESTIMATE = UnspecifiedTable(
    {"usd": _AMOUNT}
    | _counts("input_tokens output_tokens wall_clock_ms output_bytes network_egress_bytes")
    | _counts("process_count concurrency_slots", 32)
)
_QUOTA = UnspecifiedTable(
    _counts("cpu_time_ms memory_bytes disk_bytes network_egress_bytes") | _counts("process_count", 32)
)
_CEILING = UnspecifiedTable(
    {"max_usd": _AMOUNT, "sandbox": _QUOTA}
    | _counts("max_input_tokens max_output_tokens max_wall_clock_ms max_output_bytes")
)
_CREDENTIAL = _fixed("handle vendor required") | {
    "audience": _fixed("scheme port") | {"host": _HOST},
    "injection": _fixed("type name prefix"),
    "scopes": _SCOPES,
    "placeholder_env": ANY_TEXT,
}
_TOOL = _fixed("description visibility effects default_permission") | {
    "id": _TOOL_ID,
    **_fixed("input_schema_ref output_schema_ref prompt_doc_ref"),
    "origin_gate_matrix": _fixed("loop_run product automation"),
    "credentials": [_CREDENTIAL],
    "network_targets": [_fixed("scheme port") | {"host_pattern": _HOST}],
    "max_egress_bytes": _unsigned(64),
    "resource_profile": UnspecifiedTable(
        {"default_estimate": _ESTIMATE, "hard_ceiling": _CEILING}, ("default_estimate",)
    ),
}
_AUTH = _fixed("method display_name") | {
    "fields": [_fixed("handle label secret")],
    "validation": _fixed("method success_status")
    | {"url": _HTTPS_URL, "inject": _fixed("handle type name prefix")},
    "instructions": ANY_TEXT,
    "setup_url": _HTTPS_URL,
}
MANIFEST = _fixed("schema_version id name version description trust") | {
    "runtime": {"kind": FIXED, "module": _MODULE},
    "tools": [_TOOL],
    "auth": {"github": _AUTH},
    "metadata": Condition("any value whose integers are signed and fit 64 bits", _is_plain_toml),
}


def known_keys(package: Package) -> list[Finding]:
    unknown = [show(where) for where, form, _ in _places(MANIFEST, package.manifest, "") if form is None]
    return [Finding(req.KNOWN_KEYS, "unknown key", detail=listed(unknown))] if unknown else []


def value_forms(package: Package) -> list[Finding]:
    found = (each for place in _places(MANIFEST, package.manifest, "") for each in _misfits(*place))
    return findings_for(req.FORMS, "a value that IronClaw refuses", found)


def _misfits(where: str, form: Json, value: Json) -> Iterator[Difference]:
    if isinstance(form, Condition):
        yield from mismatches(form, value, where)
    elif isinstance(form, UnspecifiedTable):
        present = Condition("a table", lambda found: found is not ABSENT)
        yield from mismatches(dict.fromkeys(form.required, present), value, where)


def _places(form: Json, value: Json, where: str) -> Iterator[tuple[str, Json, Json]]:
    """Yields each value with its place and its expected form, which is None for an unknown key."""
    yield where, form, value
    inner = form.keys if isinstance(form, UnspecifiedTable) else form
    if isinstance(inner, list) and isinstance(value, list):
        for index, item in enumerate(value):
            yield from _places(inner[0], item, f"{where}[{index}]")
    elif isinstance(inner, dict) and isinstance(value, dict):
        for key, member in value.items():
            yield from _places(inner.get(key), member, f"{where}.{key}" if where else key)
