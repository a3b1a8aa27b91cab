"""Reads a guest's `schema()`: the params of each tool, and a call that its schema should allow."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from conformance.contract.model import Params
from conformance.contract.undeclared import name_in
from conformance.core.jsonvalue import ABSENT, Json, as_list, as_object, lookup, parse
from conformance.core.schema_shapes import References, shape_of
from conformance.core.shape import Shape

MAX_DEPTH = 4
MAX_VALUES = 100_000
"""The most JSON values to expand, because references can make a small schema stand for a huge one."""
_MAX_BUILT_LENGTH = 100

ParamPath = tuple[str, ...]
Schema = dict[str, Json]

_ANNOTATION_KEYWORDS = ("title", "description", "examples", "$comment")
_DEFINITIONS = ("$defs", "definitions")
_STRUCTURE = ("properties", "required", "$schema", "$id")


@dataclass
class Declaration:
    """One tool's input schema, with its references resolved."""

    schema: Schema

    @property
    def name(self) -> str | None:
        return name_in(self.schema)

    @cached_property
    def params(self) -> dict[ParamPath, Schema]:
        """Maps the path of each param, nested ones too, to its schema. The empty path is the whole input.

        Each schema gains a boolean `required`, which says whether its parent requires it.
        """
        return {(): self.schema | {"required": False}, **dict(_params(self.schema, ()))}

    @property
    def names(self) -> set[str]:
        return {path[0] for path in self.params if path}

    def constraints(self, path: ParamPath) -> Schema:
        """Returns the keywords that constrain one param, without its annotations and its nested params."""
        stated = self.params[path]
        return {"required": stated["required"], **_constraints_only(stated)}

    def description_of(self, path: ParamPath) -> Json:
        return self.params[path].get("description", ABSENT)

    def call(self, examples: Mapping[str, Json], with_param: ParamPath = ()) -> Params:
        """Builds params from the required ones and `with_param`, using the values in `examples` that fit."""
        return _example_object(shape_of(self.schema), examples, with_param, 0)


def declarations(schema_text: str) -> list[Declaration]:
    whole = parse(schema_text)
    values_left = MAX_VALUES

    def inlined(value: Json, references: References, depth: int = 0) -> Json:
        """Expands every `$ref`, because schemas are compared keyword by keyword and only one may use it."""
        nonlocal values_left
        values_left -= 1
        if depth > 8 * MAX_DEPTH or values_left < 0:
            return None
        if isinstance(value, list):
            return [inlined(item, references, depth + 1) for item in value]
        if not isinstance(value, dict):
            return value
        own = {key: inlined(value[key], references, depth + 1) for key in value if key not in _DEFINITIONS}
        if isinstance(ref := own.get("$ref"), str) and isinstance(target := references.target_of(ref), dict):
            del own["$ref"]
            return (inlined(target, references, depth + 4) or {}) | own
        return own

    options = (inlined(option, References(option, whole)) for option in as_list(lookup(whole, "oneOf")))
    return [Declaration(option) for option in options if isinstance(option, dict)]


def _members(schema: Schema) -> tuple[dict[str, Schema], list[Json]]:
    """Returns the properties of an object or of a list's items, and the names of the required ones."""
    holder = as_object(schema.get("items")) or schema
    parts = [*map(as_object, as_list(holder.get("allOf"))), holder]
    members = {
        name: as_object(each) for part in parts for name, each in as_object(part.get("properties")).items()
    }
    return members, [name for part in parts for name in as_list(part.get("required"))]


def _params(schema: Schema, path: ParamPath) -> Iterator[tuple[ParamPath, Schema]]:
    members, required = _members(schema)
    for name, inner in members.items() if len(path) < MAX_DEPTH else ():
        yield (*path, name), inner | {"required": name in required}
        yield from _params(inner, (*path, name))


def _constraints_only(schema: Schema) -> Schema:
    return {
        key: _constraints_only(value) if key == "items" and isinstance(value, dict) else value
        for key, value in schema.items()
        if key not in (*_ANNOTATION_KEYWORDS, *_STRUCTURE)
    }


def _example_object(shape: Shape, examples: Mapping[str, Json], wanted: ParamPath, depth: int) -> Params:
    return {
        name: _example_value(name, inner, examples, wanted[1:] if wanted[:1] == (name,) else (), depth + 1)
        for name, inner in shape.branches[0].fields.items()
        if depth < MAX_DEPTH and (not inner.optional or wanted[:1] == (name,))
    }


def _example_value(
    name: str, shape: Shape, examples: Mapping[str, Json], wanted: ParamPath, depth: int
) -> Json:
    """Returns a value within the schema's bounds. It differs from the default, so that its effect shows."""
    example = examples.get(name, ABSENT)
    shape = shape.branch_for(example)
    schema = dict(shape.keywords)
    if shape.values:
        return shape.values[-1]
    if shape.kind == "array":
        item = _example_value(name, shape.item, {}, wanted, depth + 1) if depth < MAX_DEPTH else ""
        return (
            example if isinstance(example, list) and not wanted else [item] * _at_least(schema, "minItems", 1)
        )
    if shape.kind == "object":
        return as_object(example) | _example_object(shape, examples, wanted, depth)
    if shape.kind == "boolean":
        return schema.get("default") is not True
    if stated := as_list(schema.get("examples")):
        return stated[0]
    # A single word is the likeliest to pass a pattern.
    value = shape.example(
        "example" if shape.kind == "string" and not isinstance(example, str) else example, name
    )
    if isinstance(value, str):
        most = schema.get("maxLength")
        return value.ljust(_at_least(schema, "minLength", 0), "x")[: most if type(most) is int else None]
    least, most = schema.get("minimum"), schema.get("maximum")
    value = min(value, most) if type(most) is int else value
    return max(value, least) if type(least) is int else value


def _at_least(schema: Schema, keyword: str, floor: int) -> int:
    stated = schema.get(keyword)
    return min(max(stated if type(stated) is int else 0, floor), _MAX_BUILT_LENGTH)
