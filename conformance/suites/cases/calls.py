"""Checks valid calls: with the fewest params and with all, with each one left out, and with each value."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from conformance.contract.model import Field, Params, Tool
from conformance.contract.stock import stock_case
from conformance.core.cases import Case
from conformance.core.jsonvalue import Json
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.pairs import covering_calls, options_of
from conformance.suites.cases.slots import Slot, slots_of

# These are the only checks of params whose calls get GitHub's replies in full.
_case = partial(stock_case, full_replies=True)


def call_checks(tool: Tool) -> Iterator[Check]:
    optional = [name for name in tool.maximal if not tool.fields[name].required]
    for label, params in _whole_calls(tool, optional):
        id = f"calls/{tool.name}/{label}"
        yield CaseCheck(id, tool.name, partial(_case, id, tool, params))
    for slot in slots_of(tool):
        for label, value in _values(slot):
            id = f"calls/{tool.name}/{slot.name}/{label}"
            yield CaseCheck(id, tool.name, partial(_case, id, tool, slot.place(value), slot.valid))
    if len(optional) > 1 and any(field.type in ("enum", "boolean") for field in tool.fields.values()):
        yield CaseCheck(f"calls/{tool.name}/each-choice-among-all-fields", tool.name, lambda: _choices(tool))
    if len(optional) > 1:
        yield CaseCheck(f"calls/{tool.name}/every-pair", tool.name, lambda: _pairs(tool, optional))
    if len(options_of(tool)) > 1:
        id = f"calls/{tool.name}/every-two-choices"
        yield CaseCheck(id, tool.name, lambda: (_case(id, tool, params) for params in covering_calls(tool)))


def _required(tool: Tool) -> Params:
    return {name: value for name, value in tool.maximal.items() if tool.fields[name].required}


def _whole_calls(tool: Tool, optional: list[str]) -> Iterator[tuple[str, Params]]:
    yield "smallest", tool.smallest
    if len(texts := [name for name in tool.maximal if _takes_any_word(tool.fields[name])]) > 1:
        objects = [(name, field) for name, field in tool.fields.items() if field.type == "object"]
        equal_objects = {
            name: objects[0][1].sample for name, field in objects if field.fields == objects[0][1].fields
        }
        yield "equal-values", tool.maximal | dict.fromkeys(texts, "same") | equal_objects
    if not optional:
        return
    yield "fullest", tool.maximal
    yield "all-null", dict.fromkeys(optional) | tool.smallest
    if switches := [name for name in optional if tool.fields[name].type == "boolean"]:
        yield "all-false", tool.maximal | dict.fromkeys(switches, False)
    for name in optional:
        yield f"{name}/left-out", {key: value for key, value in tool.maximal.items() if key != name}
        if tool.needs_one_of:
            # Each field must count as something to send, or not, whatever it holds.
            yield f"{name}/alone", _required(tool) | {name: tool.maximal[name]}
            yield f"{name}/null-alone", _required(tool) | {name: None}
            if (empty := _EMPTY.get(tool.fields[name].type)) is not None:
                yield f"{name}/empty-alone", _required(tool) | {name: empty}


def _takes_any_word(field: Field) -> bool:
    return field.type == "string" and field.form in (None, "name") and field.rule != "search"


def _choices(tool: Tool) -> Iterator[Case]:
    for name, field in tool.fields.items():
        for value in (False,) if field.type == "boolean" else field.values:
            yield _case(f"calls/{tool.name}/{name}/among-all-fields", tool, tool.maximal | {name: value})


_EMPTY: dict[str, Json] = {"string": "", "names": [], "boolean": False, "integer": 0}


# A guest that parses a time and prints it again changes one of these.
_DATE_TIMES = {
    "utc": "2026-01-02T03:04:05Z",
    "milliseconds": "2026-01-02T03:04:05.120Z",
    "zero-fraction": "2026-01-02T03:04:05.000Z",
    "microseconds-and-zero-offset": "2024-02-29T23:59:59.123456+00:00",
    "west-before-1970": "1969-12-31T00:00:00-09:30",
}


def _values(slot: Slot) -> Iterator[tuple[str, Json]]:
    field = slot.field
    if field.type == "enum":
        yield from ((value, value) for value in field.values)
    elif field.type == "boolean":
        yield from (("true", True), ("false", False))
    elif not field.required:
        yield "given", field.sample
    if field.form == "date-time":
        yield from _DATE_TIMES.items()
    if field.type == "objects":
        yield "required-fields-only", [_required_part(field, item) for item in field.sample]
        yield "repeated-and-reversed", [*field.sample[::-1], *field.sample][: field.max]
    if field.type == "names":
        yield "unsorted-and-repeated", ["b", "A", "a", "b"]
    if field.type == "integer" and field.default is not None:
        yield "default", field.default
    if slot.is_key and not field.required:
        yield "null", None


def _required_part(field: Field, item: Params) -> Params:
    return {key: value for key, value in item.items() if field.fields[key].required}


def _pairs(tool: Tool, optional: list[str]) -> Iterator[Case]:
    for first, second in combinations(optional, 2):
        params = tool.smallest | {first: tool.maximal[first], second: tool.maximal[second]}
        yield _case(f"calls/{tool.name}/{first}+{second}", tool, params)
