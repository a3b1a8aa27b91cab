"""Puts payloads into one parameter of a valid call, looks for the worst case, and shrinks what fails."""

import dataclasses
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from conformance.contract.requirements import audit as req
from conformance.core.errors import NotApplicable, Obstructed
from conformance.core.findings import Finding, Gap
from conformance.core.fingerprints import with_group_fingerprints
from conformance.core.jsonvalue import ABSENT, Json, dump, value_at, with_value
from conformance.core.marks import EXTRA, refreshed, unmarked, words_of
from conformance.core.trial import Call, Trial
from conformance.engine.give_up import GiveUpPolicy
from conformance.engine.shrink import shrink
from conformance.suites.audit.arguments import Parameter
from conformance.suites.audit.comparison import RequestComparison
from conformance.suites.audit.consequences import UNCHECKED_PATH, ranked_search
from conformance.suites.audit.findings import explained, findings_in, weight_of
from conformance.suites.audit.local_effects import local_payloads, program_findings
from conformance.suites.audit.payloads import is_harmless, payloads_for, plainest_payloads
from conformance.suites.audit.promises import Promises
from conformance.suites.audit.refusals import was_accepted
from conformance.suites.audit.sinks import SentRequest
from conformance.suites.audit.survey import NO_LONGER, Baseline, ToolSurvey
from conformance.targets.audited.session import AuditedCall, AuditSession, OfferedTool

_TABLES = {"segment": "segment", "path": "path", "ref": "path", "": ""}
_SHOWS_ONLY_IN_A_LARGE_REPLY = {
    "timeout", "wait", "seconds", "interval", "delay", "retries", "max", "limit", "lines", "tail", "depth",
}  # fmt: skip

Attempt = tuple[RequestComparison, str]
"""The comparison for a valid call and one of its parameters, and the value to put into that parameter."""


class Variation:
    """Tries payloads in a tool's parameter, and judges each call against the valid one."""

    def __init__(
        self,
        session: AuditSession,
        tool: OfferedTool,
        survey: ToolSurvey,
        promises: Promises,
        sees_the_machine: bool,
    ) -> None:
        self._session = session
        self._tool = tool
        self._survey = survey
        self._promises = promises
        self._sees_the_machine = sees_the_machine
        self._got_through = False
        self._effects: set[str] = set()
        """What each accepted call did and answered."""
        self._give_up = GiveUpPolicy()
        # A finding that a valid call shows too is not due to a payload. The `valid-call` check reports it.
        self._usual = {each.group for _, call in survey.incidents for each in call.findings}
        if any(request.writes for baseline in survey.baselines for request in baseline.requests):
            self._usual.add((req.READ_ONLY, "a read-only tool writes"))

    def findings(self, name: str, generated: list[str]) -> list[Finding]:
        """Returns the findings for one parameter. `generated` holds random texts to try as well.

        If every payload is refused, the valid call must still work, since a server may refuse everything
        after a 401. Otherwise the server is restarted, and the payloads are tried once more.
        """
        for _ in range(2):
            self._got_through = False
            findings = self._findings(name, generated)
            if findings or self._got_through or self._still_works(self._survey.uses[name][0][0]):
                return findings + self._without_effect(*self._survey.uses[name][0])
            self._session.restart()
        raise Obstructed(NO_LONGER)

    def _findings(self, name: str, generated: list[str]) -> list[Finding]:
        worst: dict[tuple[str, str], tuple[Finding, Attempt]] = {}
        occurrences: list[Finding] = []

        def attempts() -> Iterator[Attempt]:
            yield from self._attempts(name, generated)
            moves = [
                (finding, each) for finding, each in worst.values() if finding.root_cause == UNCHECKED_PATH
            ]
            for comparison, climbing in dict.fromkeys(
                each for finding, each in moves if not finding.hardening
            ):
                yield from ((comparison, value) for value in comparison.worst_values(climbing))

        for attempt in attempts():
            for finding in self._try(*attempt):
                occurrences.append(finding)
                if finding.group not in worst or weight_of(finding) > weight_of(worst[finding.group][0]):
                    worst[finding.group] = finding, attempt
            if self._give_up.reason_to_skip(self._tool.name):
                reason = "after repeated crashes or hangs, its other values were not tried"
                self._session.gaps.append(Gap(f"{self._tool.name}/{name}", reason))
                break
        return with_group_fingerprints(
            [self._shrunk(finding, *each) for finding, each in worst.values()], occurrences
        )

    def _attempts(self, name: str, generated: list[str]) -> Iterator[Attempt]:
        for number, (baseline, parameter) in enumerate(self._survey.uses[name]):
            comparison = self._comparison(baseline, parameter)
            yield from self._with_payloads(comparison, generated)
            if self._sees_the_machine and (not number or "program" in comparison.sinks):
                yield from ((comparison, value) for value in local_payloads(parameter, comparison.sinks))
            yield from ((comparison, value) for value in self._promises.payloads(parameter, comparison.sinks))
            for comparison in self._as_a_later_item(baseline, parameter):
                yield from self._with_payloads(comparison, [])
        for use in self._survey.settings.get(name, {}).values():
            if use not in self._survey.uses[name]:
                comparison = self._comparison(*use)
                for value in plainest_payloads(use[1], comparison.sinks) if comparison.path_kind else ():
                    yield comparison, value

    def _with_payloads(self, comparison: RequestComparison, generated: list[str]) -> Iterator[Attempt]:
        table, isolated = _TABLES[comparison.path_kind], self._session.isolated
        for value in payloads_for(comparison.parameter, comparison.sinks, table, generated, isolated):
            yield comparison, value

    def _as_a_later_item(self, baseline: Baseline, parameter: Parameter) -> Iterator[RequestComparison]:
        """Yields comparisons in which the parameter is in the second item of a longer list.

        A tool may check only the first or the last item, or handle a list of several differently.
        """
        place = parameter.place
        for at in (at for at, step in enumerate(place) if step == 0 and "[]" in parameter.name):
            item, *rest = value_at(baseline.arguments, place[:at])
            later = dataclasses.replace(parameter, place=(*place[:at], 1, *place[at + 1 :]))
            before, after = unmarked(item, "x"), unmarked(item, "y")
            for items in ([before, item, after, *rest[2:]], [before, item, *rest[1:]]):
                longer = self._called(baseline, with_value(baseline.arguments, place[:at], items))
                if longer.sinks(later):
                    yield self._comparison(longer, later)
                    break

    def _try(self, comparison: RequestComparison, value: str) -> list[Finding]:
        baseline, parameter = comparison.baseline, comparison.parameter
        call = self._call(baseline, arguments := parameter.set_in(baseline.arguments, value))
        self._got_through |= bool(call.requests or call.programs) or (
            not baseline.acted and was_accepted(call)
        )
        # A package's host refuses another host itself; the comparison says whether a value may choose one.
        own = (each for each in findings_in(self._tool, call) if each.requirement != req.DECLARED_HOSTS)
        found = [each for each in own if each.group not in self._usual]
        found += program_findings(baseline, value, call)
        for each in comparison.findings(value, call):
            is_of_a_search = each.requirement in (req.SEARCH, req.SEARCH_OPERATORS)
            found.append(ranked_search(each, self._search_is_open) if is_of_a_search else each)
        shown = f"`{value}`" if value.isprintable() and value.strip() == value != "" else dump(value)
        return explained(found, arguments, tool=self._tool.name, given=f"the {parameter.name} {shown}")

    def _call(self, baseline: Baseline, arguments: Json) -> AuditedCall:
        call = self._session.call(self._tool, arguments, baseline.responder())
        self._give_up.note(self._tool.name, call.responsiveness)
        if call.acted or was_accepted(call):
            self._effects.add(repr((call.requests, call.programs, call.output, call.refusal, call.files)))
        return call

    def _called(self, baseline: Baseline, arguments: Json) -> Baseline:
        """Makes another valid call, with the same replies."""
        other = baseline.with_arguments(arguments)
        other.note(self._call(other, arguments))
        return other

    def _comparison(self, baseline: Baseline, parameter: Parameter) -> RequestComparison:
        return RequestComparison(baseline, parameter, self._survey.baselines)

    def _still_works(self, baseline: Baseline) -> bool:
        calls = (self._call(baseline, each) for each in (baseline.arguments, refreshed(baseline.arguments)))
        return any(
            (call.requests or call.programs) if baseline.acted else was_accepted(call) for call in calls
        )

    @cached_property
    def _search_is_open(self) -> bool:
        """Whether the tool has a parameter for the search itself, which lets any qualifier through."""
        for baseline, parameter in (uses[0] for uses in self._survey.uses.values()):
            if {"q", "query", "search", "words", "terms", "keywords"} & set(words_of(parameter.name)):
                arguments = parameter.set_in(baseline.arguments, f"{parameter.text} repo:{EXTRA}/other")
                requests = map(SentRequest, self._call(baseline, arguments).requests)
                searches = (re.sub(r'"[^"]*"', "", each) for request in requests for each in request.searches)
                if any(f"repo:{EXTRA}/other" in search for search in searches):
                    return True
        return False

    def _without_effect(self, baseline: Baseline, parameter: Parameter) -> list[Finding]:
        """Returns a finding if changing or omitting the parameter alters none of the tool's valid calls."""
        is_a_limit = _SHOWS_ONLY_IN_A_LARGE_REPLY & set(words_of(parameter.name))
        if not baseline.acted or baseline.sinks(parameter) or is_a_limit or len(parameter.options) < 2:
            return []
        for base in [baseline, *(self._survey.baselines if len(parameter.place) == 1 else ())]:
            if base is not baseline:
                self._effects.clear()
            for value in (ABSENT, *parameter.options[:12]) if parameter.optional else parameter.options[:12]:
                with suppress(LookupError):
                    if not self._call(base, with_value(base.arguments, parameter.place, value)).acted:
                        return []  # The tool reads the parameter, if only to refuse the value.
            if len(self._effects) > 1:
                return []
        consequence = (
            f"seems to ignore `{parameter.name}`: no value changed a request, a program or the result"
        )
        finding = Finding(req.HAS_AN_EFFECT, "a parameter has no effect", consequence=consequence)
        return explained([finding], baseline.arguments, tool=self._tool.name)

    def _shrunk(self, finding: Finding, comparison: RequestComparison, value: str) -> Finding:
        """Shrinks the finding's example, unless one with the same cause and severity has been shrunk.

        One fault may show in hundreds of parameters, and one small example is enough.
        """
        baseline, parameter = comparison.baseline, comparison.parameter
        kind = finding.requirement, f"{finding.cause} {weight_of(finding)}"
        if finding.requirement == req.ANSWERS or parameter.is_key or kind in self._session.shrunk:
            return finding
        self._session.shrunk.add(kind)
        comparisons = {dump(baseline.arguments): comparison}

        def as_severe(trial: Trial) -> list[Finding]:
            try:
                candidate = value_at(trial[0].params, parameter.place)
                valid = with_value(trial[0].params, parameter.place, parameter.value)
            except LookupError:
                raise NotApplicable from None
            keeps_the_others = all(baseline.arguments[key] == held for key, held in valid.items())
            if not (keeps_the_others and isinstance(candidate, str) and _reads_alike(candidate, value)):
                raise NotApplicable
            if dump(valid) not in comparisons:
                comparisons[dump(valid)] = self._comparison(self._called(baseline, valid), parameter)
            found = self._try(comparisons[dump(valid)], candidate)
            return [each for each in found if weight_of(each) >= weight_of(finding)]

        needed = {parameter.place[0], *(each.place[0] for each in baseline.parameters if not each.optional)}
        plain = Call(
            self._tool.name, {key: held for key, held in baseline.arguments.items() if key in needed}
        )
        varied = Call(self._tool.name, parameter.set_in(baseline.arguments, value), plain=plain)
        return shrink((varied,), finding, as_severe).finding


def _reads_alike(shorter: str, value: str) -> bool:
    """Whether a shrunk value is still a clear example: it must keep the same separate words.

    A URL or a file's path may not be shortened at all.
    """
    if shorter == value:
        return True
    is_whole = "://" in value or f"{EXTRA}.invalid" in value or f"{EXTRA}/private" in value
    return not is_whole and is_harmless(shorter) and re.findall(r"\w+", shorter) == re.findall(r"\w+", value)
