"""The checks of real replies find each kind of fault, say what matters, and raise no false alarm."""

import pytest

from conformance.app.planning import build_suite
from conformance.contract import load
from conformance.core.cases import ExpectedSuccess
from conformance.core.errors import NotApplicable
from conformance.core.jsonvalue import dump, parse
from conformance.core.messages import Reply
from conformance.core.settings import Settings
from conformance.engine.session import GuestSession
from conformance.engine.trials import case_for
from conformance.suites.behaviours import behaviour_suite
from conformance.suites.behaviours.webhook_payloads import PayloadSamples
from conformance.suites.cases.answers import answer_checks
from conformance.suites.cases.files import read_cases
from conformance.suites.replies import reply_checks, situations, tables
from conformance.suites.replies.samples import ReplySamples
from conformance.suites.replies.sizes import can_be_large
from conformance.targets.in_process import InProcessGuest
from tests.built_in import CONTRACT, TOOLS, predict
from tests.mutants.wrappers import Wrapped, edits_headers, edits_reply_json, reference, swap
from tests.replies.helpful import FAULTS


def check_named(id, tools=TOOLS):
    tool = tools[id.split("/")[1]]
    checks = (*reply_checks(tool), *answer_checks(tool), *behaviour_suite(tool).fixed_checks(tool))
    return next(check for check in checks if check.id == id)


def findings_of(id, guest):
    return check_named(id).run(GuestSession(InProcessGuest(guest)))


@pytest.mark.slow
@pytest.mark.parametrize("name", FAULTS)
def test_a_good_intention_is_found(name):
    found = findings_of(*FAULTS[name])
    assert any(finding.level == "MUST" for finding in found)
    assert "RUN-01" not in {finding.requirement for finding in found}, "a slip in the wrapper"


@pytest.mark.slow
@pytest.mark.parametrize("id", sorted({id for id, _ in FAULTS.values()}))
def test_the_reference_passes_the_same_checks(id):
    assert findings_of(id, reference) == []


@pytest.mark.parametrize(
    ("name", "what_matters"),
    [
        ("get_pull_request_reviews: a review by a deleted user", "body[0].user is null"),
        ("get_pull_request: a null deep inside", "body.base.repo.license.url is null"),
        ("get_pull_request_files: a file without a patch", "body[0].patch is (absent)"),
        ("list_releases: two nulls at once", "body[0].name is null, and body[0].published_at is null"),
        ("get_repo: fails on the last allowed request", 'headers.x-ratelimit-remaining is "0"'),
        ("create_issue: waits out a secondary limit", 'status is 403, and headers.retry-after is "1"'),
        ("list_issue_comments: hides quoted mail", r"body[0].body is '> > Yes.\n'"),
    ],
)
def test_a_failure_is_narrowed_to_what_matters(name, what_matters, tmp_path):
    id, guest = FAULTS[name]
    [finding] = findings_of(id, guest)
    assert finding.detail.partition("\n")[0] == f"It shows when {what_matters}."
    (tmp_path / "case.json").write_text(dump(finding.case))
    [case] = read_cases(CONTRACT, tmp_path / "case.json")
    assert [each.group for each in GuestSession(InProcessGuest(guest)).judge(case)] == [finding.group]


def test_a_fault_of_every_call_is_not_laid_to_a_reply():
    [finding] = findings_of(
        "replies/get_repo/described", Wrapped(edits_headers(lambda sent: sent | {"Accept": "*/*"}))
    )
    assert "It shows when" not in finding.detail


@pytest.mark.parametrize(
    ("tool", "body", "may_succeed"),
    [
        ("search_issues", {"items": [{"assignees": None}]}, True),
        ("search_issues", {"items": [{"labels": None}]}, False),
        ("search_issues", {"items": [{"assignees": None}, {"labels": None}]}, False),
        ("search_issues", {"items": [{"assignees": None}] * 101}, False),
        ("search_issues", {"items": [{"assignees": [None]}]}, False),
        ("search_issues", {"items": None}, False),
        ("search_issues", {}, False),
        ("list_pull_requests", [{"head": None}], False),
    ],
)
def test_a_guest_may_succeed_only_if_the_description_allows_every_misfit(tool, body, may_succeed):
    case = predict("id", tool, TOOLS[tool].smallest, [Reply(200, dump(body).encode())])
    assert case.outcome.may_succeed is may_succeed


def test_a_guest_that_takes_null_for_no_assignees_passes():
    tolerant = Wrapped(edits_reply_json("items.*.assignees", swap(None, [])))
    assert findings_of("replies/search_issues/described", tolerant) == []


def holds(body, stated):
    if isinstance(stated, dict):
        return all(
            key not in body if value == situations.LEFT_OUT else holds(body[key], value)
            for key, value in stated.items()
        )
    return all(map(holds, body, stated)) if isinstance(stated, list) else body == stated


@pytest.mark.parametrize("key", tables.situations())
def test_no_field_of_a_situation_is_lost_to_a_misspelling(key):
    name, slash, suffix = key.partition("/")
    samples = (ReplySamples if TOOLS[name].steps else PayloadSamples)(TOOLS[name], slash + suffix)
    pairs = zip(tables.situations()[key], situations.stated_situations(samples), strict=True)
    for label, (stated, body) in pairs:
        assert holds(body, stated.reply), label
    assert not any(case_for("id", samples.tool, call).rejects for call in situations.stated_calls(samples))


FORK = """
version: 1
name: fork
api_root: https://ghe.example.com/api/v3
tools:
  reviews: {access: read, paths: ["/repos/{owner}/{repo}/pulls/{pr_number}/reviews"], groups: [repo, pull]}
  tags: {access: read, paths: ["/repos/{owner}/{repo}/tags"], groups: [repo, paging]}
  diff: {access: read, paths: [/diff], reply: text}
  nothing: {access: write, method: DELETE, paths: [/nothing], fixture: {status: 204, text: ""}}
  none_yet: {access: read, paths: [/none], fixture: {json: []}}
  brief: {access: read, paths: [/brief], keeps: [id, "labels[].name"], envelope: {items: rows}}
  viewer: {access: read, graphql: "query { repository(owner: \\"a\\", name: \\"b\\") { __typename } }"}
  list_pull_requests: {keeps: [auto_merge.merge_method]}
"""


@pytest.fixture(scope="module")
def fork(tmp_path_factory):
    path = tmp_path_factory.mktemp("fork") / "fork.yaml"
    path.write_text(FORK)
    return load([path]).tools


def test_a_forks_tool_gets_the_shapes_of_its_endpoint(fork):
    cases = check_named("replies/reviews/described", fork).cases()
    assert any(item["user"] is None for case in cases for item in parse(case.outcome.output))


def test_a_forks_kept_field_may_be_null_where_the_description_says_so(fork):
    outcomes = [case.outcome for case in check_named("replies/list_pull_requests/described", fork).cases()]
    assert [each.may_succeed for each in outcomes if not isinstance(each, ExpectedSuccess)] == [True]


@pytest.mark.parametrize("name", ["tags", "diff", "nothing", "none_yet", "brief", "viewer"])
def test_a_tool_on_another_endpoint_gets_every_check_from_its_usual_reply(fork, name):
    for check in reply_checks(fork[name]):
        cases = list(check.cases())
        replies = [exchange.answer for case in cases for exchange in case.exchanges]
        successes = [case for case in cases if isinstance(case.outcome, ExpectedSuccess)]
        assert successes or (cases and check.id.endswith(("/real-errors", "/text"))), check.id
        assert not any("api.github.com" in reply.headers.get("link", "") for reply in replies)
        assert not any(reply.body for reply in replies if reply.status == 204), check.id


def test_the_tools_whose_replies_grow():
    samples = (ReplySamples(tool, tool.main_reply_point.suffix) for tool in TOOLS.values() if tool.steps)
    assert {each.tool.name for each in samples if can_be_large(each)} == {
        "get_job_logs", "get_pull_request_files", "get_pull_request_reviews", "list_issue_comments",
        "list_issues", "list_pull_request_comments", "list_pull_requests", "list_releases",
        "search_issues_pull_requests",
    }  # fmt: skip


@pytest.mark.parametrize(
    ("tool", "sandbox", "reason"), [("get_repo", False, "replies grow"), ("get_job_logs", True, "sandbox")]
)
@pytest.mark.parametrize("target", ["wasm", "package"])
def test_a_component_is_spared_some_large_replies_with_the_reason(target, tool, sandbox, reason):
    suite = build_suite(Settings(**{target: "never-opened"}, sandbox=sandbox), CONTRACT, print)
    with pytest.raises(NotApplicable, match=reason):
        next(check for check in suite if check.id == f"replies/{tool}/near-10-MiB").run(None)
    assert not any(check.area == "memory" for check in suite)
