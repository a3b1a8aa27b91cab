"""Builds replies in which every leaf, which is a field that holds a single value, varies at once.

A leaf may repeat what the call named, such as its branch, or nearly repeat it, or name something else. Its
*subject* says what kind of thing it holds, such as an `account` or a `ref`.
"""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import cycle
from random import Random

from msgspec import Struct

from conformance.contract.model import Params, Tool
from conformance.core.jsonvalue import Json, Place, key_at
from conformance.core.shape import Shape
from conformance.suites.cases.real_values import pool_named, subjects_of
from conformance.suites.replies.tables import subjects, texts, words

_MAX_VARIED_DEPTH = 3
_TIMES = ("2019-05-01T08:00:00Z", "2026-01-02T02:04:05Z", "2026-03-14T16:42:31Z", "2099-01-01T00:00:00Z")
_UNIX_TIMES = (0, 1_556_697_600, 1_773_506_551)
_NULL_CHANCES = (0.1, 0.1, 0.1, 0.1, 0.9)
"""The chance of a null in each object in turn. A high one combines nulls with many other values."""
_INTEGERS = ("integer", "int64")

_PRESENT = object()
"""Stands for the typical value of a nullable object."""

Facts = dict[str, list[Json]]
"""The values that a call names, by their subject, such as `account` or `ref`."""


class Leaf(Struct, frozen=True):
    """A place in a reply whose value can vary among its options or among the values of its subject."""

    place: Place
    usual: Json
    subject: str
    options: tuple[Json, ...]
    nullable: bool


Chooser = Callable[[Leaf], Json]
"""Returns the value for a leaf."""
Builder = Callable[[Chooser], Json]


def builder(shape: Shape, value: Json, place: Place = (), owner: Shape | None = None) -> Builder:
    """Returns a function that rebuilds `value`, and asks a chooser for the value of each leaf."""
    nullable, either, shape = shape.nullable and bool(place), shape, shape.branch_for(value)
    if isinstance(value, list):
        items = [builder(shape.item, item, (*place, index), owner) for index, item in enumerate(value)]
        return lambda choose: [item(choose) for item in items]
    if not isinstance(value, dict):
        leaf = Leaf(place, value, _subject(shape, place, owner), _options(either, place, owner), nullable)
        is_constant = not (leaf.subject or leaf.options or nullable)
        return _ConstantBuilder(value) if is_constant else lambda choose: choose(leaf)
    if sum(isinstance(step, str) and step != "data" for step in place) >= _MAX_VARIED_DEPTH + (
        "data" in place
    ):
        return _ConstantBuilder(value)
    built = {key: builder(shape.fields[key], value[key], (*place, key), shape) for key in value}
    fields = [(key, field) for key, field in built.items() if not isinstance(field, _ConstantBuilder)]
    whole = Leaf(place, _PRESENT, "", (), True) if nullable and "data" not in place else None
    return lambda choose: (
        None if whole and not choose(whole) else value | {key: field(choose) for key, field in fields}
    )


@dataclass
class _ConstantBuilder:
    value: Json

    def __call__(self, choose: Chooser) -> Json:
        return self.value


@cache
def _subject_of_field() -> dict[str, str]:
    return {field: subject for subject, fields in subjects().fields.items() for field in fields}


def _subject(shape: Shape, place: Place, owner: Shape | None) -> str:
    key = key_at(place)
    if shape.kind in _INTEGERS:
        return "number" if key in ("id", "number") or key.endswith("_id") else ""
    if owner is None:
        return ""
    if key == "name" and "full_name" in owner.fields and shape.kind == "string":
        return "repository"
    names = (f"{owner.name}.{key}", f"{key_at(place[:-1])}.{key}", key)
    subject = next(filter(None, map(_subject_of_field().get, names)), "")
    return subject if shape.kind == "string" or (shape.kind, subject) == ("uri", "repository-url") else ""


def _options(shape: Shape, place: Place, owner: Shape | None) -> tuple[Json, ...]:
    if shape.kind == "union":
        options = tuple(each for branch in shape.branches for each in _options(branch, place, owner))
        is_a_time = {"integer", "date-time"} <= {branch.kind for branch in shape.branches}
        return (*_TIMES, *_UNIX_TIMES) if is_a_time else options
    if shape.kind == "string":
        return tuple(dict.fromkeys((*shape.values, *words(owner.name if owner else "", key_at(place)))))
    if shape.kind in _INTEGERS:
        return 0, 1, 2, 1200
    if shape.kind == "enum":
        return shape.values if len(shape.values) > 1 else ()
    return {"boolean": (True, False), "date-time": _TIMES}.get(shape.kind, ())


def facts_of(tool: Tool, params: Params) -> Facts:
    """Collects what a call's params name, in the forms in which a reply would repeat it."""
    facts: Facts = {}
    for name, subject in subjects_of(tool).items():
        if (value := params.get(name)) is not None:
            facts.setdefault(subject, []).extend(value if isinstance(value, list) else [value])
    owner, repo = facts.get("account", ["octo-org"])[0], facts.get("repository", ["hello"])[0]
    full_name = repo if "/" in repo else f"{owner}/{repo}"
    refs = [ref.rpartition(":")[2] for ref in facts.get("ref", ())]
    return facts | {
        "repository": [name.rpartition("/")[2] for name in facts.get("repository", ())],
        "full-name": [full_name],
        "repository-url": [f"{tool.api.root}/repos/{full_name}"] if full_name.isascii() else [],
        "ref": refs,
        "head-label": [f"{owner}:{ref}" for ref in refs],
        "workflow": [f".github/workflows/{name}" for name in facts.get("workflow", ())],
    }


def near_copy(value: Json, subject: str) -> Json:
    """Returns the same text with its letters in the other case, or with other line ends."""
    if not isinstance(value, str) or subject in ("commit", "node"):
        return value
    if subject == "repository-url":
        return value.lower()
    return value.replace("\n", "\r\n") if "\n" in value else value.swapcase()


def as_sent(leaf: Leaf, value: Json) -> Json:
    """The value in the form that this field has in a reply, such as Base64 for a file."""
    if leaf.subject == "file":
        return base64.encodebytes(value.encode()).decode()
    is_qualified = leaf.subject == "ref" and str(leaf.usual).startswith("refs/")
    return f"refs/heads/{value}" if is_qualified else value


@cache
def realistic_values(subject: str) -> Sequence[str]:
    """The values that people and programs really write for this subject."""
    if subject == "full-name":
        return "fork-org/Hello_World.js", "octo-org/other"
    if subject == "head-label":
        return "fork-org:main", "fork-org:feature/guide"
    return *subjects().more.get(subject, ()), *pool_named(subject)


@cache
def all_prose() -> str:
    """Joins all the prose that a guest may react to into one text, so that one reply can hold it all."""
    return "\n\n".join((*subjects().more["prose"], *texts().kinds["prose"].values))


class ValuePicker:
    """Picks values at random. Each leaf goes through all its options before any of them comes again."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._nulls = cycle(_NULL_CHANCES)
        self._unused: dict[object, list[Json]] = {}

    def mixed(self, facts: Facts, prose: str = "") -> Chooser:
        """A chooser for the leaves of one object."""
        return partial(self._pick, facts, prose, next(self._nulls))

    def _pick(self, facts: Facts, prose: str, nulls: float, leaf: Leaf) -> Json:
        """Picks null, what the call names or nearly that, the usual value, a real value, or `prose`."""
        roll = self._random.random
        if leaf.nullable and roll() < (_NULL_CHANCES[0] if leaf.usual is _PRESENT else nulls):
            return None
        if not leaf.subject:
            return self._next_option(leaf, "options", leaf.options)
        if leaf.subject == "number":
            return self._random.choice((1, 2, *facts.get("number", ())[:1]))
        if leaf.subject == "prose" and prose and roll() < 0.4:
            return prose
        if roll() < 0.5:
            if not (given := facts.get(leaf.subject)):
                return leaf.usual
            value = self._random.choice(given)
            return as_sent(leaf, value if roll() < 0.75 else near_copy(value, leaf.subject))
        if (common := leaf.options or subjects().more.get(leaf.subject)) and roll() < 0.5:
            return as_sent(leaf, self._next_option(leaf, "common", common))
        return (
            as_sent(leaf, self._next_option(leaf, "real", realistic_values(leaf.subject)))
            if realistic_values(leaf.subject)
            else leaf.usual
        )

    def _next_option(self, leaf: Leaf, kind: str, options: Sequence[Json]) -> Json:
        if not options:
            return leaf.usual
        if not (unused := self._unused.get((leaf.place, kind))):
            unused = self._unused[leaf.place, kind] = self._random.sample(options, len(options))
        return unused.pop()
