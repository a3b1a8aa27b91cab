"""Every property: one for each field that has a rule, and for each tool its whole calls and its answers."""

from collections.abc import Callable, Iterator
from functools import partial

from conformance.cases.slots import Slot, slots_of
from conformance.contract.catalogue import TOOLS, Tool
from conformance.contract.requirements import guest as req
from conformance.properties.answers import answer_trials, compaction_trials, feed_trials
from conformance.properties.calls import Trials, slot_trials, whole_call_trials
from conformance.properties.check import Property
from conformance.properties.webhooks import webhook_trials

BROAD = 8
"""How many times more examples a property gets that stands alone for a whole section of the contract."""

_RULES: dict[str, tuple[str, ...]] = {
    "text": (req.TEXT,),
    "segment": (req.SEGMENT, req.DOT_SEGMENT),
    "path": (req.PATH,),
    "ref": (req.REF, req.DOT_SEGMENT),
    "source_ref": (req.SOURCE_REF, req.REF, req.DOT_SEGMENT),
    "new_branch": (req.NEW_BRANCH, req.REF, req.DOT_SEGMENT),
    "workflow": (req.WORKFLOW, req.DOT_SEGMENT),
    "label": (req.LABEL, req.DOT_SEGMENT),
    "name": (req.NAMES,),
    "names": (req.NAMES,),
    "milestone": (req.MILESTONE,),
    "milestone_filter": (req.MILESTONE,),
    "thread_id": (req.THREAD_ID,),
    "page": (req.PAGE,),
    "limit": (req.LIMIT,),
    "inputs": (req.TEXT,),
    "enum": (req.ENUM,),
    "integer": (req.INTEGER_RANGE,),
    "comments": (req.REVIEW_COMMENTS,),
    "search_query": (req.SEARCH_SIZE,),
    "search_person": (req.SEARCH_PERSON,),
    "search_part": (req.SEARCH_REPOSITORY, req.SEARCH_SYNTAX, req.DOT_SEGMENT),
    "search_repository": (req.SEARCH_REPOSITORY, req.SEARCH_SYNTAX),
}
_OF_CALLS = (req.NO_REQUEST, req.ACCEPTS)
_OF_REQUESTS = (req.ENDPOINT, req.QUERY, req.BODY, req.ENCODING)
_OF_ANSWERS = (req.STATUS, req.AUTH_MESSAGE, req.VALIDATION_422, req.UTF8, req.HOST_FAILURES)


def rule_of(slot: Slot) -> str:
    return slot.field.type if slot.kind == "text" and slot.field.type != "string" else slot.kind


def ruled_slots(tool: Tool) -> list[Slot]:
    return [slot for slot in slots_of(tool.name) if rule_of(slot) in _RULES]


def properties(seed: int, examples: int) -> Iterator[Property]:
    for tool in TOOLS.values():
        yield from _of_tool(tool, seed, examples)


def _of_tool(tool: Tool, seed: int, examples: int) -> Iterator[Property]:
    def make(
        name: str, rule: str, about: tuple[str, ...], build: Callable[[str], Trials], weight: int = 1
    ) -> Property:
        return Property(
            f"properties/{tool.name}/{name}", tool.name, rule, about, build, seed, examples * weight
        )

    for slot in ruled_slots(tool):
        rule = rule_of(slot)
        yield make(
            slot.name, rule, (*_RULES[rule], *_OF_CALLS, *_OF_REQUESTS), partial(slot_trials, slot=slot)
        )
    shapes = (req.TYPES, req.KNOWN_FIELDS, *_OF_CALLS)
    yield make("whole-call", "dispatch", shapes, partial(whole_call_trials, tool=tool))
    if tool.access == "local":
        about = (req.WEBHOOK_PAYLOAD, req.WEBHOOK_TYPE, req.WEBHOOK_INPUT)
        yield make("any-body", "webhooks", about, webhook_trials, BROAD)
        return
    yield make("any-answer", "replies", _OF_ANSWERS, partial(answer_trials, tool=tool))
    if tool.name == "list_issues":
        yield make("any-feed", "issue_pages", (req.ISSUE_PAGES, req.ISSUE_SCAN), feed_trials, BROAD)
    if tool.is_issue_search or tool.name == "list_pull_requests":
        kept = req.COMPACT_SEARCH if tool.is_issue_search else req.COMPACT_PULLS
        yield make(
            "any-listing",
            "compaction",
            (kept, req.COMPACT_SHAPE),
            partial(compaction_trials, tool=tool),
            BROAD,
        )
