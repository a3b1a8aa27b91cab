"""Lists the property tests: one for each field that has a rule, and some for each tool as a whole."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import chain
from typing import Any

from conformance.contract.model import Contract, Tool
from conformance.contract.requirements import guest as req
from conformance.engine.trials import RandomCheck, SeededGenerator
from conformance.suites.cases.slots import KINDS, Slot, slots_of
from conformance.suites.properties.answers import any_answer_calls, described_calls, feed_calls, listing_calls
from conformance.suites.properties.calls import Calls, slot_calls, webhook_calls, whole_calls

_StrategyMaker = Callable[[Any], Calls]
"""It is given a tool, or a slot of one."""

BROAD_WEIGHT = 8
"""The factor by which a property gets more examples if it alone covers a section of the contract."""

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
        yield from _tool_properties(tool, seed, examples)


def _tool_properties(tool: Tool, seed: int, examples: int) -> Iterator[RandomCheck]:
    def make(
        name: str,
        rule: str,
        about: tuple[str, ...],
        strategy: _StrategyMaker,
        of: Tool | Slot = tool,
        weight: int = 1,
    ) -> RandomCheck:
        generate = _generator(strategy, of)
        return RandomCheck(
            f"properties/{tool.name}/{name}", tool, rule, about, generate, seed, examples * weight
        )

    for slot in ruled_slots(tool):
        rule = rule_of(slot)
        yield make(
            slot.name, rule, (*_RULES[rule], *_CALL_REQUIREMENTS, *_REQUEST_REQUIREMENTS), slot_calls, slot
        )
    yield make("whole-call", "dispatch", (req.TYPES, req.KNOWN_FIELDS, *_CALL_REQUIREMENTS), whole_calls)
    if not tool.steps:
        about = (req.WEBHOOK_PAYLOAD, req.WEBHOOK_TYPE, req.WEBHOOK_INPUT)
        yield make("any-body", "webhooks", about, webhook_calls, weight=BROAD_WEIGHT)
        return
    yield make("any-answer", "replies", _ANSWER_REQUIREMENTS, any_answer_calls)
    yield make("any-described-reply", "replies", (_output_requirement(tool),), described_calls)
    if tool.logic.scans_pages:
        yield make(
            "any-feed", "issue_pages", (req.ISSUE_PAGES, req.ISSUE_SCAN), feed_calls, weight=BROAD_WEIGHT
        )
    if tool.compaction:
        kept = _output_requirement(tool)
        yield make("any-listing", "compaction", (kept, req.COMPACT_SHAPE), listing_calls, weight=BROAD_WEIGHT)


def _output_requirement(tool: Tool) -> str:
    if tool.compaction:
        return req.COMPACT_SEARCH if tool.envelope else req.COMPACT_PULLS
    if tool.logic.output_requirement:
        return tool.logic.output_requirement
    return req.JOB_LOGS if tool.reply == "text" else req.PASS_THROUGH


def _generator(strategy_for: _StrategyMaker, subject: Tool | Slot) -> SeededGenerator:
    """The strategy is built on first use, so that a suite is cheap to list."""
    strategy = cache(partial(strategy_for, subject))
    return lambda seed, examples: chain.from_iterable(strategy().examples(seed, examples))
