"""The checks of contract section 7, which only a host with its own HTTP client can be put to."""

from conformance.contract import Contract
from conformance.engine.checks import Check
from conformance.suites.safety.process_checks import (
    Cancels,
    ChecksCertificates,
    ListsTools,
    NeedsToken,
    SilentAtExit,
)
from conformance.suites.safety.redirects import redirect_scenarios
from conformance.suites.safety.replies import broken_connections, echoes, reply_scenarios
from conformance.suites.safety.roles import roles_in
from conformance.suites.safety.schema_checks import schema_checks


def host_checks(contract: Contract) -> list[Check]:
    roles = roles_in(contract)
    return [
        *schema_checks(contract),
        *redirect_scenarios(roles),
        *reply_scenarios(roles),
        *(Cancels(contract.tools[name]) for name in roles.look_ups),
        ListsTools(),
        NeedsToken(blank=False),
        NeedsToken(blank=True),
        ChecksCertificates(),
        SilentAtExit([*echoes(roles), *broken_connections(roles)]),
    ]
