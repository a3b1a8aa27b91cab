"""Calls one tool during the search for its valid calls, and makes a survey of what was seen."""

import re
from collections.abc import Callable

from conformance.core.jsonvalue import Json, dump
from conformance.engine.give_up import GiveUpPolicy
from conformance.suites.audit.arguments import Candidate
from conformance.suites.audit.clues import Clues
from conformance.suites.audit.marks import is_distinct, without_marks, words_of
from conformance.suites.audit.refusals import was_accepted, why_not_accepted, words_in_answer
from conformance.suites.audit.survey import Baseline, ToolSurvey, Use
from conformance.targets.audited.session import AuditedCall, AuditSession, OfferedTool

MAX_CALLS = 3000
MAX_CALLS_IN_VAIN = 500
MAX_MENDED_REPLIES = 20
"""So many times is one call made again with a better reply."""
MAX_MISSING = 4
"""So many of a call's first requests are each answered with 404 once."""


class GaveUp(Exception):
    """The tool has had all the calls that it may get."""


class Caller:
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
        """A tool that fails on our made-up reply has still taken its arguments, if one of them was sent."""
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
        """A choice that changes the requests has reached the wire, though its word is in none."""
        self.attempt(candidate)
        baseline = self._attempts[dump(candidate.arguments)][0]
        for parameter in candidate.parameters:
            if parameter.name == name or (name.endswith("|") and parameter.is_choice):
                self._switches.setdefault(parameter.name, (baseline, parameter))
                self.reached.add(parameter.name)

    def forget_calls_without_an_owner(self) -> set[str]:
        """A tool that means `owner/name` in one value may send a lone word too. Returns such parameters."""
        names = {name for baseline in self._acting for name in _lacking_an_owner(baseline)}
        self._acting = [baseline for baseline in self._acting if not _lacking_an_owner(baseline)]
        return names

    def finish(self) -> ToolSurvey:
        """Payloads go into the fullest calls, because those have the most for a value to disturb."""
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
        """A tool that fails after a request may say what was wrong with the reply to it."""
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
    """Returns the parameters whose lone word stands after `/repos/`, with no other parameter's after it."""
    return [
        parameter.name
        for parameter in baseline.parameters
        if re.fullmatch(r"zq\w+", parameter.text)
        and not {"owner", "org", "user"} & set(words_of(parameter.name))
        and any(re.search(f"/repos/{parameter.text}(/(?!zq)|$)", each.path) for each in baseline.requests)
    ]
