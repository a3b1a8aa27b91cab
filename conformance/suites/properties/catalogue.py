"""Every property: one for each field that has a rule, and for each tool its whole calls and its answers."""

from collections.abc import Iterator
from functools import cache
from itertools import chain
from pkgutil import resolve_name

from conformance.contract.model import Contract, Tool
from conformance.contract.requirements import guest as req
from conformance.core.trial import Call
from conformance.engine.trials import RandomCheck, SeededGenerator
from conformance.suites.cases.slots import KINDS, Slot, slots_of

BROAD = 8
"""A property that stands alone for a whole section of the contract gets so many times more examples."""

_OF_TYPES: dict[str, tuple[str, ...]] = {
    "names": (req.NAMES,),
    "enum": (req.ENUM,),
    "integer": (req.INTEGER_RANGE,),
    "comments": (req.REVIEW_COMMENTS,),
}
_RULES = {kind: rule.requirements for kind, rule in KINDS.items()} | _OF_TYPES
_OF_CALLS = (req.NO_REQUEST, req.ACCEPTS)
_OF_REQUESTS = (req.ENDPOINT, req.QUERY, req.BODY, req.ENCODING)
_OF_ANSWERS = (req.STATUS, req.AUTH_MESSAGE, req.VALIDATION_422, req.UTF8, req.HOST_FAILURES)


def rule_of(slot: Slot) -> str:
    return slot.field.type if slot.kind == "text" and slot.field.type != "string" else slot.kind


def ruled_slots(tool: Tool) -> list[Slot]:
    return [slot for slot in slots_of(tool) if rule_of(slot) in _RULES]


def properties(contract: Contract, seed: int, examples: int) -> Iterator[RandomCheck]:
    for tool in contract.tools.values():
        yield from _of_tool(tool, seed, examples)


def _of_tool(tool: Tool, seed: int, examples: int) -> Iterator[RandomCheck]:
    def make(
        name: str, rule: str, about: tuple[str, ...], strategy: str, of: Tool | Slot = tool, weight: int = 1
    ) -> RandomCheck:
        generate = _generator(strategy, of)
        return RandomCheck(
            f"properties/{tool.name}/{name}", tool, rule, about, generate, seed, examples * weight
        )

    for slot in ruled_slots(tool):
        rule = rule_of(slot)
        yield make(slot.name, rule, (*_RULES[rule], *_OF_CALLS, *_OF_REQUESTS), "calls:slot_calls", slot)
    yield make("whole-call", "dispatch", (req.TYPES, req.KNOWN_FIELDS, *_OF_CALLS), "calls:whole_calls")
    if not tool.steps:
        about = (req.WEBHOOK_PAYLOAD, req.WEBHOOK_TYPE, req.WEBHOOK_INPUT)
        yield make("any-body", "webhooks", about, "calls:webhook_calls", weight=BROAD)
        return
    yield make("any-answer", "replies", _OF_ANSWERS, "answers:any_answer_calls")
    yield make("any-described-reply", "replies", (_rule_of_output(tool),), "answers:described_calls")
    if tool.logic.skipped_key:
        yield make(
            "any-feed", "issue_pages", (req.ISSUE_PAGES, req.ISSUE_SCAN), "answers:feed_calls", weight=BROAD
        )
    if tool.compaction:
        kept = _rule_of_output(tool)
        yield make(
            "any-listing", "compaction", (kept, req.COMPACT_SHAPE), "answers:listing_calls", weight=BROAD
        )


def _rule_of_output(tool: Tool) -> str:
    if tool.compaction:
        return req.COMPACT_SEARCH if tool.envelope else req.COMPACT_PULLS
    if tool.logic.output_requirement:
        return tool.logic.output_requirement
    return req.JOB_LOGS if tool.reply == "text" else req.PASS_THROUGH


def _generator(strategy_name: str, subject: Tool | Slot) -> SeededGenerator:
    """The strategy is found by name on first use, so that other checks never wait for Hypothesis."""
    strategy = cache(lambda: resolve_name(f"{__package__}.{strategy_name}")(subject))

    def generate(seed: str, examples: int) -> Iterator[Call]:
        from conformance.suites.properties.seeding import examples_of

        return chain.from_iterable(examples_of(strategy(), seed, examples))

    return generate
