"""The checks that only a tool with a behaviour gets. Each behaviour's model is under `contract/`."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from conformance.contract.model import Params, Tool
from conformance.contract.predict import Answers
from conformance.engine.checks import Check
from conformance.suites.behaviours import issue_scan, issue_search, webhooks
from conformance.suites.properties.calls import Property

if TYPE_CHECKING:
    from conformance.suites.recordings.calls import RecordedCall


class BehaviourSuite(NamedTuple):
    """What one behaviour adds to the suite."""

    fixed_checks: Callable[[Tool], Iterable[Check]] = lambda tool: ()
    properties: tuple[Property, ...] = ()
    replay: "Callable[[RecordedCall, list[RecordedCall]], tuple[Params, Answers]] | None" = None
    """Turns a recorded call, and the tool's other ones, into params and answers. None means step by step."""


_SUITES: dict[str | None, BehaviourSuite] = {
    "issue_scan": BehaviourSuite(issue_scan.fixed_checks, (issue_scan.ANY_FEED,), issue_scan.replay),
    "issue_search": BehaviourSuite(issue_search.fixed_checks),
    "webhook": BehaviourSuite(webhooks.fixed_checks, (webhooks.ANY_BODY,)),
}


def behaviour_suite(tool: Tool) -> BehaviourSuite:
    return _SUITES.get(tool.behaviour, BehaviourSuite())
