"""The checks of contract section 7, which only a host with its own HTTP client can be put to."""

from conformance.contract import Contract
from conformance.engine.checks import Check
from conformance.suites.safety.process_checks import ListsTools, NeedsToken, SilentAtExit
from conformance.suites.safety.redirects import redirect_scenarios
from conformance.suites.safety.replies import broken_connections, echoes, reply_scenarios
from conformance.suites.safety.scenario import Scenario
from conformance.suites.safety.schema_checks import schema_checks


def host_checks(contract: Contract) -> list[Check]:
    def playable(*scenarios: Scenario) -> list[Scenario]:
        return [scenario for scenario in scenarios if scenario.call in contract.tools]

    at_exit = SilentAtExit(playable(*echoes(), *broken_connections()))
    whole_server = ListsTools(), NeedsToken(blank=False), NeedsToken(blank=True), at_exit
    return [
        *schema_checks(contract),
        *playable(*redirect_scenarios(contract), *reply_scenarios()),
        *whole_server,
    ]
