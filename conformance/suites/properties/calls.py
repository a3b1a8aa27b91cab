"""Strategies for the params of a call. Each example is a few related calls."""

from functools import reduce

from conformance.contract.characters import WHITESPACE
from conformance.contract.model import Params, Tool
from conformance.contract.webhooks import EVENT_TYPES
from conformance.core.jsonvalue import ABSENT, Json
from conformance.core.trial import Call
from conformance.suites.cases.slots import Slot, slots_of
from conformance.suites.cases.webhooks import SOURCES, merged, nest
from conformance.suites.properties import strategies as st
from conformance.suites.properties.mutators import Mutator, mutators_for
from conformance.suites.properties.text import any_text, hostile_text, json_values, with_one_value_replaced
from conformance.suites.properties.valid import valid_in, valid_params

Calls = st.Strategy[list[Call]]

_WEBHOOK_PATHS = [
    "action", "issue.pull_request", *(path for paths in SOURCES.values() for path in paths),
    *SOURCES, "event", "event_type", "delivery_id",
]  # fmt: skip
"""The places in a webhook's body that the contract reads, or that a guest may confuse with those."""


def _calls_with(tool: Tool, *params: Params) -> list[Call]:
    return [Call(tool.name, each, plain=Call(tool.name, tool.smallest)) for each in params]


def slot_calls(slot: Slot) -> Calls:
    """Puts into one slot a valid value, the same value made invalid in one way, and anything at all."""
    tool = slot.tool

    def calls(drawn: tuple[Json, Mutator, Json, bool]) -> list[Call]:
        valid, mutate, anything, with_all_params = drawn
        base = tool.maximal if with_all_params else tool.smallest
        return _calls_with(tool, *(slot.place(value, base) for value in (valid, mutate(valid), anything)))

    anything = hostile_text if slot.field.type == "string" else json_values(depth=1)
    return st.tuples(valid_in(slot), mutators_for(slot), anything, st.booleans()).map(calls)


def whole_calls(tool: Tool) -> Calls:
    """Makes a valid call with any of its fields, and then sets one key to anything or leaves it out."""
    keys = st.sampled_from([*tool.fields, *tool.aliases, "action"]) | any_text
    slots = [slot for slot in slots_of(tool) if slot.is_key and slot.is_nested]

    def calls(drawn: tuple[Params, str | Slot, Json]) -> list[Call]:
        params, place, value = drawn
        changed = place.place(value, params) if isinstance(place, Slot) else params | {place: value}
        return _calls_with(tool, params, {key: held for key, held in changed.items() if held is not ABSENT})

    places = keys | st.sampled_from(slots) if slots else keys
    values = st.sampled_from([None, ABSENT]) | json_values(depth=1)
    return st.tuples(valid_params(tool), places, values).map(calls)


def webhook_calls(tool: Tool) -> Calls:
    """Sends a webhook, and then the same one with a value in its body replaced by anything."""
    # Every fifth whitespace character is enough here, since fixed checks try them all.
    padded = st.tuples(st.sampled_from(list(EVENT_TYPES)), st.sampled_from(["", *WHITESPACE[::5]]))
    event = _header("X-GitHub-Event", st.just("issue_comment") | padded.map("".join) | any_text)
    delivery = st.just(dict[str, str]()) | _header("X-GitHub-Delivery", any_text)
    # The first two paths decide the event's type, so they are drawn more often.
    paths = st.sampled_from(_WEBHOOK_PATHS[:2]) | st.sampled_from(_WEBHOOK_PATHS)
    bodies = st.lists(st.builds(nest, paths, json_values(depth=1)), max_size=10)

    def calls(drawn: tuple[dict[str, str], dict[str, str], list[Json], bytes, Json]) -> list[Call]:
        event, delivery, parts, selectors, other = drawn
        body = reduce(merged, parts, dict[str, Json]())
        pair = body, with_one_value_replaced(body, selectors, other)
        return [
            Call(tool.name, {"webhook": {"headers": event | delivery, "body_json": each}}) for each in pair
        ]

    return st.tuples(event, delivery, bodies, st.binary(max_size=3), json_values(depth=1)).map(calls)


def _header(name: str, values: st.Strategy[str]) -> st.Strategy[dict[str, str]]:
    names = st.sampled_from([name, name.lower(), name.upper()])
    return st.tuples(names, values).map(lambda pair: dict([pair]))
