"""Plants constants without feedback: each where its context suggests, together with its neighbours."""

import heapq
import re
from collections.abc import Iterator, Sequence
from random import Random

from msgspec.structs import replace

from conformance.contract.model import Tool
from conformance.core.jsonvalue import Place, dump
from conformance.suites.literals.aims import Contents
from conformance.suites.literals.dictionary import Dictionary, value_of
from conformance.suites.literals.drafts import Draft, Edit, is_header, is_status
from conformance.suites.literals.goals import Goal
from conformance.suites.literals.source import Constant
from conformance.suites.literals.variations import variations

_MOST_NEIGHBOURS = 8
_REPOSITORY = re.compile(r"(?:/repos/)?(?P<owner>[\w.-]+)/(?P<repo>[\w.-]+)/?")
_NOT_FIELDS = ("body", "headers", "params", "")
"""Source code gives these names to a whole message, more often than to a field of a reply."""


class Guesser:
    def __init__(
        self, tool: Tool, dictionary: Dictionary, starts: Sequence[tuple[Draft, list[Contents]]]
    ) -> None:
        self._tool, self._dictionary, self._starts = tool, dictionary, starts
        self._fields = {key for _, parts in starts for each in parts for key in each.by_key}

    def guesses(self, random: Random) -> Iterator[Draft]:
        """It never ends. A constant gets a share of the drafts by how likely it is to matter to this tool."""
        queue = [(-self._weight(each), random.random(), 0, each) for each in self._dictionary.worth_trying]
        heapq.heapify(queue)
        while queue:
            weight, _, tries, constant = queue[0]
            heapq.heapreplace(
                queue, (weight * (tries + 2) / (tries + 3), random.random(), tries + 1, constant)
            )
            yield self._guess(constant, tries, random)

    def _weight(self, constant: Constant) -> float:
        value, tools = value_of(constant), self._dictionary.tools_near(constant.clause)
        weight = 4.0 if constant.is_tested else 1.0 if isinstance(value, str) else 0.3
        key = next(iter(constant.names), "")
        has_its_own_key = self._dictionary.has(key) and not self._dictionary.is_ordinary(key)
        if self._dictionary.is_ordinary(value) and not has_its_own_key:
            weight /= 6
        if isinstance(value, str) and (value.count(" ") > 3 or value.endswith((".rs", ".go", ".js", ".mjs"))):
            weight /= 4  # Prose and the names of source files are seldom compared with anything.
        if "headers" in constant.names or not self._fields.isdisjoint(constant.names):
            weight *= 2
        return weight * (4 if self._tool.name in tools else 0.5 if tools else 1)

    def _guess(self, constant: Constant, tries: int, random: Random) -> Draft:
        """The first tries take the source at its word. Later ones leave more to chance."""
        starts = self._starts if tries < 3 else random.sample(self._starts, len(self._starts))
        having = (
            each for name in constant.names for each in starts if self._places_of(name, constant, each[1])
        )
        draft, contents = next(having, starts[0])
        others = self._dictionary.near(constant, (2, 0, 5)[tries] if tries < 3 else random.randint(0, 6))
        if constant.is_tested:
            others = [each for each in others if each.is_tested]
        others = [each for each in others if tries < 3 or random.random() < 0.7][:_MOST_NEIGHBOURS]
        fixed: set[Place] = set()
        for each in (constant, *others):
            for edit in self._edits(each, constant, contents, tries, random):
                if edit.place in fixed or (edit.place in draft.pinned and edit.goal.kind == "equals"):
                    continue
                edited = draft.edited(self._tool, edit)
                may_be_refused = each is constant and tries % 8 == 7
                if edited and (
                    edit.place[0] != "params" or may_be_refused or edited.is_accepted_by(self._tool)
                ):
                    draft = edited
                    if edit.goal.kind == "equals" and isinstance(edit.goal.wanted, str):
                        fixed.add(edit.place)
        values = [value_of(each) for each in (constant, *others)]
        own = [str(each) for each in values if not self._dictionary.is_ordinary(each)]
        draft = replace(draft, constants=frozenset(own[:1]))
        if tries < 3 or random.random() < 0.25:
            return draft
        return random.choice([*variations(self._tool, draft)] or [draft])

    def _edits(
        self, constant: Constant, chief: Constant, contents: list[Contents], tries: int, random: Random
    ) -> Iterator[Edit]:
        goal, value = constant.goal, value_of(constant)
        if goal.kind == "matches":
            goal = goal._replace(by=tries)
        places = [] if goal.kind == "becomes" else self._named(constant, contents)
        if isinstance(value, int) and 200 <= value < 600 and (not places or "status" in constant.names):
            places = list(filter(is_status, contents[-1].by_key.get("status", ())))
        repository = _REPOSITORY.fullmatch(value) if isinstance(value, str) else None
        if (
            repository
            and "owner" in self._tool.fields
            and (not places or {"owner", "repo"} <= {*constant.names})
        ):
            yield from (
                Edit(("params", name), Goal("equals", repository[name])) for name in ("owner", "repo")
            )
            if tries % 2 == 0:
                return
        if places and (tries < 3 or random.random() < 0.85):
            if goal.kind == "equals" and isinstance(value, str) and "split" in constant.names:
                goal = Goal(random.choice(["starts", "contains", "ends"]), _between_separators(constant))
            yield from (Edit(place, goal) for place in places)
        elif constant is chief or not self._dictionary.is_ordinary(value):
            yield from self._anywhere(constant, constant is chief and tries % 2 == 0, contents, random)

    def _named(self, constant: Constant, contents: list[Contents]) -> list[Place]:
        """The places that the nearest name stands for. Of a reply's, they are those that most names fit."""
        places = next(
            filter(None, (self._places_of(name, constant, contents) for name in constant.names)), []
        )
        fit = {each: sum(step in constant.names for step in each[1:]) for each in places}
        of_params = [each for each in places if each[0] == "params"]
        of_replies = [each for each in places if each[0] != "params" and fit[each] == max(fit.values())]
        return of_params[: 1 + (len(of_params) > 2)] + of_replies[:10]

    def _places_of(self, name: str, constant: Constant, contents: list[Contents]) -> list[Place]:
        if name == str(constant.goal.wanted).lower():
            return []
        lists = [each for part in contents for each, _ in part.lists if each[-1] == name]
        if lists and constant.goal.kind == "length":
            return lists
        places = [place for each in contents for place in each.by_key.get(name, ())]
        return [each for each in places if each[0] == "params" or name not in _NOT_FIELDS or len(each) > 3]

    def _anywhere(
        self, constant: Constant, everywhere: bool, contents: list[Contents], random: Random
    ) -> Iterator[Edit]:
        goal, value = constant.goal, value_of(constant)
        if goal.kind != "becomes":
            kind = int if goal.kind in ("equals", "remainder") and isinstance(value, int) else str
            if not constant.is_tested and kind is str and random.random() < 0.3:
                goal = Goal(random.choice(["starts", "ends", "contains"]), value)
            for part in contents:
                places = part.by_type[kind][:60]
                yield from (Edit(each, goal) for each in places if everywhere or random.random() < 0.3)
        for place, _ in contents[-1].objects[:4]:
            if len(place) > 2 or place[0] == "params":  # It may be a field or a header that the call lacks.
                key = next((name for name in constant.names if not self._dictionary.is_ordinary(name)), "")
                if key and goal.kind != "becomes":
                    yield Edit((*place, key), goal)
                if isinstance(value, str) and goal.kind in ("equals", "becomes") and " " not in value:
                    name, held = (value.lower(), "1") if is_header((*place, "")) else (value, True)
                    yield Edit((*place, name), Goal("becomes", dump(held)))


def _between_separators(constant: Constant) -> str:
    separator = next((name for name in constant.names if len(name) == 1 and not name.isalnum()), "/")
    return f"{separator}{constant.goal.wanted}{separator}"
