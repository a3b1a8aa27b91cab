"""Replies as GitHub really sends them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from conformance.contract import Tool
from conformance.engine.checks import Check
from conformance.suites.replies import (
    crossed,
    deliveries,
    headers,
    lists,
    payloads,
    situations,
    texts,
    variants,
)
from conformance.suites.replies.narrowing import NarrowingCheck
from conformance.suites.replies.sizes import NearTheCapCheck
from conformance.suites.replies.turns import Draft, Turn

_Drafts = Callable[[Turn], Iterable[Draft]]

_OF_JSON: dict[str, _Drafts] = {
    "described": variants.drafts,
    "lists": lists.drafts,
    "crossed": crossed.drafts,
}
_OF_ANY_REPLY: dict[str, _Drafts] = {
    "situations": situations.drafts,
    "text": texts.drafts,
    "token-like-text": texts.token_like_drafts,
    "headers": headers.success_drafts,
}
_OF_DELIVERIES: dict[str, _Drafts] = {
    "described": variants.drafts,
    "lists": lists.drafts,
    "situations": situations.own_drafts,
    "crossed": payloads.crossed_drafts,
    "text": texts.written_drafts,
    "token-like-text": texts.token_like_drafts,
}


def reply_checks(tool: Tool) -> Iterator[Check]:
    def check(area: str, label: str, turn: Turn, drafts: _Drafts) -> Check:
        return NarrowingCheck(f"{area}/{tool.name}/{label}{turn.suffix}", turn, partial(drafts, turn))

    if not tool.steps:
        delivery = deliveries.Delivery(tool, "")
        for label, drafts in (_OF_DELIVERIES | {"every-action": deliveries.action_drafts}).items():
            yield check("webhooks", f"payloads/{label}", delivery, drafts)
    if tool.access == "local":
        return
    for turn in (Turn(tool, stage.suffix) for stage in tool.stages):
        for label, drafts in (({} if turn.stage.step.is_text else _OF_JSON) | _OF_ANY_REPLY).items():
            yield check("replies", label, turn, drafts)
        yield check("failures", "real-errors", turn, headers.error_drafts)
    yield NearTheCapCheck(tool)
