"""Checks the behaviour `issue_scan` on feeds: GitHub's listings, which mix issues and pull requests."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from conformance.contract.fixtures import json_reply
from conformance.contract.issue_scan import MAX_SCANNED_PAGES, feed_item, page_of
from conformance.contract.model import Params, Tool
from conformance.contract.predict import Answers, predict
from conformance.contract.requirements import guest as req
from conformance.core.cases import Case, ExpectedRequest
from conformance.core.jsonvalue import Json, parse
from conformance.core.messages import Reply
from conformance.core.trial import Call, ScriptedReply
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.properties import strategies as st
from conformance.suites.properties.calls import BROAD_WEIGHT, Calls, Property

if TYPE_CHECKING:
    from conformance.suites.recordings.calls import RecordedCall

_END_OF_LISTING = Reply(200, b"[]", provenance="authored", source="the page after the last recorded one")

# Each row is GitHub's feed, with I for an issue and P for a pull request, then the call's page and limit.
_FEEDS = {
    "nothing": ("", 1, 3),
    "only-pull-requests": ("PP", 1, 3),
    "short-page": ("IPI", 1, 5),
    "one-short-of-full": ("IP", 1, 3),
    "exactly-full": ("IIII", 1, 3),
    "fills-from-next-page": ("IPPIII", 1, 3),
    "full-then-empty": ("IPI", 1, 3),
    "first-page-all-pull-requests": ("PPPII", 1, 3),
    "second-page": ("IIIIIII", 2, 3),
    "second-page-shifted": ("PIIPIIPII", 2, 2),
    "last-page-partial": ("IIPIPI", 2, 3),
    "past-the-end": ("IIPI", 3, 2),
    "one-at-a-time": ("PIPPIPI", 3, 1),
    "tenth-page": ("I" * 21, 10, 2),
    "tenth-page-out-of-reach": ("P" + "I" * 21, 10, 2),
    "found-on-tenth-scan": ("P" * 9 + "II", 1, 1),
    "short-tenth-scan": ("P" * 18 + "I", 1, 2),
    "scan-limit": ("P" * 10 + "I", 1, 1),
    "scan-limit-with-some-found": ("I" + "P" * 20, 1, 2),
    "default-limit": ("IP" * 20, 1, None),
    "largest-limit": ("P" + "I" * 101, 1, 100),
}


def fixed_checks(tool: Tool) -> Iterator[Check]:
    for label, feed in _FEEDS.items():
        id = f"pages/{tool.name}/{label}"
        yield CaseCheck(id, tool.name, partial(_cases, id, tool, *feed))


def _cases(id: str, tool: Tool, feed: str, page: int, limit: int | None) -> Iterator[Case]:
    # The numbers are out of order, to catch a guest that sorts them.
    items = [feed_item(index * 37 % 211 + 1, is_pull_request=mark == "P") for index, mark in enumerate(feed)]
    for base in (tool.smallest, tool.maximal):  # The filters must be sent for every page.
        params = {name: value for name, value in (base | {"page": page, "limit": limit}).items() if value}
        yield predict(id, tool, params, lambda request: json_reply(page_of(items, request)))


def feed_calls(tool: Tool) -> Calls:
    """Asks for every page of one listing of issues and pull requests, up to the limit of the scan."""

    def calls(drawn: tuple[list[tuple[bool, int]], int]) -> list[Call]:
        runs, limit = drawn
        marks = [is_pull for is_pull, length in runs for _ in range(length)]
        feed: list[Json] = [
            {"number": n} | ({"pull_request": {}} if is_pull else {}) for n, is_pull in enumerate(marks, 1)
        ]
        starts = range(0, MAX_SCANNED_PAGES * limit, limit)
        pages = tuple(ScriptedReply(feed[at : at + limit], provenance="generated") for at in starts)
        last = min(marks.count(False) // limit + 1, MAX_SCANNED_PAGES)
        return [
            Call(tool.name, tool.smallest | {"limit": limit, "page": n}, pages) for n in range(1, last + 1)
        ]

    runs = st.lists(st.tuples(st.booleans(), st.integers(1, 12)), max_size=8)
    return st.tuples(runs, st.integers(1, 6)).map(calls)


ANY_FEED = Property("any-feed", "issue_pages", (req.ISSUE_PAGES, req.ISSUE_SCAN), feed_calls, BROAD_WEIGHT)


def replay(call: "RecordedCall", others: list["RecordedCall"]) -> tuple[Params, Answers]:
    """The tool starts at page 1, so a recorded page that it cannot reach is served as the first."""
    number = _recorded_page(call)
    pages = {_recorded_page(other): other.reply for other in others if _same_listing(other, call)}
    pages[number] = call.reply
    params = _without_page(call.params) | _unstated_page_size(call, pages[min(pages)])
    reachable = number <= MAX_SCANNED_PAGES and all(earlier in pages for earlier in range(1, number))
    skipped = 0 if reachable else number - 1
    if reachable and "page" in call.recording.query:
        params["page"] = number

    def respond(request: ExpectedRequest) -> Reply:
        return pages.get(int(request.query["page"]) + skipped, _END_OF_LISTING)

    return params, respond


def _recorded_page(call: "RecordedCall") -> int:
    return int(call.recording.query.get("page", 1))


def _same_listing(one: "RecordedCall", other: "RecordedCall") -> bool:
    return (
        one.recording.file == other.recording.file
        and one.repository == other.repository
        and _without_page(one.recording.query) == _without_page(other.recording.query)
    )


def _without_page(mapping: dict[str, Json]) -> dict[str, Json]:
    return {name: value for name, value in mapping.items() if name != "page"}


def _unstated_page_size(call: "RecordedCall", first_page: Reply) -> dict[str, Json]:
    """Infers the page size from a first page that has a next one. GitHub's default was once 25."""
    if "limit" in call.params or 'rel="next"' not in first_page.headers.get("link", ""):
        return {}
    return {"limit": len(parse(first_page.body))}
