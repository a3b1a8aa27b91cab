"""The search through one tool's code. It keeps each call that gets further, and builds on it."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from conformance.contract.model import Tool
from conformance.core.cases import Case
from conformance.core.feedback import Comparison, Feedback, Scalar
from conformance.core.findings import Finding
from conformance.core.jsonvalue import ABSENT, Place, dump
from conformance.core.trial import Call
from conformance.engine.session import Listener
from conformance.suites.literals.aims import Aim, Aimer, Contents
from conformance.suites.literals.dictionary import Dictionary
from conformance.suites.literals.drafts import Draft, is_status, ordinary_drafts
from conformance.suites.literals.guesses import Guesser
from conformance.suites.literals.variations import variations

CALLS_PER_EXAMPLE = 40
"""A certification gives a tool at most so many calls for each of its `--examples`."""
GUESSES_PER_EXAMPLE = 25
"""These are for a target that gives no feedback."""
CALLS_PER_EXAMPLE_IN_FUZZ = 10
MAX_CORPUS = 200
_MOST_CONSTANTS = 6


class _Step(NamedTuple):
    draft: Draft
    aimed_at: Comparison | None = None


class _Shot(NamedTuple):
    test: Comparison
    aim: Aim
    is_special: bool
    """Its constant is the target's own, and not one that the contract has too."""


class Search(Listener):
    wants_feedback = True

    def __init__(self, tool: Tool, dictionary: Dictionary) -> None:
        self._tool, self._dictionary = tool, dictionary
        self._starts = list(ordinary_drafts(tool))
        self._plain = Draft(self._starts[0].document | {"params": tool.smallest}).call(tool)
        self._first = deque(_Step(each) for each in self._starts)
        # The three queues take turns, so that many constants cannot crowd out the other branches.
        self._of_constants: deque[Iterator[_Step]] = deque()
        self._of_the_contract: deque[Iterator[_Step]] = deque()
        self._variations: deque[Iterator[_Step]] = deque()
        self._guesses: Iterator[Draft] | None = None
        self._made: set[int] = set()
        self._reached: set[object] = set()
        self._aimed: set[object] = set()
        self._read: defaultdict[frozenset[str], set[Comparison]] = defaultdict(set)
        self._contents: dict[Place, Contents] = {}
        self._feedback: Feedback | None = None
        self._step: _Step | None = None
        self._has_aimed = False
        self.corpus: list[Draft] = []
        """The drafts that reached something new."""
        self.failures: defaultdict[tuple[str, str], list[tuple[Draft, Finding]]] = defaultdict(list)

    def fed_back(self, case: Case, feedback: Feedback) -> None:
        self._feedback = feedback

    def judged(self, case: Case, findings: list[Finding]) -> None:
        assert self._step
        for finding in findings:
            self.failures[finding.group].append((self._step.draft, finding))
        self._learn(self._step)

    def calls(self, seed: str, examples: int) -> Iterator[Call]:
        """Follows the feedback as far as it leads, or makes guesses where there is none."""

        def steps() -> Iterator[_Step]:
            yield from self._queued()
            if not self._has_aimed:
                yield from map(_Step, islice(self._guessed(Random(seed)), examples * GUESSES_PER_EXAMPLE))

        return islice(self._calls(steps()), examples * CALLS_PER_EXAMPLE)

    def _calls(self, steps: Iterable[_Step]) -> Iterator[Call]:
        for step in steps:
            if (key := hash(dump(step.draft.document))) not in self._made and step.draft.can_be_judged(
                self._tool
            ):
                self._made.add(key)
                self._step, self._feedback = step, None
                yield step.draft.call(self._tool, self._plain)

    def _queued(self) -> Iterator[_Step]:
        while self._first:
            yield self._first.popleft()
        queues = (self._of_constants, self._variations, self._of_constants, self._of_the_contract)
        while any(queues):
            for queue in queues:
                while queue and (step := next(queue[0], None)) is None:
                    queue.popleft()
                if queue and step:
                    queue.rotate(-1)
                    yield step

    def _learn(self, step: _Step) -> None:
        feedback, self._feedback = self._feedback, None
        if feedback is None:
            return
        draft, aimed_at = step
        self._dictionary.secrets.note_opened(feedback.opened)
        outcomes = {(test.site, test.held) for test in feedback.comparisons}
        news = outcomes.union(feedback.reached) - self._reached
        self._reached |= news
        has_turned = aimed_at is not None and (aimed_at.site, not aimed_at.held) in outcomes
        is_special = bool(draft.constants) and draft.is_accepted_by(self._tool)
        has_a_new_key = aimed_at is not None and aimed_at.relation == "key"
        is_a_start = any(draft is each for each in self._starts)
        if not (news or is_a_start or (has_turned and is_special) or has_a_new_key):
            return
        if news and not is_a_start and len(self.corpus) < MAX_CORPUS:
            self.corpus.append(draft)
        if news and is_special:
            self._variations.appendleft(map(_Step, variations(self._tool, draft)))
        context = draft.constants if is_special and len(draft.constants) < _MOST_CONSTANTS else frozenset()
        self._take_aim(draft, feedback.comparisons, context, bool(news))

    def _take_aim(
        self, draft: Draft, tests: Iterable[Comparison], context: frozenset[str], is_new: bool
    ) -> None:
        """Each test is aimed at once, and again in each call that holds other constants of the target."""
        aimer, read = (
            Aimer(self._tool, draft, self._contents_of(draft), self._dictionary),
            self._read[context],
        )
        first: list[_Shot] = []
        again: list[_Shot] = []
        for test in tests:
            if test in read:
                continue
            read.add(test)
            for aim in aimer.aims(test):
                is_ordinary = self._dictionary.is_ordinary(aim.constant) or is_status(aim.edits[0].place)
                is_dull = is_ordinary or _is_punctuation(aim.constant) or aimer.holds(aim.constant)
                shot = _Shot(test, aim, not is_dull)
                key = test.site, tuple(edit[:2] for edit in aim.edits)
                if key not in self._aimed:
                    first.append(shot)
                elif context and (key, context) not in self._aimed and _may_join(draft, aim):
                    fills_an_added_object = aim.edits[0].place[:-1] in draft.pinned
                    again += [shot] if shot.is_special or is_new or fills_an_added_object else []
                self._aimed |= {key, (key, context)}
        self._has_aimed |= bool(first)
        # A test that only this call has reached lies deeper than those that wait, so it goes before them.
        deeper = [each for each in first if each.is_special or context]
        self._of_constants.appendleft(
            self._steps(draft, sorted(deeper, key=lambda each: not each.is_special))
        )
        self._of_the_contract.append(self._steps(draft, [each for each in first if each not in deeper]))
        repeats = self._steps(draft, sorted(again, key=lambda each: not each.is_special))
        self._variations.appendleft(each for each in repeats if each.draft.is_accepted_by(self._tool))

    def _steps(self, draft: Draft, shots: list[_Shot]) -> Iterator[_Step]:
        for test, aim, is_special in shots:
            if self._is_no_secret(test, aim):
                edited = draft
                for edit in aim.edits:
                    edited = edited.edited(self._tool, edit) or edited
                constants = draft.constants | {str(aim.constant)} if is_special else draft.constants
                yield _Step(replace(edited, constants=constants), test)

    def _is_no_secret(self, test: Comparison, aim: Aim) -> bool:
        names = [*test.names, *(str(edit.place[-1]) for edit in aim.edits[:1])]
        values = {aim.constant, *(edit.goal.wanted for edit in aim.edits if edit.goal.kind == "equals")}
        dictionary = self._dictionary
        return all(dictionary.is_ordinary(each) or dictionary.secrets.allows(each, names) for each in values)

    def _contents_of(self, draft: Draft) -> list[Contents]:
        """Most drafts share their replies with the one before, so those are not read again."""
        places: list[Place] = [
            ("params",),
            *(("replies", at) for at in range(len(draft.document["replies"]))),
        ]
        for place in places:
            if place not in self._contents or self._contents[place].value is not draft.at(place):
                self._contents[place] = Contents(draft.at(place), place)
        return [self._contents[place] for place in places]

    def _guessed(self, random: Random) -> Iterator[Draft]:
        if self._guesses is None:
            starts = [(each, self._contents_of(each)) for each in self._starts]
            self._guesses = Guesser(self._tool, self._dictionary, starts).guesses(random)
        return self._guesses


class EndlessSearch(Search):
    """The search of `fuzz`, which starts from the corpus of earlier runs and lasts for the whole budget."""

    def __init__(self, tool: Tool, dictionary: Dictionary, corpus: Iterable[Draft]) -> None:
        super().__init__(tool, dictionary)
        self._first += (_Step(each) for each in corpus if not dictionary.secrets.is_in(dump(each.document)))

    def calls(self, seed: str, examples: int) -> Iterator[Call]:
        """Goes on where the last round stopped. When feedback leads no further, it varies the corpus."""
        random, calls = Random(seed), examples * CALLS_PER_EXAMPLE_IN_FUZZ

        def steps() -> Iterator[_Step]:
            for _ in range(calls * 3):  # Some drafts are repeats, and a tool may have few in all.
                yield from self._queued()
                guess = (
                    next(self._guessed(random), None) if not self.corpus or random.random() < 0.5 else None
                )
                yield _Step(guess or self._stirred(random))

        # The calls that feedback suggests are worth more than random ones, so they come on top.
        # The first round goes without them, so that a small budget reaches every tool.
        suggested = islice(self._calls(self._queued()), examples * CALLS_PER_EXAMPLE if self._made else 0)
        return chain(suggested, islice(self._calls(steps()), calls))

    def _stirred(self, random: Random) -> Draft:
        """One kept draft with the pinned values of another, varied twice."""
        drafts = self._starts + self.corpus
        draft, other = random.choices(drafts, [1 + 3 * len(each.constants) for each in drafts], k=2)
        for place in sorted(other.pinned, key=repr):
            value = other.at(place)
            if value is not ABSENT and draft.is_free(place) and (joined := draft.with_value(place, value)):
                draft = Draft(joined.document, draft.pinned | {place}, draft.constants | other.constants)
        for _ in range(random.randint(1, 2)):
            draft = random.choice(list(variations(self._tool, draft)))
        return draft


def _is_punctuation(constant: Scalar) -> bool:
    """Parsers and encoders test every call for such texts. Combining them would use up the budget."""
    return isinstance(constant, str) and len(constant) <= 2 and not any(map(str.isalpha, constant))


def _may_join(draft: Draft, aim: Aim) -> bool:
    """A second prefix or part can join a pinned text, but a new value would undo what it was pinned for."""
    return all(
        draft.is_free(edit.place) or edit.part or edit.goal.kind not in ("equals", "becomes")
        for edit in aim.edits
    )
