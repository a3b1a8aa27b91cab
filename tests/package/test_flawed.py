"""Every requirement of a package can fail, and a flaw breaks its own requirement alone."""

import pytest

from conformance.contract.requirements import REQUIREMENTS
from tests.package.flawed import FLAWS


def test_every_requirement_has_a_flawed_package():
    assert {id for id, named in FLAWS.items() if named} == {
        id for id in REQUIREMENTS if id.startswith("PKG-")
    }


def test_without_a_flaw_nothing_is_found(draft):
    assert draft.findings() == []


@pytest.mark.parametrize(
    ("requirement", "flaw"),
    [
        pytest.param(id, flaw, id=f"{id}-{name}")
        for id, named in FLAWS.items()
        for name, flaw in named.items()
    ],
)
def test_a_flawed_package_fails_on_its_requirement(draft, requirement, flaw):
    flaw(draft)
    assert draft.broken() == {requirement}


def test_a_manifest_in_other_words_passes(draft):
    draft.manifest.update(name="Hub", version="9.0.0", description="Other words.", trust="third_party")
    draft.manifest["tools"].reverse()
    draft.entry("delete_file")["effects"].reverse()
    draft.entry("get_repo")["network_targets"] = []
    draft.entry("handle_webhook").pop("effects")
    draft.credential("get_repo")["injection"]["name"] = "Authorization"
    draft.credential("get_repo")["audience"]["port"] = 443
    draft.manifest["auth"]["github"]["fields"][0].pop("secret")
    draft.manifest["auth"]["github"]["validation"].pop("method")
    draft.entry("get_repo").pop("visibility")
    draft.entry("get_repo")["origin_gate_matrix"] = {"loop_run": "gated_unless_granted"}
    draft.entry("get_repo")["effects"].append("dispatch_capability")
    draft.entry("get_repo")["description"] = "Two\r\n\tlines".ljust(4096)
    draft.credential("get_issue")["audience"]["host"] = "API.GitHub.com"
    assert draft.findings() == []
