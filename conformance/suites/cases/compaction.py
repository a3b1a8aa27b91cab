"""Checks compaction by making each field of a reply absent, null, or a value of every type."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from msgspec.structs import replace

from conformance.contract.compaction import MAX_ITEMS, Compaction, KeptFields
from conformance.contract.fixtures import json_reply
from conformance.contract.model import Tool
from conformance.contract.requirements import guest as req
from conformance.core.cases import Case, ExpectedSuccess
from conformance.core.jsonvalue import ABSENT, Json, lookup
from conformance.core.messages import Reply
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.answers import LONG_LIST, case_with_answer
from conformance.suites.cases.large_listing import large_listing, listing_of_size
from conformance.suites.cases.tables import is_sampled

MAX_COMPACT_BYTES = 100 * 1024 - 1

_VALUES_OF_EVERY_TYPE: list[Json] = [
    ABSENT, None, False, True, 0, -1, 2**53 + 1, 0.123456789012, "", " ée\u0301\r😀\n\"\\ ", "x" * 1100,
    [], [{"a": None}], {}, {"a": {"b": 1}},
]  # fmt: skip
_SIZES = {"1-MB": 1_000_000, "2.7-MB": 2_700_000}


# Every item has all the fields that any listing keeps or drops, to catch a guest that keeps a wrong one.
_FIELDS_OF_EVERY_ITEM = KeptFields.of("list", """
    number title state draft locked html_url created_at updated_at closed_at author_association merged_at
    state_reason repository_url comments score body id user?.id labels[].id assignees[].id milestone?.id
    requested_reviewers[].id requested_teams[].id head.id base.id pull_request?.id
""".split())  # fmt: skip # noqa: SIM905
_INNER_KEYS = ("login", "name", "title", "slug", "ref", "sha", "url", "html_url", "merged_at", "id")


def compaction_checks(tool: Tool) -> Iterator[Check]:
    if not tool.compaction:
        return
    for label, bodies in _bodies(tool.compaction):
        id = f"compaction/{tool.name}/{label}"
        yield CaseCheck(id, tool.name, partial(_cases, id, tool, bodies))
    if is_sampled(tool, "large-listings"):
        for label, size in _SIZES.items():
            yield _listing(tool, f"listing-of-{label}", partial(listing_of_size, size), req.COMPACT_PULLS)
        id = f"compaction/{tool.name}/dropped-field/not-utf-8-far-in"
        yield CaseCheck(id, tool.name, partial(_late_bad_byte, id, tool))
        yield _listing(tool, "large-listing", large_listing, req.LARGE_LISTING)


def _cases(id: str, tool: Tool, bodies: Iterable[Json]) -> Iterator[Case]:
    for body in bodies:
        found_nothing = lookup(body, "items") == []
        yield case_with_answer(id, tool.main_reply_point, json_reply(body, malformed=not found_nothing))


def _late_bad_byte(id: str, tool: Tool) -> Case:
    """Puts an invalid byte at the end of a long body, to catch a guest that checks only the first chunks."""
    body = b'[{"body":"' + "é".encode() * 300_000 + b'\xff"}]'
    return case_with_answer(id, tool.main_reply_point, Reply(200, body, malformed=True))


def _with_key(holder: dict[str, Json], key: str, value: Json) -> dict[str, Json]:
    return {name: held for name, held in (holder | {key: value}).items() if held is not ABSENT}


def _bodies(compaction: Compaction) -> Iterator[tuple[str, list[Json]]]:
    """Yields labelled groups of reply bodies, in each of which one field or the page's size varies."""
    kept, items_key = compaction.item, compaction.items_key

    def page(*items: Json) -> Json:
        envelope = {"total_count": 1234, "incomplete_results": True, "search_type": "lexical"}
        return (
            compaction.whole.example() | envelope | {items_key: list(items)}
            if items_key
            else compaction.page(*items)
        )

    # Each key has a value of its own, to catch a guest that swaps two.
    item: dict[str, Json] = {}
    for key, inner in (_FIELDS_OF_EVERY_ITEM.nested | kept.nested).items():
        names = (*_INNER_KEYS, *inner.plain)
        members = [inner.example() | {name: f"{key} {index} {name}" for name in names} for index in (2, 1, 2)]
        item[key] = members if inner.holder == "list" else members[0]
    item = {key: f"the {key}" for key in (*_FIELDS_OF_EVERY_ITEM.plain, *kept.plain)} | item

    yield "every-field", [page(item)]
    yield "odd-values", [page({"title": LONG_LIST})]
    yield "items", [page({}, value) for value in _VALUES_OF_EVERY_TYPE[1:]]
    sizes = (0, 31, MAX_ITEMS, MAX_ITEMS + 1)
    yield "page-size", [page(*[{"number": -n % 7} for n in range(size)]) for size in sizes]
    yield "other-envelope", [[item] if isinstance(page(), dict) else {"items": [item]}]
    for key in item:
        yield key, [page({"number": 1}, _with_key(item, key, value)) for value in _VALUES_OF_EVERY_TYPE]
    for label, items in _nested(kept, item):
        yield label, list(map(page, items))
    for key in (*compaction.whole.plain, *compaction.whole.nested) if items_key else ():
        yield f"envelope.{key}", [_with_key(page(item), key, value) for value in _VALUES_OF_EVERY_TYPE]


def _nested(kept: KeptFields, item: dict[str, Json]) -> Iterator[tuple[str, list[Json]]]:
    for key, inner in kept.nested.items():
        is_list = inner.holder == "list"
        sample = item[key][0] if is_list else item[key]
        if is_list:
            yield f"{key}.members", [{key: [sample, value]} for value in _VALUES_OF_EVERY_TYPE[1:]]
            yield f"{key}.many", [{key: item[key] * 40}]
        own = [
            (name, [_with_key(sample, name, value) for value in _VALUES_OF_EVERY_TYPE])
            for name in (*inner.plain, *inner.nested)
        ]
        for label, members in (*own, *_nested(inner, sample)):
            yield f"{key}.{label}", [{key: [each] if is_list else each} for each in members]


def _listing(tool: Tool, label: str, build: Callable[[], bytes], requirement: str) -> Check:
    id = f"compaction/{tool.name}/{label}"

    def cases() -> Iterator[Case]:
        reply = Reply(200, build(), tool.usual_reply.headers)
        params = tool.smallest | ({"limit": MAX_ITEMS} if "limit" in tool.fields else {})
        case = case_with_answer(id, tool.main_reply_point, reply, params)
        if isinstance(case.outcome, ExpectedSuccess):
            # A user's contract may keep so many fields that the output cannot fit the size limit.
            fits = (
                requirement == req.LARGE_LISTING
                and len(case.outcome.output.encode()) * 1.1 < MAX_COMPACT_BYTES
            )
            case = replace(
                case,
                outcome=ExpectedSuccess(
                    case.outcome.output, requirement, MAX_COMPACT_BYTES if fits else None
                ),
            )
        yield case

    return CaseCheck(id, tool.name, cases)
