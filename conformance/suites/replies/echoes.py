"""Replies in which every field varies, and names what a call names, or nearly, or something else."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import cycle
from random import Random
from typing import NamedTuple

from conformance.contract.compaction import Place
from conformance.contract.model import Params, Tool
from conformance.contract.reply_shapes import ReplyShape
from conformance.core.jsonvalue import Json
from conformance.suites.cases.real_values import pool_named, subjects_of
from conformance.suites.replies.samples import branch_for, key_at
from conformance.suites.replies.tables import subjects, texts, words

_DEEPEST = 3
_TIMES = ("2019-05-01T08:00:00Z", "2026-01-02T02:04:05Z", "2026-03-14T16:42:31Z", "2099-01-01T00:00:00Z")
_UNIX_TIMES = (0, 1_556_697_600, 1_773_506_551)
_NULLS = (0.1, 0.1, 0.1, 0.1, 0.9)
"""The share of nulls in one object after another. Where it is high, a null meets many other values."""
_INTEGERS = ("integer", "int64")

_THERE = object()
"""The usual of an object that may be null."""

Facts = dict[str, list[Json]]
"""What a call names, by subject."""


class Spot(NamedTuple):
    """A place in a reply that can vary: among its options, or else in what it says of its subject."""

    place: Place
    usual: Json
    subject: str
    options: tuple[Json, ...]
    nullable: bool


Builder = Callable[[Callable[[Spot], Json]], Json]


def builder(shape: ReplyShape, value: Json, place: Place = (), owner: ReplyShape | None = None) -> Builder:
    """It makes `value` anew, with what a given function says for each spot."""
    nullable, either, shape = shape.nullable and bool(place), shape, branch_for(shape, value)
    if isinstance(value, list):
        items = [builder(shape.members[0], item, (*place, index), owner) for index, item in enumerate(value)]
        return lambda say: [item(say) for item in items]
    if not isinstance(value, dict):
        spot = Spot(place, value, _subject(shape, place, owner), _options(either, place, owner), nullable)
        return (lambda say: say(spot)) if spot.subject or spot.options or nullable else _Fixed(value)
    if sum(isinstance(step, str) and step != "data" for step in place) >= _DEEPEST + ("data" in place):
        return _Fixed(value)
    built = {key: builder(shape.fields[key], value[key], (*place, key), shape) for key in value}
    fields = [(key, field) for key, field in built.items() if not isinstance(field, _Fixed)]
    whole = Spot(place, _THERE, "", (), True) if nullable and "data" not in place else None
    return lambda say: (
        None if whole and not say(whole) else value | {key: field(say) for key, field in fields}
    )


@dataclass
class _Fixed:
    value: Json

    def __call__(self, say: Callable[[Spot], Json]) -> Json:
        return self.value


@cache
def _subject_of_field() -> dict[str, str]:
    return {field: subject for subject, fields in subjects().fields.items() for field in fields}


def _subject(shape: ReplyShape, place: Place, owner: ReplyShape | None) -> str:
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


def _options(shape: ReplyShape, place: Place, owner: ReplyShape | None) -> tuple[Json, ...]:
    if shape.kind == "union":
        options = tuple(each for branch in shape.members for each in _options(branch, place, owner))
        is_a_time = {"integer", "date-time"} <= {branch.kind for branch in shape.members}
        return (*_TIMES, *_UNIX_TIMES) if is_a_time else options
    if shape.kind == "string":
        return tuple(dict.fromkeys((*shape.values, *words(owner.name if owner else "", key_at(place)))))
    if shape.kind in _INTEGERS:
        return 0, 1, 2, 1200
    if shape.kind == "enum":
        return shape.values if len(shape.values) > 1 else ()
    return {"boolean": (True, False), "date-time": _TIMES}.get(shape.kind, ())


def facts_of(tool: Tool, params: Params) -> Facts:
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


def nearly(value: Json, subject: str) -> Json:
    """In another case, or with other line ends."""
    if not isinstance(value, str) or subject in ("commit", "node"):
        return value
    if subject == "repository-url":
        return value.lower()
    return value.replace("\n", "\r\n") if "\n" in value else value.swapcase()


def as_sent(spot: Spot, value: Json) -> Json:
    """In the form that the field has in a reply."""
    if spot.subject == "file":
        return base64.encodebytes(value.encode()).decode()
    is_qualified = spot.subject == "ref" and str(spot.usual).startswith("refs/")
    return f"refs/heads/{value}" if is_qualified else value


@cache
def real(subject: str) -> Sequence[str]:
    """What people and programs write there."""
    if subject == "full-name":
        return "fork-org/Hello_World.js", "octo-org/other"
    if subject == "head-label":
        return "fork-org:main", "fork-org:feature/guide"
    return *subjects().more.get(subject, ()), *pool_named(subject)


@cache
def all_prose() -> str:
    """One text with all that a guest may look for, so that each other field meets all of it."""
    return "\n\n".join((*subjects().more["prose"], *texts().kinds["prose"].values))


class Dealer:
    """Each spot goes through all its options before one comes again, in an order of its own."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._nulls = cycle(_NULLS)
        self._decks: dict[object, list[Json]] = {}

    def mixed(self, facts: Facts, prose: str = "") -> Callable[[Spot], Json]:
        """For one object."""
        return partial(self._said, facts, prose, next(self._nulls))

    def _said(self, facts: Facts, prose: str, nulls: float, spot: Spot) -> Json:
        """Null, what the call names or nearly that, the usual, or a real value; for a text, `prose` too."""
        luck = self._random.random
        if spot.nullable and luck() < (_NULLS[0] if spot.usual is _THERE else nulls):
            return None
        if not spot.subject:
            return self._deal(spot, "options", spot.options)
        if spot.subject == "number":
            return self._random.choice((1, 2, *facts.get("number", ())[:1]))
        if spot.subject == "prose" and prose and luck() < 0.4:
            return prose
        if luck() < 0.5:
            if not (given := facts.get(spot.subject)):
                return spot.usual
            value = self._random.choice(given)
            return as_sent(spot, value if luck() < 0.75 else nearly(value, spot.subject))
        if (common := spot.options or subjects().more.get(spot.subject)) and luck() < 0.5:
            return as_sent(spot, self._deal(spot, "common", common))
        return (
            as_sent(spot, self._deal(spot, "real", real(spot.subject))) if real(spot.subject) else spot.usual
        )

    def _deal(self, spot: Spot, kind: str, options: Sequence[Json]) -> Json:
        if not options:
            return spot.usual
        if not (deck := self._decks.get((spot.place, kind))):
            deck = self._decks[spot.place, kind] = self._random.sample(options, len(options))
        return deck.pop()
