"""Checks what the manifest says of the package as a whole."""

from conformance.contract.model import Contract
from conformance.contract.requirements import package as req
from conformance.core.findings import Finding
from conformance.core.jsonvalue import ABSENT
from conformance.suites.package.expectations import ANY_TEXT, TEXT, demand, in_any_case, one_of
from conformance.targets.package.contents import Package

HANDLE = "github_runtime_token"
AUTHORIZATION = in_any_case("authorization")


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


def auth(package: Package, contract: Contract) -> list[Finding]:
    recipe = {
        "method": "api_key",
        "display_name": TEXT,
        "fields": [{"handle": HANDLE, "label": ANY_TEXT, "secret": one_of(True, ABSENT)}],  # true by default
        "validation": {
            "method": one_of("GET", ABSENT),
            "url": contract.api.url_of("/user"),
            "success_status": [200],
            "inject": {"handle": HANDLE, "type": "header", "name": AUTHORIZATION, "prefix": "Bearer "},
        },
    }
    return demand(req.AUTH, "wrong auth recipe", {"auth": {"github": recipe}}, package.manifest)
