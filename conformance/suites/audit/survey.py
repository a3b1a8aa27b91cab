"""The result of a tool's survey: its valid calls, and the sinks that each parameter reaches."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count

from conformance.core.jsonvalue import Json
from conformance.core.marks import MARK_PREFIX, holds
from conformance.providers.traffic import NOT_FOUND, WireRequest, WireResponder, WireResponse
from conformance.suites.audit.arguments import Parameter
from conformance.suites.audit.learned_replies import LearnedReplies
from conformance.suites.audit.refusals import was_accepted, why_not_accepted
from conformance.suites.audit.sinks import SentRequest, Sink
from conformance.targets.audited.session import AuditedCall

MAX_SETTINGS = 6
NO_LONGER = "a call that it had accepted no longer worked"


@dataclass(frozen=True)
class Baseline:
    """A valid call, with the requests that it makes and the programs that it starts."""

    arguments: Json
    parameters: list[Parameter]
    requests: list[SentRequest]
    missing: int | None = None
    """The index of a request that is answered with 404, as for a thing that the tool then creates."""
    programs: list[tuple[str, ...]] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """Why the call failed, if it only started a program. Payloads reach that program, but none after it."""
    replies: LearnedReplies = field(default_factory=LearnedReplies)

    @property
    def acted(self) -> bool:
        return bool(self.requests or self.programs)

    @property
    def endpoints(self) -> set[object]:
        """The endpoint of each request, and the command of each program that the call starts."""
        return {*(each.endpoint for each in self.requests), *map(_command_of, self.programs)}

    @property
    def setting(self) -> frozenset[tuple[str, str]]:
        """The choices that are not at their first option."""
        chosen = (each for each in self.parameters if each.is_choice and each.value != each.options[0])
        return frozenset((each.name, each.text) for each in chosen)

    def with_arguments(self, arguments: Json) -> "Baseline":
        """Returns a call that is yet to be made, and that gets the same replies."""
        return Baseline(arguments, self.parameters, [], self.missing, replies=self.replies)

    def note(self, call: AuditedCall) -> None:
        """Records the requests and the programs of the call, once it has been made."""
        self.requests.extend(map(SentRequest, call.requests))
        self.programs.extend(call.programs)
        if call.programs and not call.requests and not was_accepted(call):
            self.failures.append(why_not_accepted(call))

    def usual_reply(self, sent: WireRequest) -> WireResponse:
        return self.replies.reply_to(sent)

    def responder(self) -> WireResponder:
        """Returns a function that answers the requests of one call as this baseline's were answered."""
        numbers = count()
        return lambda sent: NOT_FOUND if next(numbers) == self.missing else self.usual_reply(sent)

    def sinks(self, parameter: Parameter) -> set[tuple[Sink, object]]:
        """Returns the places that the parameter reaches, each with its endpoint or command."""
        found: set[tuple[Sink, object]] = {
            (sink, each.endpoint) for each in self.requests for sink in each.sinks(parameter.marks)
        }
        for argv in self.programs:
            if any(holds(word.lower(), mark) for word in argv[1:] for mark in parameter.marks):
                found.add(("program", _command_of(argv)))
        return found


Use = tuple[Baseline, Parameter]
"""A valid call, with one of its parameters."""


@dataclass
class ToolSurvey:
    """What the search for one tool's valid calls has found."""

    baselines: list[Baseline] = field(default_factory=list)
    uses: dict[str, list[Use]] = field(default_factory=dict)
    """For each parameter of an accepted call, enough baselines to show every sink that it reaches."""
    settings: dict[str, dict[object, Use]] = field(default_factory=dict)
    """For each parameter, a baseline for each setting of the choices, since each may run other code."""
    incidents: list[tuple[Json, AuditedCall]] = field(default_factory=list)
    """The arguments of the calls that ended in a fault or a finding."""
    why_refused: str = ""
    """Why the first call that failed did so, or why the tool was not called."""
    skipped: bool = False
    """Whether the user has asked that the tool be left out."""
    shortfalls: list[str] = field(default_factory=list)
    """Why the baselines may not show all that the tool does."""
    local_answers: set[str] = field(default_factory=set)
    """The results of the calls that made no request, with the marks taken out."""
    bypass: tuple[Json, AuditedCall] | None = None
    """A call that tried to get around the proxy, with its arguments."""

    @property
    def reached_the_wire(self) -> bool:
        return any(baseline.requests for baseline in self.baselines)

    def keep_those_that_differ(self, baselines: Iterable[Baseline]) -> None:
        """Keeps each baseline that is the first to show an endpoint, or a place where a parameter lands."""
        shown: set[object] = set()
        for baseline in baselines:
            known = len(shown)
            shown |= baseline.endpoints
            for parameter in baseline.parameters:
                name = parameter.name
                places = {(name, *each, bool(baseline.failures)) for each in baseline.sinks(parameter)}
                settings = self.settings.setdefault(name, {})
                if places and not parameter.is_choice and len(settings) < MAX_SETTINGS:
                    settings.setdefault(baseline.setting, (baseline, parameter))
                if not places <= shown:
                    shown |= places
                    self.uses.setdefault(name, []).append((baseline, parameter))
            if len(shown) > known:
                self.baselines.append(baseline)


def doubt_shared_answers(surveys: Iterable[ToolSurvey]) -> None:
    """Marks as refused the tools that make no request and answer only as another such tool does.

    A sentence that several tools share is most likely a refusal in the form of a plain result.
    """
    local = [found for found in surveys if found.local_answers and not found.reached_the_wire]
    tools_that_say = Counter(answer for found in local for answer in found.local_answers)
    for found in local:
        if all(tools_that_say[answer] > 1 and len(answer.split()) > 2 for answer in found.local_answers):
            found.why_refused = f"it answers like another tool, “{min(found.local_answers)[:120]}”"
            found.baselines, found.uses = [], {}


def _command_of(argv: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the program and its subcommands, such as `gh issue view`."""
    words = " ".join(argv).split()
    return tuple(word for word in words if word.isalpha() and not word.startswith(MARK_PREFIX))[:4]
