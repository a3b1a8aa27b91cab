"""A respx router that mocks GitHub's API from a contract."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial

import httpx
import pytest
import respx
from msgspec.structs import replace
from respx.models import AllMockedAssertionError, ResolvedRoute
from respx.patterns import Match, Pattern

from conformance.contract import Contract, Tool
from conformance.contract.fixtures import fixture, fixture_names
from conformance.contract.steps import Step
from conformance.core.cases import Case, ExpectedRequest, ExpectedSuccess
from conformance.core.errors import suggestion
from conformance.core.messages import Reply
from conformance.core.parsed_request import ParsedRequest
from conformance.pytest_plugin.allowed import StepMatch, step_matches
from conformance.suites.cases.large_listing import large_listing
from conformance.suites.recordings import SOURCES, recorded_checks

LARGE_LISTING = "large_listing"
_FIRST_PAGE = {"page": "1", "per_page": "30"}
_TRANSFER_HEADERS = ("content-encoding", "content-length", "transfer-encoding")
"""A recording keeps these headers, though its body is already decoded."""


class GitHubRouter(respx.MockRouter):
    """Mocks GitHub with one route for each tool, named after it. Routes that a test adds match first."""

    def __init__(self, contract: Contract) -> None:
        super().__init__(assert_all_called=False)
        self.refusals: list[str] = []
        """Why each request that the contract does not allow was refused."""
        self._contract = contract
        self._tools = contract.having(lambda tool: tool.steps and not tool.alias_of)
        self._tools += contract.having(lambda tool: tool.steps and tool.alias_of)
        self._played: dict[Step, Reply] = {}
        for tool in self._tools:
            route = respx.Route(_ToolRequestPattern(tool)).mock(side_effect=partial(self._answer, tool))
            super().add(route, name=tool.name)

    def play(self, tool: str, reply: str, *, step: str | None = None) -> None:
        """From now on the tool's last request, or that of the named step, gets this reply.

        `reply` is a fixture such as `error_404`, or `large_listing`, or a recording. A recording is named
        as in the id of its check, or by its source alone for the tool's first one that succeeds.
        """
        __tracebackhide__ = True
        tools = {each.name: each for each in self._tools}
        if tool not in tools:
            raise ValueError(
                f"the contract has no tool `{tool}` that makes requests.{suggestion(tool, tools)}"
            )
        steps = {each.name: each for each in tools[tool].steps}
        if step is not None and step not in steps:
            raise ValueError(f"{tool} has no step `{step}`; choose from {', '.join(steps)}")
        chosen = steps[step] if step else tools[tool].steps[-1]
        if reply == LARGE_LISTING:
            self._played[chosen] = Reply(200, large_listing(), chosen.usual_reply.headers)
        elif reply in fixture_names():
            self._played[chosen] = fixture(reply)
        elif reply.partition(".")[0] in SOURCES:
            for exchange in reversed(_recording(self._contract, tools[tool].canonical, reply).exchanges):
                assert isinstance(exchange.answer, Reply)
                self._played[tools[tool].step_of(exchange.request)] = exchange.answer
        else:
            known = [
                *(name for name in fixture_names() if name.startswith("error_")),
                LARGE_LISTING,
                *SOURCES,
            ]
            raise ValueError(f"there is no reply `{reply}`; choose from {', '.join(known)}")

    def add(self, route: respx.Route, *, name: str | None = None) -> respx.Route:
        added = super().add(route, name=name)
        for tool in self._tools:
            if own := self.pop(tool.name, None):
                super().add(own, name=tool.name)
        return added

    @contextmanager
    def resolver(self, request: httpx.Request) -> Iterator[ResolvedRoute]:
        try:
            with super().resolver(request) as resolved:
                yield resolved
        except AllMockedAssertionError:
            self.refusals.append(self._why_refused(_parsed(request)))
        else:
            return
        # pytest's failure is no `Exception`, so the code under test cannot catch it as a network error.
        pytest.fail(self.refusals[-1], pytrace=False)

    def _answer(self, tool: Tool, request: httpx.Request) -> httpx.Response:
        # Tools may share an endpoint, and a request does not say which of them made it.
        sent = _parsed(request)
        played = (
            reply
            for step, reply in reversed(self._played.items())
            if any(each.step is step for each in _allowed_matches(step.tool, sent))
        )
        if (reply := next(played, None)) is None:
            step, template, _ = _allowed_matches(tool, sent)[0]
            asked = ExpectedRequest(sent.method, sent.path, _FIRST_PAGE | dict(sent.pairs))
            reply = tool.logic.reply_to(asked, step.other_replies.get(template, step.usual_reply))
        headers = {name: value for name, value in reply.headers.items() if name not in _TRANSFER_HEADERS}
        return httpx.Response(reply.status, headers=headers, content=reply.body)

    def _why_refused(self, sent: ParsedRequest) -> str:
        reasons = [f"For {tool.name}, {why}" for tool in self._tools for *_, why in step_matches(tool, sent)]
        lines = reasons or ["No tool has this method and URL."]
        return "\n".join([f"The contract does not allow {sent.method} {sent.url}", *lines])


class _ToolRequestPattern(Pattern):
    """Matches the requests that some valid call of a tool makes."""

    def match(self, request: httpx.Request) -> Match:
        return Match(bool(_allowed_matches(self.value, _parsed(request))))

    def __repr__(self) -> str:
        return f"<a request of {self.value.name}>"


def _allowed_matches(tool: Tool, sent: ParsedRequest) -> list[StepMatch]:
    return [match for match in step_matches(tool, sent) if match.refusal is None]


def _parsed(request: httpx.Request) -> ParsedRequest:
    return ParsedRequest(request.method, str(request.url), request.headers.multi_items(), request.content)


def _recording(contract: Contract, tool: str, name: str) -> Case:
    cases = _recorded_cases(contract, tool, name.partition(".")[0])
    if name in SOURCES:
        successes = (case for case in cases.values() if isinstance(case.outcome, ExpectedSuccess))
        if case := next(successes, None):
            return case
    if name not in cases:
        raise ValueError(f"{tool} has no recording `{name}`; see `ghconform list --cases --recorded`")
    return cases[name]


@cache
def _recorded_cases(contract: Contract, tool: str, source: str) -> dict[str, Case]:
    alone = replace(contract, tools={tool: contract.tools[tool]})
    checks = recorded_checks(alone, [source], lambda line: None)
    return {case.id.split("/", 2)[2]: case for check in checks for case in check.cases()}
