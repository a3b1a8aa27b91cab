"""Each event's own payload, as GitHub's description outlines it, with its fields crossed."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import Final

import msgspec

from conformance.contract.fixtures import FOLDER
from conformance.contract.reply_shapes import ReplyShape, webhook_actions
from conformance.contract.webhooks import EVENT_TYPES
from conformance.core.jsonvalue import ABSENT, Json
from conformance.suites.replies.echoes import Dealer, Facts, Spot, builder
from conformance.suites.replies.samples import completed
from conformance.suites.replies.situations import overlaid
from conformance.suites.replies.turns import Draft, Turn

FORMAT_VERSION: Final = 1
TABLE_FILE: Final = FOLDER / "payloads.json"

_OF_A_RENAMED_EVENT = 40
_OF_ANOTHER_EVENT = 2
_FACTS: Facts = {"account": ["octo-org"], "full-name": ["octo-org/hello"], "ref": ["main"], "number": [5]}
_AROUND = {
    "repository": {"full_name": "string", "default_branch": "string", "private": "boolean", "fork": "boolean",
                   "archived": "boolean", "owner": {"login": "string"}},
    "sender": {"login": "string", "type": "enum:User|Bot"},
}  # fmt: skip


def crossed_drafts(turn: Turn) -> Iterator[Draft]:
    for event, outline in msgspec.json.decode(TABLE_FILE.read_bytes())["events"].items():
        shape, random = _shape(overlaid(_AROUND, outline)), Random(event)
        plain = completed(shape, ABSENT, fullest=True)
        build, dealer = builder(shape, plain), Dealer(random)
        actions = webhook_actions()[event] or [""]
        for number in range(_OF_A_RENAMED_EVENT if event in EVENT_TYPES else _OF_ANOTHER_EVENT):
            action = actions[number % len(actions)]
            body = build(partial(_said, dealer.mixed(_FACTS), random, action))
            if number >= len(actions):
                body = _thinned(body, random)
            headers = turn.usual.headers | {"X-GitHub-Event": event}
            yield Draft(({"action": action} if action else {}) | body, headers=headers, plain=plain)


def _said(say: Callable[[Spot], Json], random: Random, action: str, spot: Spot) -> Json:
    """What was `completed` or `closed` mostly says so itself."""
    return action if action in spot.options and random.random() < 0.8 else say(spot)


def _thinned(body: dict[str, Json], random: Random) -> dict[str, Json]:
    """An outline joins the fields of all actions, of which one payload has only some."""
    return {
        key: {name: each for name, each in held.items() if random.random() > 0.15}
        if isinstance(held, dict)
        else held
        for key, held in body.items()
        if random.random() > 0.1
    }


def _shape(outline: Json, name: str = "") -> ReplyShape:
    if isinstance(outline, dict):
        return ReplyShape("object", name, fields={key: _shape(held, key) for key, held in outline.items()})
    if isinstance(outline, list):
        return ReplyShape("array", members=(_shape(outline[0], name),))
    kind, _, values = outline.removesuffix(" null").partition(":")
    nullable = outline.endswith(" null")
    if "/" in kind:
        return ReplyShape("union", nullable=nullable, members=tuple(map(ReplyShape, kind.split("/"))))
    return ReplyShape(kind, nullable=nullable, values=tuple(filter(None, values.split("|"))))
