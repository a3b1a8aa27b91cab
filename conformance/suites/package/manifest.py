"""Checks the parts of IronClaw's extension manifest that concern the whole package."""

from conformance.contract.model import Contract
from conformance.contract.requirements import package as req
from conformance.core.findings import Finding
from conformance.core.jsonvalue import ABSENT
from conformance.suites.package.expectations import ANY_TEXT, NON_BLANK_TEXT, compare, in_any_case, one_of
from conformance.targets.package.contents import Package

TOKEN_HANDLE = "github_runtime_token"
"""The name under which IronClaw stores the GitHub token."""
AUTHORIZATION = in_any_case("authorization")


def identity(package: Package) -> list[Finding]:
    expected = {
        "schema_version": "reborn.extension_manifest.v3",
        "id": "github",
        "name": NON_BLANK_TEXT,
        "version": NON_BLANK_TEXT,
        "description": NON_BLANK_TEXT,
        "trust": one_of("untrusted", "third_party", "first_party_requested", "system_requested"),
    }
    return compare(req.IDENTITY, "wrong identity", expected, package.manifest)


def runtime(package: Package) -> list[Finding]:
    return compare(
        req.RUNTIME,
        "wrong runtime",
        {"runtime": {"kind": "wasm", "module": NON_BLANK_TEXT}},
        package.manifest,
    )


def auth(package: Package, contract: Contract) -> list[Finding]:
    recipe = {
        "method": "api_key",
        "display_name": NON_BLANK_TEXT,
        # `secret` may be left out, because it is true by default.
        "fields": [{"handle": TOKEN_HANDLE, "label": ANY_TEXT, "secret": one_of(True, ABSENT)}],
        "validation": {
            "method": one_of("GET", ABSENT),
            "url": contract.api.url_of("/user"),
            "success_status": [200],
            "inject": {"handle": TOKEN_HANDLE, "type": "header", "name": AUTHORIZATION, "prefix": "Bearer "},
        },
    }
    return compare(req.AUTH, "wrong auth recipe", {"auth": {"github": recipe}}, package.manifest)
