"""Puts one bad item or character early, midway or last in a value, since a guest may read only a part."""

from collections.abc import Callable, Iterator
from functools import partial

from conformance.contract import Field, Tool
from conformance.contract.model import MAX_TEXT
from conformance.contract.rules import MAX_NAME
from conformance.contract.stock import stock_case
from conformance.core.cases import Case
from conformance.core.jsonvalue import Json
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.slots import Slot, items_of, slots_of

_TO_ENCODE = "&%é+"
_DEPTHS = (8, 10, 16, 32, 64, 100, 256, 1000)


def position_checks(tool: Tool) -> Iterator[Check]:
    for slot in slots_of(tool):
        is_list = slot.field.type in ("names", "objects", "comments")
        if is_list or (slot.field.type == "string" and not slot.in_first_item):
            id = f"positions/{tool.name}/{slot.name}"
            yield CaseCheck(id, tool.name, partial(_cases, id, slot, _lists if is_list else _texts))


def _cases(id: str, slot: Slot, values: Callable[[Slot], Iterator[Json]]) -> Iterator[Case]:
    return (stock_case(id, slot.tool, slot.place(value), slot.valid) for value in values(slot))


def _texts(slot: Slot) -> Iterator[str]:
    longest = slot.field.max or (MAX_NAME if slot.field.form == "milestone" else MAX_TEXT)
    letter = slot.rule.filler
    pieces = slot.rule.bad_pieces
    # The piece at index 0 is valid but needs encoding. The others break the rule.
    for number, piece in enumerate((_TO_ENCODE, *pieces)):
        room = max(longest - len(piece.encode()) - 1, 1)
        # Most tools have `owner` and `repo`, so these get fewer pieces.
        if number < 2 or slot.field.form != "name":
            yield letter * min(room // 2, 300) + piece + letter * min(room - room // 2, 300)
        if number < 3 or slot.field.form != "name":
            yield letter * room + piece + letter
    if slot.rule.guards_slashes:
        yield from _deep_paths(longest)


def _deep_paths(longest: int) -> Iterator[str]:
    """Yields paths that have a bad or encodable segment after many good ones."""
    deepest = (longest - len("../b")) // 2
    for depth in (*(depth for depth in _DEPTHS if depth < deepest), deepest):
        yield from ("a/" * depth + end for end in ("../b", "./b", "/b", "..", "b #é", "b%"))
    yield "a/" * 8 + "../" * 12 + "user"


def _lists(slot: Slot) -> Iterator[list[Json]]:
    field, most = slot.field, slot.field.max or 1
    items = items_of(field, most)
    for odd in _odd_items(field):
        for place in dict.fromkeys((0, min(10, most - 1), most // 2, most - 1)):
            yield [*items[:place], odd, *items[place + 1 : most if place != 10 else 11]]


def _odd_items(field: Field) -> list[Json]:
    if field.type == "names":
        return ["", "x" * (MAX_NAME + 1), 7, None, f" A{_TO_ENCODE} "]
    first, last = field.example[0], field.example[-1]
    if field.type == "objects":
        odd_values: list[Json] = [None, "", "../x", {}]
        return [*(first | {key: odd} for key in field.fields for odd in odd_values), last, "a"]
    changes: list[dict[str, Json]] = [
        {"path": "../x"}, {"path": "a//b"}, {"path": None}, {"body": ""}, {"body": "x" * (MAX_TEXT + 1)},
        {"position": "1"}, {"position": None}, {"line": 1, "side": "LEFT"},
    ]  # fmt: skip
    return [*(first | change for change in changes), last | {"side": "left"}, last, "a"]
