"""Lists the property tests: one for each field that has a rule, and some for each tool as a whole."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import chain

from conformance.contract.model import Contract, Tool
from conformance.contract.requirements import guest as req
from conformance.engine.trials import RandomCheck, SeededGenerator
from conformance.suites.behaviours import behaviour_suite
from conformance.suites.cases.slots import KINDS, Slot, slots_of
from conformance.suites.properties.answers import any_answer_calls, described_calls, listing_calls
from conformance.suites.properties.calls import BROAD_WEIGHT, Calls, Property, slot_calls, whole_calls

_REQUIREMENTS_BY_TYPE: dict[str, tuple[str, ...]] = {
    "names": (req.NAMES,),
    "enum": (req.ENUM,),
    "integer": (req.INTEGER_RANGE,),
    "comments": (req.REVIEW_COMMENTS,),
}
_RULES = {kind: rule.requirements for kind, rule in KINDS.items()} | _REQUIREMENTS_BY_TYPE
_CALL_REQUIREMENTS = (req.NO_REQUEST, req.ACCEPTS)
_REQUEST_REQUIREMENTS = (req.ENDPOINT, req.QUERY, req.BODY, req.ENCODING)
_ANSWER_REQUIREMENTS = (req.STATUS, req.AUTH_MESSAGE, req.VALIDATION_422, req.UTF8, req.HOST_FAILURES)


def rule_of(slot: Slot) -> str:
    return slot.field.type if slot.kind == "text" and slot.field.type != "string" else slot.kind


def ruled_slots(tool: Tool) -> list[Slot]:
    return [slot for slot in slots_of(tool) if rule_of(slot) in _RULES]


def properties(contract: Contract, seed: int, examples: int) -> Iterator[RandomCheck]:
    for tool in contract.tools.values():
        for name, rule, about, strategy, weight in _properties_of(tool):
            generate = _generator(strategy, tool)
            id = f"properties/{tool.name}/{name}"
            yield RandomCheck(id, tool, rule, about, generate, seed, examples * weight)


def _properties_of(tool: Tool) -> Iterator[Property]:
    yield from map(_slot_property, ruled_slots(tool))
    yield Property("whole-call", "dispatch", (req.TYPES, req.KNOWN_FIELDS, *_CALL_REQUIREMENTS), whole_calls)
    if tool.steps:
        yield Property("any-answer", "replies", _ANSWER_REQUIREMENTS, any_answer_calls)
        yield Property("any-described-reply", "replies", (_output_requirement(tool),), described_calls)
    yield from behaviour_suite(tool).properties
    if tool.compaction:
        about = _output_requirement(tool), req.COMPACT_SHAPE
        yield Property("any-listing", "compaction", about, listing_calls, BROAD_WEIGHT)


def _slot_property(slot: Slot) -> Property:
    about = (*_RULES[rule_of(slot)], *_CALL_REQUIREMENTS, *_REQUEST_REQUIREMENTS)
    return Property(slot.name, rule_of(slot), about, lambda tool: slot_calls(slot))


def _output_requirement(tool: Tool) -> str:
    if tool.compaction:
        return req.COMPACT_SEARCH if tool.envelope else req.COMPACT_PULLS
    if tool.logic.output_requirement:
        return tool.logic.output_requirement
    return req.JOB_LOGS if tool.reply == "text" else req.PASS_THROUGH


def _generator(strategy_for: Callable[[Tool], Calls], tool: Tool) -> SeededGenerator:
    """The strategy is built on first use, so that a suite is cheap to list."""
    strategy = cache(partial(strategy_for, tool))
    return lambda seed, examples: chain.from_iterable(strategy().examples(seed, examples))
