"""The suite holds what it says that it holds."""

import re
from collections import Counter
from pathlib import Path

import pytest

from conformance.contract import load
from conformance.contract.requirements import REQUIREMENTS
from conformance.core.cases import Latitude
from conformance.suites.described import described_checks
from tests.built_in import TOOLS, guest_suite, host_checks, mcp_target, package_checks

DOCS = Path(__file__).parents[2] / "docs"
FORK = Path(__file__).parents[1] / "contract/fork.yaml"


@pytest.fixture(scope="module")
def suite():
    return guest_suite()


def test_every_requirement_has_a_check_or_a_reason(suite):
    host = mcp_target("never-started", 1)
    checks = [*suite, *host_checks(), *package_checks(), *described_checks(load([FORK]))]
    checked = {id for check in checks for id in check.requirements}
    assert checked <= REQUIREMENTS.keys()
    # An audit's checks follow from its target; tests/audit has a flawed one for each requirement.
    assert {id for id in REQUIREMENTS if not id.startswith("AUD")} - checked <= {
        id for id in host.skipped_requirements() if id.startswith("HOST")
    }


def test_ids_are_unique(suite):
    assert [id for id, count in Counter(check.id for check in suite).items() if count > 1] == []


def test_every_check_has_a_case_or_generates_its_own(suite):
    empty = [check.id for check in suite if check.area != "properties" and not any(check.cases())]
    assert empty == ["dispatch/describe"]


def test_every_rejection_has_a_twin_that_must_be_accepted(suite):
    for case in (case for check in suite for case in check.cases()):
        if case.rejects and case.tool:
            assert not case.twin.rejects, case.id
            assert case.twin.latitude is Latitude.EXACT, case.id


def test_every_tool_has_every_area(suite):
    areas = {(check.tool, check.area) for check in suite}
    for tool in TOOLS.values():
        wanted = ["calls", "dispatch", "properties"]
        if tool.access != "local":
            wanted += ["failures", "replies", *(["limits"] if tool.fields else [])]
        assert [area for area in wanted if (tool.name, area) not in areas] == [], tool.name


def test_the_docs_name_every_tool_with_every_field():
    rows = dict(
        re.findall(r"^\| `(\w+)` \| (?:read|write|local)(.*)$", (DOCS / "tools.md").read_text(), re.MULTILINE)
    )
    assert rows.keys() == TOOLS.keys()
    for name, tool in TOOLS.items():
        shorthand = {"repo", "paging"} & set(tool.groups) or name in ("fork_repo", "list_issues")
        own = tool.fields.keys() - ({"owner", "repo", "page", "limit"} if shorthand else set())
        assert [field for field in own if f"`{field}`" not in rows[tool.canonical]] == [], name


def test_the_contract_carries_every_requirements_id():
    text = (DOCS / "contract.md").read_text()
    named = set(re.findall(r"[A-Z]+-\d\d", text))
    for area, first, last in re.findall(r"([A-Z]+)-(\d\d) to \1-(\d\d)", text):
        named |= {f"{area}-{number:02}" for number in range(int(first), int(last))}
    assert {id for id in REQUIREMENTS if not id.startswith("AUD")} - named == set()


def test_the_engine_names_no_tool_and_no_github_code():
    words = "|".join([*TOOLS, r"github[_.]\w+", r"\b49\b"])
    for file in (DOCS.parent / "conformance/engine").glob("*.py"):
        assert set(re.findall(words, file.read_text().replace('"github."', ""))) == set(), file.name
