"""Generates probes: params on both sides of each limit in a tool's input schema, valid or not."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from conformance.contract.model import MAX_TEXT, Field, Params, Tool
from conformance.contract.rules import MAX_NAME
from conformance.core.jsonvalue import Json
from conformance.suites.cases.values import ENUM_WORDS, UNKNOWN_FIELDS

_EACH_TYPE: tuple[Json, ...] = (
    None,
    True,
    False,
    1,
    1.5,
    "1",
    "true",
    [],
    ["a"],
    [1],
    {},
    {"a": "b"},
    {"a": 1},
)
_PLAIN_VALUES: tuple[Json, ...] = ("a", 1, True, ["a"], {})
# These try each character and length that a pattern may test. `nonea` and `anone` catch an unanchored `none`.
_TEXTS = (
    *("a", "A", "0", "é", "😀", "a-b_c.d", ".a", "a.", "..", "a..b", "a/b", "a/b/c", "none", "*", "**"),
    *("-1", "1a", "a1", "nonea", "anone", "a" * 40, "A" * 40, "g" * 40, "0123456789" * 4, "a" * 39, "a" * 41),
    *(text for mark in " \t\n\r\u00a0\u2003/?#%&+:@" for text in (f"a{mark}b", f"{mark}a", f"a{mark}")),
)
_LINE_RANGE = {"line": 9, "side": "RIGHT", "start_line": 7, "start_side": "RIGHT"}
"""The location of a review comment on a range of lines."""


def probes(tool: Tool) -> Iterator[Json]:
    yield from _EACH_TYPE
    yield from _objects(tool.fields, tool.smallest)
    yield from _omissions(tool.maximal)
    required = {name: value for name, value in tool.smallest.items() if name not in tool.needs_one_of}
    yield from (required | {name: field.sample} for name, field in tool.fields.items())
    excluded = {name: field for name, field in tool.fields.items() if name not in tool.maximal}
    yield from _objects(excluded, dict.fromkeys(excluded, "a")) if excluded else ()
    yield from tool.logic.params_at_its_limits(tool)


def brief_probes(tool: Tool) -> Iterator[Params]:
    """Yields fewer probes: both sides of each limit, but few odd characters and no other tool's fields."""
    yield from _objects(tool.fields, tool.smallest, brief=True)
    yield tool.maximal


def extra_field_probes(tool: Tool, declared: Iterable[tuple[str, Json]]) -> Iterator[Params]:
    """Adds each `declared` property, which the contract lacks, to valid params: at the top and inside each
    object.
    """
    for name, schema in declared:
        for value in (*_values_named_by(schema), *_PLAIN_VALUES):
            yield tool.smallest | {name: value}
            for outer, field in tool.fields.items():
                if field.type == "object":
                    yield tool.smallest | {outer: field.sample | {name: value}}
                elif field.type in ("objects", "comments"):
                    yield tool.smallest | {outer: [field.sample[0] | {name: value}]}


def _values_named_by(schema: Json) -> Iterator[Json]:
    if isinstance(schema, dict):
        yield from (schema[key] for key in ("const", "default", "minimum") if key in schema)
        for key in ("enum", "examples"):
            yield from schema[key][:1] if isinstance(schema.get(key), list) else ()


def _objects(fields: dict[str, Field], valid: Params, brief: bool = False) -> Iterator[Params]:
    """Yields `valid`, and objects that differ from it in one field."""
    yield from _omissions(valid)
    # A call names its tool in the context, so a schema must reject an `action` param.
    extras = ({} if brief else UNKNOWN_FIELDS) | {"unknown": "a", "action": "get_repo"}
    yield from (valid | {name: value} for name, value in extras.items() if name not in fields)
    yield from (valid | {name: value} for name, field in fields.items() for value in _values(field, brief))


def _omissions(valid: Params) -> Iterator[Params]:
    yield valid
    yield from ({key: value for key, value in valid.items() if key != name} for name in valid)


def _values(field: Field, brief: bool) -> Iterator[Json]:
    yield from (None, True, 1.5, "1", []) if brief else _EACH_TYPE
    match field.type:
        case "string":
            yield from ("a/b", "a..b", "a b") if brief else _TEXTS
            yield from _lengths(field)
            yield from (field.sample, f"{field.sample}!", f"!{field.sample}") if field.pattern else ()
        case "integer":
            yield from (-1, *_around(field.min, field.max or field.integers[-1]), 2**31, 2**53)
            yield from (field.min - 1, field.min) if field.min < 0 else ()
        case "number":
            yield from (field.min - 0.5, field.min, field.max or 2**32, (field.max or 2**32) + 0.5)
        case "objects":
            yield from (field.sample[:1] * size for size in _around(field.min, field.max or 0))
            yield from ([item, *field.sample[1:]] for item in _objects(field.fields, field.sample[0], brief))
        case "enum":
            yield from (
                *field.values,
                *(() if brief else ENUM_WORDS),
                "",
                "unknown",
                *(value.swapcase() for value in field.values),
            )
        case "names":
            yield from (
                [f"name{index}" for index in range(size)] for size in _around(field.min, field.max or 0)
            )
            yield from (["a" * size] for size in _around(1, MAX_NAME))
            yield from (["a", "a"], ["a", ""], ["a", 1], ["a", None], ["a b/é"])
        case "object":
            yield from _objects(field.fields, field.sample, brief)
        case "comments":
            yield from _comments(field, brief)
        case "any":
            yield {"a": [1, {"b": None}], "c": True}


def _around(least: int, most: int) -> list[int]:
    return [size for size in (least - 1, least, most, most + 1) if size >= 0]


def _lengths(field: Field) -> Iterator[str]:
    if field.form == "milestone":
        return ("1" * size for size in _around(1, MAX_NAME))
    return ("a" * size for size in _around(field.min, field.max or MAX_TEXT))


def _comments(field: Field, brief: bool) -> Iterator[list[Params]]:
    text = {"path": "a", "body": "b"}
    on_position, places = text | {"position": 3}, _LINE_RANGE | {"position": 3}
    yield from ([on_position] * size for size in _around(field.min, field.max or 0))
    yield [on_position, text | {"position": 0}]
    for valid in (on_position, text | _LINE_RANGE):
        own = {name: field.fields[name] for name in valid}
        yield from ([comment] for comment in _objects(own, valid, brief))
    for size in range(len(places) + 1):
        yield from ([text | dict(place)] for place in combinations(places.items(), size))
