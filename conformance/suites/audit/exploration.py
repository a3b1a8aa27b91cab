"""Finds the valid calls of a tool: in each mode the smallest call, and then a call with each parameter.

A mode is a selection of enum values or union branches that has its own endpoints or required arguments, such
as one action of a tool that has many.
"""

import re
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from urllib.parse import unquote_plus

from conformance.core.jsonvalue import Json
from conformance.suites.audit.arguments import ArgumentBuilder, Parameter, is_within
from conformance.suites.audit.caller import GaveUp, SurveyCaller
from conformance.suites.audit.repair import Progress, Recipe, Repairer, owner_and_name
from conformance.suites.audit.survey import ToolSurvey
from conformance.targets.audited.session import AuditedCall

LONG_ENUM = 40
"""Each value of a longer enum is called once, and only those that act differently are followed further."""
CALLS_FOR_THE_FIRST = 200
CALLS_FOR_SOMETHING_NEW = 80
CALLS_FOR_SOMETHING_KNOWN = 6
"""The calls allowed to repair a tool's first call, a new mode or parameter, and a parameter met before."""


def explore(
    builder: ArgumentBuilder, caller: SurveyCaller, examples: Collection[dict[str, Json]]
) -> ToolSurvey:
    """Surveys one tool: tries the user's examples, and then searches each mode for valid calls."""
    with suppress(GaveUp):
        for number, example in enumerate(examples, 1):
            caller.try_example(number, example)
        _Exploration(builder, caller).visit_every_mode()
    builder.names()
    if builder.is_cut_short:
        caller.survey.shortfalls.append("its schema has more parameters, levels or branches than are tried")
    return caller.finish()


class _Exploration:
    """A breadth-first search over the modes of one tool."""

    def __init__(self, builder: ArgumentBuilder, caller: SurveyCaller) -> None:
        self._builder = builder
        self._caller = caller
        self._repairer = Repairer(builder, caller)
        self._build, self._call = self._repairer.build, self._repairer.call
        self._unlike_values: dict[str, set[int]] = {}
        self._tried_alternatives: set[tuple[str, int]] = set()
        self._tried_selections: set[frozenset[tuple[str, int]]] = set()
        self._repaired_optionals: dict[str, Recipe | None] = {}

    def visit_every_mode(self) -> None:
        # Each queued mode is a recipe, with the names of the choices that select the mode.
        modes = deque([(Recipe(), tuple[str, ...]())])
        visited = []
        while modes:
            start, choices = modes.popleft()
            fullest = self._grown(self._smallest(start, choices), choices)
            visited.append(fullest)
            for name, index in self._new_modes(fullest):
                modes.append((Recipe({**fullest.selection, name: index}).adding(name), (*choices, name)))
        for fullest in visited:
            self._pursue_unseen(fullest)

    def _smallest(self, start: Recipe, choices: tuple[str, ...]) -> Recipe:
        """Returns the recipe of a mode's smallest valid call, or else the recipe that got furthest."""
        calls = CALLS_FOR_SOMETHING_NEW if choices else CALLS_FOR_THE_FIRST
        smallest = self._repairer.repaired(start.adding(*choices), choices, calls)
        lone_words = self._caller.forget_calls_without_an_owner()
        for parameter in self._builder.build(smallest.selection).parameters:
            if parameter.name in lone_words:
                smallest = smallest.selecting(parameter.name, owner_and_name(parameter))
        return smallest

    def _grown(self, smallest: Recipe, choices: tuple[str, ...]) -> Recipe:
        """Adds each optional parameter alone, and returns a call that has as many as will go together."""
        repairer, fullest = self._repairer, smallest
        if (goal := repairer.progress(smallest)) is Progress.REFUSED:
            return smallest
        optionals = [name for name in repairer.optionals_of(smallest) if name not in smallest.optionals]
        if repairer.progress(everything := smallest.adding(*optionals)) >= goal:
            fullest = everything
        for name in optionals:
            is_known = name in self._repaired_optionals
            start = smallest.adding(name)
            if (earlier := self._repaired_optionals.get(name)) and name in earlier.selection:
                start = Recipe({name: earlier.selection[name], **start.selection}, start.optionals)
            calls = CALLS_FOR_SOMETHING_KNOWN if is_known else CALLS_FOR_SOMETHING_NEW
            one = repairer.repaired(start, (*choices, name), calls, goal)
            works = repairer.progress(one) >= goal
            self._repaired_optionals[name] = one if works else earlier
            if not is_known and smallest.optionals - set(choices) and not self._was_reached(name):
                # The smallest call's optional parameters may override this one, so try it without them.
                repairer.repaired(
                    Recipe(smallest.selection).adding(*choices, name), (*choices, name), calls, goal
                )
            if (
                works
                and name not in fullest.optionals
                and repairer.progress(fullest.joined_with(one)) >= goal
            ):
                fullest = fullest.joined_with(one)
        return fullest

    def _was_reached(self, name: str) -> bool:
        return any(is_within(each, name) for each in self._caller.reached)

    def _new_modes(self, fullest: Recipe) -> Iterator[tuple[str, int]]:
        """Calls each branch and choice, and yields those that need a search of their own."""
        candidate, call = self._build(fullest), self._call(fullest)
        flags = {each.name: 1 for each in candidate.parameters if each.options == (False, True)}
        for name, index in self._alternatives(fullest):
            changed = fullest.selecting(name, index).adding(name)
            selection = frozenset(changed.selection.items())
            if self._build(changed).arguments == candidate.arguments and not name.endswith("|"):
                continue
            if selection in self._tried_selections or (
                name[-1] == "|" and fullest.selection.get(name, 0) == index
            ):
                continue
            self._tried_selections.add(selection)
            known = len(self._caller.endpoints)
            other = self._call(changed)
            if call.acted and other.acted and _differ(call, other):
                self._caller.note_switch(
                    candidate if name in fullest.optionals else self._build(changed), name
                )
            # A first refusal may only mean that this choice needs other arguments.
            is_first = (name, index) not in self._tried_alternatives
            self._tried_alternatives.add((name, index))
            may_need_others = not other.acted and not self._repairer.is_a_wrong_guess(changed, name)
            if len(self._caller.endpoints) > known or (is_first and (name.endswith("|") or may_need_others)):
                yield name, index
            elif flags:
                self._call(Recipe({**flags, **changed.selection}, changed.optionals))

    def _alternatives(self, recipe: Recipe) -> list[tuple[str, int]]:
        everything, unlike = self._builder.build(recipe.selection), self._unlike_values
        for each in everything.parameters:
            if len(each.choices) > LONG_ENUM and each.name not in unlike:
                unlike[each.name] = self._values_that_differ(recipe, each)
        return [
            (name, at) for name, at in everything.alternatives() if name not in unlike or at in unlike[name]
        ]

    def _values_that_differ(self, recipe: Recipe, enum: Parameter) -> set[int]:
        """Calls each value, and returns the index of one value for each way in which the tool acts."""
        arguments = self._build(recipe.selecting(enum.name, 0).adding(enum.name)).arguments
        ways: dict[object, int] = {}
        for index, value in enumerate(enum.options):
            call = self._caller.glance(enum.set_in(arguments, value))
            lines = (unquote_plus(f"{sent.method} {sent.url}") for sent in call.requests)
            requests = tuple(re.sub(r"\d+", "0", line.replace(str(value), "", 1)) for line in lines)
            way = requests, call.refusal is None, bool(call.fault), *(each.group for each in call.findings)
            ways.setdefault(way, index)
        return set(ways.values())

    def _pursue_unseen(self, recipe: Recipe) -> None:
        """Tries other values for the parameters that have shown in no request or program.

        A tool may drop a value of the wrong form, or convert one beyond recognition.
        """
        candidate, call = self._build(recipe), self._call(recipe)
        for each in candidate.parameters if call.acted else ():
            for index in range(min(len(each.options), 3)):
                if each.name in self._caller.reached or each.is_choice:
                    break
                other = self._call(recipe.selecting(each.name, index))
                if other.acted and _differ(call, other):
                    self._caller.note_switch(candidate, each.name)


def _differ(one: AuditedCall, other: AuditedCall) -> bool:
    def essence(call: AuditedCall) -> list[object]:
        return [(sent.method, sent.url, sent.body, sent.header("accept")) for sent in call.requests]

    return essence(one) != essence(other) or one.programs != other.programs
