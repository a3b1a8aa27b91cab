"""Reviews, their inline comments and their threads."""

from reference_impl.guest import rules
from reference_impl.guest.api import GraphQL, Rest
from reference_impl.guest.declaration import Access, Tool
from reference_impl.guest.shapes import Choice, Field, ListOf, Record, String
from reference_impl.guest.tools.common import (
    DIRECTION,
    ID,
    LENGTH_1_100,
    LENGTH_1_MAX,
    NUMBER,
    PAGE_SIZE,
    PAGING,
    PULL_REQUEST,
    STRING,
    TEXT_1_100,
    TEXT_1_MAX,
)
from reference_impl.guest.tools.pulls import PULL_PATH

_LIST_THREADS = (
    "query($owner: String!, $repo: String!, $pr_number: Int!, $first: Int!, $after: String) { "
    "repository(owner: $owner, name: $repo) { pullRequest(number: $pr_number) { "
    "reviewThreads(first: $first, after: $after) { "
    "nodes { id isResolved } pageInfo { hasNextPage endCursor } } } } }"
)
_MUTATE_THREAD = (
    "mutation($thread_id: ID!) { %s(input: {threadId: $thread_id}) { thread { id isResolved } } }"
)

_SIDE = Choice(STRING | {"enum": ["LEFT", "RIGHT"]})
_COMMENT = Record(
    # The two further properties are `path` and `body`.
    {
        "anyOf": [
            {"required": list(place), "maxProperties": len(place) + 2} for place in rules.COMMENT_LOCATIONS
        ]
    },
    fields=(
        Field(
            "path",
            String(LENGTH_1_100 | {"maxLength": 1024}, (rules.text, rules.path)),
            "Path of a changed file, from the repository's root.",
            required=True,
        ),
        Field("body", TEXT_1_MAX, "The comment, in Markdown.", required=True),
        Field("position", NUMBER, "Lines below the file's first `@@` in the diff. Prefer `line` and `side`."),
        Field("line", NUMBER, "Line of the file; for a range, the last one."),
        Field("side", _SIDE, "Whether `line` is in the old file (LEFT) or the new one (RIGHT)."),
        Field("start_line", NUMBER, "First line of a range."),
        Field("start_side", _SIDE, "The side of `start_line`."),
    ),
    joint_rules=(rules.review_comment,),
)
_THREAD = Field(
    "thread_id",
    String(LENGTH_1_MAX, (rules.text, rules.thread_id)),
    "A thread's `id` from `list_pull_request_review_threads`, not a comment's number.",
    required=True,
)

TOOLS = (
    Tool(
        "get_pull_request_reviews",
        Access.READ,
        "List a pull request's reviews with their verdicts, oldest first.",
        Rest("GET", PULL_PATH + "/reviews"),
        (*PULL_REQUEST, *PAGING),
    ),
    Tool(
        "create_pr_review",
        Access.WRITE,
        "Review a pull request: approve, request changes or comment, with optional inline comments.",
        Rest("POST", PULL_PATH + "/reviews"),
        (
            *PULL_REQUEST,
            Field("body", TEXT_1_MAX, "Summary of the review, in Markdown.", required=True),
            Field(
                "event",
                Choice(STRING | {"enum": ["APPROVE", "REQUEST_CHANGES", "COMMENT"]}),
                "The verdict.",
                required=True,
            ),
            Field("commit_id", TEXT_1_100, "SHA of the commit that was reviewed. Omit for the latest."),
            Field(
                "comments",
                ListOf(
                    {"type": "array", "minItems": 1, "maxItems": 100},
                    (rules.AtMost(100, "invalid_comments"),),
                    item=_COMMENT,
                ),
                "Inline comments. Place each by `line` and `side`; with `start_line` and `start_side` too "
                "for a range; or by `position` alone.",
            ),
        ),
    ),
    Tool(
        "list_pull_request_comments",
        Access.READ,
        "List a pull request's inline comments. Its conversation is in `list_issue_comments`.",
        Rest("GET", PULL_PATH + "/comments"),
        (
            *PULL_REQUEST,
            Field("sort", Choice(STRING | {"enum": ["created", "updated"]}), "Which time to sort by."),
            DIRECTION,
            Field(
                "since",
                String(LENGTH_1_100 | {"format": "date-time"}, (rules.text,)),
                "Keep only comments updated after this time, such as `2026-01-31T09:00:00Z`.",
            ),
            *PAGING,
        ),
    ),
    Tool(
        "reply_pull_request_comment",
        Access.WRITE,
        "Reply in the thread of an inline review comment.",
        Rest("POST", PULL_PATH + "/comments/{comment_id}/replies"),
        (
            *PULL_REQUEST,
            Field(
                "comment_id",
                ID,
                "The `id` of the thread's first comment, from `list_pull_request_comments`.",
                required=True,
            ),
            Field("body", TEXT_1_MAX, "The reply, in Markdown.", required=True),
        ),
    ),
    Tool(
        "list_pull_request_review_threads",
        Access.READ,
        "List a pull request's review threads: the `id` of each, and whether it is resolved.",
        GraphQL(_LIST_THREADS),
        (
            *PULL_REQUEST,
            Field("first", PAGE_SIZE, "Threads per page.", default=30),
            Field("after", TEXT_1_MAX, "The previous page's `endCursor`, while its `hasNextPage` is true."),
        ),
    ),
    Tool(
        "resolve_review_thread",
        Access.DESTRUCTIVE,
        "Mark a review thread as resolved.",
        GraphQL(_MUTATE_THREAD % "resolveReviewThread"),
        (_THREAD,),
    ),
    Tool(
        "unresolve_review_thread",
        Access.DESTRUCTIVE,
        "Reopen a resolved review thread.",
        GraphQL(_MUTATE_THREAD % "unresolveReviewThread"),
        (_THREAD,),
    ),
)
