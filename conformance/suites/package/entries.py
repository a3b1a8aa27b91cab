"""What the manifest says of one tool."""

from conformance.contract.model import Tool
from conformance.contract.requirements import package as req
from conformance.core.findings import Finding
from conformance.core.jsonvalue import ABSENT, Json, show
from conformance.suites.package.manifest import AUTHORIZATION, HANDLE, TEXT, Such, demand, one_of
from conformance.targets.package.contents import MAX_PROMPT_BYTES, Package

_NONE = one_of(ABSENT, [])
_HTTPS = {"scheme": "https", "port": one_of(ABSENT, 443)}
_EFFECTS = {
    "local": [],
    "read": ["network", "use_secret"],
    "write": ["external_write", "network", "use_secret"],
}


def declaration(package: Package, tool: Tool) -> list[Finding]:
    entry = package.entry(tool.name)
    expected = {
        "description": TEXT,
        "visibility": "model",
        "input_schema_ref": f"schemas/github/{tool.name}.input.v1.json",
        "prompt_doc_ref": f"prompts/github/{tool.name}.md",
    }
    output = "schemas/github/raw_output.v1.json" if tool.reply == "text" else ABSENT
    return [
        *demand(req.TOOL_ENTRY, "wrong tool entry", expected, entry),
        *demand(req.OUTPUT_SCHEMA, "wrong output schema ref", {"output_schema_ref": output}, entry),
    ]


def permissions(package: Package, tool: Tool) -> list[Finding]:
    entry = package.entry(tool.name)
    gates = {"loop_run": "gated_unless_granted", "product": "forbidden", "automation": "forbidden"}
    permission = "ask" if tool.asks else "allow"
    return [
        *demand(req.ORIGIN_GATES, "wrong origin gates", {"origin_gate_matrix": gates}, entry),
        *demand(req.EFFECTS, "wrong effects", {"effects": _in_any_order(_EFFECTS[tool.access])}, entry),
        *demand(req.PERMISSION, "wrong default permission", {"default_permission": permission}, entry),
    ]


def _in_any_order(names: list[str]) -> Such:
    if not names:
        return _NONE
    return Such(show(names), lambda found: isinstance(found, list) and sorted(found, key=str) == names)


def credentials(package: Package, tool: Tool) -> list[Finding]:
    entry = package.entry(tool.name)
    if tool.access == "local":
        return demand(req.CREDENTIAL, "wrong credential", {"credentials": _NONE}, entry)
    credential = {
        "handle": HANDLE,
        "vendor": "github",
        "audience": _HTTPS | {"host": tool.api.host},
        "injection": {"type": "header", "name": AUTHORIZATION, "prefix": one_of("token ", "Bearer ")},
        "required": one_of(ABSENT, True),
    }
    if findings := demand(req.CREDENTIAL, "wrong credential", {"credentials": [credential]}, entry):
        return findings
    given, where = entry["credentials"][0], "credentials[0]"
    return [
        *demand(req.TOKEN_PREFIX, "another prefix", {"injection": {"prefix": "token "}}, given, where),
        *demand(
            req.PLACEHOLDER, "no placeholder for GH_TOKEN", {"placeholder_env": "GH_TOKEN"}, given, where
        ),
    ]


def network_targets(package: Package, tool: Tool) -> list[Finding]:
    targets: Json = [_HTTPS | {"host_pattern": hosts} for hosts in tool.downloads_from] or _NONE
    entry = package.entry(tool.name)
    return demand(req.NETWORK_TARGETS, "wrong network targets", {"network_targets": targets}, entry)


def prompt(package: Package, tool: Tool) -> list[Finding]:
    ref = package.ref(tool.name, "prompt_doc_ref")
    try:
        package.locate(ref, "a prompt", MAX_PROMPT_BYTES).read_bytes().decode()
    except UnicodeDecodeError as error:
        return [Finding(req.PROMPT, "a prompt is not UTF-8", detail=f"{ref}, at byte {error.start}")]
    return []
