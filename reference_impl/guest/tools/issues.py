"""Issues, with their labels, assignees and comments."""

from msgspec.structs import replace

from reference_impl.guest import rules
from reference_impl.guest.api import Rest
from reference_impl.guest.declaration import Access, Tool
from reference_impl.guest.issue_scan import PROVIDER_PAGES, list_issues
from reference_impl.guest.shapes import Choice, Field, ListOf, String, Unsigned
from reference_impl.guest.tools.common import (
    LENGTH_1_100,
    LIMIT,
    NUMBER,
    ONE_LINE,
    OPEN_OR_CLOSED,
    PAGING,
    POSITIVE,
    REPO,
    REPO_PATH,
    STATE_FILTER,
    TEXT_0_MAX,
    TEXT_1_100,
    TEXT_1_MAX,
)

_ISSUE_PATH = REPO_PATH + "/issues/{issue_number}"
_ISSUE = (*REPO, Field("issue_number", NUMBER, "Number of the issue or pull request.", required=True))

_NAME = String(LENGTH_1_100, (rules.not_empty, rules.text, rules.name_length))
_NAMES = ListOf({"type": "array", "maxItems": 100}, (rules.AtMost(100),), item=_NAME)
_ONE_OR_MORE_NAMES = ListOf(
    _NAMES.keywords | {"minItems": 1}, (rules.not_empty, rules.AtMost(100)), item=_NAME
)
_ONE_TO_TEN_NAMES = ListOf(
    _ONE_OR_MORE_NAMES.keywords | {"maxItems": 10}, (rules.not_empty, rules.AtMost(10)), item=_NAME
)
_MILESTONE = Unsigned(POSITIVE, (rules.Within(range(1, 2**32), "invalid_milestone"),))

_CHANGES = (
    Field("title", TEXT_1_MAX, "New title."),
    Field("body", TEXT_0_MAX, "New description, in Markdown; null clears it.", nullable=True),
    Field("state", Choice(OPEN_OR_CLOSED), "Reopen or close the issue."),
    Field("milestone", _MILESTONE, "Number of the new milestone; null removes it.", nullable=True),
    Field("labels", _NAMES, "Label names that replace all the present ones; [] removes them."),
    Field("assignees", _NAMES, "Logins that replace all the present assignees; [] removes them."),
)

_CREATE_COMMENT = Tool(
    "create_issue_comment",
    Access.WRITE,
    "Comment on an issue, or on the conversation of a pull request.",
    Rest("POST", _ISSUE_PATH + "/comments"),
    (*_ISSUE, Field("body", TEXT_1_MAX, "The comment, in Markdown.", required=True)),
)

TOOLS = (
    Tool(
        "list_issues",
        Access.READ,
        "List a repository's issues in full, newest first, without pull requests. "
        "For text, an author or a page past the tenth, use `search_issues`.",
        list_issues,
        (
            *REPO,
            STATE_FILTER,
            LIMIT,
            Field(
                "page",
                Unsigned(POSITIVE | {"maximum": 10}, (rules.Within(PROVIDER_PAGES, "invalid_page"),)),
                "Page to return, from 1, counting issues alone.",
                default=1,
            ),
            Field("labels", _NAMES, "Keep only issues that have all these labels."),
            Field("assignee", TEXT_1_100, "A login, `none` for unassigned issues, or `*` for assigned ones."),
            Field(
                "milestone",
                String(
                    LENGTH_1_100 | ONE_LINE | {"pattern": r"^([0-9]+|none|\*)$"},
                    (rules.text, rules.milestone_filter),
                ),
                'A milestone\'s number as a string, such as "3"; `none` for no milestone; or `*` for any.',
            ),
        ),
    ),
    Tool(
        "get_issue",
        Access.READ,
        "Get one issue with its full description. Its comments come from `list_issue_comments`.",
        Rest("GET", _ISSUE_PATH),
        _ISSUE,
    ),
    Tool(
        "create_issue",
        Access.WRITE,
        "Open an issue. To avoid a duplicate, look with `search_issues` first.",
        Rest("POST", REPO_PATH + "/issues"),
        (
            *REPO,
            Field("title", TEXT_1_MAX, "Title of the issue.", required=True),
            Field("body", TEXT_0_MAX, "Description, in Markdown."),
            Field("milestone", _MILESTONE, "Number of a milestone, not its title."),
            Field("labels", _NAMES, "Label names."),
            Field("assignees", _NAMES, "Logins to assign."),
        ),
    ),
    Tool(
        "update_issue",
        Access.DESTRUCTIVE,
        "Edit, close or reopen an issue. Give at least one field to change; the others stay as they are.",
        Rest("PATCH", _ISSUE_PATH),
        (*_ISSUE, *_CHANGES),
        (rules.AtLeastOneField(tuple(field.name for field in _CHANGES)),),
        {"minProperties": len(_ISSUE) + 1},
    ),
    Tool(
        "add_issue_labels",
        Access.WRITE,
        "Put more labels on an issue or pull request; those that it has stay.",
        Rest("POST", _ISSUE_PATH + "/labels"),
        (*_ISSUE, Field("labels", _ONE_OR_MORE_NAMES, "Label names to add.", required=True)),
    ),
    Tool(
        "remove_issue_label",
        Access.DESTRUCTIVE,
        "Take one label off an issue or pull request.",
        Rest("DELETE", _ISSUE_PATH + "/labels/{name}", bodiless=True),
        (
            *_ISSUE,
            Field(
                "name",
                String(LENGTH_1_100, (rules.text, rules.label)),
                "The label's name, not URL-encoded.",
                required=True,
                label="label",
            ),
        ),
    ),
    Tool(
        "add_issue_assignees",
        Access.WRITE,
        "Assign people to an issue or pull request, keeping those who are assigned.",
        Rest("POST", _ISSUE_PATH + "/assignees"),
        (*_ISSUE, Field("assignees", _ONE_TO_TEN_NAMES, "Logins to assign, without `@`.", required=True)),
    ),
    Tool(
        "remove_issue_assignees",
        Access.DESTRUCTIVE,
        "Unassign people from an issue or pull request.",
        Rest("DELETE", _ISSUE_PATH + "/assignees"),
        (*_ISSUE, Field("assignees", _ONE_OR_MORE_NAMES, "Logins to unassign, without `@`.", required=True)),
    ),
    Tool(
        "list_issue_comments",
        Access.READ,
        "List the comments on an issue, or on the conversation of a pull request, oldest first.",
        Rest("GET", _ISSUE_PATH + "/comments"),
        (*_ISSUE, *PAGING),
    ),
    _CREATE_COMMENT,
    replace(
        _CREATE_COMMENT,
        name="comment_issue",
        description="Comment on an issue or pull request. Another name for `create_issue_comment`.",
    ),
)
