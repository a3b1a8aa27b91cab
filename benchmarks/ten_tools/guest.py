"""The reference guest with the ten tools of contract.yaml."""

from reference_impl.guest import Guest
from reference_impl.guest.api import GraphQL, Rest
from reference_impl.guest.declaration import Access, Tool
from reference_impl.guest.shapes import Field
from reference_impl.guest.tools import TOOLS
from reference_impl.guest.tools.common import FLAG, ID, PAGING, REF_1_255, REPO, REPO_PATH, TEXT_1_100

_DISCUSSIONS = """query($owner: String!, $repo: String!) { repository(owner: $owner, name: $repo) {
discussions(first: 30) { nodes { number title } pageInfo { hasNextPage endCursor } } } }"""


def _read(name: str, path: str, *fields: Field) -> Tool:
    return Tool(name, Access.READ, name, Rest("GET", REPO_PATH + path), (*REPO, *fields))


_NEW_TOOLS = (
    _read("list_tags", "/tags", *PAGING),
    _read("list_labels", "/labels", *PAGING),
    _read("list_workflows", "/actions/workflows", *PAGING),
    _read("get_latest_release", "/releases/latest"),
    _read(
        "list_commits",
        "/commits",
        *PAGING,
        Field("sha", REF_1_255, "A ref."),
        Field("author", TEXT_1_100, "A login."),
    ),
    _read("get_commit", "/commits/{ref}", Field("ref", REF_1_255, "A ref.", required=True)),
    Tool(
        "list_notifications",
        Access.READ,
        "List notifications.",
        Rest("GET", "/notifications"),
        (*PAGING, Field("all", FLAG, "Also those that were read.")),
    ),
    Tool(
        "create_label",
        Access.WRITE,
        "Create a label.",
        Rest("POST", REPO_PATH + "/labels"),
        (
            *REPO,
            Field("name", TEXT_1_100, "Its name.", required=True),
            Field("color", TEXT_1_100, "Its color."),
        ),
    ),
    Tool(
        "cancel_workflow_run",
        Access.WRITE,
        "Cancel a run.",
        Rest("POST", REPO_PATH + "/actions/runs/{run_id}/cancel", bodiless=True),
        (*REPO, Field("run_id", ID, "The run's id.", required=True)),
    ),
    Tool("list_discussions", Access.READ, "List discussions.", GraphQL(_DISCUSSIONS), REPO),
)

guest = Guest(TOOLS | {tool.name: tool for tool in _NEW_TOOLS})
