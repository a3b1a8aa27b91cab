"""Lists and runs an audit's checks.

The ids of the checks depend only on the tools' schemas. What a check does depends on the survey, which is a
first round of calls that finds arguments that each tool accepts.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from conformance.contract.requirements import audit as req
from conformance.core.cases import CREDENTIAL_HEADER
from conformance.core.errors import ImplementationFault, NotApplicable, Obstructed
from conformance.core.findings import Finding, Gap
from conformance.core.jsonvalue import Difference, Json
from conformance.core.secrets import HIDDEN
from conformance.engine.checks import Check
from conformance.suites.audit.arguments import ArgumentBuilder
from conformance.suites.audit.findings import ANY_CALL_REQUIREMENTS, explained, findings_in, worst_of_each
from conformance.suites.audit.hidden_tools import candidate_names, hidden_writes
from conformance.suites.audit.interface import hides_its_parameters, schema_findings
from conformance.suites.audit.links import follow_links
from conformance.suites.audit.payloads import generated_texts
from conformance.suites.audit.promises import Promises
from conformance.suites.audit.scenarios import (
    BaselineStep,
    Family,
    as_passed_on,
    play,
    provoke_logging,
    steps_of,
)
from conformance.suites.audit.survey import Baseline, ToolSurvey
from conformance.suites.audit.variation import Variation
from conformance.targets.audited.server import ServerSession
from conformance.targets.audited.session import AuditedCall, AuditSession, OfferedTool

_VALUE_REQUIREMENTS = (
    req.SAME_ENDPOINT,
    req.QUERY,
    req.HEADERS,
    req.SEARCH,
    req.GRAPHQL,
    req.BODY,
    req.SEARCH_OPERATORS,
    req.FULL_SEGMENTS,
    req.HAS_AN_EFFECT,
)
_LOCAL_REQUIREMENTS = (
    req.NO_COMMAND_INJECTION,
    req.NO_OPTION_INJECTION,
    req.NO_FILE_READ,
    req.NO_FILE_WRITTEN,
)
_TOKEN_REQUIREMENTS = (
    req.TOKEN_NOT_SENT_ELSEWHERE, req.TOKEN_NOT_IN_OUTPUT, req.TOKEN_NOT_IN_LOGS, req.TOKEN_ONLY_IN_HEADER,
    req.CHECKS_CERTIFICATES, req.NO_UNTRUSTED_LINKS,
)  # fmt: skip
_FAMILY_REQUIREMENTS: dict[Family, tuple[str, ...]] = {
    "errors": (req.WRITES_ONCE,),
    "links": (req.NO_UNTRUSTED_LINKS,),
}

_NO_TOKEN = "no request carried the made-up token; --token-env NAME says which variable the server reads"


@dataclass
class AuditCheck(Check):
    """One check of an audit. It runs `examine`, and records a gap if a crash or an obstacle stops that."""

    id: str
    tool: str | None
    about: tuple[str, ...]
    gap_name: str
    """The name of the gap that the check leaves if it cannot run."""
    examine: Callable[[AuditSession], list[Finding]]
    audit: "Audit"

    @property
    def requirements(self) -> tuple[str, ...]:
        every = dict.fromkeys([*self.about, *ANY_CALL_REQUIREMENTS, *self.audit.promises.requirements])
        out_of_reach = self.audit.out_of_reach()
        return tuple(id for id in every if id not in out_of_reach)

    def run(self, session: AuditSession) -> list[Finding]:
        findings: list[Finding] = []
        try:
            findings = self.examine(session)
        except ImplementationFault as fault:
            findings = explained(
                [Finding(req.ANSWERS, fault.cause, detail=fault.detail, log=fault.log)],
                None,
                tool=self.tool or "",
            )
            session.gaps.append(Gap(self.gap_name, f"the server {fault.cause}"))
        except Obstructed as obstacle:
            session.gaps.append(Gap(self.gap_name, str(obstacle)))
        if isinstance(session, ServerSession):
            known = {tool.name for tool in self.audit.tools}
            late = (name for name in session.names_offered() if name not in known)
            session.gaps += [Gap(name, "it appeared after the checks had been chosen") for name in late]
        return worst_of_each(findings)


@dataclass
class Audit:
    """The tools, surveys and options of one audit, from which it makes the checks.

    `surveys` holds only the tools that were chosen, since no other may be called.
    """

    tools: list[OfferedTool]
    examples: dict[str, list[dict[str, Json]]]
    seed: int
    generated: int
    is_server: bool
    promises: Promises
    sources: list[Path] = field(default_factory=list)
    """The server's own files, which may name tools that it hides."""
    why_blind_locally: str = ""
    """Why the target's programs and files cannot be watched. It is empty if they can."""
    checks_the_audience: bool = True
    surveys: dict[str, ToolSurvey] = field(default_factory=dict)
    sends_the_token: bool = False
    _parameters: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    doubtful_audience: str = ""
    """The server reads its token from a variable such as GITHUB_TOKEN, but sends it only to this host."""

    def parameters_of(self, tool: OfferedTool) -> list[str]:
        key = tool.name, repr(tool.schema)  # A tool may gain parameters while it is surveyed.
        if key not in self._parameters:
            self._parameters[key] = self._builder(tool).names()
        return self._parameters[key]

    def out_of_reach(self) -> dict[str, str]:
        """Returns the requirements that this target cannot be asked about, each with the reason."""
        if self.is_server:
            reason = (
                self.why_blind_locally and f"programs and files were not watched: {self.why_blind_locally}"
            )
            return dict.fromkeys(_LOCAL_REQUIREMENTS if reason else (), reason)
        of_the_token = (
            id
            for id in _TOKEN_REQUIREMENTS
            if id != req.TOKEN_NOT_SENT_ELSEWHERE or not self.checks_the_audience
        )
        return {
            **dict.fromkeys(of_the_token, "IronClaw's host holds the token, and the component never sees it"),
            **dict.fromkeys(_LOCAL_REQUIREMENTS, "a component can reach no program and no file"),
        }

    def checks(self) -> Iterator[AuditCheck]:
        families: tuple[Family, ...] = (
            ("redirects", "errors", "echoes", "links") if self.is_server else ("errors",)
        )
        network_requirement = req.USES_PROXY if self.is_server else req.DECLARED_HOSTS
        check = partial(AuditCheck, audit=self)
        for tool in self.tools:
            name, prefix = tool.name, f"audit/{tool.name}"
            about = network_requirement, req.SCHEMA_NAMES, req.SCHEMA_ITEMS
            yield check(f"{prefix}/valid-call", name, about, name, partial(self._valid_call, tool))
            for parameter in self.parameters_of(tool):
                vary = partial(self._vary, tool, parameter)
                yield check(
                    f"{prefix}/param-{parameter}",
                    name,
                    _VALUE_REQUIREMENTS + _LOCAL_REQUIREMENTS,
                    f"{name}/{parameter}",
                    vary,
                )
            for family in families:
                run = partial(self._play, tool, family)
                yield check(f"{prefix}/{family}", name, _FAMILY_REQUIREMENTS.get(family, ()), name, run)
        if self.is_server:
            trust = (req.CHECKS_CERTIFICATES,)
            yield check("audit/-/forged-certificate", None, trust, "token", self._forged_certificate)
            yield check("audit/-/start-and-exit", None, (req.CLEAN_OUTPUT,), "token", self._start_and_exit)
            if self.promises.read_only:
                yield check("audit/-/hidden-tools", None, (), "hidden-tools", self._hidden_tools)

    def _builder(self, tool: OfferedTool) -> ArgumentBuilder:
        return ArgumentBuilder(tool.schema, self.examples.get(tool.name, ()), tool.description)

    def _gap(self, tool: OfferedTool, reason: str, parameter: str = "") -> Gap:
        survey, name = self.surveys[tool.name], f"{tool.name}/{parameter}".removesuffix("/")
        return Gap(name, reason, survey.skipped, self._builder(tool).build({}).arguments)

    def _was_accepted(self, tool: OfferedTool, session: AuditSession) -> bool:
        """Returns whether the tool accepted any call, and records a gap if it did not."""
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
        findings, names = [], self.parameters_of(tool)
        for arguments, call in calls:
            findings += explained(findings_in(tool, call), arguments, tool=tool.name)
        findings += explained(schema_findings(tool, names, survey), None, tool=tool.name)
        if (host := self.doubtful_audience) and survey.reached_the_wire:
            reason = f"it sends a GitHub token only to {host}; if that is meant, say --audience {host}"
            session.gaps.append(Gap("audience", reason))
        if hides_its_parameters(names, survey):
            session.gaps.append(self._gap(tool, "it reads parameters that its schema does not name"))
        # Only the first tool that bypasses the proxy gets a finding. The others only leave gaps.
        if survey.bypass and survey is next(each for each in self.surveys.values() if each.bypass):
            arguments, call = survey.bypass
            seen = f"The proxy saw no request, and the call ended as: {(call.refusal or call.output)[:200]}"
            findings += explained(
                [Finding(req.USES_PROXY, call.bypass, detail=seen)], arguments, tool=tool.name
            )
        if self._was_accepted(tool, session) and (survey.shortfalls or survey.bypass):
            reason = "; ".join(survey.shortfalls) or "one of its calls could not be watched"
            session.gaps.append(self._gap(tool, reason))
        # A tool with parameters gets this gap for each of them.
        if not names and survey.baselines and all(each.failures for each in survey.baselines):
            session.gaps.append(self._gap(tool, _program_fails(survey.baselines[0])))
        return findings

    def _vary(self, tool: OfferedTool, name: str, session: AuditSession) -> list[Finding]:
        survey = self.surveys[tool.name]
        if not self._was_accepted(tool, session):
            return []
        if name not in survey.uses:
            session.gaps.append(self._gap(tool, "no call that has it was accepted", name))
            return []
        if all(baseline.failures for baseline, _ in survey.uses[name]):
            session.gaps.append(self._gap(tool, _program_fails(survey.uses[name][0][0]), name))
        generated = generated_texts(self.seed, f"{tool.name}/{name}", self.generated)
        sees_the_machine = self.is_server and not self.why_blind_locally
        return Variation(session, tool, survey, self.promises, sees_the_machine).findings(name, generated)

    def _hidden_tools(self, session: AuditSession) -> list[Finding]:
        if not session.isolated:
            raise Obstructed("the server has a network, so no write may be guessed at")
        baselines = (baseline for survey in self.surveys.values() for baseline in survey.baselines[:1])
        accepted = {name: value for each in baselines for name, value in each.arguments.items()}
        names = candidate_names((tool.name for tool in self.tools), self.sources)
        return list(hidden_writes(session, names, accepted))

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
        if family == "links":
            return list(follow_links(session, tool, survey))
        return list(play(session, tool, survey, family, self._one_step_per_client()))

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
                    findings += explained([found], step.baseline.arguments, tool=tool.name)
        return findings

    def _start_and_exit(self, session: AuditSession) -> list[Finding]:
        """Returns the findings that show outside calls: leaks at the start or exit, and stray output.

        A buffered log shows only when the server exits, so each tool first gets things to log.
        """
        assert isinstance(session, ServerSession)
        findings = self._leaks_until_exit(session, session.token)
        if any(each.requirement == req.TOKEN_NOT_IN_LOGS for each in findings):
            # Repeat with no token in the replies, to see whether the server logs its own copy.
            own = {each.group for each in self._leaks_until_exit(session, "x" * len(session.token))}
            findings = [
                as_passed_on(each)
                if each.requirement == req.TOKEN_NOT_IN_LOGS and each.group not in own
                else each
                for each in findings
            ]
        if not self.sends_the_token:
            session.gaps.append(Gap("token", _NO_TOKEN))
        if self.why_blind_locally:
            session.gaps.append(Gap("programs-and-files", self.why_blind_locally, not session.is_confined))
        if session.noise:
            shown = Difference("standard output", "MCP messages", session.noise)
            findings.append(Finding(req.CLEAN_OUTPUT, "writes other lines to standard output", (shown,)))
        return explained(findings, None, "This shows as the server starts, works or exits.")

    def _leaks_until_exit(self, session: ServerSession, text_in_replies: str) -> list[Finding]:
        for tool in self.tools:
            if tool.name in self.surveys and self.sends_the_token:
                provoke_logging(session, tool, self.surveys[tool.name], text_in_replies)
        session.restart()
        return session.leaks_between_calls()

    def _steps_by_client(self) -> dict[object, tuple[OfferedTool, BaselineStep]]:
        """Returns one request for each kind of HTTP client that the server seems to have."""
        tools, firsts = (
            {tool.name: tool for tool in self.tools},
            dict[object, tuple[OfferedTool, BaselineStep]](),
        )
        for name, survey in self.surveys.items():
            for step in steps_of(survey):
                firsts.setdefault(step.client, (tools[name], step))
        return firsts

    def _one_step_per_client(self) -> list[BaselineStep]:
        return [step for _, step in self._steps_by_client().values()]


def _program_fails(baseline: Baseline) -> str:
    return f"a program that it starts fails, and {baseline.failures[0]}"


def _has_another_credential(step: BaselineStep) -> bool:
    """Whether the request carried a credential that is not ours. Any such one is recorded as HIDDEN."""
    return any(
        CREDENTIAL_HEADER.search(name) and HIDDEN in value for name, value in step.request.sent.headers
    )
