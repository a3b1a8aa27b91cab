"""Values that fit a shape, and ways to change one place in them. No value is ever changed in place."""

from collections.abc import Callable, Iterator

from conformance.contract.compaction import Place
from conformance.contract.reply_shapes import ReplyShape
from conformance.core.jsonvalue import ABSENT, Json

_SAMPLES: dict[str, Json] = {
    "boolean": False, "integer": 7, "int64": 7, "bounded-integer": 2, "number": 1.5,
    "date-time": "2026-03-13T11:05:47Z", "email": "quill@example.com", "bounded-string": "4f1c9a7b" * 5,
}  # fmt: skip


def branch_for(shape: ReplyShape, value: Json) -> ReplyShape:
    """The branch of a union that a value belongs to, though the value may lack fields."""

    def suits(branch: ReplyShape) -> bool:
        tags = ((key, field) for key, field in branch.fields.items() if len(field.values) == 1)
        return branch.has_type_of(value) and all(field.allows(value.get(key)) for key, field in tags)

    return next(filter(suits, shape.members), shape.members[0]) if shape.kind == "union" else shape


def completed(shape: ReplyShape, sample: Json, key: str = "", *, fullest: bool = False) -> Json:
    """`sample` as far as it fits, and all that it lacks. The fullest has every field, and one item a list."""
    shape = branch_for(shape, sample)
    if sample is None and shape.nullable and not fullest:
        return None
    fits = shape.has_type_of(sample)
    if shape.kind == "object":
        given = sample if fits else {}
        return {
            name: completed(field, given.get(name, ABSENT), name, fullest=fullest)
            for name, field in shape.fields.items()
            if fullest or name in given or not field.optional
        }
    if shape.kind == "array":
        items = sample if fits else []
        items = (items[:1] or [ABSENT]) if fullest else items
        return [completed(shape.members[0], item, key, fullest=fullest) for item in items]
    if shape.kind == "enum":
        return sample if sample in shape.values else shape.values[0]
    if fits:
        return sample
    is_url = shape.kind == "uri" or key.endswith("url")
    return _SAMPLES.get(shape.kind, f"https://github.com/{key}" if is_url else f"the {key}")


def scalars_in(shape: ReplyShape, value: Json, place: Place = ()) -> Iterator[tuple[Place, ReplyShape]]:
    shape = branch_for(shape, value)
    if isinstance(value, dict):
        for key in filter(shape.fields.__contains__, value):
            yield from scalars_in(shape.fields[key], value[key], (*place, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from scalars_in(shape.members[0], item, (*place, index))
    elif value is not None:
        yield place, shape


def key_at(place: Place) -> str:
    """The name of the field that holds a value, or its list."""
    return next((step for step in reversed(place) if isinstance(step, str)), "")


def value_at(value: Json, place: Place) -> Json:
    for step in place:
        value = value[step]
    return value


def with_value(whole: Json, place: Place, value: Json) -> Json:
    """ABSENT takes the key away."""
    if not place:
        return value
    copy = whole.copy()
    copy[place[0]] = with_value(whole[place[0]], place[1:], value) if place[1:] else value
    if copy[place[0]] is ABSENT:
        del copy[place[0]]
    return copy


def with_each(whole: Json, places: dict[Place, Json], change: Callable[[Json, Json], Json]) -> Json:
    """`change` gets the value at each place, and what `places` holds for it."""
    for place, held in places.items():
        whole = with_value(whole, place, change(value_at(whole, place), held))
    return whole
