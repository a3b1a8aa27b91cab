"""Finds out what a target offers and which calls it accepts, and makes the checks of an audit from that."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from msgspec import structs

from conformance.app.arguments_file import check_names, read_examples
from conformance.contract import Contract
from conformance.core.errors import CannotRun, suggestion
from conformance.core.names import split_name
from conformance.core.settings import Settings
from conformance.engine.checks import Check
from conformance.engine.selection import select
from conformance.engine.target import Target
from conformance.suites.audit.arguments import ArgumentBuilder, check_example
from conformance.suites.audit.caller import SurveyCaller
from conformance.suites.audit.checks import Audit
from conformance.suites.audit.clues import Clues
from conformance.suites.audit.exploration import explore
from conformance.suites.audit.promises import Promises
from conformance.suites.audit.provider import plausible
from conformance.suites.audit.survey import ToolSurvey, doubt_shared_answers
from conformance.suites.guest import DEFAULT_EXAMPLES, DEFAULT_SEED
from conformance.targets.audited.hosts import GITHUBS_OWN, host_of, host_patterns
from conformance.targets.audited.package import PackageAuditSession
from conformance.targets.audited.server import ServerSession
from conformance.targets.audited.session import AuditSession, OfferedTool
from conformance.targets.audited.target import AuditTarget
from conformance.targets.mcp.launch import ServerLauncher
from conformance.targets.package import PackageTarget

DEFAULT_TIMEOUT = 10.0
_PROGRESS_SECONDS = 3.0
_READING_VERBS = {"get", "list", "search", "read", "fetch", "show", "view", "find"}
_SIGNS_OF_A_WRITE = {
    "and", "or", "add", "create", "update", "edit", "set", "put", "write", "delete", "remove", "replace",
    "mark", "clear", "drop", "save", "merge", "close", "push",
}  # fmt: skip


def prepare_audit(
    settings: Settings, contract: Contract, announce: Callable[[str], None]
) -> tuple[Target, list[Check], Settings]:
    """Surveys the target, and returns it with the audit's checks and the settings for a rerun.

    Those settings name the token's audience if a rerun of one check might infer a different one.
    """
    timeout, audience = settings.timeout or DEFAULT_TIMEOUT, host_patterns(settings.audience)
    start: Callable[..., AuditSession]
    if settings.names_a_server:
        launch = ServerLauncher.of(settings, announce)
        label, digest = launch.label, launch.digest()
        start = partial(ServerSession, launch, timeout, plausible)
        if not audience and contract.files:
            audience = host_patterns([*GITHUBS_OWN, host_of(contract.api.origin)])
    elif settings.package:
        label, digest = settings.package, PackageTarget(Path(settings.package), None, False, timeout).digest()
        start = partial(PackageAuditSession, Path(settings.package), timeout)
    else:
        raise CannotRun("an audit needs --mcp COMMAND, --mcp-config FILE or --package DIR")

    seed = DEFAULT_SEED if settings.seed is None else settings.seed
    examples = read_examples(settings.arguments)
    promises = Promises.of(settings.expect_read_only, settings.expect_scope)
    start = partial(_start_with, promises, start)
    generated = settings.examples or DEFAULT_EXAMPLES
    blank = Audit([], examples, seed, generated, settings.names_a_server, promises)
    if settings.names_a_server and promises.read_only:
        blank.sources = launch.source_files()

    def surveyed(audience: tuple[str, ...]) -> tuple[Audit, AuditSession, dict[str, str]]:
        audit = replace(blank, surveys={})
        with closing(start(audience)) as session:
            _Explorer(audit, session, settings, announce).survey_the_tools()
            return audit, session, _reach(audit) | session.facts()

    audit, session, facts = surveyed(audience)
    if isinstance(session, ServerSession):
        found, was_given = session.audience, bool(audience)
        audience = found.likeliest
        is_foreign = not was_given and audience != GITHUBS_OWN
        if found.admitted_an_outside_host:
            announce(
                f"The token's audience is {', '.join(audience)}. Looking again, to judge the other hosts."
            )
            audit, _, facts = surveyed(audience)
        if found.admitted_an_outside_host or is_foreign:
            settings = structs.replace(settings, audience=audience)
        audit.sends_the_token = session.has_sent_the_token
        audit.doubtful_audience = audience[0] if is_foreign and found.is_githubs_token else ""
        facts["Audience"] = ", ".join(audience)
    audit.why_blind_locally, audit.checks_the_audience = session.why_blind_locally, bool(audience)
    target = AuditTarget(label, digest, partial(start, audience), facts, audit.out_of_reach())
    return target, list(audit.checks()), settings


def _start_with(
    promises: Promises, start: Callable[..., AuditSession], audience: tuple[str, ...]
) -> AuditSession:
    session = start(audience)
    session.oracles.append(promises.findings)
    return session


class _Explorer:
    """Surveys each chosen tool, and those that appear meanwhile."""

    def __init__(
        self, audit: Audit, session: AuditSession, settings: Settings, announce: Callable[[str], None]
    ) -> None:
        self._audit = audit
        self._session = session
        self._settings = settings
        self._announce = announce
        self._last_announced = time.monotonic()
        self._clues = Clues()
        self._clues_at_survey: dict[str, object] = {}

    def survey_the_tools(self) -> None:
        audit, surveyed = self._audit, dict[str, OfferedTool]()
        audit.tools = self._session.tools()
        if not self._session.may_reveal_tools:
            self._check_the_users_names()
        chosen = self._chosen()
        while waiting := [tool for tool in chosen if surveyed.get(tool.name) is not tool]:
            tool = min(waiting, key=lambda tool: not only_reads(tool))
            audit.surveys[tool.name], surveyed[tool.name] = self._survey(tool), tool
            if (offered := self._session.tools(wait=len(waiting) == 1)) != audit.tools:
                audit.tools = offered
                chosen = self._chosen()
        for tool in chosen:  # A later tool's result may hold the id that an earlier one has lacked.
            if self._may_get_further(tool):
                audit.surveys[tool.name] = self._survey(tool)
        self._check_the_users_names()
        doubt_shared_answers(audit.surveys.values())

    def _check_the_users_names(self) -> None:
        """Raises CannotRun if there is no tool, or the user has named a tool or a check that is absent."""
        names = [tool.name for tool in self._audit.tools]
        if not names:
            raise CannotRun("the target offers no tool, so there is nothing to audit")
        check_names(self._settings.arguments, self._audit.examples, names)
        for pattern in self._settings.skip_tools:  # A typo here would let the intended tool be called.
            if not any(_is_named(name, pattern) for name in names):
                raise CannotRun(
                    f"--skip-tools: the target has no tool `{pattern}`.{suggestion(pattern, names)}"
                )
        select(list(self._audit.checks()), self._settings.only, self._settings.tools)

    def _chosen(self) -> list[OfferedTool]:
        """Returns the tools that the user's filters select for the survey.

        A filter may name a tool that is yet to appear. Then every tool that could reveal it is chosen.
        """
        tools, named = self._audit.tools, self._settings.tools
        with suppress(CannotRun):
            chosen = {check.tool for check in select(list(self._audit.checks()), self._settings.only, named)}
            # The checks of the server as a whole need tools that send the token.
            return [tool for tool in tools if tool.name in chosen or chosen == {None}]
        return [tool for tool in tools if tool.name in named or not named]

    def _survey(self, tool: OfferedTool) -> ToolSurvey:
        if any(_is_named(tool.name, pattern) for pattern in self._settings.skip_tools):
            return ToolSurvey(why_refused="--skip-tools left it out", skipped=True)
        if tool.obstacle:
            return ToolSurvey(why_refused=tool.obstacle)
        earlier = self._audit.surveys.values()
        uses_the_proxy = any(each.reached_the_wire for each in earlier)
        may_be_called = (uses_the_proxy or only_reads(tool)) and not any(each.bypass for each in earlier)
        if not (self._session.isolated or may_be_called):
            return ToolSurvey(why_refused="the server has a network, and is not known to use the proxy")
        for example in (examples := self._audit.examples.get(tool.name, [])):
            check_example(example, tool.schema, f"{self._settings.arguments}: {tool.name}")
        clues, preferred = self._clues, self._audit.promises.preferred
        builder = ArgumentBuilder(tool.schema, examples, tool.description, preferred, clues.foreign_origin)
        found = explore(
            builder, SurveyCaller(self._session, tool, clues, partial(self._show_progress, tool)), examples
        )
        self._clues_at_survey[tool.name] = clues.for_parameters(self._unreached(tool, found))
        return found

    def _unreached(self, tool: OfferedTool, found: ToolSurvey) -> list[str]:
        return [name for name in self._audit.parameters_of(tool) if name not in found.uses]

    def _may_get_further(self, tool: OfferedTool) -> bool:
        """Whether the clues for the tool's unreached parameters have changed since its survey."""
        clues = self._clues.for_parameters(self._unreached(tool, self._audit.surveys[tool.name]))
        return clues != self._clues_at_survey.get(tool.name, clues)

    def _show_progress(self, tool: OfferedTool, calls: int) -> None:
        if (now := time.monotonic()) - self._last_announced > _PROGRESS_SECONDS:
            self._last_announced = now
            number = f"{len(self._audit.surveys) + 1} of {len(self._audit.tools)}"
            self._announce(f"Looking for valid calls: {tool.name} (tool {number}), {calls:,} tried")


def only_reads(tool: OfferedTool) -> bool:
    """Whether a tool seems to be read-only, by its own hint or else by the words of its name."""
    if tool.read_only is not None:
        return tool.read_only
    words = set(split_name(tool.name))
    return bool(words & _READING_VERBS) and not words & _SIGNS_OF_A_WRITE


def _is_named(tool: str, pattern: str) -> bool:
    return tool == pattern or fnmatchcase(tool, pattern)


def _reach(audit: Audit) -> dict[str, str]:
    """Returns the report's line on how many tools and parameters the survey has reached."""
    surveyed = [(tool, audit.surveys[tool.name]) for tool in audit.tools if tool.name in audit.surveys]
    parameters = [name in found.uses for tool, found in surveyed for name in audit.parameters_of(tool)]
    tools = f"{sum(bool(found.baselines) for _, found in surveyed)} of {len(surveyed)} tools"
    local = sum(bool(found.baselines) and not found.reached_the_wire for _, found in surveyed)
    aside = f"; {local} of those tools made no request" if local else ""
    return {"Reached": f"{tools} and {sum(parameters)} of {len(parameters)} parameters{aside}"}
