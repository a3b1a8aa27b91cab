"""Generated params. The contract's model says what must come of each."""

from hypothesis import strategies as st

from conformance.contract.model import Params, Tool
from conformance.contract.predict import predict
from conformance.core.cases import Case
from conformance.core.jsonvalue import ABSENT, Json
from conformance.suites.cases.slots import Slot, slots_of
from conformance.suites.properties.spoilers import Spoiler, spoilers_in
from conformance.suites.properties.text import any_text, hostile_text, json_values
from conformance.suites.properties.valid import valid_in, valid_params

Trials = st.SearchStrategy[list[Case]]


def cases_of(id: str, tool: Tool, *calls: Params) -> list[Case]:
    return [predict(id, tool, params, tool.brief_replies) for params in calls]


def slot_trials(id: str, slot: Slot) -> Trials:
    """A valid value, the same value spoiled in one way, and anything at all."""
    tool = slot.tool

    def trial(drawn: tuple[Json, Spoiler, Json, bool]) -> list[Case]:
        valid, spoil, anything, among_all = drawn
        base = tool.fullest if among_all else tool.smallest
        return cases_of(id, tool, *(slot.place(value, base) for value in (valid, spoil(valid), anything)))

    anything = hostile_text if slot.field.type == "string" else json_values(depth=1)
    return st.tuples(valid_in(slot), spoilers_in(slot), anything, st.booleans()).map(trial)


def whole_call_trials(id: str, tool: Tool) -> Trials:
    """A valid call with any of its fields, and the same call with one key set to anything or left out."""
    keys = [*tool.fields, *tool.aliases, "action"]
    places = st.sampled_from(keys) | any_text
    slots = [slot for slot in slots_of(tool) if slot.is_key and "." in slot.name]

    def trial(drawn: tuple[Params, str | Slot, Json]) -> list[Case]:
        params, place, value = drawn
        changed = place.place(value, params) if isinstance(place, Slot) else params | {place: value}
        return cases_of(id, tool, params, {key: held for key, held in changed.items() if held is not ABSENT})

    values = st.sampled_from([None, ABSENT]) | json_values(depth=1)
    return st.tuples(valid_params(tool), places | st.sampled_from(slots) if slots else places, values).map(
        trial
    )
