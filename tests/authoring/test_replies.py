"""A tool that a file adds gets its replies from GitHub's descriptions."""

import json
from pathlib import Path

import httpx
import pytest

from benchmarks.ten_tools import guest as ten_tools
from conformance.contract import load
from conformance.core.jsonvalue import dump, parse
from conformance.core.messages import Failure, Success
from conformance.engine.compare_graphql import graphql_differences
from conformance.pytest_plugin.router import GitHubRouter
from conformance.pytest_plugin.transcripts import UNCHANGED, transcribe
from conformance.suites.guest import fixed_checks
from conformance.suites.recordings import recorded_checks
from conformance.suites.recordings.pins import pins
from tests.mutants.suite import findings_of
from tests.recordings.cache import require_cached
from tests.spec.write_index import published

TOOLS = """
version: 1
tools:
  list_labels: {access: read, paths: ["/repos/{owner}/{repo}/labels"], groups: [repo, paging]}
  list_tags: {access: read, paths: ["/repos/{owner}/{repo}/tags"], groups: [repo, paging], keeps: [name]}
  get_gist: {access: read, paths: ["/gists/{id}"], fields: {id: {required: true, rule: segment}}}
  list_languages: {access: read, paths: ["/repos/{owner}/{repo}/languages"], groups: [repo]}
  star: {access: write, method: PUT, sends_body: false,
         paths: ["/user/starred/{owner}/{repo}"], groups: [repo]}
  own: {access: read, paths: [/gists], external: Our gateway answers it.}
  read_issue:
    access: read
    groups: [repo, issue]
    fields: {part: {type: enum, values: [issue, labels], default: issue}}
    chosen_by: part
    choices:
      issue: {paths: ["/repos/{owner}/{repo}/issues/{issue_number}"]}
      labels: {paths: ["/repos/{owner}/{repo}/issues/{issue_number}/labels"]}
  list_discussions:
    access: read
    groups: [repo]
    graphql: >-
      query($owner: String!, $repo: String!) { repository(owner: $owner, name: $repo) {
      talks: discussions(first: 5) { pageInfo { hasNextPage } nodes { ...parts } } } }
      fragment parts on Discussion { stateReason author { __typename ... on User { name } } }
"""


@pytest.fixture(scope="module")
def contract(tmp_path_factory):
    file = tmp_path_factory.mktemp("fork") / "fork.yaml"
    file.write_text(TOOLS)
    return load([file])


def outputs(contract, id):
    [check] = (check for check in fixed_checks(contract) if check.id == id)
    return [parse(case.outcome.output) for case in check.cases()]


def test_a_rest_tool_must_hand_on_every_field_and_variant(contract):
    [[label, _]] = outputs(contract, "calls/list_labels/smallest")
    assert (label["name"], label["color"]) == ("bug", "f29513")
    labels = [item for page in outputs(contract, "replies/list_labels/described") for item in page]
    assert {None, ""} < {each["description"] for each in labels}
    assert {each["default"] for each in labels} == {True, False}


@pytest.mark.parametrize(("tool", "field"), [("list_labels", "color"), ("list_discussions", "hasNextPage")])
def test_a_guest_that_renames_a_field_is_caught(tool, field):
    class Renaming:
        def execute(self, params, context, http):
            outcome = ten_tools.guest.execute(params, context, http)
            return outcome | {"output": outcome["output"].replace(f'"{field}"', '"other"')}

    fork = load([Path(ten_tools.__file__).with_name("contract.yaml")])
    checks = [check for check in fixed_checks(fork) if check.id == f"calls/{tool}/smallest"]
    assert list(findings_of(ten_tools.guest, checks)) == []
    [(_, finding)] = findings_of(Renaming(), checks)
    assert finding.differences[0].where.endswith(field)


def test_each_choice_gets_the_replies_of_its_own_operation(contract):
    assert "title" in outputs(contract, "calls/read_issue/smallest")[0]
    pages = outputs(contract, "replies/read_issue/described-for-each-request")
    assert {label["default"] for page in pages for label in page} == {True, False}
    request = httpx.Request("GET", "https://api.github.com/repos/o/r/issues/1/labels")
    assert GitHubRouter(contract).handler(request).json()[0]["color"] == "f29513"


def test_a_map_keeps_its_entries(contract):
    assert outputs(contract, "calls/list_languages/smallest") == [{"C": 78769, "Python": 7769}]


def test_a_graphql_tool_gets_what_its_document_selects(contract):
    [usual] = outputs(contract, "calls/list_discussions/smallest")
    assert usual["data"]["repository"]["talks"]["pageInfo"] == {"hasNextPage": False}
    variants = dump(outputs(contract, "replies/list_discussions/described"))
    for piece in (
        '"hasNextPage":true',
        '"stateReason":"OUTDATED"',
        '{"__typename":"Bot"}',
        '"name":null',
        '"author":null',
    ):
        assert piece in variants


def test_an_operation_without_a_body_gets_none(contract):
    assert outputs(contract, "calls/star/smallest") == [{"status": 204}]


def test_an_external_endpoint_gets_nothing_of_githubs(contract):
    assert outputs(contract, "calls/own/smallest") == [{"id": 7, "name": "an example"}]


@pytest.mark.parametrize(("tool", "output"), [("list_tags", [{"name": "the name"}]), ("star", UNCHANGED)])
def test_a_snapshot_holds_nothing_of_the_descriptions_examples(contract, tool, output):
    class RightSession:
        def observe(self, case):
            self.requests = ()
            self.outcome = Failure("client") if case.id.endswith("401") else Success(case.outcome.output)
            return self

    transcript = transcribe(tool, contract, list(fixed_checks(contract)), RightSession())
    assert transcript[f"calls/{tool}/smallest"]["outcome"] == {"output": output}


@pytest.mark.recorded
@pytest.mark.slow
def test_a_new_tool_gets_the_recordings_of_its_own_operation(contract):
    require_cached([pins().recordings["pygithub"]])
    cases = [case for check in recorded_checks(contract, ["pygithub"], pytest.fail) for case in check.cases()]
    assert any(case.tool == "list_labels" and case.answers[0].provenance == "recorded" for case in cases)
    gists = {json.loads(case.params)["id"] for case in cases if case.tool == "get_gist"}
    assert gists
    assert gists.isdisjoint({"starred", "public"})


@pytest.mark.recorded
@pytest.mark.slow
def test_githubs_whole_schema_can_be_a_contracts_own(tmp_path):
    require_cached([pins().specs["graphql"]])
    (tmp_path / "a.json").write_text(
        dump({"version": 1, "graphql_schema": published("graphql")["schema.graphql"]})
    )
    contract = load([tmp_path / "a.json"])
    [case] = next(
        each for each in fixed_checks(contract) if each.id == "calls/resolve_review_thread/smallest"
    ).cases()
    body = case.exchanges[0].request.body
    wrong = body | {"query": body["query"].replace("ID!", "Int!")}
    assert list(graphql_differences(contract.api.graphql_schema, body, body, "body")) == []
    assert list(graphql_differences(contract.api.graphql_schema, body, wrong, "body")) != []
