"""Reads a Shape from a JSON Schema or an OpenAPI schema. It ignores the malformed parts of a schema."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from conformance.core.jsonvalue import Json, as_list, as_object, types_of
from conformance.core.shape import Parts, Shape

_MAX_NESTING = 50
"""The longest chain of `$ref` and `allOf` that is followed at one place."""
_TYPES = ("string", "integer", "number", "boolean", "array", "object")
"""If a schema allows several types, its shape has the one that comes first here."""
_COMBINING_KEYWORDS = {"$ref", "allOf", "oneOf", "anyOf"}
_FORMATS = {
    "string": ("date-time", "date", "uri", "email", "bounded-string"),
    "integer": ("int64", "bounded-integer"),
}

Keywords = dict[str, Json]


def shape_of(schema: Json, *documents: Json) -> Shape:
    """Returns a schema's shape. A `$ref` is looked up in the schema and in `documents`, and never fetched."""
    return _ShapeReader(References(schema, *documents)).read(schema, frozenset())


@dataclass
class _MergedSchema:
    """All that a schema says of one place, once its `$ref` and `allOf` have been followed."""

    keywords: Keywords = field(default_factory=dict)
    unions: list[list[Json]] = field(default_factory=list)
    """The branches of each `oneOf` and `anyOf`."""
    refs: list[str] = field(default_factory=list)
    name: str = ""


class References:
    """Looks up a `$ref` in each of some documents in turn. Nothing is ever fetched."""

    def __init__(self, *documents: Json) -> None:
        resources = (DRAFT202012.create_resource(each) for each in documents if isinstance(each, dict))
        self._resolvers = [Registry().with_resource("", each).resolver() for each in resources]
        self._targets: dict[str, Json] = {}

    def target_of(self, ref: str) -> Json:
        """The schema that a reference names, or None."""
        if ref not in self._targets:
            self._targets[ref] = self._look_up(ref)
        return self._targets[ref]

    def _look_up(self, ref: str) -> Json:
        for resolver in self._resolvers:
            # `referencing` trusts its documents, so a malformed one may raise any of these.
            with suppress(Unresolvable, AttributeError, TypeError, ValueError):
                return resolver.lookup(ref).contents
        return None


@dataclass
class _ShapeReader:
    references: References

    def read(
        self, schema: Json, above: frozenset[str], beside: tuple[str, ...] = (), name: str = ""
    ) -> Shape:
        """Returns the shape of one schema.

        `above` holds the references that led to the enclosing values, and `beside` those that led to the
        union of which this is a branch. `name` is used if no reference names the schema.
        """
        merged = _MergedSchema(refs=list(beside), name=name)
        self._merge(schema, merged, _MAX_NESTING)
        keywords, unions = merged.keywords, merged.unions
        stated = [keywords["const"]] if "const" in keywords else as_list(keywords.get("enum"))
        values = tuple(value for value in stated if value is not None)
        types = types_of(keywords)
        shape = Shape(
            "enum" if values else _kind(keywords, types),
            merged.name,
            nullable=keywords.get("nullable") is True or "null" in types or None in stated,
            values=values,
            keywords=keywords,
            recursive=not above.isdisjoint(merged.refs),
        )
        if not unions and shape.kind in ("array", "object"):
            return replace(shape, read_parts=partial(self._parts, shape, above.union(merged.refs)))
        if not unions:
            return shape

        def read_branch(branch: Json) -> Shape:
            common = {key: value for key, value in keywords.items() if key != "nullable"}
            whole = {"allOf": [common, branch, *({"anyOf": each} for each in unions[1:])]}
            return self.read(whole, above, tuple(merged.refs))

        branches = [each for each in unions[0] if not _allows_only_null(each)] or [{}]
        return replace(
            shape,
            kind="union",
            values=(),
            nullable=shape.nullable or any("null" in types_of(each) for each in unions[0]),
            read_parts=lambda: Parts(members=tuple(map(read_branch, branches))),
        )

    def _merge(self, schema: Json, merged: _MergedSchema, levels: int) -> None:
        own = dict(as_object(schema)) if levels else {}
        if not merged.keywords and _COMBINING_KEYWORDS.isdisjoint(own):
            merged.keywords = own
            return
        ref, parts = own.pop("$ref", None), as_list(own.pop("allOf", None))
        if isinstance(ref, str) and ref not in merged.refs:
            merged.refs.append(ref)
            self._merge(self.references.target_of(ref), merged, levels - 1)
            # GitHub's description has a copy of some schemas under a name that starts with `nullable-`.
            merged.name = ref.rpartition("/")[2].removeprefix("nullable-")
        for part in parts:
            self._merge(part, merged, levels - 1)
        merged.unions += filter(None, [as_list(own.pop("oneOf", None)), as_list(own.pop("anyOf", None))])
        merged.keywords = _overlaid(merged.keywords, own)

    def _parts(self, shape: Shape, above: frozenset[str]) -> Parts:
        keywords, read = shape.keywords, partial(self.read, above=above)
        if shape.kind == "array":
            prefix = as_list(keywords.get("prefixItems")) or as_list(keywords.get("items"))
            return Parts(
                members=(read(keywords.get("items"), name=shape.name),), prefix_items=tuple(map(read, prefix))
            )
        properties = as_object(keywords.get("properties"))
        required = [key for key in as_list(keywords.get("required")) if isinstance(key, str)]
        fields = {
            key: replace(read(properties.get(key), name=f"{shape.name}.{key}"), optional=key not in required)
            for key in (*properties, *required)
            if properties.get(key) is not False
        }
        keys, values = keywords.get("propertyNames"), keywords.get("additionalProperties")
        if patterns := as_object(keywords.get("patternProperties")):
            pattern, values = next(iter(patterns.items()))
            keys = {"pattern": pattern}
        is_a_map = not properties and values is not False
        return Parts(fields, map_entry=(read(keys), read(values)) if is_a_map else None)


def _kind(keywords: Keywords, types: set[str]) -> str:
    has_fields = "properties" in keywords or isinstance(keywords.get("required"), list)
    implied = "object" if has_fields else "array" if keywords.keys() & {"items", "prefixItems"} else "string"
    kind = next(filter(types.__contains__, _TYPES), implied)
    return str(keywords["format"]) if keywords.get("format") in _FORMATS.get(kind, ()) else kind


def _overlaid(below: Keywords, above: Keywords) -> Keywords:
    """Merges two schemas. Properties and required names add up, and for other keywords the later one wins."""
    merged = below | above
    first, second = as_object(below.get("properties")), as_object(above.get("properties"))
    if first and second:
        both = {key: (first[key], second[key]) for key in first if key in second}
        joined = {key: False not in pair and {"allOf": list(pair)} for key, pair in both.items()}
        merged["properties"] = first | second | joined
    if isinstance(below.get("required"), list):
        merged["required"] = as_list(below.get("required")) + as_list(above.get("required"))
    return merged


def _allows_only_null(branch: Json) -> bool:
    return branch is False or types_of(branch) == {"null"} or as_object(branch).get("not") == {}
