"""Checks the behaviour `issue_scan` on feeds: GitHub's listings, which mix issues and pull requests."""

from collections.abc import Iterator
from functools import partial

from conformance.contract.fixtures import json_reply
from conformance.contract.issue_scan import feed_item, page_of
from conformance.contract.model import Tool
from conformance.contract.predict import predict
from conformance.core.cases import Case
from conformance.engine.checks import CaseCheck, Check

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


def issue_page_checks(tool: Tool) -> Iterator[Check]:
    for label, feed in _FEEDS.items():
        id = f"pages/{tool.name}/{label}"
        yield CaseCheck(id, tool.name, partial(_cases, id, tool, *feed))


def _cases(id: str, tool: Tool, feed: str, page: int, limit: int | None) -> Iterator[Case]:
    # The numbers are out of order, to catch a guest that sorts them.
    items = [feed_item(index * 37 % 211 + 1, is_pull_request=mark == "P") for index, mark in enumerate(feed)]
    for base in (tool.smallest, tool.maximal):  # The filters must be sent for every page.
        params = {name: value for name, value in (base | {"page": page, "limit": limit}).items() if value}
        yield predict(id, tool, params, lambda request: json_reply(page_of(items, request)))
