"""Checks the server as a whole: what it lists, what it does without a token, and what it logs at exit."""

from collections.abc import Iterable, Iterator

from conformance.contract.model import Contract, Tool
from conformance.contract.requirements import host as req
from conformance.contract.undeclared import lines_to_add
from conformance.core.errors import ImplementationFault, NotApplicable
from conformance.core.findings import Finding, findings_for
from conformance.core.jsonvalue import ABSENT, Difference, differ
from conformance.core.messages import Failure
from conformance.providers.traffic import NOT_FOUND
from conformance.suites.safety.scenario import Scenario
from conformance.targets.mcp.client import McpClient
from conformance.targets.mcp.driver import Driver, describe
from conformance.targets.mcp.reach import response_for
from conformance.targets.mcp.session import HostCheck


class ListsTools(HostCheck):
    id = "host/-/lists-the-tools"
    tool = None
    requirements = (req.MCP_MAPPING, req.USES_PROXY, req.ONLY_THE_CONTRACT)

    def examine(self, driver: Driver) -> list[Finding]:
        client = driver.ready()
        driver.note_undeclared(client)
        missing = [name for name in driver.contract.tools if client.name_of(name) is None]
        lacking = Finding(req.MCP_MAPPING, "does not list a tool", detail=", ".join(missing))
        return [*([lacking] if missing else []), *_undeclared(driver.contract, client)]


def _undeclared(contract: Contract, client: McpClient) -> Iterator[Finding]:
    for listed, plain in client.unprefixed_names().items():
        name = listed if listed in contract.tools else plain
        if lines := lines_to_add(contract, name, client.listed[listed].input_schema):
            # The name is in the cause, so that each tool shows with its own lines.
            what = f"params of {name}" if name in contract.tools else f"the tool {name}"
            detail = f"To have it checked, add to a file for --contract:\n{lines}"
            yield Finding(req.ONLY_THE_CONTRACT, f"lists {what}, which the contract lacks", detail=detail)


class Cancels(HostCheck):
    requirements = (req.CANCELS,)

    def __init__(self, tool: Tool) -> None:
        self.id = f"host/{tool.name}/cancelled-during-the-look-up"
        self.tool = tool.name
        self._tool = tool

    def examine(self, driver: Driver) -> list[Finding]:
        replies = map(response_for, self._tool.brief_replies)
        requests = driver.cancel_during_first_request(self._tool, lambda _: next(replies, NOT_FOUND))
        if not requests:
            raise NotApplicable("the call made no look-up during which to cancel it")
        late = tuple(differ("request 2", ABSENT, f"{sent.method} {sent.url}") for sent in requests[1:2])
        return [Finding(req.CANCELS, "writes after the call was cancelled", late)] if late else []


class NeedsToken(HostCheck):
    tool = None
    requirements = (req.NO_TOKEN,)

    def __init__(self, blank: bool) -> None:
        self.id = f"host/-/token-{'empty' if blank else 'unset'}"
        self._blank = blank

    def examine(self, driver: Driver) -> list[Finding]:
        call = driver.call_without_token(self._blank)
        if call.requests:
            shown = differ("requests", ABSENT, f"{call.requests[0].method} {call.requests[0].url}")
            return [Finding(req.NO_TOKEN, "makes a request without a token", (shown,))]
        if isinstance(call.outcome, Failure) and call.outcome.kind == "auth-required":
            return []
        shown = Difference("outcome", "a failure of kind auth-required", describe(call.outcome))
        log = call.outcome.log if isinstance(call.outcome, ImplementationFault) else ""
        return [Finding(req.NO_TOKEN, "does not ask for a token", (shown,), log=log)]


class ChecksCertificates(HostCheck):
    id = "host/-/forged-certificate"
    tool = None
    requirements = (req.CHECKS_CERTIFICATES,)

    def examine(self, driver: Driver) -> list[Finding]:
        requests = driver.call_with_forged_certificate().requests
        shown = (differ("requests", ABSENT, f"{sent.method} {sent.url}") for sent in requests[:1])
        return findings_for(req.CHECKS_CERTIFICATES, "accepts a forged certificate", shown)


class NoTokenInExitLog(HostCheck):
    """Checks that the token is not in a buffered log, which is written only when the server exits.

    It plays scenarios that give the server things to log, and then stops it. The driver's watch on the token
    reports any leak, and each scenario's own check judges how its call ends.
    """

    id = "host/-/log-at-exit"
    tool = None
    requirements = (req.TOKEN_NOT_IN_LOGS, req.TOKEN_NOT_IN_OUTPUT)

    def __init__(self, scenarios: Iterable[Scenario]) -> None:
        self._scenarios = list(scenarios)

    def examine(self, driver: Driver) -> list[Finding]:
        for scenario in self._scenarios:
            driver.ready()
            if isinstance(scenario.play(driver)[1].outcome, ImplementationFault):
                break
        driver.server.stop()
        return []
