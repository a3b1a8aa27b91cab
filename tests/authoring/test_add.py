"""`ghconform contract --add`."""

import json
from random import Random

import pytest

from benchmarks.add import api, obstacles
from conformance.authoring.entries import contract_file
from conformance.cli import main
from conformance.contract import built_in, load


@pytest.fixture
def add(tmp_path, capsys):
    def add(*ids, more=()):
        assert main(["contract", "--no-config", *(f"--add={each}" for each in ids), *more]) == 0
        (tmp_path / "added.yaml").write_text(text := capsys.readouterr().out, encoding="utf-8")
        tools = load([tmp_path / "added.yaml"]).tools
        assert tools.keys() > built_in().tools.keys()
        return text, {name: tool for name, tool in tools.items() if name not in built_in().tools}

    return add


def test_entries_have_safe_rules_enums_paging_and_descriptions(add):
    text, tools = add("repos/list-forks", "git/get-ref", "git/create-tree", "search/code", "repos/list-forks")
    assert list(tools) == ["repos_list_forks", "get_ref", "create_tree", "search_code_2"]
    forks, ref, tree = (
        tools["repos_list_forks"],
        tools["get_ref"].fields["ref"],
        tools["create_tree"].fields["tree"],
    )
    assert forks.fields["sort"].values == ("newest", "oldest", "stargazers", "watchers")
    assert (forks.fields["limit"].sent_as, forks.reply, forks.access) == ("per_page", "list", "read")
    assert (ref.rule, ref.keeps_slashes) == ("ref", True)
    assert (tree.type, tree.required, tree.fields["type"].values) == (
        "objects",
        True,
        ("blob", "tree", "commit"),
    )
    assert "# List forks (repos/list-forks)" in text
    assert "# The sort order." in text


def test_a_seeded_sample_of_all_operations_gives_ready_entries(tmp_path):
    current = [id for id, operation in api().operations.items() if not operation.entry.deprecated]
    found = obstacles(Random(0).sample(current, 20), tmp_path, areas=("calls", "rules"))
    said_so = {id for id in found if "which GitHub requires" in contract_file(api(), [id], taken=())}
    assert {id for id, reason in found.items() if reason} == said_so
    assert len(said_so) <= 2


def test_an_entry_that_is_not_ready_says_why(add, tmp_path):
    ids = "teams/get-legacy", "actions/set-selected-repos-for-org-secret"
    text, _ = add(*ids)
    assert "GitHub has deprecated it" in text
    assert "selected_repository_ids, which GitHub requires, is left out" in text
    assert all(obstacles(ids, tmp_path).values())


@pytest.mark.parametrize("typed", ["repos/list-tagz", "list_tags", "GET /repos/{owner}/{repo}/tags"])
def test_an_unknown_operation_gets_the_nearest(capsys, typed):
    assert main(["contract", "--no-config", "--add", typed]) == 2
    assert "`repos/list-tags`" in capsys.readouterr().err


def test_a_nested_field_that_is_left_out_is_named(add, tmp_path):
    inner = {"name": {"type": "string"}, "ids": {"type": "array", "items": {"type": "integer"}}}
    schema = {"type": "object", "properties": {"filter": {"type": "object", "properties": inner}}}
    body = {"content": {"application/json": {"schema": schema}}}
    operation = {"operationId": "our/own-tool", "requestBody": body, "responses": {}}
    description = {"openapi": "3.0.3", "paths": {"/own": {"post": operation}}}
    (tmp_path / "api.json").write_text(json.dumps(description))
    text, tools = add("our/own-tool", more=[f"--openapi={tmp_path / 'api.json'}"])
    assert list(tools["own_tool"].fields["filter"].fields) == ["name"]
    assert "# ids is left out" in text


def test_the_text_of_a_description_stays_text(add, tmp_path):
    hostile = "x\n  get_repo: null\u2028  get_issue: null"
    parameter = {"name": "a", "in": "query", "description": hostile, "schema": {"enum": [hostile, "no"]}}
    operation = {
        "operationId": "our/own-tool",
        "summary": hostile,
        "parameters": [parameter],
        "responses": {},
    }
    (tmp_path / "api.json").write_text(
        json.dumps({"openapi": "3.0.3", "paths": {"/own": {"get": operation}}})
    )
    _, tools = add("our/own-tool", more=[f"--openapi={tmp_path / 'api.json'}"])
    assert tools["own_tool"].fields["a"].values == (hostile, "no")
