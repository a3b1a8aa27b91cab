"""The built-in suite for a guest."""

from collections.abc import Iterator
from pathlib import Path

from conformance.cases.answers import answer_checks
from conformance.cases.calls import call_checks
from conformance.cases.combinations import combination_checks
from conformance.cases.compaction import compaction_checks
from conformance.cases.description import DescriptionCheck
from conformance.cases.dispatch import dispatch_checks
from conformance.cases.files import read_cases
from conformance.cases.issue_pages import issue_page_checks
from conformance.cases.limits import limit_checks
from conformance.cases.values import encoding_checks, rule_checks
from conformance.cases.webhooks import webhook_checks
from conformance.contract.catalogue import TOOLS
from conformance.engine.checks import CaseCheck, Check
from conformance.properties.catalogue import properties

DEFAULT_SEED = 0
DEFAULT_EXAMPLES = 3

LITERAL_FILES = sorted((Path(__file__).parent.parent / "cases" / "data" / "literal").glob("*.yaml"))


def guest_suite(seed: int = DEFAULT_SEED, examples: int = DEFAULT_EXAMPLES) -> list[Check]:
    """Plain calls come first, so that a run that stops early has shown the plainest fault."""
    return [*fixed_checks(), *properties(seed, examples)]


def fixed_checks() -> Iterator[Check]:
    for tool in TOOLS.values():
        yield from call_checks(tool)
    for file in LITERAL_FILES:
        yield from map(CaseCheck, read_cases(file))
    yield DescriptionCheck()
    for area in (dispatch_checks, rule_checks, limit_checks, encoding_checks, answer_checks):
        for tool in TOOLS.values():
            yield from area(tool)
    yield from combination_checks()
    yield from issue_page_checks()
    yield from webhook_checks()
    yield from compaction_checks()
