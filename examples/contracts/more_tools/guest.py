"""A guest for contract.yaml. It is a fork of the reference guest, and never reads the contract file."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from reference_impl.guest import Guest, jsontext, rules
from reference_impl.guest.api import INVALID_JSON, MAX_MESSAGE_CHARACTERS, GraphQL, Rest
from reference_impl.guest.declaration import ID_PREFIX, Access, Tool
from reference_impl.guest.messages import Failure, Http, HttpFailure, HttpRequest, HttpResponse, Outcome
from reference_impl.guest.shapes import Args, Choice, Field, ListOf, Record, Shape, String, expect
from reference_impl.guest.tools import TOOLS, common
from reference_impl.guest.tools.common import PAGING, REPO, REPO_PATH

INVALID_RESPONSE = "github_api_invalid_response"

OwnFailure = Callable[[str, HttpResponse, Failure], Failure]


def sha_in(reply: str, place: str) -> str:
    sha = jsontext.find(jsontext.decode_reply(reply, INVALID_JSON), place)
    expect(isinstance(sha, str), INVALID_RESPONSE)
    return sha


def push_files(http: Http, args: Args) -> str:
    def send(method: str, path: str, **values: Any) -> str:
        repo = {"owner": args["owner"], "repo": args["repo"]}
        return Rest(method, f"{REPO_PATH}/git/{path}")(http, repo | values)

    ref = "heads/" + re.sub(r"\A(refs/)?heads/", "", args["branch"])
    files = [file | {"mode": "100644", "type": "blob"} for file in args["files"]]

    parent = sha_in(send("GET", "ref/{+ref}", ref=ref), "object.sha")
    expect(parent not in ("", ".", ".."), INVALID_RESPONSE)  # A URL parser would collapse these.
    base_tree = sha_in(send("GET", "commits/{parent}", parent=parent), "tree.sha")
    tree = sha_in(send("POST", "trees", base_tree=base_tree, tree=files), "sha")
    commit = sha_in(send("POST", "commits", message=args["message"], tree=tree, parents=[parent]), "sha")
    return send("PATCH", "refs/{+ref}", ref=ref, sha=commit, force=False)


def create_pages_site(http: Http, args: Args) -> str:
    source = {"branch": args.pop("branch")} | ({"path": args.pop("folder")} if "folder" in args else {})
    return Rest("POST", REPO_PATH + "/pages")(http, args | {"source": source})


def set_star(http: Http, args: Args) -> str:
    method = "PUT" if args.pop("operation") == "star" else "DELETE"
    return Rest(method, "/user/starred/{owner}/{repo}", bodiless=True)(http, args)


def list_reactions(http: Http, args: Args) -> str:
    numbers = {"issue": args.pop("issue_number", None), "comment": args.pop("comment_id", None)}
    subject = args.pop("subject")
    expect(numbers[subject] is not None)
    folder = "issues" if subject == "issue" else "issues/comments"
    return Rest("GET", f"{REPO_PATH}/{folder}/{numbers[subject]}/reactions")(http, args)


def get_tree(http: Http, args: Args) -> str:
    return Rest("GET", REPO_PATH + "/git/trees/{tree_sha}")(http, args | {"recursive": "1"})


def color(_name: str, value: str) -> None:
    expect(bool(re.fullmatch("[0-9a-fA-F]{6}", value)), "invalid_color")


class Number(Shape, frozen=True):
    def parse(self, value: Any) -> Any:
        expect(type(value) in (int, float))
        return value


def choice(*values: str) -> Choice:
    return Choice({"type": "string", "enum": list(values)})


FILE = Record(
    {},
    fields=(
        Field("path", String(common.LENGTH_1_MAX, (rules.text, rules.path)), "Its path.", required=True),
        Field("content", common.TEXT_0_MAX, "Its whole text.", required=True),
    ),
)
FILES = ListOf({"type": "array", "minItems": 1, "maxItems": 20}, item=FILE)
BRANCH = String(common.LENGTH_1_255, (rules.ref, rules.new_branch))
LABEL_NAME = String(common.LENGTH_1_100 | {"maxLength": 50}, (rules.text,))
COLOR = String(common.STRING | {"pattern": "^[0-9a-fA-F]{6}$"}, (color,))
AMOUNT = Number({"type": "number", "minimum": -1_000_000, "maximum": 1_000_000})

NEW_TOOLS = (
    Tool(
        "push_files",
        Access.DESTRUCTIVE,
        "Push several files to a branch in one commit.",
        push_files,
        (
            *REPO,
            Field("branch", BRANCH, "The branch to push to.", required=True),
            Field("message", common.TEXT_1_MAX, "The commit message.", required=True),
            Field("files", FILES, "The files to write.", required=True),
        ),
    ),
    Tool(
        "create_pages_site",
        Access.WRITE,
        "Publish a branch with GitHub Pages.",
        create_pages_site,
        (
            *REPO,
            Field("branch", common.REF_1_255, "The branch to publish.", required=True),
            Field("folder", choice("/", "/docs"), "The folder to publish."),
        ),
    ),
    Tool(
        "set_star",
        Access.DESTRUCTIVE,
        "Star a repository, or take the star away.",
        set_star,
        (*REPO, Field("operation", choice("star", "unstar"), "What to do.", required=True)),
    ),
    Tool(
        "list_reactions",
        Access.READ,
        "List the reactions to an issue or to a comment.",
        list_reactions,
        (
            *REPO,
            *PAGING,
            Field("subject", choice("issue", "comment"), "What people reacted to.", default="issue"),
            Field("issue_number", common.NUMBER, "It is needed for an issue."),
            Field("comment_id", common.ID, "It is needed for a comment."),
        ),
    ),
    Tool(
        "create_label",
        Access.WRITE,
        "Create a label.",
        Rest("POST", REPO_PATH + "/labels"),
        (
            *REPO,
            Field("name", LABEL_NAME, "The label's name.", required=True),
            Field("color", COLOR, "Six hexadecimal digits, without `#`."),
        ),
    ),
    Tool(
        "get_tree",
        Access.READ,
        "List every file of a commit.",
        get_tree,
        (*REPO, Field("tree_sha", common.REF_1_255, "A branch, a tag or a SHA.", required=True)),
    ),
    Tool(
        "set_project_number",
        Access.DESTRUCTIVE,
        "Set a number field of an item in a project.",
        GraphQL(
            "mutation($project_id: ID!, $item_id: ID!, $field_id: ID!, $value: Float!) {"
            " updateProjectV2ItemFieldValue(input: {projectId: $project_id, itemId: $item_id,"
            " fieldId: $field_id, value: {number: $value}}) { projectV2Item { id } } }"
        ),
        (
            Field("project_id", common.TEXT_1_100, "The project's node id.", required=True),
            Field("item_id", common.TEXT_1_100, "The item's node id.", required=True),
            Field("field_id", common.TEXT_1_100, "The field's node id.", required=True),
            Field("value", AMOUNT, "The new value.", required=True),
        ),
    ),
)


def message_of(reply: HttpResponse) -> str:
    try:
        message = jsontext.find(msgspec.json.decode(reply["body"]), "message")
    except jsontext.NOT_JSON:
        return ""
    return message if isinstance(message, str) else ""


def own_failure(tool: str, reply: HttpResponse, usual: Failure) -> Failure:
    """Applies the contract's `failures` to the failure that the reference makes of an error reply."""
    status, message = reply["status"], message_of(reply)
    headers = {name.lower(): value for name, value in reply["headers"].items()}
    if tool == "push_files" and status == 422 and "not a fast forward" in message:
        return usual | {"code": "branch_has_moved"}
    if tool == "get_tree" and status == 409:
        return usual | {"code": "repository_is_empty", "kind": "input"}
    if status == 403 and headers.get("x-ratelimit-remaining") == "0":
        return usual | {"code": "github_rate_limited"}
    if status == 403 and "secondary rate limit" in message:
        shown = message.strip(rules.WHITESPACE)[:MAX_MESSAGE_CHARACTERS]
        return usual | {"code": "github_secondary_rate_limit", "message": shown}
    return usual


class Fork(Guest):
    def __init__(self, new_tools: Iterable[Tool] = NEW_TOOLS, own_failure: OwnFailure = own_failure) -> None:
        super().__init__(TOOLS | {tool.name: tool for tool in new_tools})
        self._own_failure = own_failure

    def execute(self, params: str, context: str | None, http: Http) -> Outcome:
        answers: list[HttpResponse | HttpFailure] = []

        def remembering(request: HttpRequest) -> HttpResponse | HttpFailure:
            answers.append(http(request))
            return answers[-1]

        outcome = super().execute(params, context, remembering)
        if outcome["type"] == "failure" and context and answers and answers[-1]["type"] == "http_response":
            tool = msgspec.json.decode(context)["capability_id"].removeprefix(ID_PREFIX)
            return self._own_failure(tool, answers[-1], outcome)
        return outcome


guest = Fork()
