"""Builds a tool's arguments from its input schema. Only the tool's answer shows whether they are valid."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from conformance.core.errors import CannotRun, suggestion
from conformance.core.jsonvalue import Json, Place, as_object, dump, value_at, with_value
from conformance.core.marks import KEY, marks_in
from conformance.core.schema_shapes import shape_of
from conformance.core.shape import Shape
from conformance.suites.audit.guesses import listed_words, numbers_for, texts_for, urls_on

MAX_DEPTH = 10
MAX_PARAMETERS = 300
MAX_BRANCHES = 200
MAX_ITEMS = 100

Selection = Mapping[str, int]
"""The index of the option that each parameter takes. Under `name|` is the index of a union's branch.

A parameter or a union that is not listed takes its first.
"""
Optionals = Collection[str] | None
"""The names of the optional properties that a call has. None stands for all of them."""
Preferences = Callable[[str, tuple[Json, ...], bool], list[str]]
"""A function that returns values to try first.

It is given a parameter's name, its options, and whether the tool takes an owner.
"""


@dataclass(frozen=True)
class Parameter:
    """A string, number or boolean somewhere in the arguments, or a map's key."""

    name: str
    """Examples are `owner`, `files[].path`, and for a map `inputs.{key}` and `inputs.*`."""
    place: Place
    value: Json
    options: tuple[Json, ...] = ()
    """The values that are worth trying, with the likeliest first."""
    choices: tuple[Json, ...] = ()
    """The options that may select what the tool does, as an enum's do."""
    optional: bool = False
    learned: tuple[Json, ...] = ()
    """The options that a refusal or a result has suggested."""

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
        """Returns a copy of the arguments in which this parameter is `text`."""
        if not self.is_key:
            return with_value(arguments, self.place, text)
        entries = value_at(arguments, self.place[:-1]).items()
        renamed = {text if key == self.place[-1] else key: value for key, value in entries}
        return with_value(arguments, self.place[:-1], renamed)


@dataclass
class Candidate:
    """Arguments that may be valid, with what could be changed in them."""

    arguments: Json = None
    parameters: list[Parameter] = field(default_factory=list)
    optional: list[str] = field(default_factory=list)
    """The names of the optional properties that the arguments have or could have."""
    unions: dict[str, int] = field(default_factory=dict)
    """The number of branches of each union."""

    @classmethod
    def of_example(cls, example: dict[str, Json]) -> "Candidate":
        return cls(example, list(_parameters_in(example, "", ())))

    def alternatives(self) -> Iterator[tuple[str, int]]:
        """Yields each branch and each choice, since any of them may make the tool do something else."""
        for name, branches in self.unions.items():
            yield from ((name, index) for index in range(branches))
        for each in self.parameters:
            if each.is_choice:
                choices = set(map(dump, each.choices))
                yield from (
                    (each.name, at) for at, option in enumerate(each.options) if dump(option) in choices
                )


def is_within(name: str, outer: str) -> bool:
    """Whether `name` is the parameter `outer`, or a property or an item inside it."""
    return name == outer or name.startswith((f"{outer}.", f"{outer}["))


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
    """Raises CannotRun if a user's example has a name that the schema lacks.

    A server would ignore the name, and the example would show nothing.
    """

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


class ArgumentBuilder:
    """Knows the options of each of a tool's parameters, and builds arguments from a selection of them."""

    def __init__(
        self,
        schema: Json,
        examples: Collection[dict[str, Json]] = (),
        description: str = "",
        preferred: Preferences = lambda *_: [],
        origin: str = "",
    ) -> None:
        """A value in `examples` becomes its parameter's first option.

        The description is the tool's. `origin` is that of the server's API, if that is not GitHub's.
        """
        self.is_cut_short = False
        """Whether the schema has more parameters, levels or branches than any candidate holds."""
        self._shape = shape_of(schema)
        self._has_an_owner = "owner" in self._shape.fields
        self._description = description
        self._preferred = preferred
        self._origin = origin
        self._given = {
            each.name: each.value for one in examples for each in Candidate.of_example(one).parameters
        }
        self._guesses: dict[tuple[str, Shape], tuple[list[Json], list[Json]]] = {}
        self._added_options: dict[str, list[Json]] = defaultdict(list)
        self._added_choices: dict[str, list[Json]] = defaultdict(list)

    def build(self, selection: Selection, optionals: Optionals = None) -> Candidate:
        candidate = Candidate()
        built = _Walk(self, selection, optionals, candidate).value(self._shape, "", (), False)
        candidate.arguments = as_object(built)
        return candidate

    def add_options(self, name: str, values: Iterable[Json], *, are_choices: bool = False) -> None:
        """Adds options after a parameter's known ones, so that every selection keeps its meaning."""
        values = list(values)
        self._added_options[name] += [each for each in values if each not in self._added_options[name]]
        self._added_choices[name] += values if are_choices else []

    def names(self) -> list[str]:
        """Returns the name of every parameter, in any branch."""
        names = dict.fromkeys(self._given)
        waiting: list[Selection] = [{}]
        seen: set[tuple[str, int, int]] = set()
        for selection in islice(waiting, MAX_BRANCHES):
            candidate = self.build(selection)
            names |= dict.fromkeys(each.name for each in candidate.parameters)
            for name, count in candidate.unions.items():
                new = [index for index in range(1, count) if (name, count, index) not in seen]
                seen |= {(name, count, index) for index in new}
                waiting += [{**selection, name: index} for index in new]
        self.is_cut_short |= len(waiting) > MAX_BRANCHES
        return list(names)

    def parameter(self, name: str, shape: Shape, place: Place, index: int, optional: bool) -> Parameter:
        """Returns the parameter with the option at this index as its value."""
        given = [self._given[name]] if name in self._given else []
        learned: tuple[Json, ...] = ()
        if choices := shape.values or ((False, True) if shape.kind == "boolean" else ()):
            options, given = choices, [each for each in given if each in choices]
        else:
            if (name, shape) not in self._guesses:
                guesses, words = self._guess(name, shape)
                self._guesses[name, shape] = (
                    [*self._preferred(name, tuple(guesses), self._has_an_owner), *guesses],
                    words,
                )
            guesses, words = self._guesses[name, shape]
            learned = tuple(filter(shape.has_type_of, self._added_options[name]))
            options = tuple(dict.fromkeys([*guesses, *learned]))
            choices = tuple(dict.fromkeys([*words, *self._added_choices[name]]))
        if given:
            options = (*given, *(each for each in options if each not in given))
        return Parameter(name, place, options[index % len(options)], options, choices, optional, learned)

    def _guess(self, name: str, shape: Shape) -> tuple[list[Json], list[Json]]:
        if shape.json_type in ("integer", "number"):
            return numbers_for(name, dict(shape.keywords)), []
        # Servers made from Python functions describe their parameters in the docstring.
        line = re.search(
            rf"(?m)^\W*(?:param )?{re.escape(name)}\W*(?:\(.*?\))?\s*[:-](.*)", self._description
        )
        keywords = {"description": line[1] if line else "", **shape.keywords}
        prose = f"{keywords['description']} {self._description}"
        urls = urls_on(self._origin, name, prose) if self._origin else []
        return texts_for(name, keywords, self._has_an_owner, urls), listed_words(name, keywords)


@dataclass
class _Walk:
    """One walk over a tool's shape, which builds the arguments and notes their parts in the candidate."""

    builder: ArgumentBuilder
    selection: Selection
    optionals: Optionals
    candidate: Candidate

    def value(self, shape: Shape, name: str, place: Place, optional: bool) -> Json:
        shape = self._selected_branch(shape, name)
        if shape.kind == "object" or not place:
            return {} if self._must_stop(shape, place) else self._object(shape, name, place, optional)
        if shape.kind == "array":
            return [] if self._must_stop(shape, place) else self._array(shape, name, place, optional)
        parameter = self.builder.parameter(name, shape, place, self.selection.get(name, 0), optional)
        if not isinstance(parameter.value, dict | list):
            self.candidate.parameters.append(parameter)
        return parameter.value

    def _object(self, shape: Shape, name: str, place: Place, optional: bool) -> Json:
        built: dict[str, Json] = {}
        for key, inner in shape.fields.items():
            inner_name = f"{name}.{key}".removeprefix(".")
            if inner.optional:
                self.candidate.optional.append(inner_name)
            if not inner.optional or self._is_wanted(inner_name):
                built[key] = self.value(inner, inner_name, (*place, key), optional or inner.optional)
        if place and shape.parts.map_entry:
            keys, values = shape.parts.map_entry
            keys, index = self._selected_branch(keys, name + KEY), self.selection.get(name + KEY, 0)
            parameter = self.builder.parameter(name + KEY, keys, place, index, True)
            key = str(parameter.value)
            self.candidate.parameters.append(replace(parameter, place=(*place, key), value=key))
            built[key] = self.value(values, f"{name}.*", (*place, key), True)
        return built

    def _array(self, shape: Shape, name: str, place: Place, optional: bool) -> Json:
        if fixed := shape.parts.prefix_items:
            return [
                self.value(item, f"{name}[{at}]", (*place, at), optional) for at, item in enumerate(fixed)
            ]
        items = [self.value(shape.item, f"{name}[]", (*place, 0), optional)]
        # Further items only fill the list, so they are no parameters.
        filler = _Walk(self.builder, self.selection, self.optionals, Candidate())
        least = shape.keywords.get("minItems")
        for at in range(1, min(least, MAX_ITEMS) if isinstance(least, int) else 1):
            items.append(filler.value(shape.item, f"{name}[{at}]", (*place, at), optional))
        return items

    def _selected_branch(self, shape: Shape, name: str) -> Shape:
        while shape.kind == "union":
            name += "|"
            if len(shape.branches) > 1:
                self.candidate.unions[name] = len(shape.branches)
            shape = shape.branches[self.selection.get(name, 0) % len(shape.branches)]
        return shape

    def _is_wanted(self, name: str) -> bool:
        wanted = self.optionals
        return wanted is None or name in wanted or any(is_within(each, name) for each in wanted)

    def _must_stop(self, shape: Shape, place: Place) -> bool:
        size = len(self.candidate.parameters) + len(self.candidate.optional)
        is_too_much = len(place) > MAX_DEPTH or size > 2 * MAX_PARAMETERS
        self.builder.is_cut_short |= is_too_much and not shape.recursive
        return shape.recursive or is_too_much
