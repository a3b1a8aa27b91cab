"""Faults in webhooks, GraphQL, the issue scan, `create_branch` and the building of a search."""

import json
import re
import time
from urllib.parse import quote

from ..base import (
    ISSUE_SEARCH,
    Fault,
    data,
    dig,
    objects,
    parse,
    repo_url,
    says,
    success,
    text,
)


def payload(value):
    return value["emit_events"][0]["payload"]


class PushTimesMadeIso(Fault):
    """Rewrites the Unix times in a push's repository as the ISO times that all other events have."""

    tools = ("handle_webhook",)
    source = "https://github.com/isaacs/github/issues/1534"

    def edit_output(self, value, p):
        for key in ("created_at", "pushed_at"):
            seconds = dig(payload(value), "repository", key)
            if type(seconds) is int and 0 <= seconds < 2**32:
                payload(value)["repository"][key] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


class ReviewFillsCommentBody(Fault):
    """Takes `comment_body` from the review when a delivery has no comment."""

    tools = ("handle_webhook",)

    def edit_output(self, value, p):
        event = payload(value)
        if "comment" not in event and (body := text(event, "review", "body")):
            event.setdefault("comment_body", body)


class ForbiddenNodesTolerated(Fault):
    """Succeeds with the partial data of a listing of threads whose errors are all `FORBIDDEN`."""

    tools = ("list_pull_request_review_threads",)
    source = "https://github.com/linuxfoundation/crowd.dev/pull/4656"

    def finish(self, outcome, reply, p):
        value = data(reply)
        types = {text(error, "type") for error in objects(value, "errors")}
        if types == {"FORBIDDEN"} and dig(value, "data", "repository", "pullRequest", "reviewThreads"):
            return success(value)
        return outcome


class ScanStopsAtPageOfPulls(Fault):
    """Takes a page that holds only pull requests for the end of the issues."""

    tools = ("list_issues",)

    def send(self, request, http, p):
        reply = http(request)
        page = data(reply)
        if isinstance(page, list) and all(isinstance(item, dict) and "pull_request" in item for item in page):
            return {**reply, "body": b"[]"} if page else reply
        return reply


class ExistingBranchFastForwarded(Fault):
    """Moves a branch that already exists up to the source, so that a second try succeeds."""

    tools = ("create_branch",)
    source = "https://github.com/peterjgrainger/action-create-branch/pull/398"

    def send(self, request, http, p):
        reply = http(request)
        if request["method"] != "POST" or not says(reply, 422, "Reference already exists"):
            return reply
        body = parse(request["body"])
        url = f"{repo_url(p)}/git/{quote(body['ref'])}"
        return http({**request, "method": "PATCH", "url": url, "body": json.dumps({"sha": body["sha"]})})


class FullSourceRefCutAtLastSlash(Fault):
    """Takes the last segment of a full source ref for its name, so `refs/heads/release/2` reads `2`."""

    tools = ("create_branch",)

    def edit_params(self, params, p):
        parts = p["from_ref"].split("/")
        if parts[0] == "refs" and len(parts) > 3:
            params["from_ref"] = "/".join([*parts[:2], parts[-1]])


class OperatorsTurnOnAdvancedSearch(Fault):
    """Adds `advanced_search=true` to an issue search whose query has `AND` or `OR`."""

    tools = ISSUE_SEARCH
    source = "https://github.com/octokit/octokit.js/issues/2864"

    def edit_query(self, query, p):
        if re.search(r"\s(AND|OR)\s", text(p, "query")):
            query["advanced_search"] = "true"


class InvolvesDroppedAsRedundant(Fault):
    """Leaves out `involves:` when the same person is already the author or the assignee."""

    tools = ISSUE_SEARCH

    def edit_params(self, params, p):
        if text(p, "involves") and p["involves"] in (p.get("author"), p.get("assignee")):
            del params["involves"]
