"""Changes the arguments of a refused call until the tool accepts it, guided by the error messages."""

import re
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import combinations, zip_longest

from conformance.core.marks import MARK_PREFIX, without_marks, words_of
from conformance.suites.audit.arguments import ArgumentBuilder, Candidate, Parameter, Selection, is_within
from conformance.suites.audit.caller import SurveyCaller
from conformance.suites.audit.guesses import forms_in, is_a_url, urls_on, words_in
from conformance.suites.audit.refusals import was_accepted, words_in_answer
from conformance.targets.audited.session import AuditedCall

_MAX_OPTIONS = 80
"""The most options that are tried for one parameter."""
_MAX_COMBINED = 6
"""How many of the absent parameters that a refusal names are tried in every combination."""


@dataclass(frozen=True)
class Recipe:
    """Says how to build one call: which options its parameters take, and which optional ones it has."""

    selection: Selection = field(default_factory=dict)
    optionals: frozenset[str] = frozenset()

    def selecting(self, name: str, index: int) -> "Recipe":
        return Recipe({**self.selection, name: index}, self.optionals)

    def adding(self, *names: str) -> "Recipe":
        """Returns a copy with these optional parameters too. A union's name stands for its property."""
        return Recipe(self.selection, self.optionals.union(name.rstrip("|") for name in names))

    def without(self, name: str) -> "Recipe":
        return Recipe(self.selection, frozenset(each for each in self.optionals if not is_within(each, name)))

    def joined_with(self, other: "Recipe") -> "Recipe":
        return Recipe({**self.selection, **other.selection}, self.optionals | other.optionals)


class Progress(IntEnum):
    """How far a call has got."""

    REFUSED = 0
    ANSWERED = 1
    """The call was accepted, and led to no request and no program."""
    STARTED = 2
    """The call got as far as a request or a program, and then failed because of its arguments."""
    DONE = 3
    """The call got as far as a request or a program, and succeeded or failed only on the made-up reply."""


@dataclass
class Repairer:
    """Searches from a refused call's recipe for one that the tool accepts."""

    builder: ArgumentBuilder
    caller: SurveyCaller

    def build(self, recipe: Recipe) -> Candidate:
        return self.builder.build(recipe.selection, recipe.optionals)

    def call(self, recipe: Recipe) -> AuditedCall:
        return self.caller.attempt(self.build(recipe))

    def optionals_of(self, recipe: Recipe) -> list[str]:
        return self.builder.build(recipe.selection).optional

    def progress(self, recipe: Recipe) -> Progress:
        call = self.caller.attempt(candidate := self.build(recipe))
        if not (call.requests or call.programs):
            return Progress.ANSWERED if was_accepted(call) else Progress.REFUSED
        if was_accepted(call):
            return Progress.DONE
        is_over_our_reply = call.requests and not (_blamed(call, candidate) or self._asked_for(recipe, call))
        return Progress.DONE if is_over_our_reply else Progress.STARTED

    def is_a_wrong_guess(self, recipe: Recipe, name: str) -> bool:
        """Whether the refusal blames only this parameter, and its value was a guess and not from an enum."""
        call, candidate = self.call(recipe), self.build(recipe)
        blamed = [(each.name, each.options == each.choices) for each in _blamed(call, candidate)]
        return blamed == [(name, False)] and not self._asked_for(recipe, call)

    def repaired(
        self, start: Recipe, kept: Collection[str], calls: int, goal: Progress = Progress.DONE
    ) -> Recipe:
        """Returns the recipe that got furthest within `calls` calls. The parameters in `kept` stay in it.

        Each answer that is unlike the earlier ones opens a new branch of the search. The changes that the
        newest answer suggests come first. When none is left, the branches take turns to guess.
        """
        best, limit = start, self.caller.calls_made + calls
        suggestions: list[Iterator[Recipe]] = [iter([start])]
        guesses: deque[Iterator[Recipe]] = deque()
        answers = set()
        while (recipe := _next_of(suggestions, guesses)) and self.caller.calls_made < limit:
            if (progress := self.progress(recipe)) >= goal:
                return recipe
            best = recipe if progress > self.progress(best) else best
            call = self.call(recipe)
            if (answer := _gist(call, self.build(recipe))) in answers:
                continue
            answers.add(answer)
            if progress is not Progress.ANSWERED:
                suggestions.append(self._suggested(recipe, call, kept))
            if not call.requests:
                guesses.append(self._guessed(recipe, call, kept))
        return best

    def _suggested(self, recipe: Recipe, call: AuditedCall, kept: Collection[str]) -> Iterator[Recipe]:
        """Yields changes to the parameters that a refusal names."""
        refusal, blamed = words_in_answer(call), _blamed(call, self.build(recipe))
        absent = self._asked_for(recipe, call)[:_MAX_COMBINED]
        groups = [names for size in range(len(absent)) for names in combinations(absent, size + 1)]
        # A URL stands for several parameters and overrides them, so they come first.
        yield from (
            recipe.adding(*names) for names in sorted(groups, key=lambda names: any(map(is_a_url, names)))
        )
        for parameter in blamed:
            self._learn(parameter, refusal, is_blamed=True)
        names = [each.name for each in blamed]
        yield from self._with_other_options(recipe, names, kept, slice(3))
        yield from self._without_each(recipe, names, kept)
        yield from self._with_other_options(recipe, names, kept, slice(3, None))

    def _guessed(self, recipe: Recipe, call: AuditedCall, kept: Collection[str]) -> Iterator[Recipe]:
        """Yields every single change, with the cheapest kinds first."""
        absent, parameters = self._absent(recipe), self.build(recipe).parameters
        yield (full := recipe.adding(*absent))
        yield from (recipe.adding(name) for name in absent)
        if was_accepted(call):  # The tool needs no request, or skipped a repository that had no owner.
            yield from (recipe.selecting(each.name, owner_and_name(each)) for each in parameters)
            return
        yield from self._without_each(recipe, sorted(recipe.optionals), kept)
        yield from self._without_each(full, absent, kept)
        for parameter in parameters:
            self._learn(parameter, words_in_answer(call), is_blamed=False)
        names = [each.name for each in parameters]
        newest = [name for name in names if any(is_within(name, each) for each in kept)]
        yield from self._with_other_options(recipe, newest, kept, slice(None))
        yield from self._with_other_options(recipe, names, kept, slice(None))

    def _absent(self, recipe: Recipe) -> list[str]:
        return [name for name in self.optionals_of(recipe) if name not in recipe.optionals]

    def _asked_for(self, recipe: Recipe, call: AuditedCall) -> list[str]:
        """Returns the absent parameters that the answer names."""
        return [name for name in self._absent(recipe) if _names(words_in_answer(call), name)]

    def _without_each(self, recipe: Recipe, names: list[str], kept: Collection[str]) -> Iterator[Recipe]:
        return (recipe.without(name) for name in names if not any(is_within(each, name) for each in kept))

    def _with_other_options(
        self, recipe: Recipe, names: list[str], kept: Collection[str], ranks: slice
    ) -> Iterator[Recipe]:
        """Yields recipes with another option for one parameter. The parameters take turns, best first."""
        turns = [
            [
                recipe.selecting(each.name, index)
                for index in _by_promise(each, each.name in self.caller.reached)[ranks]
            ]
            for each in self.build(recipe).parameters
            if each.name in names
            and not (each.is_choice and each.name in kept and each.name in recipe.selection)
        ]
        return (changed for turn in zip_longest(*turns) for changed in turn if changed)

    def _learn(self, parameter: Parameter, refusal: str, is_blamed: bool) -> None:
        """Adds options for a parameter from the clues, and from the forms and words that a refusal shows."""
        name, clues = parameter.name, self.caller.clues
        self.builder.add_options(name, [*forms_in(refusal, name), *clues.ids_for(name)])
        if is_blamed and not is_a_url(name) and name not in self.caller.reached:
            own = self.builder.names()
            words = (word for word in words_in(refusal) if MARK_PREFIX not in word and word not in own)
            self.builder.add_options(name, words, are_choices=True)
        if is_a_url(name) and clues.foreign_origin:
            self.builder.add_options(name, urls_on(clues.foreign_origin, name, refusal))


def owner_and_name(parameter: Parameter) -> int:
    """Returns the index of the option that has the form `owner/name`, or else 0."""
    options = enumerate(parameter.options)
    return next(
        (at for at, option in options if re.fullmatch(rf"{MARK_PREFIX}\w+/{MARK_PREFIX}\w+", str(option))), 0
    )


def _next_of(suggestions: list[Iterator[Recipe]], guesses: deque[Iterator[Recipe]]) -> Recipe | None:
    while suggestions:
        if recipe := next(suggestions[-1], None):
            return recipe
        suggestions.pop()
    while guesses:
        if recipe := next(guesses[0], None):
            guesses.rotate(-1)
            return recipe
        guesses.popleft()
    return None


def _by_promise(parameter: Parameter, has_worked: bool) -> list[int]:
    """Orders the options' indexes: the likeliest forms, then what was learned or listed, then the rest.

    The rest is left out for a parameter that has worked before, since the fault is then seldom its own.
    """
    options = parameter.options
    ranked = [
        *range(min(len(options), 3)),
        *(index for index, option in enumerate(options) if option in parameter.learned),
        *(index for index, option in enumerate(options) if option in parameter.choices),
        *range(0 if has_worked else len(options)),
    ]
    return list(dict.fromkeys(ranked))[:_MAX_OPTIONS]


def _gist(call: AuditedCall, candidate: Candidate) -> object:
    """Returns a key that is the same for answers that differ only in the values that they quote."""
    answer = words_in_answer(call)
    if was_accepted(call):
        return None
    for text in sorted(
        (each.text for each in candidate.parameters if len(each.text) > 2), key=len, reverse=True
    ):
        answer = answer.replace(text, "…")
    blamed = frozenset(each.name for each in _blamed(call, candidate))
    return re.sub(rf"(?i)\w*(\d|{MARK_PREFIX})\w*", "…", without_marks(answer)), blamed


def _blamed(call: AuditedCall, candidate: Candidate) -> list[Parameter]:
    """Returns the parameters whose name or value the answer holds."""
    answer = words_in_answer(call)
    return [each for each in candidate.parameters if _names(answer, each.name, each.text)]


def _names(answer: str, name: str, value: str = "") -> bool:
    """Whether the answer mentions a parameter's name or its value."""
    own = name.replace("[]", "").rpartition(".")[2]
    spellings = "|".join(map(re.escape, filter(None, (own, " ".join(words_of(own)), value))))
    # Only whole words count, as `state_reason` does not blame `state`.
    return bool(re.search(rf"(?i)(?<!\w)({spellings})(?!\w)", answer))
