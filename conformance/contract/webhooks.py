"""The behaviour `webhook`, which turns a delivery into an event, by section 6 of the contract."""

from conformance.contract.behaviour import Behaviour, RunSteps, Values
from conformance.contract.characters import WHITESPACE
from conformance.contract.model import Tool
from conformance.contract.requirements import guest as req
from conformance.contract.validation import Validation
from conformance.core.cases import ExpectedSuccess
from conformance.core.jsonvalue import ABSENT, Json, dump, lookup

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
COPIED_IF_STRING = {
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
"""Maps each key that the payload gains to its sources in the body. The first source that exists decides."""
COPIED_AS_IS = {
    "issue_number": ("issue.number",),
    "pr_merged": ("pull_request.merged",),
    "pr_draft": ("pull_request.draft",),
    "pr_number": ("pull_request.number",),
}


def _header_values(webhook: dict[str, Json], name: str) -> list[str]:
    return [value for key, value in webhook.get("headers", {}).items() if key.lower() == name]


class Webhook(Behaviour):
    replaces_needs_one_of = True
    needed_fields = {"webhook": "object"}
    is_local = True
    output_requirement = req.WEBHOOK_PAYLOAD

    def validate_params(self, validation: Validation, given: Values) -> None:
        webhook = validation.values.get("webhook", {})
        events = _header_values(webhook, "x-github-event")
        if not any(event.strip(WHITESPACE) for event in events):
            validation.reject(req.WEBHOOK_INPUT, "Missing X-GitHub-Event header")
        if "body_json" not in webhook:
            validation.reject(req.WEBHOOK_INPUT, "Missing webhook.body_json")
        if len(set(events)) > 1 or len(set(_header_values(webhook, "x-github-delivery"))) > 1:
            validation.unspecified = True

    def output(self, tool: Tool, values: Values, run_steps: RunSteps) -> ExpectedSuccess:
        parts = {"output.emit_events[0].event_type": req.WEBHOOK_TYPE}
        return ExpectedSuccess(dump(normalized(values["webhook"])), req.WEBHOOK_PAYLOAD, parts=parts)


def normalized(webhook: dict[str, Json]) -> Json:
    body = webhook["body_json"] if isinstance(webhook["body_json"], dict) else {}
    event = _header_values(webhook, "x-github-event")[0].strip(WHITESPACE)
    about_pull = lookup(body, "issue.pull_request") is not ABSENT

    event_type = "pr.comment" if event == "issue_comment" and about_pull else EVENT_TYPES.get(event, event)
    if isinstance(action := body.get("action"), str) and action:
        event_type += f".{action}"

    derived: dict[str, Json] = {"event": event, "event_type": event_type}
    if deliveries := _header_values(webhook, "x-github-delivery"):
        derived["delivery_id"] = deliveries[0]
    for key, sources in COPIED_IF_STRING.items():
        if isinstance(value := _first_that_exists(body, sources), str):
            derived[key] = value
    for key, sources in COPIED_AS_IS.items():
        fallback = ("issue.number",) if key == "pr_number" and about_pull else ()
        if (value := _first_that_exists(body, sources + fallback)) is not ABSENT:
            derived[key] = value
    emitted = {"source": "github", "event_type": event_type, "payload": derived | body}
    return {"accepted": True, "emit_events": [emitted]}


def _first_that_exists(body: Json, sources: tuple[str, ...]) -> Json:
    return next((value for source in sources if (value := lookup(body, source)) is not ABSENT), ABSENT)
