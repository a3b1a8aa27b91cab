"""Checks contract section 7, which applies only to a host: an implementation with its own HTTP client."""

from conformance.contract import Contract
from conformance.engine.checks import Check
from conformance.suites.safety.process_checks import (
    Cancels,
    ChecksCertificates,
    ListsTools,
    NeedsToken,
    NoTokenInExitLog,
)
from conformance.suites.safety.redirects import redirect_scenarios
from conformance.suites.safety.replies import broken_connections, echoes, reply_scenarios
from conformance.suites.safety.schema_checks import schema_checks
from conformance.suites.safety.tool_groups import tool_groups_of


def host_checks(contract: Contract) -> list[Check]:
    groups = tool_groups_of(contract)
    return [
        *schema_checks(contract),
        *redirect_scenarios(groups),
        *reply_scenarios(groups),
        *(Cancels(contract.tools[name]) for name in groups.look_ups),
        ListsTools(),
        NeedsToken(blank=False),
        NeedsToken(blank=True),
        ChecksCertificates(),
        NoTokenInExitLog([*echoes(groups), *broken_connections(groups)]),
    ]
