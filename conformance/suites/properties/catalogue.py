"""Every property: one for each field that has a rule, and for each tool its whole calls and its answers."""

from collections.abc import Iterator
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from conformance.contract.model import Contract, Tool
from conformance.contract.requirements import guest as req
from conformance.suites.cases.slots import KINDS, Slot, slots_of
from conformance.suites.properties.check import Property

if TYPE_CHECKING:
    from conformance.suites.properties.calls import Trials

BROAD = 8
"""How many times more examples a property gets that stands alone for a whole section of the contract."""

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


def properties(contract: Contract, seed: int, examples: int) -> Iterator[Property]:
    for tool in contract.tools.values():
        yield from _of_tool(tool, seed, examples)


def _of_tool(tool: Tool, seed: int, examples: int) -> Iterator[Property]:
    def make(
        name: str, rule: str, about: tuple[str, ...], maker: str, of: object = tool, weight: int = 1
    ) -> Property:
        build = partial(_trials, maker, of)
        return Property(
            f"properties/{tool.name}/{name}", tool.name, rule, about, build, seed, examples * weight
        )

    for slot in ruled_slots(tool):
        rule = rule_of(slot)
        yield make(slot.name, rule, (*_RULES[rule], *_OF_CALLS, *_OF_REQUESTS), "calls:slot_trials", slot)
    yield make("whole-call", "dispatch", (req.TYPES, req.KNOWN_FIELDS, *_OF_CALLS), "calls:whole_call_trials")
    if not tool.steps:
        about = (req.WEBHOOK_PAYLOAD, req.WEBHOOK_TYPE, req.WEBHOOK_INPUT)
        yield make("any-body", "webhooks", about, "webhooks:webhook_trials", weight=BROAD)
        return
    yield make("any-answer", "replies", _OF_ANSWERS, "answers:answer_trials")
    yield make("any-described-reply", "replies", (_rule_of_output(tool),), "answers:described_trials")
    if tool.logic.skipped_key:
        yield make(
            "any-feed", "issue_pages", (req.ISSUE_PAGES, req.ISSUE_SCAN), "answers:feed_trials", weight=BROAD
        )
    if tool.compaction:
        kept = _rule_of_output(tool)
        yield make(
            "any-listing", "compaction", (kept, req.COMPACT_SHAPE), "answers:compaction_trials", weight=BROAD
        )


def _rule_of_output(tool: Tool) -> str:
    if tool.compaction:
        return req.COMPACT_SEARCH if tool.envelope else req.COMPACT_PULLS
    if tool.logic.output_requirement:
        return tool.logic.output_requirement
    return req.JOB_LOGS if tool.reply == "text" else req.PASS_THROUGH


def _trials(maker: str, of: object, id: str) -> "Trials":
    """By name, so that a run of fixed checks does not wait for Hypothesis to load."""
    trials: Trials = resolve_name(f"{__package__}.{maker}")(id, of)
    return trials
