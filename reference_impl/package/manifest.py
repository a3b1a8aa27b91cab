"""Builds the content of `manifest.toml`, which describes the extension to IronClaw."""

from typing import Any

from reference_impl import VERSION, catalog
from reference_impl.guest import guest
from reference_impl.guest.declaration import Access, Tool
from reference_impl.guest.tools import TOOLS

MODULE_PATH = "wasm/github_tool.wasm"
RAW_OUTPUT_SCHEMA_PATH = "schemas/github/raw_output.v1.json"

_HANDLE = "github_runtime_token"
_IN_HEADER = {"type": "header", "name": "authorization"}
_CREDENTIAL = {
    "handle": _HANDLE,
    "vendor": "github",
    "audience": {"scheme": "https", "host": catalog.API_HOST},
    "injection": _IN_HEADER | {"prefix": catalog.TOKEN_PREFIX},
}
_AUTH = {
    "method": "api_key",
    "display_name": "GitHub token",
    "fields": [{"handle": _HANDLE, "label": "Token", "secret": True}],
    "validation": {
        "method": "GET",
        "url": catalog.VALIDATION_URL,
        "success_status": [200],
        "inject": {"handle": _HANDLE, **_IN_HEADER, "prefix": catalog.VALIDATION_PREFIX},
    },
}


def schema_path(tool: Tool) -> str:
    return f"schemas/github/{tool.name}.input.v1.json"


def prompt_path(tool: Tool) -> str:
    return f"prompts/github/{tool.name}.md"


def manifest(*, placeholder_env: bool = False) -> dict[str, Any]:
    """Returns the manifest. IronClaw at 01ded0ecf5 refuses `placeholder_env`, which a later one added."""
    credential = _CREDENTIAL | ({"placeholder_env": catalog.TOKEN_VARIABLE} if placeholder_env else {})
    return {
        "schema_version": "reborn.extension_manifest.v3",
        "id": "github",
        "name": "GitHub",
        "version": VERSION,
        "description": guest.description(),
        "trust": "first_party_requested",
        "runtime": {"kind": "wasm", "module": MODULE_PATH},
        "tools": [_entry(tool, credential) for tool in TOOLS.values()],
        "auth": {"github": _AUTH},
    }


def _entry(tool: Tool, credential: dict[str, Any]) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "id": catalog.tool_id(tool),
        "description": tool.description,
        "visibility": "model",
        "effects": _effects(tool),
        "default_permission": catalog.permission(tool),
        "input_schema_ref": schema_path(tool),
        "prompt_doc_ref": prompt_path(tool),
        "origin_gate_matrix": catalog.ORIGIN_GATES,
    }
    if tool.access is not Access.LOCAL:
        entry["credentials"] = [credential]
    if tool.redirect_hosts:
        entry["network_targets"] = [{"scheme": "https", "host_pattern": host} for host in tool.redirect_hosts]
    if tool.raw_output:
        entry["output_schema_ref"] = RAW_OUTPUT_SCHEMA_PATH
    return entry


def _effects(tool: Tool) -> list[str]:
    if tool.access is Access.LOCAL:
        return []
    return ["network", "use_secret", *(["external_write"] if catalog.writes(tool) else [])]
