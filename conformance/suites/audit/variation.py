"""Varies one parameter of a valid call, and shrinks what fails."""

import dataclasses
import re
from collections.abc import Iterator

from conformance.contract.requirements import audit as req
from conformance.core.errors import Obstructed
from conformance.core.findings import Finding, Gap
from conformance.core.fingerprints import standing_for
from conformance.core.jsonvalue import Json
from conformance.engine.give_up import GiveUpPolicy
from conformance.suites.audit.arguments import Parameter, value_at, with_value
from conformance.suites.audit.comparison import RequestComparison
from conformance.suites.audit.findings import explained, findings_in
from conformance.suites.audit.marks import refreshed, unmarked
from conformance.suites.audit.payloads import EXTRA, is_harmless, payloads_for, plainest_payloads
from conformance.suites.audit.refusals import was_accepted
from conformance.suites.audit.sinks import SentRequest
from conformance.suites.audit.survey import NO_LONGER, Baseline, ToolSurvey
from conformance.targets.audited.session import AuditSession, OfferedTool

MAX_SHRINKING_CALLS = 40

_TABLES = {"segment": "segment", "path": "path", "ref": "path", "": ""}


class Variation:
    def __init__(self, session: AuditSession, tool: OfferedTool, survey: ToolSurvey) -> None:
        self._session = session
        self._tool = tool
        self._survey = survey
        self._got_through = False
        self._give_up = GiveUpPolicy()
        # What a valid call shows too is no value's doing, and the check of the valid call reports it.
        self._usual = {each.group for _, call in survey.incidents for each in call.findings}
        if any(request.writes for baseline in survey.baselines for request in baseline.requests):
            self._usual.add((req.READ_ONLY, "a read-only tool writes"))

    def findings(self, name: str, generated: list[str]) -> list[Finding]:
        """Refusals count only if the valid call is not refused too, as by a server that a 401 has put off."""
        for _ in range(2):
            self._got_through = False
            findings = self._findings(name, generated)
            if findings or self._got_through or self._still_works(self._survey.uses[name][0][0]):
                return findings
            self._session.restart()
        raise Obstructed(NO_LONGER)

    def _findings(self, name: str, generated: list[str]) -> list[Finding]:
        found: dict[tuple[str, str], Finding] = {}
        occurrences: list[Finding] = []
        for comparison, value in self._trials(name, generated):
            findings = self._try(comparison, value)
            occurrences += findings
            for finding in findings:
                if finding.group not in found:
                    found[finding.group] = self._shrunk(comparison, value, finding)
            if self._give_up.reason_to_skip(self._tool.name):
                reason = "after repeated crashes or hangs, its other values were not tried"
                self._session.gaps.append(Gap(f"{self._tool.name}/{name}", reason))
                break
        return standing_for(found.values(), occurrences)

    def _still_works(self, baseline: Baseline) -> bool:
        arguments = refreshed(baseline.arguments)
        calls = (
            self._session.call(self._tool, each, baseline.responder())
            for each in (baseline.arguments, arguments)
        )
        return any(call.requests if baseline.requests else was_accepted(call) for call in calls)

    def _trials(self, name: str, generated: list[str]) -> Iterator[tuple[RequestComparison, str]]:
        for baseline, parameter in self._survey.uses[name]:
            yield from self._with_payloads(
                RequestComparison(baseline, parameter, self._survey.baselines), generated
            )
            for comparison in self._as_a_later_item(baseline, parameter):
                yield from self._with_payloads(comparison, [])
        for use in self._survey.settings.get(name, {}).values():
            if use not in self._survey.uses[name]:
                comparison = RequestComparison(*use, self._survey.baselines)
                for value in plainest_payloads(use[1], comparison.sinks) if comparison.path_kind else ():
                    yield comparison, value

    def _with_payloads(
        self, comparison: RequestComparison, generated: list[str]
    ) -> Iterator[tuple[RequestComparison, str]]:
        table, isolated = _TABLES[comparison.path_kind], self._session.isolated
        for value in payloads_for(comparison.parameter, comparison.sinks, table, generated, isolated):
            yield comparison, value

    def _as_a_later_item(self, baseline: Baseline, parameter: Parameter) -> Iterator[RequestComparison]:
        """A tool may check only the first item of a list or the last, or treat several unlike one."""
        place = parameter.place
        for at in (at for at, step in enumerate(place) if step == 0 and "[]" in parameter.name):
            item, *rest = value_at(baseline.arguments, place[:at])
            later = dataclasses.replace(parameter, place=(*place[:at], 1, *place[at + 1 :]))
            before, after = unmarked(item, "x"), unmarked(item, "y")
            for items in ([before, item, after, *rest[2:]], [before, item, *rest[1:]]):
                longer = self._called(baseline, with_value(baseline.arguments, place[:at], items))
                if longer.sinks(later):
                    yield RequestComparison(longer, later, self._survey.baselines)
                    break

    def _called(self, baseline: Baseline, arguments: Json) -> Baseline:
        """Another valid call, with the same replies."""
        other = Baseline(arguments, baseline.parameters, [], baseline.missing)
        call = self._session.call(self._tool, arguments, other.responder())
        other.requests.extend(map(SentRequest, call.requests))
        return other

    def _try(self, comparison: RequestComparison, value: str) -> list[Finding]:
        baseline = comparison.baseline
        arguments = comparison.parameter.set_in(baseline.arguments, value)
        call = self._session.call(self._tool, arguments, baseline.responder())
        self._give_up.note(self._tool.name, call.responsiveness)
        self._got_through |= call.acted or (not baseline.acted and was_accepted(call))
        # A package's host refuses another host itself; the comparison says whether a value may choose one.
        own = (each for each in findings_in(self._tool, call) if each.requirement != req.DECLARED_HOSTS)
        return explained(
            [*(each for each in own if each.group not in self._usual), *comparison.findings(value, call)],
            arguments,
        )

    def _shrunk(self, comparison: RequestComparison, value: str, finding: Finding) -> Finding:
        """One fault may show in hundreds of parameters, and one small example of it is enough."""
        if finding.requirement == req.ANSWERS or finding.group in self._session.shrunk:
            return finding
        self._session.shrunk.add(finding.group)

        def again(comparison: RequestComparison, value: str) -> Finding | None:
            return next((each for each in self._try(comparison, value) if each.group == finding.group), None)

        for key in list(comparison.baseline.arguments)[:MAX_SHRINKING_CALLS]:
            if (smaller := self._without(comparison.baseline, comparison.parameter, key)) and (
                found := again(smaller, value)
            ):
                comparison, finding = smaller, found
        pieces = (
            []
            if f"{EXTRA}.invalid" in value or "://" in value
            else re.findall(r"\w+|\.\./|.", value, re.DOTALL)
        )
        for at in reversed(range(min(len(pieces), MAX_SHRINKING_CALLS))):
            fewer = pieces[:at] + pieces[at + 1 :]
            # Words stay, and stay apart, to show what was added and where.
            parts_words = 0 < at < len(fewer) and (fewer[at - 1] + fewer[at]).isalnum()
            if pieces[at].isalnum() or parts_words or not is_harmless("".join(fewer)):
                continue
            if found := again(comparison, "".join(fewer)):
                pieces, finding = fewer, found
        return finding

    def _without(self, baseline: Baseline, parameter: Parameter, key: str) -> RequestComparison | None:
        if key == parameter.place[0] or not all(
            each.optional for each in baseline.parameters if each.place[0] == key
        ):
            return None
        arguments: Json = {name: value for name, value in baseline.arguments.items() if name != key}
        smaller = self._called(baseline, arguments)
        return RequestComparison(smaller, parameter, self._survey.baselines) if smaller.requests else None
