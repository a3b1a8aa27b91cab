"""Strategies for the answers to a call: any status and body, listings to compact, and feeds of issues."""

from functools import cache

from conformance.contract.compaction import KeptFields
from conformance.contract.model import Tool
from conformance.contract.steps import ReplyPoint
from conformance.core.jsonvalue import Json, dump, with_value
from conformance.core.messages import KINDS, STATUSES_WITHOUT_BODY, HostFailure, Reply
from conformance.core.shape import VariantSet
from conformance.core.trial import Call, ScriptedReply
from conformance.suites.properties import strategies as st
from conformance.suites.properties.calls import Calls
from conformance.suites.properties.text import (
    any_text,
    json_values,
    objects,
    scalars,
    with_one_value_replaced,
)
from conformance.suites.replies.samples import ReplySamples, samples_at
from conformance.suites.replies.tables import words

_MEANINGFUL_KEYS = ("message", "errors", "object", "sha", "items", "pull_request", "data", "status")
_HOST_CODES = (None, "github_api_timeout", "github_api_redirect_denied", "proxy_unreachable")


def _call_with_answer(tool: Tool, point: ReplyPoint, answer: ScriptedReply | HostFailure) -> Call:
    plain = Call(tool.name, tool.smallest | point.params)
    return Call(tool.name, plain.params, (*point.before, answer, *point.after), plain)


def _reply(status: int, body: bytes) -> ScriptedReply:
    return ScriptedReply.of(
        Reply(status, b"" if status in STATUSES_WITHOUT_BODY else body, provenance="generated")
    )


def _encoded(value: Json) -> bytes:
    return dump(value).encode()


@cache
def _answers() -> st.Strategy[ScriptedReply | HostFailure]:
    keys = st.sampled_from(_MEANINGFUL_KEYS)
    values = json_values(keys, depth=1) | st.sampled_from(["Validation Failed", "validation FAILED"])
    whole = (objects(keys, values) | values).map(_encoded)
    cut_short = st.tuples(whole, st.integers(0, 30)).map(lambda drawn: drawn[0][: drawn[1]])
    statuses = st.sampled_from([200, 200, 201, 401, 422]) | st.integers(200, 599)
    replies = st.tuples(statuses, whole | cut_short).map(lambda drawn: _reply(*drawn))
    failures = st.builds(
        HostFailure, st.sampled_from(KINDS), st.sampled_from(_HOST_CODES), st.just(None) | any_text
    )
    return st.one_of(replies, replies, replies, failures)


def described_bodies(samples: ReplySamples) -> st.Strategy[Json]:
    """Generates bodies that the shape allows: the maximal one, with some variants and one random text."""
    shape, maximal = samples.shape, samples.maximal
    variants = list(shape.variants(maximal, words))
    free = [place for place, scalar in shape.scalars_in(maximal) if scalar.kind == "string"]

    def body(drawn: tuple[list[int], int, str]) -> Json:
        chosen, place, text = drawn
        plain = with_value(maximal, free[place % len(free)], text) if free else maximal
        return VariantSet(variants[number % len(variants)] for number in chosen if variants).applied_to(plain)

    numbers = st.integers(0, max(len(variants), len(free), 1) - 1)
    return st.tuples(st.lists(numbers, max_size=24), numbers, any_text).map(body)


def described_calls(tool: Tool) -> Calls:
    """Gives each request of a call a reply that GitHub's description allows."""
    points = [samples_at(point) for point in tool.reply_points]

    def calls(bodies: tuple[Json, ...]) -> list[Call]:
        return [
            samples.call(body, provenance="generated") for samples, body in zip(points, bodies, strict=True)
        ]

    return st.tuples(*map(described_bodies, points)).map(calls)


def any_answer_calls(tool: Tool) -> Calls:
    """Gives each request of a call any answer at all."""
    return _answers().map(
        lambda answer: [_call_with_answer(tool, point, answer) for point in tool.reply_points]
    )


def _shaped(kept: KeptFields) -> st.Strategy[Json]:
    entries = [st.tuples(st.just(key), _shaped(inner)) for key, inner in kept.nested.items()]
    plain = st.tuples(st.sampled_from([*kept.plain, "id", "body"]), json_values(depth=1))
    holder = st.lists(plain | st.one_of(*entries) if entries else plain, max_size=6).map(dict)
    if kept.holder == "list":
        return st.lists(holder, max_size=3)
    return holder | st.just(None) if kept.holder == "object or null" else holder


def listing_calls(tool: Tool) -> Calls:
    """Serves a listing of the right shape, and then the same one with a value replaced by anything."""
    assert tool.compaction
    whole, item, items_key = tool.compaction
    bodies = _shaped(item)
    if items_key:
        bodies = st.fixed_dictionaries({items_key: bodies}, optional=dict.fromkeys(whole.plain, scalars))

    def calls(drawn: tuple[Json, bytes, Json]) -> list[Call]:
        pair = drawn[0], with_one_value_replaced(*drawn)
        return [_call_with_answer(tool, tool.main_reply_point, _reply(200, _encoded(body))) for body in pair]

    return st.tuples(bodies, st.binary(max_size=5), json_values(depth=1)).map(calls)
