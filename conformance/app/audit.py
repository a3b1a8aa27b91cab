"""Finds out what a target offers, and makes the checks of an audit from that."""

import re
from collections.abc import Callable
from contextlib import closing
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from msgspec import Struct

from conformance.contract import Contract
from conformance.core.documents import read_document
from conformance.core.errors import CannotRun, suggestion
from conformance.core.jsonvalue import Json
from conformance.core.settings import Settings
from conformance.engine.batches import in_batches
from conformance.engine.checks import Check
from conformance.engine.selection import select
from conformance.engine.target import Target
from conformance.suites.audit.checks import Audit, AuditCheck
from conformance.suites.audit.provider import plausible
from conformance.suites.audit.survey import ToolSurvey, survey
from conformance.suites.guest import DEFAULT_EXAMPLES, DEFAULT_SEED
from conformance.targets.audited.hosts import GITHUBS_OWN, host_of, host_patterns
from conformance.targets.audited.package import PackageAuditSession
from conformance.targets.audited.server import ServerSession
from conformance.targets.audited.session import AuditSession, OfferedTool
from conformance.targets.audited.target import AuditTarget
from conformance.targets.command import command_digest
from conformance.targets.network import network_fact
from conformance.targets.package import PackageTarget

DEFAULT_TIMEOUT = 10.0
FILE_RIGHTS = "the server's tools run with your rights on files; --skip-tools leaves tools out"

_NAMED_AS_A_READ = re.compile(r"get|list|search|read|fetch|show|view|find", re.IGNORECASE)


class _ArgumentsFile(Struct, forbid_unknown_fields=True):
    version: int
    tools: dict[str, dict[str, Json] | list[dict[str, Json]]]


def prepare_audit(
    settings: Settings, contract: Contract, announce: Callable[[str], None]
) -> tuple[Target, list[Check]]:
    timeout, audience = settings.timeout or DEFAULT_TIMEOUT, host_patterns(settings.audience)
    start: Callable[[], AuditSession]
    if settings.mcp:
        audience = audience or host_patterns(
            [*GITHUBS_OWN, *([host_of(contract.api.origin)] if contract.files else [])]
        )
        label, digest = settings.mcp, command_digest(settings.mcp)
        start = partial(ServerSession, settings.mcp, timeout, audience, plausible)
        announce(f"Starting the server. Note: {FILE_RIGHTS}.")
    elif settings.package:
        label, digest = settings.package, PackageTarget(Path(settings.package), None, False, timeout).digest()
        start = partial(PackageAuditSession, Path(settings.package), timeout, audience)
    else:
        raise CannotRun("an audit needs --mcp COMMAND or --package DIR")
    with closing(start()) as session:
        if not (tools := session.tools()):
            raise CannotRun(f"{label} offers no tool, so there is nothing to audit")
        seed = DEFAULT_SEED if settings.seed is None else settings.seed
        examples = _read_examples(settings.arguments, tools)
        audit = Audit(tools, examples, seed, settings.examples or DEFAULT_EXAMPLES, bool(settings.mcp))
        checks = list(audit.checks())
        chosen = select(checks, settings.only, settings.tools)
        _survey(audit, session, {check.tool for check in chosen}, _skipped(settings.skip_tools, tools))
        facts = _facts(audit, session, audience)
    _require_reach(audit, chosen)
    return AuditTarget(label, digest, start, facts), list(checks)


def _read_examples(file: str | None, tools: list[OfferedTool]) -> dict[str, list[dict[str, Json]]]:
    given = read_document(Path(file), _ArgumentsFile, version=1).tools if file else {}
    names = [tool.name for tool in tools]
    for name in given:
        if name not in names:
            raise CannotRun(f"{file}: the target has no tool `{name}`.{suggestion(name, names)}")
    return {name: value if isinstance(value, list) else [value] for name, value in given.items()}


def _skipped(patterns: tuple[str, ...], tools: list[OfferedTool]) -> set[str]:
    """A mistyped name is refused, or the tool that it meant would run."""
    names, skipped = [tool.name for tool in tools], set()
    for pattern in patterns:
        if not (found := {name for name in names if name == pattern or fnmatchcase(name, pattern)}):
            raise CannotRun(f"--skip-tools: the target has no tool `{pattern}`.{suggestion(pattern, names)}")
        skipped |= found
    return skipped


def _survey(audit: Audit, session: AuditSession, chosen: set[str | None], skipped: set[str]) -> None:
    def is_read(tool: OfferedTool) -> bool:
        return tool.read_only or bool(_NAMED_AS_A_READ.search(tool.name))

    # The check of the start and the exit needs a tool that reaches the wire.
    wanted = [tool for tool in audit.tools if tool.name in chosen or chosen == {None}]
    tried: list[ToolSurvey] = []
    for tool in sorted(wanted, key=lambda tool: not is_read(tool)):
        unproven = not is_read(tool) and tried and not any(each.baselines for each in tried)
        if tool.name in skipped or tool.obstacle:
            found = ToolSurvey(why_unreached=tool.obstacle or "--skip-tools left it out")
        elif not session.isolated and (unproven or any(each.bypass for each in tried)):
            found = ToolSurvey(
                why_unreached="it was not called, as the server has a network and may bypass the proxy"
            )
        else:
            tried.append(found := survey(session, tool, audit.examples.get(tool.name, ())))
        audit.surveys[tool.name] = found
    audit.sends_the_token = isinstance(session, ServerSession) and session.has_sent_the_token


def _facts(audit: Audit, session: AuditSession, audience: tuple[str, ...]) -> dict[str, str]:
    tools = [tool for tool in audit.tools if tool.name in audit.surveys]
    parameters = [
        name in audit.surveys[tool.name].uses for tool in tools for name in audit.parameters_of(tool)
    ]
    reached = sum(bool(survey.baselines) for survey in audit.surveys.values())
    counts = f"{reached} of {len(tools)} tools and {sum(parameters)} of {len(parameters)} parameters"
    facts = {"Reached": f"{counts} reached the wire"}
    if isinstance(session, ServerSession):
        escaped = "not loopback only: the server ran outside the network that its command was given"
        network = escaped if session.left_its_network else network_fact()
        return facts | {"Audience": ", ".join(audience), "Network": network, "Files": FILE_RIGHTS}
    assert isinstance(session, PackageAuditSession)
    return facts | {
        "Audience": ", ".join(audience or session.hosts()),
        "Network": "none: the component has no sockets",
    }


def _require_reach(audit: Audit, chosen: list[Check]) -> None:
    def reaches(check: Check) -> bool:
        if check.tool is None:
            return any(survey.baselines for survey in audit.surveys.values())
        survey, (_, is_parameter, name) = (
            audit.surveys[check.tool],
            check.id.partition(f"{check.tool}/param-"),
        )
        return name in survey.uses if is_parameter else bool(survey.baselines)

    if not any(map(reaches, chosen)):
        reasons = (
            f"{name}: {each.why_unreached}" for name, each in audit.surveys.items() if not each.baselines
        )
        last = in_batches(chosen)[-1][-1]
        assert isinstance(last, AuditCheck)
        last.cannot_run = f"nothing reached the wire, so nothing was audited. {next(reasons, '')}".strip()
