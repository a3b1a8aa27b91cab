"""Faults from the habits of a language or a library."""

import base64
import json
import re

from reference_impl.guest.rules import WHITESPACE

from ..base import (
    ISSUE_SEARCH,
    Fault,
    failure,
    text,
)


class InputsPassThroughDoubles(Fault):
    """Holds the numbers among a workflow's inputs as doubles, which rounds an id over 2**53."""

    tools = ("trigger_workflow",)

    def edit_body(self, body, p):
        inputs = body.get("inputs")
        for name, value in inputs.items() if isinstance(inputs, dict) else ():
            if isinstance(value, int) and 2**53 < abs(value) < 2**64:
                inputs[name] = int(float(value))


class CommentIdWrapsAround(Fault):
    """Casts a comment's id to a signed integer of 32 bits."""

    tools = ("reply_pull_request_comment",)
    source = "https://github.com/octokit/dotnet-sdk/issues/117"

    def send(self, request, http, p):
        wrapped = (p["comment_id"] + 2**31) % 2**32 - 2**31
        start = request["url"].rpartition("/comments/")[0]
        return http({**request, "url": f"{start}/comments/{wrapped}/replies"})


class SinceLosesItsFraction(Fault):
    """Parses `since` and prints it again in whole seconds, which drops the fraction of `toISOString`."""

    tools = ("list_pull_request_comments",)

    def edit_query(self, query, p):
        if "since" in query:
            query["since"] = re.sub(r"(T\d\d:\d\d:\d\d)\.\d+", r"\1", query["since"])


class LabelKeepsItsSlash(Fault):
    """Encodes a label with Python's `quote`, which by default spares the slash of `kind/bug`."""

    tools = ("remove_issue_label",)

    def send(self, request, http, p):
        return http({**request, "url": request["url"].replace("%2F", "/")})


class MilestoneAnchorAllowsNewline(Fault):
    """Checks the milestone filter with Python's `$`, which lets a final line break through."""

    tools = ("list_issues",)

    def repair(self, params, p):
        if re.fullmatch(r"([0-9]*|none|\*)\n", text(p, "milestone")):
            params["milestone"] = p["milestone"][:-1]
            self.repaired = True

    def execute(self, params, context, http):
        self.repaired = False

        def with_newline(request):
            if self.repaired:
                request = {**request, "url": re.sub(r"[?&]milestone=[^&]*", r"\g<0>%0A", request["url"])}
            return http(request)

        return super().execute(params, context, with_newline)


class Base64InMimeLines(Fault):
    """Encodes a file with a MIME encoder, which breaks the base64 after every 76 characters."""

    tools = ("create_or_update_file",)
    source = "https://github.com/hub4j/github-api/issues/638"

    def edit_body(self, body, p):
        body["content"] = base64.encodebytes(p["content"].encode()).decode().rstrip()


class QueryTrimmedAsInJavaScript(Fault):
    """Also trims U+FEFF from the ends of an issue search's query, as JavaScript's `trim` does."""

    tools = ISSUE_SEARCH

    def edit_params(self, params, p):
        if query := text(p, "query"):
            params["query"] = query.strip(WHITESPACE + "\ufeff")


class InputsMeasuredWithHtmlEscapes(Fault):
    """Measures `inputs` with Go's encoder, which spends six bytes on each `<`, `>` and `&`."""

    tools = ("trigger_workflow",)

    def instead(self, p):
        compact = json.dumps(p.get("inputs"), ensure_ascii=False, separators=(",", ":"))
        if len(compact.encode()) + 5 * sum(map(compact.count, "<>&")) > 65_536:
            return failure("operation-failed", "Input 'inputs' exceeds maximum length of 65536 characters")
        return None
