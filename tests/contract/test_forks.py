"""A fork under its own contract."""

import json
import textwrap
from pathlib import Path

import pytest

from conformance.cli import main
from conformance.contract import built_in, load
from conformance.contract.case_documents import case_file
from conformance.contract.input_schema import input_schema
from conformance.contract.undeclared import lines_to_add
from conformance.suites.guest import guest_suite
from conformance.suites.schemas.probes import probes
from tests.built_in import DescriptionCheck
from tests.contract import forks
from tests.mutants.suite import findings_of

FORK = Path(__file__).with_name("fork.yaml")


@pytest.fixture(scope="module")
def suite():
    return guest_suite(load([FORK]))


@pytest.mark.slow
def test_a_fork_is_certified_under_its_contracts_name_and_digest(tmp_path, capsys):
    target = ["--no-config", "--python=tests.contract.forks:sound", "--in-process"]
    assert main(["certify", *target, f"--contract={FORK}", "--strict", f"--json={tmp_path / 'r.json'}"]) == 0
    report, digest = json.loads((tmp_path / "r.json").read_bytes()), load([FORK]).digest
    assert (report["verdict"], report["contract"]["name"], report["contract"]["digest"]) == (
        "certified",
        "my-fork",
        digest,
    )
    assert f"CERTIFIED under the contract my-fork ({digest[:19]})" in capsys.readouterr().out


@pytest.mark.parametrize("requirement", forks.FLAWS)
def test_a_flaw_in_what_the_fork_changed_is_found(suite, requirement):
    changed = (
        check for check in suite if check.tool in ("list_tags", "list_issues", "list_pull_requests", None)
    )
    about_it = (check for check in changed if requirement in check.requirements)
    assert any(
        found.requirement == requirement for _, found in findings_of(forks.FLAWS[requirement], about_it)
    )


def test_a_new_tool_and_param_get_the_checks_of_their_built_in_likes(suite):
    def names(word):
        return {check.id.replace(word, "*") for check in suite if word in check.id}

    assert names("/list_releases/") - names("/list_tags/") == set()
    assert names("/list_issues/assignee") == names("/list_issues/creator") != set()


@pytest.mark.slow
def test_another_tool_changes_no_checks_input(tmp_path):
    (tmp_path / "more.yaml").write_text("""
        version: 1
        tools:
          archive: {access: write, method: PUT, paths: ["/repos/{owner}/{repo}/x"], groups: [repo],
                    keeps: [x], fields: {mode: {type: enum, values: [cold, warm]}, novel: {}}}
    """)
    before, after = built_in(), load([tmp_path / "more.yaml"])
    after.tools.update({name: after.tools.pop(name) for name in before.tools})  # The new one comes first.

    def inputs(contract):
        quick = ("list_releases", "list_repos", "merge_pull_request", "search_issues", None)
        checks = [check for check in guest_suite(contract) if check.tool in quick and check.area != "replies"]
        stated = {check.id: [(case.params, case.answers) for case in check.cases()] for check in checks}
        return stated | {name: list(probes(contract.tools[name])) for name in quick if name}

    old, new = inputs(before), inputs(after)
    assert [id for id in old if new[id] != old[id]] == []


def test_two_contracts_live_in_one_process(suite):
    def url(checks):
        [case] = next(check for check in checks if check.id == "calls/resolve_review_thread/smallest").cases()
        return case.api.url_of(case_file([case])["cases"][0]["exchanges"][0]["request"]["path"])

    assert url(suite) == "https://ghe.example.com/api/graphql"
    assert url(guest_suite(built_in())) == "https://api.github.com/graphql"


def test_what_the_contract_lacks_is_named_with_lines_that_load(tmp_path):
    [(_, finding)] = findings_of(forks.sound, [DescriptionCheck()])
    lines = finding.detail[finding.detail.index("tools:") :].replace(
        "its/path/{field}", "/repos/{owner}/{repo}/tags"
    )
    (tmp_path / "mine.yaml").write_text(f"version: 1\n{lines}\n")
    tools, wanted = load([tmp_path / "mine.yaml"]).tools, load([FORK]).tools
    assert tools["list_tags"].fields == wanted["list_tags"].fields
    assert tools["list_issues"].fields["creator"].max == 100


def test_another_root_is_named_as_a_line_to_add():
    plain = [check for check in guest_suite(built_in()) if check.id == "calls/get_repo/smallest"]
    [(_, finding)] = findings_of(forks.sound, plain)
    assert "`api_root: https://ghe.example.com/api/v3`" in finding.detail


def test_the_lines_to_add_keep_a_targets_text_as_text():
    lines = lines_to_add(built_in(), "get_repo", {"properties": {"a: b\n#": {"enum": ["x]", "no"]}}})
    assert "'x]'" in lines
    assert lines.count("\n") == 3


def _with_lines(tmp_path, stated):
    lines = lines_to_add(built_in(), "fork_repo", {"properties": {"novel": stated}})
    (tmp_path / "mine.yaml").write_text(f"version: 1\n{lines}\n")
    return lines, load([tmp_path / "mine.yaml"]).tools["fork_repo"]


@pytest.mark.parametrize(
    "stated",
    [
        {"type": "string", "format": "date-time", "minLength": 1, "maxLength": 40},
        {"type": "integer", "minimum": 0, "maximum": 9},
        {"type": "string", "enum": ["a", "b"]},
        {"type": "number", "minimum": 1, "maximum": 9},
        {"type": "integer", "minimum": -9},
        {"type": "string", "pattern": "^[a-z ]+$"},
        {
            "type": "array",
            "maxItems": 5,
            "items": {
                "type": "object",
                "additionalProperties": False,
                "properties": {"on": {"type": "boolean"}},
                "required": ["on"],
            },
        },
    ],
)
def test_the_lines_to_add_give_the_schema_back(tmp_path, stated):
    _, tool = _with_lines(tmp_path, stated)
    assert input_schema(tool)["properties"]["novel"].items() >= stated.items()


@pytest.mark.parametrize(
    ("stated", "lacking"),
    [
        ({"type": "number", "maximum": 0.5}, "a limit with a fraction"),
        ({"type": "integer", "enum": [1, 2]}, "a choice of numbers"),
        ({"type": ["string", "integer"]}, "a choice of types"),
        ({"type": "array", "items": {"type": "integer"}}, "a list of anything but names"),
        ({"type": "object", "properties": {"inner": {"type": "number", "enum": [1]}}}, "a choice of numbers"),
    ],
)
def test_what_a_file_cannot_say_is_named_and_changes_nothing(tmp_path, stated, lacking):
    lines, tool = _with_lines(tmp_path, stated)
    assert f"# novel: a contract file has no words for {lacking}" in lines
    assert tool.fields == built_in().tools["fork_repo"].fields


@pytest.mark.parametrize(
    ("tool", "field", "change", "broken"),
    [
        ("list_issues", "assignee", "null", "DISP-05"),
        ("list_issues", "state", "{values: [open, closed]}", "VAL-19"),
        ("get_pull_request", "pr_number", "{aliases: [number]}", "DISP-05"),
        ("delete_file", "author", "{fields: {email: null}, example: {name: Mona}}", "REQ-05"),
    ],
)
def test_a_guest_that_still_takes_what_a_file_removed_is_found(tmp_path, tool, field, change, broken):
    (tmp_path / "less.yaml").write_text(f"version: 1\ntools: {{{tool}: {{fields: {{{field}: {change}}}}}}}")
    [check] = _earlier(tmp_path / "less.yaml")
    assert check.tool == tool
    assert next(findings_of(forks.Wrapped(), [check]))[1].requirement == broken


def _earlier(*files):
    return [check for check in guest_suite(load(files)) if check.id.endswith("/earlier-params")]


def test_a_param_that_one_file_adds_and_the_next_removes_is_tried(tmp_path):
    (tmp_path / "less.yaml").write_text("version: 1\ntools: {list_issues: {fields: {creator: null}}}")
    checks = _earlier(FORK, tmp_path / "less.yaml")
    assert list(findings_of(forks.without_creator, checks)) == []
    assert ["creator" in found.params for _, found in findings_of(forks.sound, checks)] == [True]


def test_the_command_prints_the_contract_with_its_schemas(capsys):
    assert main(["contract", "--no-config", f"--contract={FORK}"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (
        printed["tools"].keys()
        == printed["input_schemas"].keys()
        == {*built_in().tools, "list_tags"} - {"fork_repo"}
    )
    assert printed["input_schemas"]["list_issues"]["properties"]["creator"]["maxLength"] == 100
    assert printed["tools"]["list_pull_requests"]["keeps"][-1] == "node_id"


def test_the_settings_name_contract_files_from_their_own_folder(tmp_path, monkeypatch, capsys):
    (tmp_path / "sub").mkdir()
    (tmp_path / "c.yaml").write_text(FORK.read_text())
    (tmp_path / "pyproject.toml").write_text('[tool.ghconform]\ncontract = ["c.yaml"]\n')
    monkeypatch.chdir(tmp_path / "sub")
    assert main(["list", "--cases", "calls/list_tags/smallest"]) == 0
    assert capsys.readouterr().out.startswith("calls/list_tags/smallest")


def test_the_guide_shows_this_fork():
    guide = (Path(__file__).parents[2] / "docs/change-the-contract.md").read_text()
    assert textwrap.dedent(FORK.read_text()) in guide
