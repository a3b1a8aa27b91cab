"""Reads a guest's `schema()`: the params of each tool, and a call that its schema should allow."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from conformance.contract.model import Params
from conformance.contract.undeclared import name_in
from conformance.core.jsonvalue import ABSENT, Json, lookup, parse, types_of

MAX_DEPTH = 4
MAX_VALUES = 100_000
"""References can make a small schema stand for a huge one."""
_MAX_BUILT = 100

ParamPath = tuple[str, ...]
Schema = dict[str, Json]

_PROSE = ("title", "description", "examples", "$comment")
_STRUCTURE = ("properties", "required", "$schema", "$id", "$defs", "definitions")
_FORMATS = {"date-time": "2026-01-02T03:04:05Z", "date": "2026-01-02", "uri": "https://example.com/"}


@dataclass
class Declaration:
    """One tool's input schema, with its references resolved."""

    schema: Schema

    @property
    def name(self) -> str | None:
        return name_in(self.schema)

    @cached_property
    def params(self) -> dict[ParamPath, Schema]:
        """Inner ones too, and `()` for the whole. Each says under `required` whether it is."""
        return {(): self.schema | {"required": False}, **dict(_params(self.schema, ()))}

    @property
    def names(self) -> set[str]:
        return {path[0] for path in self.params if path}

    def demands(self, path: ParamPath) -> Schema:
        """What the schema says of one param, but for prose and inner params."""
        stated = self.params[path]
        return {"required": stated["required"], **_bare(stated)}

    def prose(self, path: ParamPath) -> Json:
        return self.params[path].get("description", ABSENT)

    def call(self, examples: Mapping[str, Json], with_param: ParamPath = ()) -> Params:
        """The required params and one more, each with the example of its name if that suits."""
        return _object(self.schema, examples, with_param, 0)


def declarations(schema_text: str) -> list[Declaration]:
    whole = parse(schema_text)
    options = lookup(whole, "oneOf")
    resolver = _Resolver(whole)
    resolved = (resolver.resolve(option, option) for option in (options if isinstance(options, list) else ()))
    return [Declaration(option) for option in resolved if isinstance(option, dict)]


class _Resolver:
    def __init__(self, whole: Json) -> None:
        self._whole = whole
        self._left = MAX_VALUES

    def resolve(self, value: Json, option: Json, depth: int = 0) -> Json:
        self._left -= 1
        if depth > 8 * MAX_DEPTH or self._left < 0:
            return None
        if isinstance(value, list):
            return [self.resolve(item, option, depth + 1) for item in value]
        if not isinstance(value, dict):
            return value
        own = {
            key: self.resolve(inner, option, depth + 1)
            for key, inner in value.items()
            if key not in ("$defs", "definitions")
        }
        if isinstance(ref := own.get("$ref"), str):
            path = ref.removeprefix("#/").replace("/", ".")
            for found in (lookup(option, path), lookup(self._whole, path)):
                if isinstance(found, dict):
                    del own["$ref"]
                    return (self.resolve(found, option, depth + 4) or {}) | own
        return own


def _table(value: Json) -> Schema:
    return value if isinstance(value, dict) else {}


def _list(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []


def _members(schema: Schema) -> tuple[dict[str, Schema], list[Json]]:
    """An object's or a list's items' properties, and the names of the required ones."""
    holder = _table(schema.get("items")) or schema
    parts = [*map(_table, _list(holder.get("allOf"))), holder]
    members = {name: _table(each) for part in parts for name, each in _table(part.get("properties")).items()}
    return members, [name for part in parts for name in _list(part.get("required"))]


def _params(schema: Schema, path: ParamPath) -> Iterator[tuple[ParamPath, Schema]]:
    members, required = _members(schema)
    for name, inner in members.items() if len(path) < MAX_DEPTH else ():
        yield (*path, name), inner | {"required": name in required}
        yield from _params(inner, (*path, name))


def _bare(schema: Schema) -> Schema:
    return {
        key: _bare(value) if key == "items" and isinstance(value, dict) else value
        for key, value in schema.items()
        if key not in (*_PROSE, *_STRUCTURE)
    }


def _object(schema: Schema, examples: Mapping[str, Json], wanted: ParamPath, depth: int) -> Params:
    members, required = _members(schema)
    choices = _list(schema.get("anyOf")) or _list(schema.get("oneOf"))
    required += _list(lookup(choices[0], "required")) if choices else []
    return {
        name: _value(name, inner, examples, wanted[1:] if wanted[:1] == (name,) else (), depth + 1)
        for name, inner in members.items()
        if depth < MAX_DEPTH and (name in required or wanted[:1] == (name,))
    }


def _value(name: str, schema: Schema, examples: Mapping[str, Json], wanted: ParamPath, depth: int) -> Json:
    if stated := [each for each in _list(schema.get("enum")) if each is not None]:
        return stated[-1]
    types = types_of(schema)
    example = examples.get(name)
    if "array" in types:
        item = _value(name, _table(schema.get("items")), {}, wanted, depth + 1) if depth < MAX_DEPTH else ""
        own = [item] * _at_least(schema, "minItems", 1)
        return example if isinstance(example, list) and not wanted else own
    if "object" in types:
        return _table(example) | _object(schema, examples, wanted, depth)
    if "boolean" in types:
        return schema.get("default") is not True
    if "const" in schema or _list(schema.get("examples")):
        return schema["const"] if "const" in schema else schema["examples"][0]
    if "integer" in types or "number" in types:
        least, most = schema.get("minimum"), schema.get("maximum")
        number = example if type(example) is int else 7
        number = min(number, most) if type(most) is int else number
        return max(number, least) if type(least) is int else number
    text = example if isinstance(example, str) else _FORMATS.get(str(schema.get("format")), "example")
    most = schema.get("maxLength")
    return text.ljust(_at_least(schema, "minLength", 0), "x")[: most if type(most) is int else None]


def _at_least(schema: Schema, keyword: str, floor: int) -> int:
    stated = schema.get(keyword)
    return min(max(stated if type(stated) is int else 0, floor), _MAX_BUILT)
