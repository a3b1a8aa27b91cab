"""The behaviour `issue_scan`. GitHub lists pull requests among issues, so the tool reads on past them."""

from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from conformance.contract.behaviour import Behaviour, RunSteps, Values
from conformance.contract.failures import CallFails, failure
from conformance.contract.fixtures import fixture, json_reply
from conformance.contract.model import Tool
from conformance.contract.requirements import guest as req
from conformance.contract.steps import Stage
from conformance.core.cases import ExpectedRequest, ExpectedSuccess
from conformance.core.jsonvalue import ABSENT, Json, dump, lookup, parse
from conformance.core.messages import Reply

MAX_SCANNED_PAGES = 10
_EMPTY_PAGE = json_reply([])


class IssueScan(Behaviour):
    needed_fields = {"page": "page", "limit": "limit"}
    skipped_key = "pull_request"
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
            issues += [item for item in items if lookup(item, "pull_request") is ABSENT]
            if len(issues) >= end or len(items) < limit:
                return ExpectedSuccess(dump(issues[end - limit : end]), req.ISSUE_PAGES)
        raise CallFails(failure(req.ISSUE_SCAN, "github_issue_page_scan_limit"))

    def stages(self, tool: Tool) -> tuple[Stage, ...]:
        step, ending = tool.steps[0], (_EMPTY_PAGE,) * MAX_SCANNED_PAGES
        page_without_issues = json_reply([feed_item(1, is_pull_request=True)])
        return (
            Stage(step, "", later_pages=ending),
            Stage(step, "/second-page", {"limit": 1}, (page_without_issues,), ending),
        )

    def reply_to(self, request: ExpectedRequest, usual: Reply) -> Reply:
        return replace(usual, body=dump(page_of(parse(usual.body), request)).encode())

    def brief_reply(self, reply: Reply) -> Reply:
        return _EMPTY_PAGE


def page_of(items: list[Json], request: ExpectedRequest) -> list[Json]:
    """The part of a feed that a request asks for, as GitHub pages it."""
    size, number = int(request.query["per_page"]), int(request.query["page"])
    return items[(number - 1) * size : number * size]


def feed_item(number: int, *, is_pull_request: bool) -> Json:
    return _feed_items()[is_pull_request] | {"number": number}


@cache
def _feed_items() -> dict[bool, Json]:
    return {"pull_request" in item: item for item in parse(fixture("list_issues").body)}
