"""Defines a shape: a simplified schema, from which example values and variations of them are made."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from conformance.core.jsonvalue import ABSENT, Json, Place, key_at, with_value

_JSON_TYPES = {
    "object": "object", "array": "array", "boolean": "boolean", "number": "number",
    "integer": "integer", "int64": "integer", "bounded-integer": "integer",
}  # fmt: skip
"""Every other kind is a string."""
_PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,), "array": (list,), "boolean": (bool,), "number": (float, int), "integer": (int,),
    "string": (str,),
}  # fmt: skip
_EXAMPLES: dict[str, Json] = {
    "boolean": False, "integer": 7, "int64": 7, "bounded-integer": 2, "number": 1.5, "date": "2026-03-13",
    "date-time": "2026-03-13T11:05:47Z", "email": "quill@example.com", "bounded-string": "4f1c9a7b" * 5,
}  # fmt: skip
_EDGE_VALUES: dict[str, tuple[Json, ...]] = {
    "boolean": (True, False), "array": ([],), "string": ("",), "number": (0, 0.25),
    "integer": (0, 2**31), "int64": (0, 2**53 + 1), "bounded-integer": (0,),
    "date-time": ("2099-12-31T16:59:59.000-07:00", "1970-01-01T00:00:00Z"),
}  # fmt: skip
_UNCHANGED = object()

KnownWords = Callable[[str, str], Sequence[str]]
"""Takes the names of an object and of one of its string fields, and returns that field's known values."""


class Parts(NamedTuple):
    """The shapes inside a shape."""

    fields: Mapping[str, "Shape"] = {}
    members: tuple["Shape", ...] = ()
    prefix_items: tuple["Shape", ...] = ()
    map_entry: "tuple[Shape, Shape] | None" = None


class Shape(Struct, frozen=True, eq=False, dict=True):
    kind: str
    """`object`, `array`, `union`, `enum`, or a scalar's type or format, such as `integer` or `uri`."""
    name: str = ""
    """The name that the schema gives it, such as `simple-user`."""
    nullable: bool = False
    optional: bool = False
    """Whether the object that has it as a field may leave it out."""
    values: tuple[Json, ...] = ()
    """An enum's values, without null."""
    keywords: Mapping[str, Json] = {}
    """What a JSON Schema states here, such as `pattern` or `minimum`, with `$ref` and `allOf` merged in."""
    recursive: bool = False
    """Whether the shape contains itself. Its parts then never end, so a traversal must stop here."""
    read_parts: Callable[[], Parts] = Parts
    """Builds the inner shapes on first use, because references can make a small schema endless."""

    @classmethod
    def of_fields(cls, fields: Mapping[str, "Shape"], name: str = "") -> "Shape":
        return cls("object", name, read_parts=lambda: Parts(fields))

    @classmethod
    def of_items(cls, item: "Shape") -> "Shape":
        return cls("array", read_parts=lambda: Parts(members=(item,)))

    @classmethod
    def of_branches(cls, branches: Iterable["Shape"], name: str = "", *, nullable: bool = False) -> "Shape":
        parts = Parts(members=tuple(branches))
        return cls("union", name, nullable, read_parts=lambda: parts)

    @classmethod
    def like(cls, value: Json) -> "Shape":
        """Infers a shape from one example value."""
        if isinstance(value, dict):
            return cls.of_fields({key: cls.like(content) for key, content in value.items()})
        if isinstance(value, list):
            return cls.of_items(cls.like(value[0] if value else ""))
        kinds = (kind for kind, types in _PYTHON_TYPES.items() if type(value) is types[0])
        return cls(next(kinds, "string"), nullable=value is None)

    @cached_property
    def parts(self) -> Parts:
        return self.read_parts()

    @cached_property
    def fields(self) -> Mapping[str, "Shape"]:
        return self.parts.fields

    @cached_property
    def item(self) -> "Shape":
        """The shape of an array's items."""
        return self.parts.members[0]

    @cached_property
    def branches(self) -> tuple["Shape", ...]:
        """A union's branches. Any other shape is its own only branch."""
        return self.parts.members if self.kind == "union" else (self,)

    @cached_property
    def json_type(self) -> str:
        """The type as JSON Schema names it. An enum has the type of its first value."""
        return Shape.like(self.values[0]).kind if self.values else _JSON_TYPES.get(self.kind, "string")

    def has_type_of(self, value: Json) -> bool:
        return type(value) in _PYTHON_TYPES[self.json_type]

    def allows(self, value: Json) -> bool:
        """Whether the types, the enums and the required fields fit. Formats and bounds are not checked."""
        if value is None:
            return self.nullable
        if self.kind == "union":
            return any(branch.allows(value) for branch in self.branches)
        if self.kind == "enum":
            return value in self.values
        if not self.has_type_of(value):
            return False
        if self.kind == "array":
            return all(map(self.item.allows, value))
        return all(
            inner.allows(value[key]) if key in value else inner.optional for key, inner in self.fields.items()
        )

    def allows_at(self, place: Place, value: Json) -> bool:
        if not place:
            return self.allows(value)
        step, rest = place[0], place[1:]
        if isinstance(step, int):
            inner = [branch.item for branch in self.branches if branch.kind == "array"]
        else:
            inner = [branch.fields[step] for branch in self.branches if step in branch.fields]
        return any(shape.allows_at(rest, value) for shape in inner)

    def branch_for(self, value: Json) -> "Shape":
        """The branch of a union that a value belongs to, though the value may lack fields."""
        if self.kind != "union":
            return self

        def suits(branch: Shape) -> bool:
            # A tag is a field with only one possible value, which tells the branches apart.
            tags = ((key, inner) for key, inner in branch.fields.items() if len(inner.values) == 1)
            return branch.has_type_of(value) and all(inner.allows(value.get(key)) for key, inner in tags)

        return next(filter(suits, self.branches), self.branches[0]).branch_for(value)

    def example(self, sample: Json = ABSENT, key: str = "", *, maximal: bool = False) -> Json:
        """A value that keeps as much of `sample` as fits, and has all that is required.

        A maximal example has every optional field too, no null, and one item in each list.
        `key` is the name of the field that holds it, from which a text is made up.
        """
        shape = self.branch_for(sample)
        if sample is None and shape.nullable and not maximal:
            return None
        fits = sample is not ABSENT and shape.has_type_of(sample)
        if shape.kind == "object":
            given = sample if fits else {}
            return {
                name: inner.example(given.get(name, ABSENT), name, maximal=maximal)
                for name, inner in shape.fields.items()
                if name in given or (not shape.recursive and (maximal or not inner.optional))
            }
        if shape.kind == "array":
            items = sample if fits else []
            items = (items[:1] or [ABSENT]) if maximal and not shape.recursive else items
            return [shape.item.example(item, key, maximal=maximal) for item in items]
        if shape.kind == "enum":
            return sample if sample in shape.values else shape.values[0]
        if fits:
            return sample
        is_url = shape.kind == "uri" or key.endswith("url")
        return _EXAMPLES.get(shape.kind, f"https://github.com/{key}" if is_url else f"the {key}")

    def scalars_in(self, value: Json, place: Place = ()) -> Iterator[tuple[Place, "Shape"]]:
        """Each place of `value` that holds a string, a number or a boolean, with its shape."""
        shape = self.branch_for(value)
        if isinstance(value, dict):
            for key in filter(shape.fields.__contains__, value):
                yield from shape.fields[key].scalars_in(value[key], (*place, key))
        elif isinstance(value, list):
            for index, item in enumerate(value):
                yield from shape.item.scalars_in(item, (*place, index))
        elif value is not None:
            yield place, shape

    def variants(self, maximal: Json, words: KnownWords = lambda owner, key: ()) -> Iterator["Variant"]:
        """Each single change to a maximal example that the shape allows.

        These are every null, absent field, enum value, boolean, empty list, edge value and branch.
        """
        return _variants(self, maximal, (), (), "", words)


class Variant(Struct, frozen=True):
    """A replacement for the value at one place."""

    place: Place
    value: Json
    within: tuple[tuple[Place, Json], ...]
    """What the enclosing places must hold for this place to exist, such as another branch of a union."""


class VariantSet:
    """Variants that can be applied together, because none lies inside a part that another replaces."""

    def __init__(self, variants: Iterable[Variant] = ()) -> None:
        self._changes: dict[Place, Json] = {}
        for variant in variants:
            self.add(variant)

    def add(self, variant: Variant) -> bool:
        """Adds the variant unless it conflicts with an earlier one, and returns whether it was added."""
        changes = (*variant.within, (variant.place, variant.value))
        for place, value in changes:
            if self._changes.get(place, value) is not value:
                return False
        self._changes.update(changes)
        return True

    def applied_to(self, whole: Json) -> Json:
        for place, value in self._changes.items():  # A place always comes before those inside it.
            if value is not _UNCHANGED:
                whole = with_value(whole, place, value)
        return whole


def _variants(
    shape: Shape,
    value: Json,
    place: Place,
    within: tuple[tuple[Place, Json], ...],
    owner: str,
    words: KnownWords,
) -> Iterator[Variant]:
    own = shape.branch_for(value)
    if shape.nullable:
        yield Variant(place, None, within)
    if shape.optional:
        yield Variant(place, ABSENT, within)
    for branch in shape.branches:
        content = value if branch is own else branch.example(value, key_at(place), maximal=True)
        if branch is not own:
            yield Variant(place, content, within)
        known = words(owner, key_at(place)) if branch.kind in ("string", "uri") else ()
        for other in (*branch.values, *known, *_EDGE_VALUES.get(branch.kind, ())):
            if other != content:
                yield Variant(place, other, within)
        inside = (*within, (place, _UNCHANGED if branch is own else content))
        if branch.kind == "array" and content:
            yield from _variants(branch.item, content[0], (*place, 0), inside, owner, words)
        for key, inner in branch.fields.items():
            if key in content:
                yield from _variants(inner, content[key], (*place, key), inside, branch.name, words)
