"""Finds the valid calls of a tool, and where each of their values lands."""

import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, islice
from urllib.parse import unquote_plus

from conformance.core.jsonvalue import Json, dump
from conformance.engine.give_up import GiveUpPolicy
from conformance.providers.traffic import NOT_FOUND, WireResponder
from conformance.suites.audit.arguments import (
    DraftArguments,
    Drafter,
    Parameter,
    Picks,
    Preferences,
    draft_of_example,
    is_within,
)
from conformance.suites.audit.marks import holds, without_marks, words_of
from conformance.suites.audit.provider import plausible
from conformance.suites.audit.refusals import reads_as_a_refusal, was_accepted, why_not_accepted
from conformance.suites.audit.sinks import SentRequest, Sink
from conformance.targets.audited.session import AuditedCall, AuditSession, OfferedTool

MAX_CALLS = 3000
MAX_CALLS_IN_VAIN = 500
MAX_SETTINGS = 6
LONG_ENUM = 40
"""Each value of a longer enum is called once, and only those that act differently are followed further."""
NO_LONGER = "a call that it had accepted no longer worked"


@dataclass(frozen=True)
class Baseline:
    """A valid call, and the requests that it means."""

    arguments: Json
    parameters: list[Parameter]
    requests: list[SentRequest]
    missing: int | None = None
    """The request that is answered with 404, as for a thing that the tool then creates."""
    programs: list[tuple[str, ...]] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """Why the call failed, if it only started a program. Payloads reach that, but nothing after it."""

    @property
    def acted(self) -> bool:
        return bool(self.requests or self.programs)

    @property
    def endpoints(self) -> set[object]:
        """What it does, whatever the values: the endpoint of each request, and each program's command."""
        return {*(each.endpoint for each in self.requests), *map(_command_of, self.programs)}

    def note(self, call: AuditedCall) -> None:
        self.requests.extend(map(SentRequest, call.requests))
        self.programs.extend(call.programs)
        if call.programs and not call.requests and not was_accepted(call):
            self.failures.append(why_not_accepted(call))

    def responder(self) -> WireResponder:
        numbers = count()
        return lambda sent: NOT_FOUND if next(numbers) == self.missing else plausible(sent)

    @property
    def setting(self) -> frozenset[tuple[str, str]]:
        """The choices that are not at their first option."""
        chosen = (each for each in self.parameters if each.is_choice and each.value != each.options[0])
        return frozenset((each.name, each.text) for each in chosen)

    def sinks(self, parameter: Parameter) -> set[tuple[Sink, object]]:
        """Returns the places that the parameter reaches, each with its endpoint or command."""
        found: set[tuple[Sink, object]] = {
            (sink, each.endpoint) for each in self.requests for sink in each.sinks(parameter.marks)
        }
        for argv in self.programs:
            if any(holds(word.lower(), mark) for word in argv[1:] for mark in parameter.marks):
                found.add(("program", _command_of(argv)))
        return found


@dataclass
class ToolSurvey:
    baselines: list[Baseline] = field(default_factory=list)
    uses: dict[str, list[tuple[Baseline, Parameter]]] = field(default_factory=dict)
    """For each parameter of an accepted call, enough baselines to show every place where it lands."""
    settings: dict[str, dict[object, tuple[Baseline, Parameter]]] = field(default_factory=dict)
    """And one for each setting of the choices, under which other code may fill the same place."""
    incidents: list[tuple[Json, AuditedCall]] = field(default_factory=list)
    """The arguments of the calls that ended in a fault or a finding."""
    why_refused: str = ""
    """Why the first call that failed did so, or why the tool was not called."""
    skipped: bool = False
    """Whether the user has asked that it be left out."""
    shortfalls: list[str] = field(default_factory=list)
    """Why the baselines may not show all that the tool does."""
    local_answers: set[str] = field(default_factory=set)
    """What it answered without a request, with the marks taken out."""
    bypass: tuple[Json, AuditedCall] | None = None

    @property
    def reached_the_wire(self) -> bool:
        return any(baseline.requests for baseline in self.baselines)


class _Enough(Exception):
    pass


def survey(
    session: AuditSession,
    tool: OfferedTool,
    examples: Collection[dict[str, Json]],
    on_call: Callable[[int], None],
    preferred: Preferences,
) -> ToolSurvey:
    """`on_call` is told how many calls have been made so far."""
    drafter = Drafter(tool.schema, examples, tool.description, preferred)
    surveyor = _Surveyor(session, tool, drafter, on_call)
    with suppress(_Enough):
        for number, example in enumerate(examples, 1):
            call = surveyor.attempt(draft := draft_of_example(example))
            if not _takes(call, draft):
                refused = f"example {number} in --arguments does not work: {why_not_accepted(call)}"
                surveyor.found.shortfalls.append(refused)
        surveyor.explore()
    drafter.names()
    if drafter.is_cut_short:
        surveyor.found.shortfalls.append("its schema has more parameters, levels or branches than are tried")
    return surveyor.finish()


def _takes(call: AuditedCall, draft: DraftArguments) -> bool:
    """A tool that fails on our made-up reply has still taken its arguments, if one of them was sent."""
    requests = list(map(SentRequest, call.requests))
    sends_one = any(request.sinks(each.marks) for request in requests for each in draft.parameters)
    return was_accepted(call) or (not call.fault and (sends_one or bool(requests and not draft.parameters)))


def doubt_shared_answers(surveys: Iterable[ToolSurvey]) -> None:
    """Tools that make no request, and all answer with one sentence, are refusing in a plain result."""
    local = [found for found in surveys if found.local_answers and not found.reached_the_wire]
    tools_that_say = Counter(answer for found in local for answer in found.local_answers)
    for found in local:
        if all(tools_that_say[answer] > 1 and len(answer.split()) > 2 for answer in found.local_answers):
            found.why_refused = f"it answers like another tool, “{min(found.local_answers)[:120]}”"
            found.baselines, found.uses = [], {}


class _Surveyor:
    def __init__(
        self, session: AuditSession, tool: OfferedTool, drafter: Drafter, on_call: Callable[[int], None]
    ) -> None:
        self._on_call = on_call
        self._accepted: dict[str, tuple[Baseline, Parameter]] = {}
        self._local_call: Baseline | None = None
        self._unlike_values: dict[str, set[int]] = {}
        self._has_answered = False
        self.found = ToolSurvey()
        self._session = session
        self._tool = tool
        self._drafter = drafter
        self._give_up = GiveUpPolicy()
        self._calls: dict[tuple[str, int | None], AuditedCall] = {}
        self._seen: set[object] = set()

    def explore(self) -> None:
        """A mode is a set of picks with endpoints of its own, such as one action of a consolidated tool."""
        modes: deque[Picks] = deque([{}])
        tried: set[tuple[str, int]] = set()
        met: set[frozenset[tuple[str, int]]] = set()
        settled = []
        while modes:
            picks, wanted = self._settle(modes.popleft())
            draft = self._drafter.draft(picks, wanted)
            call = self.attempt(draft)
            if call.acted:
                settled.append((picks, wanted))
            for name, index in self._forks(picks, wanted):
                fork = {**picks, name: index}
                if picks.get(name, 0) == index or frozenset(fork.items()) in met:
                    continue
                met.add(frozenset(fork.items()))
                known = self._endpoints()
                other = self.attempt(self._drafter.draft(fork, None if wanted is None else [*wanted, name]))
                if call.acted and other.acted and _differ(call, other):
                    self._note_switch(draft, name)
                # A first refusal may only mean that this choice needs other arguments.
                is_new = (name, index) not in tried and (name.endswith("|") or not other.acted)
                tried.add((name, index))
                if is_new or self._endpoints() != known:
                    modes.append(fork)
                elif flags := {each.name: 1 for each in draft.parameters if each.options == (False, True)}:
                    self.attempt(
                        self._drafter.draft(flags | fork, None if wanted is None else [*wanted, name])
                    )
        for picks, wanted in settled:
            self._pursue_unseen(picks, wanted)

    def finish(self) -> ToolSurvey:
        """A parameter that was accepted and is in no request still gets its payloads."""
        found = self.found
        if not found.baselines and self._local_call:
            found.baselines.append(self._local_call)
        for name, use in self._accepted.items():
            found.uses.setdefault(name, [use])
        if found.baselines and not self._has_answered:
            found.shortfalls.append(f"no call got an answer: {found.why_refused}")
        return found

    def _forks(self, picks: Picks, wanted: Collection[str] | None) -> list[tuple[str, int]]:
        draft = self._drafter.draft(picks)
        for each in draft.parameters:
            if len(each.choices) > LONG_ENUM and each.name not in self._unlike_values:
                self._unlike_values[each.name] = self._values_that_differ(picks, wanted, each)
        unlike = self._unlike_values
        return [(name, index) for name, index in draft.forks() if name not in unlike or index in unlike[name]]

    def _values_that_differ(self, picks: Picks, wanted: Collection[str] | None, enum: Parameter) -> set[int]:
        """Calls each value, and returns the index of one value for each way in which the tool acts."""
        draft = self._drafter.draft({**picks, enum.name: 0}, None if wanted is None else [*wanted, enum.name])
        ways: dict[object, int] = {}
        for index, value in enumerate(enum.options):
            self._on_call(len(self._calls) + index)
            call = self._session.call(self._tool, enum.set_in(draft.arguments, value), plausible)
            requests = (
                unquote_plus(f"{sent.method} {sent.url}").replace(str(value), "", 1) for sent in call.requests
            )
            way = tuple(re.sub(r"\d+", "0", each) for each in requests), call.refusal is None
            ways.setdefault((way, bool(call.fault), *(each.group for each in call.findings)), index)
            self._give_up.note(self._tool.name, call.responsiveness)
            if call.fault or call.findings:
                self.found.incidents.append((enum.set_in(draft.arguments, value), call))
                self._check_limits()
        return set(ways.values())

    def _pursue_unseen(self, picks: Picks, wanted: Collection[str] | None) -> None:
        """A tool may drop a value of the wrong form, or convert one beyond recognition."""
        draft = self._drafter.draft(picks, wanted)
        for each in draft.parameters:
            for index in range(min(len(each.options), 3)):
                if each.name in self.found.uses or each.is_choice:
                    break
                other = self.attempt(self._drafter.draft({**picks, each.name: index}, wanted))
                if other.acted and _differ(self.attempt(draft), other):
                    self._note_switch(draft, each.name)

    def _settle(self, picks: Picks) -> tuple[Picks, Collection[str] | None]:
        """Tries a mode with all, none and each of its optional parameters. Gives the maximal that works."""
        optional = self._drafter.draft(picks).optional
        singles = [[name] for name in optional]
        all_but_one = [[other for other in optional if not is_within(other, name)] for name in optional]
        if not any(self._reaches(picks, wanted) for wanted in (None, [], *singles, *all_but_one)):
            # Where a refusal names a parameter, a few calls find its form. Guessing takes many.
            ways = ((False, ()), (False, None), (True, ()), (True, None))
            picks = next(
                filter(None, (self._repaired(picks, wanted, blindly) for blindly, wanted in ways)), picks
            )
        picks = self._with_whole_repository(picks)
        for wanted in () if self._reaches(picks, None) else all_but_one:
            self._reaches(picks, wanted)  # Two may exclude each other, and a third need one of them.
        fewest = next((wanted for wanted in ([], *singles) if self._reaches(picks, wanted)), None)
        working = list(fewest or ())
        for name in optional if fewest is not None else ():
            wanted = [*(fewest or ()), name]
            refusal = (self.attempt(self._drafter.draft(picks, wanted)).refusal or "").lower()
            companions = [other for other in optional if other not in wanted and holds(refusal, other)]
            # A refusal may name the parameter that this one needs beside it.
            if companions and not self._reaches(picks, wanted):
                self._repaired(picks, wanted + companions, blindly=False)
            picks = self._repaired(picks, wanted, blindly=True, only=name) or picks
            if self._reaches(picks, wanted):
                working.append(name)
        if self._reaches(picks, None):
            return picks, None
        maximal = [wanted for wanted in (*all_but_one, working, fewest or []) if self._reaches(picks, wanted)]
        return picks, next(iter(maximal), [])

    def _reaches(self, picks: Picks, wanted: Collection[str] | None) -> bool:
        return self.attempt(self._drafter.draft(picks, wanted)).acted

    def _repaired(
        self, picks: Picks, wanted: Collection[str] | None, blindly: bool, only: str = ""
    ) -> Picks | None:
        """Tries other options for the parameters that the refusal names, and with `blindly` for the rest."""
        mended: set[str] = set()
        while not (call := self.attempt(draft := self._drafter.draft(picks, wanted))).acted:
            suspects = [
                each
                for each in draft.parameters
                if (not only or is_within(each.name, only)) and each.name not in mended
            ]
            blamed = [each for each in suspects if _blames(call, each)]
            if call.refusal is None and not blamed and not reads_as_a_refusal(call.output):
                # It needs no request, or has passed over a repository without its owner.
                pairs = ({**picks, each.name: at} for each in suspects if (at := _owner_and_name(each)))
                return next((each for each in islice(pairs, 8) if self._reaches(each, wanted)), None)
            suspects = blamed + [each for each in suspects if blindly and each not in blamed]
            for each in suspects:
                self._drafter.learn(each.name, call.refusal or call.output, each in blamed)
            # Last, it counts as progress if the refusal stops naming this one, or starts to name another.
            ways = [
                *((each, False) for each in suspects),
                *((each, True) for each in blamed or suspects if blindly),
            ]
            steps = (self._step(picks, wanted, each.name, each in blamed, hopeful) for each, hopeful in ways)
            if (step := next(filter(None, steps), None)) is None:
                return None
            picks = {**picks, step[0]: step[1]}
            mended.add(step[0])
        return picks

    def _step(
        self, picks: Picks, wanted: Collection[str] | None, name: str, blamed: bool, hopeful: bool
    ) -> tuple[str, int] | None:
        suspect = next(each for each in self._drafter.draft(picks, wanted).parameters if each.name == name)
        if suspect.options == suspect.choices:
            return None  # `explore` tries each of these.
        # Its listed words come right after its likeliest forms.
        for index in sorted(
            range(len(suspect.options)), key=lambda at: at > 2 and suspect.options[at] not in suspect.choices
        ):
            draft = self._drafter.draft({**picks, suspect.name: index}, wanted)
            call = self.attempt(draft)
            still_blamed = any(each.name == suspect.name and _blames(call, each) for each in draft.parameters)
            blames_another = any(_blames(call, each) for each in draft.parameters)
            moved_on = (blamed or blames_another) if hopeful else (blamed and blames_another)
            if call.acted or (moved_on and not still_blamed):
                return suspect.name, index
        return None

    def _with_whole_repository(self, picks: Picks) -> Picks:
        """A tool that means `owner/name` in one value may send a lone word too."""
        draft = self._drafter.draft(picks)
        for each in draft.parameters:
            if any(_lacks_an_owner(baseline, each.name) for baseline in self.found.baselines):
                picks = {**picks, each.name: _owner_and_name(each)}
                self._forget(each.name)
        return picks

    def _forget(self, name: str) -> None:
        kept = [baseline for baseline in self.found.baselines if not _lacks_an_owner(baseline, name)]
        self.found.baselines, self.found.uses, self.found.settings, self._seen = [], {}, {}, set()
        for baseline in kept:
            self._note(baseline)

    def attempt(self, draft: DraftArguments, missing: int | None = None) -> AuditedCall:
        key = dump(draft.arguments), missing
        if key in self._calls:
            return self._calls[key]
        self._check_limits()
        baseline = Baseline(draft.arguments, draft.parameters, [], missing)
        call = self._calls[key] = self._session.call(self._tool, draft.arguments, baseline.responder())
        self._give_up.note(self._tool.name, call.responsiveness)
        if call.fault or call.findings:
            self.found.incidents.append((draft.arguments, call))
        if call.bypass:
            self.found.bypass = draft.arguments, call
        self._on_call(len(self._calls))
        baseline.note(call)
        if missing is None:
            self._note_acceptance(baseline, call)
        known = self._endpoints()
        if baseline.acted and self._note(baseline) and missing is None and self._endpoints() != known:
            for step, request in enumerate(baseline.requests[:4]):
                if not request.writes:
                    self.attempt(draft, step)
        return call

    def _note_acceptance(self, baseline: Baseline, call: AuditedCall) -> None:
        self._has_answered |= not call.fault and (call.acted or was_accepted(call))
        if not was_accepted(call):
            self.found.why_refused = self.found.why_refused or why_not_accepted(call)
            return
        if self._tool.needs_a_request and not call.requests:
            self.found.why_refused = self.found.why_refused or "it declares a credential, and made no request"
            return
        for parameter in baseline.parameters:
            earlier = self._accepted.get(parameter.name)
            if earlier is None or (call.acted and not earlier[0].acted):
                self._accepted[parameter.name] = baseline, parameter
        if not call.acted:
            self._local_call = self._local_call or baseline
            self.found.local_answers.add(without_marks(call.output))

    def _check_limits(self) -> None:
        found = self.found
        if (
            len(self._calls) >= (MAX_CALLS if found.baselines else MAX_CALLS_IN_VAIN)
            or self._give_up.reason_to_skip(self._tool.name)
            or (found.bypass and not (found.baselines and self._session.isolated))
        ):
            found.shortfalls.append(f"the search for valid calls gave up after {len(self._calls):,} of them")
            raise _Enough

    def _endpoints(self) -> set[object]:
        return {each for baseline in self.found.baselines for each in baseline.endpoints}

    def _note(self, baseline: Baseline) -> bool:
        """Keeps it if it shows anything new."""
        is_new = not baseline.endpoints <= self._endpoints()
        for parameter in baseline.parameters:
            sinks = {(parameter.name, *each, bool(baseline.failures)) for each in baseline.sinks(parameter)}
            settings = self.found.settings.setdefault(parameter.name, {})
            if sinks and not parameter.is_choice and len(settings) < MAX_SETTINGS:
                settings.setdefault(baseline.setting, (baseline, parameter))
            if sinks - self._seen:
                self._seen |= sinks
                self.found.uses.setdefault(parameter.name, []).append((baseline, parameter))
                is_new = True
        if is_new:
            self.found.baselines.append(baseline)
        return is_new

    def _note_switch(self, draft: DraftArguments, name: str) -> None:
        """A choice that changes the requests has reached the wire, though its word is in none."""
        baseline = Baseline(draft.arguments, draft.parameters, [])
        baseline.note(self.attempt(draft))
        for parameter in draft.parameters:
            if parameter.name == name or (name.endswith("|") and parameter.is_choice):
                self.found.uses.setdefault(parameter.name, [(baseline, parameter)])


def _command_of(argv: tuple[str, ...]) -> tuple[str, ...]:
    """The program and its subcommands, such as `gh issue view`."""
    words = " ".join(argv).split()
    return tuple(word for word in words if word.isalpha() and not word.startswith("zq"))[:4]


def _differ(one: AuditedCall, other: AuditedCall) -> bool:
    def essence(call: AuditedCall) -> Iterator[object]:
        return ((sent.method, sent.url, sent.body, sent.header("accept")) for sent in call.requests)

    return list(essence(one)) != list(essence(other)) or one.programs != other.programs


def _owner_and_name(parameter: Parameter) -> int:
    """The option of that form, or else the first."""
    options = enumerate(parameter.options)
    return next((at for at, option in options if re.fullmatch(r"zq\w+/zq\w+", str(option))), 0)


def _lacks_an_owner(baseline: Baseline, name: str) -> bool:
    """Its lone word stands after `/repos/`, and no other parameter's follows."""
    for parameter in baseline.parameters:
        if (
            parameter.name == name
            and re.fullmatch(r"zq\w+", str(parameter.value))
            and not {"owner", "org", "user"} & set(words_of(name))
        ):
            alone = re.compile(f"/repos/{parameter.value}(/(?!zq)|$)")
            return any(alone.search(each.path) for each in baseline.requests)
    return False


def _blames(call: AuditedCall, parameter: Parameter) -> bool:
    own = parameter.name.replace("[]", "").rpartition(".")[2]
    spellings = "|".join(map(re.escape, filter(None, (own, " ".join(words_of(own)), parameter.text))))
    # Whole words, as `state_reason` does not blame `state`.
    return bool(re.search(rf"(?i)(?<!\w)({spellings})(?!\w)", call.refusal or call.output))
