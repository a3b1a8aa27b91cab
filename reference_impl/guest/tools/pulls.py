"""Pull requests."""

from reference_impl.guest import rules
from reference_impl.guest.api import Rest
from reference_impl.guest.compaction import compact_pull_requests
from reference_impl.guest.declaration import Access, Tool
from reference_impl.guest.shapes import Choice, Field, String
from reference_impl.guest.tools.common import (
    ASC_OR_DESC,
    FLAG,
    LENGTH_1_100,
    LENGTH_1_255,
    NUMBER,
    OPEN_OR_CLOSED,
    PAGING,
    PULL_REQUEST,
    REPO,
    REPO_PATH,
    STATE_FILTER,
    STRING,
    TEXT_0_MAX,
    TEXT_1_255,
    TEXT_1_MAX,
)

PULL_PATH = REPO_PATH + "/pulls/{pr_number}"

_MAINTAINER_CAN_MODIFY = Field(
    "maintainer_can_modify", FLAG, "Let the base's maintainers push to the head branch."
)
_CHANGES = (
    Field("title", TEXT_1_MAX, "New title."),
    Field("body", TEXT_0_MAX, "New description, in Markdown."),
    Field("state", Choice(OPEN_OR_CLOSED), "Reopen the pull request, or close it without merging."),
    Field("base", TEXT_1_255, "New branch to merge into."),
    _MAINTAINER_CAN_MODIFY,
)

TOOLS = (
    Tool(
        "list_pull_requests",
        Access.READ,
        "List pull requests as summaries. For a description or merge state, use `get_pull_request`.",
        Rest("GET", REPO_PATH + "/pulls", compact_pull_requests),
        (
            *REPO,
            STATE_FILTER,
            Field("head", TEXT_1_MAX, "Keep only those from this branch, written `owner:branch`."),
            Field("base", TEXT_1_MAX, "Keep only those into this branch."),
            Field(
                "sort",
                Choice(
                    STRING | {"enum": ["created", "updated", "popularity", "long-running"]},
                    code="invalid_sort",
                ),
                "What to sort by; `popularity` is the number of comments.",
            ),
            Field("direction", Choice(ASC_OR_DESC, code="invalid_direction"), "Sort direction."),
            *PAGING,
        ),
    ),
    Tool(
        "get_pull_request",
        Access.READ,
        "Get one pull request in full, with its description, head commit and whether it can be merged.",
        Rest("GET", PULL_PATH),
        PULL_REQUEST,
    ),
    Tool(
        "get_pull_request_files",
        Access.READ,
        "List the files that a pull request changes, each with its patch.",
        Rest("GET", PULL_PATH + "/files"),
        (*PULL_REQUEST, *PAGING),
    ),
    Tool(
        "create_pull_request",
        Access.WRITE,
        "Open a pull request from a branch that is already pushed. Give a `title`, or an `issue` to convert.",
        Rest("POST", REPO_PATH + "/pulls"),
        (
            *REPO,
            Field("title", TEXT_1_MAX, "Title of the pull request."),
            Field("head", TEXT_1_255, "Branch with the changes; `owner:branch` if in a fork.", required=True),
            Field("base", TEXT_1_255, "Branch to merge into, such as `main`.", required=True),
            Field("body", TEXT_0_MAX, "Description, in Markdown."),
            Field("issue", NUMBER, "Number of an issue to turn into this pull request."),
            Field(
                "head_repo",
                String(LENGTH_1_100, (rules.Segment("Invalid repository name"),)),
                "Name of the repository that holds `head`, without its owner, when both have the same owner.",
            ),
            _MAINTAINER_CAN_MODIFY,
            Field("draft", FLAG, "Open it as a draft.", default=False),
        ),
        (rules.title_or_issue,),
        {"if": {"required": ["issue"]}, "else": {"required": ["title"]}},
    ),
    Tool(
        "update_pull_request",
        Access.DESTRUCTIVE,
        "Edit, close or reopen a pull request. Give at least one field to change; the others stay.",
        Rest("PATCH", PULL_PATH),
        (*PULL_REQUEST, *_CHANGES),
        (rules.AtLeastOneField(tuple(field.name for field in _CHANGES)),),
        {"minProperties": len(PULL_REQUEST) + 1},
    ),
    Tool(
        "get_combined_status",
        Access.READ,
        "Get a commit's statuses and their overall state. Actions results come from `get_workflow_runs`.",
        Rest("GET", REPO_PATH + "/commits/{ref}/status"),
        (
            *REPO,
            Field(
                "ref",
                String(LENGTH_1_255, (rules.text, rules.ref)),
                "Commit SHA, branch or tag.",
                required=True,
            ),
        ),
    ),
    Tool(
        "merge_pull_request",
        Access.DESTRUCTIVE,
        "Merge a pull request. Pass `sha` so that commits pushed since you looked are not merged unseen.",
        Rest("PUT", PULL_PATH + "/merge"),
        (
            *PULL_REQUEST,
            Field("commit_title", TEXT_0_MAX, "First line of the merge commit's message."),
            Field("commit_message", TEXT_0_MAX, "The rest of that message."),
            Field(
                "merge_method",
                Choice(STRING | {"enum": ["merge", "squash", "rebase"]}),
                "How to merge; the repository must allow it.",
                default="merge",
            ),
            Field(
                "sha",
                String(STRING | {"pattern": "^[0-9a-f]{40}$", "maxLength": 40}, (rules.text,)),
                "Full SHA that the pull request's head must still have.",
            ),
        ),
    ),
)
