"""Faults on values that people give or paste, and on pairs of params."""

import re

from ..base import (
    Fault,
    failure,
    text,
)


class AssigneeLosesAtSign(Fault):
    """Drops the `@` from an assignee that is written as a mention."""

    tools = ("create_issue", "update_issue", "add_issue_assignees", "remove_issue_assignees")

    def edit_params(self, params, p):
        if params.get("assignees"):
            params["assignees"] = [login.removeprefix("@") for login in params["assignees"]]


class RunFilterLosesRefsHeads(Fault):
    """Shortens a `branch` filter of runs that is a full ref, as `GITHUB_REF` gives it."""

    tools = ("get_workflow_runs",)

    def edit_query(self, query, p):
        if "branch" in query:
            query["branch"] = query["branch"].removeprefix("refs/heads/")


class ShortReviewCommitRefused(Fault):
    """Refuses a review's `commit_id` that is abbreviated, as `git log --oneline` prints it."""

    tools = ("create_pr_review",)

    def instead(self, p):
        if re.fullmatch(r"[0-9a-f]{4,39}", text(p, "commit_id")):
            return failure("input", "invalid_parameters")
        return None


class RepositoryNameLowerCased(Fault):
    """Puts the owner and the repository in lower case, since GitHub ignores their case."""

    tools = ("get_repo", "list_issues", "list_pull_requests", "list_branches", "list_releases", "fork_repo")
    source = "https://github.com/Shopify/shipit-engine/pull/40"

    def edit_params(self, params, p):
        params.update(owner=p["owner"].lower(), repo=p["repo"].lower())


class SpdxLicenceLowerCased(Fault):
    """Turns a licence's SPDX id, such as `Apache-2.0`, into GitHub's lower-case keyword."""

    tools = ("create_repo",)

    def edit_body(self, body, p):
        if "license_template" in body:
            body["license_template"] = body["license_template"].lower()


class OpenDateRangeRewritten(Fault):
    """Rewrites a `created` range with an open end, such as `2026-01-01..*`, as a comparison."""

    tools = ("get_workflow_runs",)

    def edit_query(self, query, p):
        start, dots, end = query.get("created", "").partition("..")
        if dots and "*" in (start, end):
            query["created"] = f">={start}" if end == "*" else f"<={end}"


class DirectionBringsSort(Fault):
    """Adds `sort=created` to a `direction` of review comments, which GitHub ignores without a sort."""

    tools = ("list_pull_request_comments",)

    def edit_query(self, query, p):
        if "direction" in query:
            query.setdefault("sort", "created")


class IssueDisplacesTitle(Fault):
    """Leaves out the title of a pull request that is made from an issue, which has its own."""

    tools = ("create_pull_request",)

    def edit_body(self, body, p):
        if "issue" in body:
            body.pop("title", None)
