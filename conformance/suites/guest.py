"""The built-in suite for a guest."""

from collections.abc import Callable, Iterable, Iterator

from conformance.contract.model import Contract, Tool
from conformance.engine.checks import Check
from conformance.suites.behaviours import behaviour_suite
from conformance.suites.cases.answers import answer_checks
from conformance.suites.cases.calls import call_checks
from conformance.suites.cases.compaction import compaction_checks
from conformance.suites.cases.description import DescriptionCheck
from conformance.suites.cases.dispatch import dispatch_checks
from conformance.suites.cases.failure_rules import failure_rule_checks
from conformance.suites.cases.limits import limit_checks
from conformance.suites.cases.literal import literal_checks
from conformance.suites.cases.positions import position_checks
from conformance.suites.cases.real_values import real_value_checks
from conformance.suites.cases.refused_values import refused_value_checks
from conformance.suites.cases.relations import relation_checks
from conformance.suites.cases.removed_params import removed_param_checks
from conformance.suites.cases.steps import step_checks
from conformance.suites.cases.values import encoding_checks, rule_checks
from conformance.suites.literals.checks import search_checks
from conformance.suites.literals.search import Search
from conformance.suites.memory.sequences import RandomSequenceCheck, SequenceCheck, sequence_checks
from conformance.suites.properties.catalogue import properties
from conformance.suites.replies import reply_checks
from conformance.suites.replies.sizes import NearSizeLimitCheck

DEFAULT_SEED = 0
DEFAULT_EXAMPLES = 3


_AREAS = (
    dispatch_checks,
    rule_checks,
    limit_checks,
    encoding_checks,
    real_value_checks,
    position_checks,
    answer_checks,
    reply_checks,
    relation_checks,
    refused_value_checks,
    step_checks,
    failure_rule_checks,
)


def guest_suite(
    contract: Contract,
    seed: int = DEFAULT_SEED,
    examples: int = DEFAULT_EXAMPLES,
    search_of: Callable[[Tool], Search] | None = None,
) -> list[Check]:
    """Returns all checks.

    Ordinary calls come first, so that a run that stops early shows the simplest fault.
    """
    return [
        *fixed_checks(contract),
        *properties(contract, seed, examples),
        RandomSequenceCheck(contract, seed, examples),
        *(search_checks(contract, search_of, seed, examples) if search_of else ()),
    ]


def for_a_component(suite: list[Check], sandbox: bool) -> list[Check]:
    """Adapts the suite to a WebAssembly component.

    It drops the sequences, which cannot fail when each call gets a fresh instance, and skips some of the
    large replies, which are slow there.
    """
    for check in suite:
        if isinstance(check, NearSizeLimitCheck):
            check.limit_for_component(sandbox)
    return [check for check in suite if not isinstance(check, SequenceCheck | RandomSequenceCheck)]


def fixed_checks(contract: Contract) -> Iterator[Check]:
    for tool in contract.tools.values():
        yield from call_checks(tool)
    yield from literal_checks(contract)
    yield from removed_param_checks(contract)
    yield DescriptionCheck(contract)
    for area in (*_AREAS, _behaviour_checks, compaction_checks):
        for tool in contract.tools.values():
            yield from area(tool)
    yield from sequence_checks(contract)


def _behaviour_checks(tool: Tool) -> Iterable[Check]:
    return behaviour_suite(tool).fixed_checks(tool)
