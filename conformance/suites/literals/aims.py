"""Reads a comparison that the target made, finds its value in the call, and works out how to turn it.

This is input-to-state correspondence, as in the fuzzer RedQueen: most values reach a test nearly unchanged.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from conformance.contract.model import Tool
from conformance.core.feedback import MAX_TEXT, NEITHER, OTHER, SUBJECT, Comparison, Scalar, Value
from conformance.core.jsonvalue import NOT_JSON, Json, Place, dump, key_at, parse, places_in, value_at
from conformance.suites.literals.dictionary import Dictionary
from conformance.suites.literals.drafts import Draft, Edit, is_header, is_status
from conformance.suites.literals.goals import Goal, GoalKind, neighbours_of

_MOST_PLACES = 3
_MOST_MEMBERS = 8
_MOST_GUESSES = 4
_SEPARATORS = re.compile(r"""[/?&=:#@,"'{}\[\]\s]+""")


class Aim(NamedTuple):
    """Edits that may turn one test."""

    edits: tuple[Edit, ...]
    constant: Scalar
    """The target's own value that they bring into the call."""


class Contents:
    """The values of the params or of one reply, in the forms by which they are looked for."""

    def __init__(self, value: Json, place: Place) -> None:
        self.value = value
        self.by_value: defaultdict[str, list[Place]] = defaultdict(list)
        self.by_key: defaultdict[str, list[Place]] = defaultdict(list)
        self.texts: list[tuple[Place, str]] = []
        self.lists: list[tuple[Place, list[Json]]] = []
        self.objects: list[tuple[Place, set[str]]] = []
        for at, held in places_in(value, place):
            if isinstance(held, dict):
                self.objects.append((at, {key.lower() for key in held}))
            elif isinstance(held, list):
                self.lists.append((at, held))
            else:
                self.by_value[text := _normal(held)].append(at)
                self.by_key[key_at(at).lower()].append(at)
                if isinstance(held, str) and text:
                    self.texts.append((at, text))

    @cached_property
    def by_type(self) -> defaultdict[type, list[Place]]:
        """The places of the params or of a body, by the type of their value."""
        by_type = defaultdict(list)
        for place in chain.from_iterable(self.by_value.values()):
            if not (is_status(place) or is_header(place)):
                by_type[type(value_at(self.value, place[1 if place[0] == "params" else 2 :]))].append(place)
        return by_type


class Aimer:
    """Finds the aims for the comparisons of one call."""

    def __init__(self, tool: Tool, draft: Draft, contents: list[Contents], dictionary: Dictionary) -> None:
        self._tool, self._draft, self._contents, self._dictionary = tool, draft, contents, dictionary
        self._names: set[str] = set()
        self._objects: dict[tuple[Value, ...], Place | None] = {}

    def aims(self, test: Comparison) -> Iterator[Aim]:
        self._names = {name.lower() for name in (*test.names, test.last_key)}
        subject, other, side = test.subject, test.other, test.constant_side
        if test.relation in ("equals", "order") and (
            side == SUBJECT or (side == NEITHER and not self._exact(subject) and self._exact(other))
        ):
            subject, other = other, subject
        match test.relation:
            case "equals" if test.held:
                places = [place for place in self._exact(subject) if "body" in place[2:3]]
                yield from _at(places, _another_than(subject), None)
            case "equals":
                yield from self._equal(subject, [other])
            case "order":
                yield from self._order(subject, other)
            case "in" if isinstance(other, tuple):
                yield from self._equal(subject, other) if side != SUBJECT else ()
                yield from self._member(subject, other) if side != OTHER else ()
            case "in" if not test.held and side != OTHER:
                yield from self._in_text(other, "contains", [subject])
            case "key" if isinstance(other, tuple):
                if side != OTHER and (holder := self._object_like(other)):
                    yield from self._key(subject, other, holder)
                elif side != SUBJECT:
                    yield from self._equal(subject, other)
            case "starts" | "ends" | "matches" if not test.held:
                yield from self._in_text(
                    subject, test.relation, other if isinstance(other, tuple) else [other]
                )
            case "length" | "count" | "remainder" if type(other) is int:
                yield from self._measure(test.relation, subject, other, test.by)

    def holds(self, value: Scalar) -> bool:
        return any(_normal(value) in each.by_value for each in self._contents)

    def _equal(self, seen: Value, wanted: Iterable[Value]) -> Iterator[Aim]:
        if isinstance(seen, tuple):
            yield from self._equal_items(seen, wanted)
            return
        places = self._exact(seen)
        part = seen if isinstance(seen, str) and not places else ""
        places = places or self._holding(part)
        if not places and not (part and self._within(part)):
            return
        members = [each for each in wanted if each != seen and not isinstance(each, tuple | None)]
        members.sort(key=self._dictionary.is_ordinary)
        for member in members[:_MOST_MEMBERS]:
            if places:
                yield from _at(places, Goal("equals", member), member, part)
            elif isinstance(member, str):
                yield from self._aligned(part, member)

    def _equal_items(self, seen: tuple[Value, ...], wanted: Iterable[Value]) -> Iterator[Aim]:
        """A tuple such as `(owner, repo)` is met item by item, and a list in the call is replaced whole."""
        for items in [each for each in wanted if isinstance(each, tuple) and each != seen][:_MOST_MEMBERS]:
            constant = " ".join(map(str, items))
            aims = [next(self._equal(one, [two]), None) for one, two in zip(seen, items, strict=False)]
            if len(seen) == len(items) and (edits := [edit for aim in aims if aim for edit in aim.edits]):
                yield Aim(tuple(edits), constant)
            if all(isinstance(each, str) for each in items):
                yield from _at(self._lists_like(seen), Goal("becomes", dump(items)), constant)

    def _order(self, seen: Value, bound: Value) -> Iterator[Aim]:
        if isinstance(seen, tuple | bool) or isinstance(bound, tuple) or self._is_a_limit(bound):
            return
        places = self._exact(seen)
        if bound in (200, 300) and any(map(is_status, places)):
            return  # A search starts with both a success and an error.
        if not places and type(seen) is int and not self._is_a_word(seen):
            # The number was computed, perhaps from a param, as an offset is from a page.
            numbers = [key for key, value in self._draft.params.items() if type(value) is int]
            places = [] if self._dictionary.is_ordinary(bound) else [("params", key) for key in numbers]
        for value in neighbours_of(bound, seen):
            yield from _at(places, Goal("equals", value), bound)

    def _member(self, item: Value, members: tuple[Value, ...]) -> Iterator[Aim]:
        if (
            isinstance(item, tuple)
            or item in members
            or (self.holds(item) and not self._dictionary.has(item))
        ):
            return
        aims = [aim for member in members[:_MOST_PLACES] for aim in self._equal(member, [item])]
        free = [aim for aim in aims if aim.edits[0].part or self._draft.is_free(aim.edits[0].place)]
        yield from free[:1] or _at(self._lists_like(members), Goal("equals", item), item)

    def _key(self, key: Value, keys: tuple[Value, ...], holder: Place) -> Iterator[Aim]:
        """Adds a key that the target looks for, or turns a value that it may take for true or false."""
        if not (isinstance(key, str) and key) or (holder[0] == "replies" and len(holder) == 2):
            return
        place = (*holder, key.lower() if is_header(holder) else key)
        values: list[Json] = [f"v{zlib.crc32(key.encode()) % 10_000}"]
        if key in keys:
            now = self._draft.at(place)
            if isinstance(now, bool):
                values = [not now]
            else:
                values = [] if now or holder[0] == "params" else [1 if now == 0 else values[0]]
        elif holder == ("params",) and (field := self._tool.fields.get(key)):
            values = [] if key in self._tool.maximal else [field.sample]
        elif is_header(holder):
            values = [str(1000 + zlib.crc32(key.encode()) % 9000)]
        elif self._dictionary.is_ordinary(key):
            values = [*values, [{"code": values[0]}]] if key.endswith("s") else [*values, {"id": values[0]}]
        else:
            values += [{"id": values[0]}, True, [values[0]], 7301]
        for value in values:
            yield Aim((Edit(place, Goal("becomes", dump(value))),), None if key in keys else key)

    def _in_text(self, seen: Value, kind: GoalKind, wanted: Iterable[Value]) -> Iterator[Aim]:
        if not isinstance(seen, str):
            return
        places = self._exact(seen)
        part = "" if places else seen
        places = places or self._holding(part)
        for text in [each for each in wanted if isinstance(each, str) and each][:_MOST_MEMBERS]:
            guesses = min(text.count("|") * 2 + 1, _MOST_GUESSES) if kind == "matches" else 1
            goals = [Goal(kind, text, guess if kind == "matches" else None) for guess in range(guesses)]
            if not places and not self._dictionary.is_ordinary(text):
                yield from self._in_composite(seen, goals[0])
            for goal in goals:
                yield from _at(places, goal, text, part)

    def _in_composite(self, seen: str, goal: Goal) -> Iterator[Aim]:
        """The text was made of several values of the call, as a URL or a body is."""
        if places := self._within(seen):
            if goal.kind != "matches":
                yield from self._aligned(seen, str(goal.wanted))
            yield from _at(places, goal, goal.wanted)

    def _aligned(self, seen: str, wanted: str) -> Iterator[Aim]:
        """Slides the wanted pieces along the seen ones, to where each is equal or came from the call."""
        pieces, along = (list(filter(None, map(unquote, _SEPARATORS.split(text)))) for text in (wanted, seen))
        found: list[tuple[int, tuple[Edit, ...]]] = []
        for start in range(min(len(along), 100) - len(pieces) + 1):
            unlike = [
                pair
                for pair in zip(along[start:], pieces, strict=False)
                if pair[0].lower() != pair[1].lower()
            ]
            places = [self._exact(one)[:1] for one, _ in unlike]
            if unlike and all(places):
                edits = (Edit(at, Goal("equals", new)) for [at], (_, new) in zip(places, unlike, strict=True))
                found.append((len(unlike), tuple(edits)))
        found.sort(key=lambda each: each[0])
        yield from (Aim(edits, wanted) for _, edits in found[:_MOST_PLACES])
        if len(pieces) == 2:  # It may be a field with its value, such as `"draft": true`.
            value = pieces[1] if parse(pieces[1]) is NOT_JSON else parse(pieces[1])
            named = [place for each in self._contents for place in each.by_key.get(pieces[0].lower(), ())]
            yield from _at(named, Goal("equals", value), wanted)

    def _measure(self, kind: GoalKind, seen: Value, bound: int, by: Scalar) -> Iterator[Aim]:
        if (
            kind != "remainder"
            and (self._is_a_limit(bound) or bound >= 100)
            and self._dictionary.is_ordinary(bound)
        ):
            return
        places = self._lists_like(seen) if isinstance(seen, tuple) else self._exact(seen)
        if not places and isinstance(seen, str) and kind == "length" and len(seen) < bound:
            places = self._within(seen)[-1:]
        now = len(seen) if isinstance(seen, str | tuple) and kind == "length" else bound - 1
        numbers = neighbours_of(bound, now) + [bound - 1] * (kind == "count")
        for number in [bound] if kind == "remainder" else numbers:
            yield from _at(places, Goal(kind, number, by), f"% {by}" if kind == "remainder" else bound)

    def _is_a_word(self, value: Value) -> bool:
        """The target may well have such a value from its own source, although the call holds it too."""
        return self._dictionary.has(value) or self._dictionary.is_ordinary(value)

    def _is_a_limit(self, bound: Scalar) -> bool:
        """The fixed cases try both sides of the contract's own limits."""
        return type(bound) is int and not 0 < bound < 1000 and self._dictionary.is_ordinary(bound)

    def _exact(self, seen: Value) -> list[Place]:
        if isinstance(seen, tuple):
            return []
        places = [place for each in self._contents for place in each.by_value.get(_normal(seen), ())]
        if named := [place for place in places if key_at(place).lower() in self._names]:
            return named
        if of_status := [place for place in places if is_status(place)]:
            return of_status
        is_common = len(str(seen)) < 3 or self._is_a_word(seen)
        return [
            place
            for place in places
            if not is_common or place in self._draft.pinned
            or (place[0] == "params" and not isinstance(seen, bool))
        ]  # fmt: skip

    def _holding(self, part: str) -> list[Place]:
        """The places whose text starts or ends with this part, or has it between separators."""
        if not any(map(str.isalnum, text := _normal(part))):
            return []
        places = [place for place, held in self._texts if text in held and _is_a_part(text, held)]
        if named := [each for each in places if key_at(each).lower() in self._names]:
            return named
        if self._is_a_word(part) or part.isdecimal():
            return [each for each in places if each in self._draft.pinned and not is_header(each)]
        return [each for each in places if each[0] == "params"] or (places if len(text) > 3 else [])

    def _within(self, whole: str) -> list[Place]:
        """The places whose text is a part of this one."""
        if self._is_a_word(whole):
            return []
        text = _normal(whole)
        places = [
            place for place, held in self._texts if len(held) > 2 and held in text and not is_header(place)
        ]
        of_params = [place for place in places if place[0] == "params"]
        return of_params if len(of_params) * 3 >= len(places) else [p for p in places if p[0] != "params"][:8]

    def _lists_like(self, items: tuple[Value, ...]) -> list[Place]:
        def is_alike(held: list[Json]) -> bool:
            if items and held and isinstance(held[0], str):
                return _normal(held[0]) in {_normal(each) for each in items if isinstance(each, str)}
            return len(held) == len(items) and (not held or isinstance(items[0], tuple | None))

        places = [place for each in self._contents for place, held in each.lists if is_alike(held)]
        return [place for place in places if key_at(place).lower() in self._names] or places[:_MOST_PLACES]

    def _object_like(self, keys: tuple[Value, ...]) -> Place | None:
        """The object of the call whose keys are most like these, which the target may have changed."""
        if keys not in self._objects:
            wanted = {key.lower() for key in keys if isinstance(key, str)}

            def likeness(each: tuple[Place, set[str]]) -> tuple[float, bool]:
                place, found = each
                return (len(found & wanted) + 0.01) / (
                    len(found | wanted) + 0.01
                ), place in self._draft.pinned

            place, found = max((each for part in self._contents for each in part.objects), key=likeness)
            is_alike = found == wanted or len(found & wanted) > 0.7 * min(len(found), len(wanted))
            self._objects[keys] = place if is_alike and (wanted or place in self._draft.pinned) else None
        return self._objects[keys]

    @cached_property
    def _texts(self) -> list[tuple[Place, str]]:
        return [text for each in self._contents for text in each.texts]


def _at(places: list[Place], goal: Goal, constant: Scalar, part: str = "") -> Iterator[Aim]:
    """Each param gets a call of its own, since its rules may refuse the value. A reply's places share one."""
    of_params = [place for place in places if place[0] == "params"]
    for place in of_params[: _MOST_PLACES * 2]:
        yield Aim((Edit(place, goal, part),), constant)
    if of_replies := [Edit(place, goal, part) for place in places if place[0] != "params"]:
        yield Aim(tuple(of_replies[:30]), constant)


def _is_a_part(part: str, whole: str) -> bool:
    before, _, after = whole.partition(part)
    return not before or whole.endswith(part) or not (before[-1].isalnum() or after[0].isalnum())


def _another_than(value: Value) -> Goal:
    if isinstance(value, bool):
        return Goal("equals", not value)
    return Goal("equals", value + 1 if isinstance(value, int) else "other")


def _normal(value: Scalar) -> str:
    """The target may have trimmed a value, changed its case, or read it as a number."""
    return (value[:MAX_TEXT] if isinstance(value, str) else str(value)).strip().lower()
