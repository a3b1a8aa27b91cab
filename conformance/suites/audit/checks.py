"""An audit's checks. Their ids follow from the tools' schemas alone; what they do, from the survey."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from conformance.contract.requirements import audit as req
from conformance.core.errors import CannotRun, ImplementationFault, NotApplicable
from conformance.core.findings import Finding
from conformance.core.jsonvalue import Json
from conformance.engine.checks import Check
from conformance.engine.session import Session
from conformance.suites.audit.arguments import Drafter
from conformance.suites.audit.baits import generated_texts
from conformance.suites.audit.findings import OF_ANY_CALL, explained, findings_in, first_of_each
from conformance.suites.audit.scenarios import Family, Step, play, steps_of
from conformance.suites.audit.survey import ToolSurvey
from conformance.suites.audit.variation import Variation
from conformance.targets.audited.session import AuditedCall, AuditSession, OfferedTool

_OF_A_VALUE = (
    req.SAME_ENDPOINT,
    req.QUERY,
    req.HEADERS,
    req.SEARCH,
    req.GRAPHQL,
    req.BODY,
    req.SEARCH_OPERATORS,
    req.FULL_SEGMENTS,
)


@dataclass
class AuditCheck(Check):
    id: str
    tool: str | None
    about: tuple[str, ...]
    examine: Callable[[AuditSession], list[Finding]]
    cannot_run: str = ""
    """Set on the last check of an audit that reached nothing, to end it with a report and exit code 2."""

    @property
    def requirements(self) -> tuple[str, ...]:
        return (*self.about, *OF_ANY_CALL)

    def run(self, session: Session) -> list[Finding]:
        if self.cannot_run:
            raise CannotRun(self.cannot_run)
        assert isinstance(session, AuditSession)
        try:
            return first_of_each(self.examine(session))
        except ImplementationFault as fault:
            return explained([Finding(req.ANSWERS, fault.cause, detail=fault.detail, log=fault.log)], None)


@dataclass
class Audit:
    """`surveys` is filled once the checks are chosen, so that no other tool is called."""

    tools: list[OfferedTool]
    examples: dict[str, list[dict[str, Json]]]
    seed: int
    generated: int
    is_server: bool
    surveys: dict[str, ToolSurvey] = field(default_factory=dict)
    sends_the_token: bool = False

    def parameters_of(self, tool: OfferedTool) -> list[str]:
        return Drafter(tool.schema, self.examples.get(tool.name, ())).names()

    def checks(self) -> Iterator[AuditCheck]:
        families: tuple[Family, ...] = ("redirects", "errors", "echoes") if self.is_server else ("errors",)
        for tool in self.tools:
            prefix, way_out = f"audit/{tool.name}", req.USES_PROXY if self.is_server else req.DECLARED_HOSTS
            yield AuditCheck(f"{prefix}/valid-call", tool.name, (way_out,), partial(self._valid_call, tool))
            for name in self.parameters_of(tool):
                yield AuditCheck(
                    f"{prefix}/param-{name}", tool.name, _OF_A_VALUE, partial(self._vary, tool, name)
                )
            for family in families:
                about = (req.WRITES_ONCE,) if family == "errors" else ()
                yield AuditCheck(f"{prefix}/{family}", tool.name, about, partial(self._play, tool, family))
        if self.is_server:
            yield AuditCheck("audit/-/start-and-exit", None, (), self._start_and_exit)

    def _reached(self, tool: OfferedTool) -> ToolSurvey:
        survey = self.surveys[tool.name]
        if not survey.baselines:
            raise NotApplicable(f"{tool.name} did not reach the wire: {survey.why_unreached}")
        return survey

    def _valid_call(self, tool: OfferedTool, session: AuditSession) -> list[Finding]:
        survey = self.surveys[tool.name]
        calls = [
            *survey.incidents,
            *(
                (each.arguments, AuditedCall([one.sent for one in each.requests]))
                for each in survey.baselines
            ),
        ]
        findings = [
            each for arguments, trace in calls for each in explained(findings_in(tool, trace), arguments)
        ]
        # One finding for the whole server; its other such tools are not run.
        if survey.bypass and survey is next(each for each in self.surveys.values() if each.bypass):
            arguments, trace = survey.bypass
            seen = f"The proxy saw no request, and the call ended as: {(trace.refusal or trace.output)[:200]}"
            findings += explained([Finding(req.USES_PROXY, trace.bypass, detail=seen)], arguments)
        if not findings:
            self._reached(tool)
        return findings

    def _vary(self, tool: OfferedTool, name: str, session: AuditSession) -> list[Finding]:
        survey = self._reached(tool)
        if name not in survey.uses:
            raise NotApplicable("the parameter's value was in no request")
        generated = generated_texts(self.seed, f"{tool.name}/{name}", self.generated)
        return Variation(session, tool, survey).findings(name, generated)

    def _play(self, tool: OfferedTool, family: Family, session: AuditSession) -> list[Finding]:
        survey = self._reached(tool)
        if family != "errors" and not self.sends_the_token:
            raise NotApplicable(
                "no request carried the token; the server must take it from GH_TOKEN or GITHUB_TOKEN"
            )
        return list(play(session, tool, survey, family, self._steps_in_full()))

    def _start_and_exit(self, session: AuditSession) -> list[Finding]:
        """A buffered log shows only when the server exits, so it first gets things to log."""
        findings = session.restart()
        reached = [
            tool for tool in self.tools if tool.name in self.surveys and self.surveys[tool.name].baselines
        ]
        for tool in reached[:1] if self.sends_the_token else ():
            # What shows at once is for that tool's own check to report.
            with suppress(NotApplicable):
                list(play(session, tool, self.surveys[tool.name], "echoes", []))
        findings += session.restart()
        if not findings and not self.sends_the_token:
            raise NotApplicable("no request carried the token")
        return explained(findings, None, "As the server starts or exits.")

    def _steps_in_full(self) -> list[Step]:
        firsts: dict[object, Step] = {}
        for survey in self.surveys.values():
            for step in steps_of(survey):
                firsts.setdefault(step.client, step)
        return list(firsts.values())
