"""The behaviour `issue_scan`. GitHub lists pull requests among issues, so the tool pages on to skip them."""

from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from conformance.contract.behaviour import Behaviour, RunSteps, Values
from conformance.contract.failures import CallFails, failure
from conformance.contract.fixtures import fixture, json_reply
from conformance.contract.model import Tool
from conformance.contract.requirements import guest as req
from conformance.contract.steps import ReplyPoint
from conformance.core.cases import ExpectedRequest, ExpectedSuccess
from conformance.core.jsonvalue import ABSENT, Json, dump, lookup, parse
from conformance.core.messages import Reply

MAX_SCANNED_PAGES = 10
_PULL_REQUEST_KEY = "pull_request"
_EMPTY_PAGE = json_reply([])


class IssueScan(Behaviour):
    needed_fields = {"page": "page", "limit": "limit"}
    skipped_items = ({_PULL_REQUEST_KEY: {}},)
    output_requirement = req.ISSUE_PAGES

    def mistakes(self, tool: Tool) -> Iterator[str]:
        paging = {"page": "page", "per_page": "limit"}.items()
        is_paged = all(each.method == "GET" and paging <= each.query_fields.items() for each in tool.requests)
        if not (is_paged and tool.fields["limit"].default and tool.reply != "text"):
            yield "a scan is a GET that sends `page`, and `limit` with a default as `per_page`"

    def output(self, tool: Tool, values: Values, run_steps: RunSteps) -> ExpectedSuccess:
        limit = values["limit"]
        end = values.get("page", 1) * limit
        issues: list[Json] = []
        for number in range(1, MAX_SCANNED_PAGES + 1):
            items = parse(run_steps(values | {"page": number}).output)
            if not isinstance(items, list):
                raise CallFails(failure(req.ISSUE_SCAN, "github_api_invalid_json: "))
            issues += [item for item in items if lookup(item, _PULL_REQUEST_KEY) is ABSENT]
            if len(issues) >= end or len(items) < limit:
                return ExpectedSuccess(dump(issues[end - limit : end]), req.ISSUE_PAGES)
        raise CallFails(failure(req.ISSUE_SCAN, "github_issue_page_scan_limit"))

    def reply_points(self, tool: Tool) -> tuple[ReplyPoint, ...]:
        step, ending = tool.steps[0], (_EMPTY_PAGE,) * MAX_SCANNED_PAGES
        page_without_issues = json_reply([feed_item(1, is_pull_request=True)])
        return (
            ReplyPoint(step, "", later_pages=ending),
            ReplyPoint(step, "/second-page", {"limit": 1}, (page_without_issues,), ending),
        )

    def reply_to(self, request: ExpectedRequest, usual: Reply) -> Reply:
        return replace(usual, body=dump(page_of(parse(usual.body), request)).encode())

    def with_no_item_skipped(self, body: Json) -> Json:
        if not isinstance(body, list):
            return body
        return [{key: value for key, value in item.items() if key != _PULL_REQUEST_KEY} for item in body]

    def brief_reply(self, reply: Reply) -> Reply:
        return _EMPTY_PAGE


def page_of(items: list[Json], request: ExpectedRequest) -> list[Json]:
    """Returns the page of a listing that a request asks for."""
    size, number = int(request.query["per_page"]), int(request.query["page"])
    return items[(number - 1) * size : number * size]


def feed_item(number: int, *, is_pull_request: bool) -> Json:
    """Returns an issue or a pull request as GitHub's listing of issues, the feed, holds it."""
    return _feed_items()[is_pull_request] | {"number": number}


@cache
def _feed_items() -> dict[bool, Json]:
    return {_PULL_REQUEST_KEY in item: item for item in parse(fixture("list_issues").body)}
