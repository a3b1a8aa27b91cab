"""Parses JSON strictly, reads and replaces nested values, and lists the differences between two values."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Final

import msgspec
from msgspec import Struct

Json = Any
Place = tuple[str | int, ...]
"""The keys and indexes that lead to a value inside another."""

NOT_JSON: Final = object()
ABSENT: Final = object()
"""Stands for a key that an object lacks, since None is JSON's null."""
SHOWN_CHARACTERS: Final = 200


class Difference(Struct, frozen=True):
    """One place where two values differ; both sides are short texts, ready to show."""

    where: str
    expected: str
    actual: str


def parse(text: str | bytes) -> Json:
    """The value of an RFC 8259 text, or NOT_JSON. NaN and lone surrogates are not JSON."""
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return NOT_JSON


def dump(value: Json) -> str:
    return msgspec.json.encode(value).decode()


def lookup(value: Json, dotted_path: str) -> Json:
    """Returns the value at a path of object keys, such as `head.sha`, or ABSENT."""
    for key in dotted_path.split("."):
        if not isinstance(value, dict) or key not in value:
            return ABSENT
        value = value[key]
    return value


def value_at(value: Json, place: Place) -> Json:
    for step in place:
        value = value[step]
    return value


def with_value(whole: Json, place: Place, value: Json) -> Json:
    """Returns a copy with `value` at this place. It shares all other parts, and ABSENT removes the key."""
    if not place:
        return value
    holder = copy = whole.copy()
    for step in place[:-1]:
        holder[step] = holder[step].copy()
        holder = holder[step]
    holder[place[-1]] = value
    if value is ABSENT:
        del holder[place[-1]]
    return copy


def with_values(whole: Json, values: Mapping[Place, Json]) -> Json:
    """A copy that holds each of these values at its place."""
    for place, value in values.items():
        whole = with_value(whole, place, value)
    return whole


def places_in(value: Json, place: Place = ()) -> Iterator[tuple[Place, Json]]:
    """Yields the value and everything inside it, each with its place. A container precedes its contents."""
    waiting = [(place, value)]
    while waiting:
        yield (found := waiting.pop())
        place, value = found
        if isinstance(value, dict):
            waiting += [((*place, key), value[key]) for key in reversed(value)]
        elif isinstance(value, list):
            waiting += [((*place, index), value[index]) for index in reversed(range(len(value)))]


def key_at(place: Place) -> str:
    """The name of the field that holds a value, or that holds its list."""
    for step in reversed(place):
        if isinstance(step, str):
            return step
    return ""


def as_object(value: Json) -> dict[str, Json]:
    """Returns the value if it is an object, and otherwise an empty one."""
    return value if isinstance(value, dict) else {}


def as_list(value: Json) -> list[Json]:
    """Returns the value if it is a list, and otherwise an empty one."""
    return value if isinstance(value, list) else []


def types_of(schema: Json) -> set[str]:
    """Returns the types that a JSON Schema's `type` keyword names."""
    types = as_object(schema).get("type")
    return {types} if isinstance(types, str) else {each for each in as_list(types) if isinstance(each, str)}


def show(value: Json) -> str:
    """A value as JSON, cut to a length that fits a report."""
    return _cut(_as_text(value))


def differ(where: str, expected: Json, actual: Json) -> Difference:
    """Describes one difference. Long values are cut so that the first differing character stays in view."""
    texts = [_as_text(expected), _as_text(actual)]
    shared = shared_length(*texts)
    is_hidden = shared > SHOWN_CHARACTERS - 80 and max(map(len, texts)) > SHOWN_CHARACTERS
    start = shared - 40 if is_hidden else 0
    return Difference(where, _cut(texts[0], start), _cut(texts[1], start))


def shared_length(one: Sequence[str], other: Sequence[str]) -> int:
    """Counts the leading items that two sequences have in common."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (left, right) in pairs if left != right), min(len(one), len(other)))


def _as_text(value: Json) -> str:
    if value is ABSENT:
        return "(absent)"
    return ascii(value) if isinstance(value, str) and not value.isprintable() else dump(value)


def _cut(text: str, start: int = 0) -> str:
    shown = f"…{text[start:]}" if start else text
    if len(shown) > SHOWN_CHARACTERS:
        shown = f"{shown[: SHOWN_CHARACTERS - 40]}…{shown[-20:]}"
    return text if shown == text else f"{shown} ({len(text):,} characters)"


def differences(expected: Json, actual: Json, where: str) -> Iterator[Difference]:
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key in expected | actual:
            yield from differences(expected.get(key, ABSENT), actual.get(key, ABSENT), f"{where}.{key}")
    elif isinstance(expected, list) and isinstance(actual, list):
        if len(expected) != len(actual):
            yield differ(f"{where} (length)", len(expected), len(actual))
        for index, (wanted, found) in enumerate(zip(expected, actual, strict=False)):
            yield from differences(wanted, found, f"{where}[{index}]")
    elif not _same_scalar(expected, actual):
        yield differ(where, expected, actual)


def _same_scalar(expected: Json, actual: Json) -> bool:
    if isinstance(expected, bool) != isinstance(actual, bool):
        return False
    if isinstance(expected, float) and type(actual) in (int, float) and abs(actual) < 1e308:
        # JSON parsers may round a fraction's last bit differently. Integers are exact.
        return math.isclose(expected, actual, rel_tol=1e-15)
    return bool(expected == actual)
