"""Faults that remember something between calls."""

import time

from ..base import (
    FILES,
    SEARCH,
    Fault,
    data,
    failure,
    header,
    parse,
    repo_url,
    text,
)


class ListingRevalidatedByEtag(Fault):
    """Sends `If-None-Match` with the ETag that the same listing had the last time."""

    tools = ("list_branches", "list_issue_comments", "list_pull_request_comments", "get_pull_request_reviews")
    source = "https://github.com/hubtty/hubtty/pull/111"

    def __init__(self):
        self.replies = {}

    def send(self, request, http, p):
        known = self.replies.get(request["url"])
        if known:
            request = {**request, "headers": {**request["headers"], "If-None-Match": header(known, "etag")}}
        reply = http(request)
        if reply.get("status") == 200 and header(reply, "etag"):
            self.replies[request["url"]] = reply
        return known if known and reply.get("status") == 304 else reply


class MissingFileRemembered(Fault):
    """Remembers that a file was not found, until it writes a file itself."""

    tools = FILES
    source = "https://github.com/hub4j/github-api/issues/669"

    def __init__(self):
        self.missing = {}

    def send(self, request, http, p):
        if request["method"] != "GET":
            self.missing.clear()
            return http(request)
        reply = self.missing.get(request["url"]) or http(request)
        if reply.get("status") == 404:
            self.missing[request["url"]] = reply
        return reply


class BreakerOpensAfterServerErrors(Fault):
    """Fails one search unasked after five server errors in a row."""

    tools = SEARCH

    def __init__(self):
        self.errors = 0

    def instead(self, p):
        if self.errors < 5:
            return None
        self.errors = 0
        return failure("operation-failed", "github_api_error_status_503")

    def finish(self, outcome, reply, p):
        self.errors = self.errors + 1 if reply.get("status", 0) >= 500 else 0
        return outcome


class TagLookUpCached(Fault):
    """Looks up a source tag only once, since tags are not meant to move."""

    tools = ("create_branch",)

    def __init__(self):
        self.tags = {}

    def send(self, request, http, p):
        if not request["url"].startswith(f"{repo_url(p)}/git/ref/tags/"):
            return http(request)
        reply = self.tags.get(request["url"]) or http(request)
        if text(data(reply), "object", "sha"):
            self.tags[request["url"]] = reply
        return reply


class TimedOutWriteNotRepeated(Fault):
    """Refuses the next try of a write that timed out, since the first may have happened."""

    tools = ("create_issue", "create_issue_comment", "comment_issue", "create_release", "trigger_workflow")

    def __init__(self):
        self.in_doubt = None

    def instead(self, p):
        in_doubt, self.in_doubt = self.in_doubt, None
        if in_doubt == (self.tool, p):
            return failure("operation-failed", "github_write_may_have_happened")
        return None

    def finish(self, outcome, reply, p):
        if outcome.get("code") == "github_api_timeout":
            self.in_doubt = (self.tool, p)
        return outcome


class CursorLeftInVariables(Fault):
    """Reuses its map of GraphQL variables, so that a listing with no `after` gets the last one's."""

    tools = ("list_pull_request_review_threads",)

    def __init__(self):
        self.variables = {}

    def edit_body(self, body, p):
        self.variables.update(body["variables"])
        body["variables"].update(self.variables)


class CodeSearchWaitsForReset(Fault):
    """Refuses code searches until the reset that a rate limit's headers named."""

    tools = ("search_code",)
    source = "https://github.com/mentimeter/linkup/pull/247"

    def __init__(self):
        self.reset = 0

    def instead(self, p):
        return failure("client", "github_api_error_status_403") if time.time() < self.reset else None

    def finish(self, outcome, reply, p):
        reset = parse(header(reply, "x-ratelimit-reset"))
        spent = reply.get("status") in (403, 429) and header(reply, "x-ratelimit-remaining") == "0"
        if spent and isinstance(reset, int):
            self.reset = reset
        return outcome


class SharedHeadersLoseContentType(Fault):
    """Removes `Content-Type` from its shared headers for a DELETE with no body, and later writes lack it."""

    tools = ("remove_issue_label", "add_issue_labels", "add_issue_assignees", "remove_issue_assignees")

    def __init__(self):
        self.headers = None

    def send(self, request, http, p):
        self.headers = self.headers or dict(request["headers"])
        if request["body"] is None:
            self.headers.pop("Content-Type", None)
        return http({**request, "headers": dict(self.headers)})
