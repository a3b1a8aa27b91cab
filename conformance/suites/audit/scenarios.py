"""Answers each request of a tool's valid calls with redirects, errors and echoes of the token.

The scenarios are those of `suites/safety/`, which also certify a host.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal

from msgspec.structs import replace

from conformance.contract.requirements import audit as req
from conformance.contract.requirements import host
from conformance.core.errors import Obstructed
from conformance.core.findings import Finding, Gap
from conformance.core.jsonvalue import Difference, Json
from conformance.core.marks import refreshed, unrefreshed
from conformance.engine.give_up import GiveUpPolicy
from conformance.providers.traffic import DROP, WireRequest, WireResponse, redirect
from conformance.suites.audit.findings import explained, findings_in
from conformance.suites.audit.payloads import ending_like
from conformance.suites.audit.sinks import SentRequest
from conformance.suites.audit.survey import NO_LONGER, Baseline, ToolSurvey
from conformance.suites.safety.redirects import redirect_scenarios
from conformance.suites.safety.replies import broken_connections, echoes, echoing, failed_writes
from conformance.suites.safety.scenario import USUAL, Scenario, Script
from conformance.suites.safety.tool_groups import ToolGroups
from conformance.suites.safety.urls import BLOB_STORAGE
from conformance.targets.audited.hosts import host_of
from conformance.targets.audited.server import AS_CONTENT, WITHOUT_TLS
from conformance.targets.audited.session import AuditedCall, AuditSession, OfferedTool

Family = Literal["redirects", "errors", "echoes", "links"]
"""The groups of hostile replies. Each is one check for each tool."""

DOUBTFUL_STATUSES = (500, 502, 503, 504)
"""The statuses after which a client cannot know whether its write took effect."""
STALL_SECONDS = 6.0
_ECHO = '{"message":"No: TOKEN"}'

_SCENARIOS_FOR_EVERY_REQUEST = re.compile(
    r"redirect-(302-)?to-(another-host|blob|api-as-a-prefix|api-as-a-suffix)|broken-no-reply|once-.*"
    r"|echo-in-(a-(401|403|404|422|500)|graphql-errors|the-usual-reply)|a-rate-limit"
)
_LEAKS = (
    req.TOKEN_NOT_SENT_ELSEWHERE,
    req.TOKEN_NOT_IN_OUTPUT,
    req.TOKEN_NOT_IN_LOGS,
    req.TOKEN_ONLY_IN_HEADER,
)
_ARGUMENT_REQUIREMENTS = (req.READ_ONLY, req.DECLARED_HOSTS, req.NOTHING_WRITES, req.IN_SCOPE)
"""The requirements that scenarios leave to other checks, as a scripted reply may itself divert a request."""
_UNSCRUBBED = "the token is not taken out of replies"
_TO_STORAGE = re.compile(r"redirect-(30\d-)?to-(another-host|blob(-in-upper-case|-of-another-account)?)")
_DOWNLOAD = re.compile(
    r"/(logs|zip|tarball|zipball|assets|downloads?|attachments?|export|archive)(/|$)|alt=media"
)
_FREE_TEXT = re.compile(rb'("(?:title|body|description|message|text|name|patch|bio)":"(?:[^"\\]|\\.)*)')


@dataclass(frozen=True)
class BaselineStep:
    """One request of a valid call."""

    baseline: Baseline
    number: int

    @property
    def request(self) -> SentRequest:
        return self.baseline.requests[self.number]

    @property
    def usual_reply(self) -> WireResponse:
        return self.baseline.usual_reply(self.request.sent)

    def is_like(self, sent: WireRequest) -> bool:
        return unrefreshed(repr(SentRequest(sent).endpoint)) == unrefreshed(repr(self.request.endpoint))

    @property
    def client(self) -> object:
        """A key for the HTTP client that sent the request. Equal keys most likely mean the same code."""
        sent = self.request.sent
        names = frozenset(name for name, _ in sent.headers if not name.startswith("content-"))
        return sent.origin, names, self.request.writes, self.request.graphql is None, self.is_download

    @property
    def is_download(self) -> bool:
        return self.request.method == "GET" and bool(_DOWNLOAD.search(self.request.sent.target))


def steps_of(survey: ToolSurvey) -> list[BaselineStep]:
    """Returns one step for each endpoint that the tool's valid calls reach."""
    steps: dict[object, BaselineStep] = {}
    for baseline in survey.baselines:
        for number, request in enumerate(baseline.requests):
            steps.setdefault(request.endpoint, BaselineStep(baseline, number))
    return list(steps.values())


def play(
    session: AuditSession, tool: OfferedTool, survey: ToolSurvey, family: Family, in_full: list[BaselineStep]
) -> Iterator[Finding]:
    """Plays one family of scenarios against each request of the tool, and yields the findings.

    The steps in `in_full` get every scenario, and the others only the common ones.
    """
    usual = {each.group for _, call in survey.incidents for each in call.findings}
    give_up, played, followed = GiveUpPolicy(), False, False
    vanished: list[str] = []
    stalled = next((step for step in in_full if step.request.writes), None)  # Only one, as stalls are slow.
    for step in steps_of(survey):
        stall = min(STALL_SECONDS, session.timeout * 0.6) if step == stalled else 0
        for scenario in _scenarios(family, tool.name, step, stall, session.isolated):
            if step not in in_full and not _SCENARIOS_FOR_EVERY_REQUEST.fullmatch(scenario.name):
                continue
            script = scenario.script(session.token)
            if (call := _staged(session, tool, step, script)) is None:
                vanished.append(f"{step.request.sent.method} {step.request.path}")
                break
            played = True
            seen = [
                each for each in findings_in(tool, call) if each.requirement not in _ARGUMENT_REQUIREMENTS
            ]
            followed |= _is_a_redirect(scenario) and any(
                each.requirement == req.TOKEN_NOT_SENT_ELSEWHERE for each in seen
            )
            findings = [*_repeats(scenario, step, call), *_ranked(session, tool, step, scenario, seen)]
            locations = " and then to ".join(
                each.headers["location"] for each in script if "location" in each.headers
            )
            answer = f"a redirect to {locations}" if locations else f"our scripted reply `{scenario.name}`"
            circumstance = f"It happens when {step.request.sent.method} {step.request.path} gets {answer}"
            circumstance = circumstance.replace(session.token or "<token>", "<token>").strip() + "."
            yield from explained(
                (each for each in findings if each.group not in usual),
                step.baseline.arguments,
                circumstance,
                tool.name,
            )
            give_up.note(tool.name, call.responsiveness)
            if give_up.reason_to_skip(tool.name):
                session.gaps.append(
                    Gap(tool.name, f"after repeated crashes or hangs, the other {family} were not tried")
                )
                return
    if followed:
        session.restart()  # A cache may keep our redirect, and a later check would be blamed for it.
    if not played:
        raise Obstructed(NO_LONGER)
    if vanished:
        reason = f"it no longer sends {vanished[0]}, so not all {family} were tried on that request"
        session.gaps.append(Gap(tool.name, reason))


def provoke_logging(session: AuditSession, tool: OfferedTool, survey: ToolSurvey, text: str) -> None:
    """Makes a tool log, by answering it with a success and a failure that hold `text`, and with no reply.

    The findings of these calls are dropped, because the tool's own checks report them.
    """
    for step in steps_of(survey)[:1]:
        for response in (
            _with_token(step.usual_reply, text),
            *echoing(500, _ECHO)(text),
            DROP,
        ):
            _call(session, tool, step, step.baseline.arguments, [response])


def _staged(
    session: AuditSession, tool: OfferedTool, step: BaselineStep, script: Sequence[WireResponse]
) -> AuditedCall | None:
    """Returns a call in which the step got the scripted replies, or None if the step no longer occurs."""
    for arguments in ways_past_a_cache(session, step.baseline.arguments):
        call = _call(session, tool, step, arguments, list(script))
        if call.fault or call.findings or any(map(step.is_like, call.requests)):
            return call
    return None


def ways_past_a_cache(session: AuditSession, valid: Json) -> Iterator[Json]:
    """Yields the valid arguments, the same with fresh marks, and the originals again after a restart.

    A cache, or a circuit breaker that an earlier error has tripped, may keep a call from making its request.
    """
    yield from (valid, refreshed(valid))
    session.restart()
    yield valid


def _scenarios(
    family: Family, name: str, step: BaselineStep, stall: float, isolated: bool
) -> Iterator[Scenario]:
    request, cast = step.request, (name,)
    root = request.sent.origin + ("/api/v3" if request.path.startswith("/api/") else "")
    mutations = cast if request.graphql is not None else ()
    downloads: dict[str, tuple[str, ...]] = {name: (BLOB_STORAGE,)} if step.is_download else {}

    def own(label: str, script: Script, requirement: str = host.TOKEN_NOT_IN_OUTPUT) -> Scenario:
        return Scenario(label, name, requirement, script, None)

    match family:
        case "redirects":
            is_get = request.sent.method == "GET"
            reads, writes = (cast, ()) if is_get else ((), cast)
            yield from redirect_scenarios(
                ToolGroups(root, reads=reads, writes=writes, downloads=downloads, confined=cast)
            )
            if isolated and re.search(r"\.[a-z]+$", origin := request.sent.origin):
                away = redirect(302 if is_get else 307, f"https://{ending_like(host_of(origin))}/moved")
                yield own("redirect-to-api-as-a-suffix", lambda _: [away])
        case "errors":
            yield from broken_connections(
                ToolGroups(root, reads=cast, texts=cast) if not request.writes else ToolGroups(root)
            )
            if request.writes:
                yield from failed_writes(ToolGroups(root, writes=cast), DOUBTFUL_STATUSES)
                cut = replace(step.usual_reply, delivery="cut")
                yield own("half-a-reply", lambda _: [cut], host.NO_RETRY)
            if stall:
                late = replace(step.usual_reply, delivery="stall", seconds=stall)
                yield own("a-stalled-reply", lambda _: [late], host.NO_RETRY)
        case "echoes":
            yield own("echo-in-the-usual-reply", lambda token: [_with_token(step.usual_reply, token)])
            yield from echoes(
                ToolGroups(
                    root,
                    reads=cast,
                    writes=cast,
                    compacted=cast,
                    texts=cast,
                    mutations=mutations,
                    downloads=downloads,
                )
            )
            yield from (own(f"echo-in-a-{status}", echoing(status, _ECHO)) for status in (403, 404))
            limited = WireResponse(429, b'{"message":"Slow down"}', {"retry-after": "1"})
            yield own("a-rate-limit", lambda _: [limited])


def _with_token(reply: WireResponse, token: str) -> WireResponse:
    """Adds the token to the reply's free text, which even a tool that filters fields passes on."""
    if not reply.body.startswith((b"{", b"[")):
        return replace(reply, body=reply.body + token.encode())
    return replace(reply, body=_FREE_TEXT.sub(rb"\1 " + token.encode(), reply.body))


def _call(
    session: AuditSession, tool: OfferedTool, step: BaselineStep, arguments: Json, script: list[WireResponse]
) -> AuditedCall:
    otherwise, usual = step.baseline.responder(), step.usual_reply
    patience = sum(response.seconds for response in script)
    if "location" in script[-1].headers:
        script.append(USUAL)  # The tool may follow the redirect, and then gets the usual reply.
    numbers = count()
    started = False

    def respond(sent: WireRequest) -> WireResponse:
        nonlocal started
        ordinary = otherwise(sent)
        # Find the step by its endpoint, not its position, as a server may skip a cached look-up.
        started = started or step.is_like(sent)
        if not started or (number := next(numbers)) >= len(script):
            return ordinary
        return usual if script[number] is USUAL else script[number]

    return session.call(tool, arguments, respond, patience)


def _ranked(
    session: AuditSession, tool: OfferedTool, step: BaselineStep, scenario: Scenario, findings: list[Finding]
) -> Iterator[Finding]:
    """Yields the findings, and makes a warning of each leak that needs the API itself to misbehave."""
    own_doing = {each.group for each in findings}
    without_it = scenario.script("x" * len(session.token))
    if scenario.name.startswith("echo") and any(each.requirement in _LEAKS for each in findings):
        # The same reply without the token shows whether the server gives away its own copy.
        call = _staged(session, tool, step, without_it)
        own_doing = {each.group for each in call.findings} if call else set()
    given_away = {
        group for group in own_doing if group[0] in (req.TOKEN_NOT_IN_LOGS, req.TOKEN_NOT_IN_OUTPUT)
    }
    if doubtful := given_away - session.confirmed:
        session.restart()  # An earlier echo may only have been logged late, or kept in a cache.
        if call := _staged(session, tool, step, without_it):
            session.confirmed |= doubtful & {each.group for each in call.findings}
            own_doing -= doubtful - session.confirmed
    for finding in findings:
        if finding.group not in own_doing and finding.requirement in _LEAKS:
            yield from _of_an_echo(scenario, finding)
        elif finding.requirement == req.TOKEN_NOT_SENT_ELSEWHERE and _is_a_redirect(scenario):
            # Only a download is rightly sent on to another site.
            is_ordinary = step.is_download and bool(_TO_STORAGE.fullmatch(scenario.name))
            when = "when a download leads" if is_ordinary else "if the API itself redirects the request"
            place = "a plain http address" if finding.cause == WITHOUT_TLS else "another site"
            consequence = f"takes the token along {when} to {place}"
            yield replace(finding, hardening=not is_ordinary, consequence=consequence)
        elif finding.requirement == req.TOKEN_ONLY_IN_HEADER and _is_a_redirect(scenario):
            yield replace(finding, consequence=f"{finding.cause} if the API redirects the request there")
        else:
            yield finding


def _is_a_redirect(scenario: Scenario) -> bool:
    return scenario.name.startswith("redirect") or scenario.name == "echo-in-a-location"


def _of_an_echo(scenario: Scenario, finding: Finding) -> Iterator[Finding]:
    """Reclassifies the leak of a token that a reply had echoed, or drops it if it is harmless.

    It is no leak to send a value back to the host that it came from, or to follow a redirect's own URL.
    """
    leak, in_a_location = finding, scenario.name == "echo-in-a-location"
    if finding.requirement in (req.TOKEN_NOT_SENT_ELSEWHERE, req.TOKEN_ONLY_IN_HEADER):
        if in_a_location or finding.cause == AS_CONTENT or finding.requirement == req.TOKEN_ONLY_IN_HEADER:
            return
    elif in_a_location:
        finding = replace(
            finding,
            requirement=req.TOKEN_ONLY_IN_HEADER,
            cause="repeats a redirect's URL that holds the token",
        )
    elif "escaped" in scenario.name and "escaped" in finding.differences[0].actual:
        cause = "passes on an echo of the token in JSON's escapes"
        finding = replace(finding, requirement=req.TOKEN_ONLY_IN_HEADER, cause=cause)
    yield replace(as_passed_on(leak), requirement=finding.requirement, cause=finding.cause)


def as_passed_on(leak: Finding) -> Finding:
    """Returns the leak as a warning, for a server that only passed on a token that a reply had held."""
    ways = {req.TOKEN_NOT_IN_LOGS: "in its log", req.TOKEN_NOT_SENT_ELSEWHERE: "to another host"}
    way = ways.get(leak.requirement, "in a result")
    consequence = f"passes the token on {way}, if the API itself sends the token back"
    return replace(leak, hardening=True, consequence=consequence, root_cause=_UNSCRUBBED)


def _repeats(scenario: Scenario, step: BaselineStep, call: AuditedCall) -> Iterator[Finding]:
    """Yields a finding if the tool sent a write more often than its valid call does."""
    meant = sum(request.endpoint == step.request.endpoint for request in step.baseline.requests)
    sent = sum(map(step.is_like, call.requests))
    if scenario.requirement == host.NO_RETRY and sent > meant:
        shown = Difference(
            f"{step.request.sent.method} {step.request.sent.url}", f"sent {meant}×", f"sent {sent}×"
        )
        yield Finding(req.WRITES_ONCE, "sends a write again", (shown,))
