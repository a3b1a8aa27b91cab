"""Section 9 on single observations: what is spelling, and what is a fault."""

import json

import pytest
from msgspec.structs import replace

from conformance.contract.fixtures import json_reply
from conformance.core.errors import ImplementationFault
from conformance.core.messages import Failure, Reply, Request, Success
from conformance.engine.judge import Observation, judge
from tests.built_in import TOOLS, predict

ROOT = "https://api.github.com"
HEADERS = {
    "Accept": "application/vnd.github+json",
    "Content-Type": "application/json",
    "X-GitHub-Api-Version": "2026-03-10",
    "User-Agent": "test",
}
FILE = predict(
    "id",
    "get_file_content",
    {"owner": "o", "repo": "r", "path": "a b/é~", "ref": "x+y"},
    [json_reply({"a": 1})],
)
RIGHT = Request("GET", f"{ROOT}/repos/o/r/contents/a%20b/%C3%A9%7E?ref=x%2By", HEADERS, None, 10_000)


def broken(case, requests, outcome):
    return [finding.requirement for finding in judge(case, Observation(requests, outcome))]


@pytest.mark.parametrize(
    ("url", "requirements"),
    [
        ("/repos/o/r/contents/a%20b/%c3%a9~?ref=x%2by", []),
        ("/repos/o/r/contents/a%20b%2F%C3%A9~?ref=x%2By", ["REQ-03"]),
        ("/repos/o/r/./contents/a%20b/%C3%A9~?ref=x%2By", ["REQ-03"]),
        ("/repos/o/r/contents/a+b/%C3%A9~?ref=x%2By", ["REQ-03"]),
        (".example.com/repos/o/r/contents/a%20b/%C3%A9~?ref=x%2By", ["REQ-03"]),
        ("/repos/o/r/contents/a%20b/%C3%A9~?ref=x+y", ["REQ-04"]),
        ("/repos/o/r/contents/a%20b/%C3%A9~?ref=x%2By&ref=x%2By", ["REQ-04"]),
        ("/repos/o/r/contents/a%20b/%C3%A9~?ref=x%2By&a=", ["REQ-04"]),
        ("/repos/o/r/contents/a%20b/é~?ref=x%2By", ["REQ-06"]),
        ("/repos/%6F/r/contents/a%20b/%C3%A9~?ref=x%2By", ["REQ-11"]),
    ],
)
def test_urls(url, requirements):
    assert broken(FILE, [replace(RIGHT, url=ROOT + url)], Success('{"a":1}')) == requirements


@pytest.mark.parametrize(
    ("headers", "requirements"),
    [
        ({key.lower(): value for key, value in HEADERS.items() if key != "Content-Type"}, []),
        (HEADERS | {"X-Request-Id": "1"}, []),
        (HEADERS | {"User-Agent": ""}, ["REQ-07"]),
        (HEADERS | {"accept": "text/html"}, ["REQ-07"]),
        (HEADERS | {"Host": "example.com"}, ["REQ-07"]),
        (HEADERS | {"Authorization": ""}, ["REQ-08"]),
    ],
)
def test_headers(headers, requirements):
    assert broken(FILE, [replace(RIGHT, headers=headers)], Success('{"a":1}')) == requirements


@pytest.mark.parametrize(
    ("output", "passes"),
    [
        ('{ "a" : 1 }\n', True),
        ('{"\\u0061":1.0}', True),
        ('{"a":true}', False),
        ('{"a":1,"b":null}', False),
        ("", False),
    ],
)
def test_output_is_a_json_value(output, passes):
    assert broken(FILE, [RIGHT], Success(output)) == ([] if passes else ["REP-01"])


@pytest.mark.parametrize(
    ("requests", "outcome", "requirements"),
    [
        ([], Failure("input", "invalid_page"), []),
        ([], Failure("input", "invalid_limit"), []),
        ([], Failure("input", "invalid_parameters"), ["VAL-11"]),
        ([], Failure("operation-failed", "invalid_page"), ["VAL-11"]),
        ([], Failure("input", "invalid_page", "Pages start at 1"), ["ERR-03"]),
        ([], ImplementationFault("crashed"), ["RUN-01"]),
        ([RIGHT], Failure("input", "invalid_page"), ["VAL-01"]),
        ([RIGHT], Success("[]"), ["VAL-11"]),
    ],
)
def test_rejections(requests, outcome, requirements):
    assert broken(predict("id", "list_repos", {"page": 0, "limit": 0}, []), requests, outcome) == requirements


def test_a_sentence_code_only_warns_and_input_may_be_its_kind():
    case = predict("id", "get_combined_status", {"owner": "o", "repo": "r", "ref": "a..b"}, [])
    assert broken(case, [], Failure("input", "Bad ref")) == ["ERR-02"]


def test_what_only_git_forbids_may_be_rejected_but_not_after_a_request():
    case = predict("id", "get_combined_status", {"owner": "o", "repo": "r", "ref": "a*b"}, [Reply()])
    sent = replace(RIGHT, url=f"{ROOT}/repos/o/r/commits/a%2Ab/status")
    assert broken(case, [], Failure("input", "Bad ref")) == []
    assert broken(case, [sent], Success('{"status":200}')) == []
    assert broken(case, [sent], Failure("input", "Bad ref")) == ["REP-02"]


MUTATION = "mutation M($t: ID!) { resolveReviewThread(input: {threadId: $t}) { thread { isResolved id } } }"


@pytest.mark.parametrize(
    ("query", "variables", "passes"),
    [
        (MUTATION, {"t": "T"}, True),
        (MUTATION.replace("isResolved id", "...F")
         + " fragment F on PullRequestReviewThread { id isResolved }", {"t": "T"}, True),
        ("mutation($i: ResolveReviewThreadInput!) "
         "{ resolveReviewThread(input: $i) { thread { id isResolved } } }", {"i": {"threadId": "T"}}, True),
        (MUTATION, {"t": "t"}, False),
        (MUTATION.replace("resolveR", "unresolveR"), {"t": "T"}, False),
        (MUTATION.replace("isResolved ", ""), {"t": "T"}, False),
        (MUTATION.replace("isResolved", "done: isResolved"), {"t": "T"}, False),
        (MUTATION.replace("ID!", "String!"), {"t": "T"}, False),
        (MUTATION.replace("($t: ID!)", "").replace("$t", '"T"'), {}, False),
        ("{", {}, False),
    ],
)  # fmt: skip
def test_graphql_by_its_meaning(query, variables, passes):
    case = predict("id", "resolve_review_thread", {"thread_id": "T"}, [json_reply({})])
    sent = Request(
        "POST", f"{ROOT}/graphql", HEADERS, json.dumps({"query": query, "variables": variables}), 10_000
    )
    assert broken(case, [sent], Success("{}")) == ([] if passes else ["REQ-09"])


def test_a_cut_list_of_differences_says_how_much_was_cut():
    case = predict("id", "get_authenticated_user", {}, [Reply(200, json.dumps(list(range(20))).encode())])
    sent = Request("GET", "https://api.github.com/user", case.api.headers | {"user-agent": "a"}, None, 10_000)
    [finding] = judge(case, Observation([sent], Success(json.dumps([-1] * 20))))
    assert (len(finding.differences), finding.detail.splitlines()[0]) == (
        8,
        "12 more differences are not shown.",
    )


def test_a_missing_request_is_shown_with_the_reply_before_it_and_the_outcome():
    case = predict(
        "id",
        "create_branch",
        TOOLS["create_branch"].smallest,
        [Reply(200, b'{"object":{"sha":"1"}}'), Reply()],
    )
    url = case.api.url_of(case.exchanges[0].request.path)
    sent = Request("GET", url, case.api.headers | {"user-agent": "a"}, None, 10_000)
    [finding] = judge(case, Observation([sent], Failure("input", "too_short")))
    _, missing, outcome = finding.differences
    assert (missing.expected.endswith("/git/refs"), missing.actual) == (True, "none")
    assert ("too_short" in outcome.actual, '"sha":"1"' in finding.detail) == (True, True)
