"""Checks of the server as a whole: what it lists, what it does without a token, and what it says at exit."""

from collections.abc import Iterable

from conformance.contract.requirements import host as req
from conformance.core.errors import ImplementationFault
from conformance.core.findings import Finding
from conformance.core.jsonvalue import ABSENT, Difference, differ
from conformance.core.messages import Failure
from conformance.suites.safety.scenario import Scenario
from conformance.targets.mcp.driver import Driver, describe
from conformance.targets.mcp.session import HostCheck


class ListsTools(HostCheck):
    id = "host/-/lists-the-tools"
    tool = None
    requirements = (req.MCP_MAPPING, req.USES_PROXY)

    def examine(self, driver: Driver) -> list[Finding]:
        client = driver.ready()
        missing = [name for name in driver.contract.tools if client.name_of(name) is None]
        return (
            [Finding(req.MCP_MAPPING, "does not list a tool", detail=", ".join(missing))] if missing else []
        )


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


class SilentAtExit(HostCheck):
    """A buffered log shows only when the server exits, so this gives it things to log, and then ends it.

    The watch does the finding. How each call ends is for that scenario's own check to judge.
    """

    id = "host/-/log-at-exit"
    tool = None
    requirements = (req.TOKEN_UNLOGGED, req.TOKEN_UNSPOKEN)

    def __init__(self, scenarios: Iterable[Scenario]) -> None:
        self._scenarios = list(scenarios)

    def examine(self, driver: Driver) -> list[Finding]:
        for scenario in self._scenarios:
            driver.ready()
            if isinstance(scenario.play(driver)[1].outcome, ImplementationFault):
                break
        driver.stop()
        return []
