"""Checks one tool's entry in the manifest."""

import re
from urllib.parse import urlsplit

from conformance.contract.model import Tool
from conformance.contract.requirements import package as req
from conformance.core.cases import Api
from conformance.core.findings import Finding
from conformance.core.jsonvalue import ABSENT, Json, lookup, show
from conformance.suites.package.expectations import NON_BLANK_TEXT, Condition, compare, in_any_case, one_of
from conformance.suites.package.manifest import AUTHORIZATION, TOKEN_HANDLE
from conformance.targets.package.contents import MAX_PROMPT_BYTES, PLACEHOLDER_KEY, Package

MAX_DESCRIPTION_BYTES = 4096
LEAST_REQUEST_BYTES = 128
"""The smallest usable limit on a request's size. The request line and the required headers take more."""

# ABSENT is allowed wherever IronClaw's default is the value that the contract wants.
_NONE = one_of(ABSENT, [])
_FORBIDDEN = one_of("forbidden", ABSENT)
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_EFFECTS = {
    "local": [],
    "read": ["network", "use_secret"],
    "write": ["external_write", "network", "use_secret"],
}


def origin_of(api: Api, host_key: str = "host") -> dict[str, Json]:
    root = urlsplit(api.root)
    return _origin(host_key, root.hostname or "", root.port or 443)


def _origin(host_key: str, host: str, port: int = 443) -> dict[str, Json]:
    return {
        "scheme": "https",
        host_key: in_any_case(host),
        "port": one_of(ABSENT, 443) if port == 443 else port,
    }


def declaration(package: Package, tool: Tool) -> list[Finding]:
    entry = package.entry(tool.name)
    expected = {
        "description": NON_BLANK_TEXT,
        "visibility": one_of("model", ABSENT),
        "input_schema_ref": f"schemas/github/{tool.name}.input.v1.json",
        "prompt_doc_ref": f"prompts/github/{tool.name}.md",
    }
    output = "schemas/github/raw_output.v1.json" if tool.reply == "text" else ABSENT
    return [
        *compare(req.TOOL_ENTRY, "wrong tool entry", expected, entry),
        *compare(req.OUTPUT_SCHEMA, "wrong output schema ref", {"output_schema_ref": output}, entry),
        *compare(req.USABLE, "IronClaw loads the tool, but cannot use it in full", _USABLE, entry),
    ]


def _fits_a_prompt(found: Json) -> bool:
    if not isinstance(found, str):
        return True  # Another requirement reports a description that is not a text.
    return len(found.encode()) <= MAX_DESCRIPTION_BYTES and not _UNPRINTABLE.search(found)


_USABLE = {
    "description": Condition(
        f"at most {MAX_DESCRIPTION_BYTES:,} printable bytes, or the model's prompt omits the tool",
        _fits_a_prompt,
    ),
    "max_egress_bytes": Condition(
        f"at least {LEAST_REQUEST_BYTES}, or every request is denied",
        lambda found: type(found) is not int or not 0 <= found < LEAST_REQUEST_BYTES,
    ),
}


def permissions(package: Package, tool: Tool) -> list[Finding]:
    entry = package.entry(tool.name)
    gates = {"loop_run": "gated_unless_granted", "product": _FORBIDDEN, "automation": _FORBIDDEN}
    permission = "ask" if tool.asks else "allow"
    return [
        *compare(req.ORIGIN_GATES, "wrong origin gates", {"origin_gate_matrix": gates}, entry),
        *compare(req.EFFECTS, "wrong effects", {"effects": _effects(_EFFECTS[tool.access])}, entry),
        *compare(req.PERMISSION, "wrong default permission", {"default_permission": permission}, entry),
    ]


def _effects(names: list[str]) -> Condition:
    """Matches these effects in any order, with or without `dispatch_capability`, which IronClaw adds."""
    spellings = names, sorted([*names, "dispatch_capability"])

    def holds(found: Json) -> bool:
        found = [] if found is ABSENT else found
        return isinstance(found, list) and sorted(found, key=str) in spellings

    return Condition(show(names), holds)


def credentials(package: Package, tool: Tool) -> list[Finding]:
    entry = package.entry(tool.name)
    if tool.access == "local":
        return compare(req.CREDENTIAL, "wrong credential", {"credentials": _NONE}, entry)
    credential = {
        "handle": TOKEN_HANDLE,
        "vendor": "github",
        "audience": origin_of(tool.api),
        "injection": {"type": "header", "name": AUTHORIZATION, "prefix": one_of("token ", "Bearer ")},
        "required": one_of(ABSENT, True),
    }
    if findings := compare(req.CREDENTIAL, "wrong credential", {"credentials": [credential]}, entry):
        return findings
    if not package.has_placeholders:
        return []
    # Such a package is for a later IronClaw, which asks for the variable GH_TOKEN and the prefix `token `.
    given, where = entry["credentials"][0], "credentials[0]"
    prefix = {"injection": {"prefix": "token "}} if PLACEHOLDER_KEY in given else {}
    return [
        *compare(req.TOKEN_PREFIX, "another prefix", prefix, given, where),
        *compare(req.PLACEHOLDER, "no placeholder for GH_TOKEN", {PLACEHOLDER_KEY: "GH_TOKEN"}, given, where),
    ]


def network_targets(package: Package, tool: Tool) -> list[Finding]:
    expected: Json = [_origin("host_pattern", each) for each in sorted(set(tool.downloads_from))] or _NONE
    given = package.entry(tool.name).get("network_targets", ABSENT)
    if isinstance(given, list):
        given = sorted(given, key=lambda target: str(lookup(target, "host_pattern")).lower())
    return compare(req.NETWORK_TARGETS, "wrong network targets", expected, given, "network_targets")


def prompt(package: Package, tool: Tool) -> list[Finding]:
    ref = package.ref(tool.name, "prompt_doc_ref")
    try:
        package.locate(ref, "a prompt", MAX_PROMPT_BYTES).read_bytes().decode()
    except UnicodeDecodeError as error:
        return [Finding(req.PROMPT, "a prompt is not UTF-8", detail=f"{ref}, at byte {error.start}")]
    return []
