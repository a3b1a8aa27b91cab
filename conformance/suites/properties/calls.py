"""Strategies for the params of a call. Each example is a few related calls."""

from collections.abc import Callable
from typing import NamedTuple

from conformance.contract.model import Params, Tool
from conformance.core.jsonvalue import ABSENT, Json
from conformance.core.trial import Call
from conformance.suites.cases.slots import Slot, slots_of
from conformance.suites.properties import strategies as st
from conformance.suites.properties.mutators import Mutator, mutators_for
from conformance.suites.properties.text import any_text, hostile_text, json_values
from conformance.suites.properties.valid import valid_in, valid_params

Calls = st.Strategy[list[Call]]

BROAD_WEIGHT = 8
"""The factor by which a property gets more examples if it alone covers a section of the contract."""


class Property(NamedTuple):
    """One random test of a tool."""

    name: str
    rule: str
    """`fuzz` divides its inputs among the rules, and counts them by rule."""
    requirements: tuple[str, ...]
    strategy: Callable[[Tool], Calls]
    weight: int = 1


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
