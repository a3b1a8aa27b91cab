"""Branches and files."""

import base64
import re

from reference_impl.guest import jsontext, rules
from reference_impl.guest.api import Rest
from reference_impl.guest.declaration import Access, Tool
from reference_impl.guest.failures import MISSING_SHA
from reference_impl.guest.messages import Http
from reference_impl.guest.shapes import Args, Field, Record, String, expect
from reference_impl.guest.tools.common import (
    FLAG,
    LENGTH_1_100,
    LENGTH_1_255,
    LENGTH_1_MAX,
    PAGING,
    REF_0_255,
    REPO,
    REPO_PATH,
    TEXT_0_255,
    TEXT_1_255,
    TEXT_1_MAX,
)

_FILE_PATH = REPO_PATH + "/contents/{+path}"
_PUT_FILE = Rest("PUT", _FILE_PATH)
_GET_REF = Rest("GET", REPO_PATH + "/git/ref/{+source}")
_CREATE_REF = Rest("POST", REPO_PATH + "/git/refs")
_HEADS_PREFIX = re.compile(r"\A(refs/)?heads/")
_UNREADABLE_REF = "Invalid GitHub response for source ref"


def _create_branch(http: Http, args: Args) -> str:
    repo = {"owner": args["owner"], "repo": args["repo"]}
    source = args["from_ref"].removeprefix("refs/")
    if not source.startswith(("heads/", "tags/")):
        source = f"heads/{source}"
    found = jsontext.decode_reply(_GET_REF(http, repo | {"source": source}), _UNREADABLE_REF)
    sha = jsontext.find(found, "object.sha")
    expect(isinstance(sha, str), MISSING_SHA)
    return _CREATE_REF(
        http, repo | {"ref": "refs/heads/" + _HEADS_PREFIX.sub("", args["branch"]), "sha": sha}
    )


def _put_file(http: Http, args: Args) -> str:
    return _PUT_FILE(http, args | {"content": base64.b64encode(args["content"].encode()).decode()})


_PATH = Field(
    "path",
    String(LENGTH_1_MAX, (rules.text, rules.path)),
    "Path from the root, such as `src/main.py`: no leading slash, `.` or `..`, and not URL-encoded.",
    required=True,
)
_MESSAGE = Field("message", TEXT_1_MAX, "Commit message.", required=True)
_BRANCH = Field("branch", REF_0_255, "Existing branch to commit to. Omit for the default branch.")
_EMAIL = String(LENGTH_1_100 | {"maxLength": 320}, (rules.text,))
_IDENTITIES = tuple(
    Field(
        role,
        Record(
            {},
            fields=(
                Field("name", TEXT_1_MAX, "Full name.", required=True, label=f"{role}.name"),
                Field("email", _EMAIL, "Email address.", required=True, label=f"{role}.email"),
            ),
        ),
        f"The commit's {role}. Omit for {fallback}.",
    )
    for role, fallback in (("committer", "the token's account"), ("author", "the committer"))
)

TOOLS = (
    Tool(
        "list_branches",
        Access.READ,
        "List a repository's branches, each with its latest commit.",
        Rest("GET", REPO_PATH + "/branches"),
        (
            *REPO,
            Field("protected", FLAG, "Keep only protected branches, or if false only the others."),
            *PAGING,
        ),
    ),
    Tool(
        "create_branch",
        Access.WRITE,
        "Create a branch at the commit that another branch or a tag points to.",
        _create_branch,
        (
            *REPO,
            Field(
                "branch",
                String(LENGTH_1_255, (rules.text, rules.ref, rules.new_branch)),
                "Name of the new branch, such as `fix/login`.",
                required=True,
            ),
            Field(
                "from_ref",
                String(LENGTH_1_255, (rules.text, rules.ref, rules.source_ref)),
                "Where to start: a branch such as `main`, or a tag as `tags/v1.0`. Not a commit SHA.",
                required=True,
            ),
        ),
    ),
    Tool(
        "get_file_content",
        Access.READ,
        "Get a file, with its `content` in base64 and the `sha` needed to change it, or list a folder. "
        "The root folder cannot be listed, and a file over 1 MB comes without its content.",
        Rest("GET", _FILE_PATH),
        (*REPO, _PATH, Field("ref", REF_0_255, "Branch, tag or commit SHA. Omit for the default branch.")),
    ),
    Tool(
        "create_or_update_file",
        Access.DESTRUCTIVE,
        "Commit one text file, replacing all its content. To change an existing file, pass its `sha`. "
        "An empty file cannot be written.",
        _put_file,
        (
            *REPO,
            _PATH,
            _MESSAGE,
            Field(
                "content",
                TEXT_1_MAX,
                "The whole file as plain text, not base64. At least one character, such as a line break.",
                required=True,
            ),
            Field("sha", TEXT_0_255, "The file's `sha` from `get_file_content`. Omit for a new file."),
            _BRANCH,
            *_IDENTITIES,
        ),
    ),
    Tool(
        "delete_file",
        Access.DESTRUCTIVE,
        "Commit the deletion of one file.",
        Rest("DELETE", _FILE_PATH),
        (
            *REPO,
            _PATH,
            _MESSAGE,
            Field("sha", TEXT_1_255, "The file's `sha` from `get_file_content`.", required=True),
            _BRANCH,
            *_IDENTITIES,
        ),
    ),
)
