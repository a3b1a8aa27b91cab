"""Checks both sides of each limit that the schema, a rule or an integer type sets."""

from collections.abc import Iterator

from conformance.contract.model import MAX_TEXT, Params, Tool
from conformance.contract.rules import MAX_NAME
from conformance.contract.stock import stock_case
from conformance.core.jsonvalue import Json
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.slots import Slot, items_of, slots_of


def limit_checks(tool: Tool) -> Iterator[Check]:
    for slot in slots_of(tool):
        for label, value in dict(_values(slot)).items():
            yield slot.check("limits", label, value)
    if len(tool.fields) > 1:
        id = f"limits/{tool.name}/all-at-their-limits"
        yield CaseCheck(id, tool.name, lambda: stock_case(id, tool, _largest(tool)))


def _largest(tool: Tool) -> Params:
    """Puts every param at its limit at once. That is valid, since no limit holds for a call as a whole."""
    params = dict(tool.maximal)
    for name, field in tool.fields.items():
        if (
            field.type == "string"
            and field.rule in ("text", "segment", "ref")
            and field.form in (None, "name")
            and not field.pattern
        ):
            params[name] = field.sample.ljust(field.max or MAX_TEXT, "x")
        elif field.type == "names":
            params[name] = [str(index).ljust(MAX_NAME, "x") for index in range(field.max or 0)]
        elif field.type == "objects":
            params[name] = items_of(field, field.max or 0)
        elif field.type == "comments":
            params[name] = [field.example[0] | {"body": "x" * 11_000}] * (field.max or 0)
    return params


def _values(slot: Slot) -> Iterator[tuple[str, Json]]:
    field = slot.field
    match field.type:
        case "string":
            yield from _strings(slot)
        case "integer":
            yield from ((str(number), number) for number in _integers(slot))
        case "number":
            most = field.max or 2**32
            numbers = (
                field.min - 0.5,
                field.min,
                field.min + 0.1,
                field.min + 1e-7,
                most - 0.25,
                most,
                most + 0.5,
            )
            yield from ((str(number), number) for number in numbers)
        case "names" | "objects" | "comments":
            for count in (0, 1, field.max or 0, (field.max or 0) + 1):
                yield f"{count}-items", items_of(field, count)
            if field.type != "objects":
                good = field.example[0]
                empty = "" if field.type == "names" else good | {"body": ""}
                yield "empty-sixth-of-seven", [*[good] * 5, empty, good]
        case "any" if field.rule == "inputs":
            yield from _inputs()


def _integers(slot: Slot) -> list[int]:
    field = slot.field
    bottom, top = field.integers.start, field.integers.stop
    numbers = [bottom - 1, bottom, -1, 0, 1, field.min - 1, field.min, top - 1, top]
    if field.max is not None:
        return [*numbers, field.max, field.max + 1]
    # These exceed the limits of other fields, or overflow a signed type, a narrower one or a double.
    return [*numbers, 11, 101, 2**31, *([2**32, 2**53 + 1, 2**63] if field.bits == 64 else [])]


def _strings(slot: Slot) -> Iterator[tuple[str, str]]:
    field = slot.field
    letter = slot.rule.filler
    longest = field.max or MAX_TEXT
    yield "empty", ""
    if slot.kind == "search_repository":
        yield from {"shortest": "a/b", "longest": f"{'a' * 100}/{'b' * 100}"}.items()
        return
    if slot.kind == "search_query":
        return  # Its limit is that of the joined query, which issue_search.py checks.
    lengths = {1, max(field.min - 1, 1), field.min or 1, longest, longest + 1}
    if field.form in ("sha", "milestone"):
        lengths |= {39, 41} if field.form == "sha" else {100}
    under_text_rule = field.also_text or slot.rule.limits_text
    if under_text_rule:
        lengths |= {MAX_TEXT, MAX_TEXT + 1}
    for length in sorted(lengths):
        yield f"{length}-characters", letter * length
    if field.form not in (None, "name", "unbounded"):
        return
    # A character outside the BMP counts as 1 for a correct guest, but has 2 UTF-16 units and 4 UTF-8 bytes.
    if slot.kind in ("search_part", "search_person"):
        yield from {"100-bytes": "é" * 50, "101-bytes": "é" * 50 + "x"}.items()
    elif longest < MAX_TEXT:
        yield f"{longest}-astral-characters", "😀" * longest
    else:
        yield f"{MAX_TEXT}-bytes", "😀" * (MAX_TEXT // 4)
    if under_text_rule and slot.kind not in ("name", "label"):
        yield f"{MAX_TEXT + 1}-bytes", "😀" * (MAX_TEXT // 4) + "x"


def _inputs() -> Iterator[tuple[str, Json]]:
    """Yields workflow inputs around their size limit, which counts compact JSON with no needless escapes."""
    room = MAX_TEXT - len('{"a":"","b":[1,2]}')
    for label, text in {
        f"{MAX_TEXT}-characters": "x" * room,
        f"{MAX_TEXT + 1}-characters": "x" * (room + 1),
        f"{MAX_TEXT}-bytes": "é" * (room // 2),
        f"{MAX_TEXT + 1}-bytes": "é" * (room // 2) + "x",
        "full-of-markup": "<" * room,
        "full-of-slashes": "/" * room,
        "full-of-line-separators": "\u2028\u2029" * (room // 6),
        "full-of-astral-characters": "😀" * (room // 4),
        "full-of-deletes": "\x7f" * room,
        "full-of-line-feeds": "\n" * (room // 2),
        "full-of-backspaces": "\b\f" * (room // 4),
        "over-with-controls": "\x01" * (room // 6 + 1),
        "over-once-escaped": '"' * (room // 2 + 1),
    }.items():
        yield label, {"a": text, "b": [1, 2]}
    yield "empty", {}
