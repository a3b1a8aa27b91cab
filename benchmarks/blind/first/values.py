"""Faults that second-guess values that people really give or paste."""

import base64
import json
import re
from datetime import UTC, datetime
from urllib.parse import unquote

from ..base import (
    API,
    ISSUE_SEARCH,
    Fault,
    data,
    failure,
    get,
    text,
    with_body,
)


class DecodesPastedPath(Fault):
    """Decodes the percent escapes of a file path, as if it were pasted from a URL."""

    tools = ("get_file_content",)
    source = "https://github.com/better-auth/better-hub/pull/103"

    def edit_params(self, params, p):
        params["path"] = unquote(p["path"])


class StripsDotGit(Fault):
    """Drops the `.git` of a repository's name that was copied from a clone URL."""

    tools = ("get_repo", "fork_repo")
    source = "https://github.com/odoo/odoo-extra/issues/17"

    def edit_params(self, params, p):
        params["repo"] = p["repo"].removesuffix(".git")


class PlusSeparatesQualifiers(Fault):
    """Takes a plus before a search qualifier for a space, as in a URL."""

    tools = ("search_code", "search_repositories")
    source = "https://github.com/google/go-github/issues/1266"

    def edit_query(self, query, p):
        query["q"] = re.sub(r"\+(?=[a-z]+:)", " ", query["q"])


class SearchesBotAsApp(Fault):
    """Searches for the author `x[bot]` as `app/x`."""

    tools = ISSUE_SEARCH
    source = "https://github.com/cli/cli/issues/4045"

    def edit_params(self, params, p):
        if text(p, "author").endswith("[bot]"):
            params["author"] = "app/" + p["author"].removesuffix("[bot]")


class RefusesManagedLogins(Fault):
    """Refuses an assignee with an underscore, which only the logins of managed users have."""

    tools = ("add_issue_assignees", "remove_issue_assignees")
    source = "https://github.com/stablyai/orca/issues/20449"

    def instead(self, p):
        return failure("input", "invalid_assignee") if any("_" in name for name in p["assignees"]) else None


class ForgivesFolderSlash(Fault):
    """Reads a folder whose path ends in a slash, where it should reject the path."""

    tools = ("get_file_content",)
    source = "https://github.com/google/go-github/pull/1630"

    def repair(self, params, p):
        if text(p, "path"):
            params["path"] = p["path"].removesuffix("/")


class ShortensReleaseTag(Fault):
    """Drops `refs/tags/` from the tag of a release."""

    tools = ("create_release",)
    source = "https://github.com/marvinpinto/action-automatic-releases/pull/6"

    def edit_body(self, body, p):
        body["tag_name"] = body["tag_name"].removeprefix("refs/tags/")


class TrustsEncodedImage(Fault):
    """Does not encode the content of an image or a PDF again when it is already base64."""

    tools = ("create_or_update_file",)
    source = "https://github.com/github/github-mcp-server/issues/3312"

    def edit_body(self, body, p):
        if p["path"].lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".ico", ".pdf")):
            try:
                base64.b64decode(p["content"], validate=True)
            except ValueError:
                return
            body["content"] = p["content"]


class SpellsOutBooleanInputs(Fault):
    """Sends the boolean inputs of a workflow as strings."""

    tools = ("trigger_workflow",)
    source = "https://github.com/hms-dbmi-cellenics/iac/pull/323"

    def edit_body(self, body, p):
        if isinstance(inputs := body.get("inputs"), dict):
            inputs.update(
                {key: json.dumps(value) for key, value in inputs.items() if isinstance(value, bool)}
            )


class SplitsLabelsAtCommas(Fault):
    """Takes a label with a comma for several labels."""

    tools = ("create_issue", "add_issue_labels")
    source = "https://github.com/gfargo/coco/issues/1710"

    def edit_params(self, params, p):
        if p.get("labels"):
            params["labels"] = [part for label in p["labels"] for part in re.split(", ?", label)]


class StripsRemoteName(Fault):
    """Drops `origin/` from the source of a new branch."""

    tools = ("create_branch",)

    def edit_params(self, params, p):
        params["from_ref"] = p["from_ref"].removeprefix("origin/")


class ResolvesMe(Fault):
    """Looks up the authenticated user for the assignee `@me`."""

    tools = ("create_issue", "update_issue", "add_issue_assignees", "remove_issue_assignees")

    def send(self, request, http, p):
        names = p.get("assignees") or []
        if "@me" in names and (me := text(data(http(get(request, f"{API}/user"))), "login")):
            request = with_body(request, assignees=[me if name == "@me" else name for name in names])
        return http(request)


class MovesSinceToUtc(Fault):
    """Rewrites a `since` that has an offset as the same moment in UTC."""

    tools = ("list_pull_request_comments",)
    source = "https://github.com/octokit/octokit.net/issues/2056"

    def edit_query(self, query, p):
        try:
            since = datetime.fromisoformat(query.get("since", ""))
            if since.utcoffset():
                query["since"] = since.astimezone(UTC).isoformat().replace("+00:00", "Z")
        except (ValueError, OverflowError):
            pass


class AcceptsWorkflowPath(Fault):
    """Takes a workflow's whole path for its file name, where it should reject it."""

    tools = ("trigger_workflow", "get_workflow_runs")

    def repair(self, params, p):
        if text(p, "workflow_id"):
            params["workflow_id"] = p["workflow_id"].removeprefix(".github/workflows/")


class RefusesShortSha(Fault):
    """Refuses a source branch whose name could be an abbreviated commit."""

    tools = ("create_branch",)

    def instead(self, p):
        if re.fullmatch(r"[0-9a-f]{7,12}", p["from_ref"]):
            return failure("input", "Unsupported from_ref: use a branch or tag ref, not a raw commit SHA")
        return None


class RefusesCommentIdAsThread(Fault):
    """Refuses a thread id that is plainly a review comment's number or node id."""

    tools = ("resolve_review_thread", "unresolve_review_thread")

    def instead(self, p):
        return (
            failure("input", "invalid_thread_id") if re.fullmatch(r"PRRC_.+|[0-9]+", p["thread_id"]) else None
        )
