"""Searches across GitHub."""

from msgspec.structs import replace

from reference_impl.guest import rules
from reference_impl.guest.api import Rest
from reference_impl.guest.declaration import Access, Tool
from reference_impl.guest.issue_search import search_issues
from reference_impl.guest.shapes import Choice, Field, String
from reference_impl.guest.tools.common import (
    ASC_OR_DESC,
    LENGTH_1_100,
    ONE_LINE,
    OPEN_OR_CLOSED,
    PAGING,
    SPACE,
    STRING,
)

_QUERY_LENGTH = LENGTH_1_100 | {"maxLength": 512}
_QUERY = String(_QUERY_LENGTH, (rules.text,))
_SORT = String(STRING, (rules.text,))
_ORDER = Field(
    "order",
    Choice(ASC_OR_DESC, code="Invalid order: must be 'asc' or 'desc'"),
    "Sort direction; counts only with `sort`.",
)

_PART = f"[^/{SPACE}]{{1,100}}"
_FULL_NAME = ONE_LINE | {"pattern": f"^{_PART}/{_PART}$"}
_SUBJECTS = ("query", "repository", "repo", "author", "assignee", "involves")
_GIVE_A_TYPE = "Give `type` too: with some tokens, such as an App user's, GitHub refuses a search without it."
_REACTIONS = ("+1", "-1", "smile", "thinking_face", "heart", "tada")
_ISSUE_SORTS = [
    "comments",
    "created",
    "updated",
    "reactions",
    *(f"reactions-{reaction}" for reaction in _REACTIONS),
    "interactions",
]

# The strings here have no rules of their own: `search_issues` judges them as it joins them.
_SEARCH_ISSUES = Tool(
    "search_issues_pull_requests",
    Access.READ,
    "Search issues and pull requests, and get summaries. Give a `query`, a repository or a person; "
    f"all that you give must match. {_GIVE_A_TYPE}",
    search_issues,
    (
        Field("query", String(_QUERY_LENGTH), "Words and GitHub qualifiers, such as `crash label:bug`."),
        Field(
            "repository",
            String(STRING | {"minLength": 3, "maxLength": 201} | _FULL_NAME),
            "Repository to search, as `owner/name`. Do not combine it with `owner` or `repo`.",
        ),
        Field("owner", String(LENGTH_1_100), "Owner of the repository to search; needs `repo`."),
        Field(
            "repo",
            String(LENGTH_1_100 | {"maxLength": 201}),
            "The repository's name beside `owner`, or `owner/name` without it.",
        ),
        Field("author", String(LENGTH_1_100), "Login of who opened it."),
        Field("assignee", String(LENGTH_1_100), "Login of who is assigned."),
        Field(
            "involves", String(LENGTH_1_100), "Login of an author, assignee, commenter or person mentioned."
        ),
        Field("state", Choice(OPEN_OR_CLOSED, code="invalid_state"), "Keep only this state."),
        Field(
            "type",
            Choice(STRING | {"enum": ["issue", "pr"]}, code="invalid_type"),
            "Keep only issues, or only pull requests. For both, search twice.",
        ),
        Field(
            "sort",
            Choice(STRING | {"enum": _ISSUE_SORTS}, code="invalid_sort"),
            "What to sort by. Omit for best match.",
        ),
        _ORDER,
        *PAGING,
    ),
    keywords={
        "if": {"required": ["owner"]},
        "then": {"required": ["repo"], "properties": {"repo": ONE_LINE | {"pattern": f"^{_PART}$"}}},
        "else": {"anyOf": [{"required": [name]} for name in _SUBJECTS], "properties": {"repo": _FULL_NAME}},
    },
)

TOOLS = (
    Tool(
        "search_repositories",
        Access.READ,
        "Search for repositories by name, topic, language or owner.",
        Rest("GET", "/search/repositories"),
        (
            Field(
                "query", _QUERY, "Words and GitHub qualifiers, such as `parser language:rust`.", required=True
            ),
            Field("sort", _SORT, "`stars`, `forks`, `help-wanted-issues` or `updated`. Omit for best match."),
            _ORDER,
            *PAGING,
        ),
    ),
    Tool(
        "search_code",
        Access.GUARDED_READ,
        "Search the files on default branches. Narrow the query with `repo:`, `org:` or `path:`.",
        Rest("GET", "/search/code"),
        (
            Field(
                "query",
                _QUERY,
                "Words and GitHub qualifiers, such as `retry repo:owner/name`.",
                required=True,
            ),
            Field("sort", _SORT, "`indexed` for the time of indexing. Omit for best match."),
            _ORDER,
            *PAGING,
        ),
    ),
    _SEARCH_ISSUES,
    replace(
        _SEARCH_ISSUES,
        name="search_issues",
        description="Search issues and pull requests. Give a `query`, a repository or a person. "
        f"{_GIVE_A_TYPE} Another name for `search_issues_pull_requests`.",
    ),
)
