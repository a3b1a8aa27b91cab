"""Webhook payloads, made of the objects that GitHub's replies hold."""

from collections.abc import Iterator
from functools import cached_property

from conformance.contract.fixtures import fixture
from conformance.contract.reply_shapes import ReplyShape, shape_named, webhook_actions
from conformance.contract.stock import stock_case
from conformance.contract.webhooks import EVENT_TYPES
from conformance.core.cases import Case
from conformance.core.jsonvalue import Json, parse
from conformance.core.messages import Reply
from conformance.suites.replies.turns import Draft, Turn

_OBJECTS = {
    "issue": ("issue", "get_issue"),
    "comment": ("issue-comment", "create_issue_comment"),
    "pull_request": ("pull-request", "get_pull_request"),
    "review": ("pull-request-review", "create_pr_review"),
    "repository": ("repository", "get_repo"),
    "sender": ("simple-user", "get_authenticated_user"),
}
_HEADERS = {
    "X-GitHub-Event": "issue_comment",
    "X-GitHub-Delivery": "72D3162E-CC78-11E3-81AB-4C9367DC0958",
    "X-GitHub-Hook-ID": "292430182",
    "X-GitHub-Hook-Installation-Target-Type": "repository",
    "X-Hub-Signature-256": f"sha256={'0' * 64}",
    "User-Agent": "GitHub-Hookshot/044aadd",
    "Content-Type": "application/json",
}


class Delivery(Turn):
    """A draft's body is the payload, and its headers are the delivery's."""

    @cached_property
    def usual(self) -> Reply:
        return Reply(headers=_HEADERS)

    @cached_property
    def described(self) -> dict[int, ReplyShape]:
        fields = {key: shape_named(f"{name} optional") for key, (name, _) in _OBJECTS.items()}
        return {200: ReplyShape("object", fields={"action": shape_named("bounded-string")} | fields)}

    @cached_property
    def sample(self) -> Json:
        return {"action": "created"} | {key: parse(fixture(name).body) for key, (_, name) in _OBJECTS.items()}

    @cached_property
    def everyday(self) -> Json:
        return {key: self.sample[key] for key in ("repository", "sender")}

    @cached_property
    def every_param(self) -> dict[str, Json]:
        return {}

    def case(self, id: str, draft: Draft) -> Case:
        webhook = {"headers": _HEADERS | (draft.headers or {}), "body_json": draft.body}
        return stock_case(id, self.tool, self.tool.smallest | {"webhook": webhook})


def action_drafts(turn: Turn) -> Iterator[Draft]:
    """Every event with every action. Where the contract renames the event, it is on an object of its kind."""
    for event, actions in webhook_actions().items():
        about = {event.removesuffix("s"): {"number": 5}} if event in EVENT_TYPES else {}
        for action in actions or [""]:
            body = about | ({"action": action} if action else {})
            yield Draft(body, headers=_HEADERS | {"X-GitHub-Event": event}, plain={})
