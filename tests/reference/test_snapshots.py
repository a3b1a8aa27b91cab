"""What the guest does, in a form to review. After a deliberate change: `pytest --snapshot-update`."""

import json
from typing import get_args

import pytest

from reference_impl.guest import guest
from reference_impl.guest.messages import Kind
from reference_impl.guest.tools import TOOLS
from reference_impl.package.prompts import prompt
from tests.reference.calls import EXAMPLES, ISSUE, PULL, REPO, SHA, output_of, response, run

_ITEM = {"number": 1, "body": "long", "user": {"login": "mona", "id": 5}, "head": {"ref": "x", "repo": {}}}
REPLIES = {
    "create_branch": [response({"object": {"sha": SHA}}), response({"ref": "refs/heads/fix/x"}, 201)],
    "list_issues": [response([{"number": 1}, {"number": 2, "pull_request": {}}])],
    "list_pull_requests": [response([_ITEM])],
    "search_issues": [response({"total_count": 0, "items": []})],
    "search_issues_pull_requests": [response({"total_count": 1, "items": [_ITEM | {"score": 1.5}]})],
    "get_job_logs": [response(b'line "one"\n')],
    "trigger_workflow": [response(b"", 204)],
}


def spell(outcome):
    if outcome["type"] == "success":
        return outcome["output"]
    return " | ".join(outcome[key] for key in ("kind", "code", "message") if outcome[key])


@pytest.mark.parametrize("tool", TOOLS)
def test_requests_and_outcome(tool, snapshot):
    requests, outcome = run(tool, EXAMPLES[tool], *REPLIES.get(tool, ()))
    lines = [f"{request['method']} {request['url']} {request['body'] or ''}".strip() for request in requests]
    assert "\n".join([*lines, f"=> {spell(outcome)}"]) == snapshot


def test_headers_and_timeout(snapshot):
    assert run("get_repo", REPO)[0] == snapshot


def without_prose(schema):
    if not isinstance(schema, dict):
        return schema
    prose = [key for key in ("$schema", "title", "description") if isinstance(schema.get(key), str)]
    return {key: without_prose(value) for key, value in schema.items() if key not in prose}


def test_schemas(snapshot):
    """A line a field. A field that an earlier tool spelled the same way shows only its name."""
    lines, spelled = [], set()
    for schema in json.loads(guest.schema())["oneOf"]:
        rest = without_prose(schema)
        fields = {name: f"  {name}: {json.dumps(field)}" for name, field in rest.pop("properties").items()}
        assert (rest.pop("type"), rest.pop("additionalProperties")) == ("object", False)
        required = rest.pop("required")
        lines.append(
            f"{schema['title']}({', '.join(name + '?' * (name not in required) for name in fields)})"
        )
        lines += [line for line in fields.values() if line not in spelled]
        lines += [f"  and {keyword}: {json.dumps(value)}" for keyword, value in rest.items()]
        spelled.update(fields.values())
    assert "\n".join(lines) == snapshot


def test_prompt(snapshot):
    assert prompt(TOOLS["create_pr_review"]) == snapshot


_PR = {"number": 8, "state": "open", "draft": False, "base": {"ref": "main"}, "head": {"ref": "fix"}}
_COMMENT = {"user": {"login": "mona"}, "body": "Hi"}
EVENTS = [
    ("issues", {"action": "opened", "issue": {"number": 7}, "sender": {"login": "mona"}}),
    ("issue_comment", {"action": "created", "issue": {"number": 7}, "comment": _COMMENT}),
    ("issue_comment", {"action": "created", "issue": {"number": 8, "pull_request": None}}),
    ("pull_request", {"action": "closed", "pull_request": _PR | {"merged": None}}),
    ("pull_request_review", {"action": "submitted", "review": {"state": "approved"}}),
    ("pull_request_review_comment", {"action": "edited", "comment": _COMMENT}),
    ("pull_request_review_thread", {"action": "resolved"}),
    ("check_suite", {"action": "completed", "check_suite": {"status": "completed", "conclusion": "success"}}),
    ("check_run", {"check_run": {"status": "queued", "conclusion": None}, "state": "shadowed"}),
    ("status", {"state": "failure", "event": "the body's own"}),
    (" push ", {"action": "", "repository": {"full_name": "octo/demo", "owner": {"login": "octo"}}}),
]


def test_webhook_events(snapshot):
    """Each event's type, and the keys that it adds to the body."""
    lines = []
    for event, body in EVENTS:
        webhook = {"headers": {"x-github-EVENT": event, "X-GitHub-Delivery": "d1"}, "body_json": body}
        (emitted,) = output_of("handle_webhook", {"webhook": webhook})["emit_events"]
        assert emitted["payload"] | body == emitted["payload"]
        added = {key: value for key, value in emitted["payload"].items() if key not in body}
        lines.append(f"{event.strip()} => {emitted['event_type']}\n  {json.dumps(added)}")
    assert "\n".join(lines) == snapshot


_BRANCH = REPO | {"branch": "x", "from_ref": "main"}
REJECTIONS = [
    ("get_repo", REPO, {"repo": "."}),
    ("create_repo", {}, {"name": "a b"}),
    ("create_repo", {"name": "a"}, {"org": ""}),
    ("fork_repo", REPO, {"name": "a/b"}),
    *[("get_file_content", REPO, {"path": path}) for path in ("a/../b", "/a")],
    *[("get_combined_status", REPO, {"ref": ref}) for ref in ("", "a/./b")],
    *[("create_branch", _BRANCH, {"from_ref": ref}) for ref in (SHA, "refs/pull/1/head")],
    *[("create_branch", _BRANCH, {"branch": ref}) for ref in ("refs/tags/x", "heads/tags/x")],
    ("get_workflow_runs", REPO, {"workflow_id": "."}),
    *[
        ("list_issues", REPO, bad)
        for bad in ({"page": 11}, {"limit": 0}, {"milestone": "1\n"}, {"state": "x"})
    ],
    *[("list_pull_requests", REPO, {name: "x"}) for name in ("sort", "direction")],
    *[("add_issue_assignees", ISSUE, {"assignees": names}) for names in ([], ["a"] * 11, ["a" * 101])],
    ("remove_issue_label", ISSUE, {"name": ".."}),
    ("create_issue_comment", ISSUE, {"body": "é" * 32_769}),
    ("resolve_review_thread", {}, {"thread_id": "\u3000"}),
    (
        "create_pr_review",
        PULL | {"body": "b", "event": "COMMENT"},
        {"comments": [{"path": "a", "body": "b"}]},
    ),
    ("update_pull_request", PULL, {"body": None}),
    *[("search_issues", {}, {name: "a:b"}) for name in ("repo", "author", "type", "order")],
    *[("search_issues", {}, {"query": query}) for query in (" ", "a" * 513)],
    *[("handle_webhook", {}, {"webhook": hook}) for hook in ({}, {"headers": {"X-GitHub-Event": "ping"}})],
]
BAD_REPLIES = [
    ("get_repo", response({"message": " Bad credentials "}, 401)),
    *[("get_repo", response({"message": "dropped"}, status)) for status in (304, 403, 404, 422, 429, 500)],
    ("get_repo", response({"message": "VALIDATION failed", "errors": [0]}, 422)),
    ("get_repo", response(b"\xff")),
    ("list_pull_requests", response({})),
    ("create_branch", response({"object": {"sha": 1}})),
    ("resolve_review_thread", response({"errors": [{"type": "NOT_FOUND"}]})),
]


def test_error_table(snapshot):
    lines = []
    for tool, params, fault in REJECTIONS:
        requests, outcome = run(tool, params | fault)
        assert requests == []
        lines.append(f"{tool} {json.dumps(fault):.50} => {spell(outcome)}")
    for tool, reply in BAD_REPLIES:
        lines.append(
            f"{tool} {reply['status']} {reply['body']} => {spell(run(tool, EXAMPLES[tool], reply)[1])}"
        )
    for kind in get_args(Kind):
        failure = {"type": "http_failure", "kind": kind, "code": "github_api_timeout", "message": "dropped"}
        lines.append(f"host {kind} => {spell(run('get_repo', REPO, failure)[1])}")
    assert "\n".join(lines) == snapshot
