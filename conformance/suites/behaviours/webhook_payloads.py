"""Builds webhook payloads, from the objects in GitHub's replies or from each event's outline of fields."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from random import Random
from typing import Final

import msgspec
from msgspec.structs import replace

from conformance.contract import built_in
from conformance.contract.fixtures import FOLDER, fixture
from conformance.contract.model import Params, Tool
from conformance.contract.webhooks import EVENT_TYPES
from conformance.core.jsonvalue import Json, parse
from conformance.core.messages import Reply
from conformance.core.shape import Shape
from conformance.core.trial import Call, ScriptedReply
from conformance.descriptions.rest import RestApi, pinned
from conformance.engine.checks import Check
from conformance.engine.trials import TrialCheck
from conformance.suites.replies import lists, situations, texts, variants
from conformance.suites.replies.leaves import Chooser, Facts, Leaf, ValuePicker, builder
from conformance.suites.replies.samples import ReplySamples
from conformance.suites.replies.situations import overlaid

FORMAT_VERSION: Final = 1
TABLE_FILE: Final = FOLDER / "payloads.json"

_CALLS_PER_RENAMED_EVENT = 40
_CALLS_PER_OTHER_EVENT = 2
_FACTS: Facts = {"account": ["octo-org"], "full-name": ["octo-org/hello"], "ref": ["main"], "number": [5]}
_OBJECTS = {
    "issue": ("issue", "get_issue"),
    "comment": ("issue-comment", "create_issue_comment"),
    "pull_request": ("pull-request", "get_pull_request"),
    "review": ("pull-request-review", "create_pr_review"),
    "repository": ("repository", "get_repo"),
    "sender": ("simple-user", "get_authenticated_user"),
}
"""For each key of a payload, the names of its shape and of the fixture that holds an example."""
_HEADERS = {
    "X-GitHub-Event": "issue_comment",
    "X-GitHub-Delivery": "72D3162E-CC78-11E3-81AB-4C9367DC0958",
    "X-GitHub-Hook-ID": "292430182",
    "X-GitHub-Hook-Installation-Target-Type": "repository",
    "X-Hub-Signature-256": f"sha256={'0' * 64}",
    "User-Agent": "GitHub-Hookshot/044aadd",
    "Content-Type": "application/json",
}
_FIELDS_OF_EVERY_EVENT = {
    "repository": {"full_name": "string", "default_branch": "string", "private": "boolean", "fork": "boolean",
                   "archived": "boolean", "owner": {"login": "string"}},
    "sender": {"login": "string", "type": "enum:User|Bot"},
}  # fmt: skip


def _api() -> RestApi:
    """A webhook has no API version, so every contract gets the same payloads."""
    return pinned().for_headers(built_in().api.headers)


class PayloadSamples(ReplySamples):
    """Lets the generators of replies vary a webhook: a reply's body and headers become the webhook's."""

    @cached_property
    def usual(self) -> Reply:
        return Reply(headers=_HEADERS)

    @cached_property
    def described(self) -> dict[int, Shape]:
        fields = {
            key: replace(_api().shape_named(name), optional=True) for key, (name, _) in _OBJECTS.items()
        }
        return {200: Shape.of_fields({"action": Shape("bounded-string")} | fields)}

    @cached_property
    def usual_body(self) -> Json:
        return {"action": "created"} | {key: parse(fixture(name).body) for key, (_, name) in _OBJECTS.items()}

    @cached_property
    def typical(self) -> Json:
        return {key: self.usual_body[key] for key in ("repository", "sender")}

    @cached_property
    def every_param(self) -> Params:
        return {}

    def call_with(self, params: Params, reply: ScriptedReply, plain: Call | None) -> Call:
        webhook = {"headers": _HEADERS | reply.headers, "body_json": reply.body}
        return Call(self.tool.name, params | {"webhook": webhook}, plain=plain)


def action_calls(samples: ReplySamples) -> Iterator[Call]:
    """Sends every event with every action. An event that the contract renames gets an object of its kind."""
    for event, actions in _api().webhook_actions.items():
        about = {event.removesuffix("s"): {"number": 5}} if event in EVENT_TYPES else {}
        for action in actions or [""]:
            body = about | ({"action": action} if action else {})
            yield samples.call(body, headers={"X-GitHub-Event": event}, plain={})


def crossed_calls(samples: ReplySamples) -> Iterator[Call]:
    """Sends each event its own payload several times, with all of its fields varied at once."""
    for event, outline in msgspec.json.decode(TABLE_FILE.read_bytes())["events"].items():
        shape, random = _shape(overlaid(_FIELDS_OF_EVERY_EVENT, outline)), Random(event)
        plain = shape.example(maximal=True)
        build, picker = builder(shape, plain), ValuePicker(random)
        actions = _api().webhook_actions[event] or [""]
        for number in range(_CALLS_PER_RENAMED_EVENT if event in EVENT_TYPES else _CALLS_PER_OTHER_EVENT):
            action = actions[number % len(actions)]
            body = build(partial(_agreeing_with_action, picker.mixed(_FACTS), random, action))
            if number >= len(actions):
                body = _with_fewer_fields(body, random)
            headers = {"X-GitHub-Event": event}
            yield samples.call(({"action": action} if action else {}) | body, headers=headers, plain=plain)


def _agreeing_with_action(choose: Chooser, random: Random, action: str, leaf: Leaf) -> Json:
    """Picks a leaf's value. An object that was `completed` or `closed` mostly gets that as its state."""
    return action if action in leaf.options and random.random() < 0.8 else choose(leaf)


def _with_fewer_fields(body: dict[str, Json], random: Random) -> dict[str, Json]:
    """Drops some fields at random, since an outline has those of all actions and a payload only some."""
    return {
        key: {name: each for name, each in held.items() if random.random() > 0.15}
        if isinstance(held, dict)
        else held
        for key, held in body.items()
        if random.random() > 0.1
    }


def _shape(outline: Json, name: str = "") -> Shape:
    """Reads an outline, whose leaves are types such as `string null`, `enum:a|b` or `integer/date-time`."""
    if isinstance(outline, dict):
        return Shape.of_fields({key: _shape(held, key) for key, held in outline.items()}, name)
    if isinstance(outline, list):
        return Shape.of_items(_shape(outline[0], name))
    kind, _, values = outline.removesuffix(" null").partition(":")
    nullable = outline.endswith(" null")
    if "/" in kind:
        return Shape.of_branches(map(Shape, kind.split("/")), nullable=nullable)
    return Shape(kind, nullable=nullable, values=tuple(filter(None, values.split("|"))))


_GENERATORS: dict[str, Callable[[PayloadSamples], Iterator[Call]]] = {
    "described": variants.calls,
    "lists": lists.calls,
    "situations": situations.stated_calls,
    "crossed": crossed_calls,
    "text": texts.free_text_calls,
    "token-like-text": texts.token_like_calls,
    "every-action": action_calls,
}


def payload_checks(tool: Tool) -> Iterator[Check]:
    samples = PayloadSamples(tool)
    for label, generate in _GENERATORS.items():
        yield TrialCheck(f"webhooks/{tool.name}/payloads/{label}", tool, partial(generate, samples))
