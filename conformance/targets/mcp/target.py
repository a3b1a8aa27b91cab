"""The host profile: a whole implementation, with its own HTTP client, as an MCP server."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass

from conformance.contract import Contract
from conformance.contract.requirements import guest, host
from conformance.core.errors import ImplementationFault
from conformance.engine.session import GuestSession
from conformance.engine.target import Copies, GuestTarget
from conformance.targets.mcp.driver import Driver
from conformance.targets.mcp.launch import ServerLauncher
from conformance.targets.mcp.session import HostSession

_NO_CONTEXT = "over MCP a tool is picked by its name, and there is no context"
_OWN_GUEST = "the guest is inside the implementation, where the harness can neither see nor replace it"

SKIPPED = {
    host.ORIGINS: "an MCP call has no origin",
    host.APPROVAL: "MCP leaves approval to the client, and the profile needs every tool granted",
    host.GUEST_CREDENTIAL: _OWN_GUEST,
    host.TOKEN_VALIDATION: "no MCP message asks a server to validate its token",
    guest.NO_CONNECTION: "a host makes the connections itself",
    guest.CONTEXT_PRESENT: _NO_CONTEXT,
    guest.CONTEXT_SHAPE: _NO_CONTEXT,
    guest.CAPABILITY: _NO_CONTEXT,
    guest.PARAMS_OBJECT: "MCP carries params only as a JSON object",
    guest.LAST_KEY: "an MCP server's JSON parser settles a repeated key before the host sees it",
    guest.DESCRIBES: "MCP has no schema() or description(); HOST-02 checks the list of tools",
    guest.NO_CREDENTIAL: f"{_OWN_GUEST}; HOST-06 and HOST-08 check the credential",
    guest.TIMEOUT: "a timeout does not show on the wire; HOST-23 measures it",
    guest.HOST_FAILURES: f"{_OWN_GUEST}; HOST-15 and HOST-22 to HOST-25 cause real failures",
    guest.NO_OWN_MESSAGE: "a host may explain its failures",
}


@dataclass(frozen=True)
class McpTarget(GuestTarget):
    launch: ServerLauncher
    timeout: float
    contract: Contract

    profile = "host"

    @property
    def copies(self) -> Copies:
        """Confined copies can run in parallel, as each has its own network and its own writable folders."""
        return "side by side" if self.launch.is_confined else "one at a time"

    @property
    def label(self) -> str:
        return self.launch.label

    def digest(self) -> str:
        return self.launch.digest()

    def open(self) -> GuestSession:
        with ExitStack() as unless_started:
            driver = Driver(self.launch, self.timeout, self.contract)
            unless_started.callback(driver.server.close)
            try:
                driver.ready()
            except ImplementationFault as fault:  # The first check meets the fault again, and reports it.
                self.launch.explain_failed_start(fault.log)
            unless_started.pop_all()
        return HostSession(driver)

    def skipped_requirements(self) -> Mapping[str, str]:
        return SKIPPED

    def facts(self) -> Mapping[str, str]:
        return self.launch.facts()
