"""Compaction, field by field: absent, null, holding anything, or of a wrong shape."""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from conformance.cases.answers import LONG_LIST
from conformance.cases.large_listing import large_listing, listing_of_size
from conformance.cases.model import Case, ExpectedSuccess
from conformance.cases.stock import json_reply
from conformance.contract.catalogue import TOOLS, Tool
from conformance.contract.compaction import MAX_ITEMS, PULL_REQUESTS, SEARCH_ITEMS, Shape
from conformance.contract.predict import predict
from conformance.contract.requirements import guest as req
from conformance.engine.checks import Check, Sweep
from conformance.fixtures import fixture
from conformance.jsonvalue import ABSENT, Json, lookup
from conformance.messages import Reply

MAX_COMPACT_BYTES = 100 * 1024 - 1

_ANYTHING: list[Json] = [
    ABSENT, None, False, True, 0, -1, 2**53 + 1, 0.123456789012, "", " ée\u0301\r😀\n\"\\ ", "x" * 1100,
    [], [{"a": None}], {}, {"a": {"b": 1}},
]  # fmt: skip
_SIZES = {"1-MB": 1_000_000, "2.7-MB": 2_700_000}


def compaction_checks() -> Iterator[Check]:
    for name, shape in (
        ("list_pull_requests", PULL_REQUESTS),
        ("search_issues_pull_requests", SEARCH_ITEMS),
        ("search_issues", SEARCH_ITEMS),
    ):
        tool = TOOLS[name]
        for label, bodies in _bodies(tool, shape):
            id = f"compaction/{name}/{label}"
            yield Sweep(id, name, partial(_cases, id, tool, bodies))
    for label, size in _SIZES.items():
        yield _listing(f"listing-of-{label}", partial(listing_of_size, size), req.COMPACT_PULLS)
    id = "compaction/list_pull_requests/dropped-field/not-utf-8-far-in"
    yield Sweep(id, "list_pull_requests", partial(_late_bad_byte, id))
    yield _listing("large-listing", large_listing, req.LARGE_LISTING)


def _cases(id: str, tool: Tool, bodies: list[Json]) -> Iterator[Case]:
    for body in bodies:
        found_nothing = lookup(body, "items") == []
        yield predict(id, tool.name, tool.smallest, [json_reply(body, malformed=not found_nothing)])


def _late_bad_byte(id: str) -> Iterator[Case]:
    """A guest that checks the encoding in chunks must go on to the last."""
    tool = TOOLS["list_pull_requests"]
    body = b'[{"body":"' + "é".encode() * 300_000 + b'\xff"}]'
    yield predict(id, tool.name, tool.smallest, [Reply(200, body, malformed=True)])


def _with(holder: dict[str, Json], key: str, value: Json) -> dict[str, Json]:
    return {name: held for name, held in (holder | {key: value}).items() if held is not ABSENT}


def _bodies(tool: Tool, shape: Shape) -> Iterator[tuple[str, list[Json]]]:
    def page(*items: Json) -> Json:
        envelope = {"total_count": 1234, "incomplete_results": True, "search_type": "lexical"}
        return envelope | {"items": list(items)} if tool.is_issue_search else list(items)

    # Every key of both listings, each with a value of its own, so that a stray or swapped one shows.
    item: dict[str, Json] = {
        key: f"the {key}" for key in (*PULL_REQUESTS.plain, *SEARCH_ITEMS.plain, "body", "id")
    }
    for key, inner in (PULL_REQUESTS.nested | SEARCH_ITEMS.nested).items():
        names = ("login", "name", "title", "slug", "ref", "sha", "url", "html_url", "merged_at", "id")
        members = [{name: f"{key} {index} {name}" for name in names} for index in (2, 1, 2)]
        item[key] = members if inner.holder == "list" else members[0]

    yield "every-field", [page(item)]
    yield "odd-values", [page({"title": LONG_LIST})]
    yield "items", [page({}, value) for value in _ANYTHING[1:]]
    yield (
        "page-size",
        [page(*[{"number": -n % 7} for n in range(size)]) for size in (0, 31, MAX_ITEMS, MAX_ITEMS + 1)],
    )
    yield "other-envelope", [[item] if tool.is_issue_search else {"items": [item]}]
    for key in item:
        yield key, [page({"number": 1}, _with(item, key, value)) for value in _ANYTHING]
    for key, inner in shape.nested.items():
        if inner.holder == "list":
            yield f"{key}.members", [page({key: [item[key][0], value]}) for value in _ANYTHING[1:]]
            yield f"{key}.many", [page({key: item[key] * 40})]
        for name in inner.plain:
            sample = item[key][0] if inner.holder == "list" else item[key]
            members = [_with(sample, name, value) for value in _ANYTHING]
            yield (
                f"{key}.{name}",
                [page({key: [each] if inner.holder == "list" else each}) for each in members],
            )
    if tool.is_issue_search:
        for key in ("total_count", "incomplete_results", "items"):
            yield f"envelope.{key}", [_with(page(item), key, value) for value in _ANYTHING]


def _listing(label: str, build: Callable[[], bytes], requirement: str) -> Check:
    tool = TOOLS["list_pull_requests"]
    id = f"compaction/{tool.name}/{label}"

    def cases() -> Iterator[Case]:
        reply = Reply(200, build(), fixture(tool.name).headers)
        case = predict(id, tool.name, tool.smallest | {"limit": MAX_ITEMS}, [reply])
        assert isinstance(case.outcome, ExpectedSuccess)
        limit = MAX_COMPACT_BYTES if requirement == req.LARGE_LISTING else None
        yield replace(case, outcome=ExpectedSuccess(case.outcome.output, requirement, limit))

    return Sweep(id, tool.name, cases)
