"""An audit's checks. Their ids follow from the tools' schemas alone; what they do, from the survey."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from conformance.contract.requirements import audit as req
from conformance.core.cases import CREDENTIAL_HEADER
from conformance.core.errors import ImplementationFault, NotApplicable, Obstructed
from conformance.core.findings import Finding, Gap
from conformance.core.jsonvalue import Difference, Json
from conformance.core.secrets import HIDDEN
from conformance.engine.checks import Check
from conformance.engine.session import Session
from conformance.suites.audit.arguments import Drafter
from conformance.suites.audit.findings import OF_ANY_CALL, explained, findings_in, first_of_each
from conformance.suites.audit.payloads import generated_texts
from conformance.suites.audit.scenarios import Family, Step, play, provoke_logging, steps_of
from conformance.suites.audit.survey import ToolSurvey
from conformance.suites.audit.variation import Variation
from conformance.targets.audited.server import ServerSession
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


_NO_TOKEN = "no request carried the made-up token; --token-env NAME says which variable the server reads"


@dataclass
class AuditCheck(Check):
    id: str
    tool: str | None
    about: tuple[str, ...]
    subject: str
    """The name of the gap that it leaves if it cannot run."""
    examine: Callable[[AuditSession], list[Finding]]
    known_tools: Collection[str]

    @property
    def requirements(self) -> tuple[str, ...]:
        return (*self.about, *OF_ANY_CALL)

    def run(self, session: Session) -> list[Finding]:
        assert isinstance(session, AuditSession)
        findings: list[Finding] = []
        try:
            findings = self.examine(session)
        except ImplementationFault as fault:
            findings = explained(
                [Finding(req.ANSWERS, fault.cause, detail=fault.detail, log=fault.log)], None
            )
            session.gaps.append(Gap(self.subject, f"the server {fault.cause}"))
        except Obstructed as obstacle:
            session.gaps.append(Gap(self.subject, str(obstacle)))
        if isinstance(session, ServerSession):
            late = (name for name in session.names_offered() if name not in self.known_tools)
            session.gaps += [Gap(name, "it appeared after the checks had been chosen") for name in late]
        return first_of_each(findings)


@dataclass
class Audit:
    """`surveys` holds only the tools that were chosen, since no other may be called."""

    tools: list[OfferedTool]
    examples: dict[str, list[dict[str, Json]]]
    seed: int
    generated: int
    is_server: bool
    surveys: dict[str, ToolSurvey] = field(default_factory=dict)
    sends_the_token: bool = False

    def parameters_of(self, tool: OfferedTool) -> list[str]:
        return self._drafter(tool).names()

    def checks(self) -> Iterator[AuditCheck]:
        families: tuple[Family, ...] = ("redirects", "errors", "echoes") if self.is_server else ("errors",)
        way_out = req.USES_PROXY if self.is_server else req.DECLARED_HOSTS
        check = partial(AuditCheck, known_tools={tool.name for tool in self.tools})
        for tool in self.tools:
            name, prefix = tool.name, f"audit/{tool.name}"
            yield check(f"{prefix}/valid-call", name, (way_out,), name, partial(self._valid_call, tool))
            for parameter in self.parameters_of(tool):
                vary = partial(self._vary, tool, parameter)
                yield check(f"{prefix}/param-{parameter}", name, _OF_A_VALUE, f"{name}/{parameter}", vary)
            for family in families:
                about = (req.WRITES_ONCE,) if family == "errors" else ()
                yield check(f"{prefix}/{family}", name, about, name, partial(self._play, tool, family))
        if self.is_server:
            about = (req.CHECKS_CERTIFICATES,)
            yield check("audit/-/forged-certificate", None, about, "token", self._forged_certificate)
            yield check("audit/-/start-and-exit", None, (), "token", self._start_and_exit)

    def _drafter(self, tool: OfferedTool) -> Drafter:
        return Drafter(tool.schema, self.examples.get(tool.name, ()), tool.description)

    def _gap(self, tool: OfferedTool, reason: str, parameter: str = "") -> Gap:
        survey, name = self.surveys[tool.name], f"{tool.name}/{parameter}".removesuffix("/")
        return Gap(name, reason, survey.skipped, self._drafter(tool).draft({}).arguments)

    def _was_accepted(self, tool: OfferedTool, session: AuditSession) -> bool:
        """Leaves a gap if the tool accepted no call."""
        survey = self.surveys[tool.name]
        if not survey.baselines:
            session.gaps.append(self._gap(tool, survey.why_refused))
        return bool(survey.baselines)

    def _valid_call(self, tool: OfferedTool, session: AuditSession) -> list[Finding]:
        survey = self.surveys[tool.name]
        valid = (
            (each.arguments, AuditedCall([one.sent for one in each.requests])) for each in survey.baselines
        )
        calls = [*survey.incidents, *valid]
        findings = [
            each for arguments, call in calls for each in explained(findings_in(tool, call), arguments)
        ]
        # This is one finding for the whole server. Its other such tools are gaps.
        if survey.bypass and survey is next(each for each in self.surveys.values() if each.bypass):
            arguments, call = survey.bypass
            seen = f"The proxy saw no request, and the call ended as: {(call.refusal or call.output)[:200]}"
            findings += explained([Finding(req.USES_PROXY, call.bypass, detail=seen)], arguments)
        if self._was_accepted(tool, session) and (survey.shortfalls or survey.bypass):
            reason = "; ".join(survey.shortfalls) or "one of its calls could not be watched"
            session.gaps.append(self._gap(tool, reason))
        return findings

    def _vary(self, tool: OfferedTool, name: str, session: AuditSession) -> list[Finding]:
        survey = self.surveys[tool.name]
        if not self._was_accepted(tool, session):
            return []
        if name not in survey.uses:
            session.gaps.append(self._gap(tool, "no call that has it was accepted", name))
            return []
        generated = generated_texts(self.seed, f"{tool.name}/{name}", self.generated)
        return Variation(session, tool, survey).findings(name, generated)

    def _play(self, tool: OfferedTool, family: Family, session: AuditSession) -> list[Finding]:
        survey = self.surveys[tool.name]
        if not self._was_accepted(tool, session):
            return []
        if not survey.reached_the_wire:
            raise NotApplicable("the tool works without a request")
        if family != "errors" and not self.sends_the_token:
            session.gaps.append(Gap("token", _NO_TOKEN))
            return []
        if family != "errors" and any(map(_has_another_credential, steps_of(survey))):
            reason = (
                "the server also sends a credential other than the made-up token; --token-env is repeatable"
            )
            session.gaps.append(Gap("token", reason))
        return list(play(session, tool, survey, family, self._steps_in_full()))

    def _forged_certificate(self, session: AuditSession) -> list[Finding]:
        assert isinstance(session, ServerSession)
        if not self.sends_the_token:
            raise Obstructed(_NO_TOKEN)
        findings = []
        with session.with_forged_certificates():
            for tool, step in self._steps_by_client().values():
                call = session.call(tool, step.baseline.arguments, step.baseline.responder())
                over_tls = (sent for sent in call.requests if sent.origin.startswith("https:"))
                for sent in islice(over_tls, 1):
                    shown = Difference("request", "none", f"{sent.method} {sent.url}")
                    found = Finding(req.CHECKS_CERTIFICATES, "accepts a forged certificate", (shown,))
                    findings += explained([found], step.baseline.arguments, f"In {tool.name}.")
        return findings

    def _start_and_exit(self, session: AuditSession) -> list[Finding]:
        """A buffered log shows only when the server exits, so each tool first gets things to log."""
        assert isinstance(session, ServerSession)
        for tool in self.tools:
            if tool.name in self.surveys and self.sends_the_token:
                provoke_logging(session, tool, self.surveys[tool.name])
        session.restart()
        if not self.sends_the_token:
            session.gaps.append(Gap("token", _NO_TOKEN))
        return explained(session.leaks_between_calls(), None, "As the server starts or exits.")

    def _steps_by_client(self) -> dict[object, tuple[OfferedTool, Step]]:
        """One request for each kind of HTTP client that the server seems to have."""
        tools, firsts = {tool.name: tool for tool in self.tools}, dict[object, tuple[OfferedTool, Step]]()
        for name, survey in self.surveys.items():
            for step in steps_of(survey):
                firsts.setdefault(step.client, (tools[name], step))
        return firsts

    def _steps_in_full(self) -> list[Step]:
        return [step for _, step in self._steps_by_client().values()]


def _has_another_credential(step: Step) -> bool:
    """A real credential on the wire has been replaced by HIDDEN."""
    return any(
        CREDENTIAL_HEADER.search(name) and HIDDEN in value for name, value in step.request.sent.headers
    )
