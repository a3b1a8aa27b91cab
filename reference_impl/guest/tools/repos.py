"""Repositories, their releases, and the token's account."""

from msgspec.structs import replace

from reference_impl.guest import rules
from reference_impl.guest.api import Either, Rest
from reference_impl.guest.declaration import Access, Tool
from reference_impl.guest.shapes import Choice, Field, String
from reference_impl.guest.tools.common import (
    FLAG,
    LENGTH_0_100,
    LENGTH_1_100,
    PAGING,
    REF_0_255,
    REF_1_255,
    REPO,
    REPO_PATH,
    STRING,
    TEXT_0_100,
    TEXT_0_MAX,
)

_ORG_RULE = rules.Segment("Invalid org name")
# In this tool alone, `owner` and `repo` must also pass the length limit for text.
_FORK_SOURCE = [
    replace(field, shape=replace(field.shape, rules=(*field.shape.rules, rules.text))) for field in REPO
]

TOOLS = (
    Tool(
        "get_authenticated_user",
        Access.READ,
        'Get the account that the token belongs to. Use its `login` wherever a request says "me" or "my".',
        Rest("GET", "/user"),
        (),
    ),
    Tool(
        "list_repos",
        Access.READ,
        "List the repositories that the token's account can reach. For others, use `search_repositories`.",
        Rest("GET", "/user/repos"),
        (
            Field(
                "type",
                Choice(STRING | {"enum": ["all", "owner", "public", "private", "member"]}),
                "Keep only repositories of this visibility, or with this relation to the account.",
            ),
            *PAGING,
        ),
    ),
    Tool(
        "get_repo",
        Access.READ,
        "Get a repository's details, such as its default branch, visibility and counts.",
        Rest("GET", REPO_PATH),
        REPO,
    ),
    Tool(
        "create_repo",
        Access.WRITE,
        "Create a repository for the token's account or an organization. It is public unless `private`.",
        Either("org", Rest("POST", "/orgs/{org}/repos"), Rest("POST", "/user/repos")),
        (
            Field(
                "name",
                String(LENGTH_1_100, (rules.Segment("Invalid repository name"), rules.text)),
                "Name of the new repository, without an owner.",
                required=True,
            ),
            Field("description", TEXT_0_MAX, "One line that says what the repository is for."),
            Field("private", FLAG, "Hide the repository from the public.", default=False),
            Field(
                "auto_init",
                FLAG,
                "Make a first commit with a README, so that a branch exists.",
                default=False,
            ),
            Field("gitignore_template", TEXT_0_100, "Name of a .gitignore template, such as `Python`."),
            Field("license_template", TEXT_0_100, "License keyword, such as `mit`."),
            Field(
                "org",
                String(LENGTH_0_100, (_ORG_RULE,)),
                "Organization to own it. Omit for the account itself.",
            ),
        ),
    ),
    Tool(
        "fork_repo",
        Access.WRITE,
        "Fork a repository. GitHub copies it in the background, so the fork's contents can lag the reply.",
        Rest("POST", REPO_PATH + "/forks"),
        (
            *_FORK_SOURCE,
            Field(
                "organization",
                String(LENGTH_0_100, (_ORG_RULE, rules.text)),
                "Organization to own the fork. Omit for the token's account.",
            ),
            Field(
                "name",
                String(LENGTH_0_100, (rules.Segment("Invalid fork name"), rules.text)),
                "Name of the fork. Omit to keep the original's.",
            ),
            Field("default_branch_only", FLAG, "Copy the default branch and no other."),
        ),
    ),
    Tool(
        "list_releases",
        Access.READ,
        "List a repository's releases. Tags without a release are not included.",
        Rest("GET", REPO_PATH + "/releases"),
        (*REPO, *PAGING),
    ),
    Tool(
        "create_release",
        Access.WRITE,
        "Create a release, and its tag if that does not exist. It is published unless `draft` is set.",
        Rest("POST", REPO_PATH + "/releases"),
        (
            *REPO,
            Field("tag_name", REF_1_255, "Tag to release, such as `v1.2.0`.", required=True),
            Field(
                "target_commitish", REF_0_255, "Branch or commit for a new tag. Omit for the default branch."
            ),
            Field("name", TEXT_0_MAX, "Title of the release."),
            Field("body", TEXT_0_MAX, "Release notes, in Markdown."),
            Field("draft", FLAG, "Save without publishing.", default=False),
            Field("prerelease", FLAG, "Mark as not ready for production.", default=False),
            Field("generate_release_notes", FLAG, "Have GitHub write notes from the changes.", default=False),
        ),
    ),
)
