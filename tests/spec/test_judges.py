"""The two judges of replies can fail: each kind of mistake that a fixture could hold is found."""

import pytest
from msgspec.structs import replace

from conformance.contract.fixtures import fixture, json_reply
from conformance.core.cases import ExpectedRequest
from conformance.core.jsonvalue import parse
from conformance.core.messages import Reply
from tests.built_in import TOOLS
from tests.spec import graphql_schema, openapi

pytestmark = pytest.mark.recorded

R = "/repos/o/r"
ISSUE = parse(fixture("get_issue").body)
RESOLVE = TOOLS["resolve_review_thread"].graphql


def brief(problems):
    return [f"{problem.where}: {problem.keyword}" for problem in problems]


def graphql_request(document=RESOLVE, **variables):
    return ExpectedRequest("POST", "/graphql", body={"query": document, "variables": variables})


def thread(**fields):
    return {"data": {"resolveReviewThread": {"thread": fields}}}


def test_the_breaking_changes_are_applied():
    schemas = openapi.description()["components"]["schemas"]
    dispatch = openapi.operation_for("POST", f"{R}/actions/workflows/ci.yml/dispatches")
    assert list(dispatch["responses"]) == ["200"]
    assert "assignee" not in schemas["issue"]["properties"]
    assert "merge_commit_sha" not in schemas["pull-request-simple"]["required"]


@pytest.mark.parametrize(
    ("path", "operation"),
    [
        (f"{R}/commits/main/status", "repos/get-combined-status-for-ref"),
        (f"{R}/issues/comments", "issues/list-comments-for-repo"),
        (f"{R}/contents/a/b/status", "repos/get-content"),
    ],
)
def test_a_path_finds_its_own_operation(path, operation):
    assert openapi.operation_for("GET", path)["operationId"] == operation


@pytest.mark.parametrize(
    ("reply", "problems"),
    [
        (json_reply(ISSUE), []),
        (json_reply(ISSUE | {"user": None}), []),
        (fixture("error_401"), []),
        (json_reply(ISSUE, 201), ["status: undescribed"]),
        (json_reply(ISSUE | {"number": None}), ["body.number: type"]),
        (json_reply(ISSUE | {"created_at": "yesterday"}), ["body.created_at: format"]),
        (json_reply(ISSUE | {"url": "not a URL"}), ["body.url: format"]),
        (json_reply(ISSUE | {"user": ISSUE["user"] | {"login": 7}}), ["body.user.login: type"]),
        (json_reply({key: ISSUE[key] for key in ISSUE.keys() - {"title"}}), ["body: required"]),
        (json_reply({"message": 7}, 401), ["body.message: type"]),
        (json_reply({"message": "Validation Failed"}, 422), ["body: required"]),
        (Reply(200, b"<html>"), ["body: not JSON"]),
        (Reply(304, b"{}"), ["body: undescribed"]),
    ],
)
def test_a_rest_reply_is_judged(reply, problems):
    operation = openapi.operation_for("GET", f"{R}/issues/1")
    assert brief(openapi.reply_problems(operation, reply)) == problems


@pytest.mark.parametrize(
    ("reply", "is_valid"),
    [
        (json_reply(thread(id="a", isResolved=True)), True),
        (json_reply({"errors": [{"message": "No"}]}), True),
        (json_reply({"data": {"resolveReviewThread": None}, "errors": [{"message": "No"}]}), True),
        (json_reply(thread(id="a")), False),
        (json_reply(thread(id=7, isResolved=True)), False),
        (json_reply(thread(id="a", isResolved=1)), False),
        (json_reply(thread(id="a", isResolved=True, isOutdated=False)), False),
        (json_reply({"data": None}), False),
        (json_reply({"errors": []}), False),
        (json_reply({"errors": ["No"]}), False),
        (json_reply({}), False),
        (replace(fixture("resolve_review_thread"), status=201), False),
    ],
)
def test_a_graphql_reply_is_judged(reply, is_valid):
    assert (graphql_schema.reply_problems(graphql_request(thread_id="a"), reply) == []) is is_valid
