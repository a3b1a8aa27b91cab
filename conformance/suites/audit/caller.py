"""Calls one tool during the search for its valid calls, and makes a survey of what was seen."""

import re
from collections.abc import Callable

from conformance.core.jsonvalue import Json, dump
from conformance.core.marks import MARK_PREFIX, is_distinct, without_marks, words_of
from conformance.engine.give_up import GiveUpPolicy
from conformance.suites.audit.arguments import Candidate
from conformance.suites.audit.clues import Clues
from conformance.suites.audit.refusals import was_accepted, why_not_accepted, words_in_answer
from conformance.suites.audit.survey import Baseline, ToolSurvey, Use
from conformance.targets.audited.session import AuditedCall, AuditSession, OfferedTool

MAX_CALLS = 3000
MAX_CALLS_IN_VAIN = 500
"""The limit on calls while none has led to a request or a program."""
MAX_MENDED_REPLIES = 20
"""The most times that one call is repeated with a corrected reply."""
MAX_MISSING = 4
"""How many of a call's first requests are answered with 404 in turn, to see what the tool does then."""


class GaveUp(Exception):
    """The search for a tool's valid calls must stop, as when it has reached the limit on calls."""


class SurveyCaller:
    """Makes the calls of one tool's survey, within its limits, and records what they show."""

    def __init__(
        self, session: AuditSession, tool: OfferedTool, clues: Clues, on_call: Callable[[int], None]
    ) -> None:
        """`on_call` is told how many calls have been made so far."""
        self.survey = ToolSurvey()
        self.clues = clues
        self.calls_made = 0
        self.endpoints: set[object] = set()
        self.reached: set[str] = set()
        """The names of the parameters that are known to bear on a request or a program."""
        self._session = session
        self._tool = tool
        self._on_call = on_call
        self._give_up = GiveUpPolicy()
        self._attempts: dict[str, tuple[Baseline, AuditedCall]] = {}
        self._acting: list[Baseline] = []
        self._examples: list[Json] = []
        self._switches: dict[str, Use] = {}
        self._accepted: dict[str, Use] = {}
        self._local_call: Baseline | None = None
        self._has_answered = False

    def attempt(self, candidate: Candidate) -> AuditedCall:
        """Makes the call, unless it has been made already, and notes what it shows."""
        if (key := dump(candidate.arguments)) in self._attempts:
            return self._attempts[key][1]
        baseline, call = self._attempts[key] = self._with_mended_replies(candidate)
        self.clues.note(self._tool.name, candidate.arguments, call)
        self._note_acceptance(baseline, call)
        if self._note_action(baseline):
            for step, request in enumerate(baseline.requests[:MAX_MISSING]):
                if not request.writes:
                    self._note_action(self._make(candidate, missing=step)[0])
        return call

    def try_example(self, number: int, example: dict[str, Json]) -> None:
        """Calls the tool with one of the user's examples, and notes a shortfall if it does not work.

        A tool that sent one of the arguments has accepted them, even if it then rejects the made-up reply.
        """
        call = self.attempt(candidate := Candidate.of_example(example))
        baseline = self._attempts[dump(example)][0]
        self._examples.append(example)
        was_sent = baseline.requests and (not example or any(map(baseline.sinks, candidate.parameters)))
        if not was_accepted(call) and (call.fault or not was_sent):
            self.survey.shortfalls.append(
                f"example {number} in --arguments does not work: {why_not_accepted(call)}"
            )

    def glance(self, arguments: Json) -> AuditedCall:
        """Makes a call that is not kept, and does not count towards the limit on calls."""
        self._check_limits()
        call = self._session.call(self._tool, arguments, self.clues.replies.reply_to)
        self._note_trouble(arguments, call)
        return call

    def note_switch(self, candidate: Candidate, name: str) -> None:
        """Records that a parameter changes what the tool does, though its value is in no request."""
        self.attempt(candidate)
        baseline = self._attempts[dump(candidate.arguments)][0]
        for parameter in candidate.parameters:
            if parameter.name == name or (name.endswith("|") and parameter.is_choice):
                self._switches.setdefault(parameter.name, (baseline, parameter))
                self.reached.add(parameter.name)

    def forget_calls_without_an_owner(self) -> set[str]:
        """Drops the calls that sent a single word in place of `owner/name`, and returns those parameters.

        A tool that expects both in one value may send a single word without complaint.
        """
        names = {name for baseline in self._acting for name in _lacking_an_owner(baseline)}
        self._acting = [baseline for baseline in self._acting if not _lacking_an_owner(baseline)]
        return names

    def finish(self) -> ToolSurvey:
        """Completes the survey and returns it.

        After the user's examples, it prefers as baselines the calls that send the most parameters, because a
        payload has the most to disturb there.
        """
        survey = self.survey
        survey.keep_those_that_differ(sorted(self._acting, key=self._rank))
        if not survey.baselines and self._local_call:
            survey.baselines.append(self._local_call)
        # A parameter that was accepted and is in no request still gets its payloads.
        for name, use in (self._accepted | self._switches).items():
            survey.uses.setdefault(name, [use])
        if survey.baselines and not self._has_answered:
            survey.shortfalls.append(f"no call got an answer: {survey.why_refused}")
        return survey

    def _rank(self, baseline: Baseline) -> tuple[bool, bool, int]:
        traced = (each for each in baseline.parameters if is_distinct(each.marks[0]) and baseline.sinks(each))
        return baseline.arguments not in self._examples, baseline.missing is not None, -len(list(traced))

    def _with_mended_replies(self, candidate: Candidate) -> tuple[Baseline, AuditedCall]:
        """Makes the call, and repeats it for as long as the tool's error shows how to correct a reply."""
        baseline, call = self._make(candidate)
        answers: set[str] = set()
        while call.requests and not was_accepted(call) and len(answers) < MAX_MENDED_REPLIES:
            sent, answer = call.requests[-1], words_in_answer(call)
            if not (mended := self.clues.replies.mended(sent, answer)) or answer in answers:
                self.clues.note_ids_in(
                    baseline.usual_reply(sent).body.decode(errors="replace"), self._tool.name
                )
                break
            answers.add(answer)
            self.clues.replies = mended
            baseline, call = self._make(candidate)
        return baseline, call

    def _make(self, candidate: Candidate, missing: int | None = None) -> tuple[Baseline, AuditedCall]:
        self._check_limits()
        baseline = Baseline(
            candidate.arguments, candidate.parameters, [], missing, replies=self.clues.replies
        )
        call = self._session.call(self._tool, candidate.arguments, baseline.responder())
        self.calls_made += 1
        self._note_trouble(candidate.arguments, call)
        baseline.note(call)
        return baseline, call

    def _note_trouble(self, arguments: Json, call: AuditedCall) -> None:
        self._on_call(self.calls_made)
        self._give_up.note(self._tool.name, call.responsiveness)
        if call.fault or call.findings:
            self.survey.incidents.append((arguments, call))
        if call.bypass:
            self.survey.bypass = arguments, call

    def _note_action(self, baseline: Baseline) -> bool:
        """Returns whether the call has reached a new endpoint."""
        if not baseline.acted:
            return False
        self._acting.append(baseline)
        unseen = (each for each in baseline.parameters if each.name not in self.reached)
        self.reached |= {each.name for each in unseen if baseline.sinks(each)}
        is_new = not baseline.endpoints <= self.endpoints
        self.endpoints |= baseline.endpoints
        return is_new

    def _note_acceptance(self, baseline: Baseline, call: AuditedCall) -> None:
        survey = self.survey
        self._has_answered |= not call.fault and (baseline.acted or was_accepted(call))
        if not was_accepted(call):
            survey.why_refused = survey.why_refused or why_not_accepted(call)
            return
        if self._tool.needs_a_request and not call.requests:
            survey.why_refused = survey.why_refused or "it declares a credential, and made no request"
            return
        for parameter in baseline.parameters:
            earlier = self._accepted.get(parameter.name)
            if earlier is None or (call.acted and not earlier[0].acted):
                self._accepted[parameter.name] = baseline, parameter
        if not call.acted:
            self._local_call = self._local_call or baseline
            survey.local_answers.add(without_marks(call.output))

    def _check_limits(self) -> None:
        if (
            self.calls_made >= (MAX_CALLS if self.endpoints else MAX_CALLS_IN_VAIN)
            or self._give_up.reason_to_skip(self._tool.name)
            or (self.survey.bypass and not (self.endpoints and self._session.isolated))
        ):
            self.survey.shortfalls.append(
                f"the search for valid calls gave up after {self.calls_made:,} of them"
            )
            raise GaveUp


def _lacking_an_owner(baseline: Baseline) -> list[str]:
    """Returns the parameters whose single word follows `/repos/` in a path, with no other value after it."""
    return [
        parameter.name
        for parameter in baseline.parameters
        if re.fullmatch(rf"{MARK_PREFIX}\w+", parameter.text)
        and not {"owner", "org", "user"} & set(words_of(parameter.name))
        and any(
            re.search(f"/repos/{parameter.text}(/(?!{MARK_PREFIX})|$)", each.path)
            for each in baseline.requests
        )
    ]
