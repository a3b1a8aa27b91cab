"""Implements `list_issues`, which scans GitHub's pages because they mix pull requests with issues."""

from typing import Any

from reference_impl.guest import jsontext
from reference_impl.guest.api import INVALID_JSON, Rest
from reference_impl.guest.failures import CallFailed
from reference_impl.guest.messages import Http
from reference_impl.guest.shapes import Args

PROVIDER_PAGES = range(1, 11)
_LISTING = Rest("GET", "/repos/{owner}/{repo}/issues")


def list_issues(http: Http, args: Args) -> str:
    filters = dict(args)
    if labels := filters.pop("labels", None):
        filters["labels"] = ",".join(labels)
    limit = args["limit"]
    end = args["page"] * limit
    issues: list[Any] = []
    for page in PROVIDER_PAGES:
        items = jsontext.decode_reply(_LISTING(http, {**filters, "page": page}), INVALID_JSON, list)
        issues += [item for item in items if not is_pull_request(item)]
        if len(issues) >= end or len(items) < limit:
            return jsontext.encode(issues[end - limit : end])
    raise CallFailed("github_issue_page_scan_limit")


def is_pull_request(issue: Any) -> bool:
    return isinstance(issue, dict) and "pull_request" in issue
