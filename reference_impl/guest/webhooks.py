"""Turns a webhook delivery into an event (contract section 6)."""

from typing import Any

from msgspec import UNSET

from reference_impl.guest import jsontext
from reference_impl.guest.issue_scan import is_pull_request
from reference_impl.guest.messages import Http
from reference_impl.guest.rules import WHITESPACE
from reference_impl.guest.shapes import Args, expect

EVENT_TYPES = {
    "issues": "issue",
    "pull_request": "pr",
    "issue_comment": "issue.comment",
    "pull_request_review": "pr.review",
    "pull_request_review_comment": "pr.review_comment",
    "pull_request_review_thread": "pr.review_thread",
    "check_suite": "ci.check_suite",
    "check_run": "ci.check_run",
    "status": "ci.status",
}

# These two tables map each key that is added to the payload to the paths in the body that it may come from.
# The first path that exists is used. Values from the first table are kept only if they are strings.
_STRING_SOURCES = {
    "repository_name": ("repository.full_name",),
    "repository_owner": ("repository.owner.login",),
    "sender_login": ("sender.login",),
    "comment_author": ("comment.user.login",),
    "comment_body": ("comment.body",),
    "review_state": ("review.state",),
    "pr_state": ("pull_request.state",),
    "base_branch": ("pull_request.base.ref",),
    "head_branch": ("pull_request.head.ref",),
    "ci_status": ("check_run.status", "check_suite.status", "status"),
    "ci_conclusion": ("check_run.conclusion", "check_suite.conclusion", "state"),
}
_UNTYPED_SOURCES: dict[str, tuple[str, ...]] = {
    "issue_number": ("issue.number",),
    "pr_merged": ("pull_request.merged",),
    "pr_draft": ("pull_request.draft",),
    "pr_number": ("pull_request.number",),
}

# These replace `EVENT_TYPES` and `_UNTYPED_SOURCES` when the body's `issue` is a pull request.
_PR_EVENT_TYPES = EVENT_TYPES | {"issue_comment": "pr.comment"}
_PR_UNTYPED_SOURCES = _UNTYPED_SOURCES | {"pr_number": ("pull_request.number", "issue.number")}

_MISSING_EVENT = "Missing X-GitHub-Event header"
_MISSING_BODY = "Missing webhook.body_json"


def handle_webhook(_http: Http, args: Args) -> str:
    webhook = args["webhook"]
    headers = {name.lower(): value for name, value in webhook.get("headers", {}).items()}
    event = headers.get("x-github-event", "").strip(WHITESPACE)
    expect(event != "", _MISSING_EVENT)
    expect("body_json" in webhook, _MISSING_BODY)
    body = webhook["body_json"] if isinstance(webhook["body_json"], dict) else {}

    on_pull_request = is_pull_request(body.get("issue"))
    event_type = (_PR_EVENT_TYPES if on_pull_request else EVENT_TYPES).get(event, event)
    action = body.get("action")
    if isinstance(action, str) and action:
        event_type += f".{action}"

    delivery = {"event": event, "event_type": event_type, "delivery_id": headers.get("x-github-delivery")}
    candidates = delivery | _gather(body, _STRING_SOURCES)
    strings = {key: value for key, value in candidates.items() if isinstance(value, str)}
    payload = strings | _gather(body, _PR_UNTYPED_SOURCES if on_pull_request else _UNTYPED_SOURCES) | body
    emitted = {"source": "github", "event_type": event_type, "payload": payload}
    return jsontext.encode({"accepted": True, "emit_events": [emitted]})


def _gather(body: Args, sources: dict[str, tuple[str, ...]]) -> dict[str, Any]:
    gathered: dict[str, Any] = {}
    for key, paths in sources.items():
        for path in paths:
            value = jsontext.find(body, path)
            if value is not UNSET:
                gathered.setdefault(key, value)
    return gathered
