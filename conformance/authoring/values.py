"""Compares the values that a request can hold with the shape that GitHub's description gives them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import jsonschema_rs

from conformance.authoring.mismatch import Mismatch, Place, listed, nearest
from conformance.contract.model import Field
from conformance.contract.requests import with_nested
from conformance.core.jsonvalue import NOT_JSON, Json, dump, parse, types_of
from conformance.core.schema_shapes import shape_of
from conformance.core.shape import Shape

_JSON_TYPES = {"enum": "string", "headers": "object"}
_SCALARS = {"string", "integer", "number", "boolean"}
_LIMITS = ("minLength", "maxLength", "pattern", "minimum", "maximum", "format", "maxProperties")
_INT64_MAX = 2**63 - 1
_TYPE_WITH_ARTICLE = {"integer": "an integer", "object": "an object", "array": "a list"}


class AnyText:
    """A string that a contract cannot enumerate: a composed one, one from a reply, or an item of `names`."""


@dataclass(frozen=True)
class PossibleValues:
    """The values that a request can hold in one place: a constant, a field, any text, an object or a list."""

    value: "dict[str, PossibleValues] | list[PossibleValues] | Field | AnyText | str | float | None"
    place: Place = ()
    """Where the tool's entry states the value."""
    may_lack: bool = False
    may_be_null: bool = False

    @classmethod
    def literal(cls, value: Json, place: Place = ()) -> "PossibleValues":
        """Wraps a JSON value, in which some places may already hold an instance of this class."""
        if isinstance(value, dict):
            return cls({key: cls.literal(held, place) for key, held in value.items()}, place)
        if isinstance(value, list):
            return cls([cls.literal(item, place) for item in value], place)
        return value if isinstance(value, PossibleValues) else cls(value, place)

    @classmethod
    def of_field(cls, field: Field, place: Place) -> "PossibleValues":
        """Returns the values that one of the contract's fields can put into a request."""
        sent = cls(field, place)
        if field.fields:
            members = field.fixed
            for name, inner in field.fields.items():
                member = cls.of_field(inner, (*place, "fields", name))
                members = with_nested(members, inner.sent_as or name, member)
            sent = cls.literal(members, place)
        if field.type in ("names", "objects", "comments"):
            sent = cls([sent if field.fields else cls(AnyText(), place)], place)
        may_lack = not (field.required or field.default is not None)
        return replace(sent, may_lack=may_lack, may_be_null=field.sends_null)


def value_mismatches(
    sent: PossibleValues, shapes: Sequence[Shape], subject: str, *, in_url: bool
) -> Iterator[Mismatch]:
    """Yields the ways in which `sent` can hold a value that none of the shapes takes.

    In a URL every value is text, so types are looser there.
    """
    branches = [branch for shape in shapes for branch in branches_of(shape)]
    if any(map(takes_anything, branches)):
        return
    if all(shape.keywords.get("deprecated") and shape.optional for shape in shapes):
        yield Mismatch(subject, sent.place, f"GitHub has deprecated `{subject}`.")
    if (sent.may_be_null or sent.value is None) and not any(each.nullable for each in (*shapes, *branches)):
        yield Mismatch(subject, sent.place, f"GitHub does not take null for `{subject}`.")
    objects = [branch for branch in branches if branch.kind == "object"]
    items = [branch.item for branch in branches if branch.kind == "array"]
    match sent.value:
        case None:
            pass
        case dict(members) if objects:
            yield from _member_mismatches(sent, members, objects, subject, in_url)
        case list(members) if items:
            for member in members:
                yield from value_mismatches(member, items, subject, in_url=in_url)
        case list() if in_url and any(branch.json_type == "string" for branch in branches):
            pass  # The items are joined with commas.
        case dict() | list():
            kind = "object" if isinstance(sent.value, dict) else "array"
            yield Mismatch(subject, sent.place, _wrong_type(subject, kind, branches))
        case _:
            # A URL carries a list as its items with commas between them, so one item will do.
            takers = [*branches, *(inner for item in items for inner in branches_of(item) if in_url)]
            for problem, is_minor in _scalar_problems(sent.value, takers, subject, in_url):
                yield Mismatch(subject, sent.place, problem, is_minor)


def _member_mismatches(
    sent: PossibleValues, members: dict[str, PossibleValues], objects: list[Shape], subject: str, in_url: bool
) -> Iterator[Mismatch]:
    known = dict.fromkeys(key for shape in objects for key in shape.fields)
    for key, member in members.items():
        # A branch that only requires a key says nothing of its value.
        shapes = [shape.fields[key] for shape in objects if key in shape.fields]
        shapes = [shape for shape in shapes if not takes_anything(shape)] or shapes
        if shapes := shapes or [values for shape in objects if (values := other_values(shape))]:
            yield from value_mismatches(member, shapes, f"{subject}.{key}", in_url=in_url)
        else:
            problem = f"GitHub's {subject} has no `{key}`.{nearest(key, known)}"
            yield Mismatch(f"{subject}.{key}", member.place, problem)
    required = [[key for key, inner in shape.fields.items() if not inner.optional] for shape in objects]
    for key in min(required, key=lambda keys: len(set(keys) - members.keys())):
        if key not in members:
            problem = f"GitHub requires `{subject}.{key}`, and the tool never sends it."
            yield Mismatch(f"{subject}.{key}", sent.place, problem)
        elif members[key].may_lack and all(key in keys for keys in required):
            problem = f"GitHub requires `{subject}.{key}`, so its field needs `required: true` or a default."
            yield Mismatch(f"{subject}.{key}", members[key].place, problem)


def other_values(shape: Shape) -> Shape | None:
    """Returns the shape of an object's values under keys that it does not name, or None if it takes none.

    GitHub leaves most schemas open, where a misspelt key would pass. So only an object that is described as a
    map takes other keys.
    """
    if shape.parts.map_entry:
        return shape.parts.map_entry[1]
    return shape_of({}) if shape.keywords.get("additionalProperties") else None


def _scalar_problems(
    value: Json, shapes: list[Shape], subject: str, in_url: bool
) -> Iterator[tuple[str, bool]]:
    """Yields each problem of a scalar value, with whether it is minor."""
    if isinstance(value, AnyText):
        if not in_url and "string" not in _types(shapes):
            yield _wrong_type(subject, "string", shapes), False
    elif not isinstance(value, Field):
        yield from _literal_problems(value, shapes, subject, in_url)
    elif value.type == "enum" or (value.type == "boolean" and in_url):
        for each in value.values or (True, False):
            yield from _literal_problems(each, shapes, subject, in_url)
    elif value.type == "any":
        # The input schema of such a field asks for an object, though a guest sends any value on.
        is_minor = "object" in _types(shapes)
        yield _wrong_type(subject, "value of any type" if is_minor else "object", shapes), is_minor
    else:
        yield from _field_problems(value, shapes, subject, in_url)


def _field_problems(
    field: Field, shapes: list[Shape], subject: str, in_url: bool
) -> Iterator[tuple[str, bool]]:
    kind = _JSON_TYPES.get(field.type, field.type)
    fitting = {kind, *(["number"] if kind == "integer" else []), *(["string"] if in_url else [])}
    takers = [shape for shape in shapes if _types([shape]) & fitting]
    if not takers:
        yield _wrong_type(subject, kind, shapes), False
    elif all(shape.values for shape in takers):
        values = listed(dict.fromkeys(value for shape in takers for value in shape.values))
        # A contract cannot state a choice of numbers.
        is_minor = "string" not in _types(takers)
        yield f"GitHub takes only {values} for `{subject}`, so its field needs `type: enum`.", is_minor
    elif not any(_takes_every_value(shape, field) for shape in takers):
        yield f"The tool sends values as `{subject}` that are outside GitHub's limits.", True


def _takes_every_value(shape: Shape, field: Field) -> bool:
    if field.type == "integer":
        return bool(field.integers[-1] <= shape.keywords.get("maximum", _INT64_MAX))
    return shape.keywords.keys().isdisjoint(_LIMITS)


def _literal_problems(
    value: Json, shapes: list[Shape], subject: str, in_url: bool
) -> Iterator[tuple[str, bool]]:
    text = value if isinstance(value, str) else dump(value)
    readings = [each for each in (text, parse(text)) if each is not NOT_JSON] if in_url else [value]
    fits = [(shape, each) for shape in shapes for each in readings if _has_type(shape, each)]
    if not fits:
        yield _wrong_type(subject, Shape.like(value).kind, shapes, f" (`{text}`)"), False
    elif all(shape.values and each not in shape.values for shape, each in fits):
        values = [str(each) for shape in shapes for each in shape.values]
        yield f"GitHub does not take `{text}` for `{subject}`.{nearest(text, values)}", False
    elif not any(_is_within_limits(shape, each) for shape, each in fits):
        yield f"`{text}` is outside GitHub's limits for `{subject}`.", False


def _is_within_limits(shape: Shape, value: Json) -> bool:
    limits = {key: shape.keywords[key] for key in _LIMITS if key in shape.keywords}
    limits = {"maximum": _INT64_MAX} | limits if shape.kind == "int64" else limits
    return not limits or jsonschema_rs.is_valid(limits, value, validate_formats=True)


def _has_type(shape: Shape, value: Json) -> bool:
    kind = Shape.like(value).kind
    return value is not None and bool(_types([shape]) & _SCALARS & {kind, kind.replace("integer", "number")})


def _wrong_type(subject: str, sent: str, shapes: Sequence[Shape], shown: str = "") -> str:
    def named(kind: str) -> str:
        return _TYPE_WITH_ARTICLE.get(kind, f"a {kind}")

    wanted = " or ".join(map(named, sorted(_types(shapes))))
    return f"GitHub takes {wanted} for `{subject}`, and the tool sends {named(sent)}{shown}."


def _types(shapes: Sequence[Shape]) -> set[str]:
    return {kind for shape in shapes for kind in types_of(shape.keywords) - {"null"} or {shape.json_type}}


def branches_of(shape: Shape) -> list[Shape]:
    """Returns the branches of a union, with nested unions flattened, or else the shape itself."""
    return (
        [inner for each in shape.branches for inner in branches_of(each)]
        if shape.kind == "union"
        else [shape]
    )


def takes_anything(shape: Shape) -> bool:
    """Whether the schema names no type. Its shape then has the kind `string`, though any value fits."""
    return shape.kind == "string" and "type" not in shape.keywords
