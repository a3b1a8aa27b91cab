"""Builds a tool's arguments from its input schema. It is lenient: the tool's answer says what was valid."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import islice
from operator import getitem
from urllib.parse import unquote

from conformance.core.errors import CannotRun, suggestion
from conformance.core.jsonvalue import Json, dump, types_of
from conformance.core.schema_shapes import shape_of
from conformance.core.shape import Shape
from conformance.suites.audit.marks import (
    KEY,
    forms_in,
    listed_words,
    marks_in,
    numbers_for,
    texts_for,
    words_in,
)

MAX_DEPTH = 10
MAX_PARAMETERS = 300
MAX_BRANCHES = 200

Place = tuple[str | int, ...]
Picks = Mapping[str, int]
"""The option that each parameter takes, and under `name|` the branch of each union; by default the first."""
Preferences = Callable[[str, tuple[Json, ...], bool], list[str]]
"""Given a parameter's name, its options and whether the tool takes an owner, it gives values to try first."""


@dataclass(frozen=True)
class Parameter:
    """A string, number or boolean somewhere in the arguments, or a map's key."""

    name: str
    """Such as `owner`, `files[].path`, or `inputs.{key}` and `inputs.*` for a map."""
    place: Place
    value: Json
    options: tuple[Json, ...] = ()
    choices: tuple[Json, ...] = ()
    """The options that select what the tool does, as an enum's may."""
    optional: bool = False

    @cached_property
    def marks(self) -> list[str]:
        return marks_in(self.value)

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else dump(self.value)

    @property
    def is_choice(self) -> bool:
        return self.value in self.choices

    @property
    def is_key(self) -> bool:
        return self.name.endswith(KEY)

    def set_in(self, arguments: Json, text: str) -> Json:
        if not self.is_key:
            return with_value(arguments, self.place, text)
        entries = value_at(arguments, self.place[:-1]).items()
        renamed = {text if key == self.place[-1] else key: value for key, value in entries}
        return with_value(arguments, self.place[:-1], renamed)


@dataclass
class DraftArguments:
    arguments: Json = None
    parameters: list[Parameter] = field(default_factory=list)
    optional: list[str] = field(default_factory=list)
    """The names of the optional properties that it has or could have."""
    unions: dict[str, int] = field(default_factory=dict)
    """With the number of branches."""
    is_cut_short: bool = False
    """Whether the schema has more than the limits let it hold."""

    def forks(self) -> Iterator[tuple[str, int]]:
        """The picks that may make the tool do something else."""
        for name, branches in self.unions.items():
            yield from ((name, index) for index in range(branches))
        for each in self.parameters:
            if each.is_choice:
                choices = set(map(dump, each.choices))
                yield from (
                    (each.name, at) for at, option in enumerate(each.options) if dump(option) in choices
                )


def is_within(name: str, outer: str) -> bool:
    return name == outer or name.startswith((f"{outer}.", f"{outer}["))


def value_at(arguments: Json, place: Place) -> Json:
    return reduce(getitem, place, arguments)


def with_value(arguments: Json, place: Place, value: Json) -> Json:
    changed = holder = deepcopy(arguments)
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    return changed


def draft_of_example(example: dict[str, Json]) -> DraftArguments:
    return DraftArguments(example, list(_parameters_in(example, "", ())))


def _parameters_in(value: Json, name: str, place: Place) -> Iterator[Parameter]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _parameters_in(inner, f"{name}.{key}".removeprefix("."), (*place, key))
    elif isinstance(value, list):
        for inner in value[:1]:
            yield from _parameters_in(inner, f"{name}[]", (*place, 0))
    elif value is not None:
        yield Parameter(name, place, value)


def check_example(example: dict[str, Json], schema: Json, where: str) -> None:
    """Refuses a name that the schema lacks. A server would ignore it, and the example would show nothing."""

    def check(value: Json, shapes: list[Shape], name: str) -> None:
        while any(shape.kind == "union" and not shape.recursive for shape in shapes):
            shapes = [
                branch for shape in shapes for branch in ([shape] if shape.recursive else shape.branches)
            ]
        for item in value if isinstance(value, list) else ():
            check(item, [shape.item for shape in shapes if shape.kind == "array"], f"{name[:-1]}[].")
        known = [key for shape in shapes for key in shape.fields]
        is_open = any(
            shape.parts.map_entry or shape.keywords.keys() & {"patternProperties", "if", "dependentSchemas"}
            for shape in shapes
        )
        for key, inner in value.items() if isinstance(value, dict) and known else ():
            near = suggestion(key, known)
            takes_others = any(shape.keywords.get("additionalProperties") for shape in shapes) and not near
            if key not in known and not is_open and not takes_others:
                raise CannotRun(f"{where} has no parameter `{name}{key}`.{near}")
            check(inner, [shape.fields[key] for shape in shapes if key in shape.fields], f"{name}{key}.")

    check(example, [shape_of(schema)], "")


class Drafter:
    def __init__(
        self,
        schema: Json,
        examples: Collection[dict[str, Json]] = (),
        about: str = "",
        preferred: Preferences = lambda *_: [],
    ) -> None:
        """A value in `examples` becomes its parameter's first option. `about` is the tool's description."""
        self._root = schema
        self._about = about
        self._preferred = preferred
        self.is_cut_short = False
        """Whether the schema has more parameters, levels or branches than any draft holds."""
        self._has_an_owner = "owner" in _table(_table(schema).get("properties"))
        self._given = {each.name: each.value for one in examples for each in draft_of_example(one).parameters}
        self._options: dict[tuple[str, str], tuple[tuple[Json, ...], tuple[Json, ...]]] = {}

    def draft(self, picks: Picks, wanted: Collection[str] | None = None) -> DraftArguments:
        """`wanted` names the optional properties to give. None means all."""
        draft = DraftArguments()
        built = self._build(self._root, "", (), False, _Request(picks, wanted, draft, ()))
        self.is_cut_short |= draft.is_cut_short
        draft.arguments = built if isinstance(built, dict) else {}
        return draft

    def learn(self, name: str, refusal: str, blamed: bool) -> None:
        """A refusal may say how a value starts or ends, or list the words of the parameter that it blames."""
        for key, (options, choices) in self._options.items():
            if key[0] == name and options != choices and isinstance(options[0], str):
                words = [word for word in words_in(refusal) if blamed and "zq" not in word]
                self._options[key] = (
                    tuple(dict.fromkeys([*options, *forms_in(refusal, name), *words])),
                    tuple(dict.fromkeys([*choices, *words])),
                )

    def names(self) -> list[str]:
        """Of every parameter, in any branch."""
        names = dict.fromkeys(self._given)
        waiting: list[Picks] = [{}]
        seen: set[tuple[str, int, int]] = set()
        for picks in islice(waiting, MAX_BRANCHES):
            draft = self.draft(picks)
            names |= dict.fromkeys(each.name for each in draft.parameters)
            for name, count in draft.unions.items():
                new = [index for index in range(1, count) if (name, count, index) not in seen]
                seen |= {(name, count, index) for index in new}
                waiting += [{**picks, name: index} for index in new]
        self.is_cut_short |= len(waiting) > MAX_BRANCHES
        return list(names)

    def _build(self, stated: Json, name: str, place: Place, optional: bool, request: "_Request") -> Json:
        schema, request = self._flattened(stated, name, request)
        kind = _kind_of(schema) if place else "object"
        if kind == "object":
            return self._object(schema, name, place, optional, request)
        if kind == "array":
            return self._array(schema, name, place, optional, request)
        options, choices = self._options_of(name, schema, kind)
        value = options[request.picks.get(name, 0) % len(options)]
        if value is not None and not isinstance(value, dict | list):
            request.draft.parameters.append(Parameter(name, place, value, options, choices, optional))
        return value

    def _object(self, schema: Json, name: str, place: Place, optional: bool, request: "_Request") -> Json:
        properties, required = _table(schema.get("properties")), _list(schema.get("required"))
        built: dict[str, Json] = {}
        if request.is_exhausted(place):
            return built
        for key in dict.fromkeys([*properties, *(key for key in required if isinstance(key, str))]):
            inner = f"{name}.{key}".removeprefix(".")
            if key not in required:
                request.draft.optional.append(inner)
            if properties.get(key) is not False and (key in required or request.wants(inner)):
                stated = properties.get(key, {})
                built[key] = self._build(
                    stated, inner, (*place, key), optional or key not in required, request
                )
        keys, values = schema.get("propertyNames"), schema.get("additionalProperties", {})
        for pattern, stated in islice(_table(schema.get("patternProperties")).items(), 1):
            keys, values = {"pattern": pattern}, stated
        if place and not properties and values is not False:
            options, choices = self._options_of(
                name + KEY, self._flattened(keys, name + KEY, request)[0], "string"
            )
            key = str(options[request.picks.get(name + KEY, 0) % len(options)])
            request.draft.parameters.append(Parameter(name + KEY, (*place, key), key, options, choices, True))
            built[key] = self._build(values, f"{name}.*", (*place, key), True, request)
        return built

    def _array(self, schema: Json, name: str, place: Place, optional: bool, request: "_Request") -> Json:
        if request.is_exhausted(place):
            return []
        if fixed := _list(schema.get("prefixItems")) or _list(schema.get("items")):
            return [
                self._build(item, f"{name}[{at}]", (*place, at), optional, request)
                for at, item in enumerate(fixed)
            ]
        least = schema.get("minItems")
        items = [self._build(schema.get("items", {}), f"{name}[]", (*place, 0), optional, request)]
        unlisted = _Request(request.picks, request.wanted, DraftArguments(), request.refs)
        for at in range(1, min(least, 100) if isinstance(least, int) else 1):
            items.append(
                self._build(schema.get("items", {}), f"{name}[{at}]", (*place, at), optional, unlisted)
            )
        return items

    def _flattened(self, stated: Json, name: str, request: "_Request") -> tuple[dict[str, Json], "_Request"]:
        """With `$ref` and `allOf` merged in, and one branch of each union."""
        schema, fork = dict(_table(stated)), name
        for _ in range(50):
            if isinstance(ref := schema.pop("$ref", None), str):
                request = _Request(request.picks, request.wanted, request.draft, (*request.refs, ref))
                schema = _merged(_table(self._resolved(ref)), schema)
            elif parts := _list(schema.pop("allOf", None)):
                for part in parts if len(request.refs) == len(set(request.refs)) else ():
                    schema = _merged(self._flattened(part, fork + "&", request)[0], schema)
            elif branches := _list(schema.pop("oneOf", None)) or _list(schema.pop("anyOf", None)):
                branches = [each for each in branches if not _is_nothing(each)] or branches
                fork += "|"
                if len(branches) > 1:
                    request.draft.unions[fork] = len(branches)
                schema = _merged(schema, _table(branches[request.picks.get(fork, 0) % len(branches)]))
            else:
                break
        return schema, request

    def _resolved(self, ref: str) -> Json:
        value = self._root if ref.startswith("#") else {}
        for step in unquote(ref).split("/")[1:]:
            key = step.replace("~1", "/").replace("~0", "~")
            value = _table(dict(enumerate(value)) if isinstance(value, list) else value)
            value = value.get(key, value.get(int(key)) if key.isdecimal() else None)
        return value

    def _options_of(self, name: str, schema: Json, kind: str) -> tuple[tuple[Json, ...], tuple[Json, ...]]:
        enum = schema.get("enum")  # It may be long, and is the same list each time.
        key = name, repr(schema | {"enum": id(enum)} if enum else schema)
        if key not in self._options:
            choices = [schema["const"]] if "const" in schema else _list(schema.get("enum"))
            choices = [each for each in choices if each is not None] or (
                [False, True] if kind == "boolean" else []
            )
            if choices:
                options = choices
            elif kind in ("integer", "number"):
                options = numbers_for(name, schema)
            else:
                # Servers made from Python functions describe their parameters in the docstring.
                line = re.search(
                    rf"(?m)^\W*(?:param )?{re.escape(name)}\W*(?:\(.*?\))?\s*[:-](.*)", self._about
                )
                schema = {"description": line[1] if line else ""} | schema
                options, choices = texts_for(name, schema, self._has_an_owner), listed_words(name, schema)
            given = (
                [self._given[name]]
                if name in self._given and not (options is choices and self._given[name] not in choices)
                else []
            )
            given += [] if options is choices else self._preferred(name, tuple(options), self._has_an_owner)
            self._options[key] = (*given, *(each for each in options if each not in given)), tuple(choices)
        return self._options[key]


@dataclass(frozen=True)
class _Request:
    picks: Picks
    wanted: Collection[str] | None
    draft: DraftArguments
    refs: tuple[str, ...]
    """Those that lead here."""

    def wants(self, name: str) -> bool:
        return self.wanted is None or any(is_within(each, name) for each in self.wanted)

    def is_exhausted(self, place: Place) -> bool:
        recurs = len(self.refs) > len(set(self.refs))
        size = len(self.draft.parameters) + len(self.draft.optional)
        is_too_much = len(place) > MAX_DEPTH or size > 2 * MAX_PARAMETERS
        self.draft.is_cut_short |= is_too_much and not recurs
        return recurs or is_too_much


def _table(value: Json) -> dict[Json, Json]:
    return value if isinstance(value, dict) else {}


def _list(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []


def _is_nothing(branch: Json) -> bool:
    return _table(branch).get("type") == "null" or _table(branch).get("not") == {}


def _merged(outer: dict[str, Json], inner: dict[str, Json]) -> dict[str, Json]:
    merged = outer | inner
    first, second = _table(outer.get("properties")), _table(inner.get("properties"))
    if first and second:
        both = {key: _table(first[key]) | _table(second[key]) for key in first if key in second}
        merged["properties"] = first | second | both
    if "required" in merged:
        merged["required"] = _list(outer.get("required")) + _list(inner.get("required"))
    return merged


def _kind_of(schema: dict[str, Json]) -> str:
    kinds = types_of(schema)
    if "const" in schema or "enum" in schema:
        return "string"
    implied = "object" if "properties" in schema else "array" if "items" in schema else "string"
    return next(
        (kind for kind in ("string", "integer", "number", "boolean", "array", "object") if kind in kinds),
        implied,
    )
