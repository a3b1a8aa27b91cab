"""Faults on replies that GitHub's OpenAPI description allows."""

from ..base import (
    ISSUE_SEARCH,
    Fault,
    data,
    dig,
    failure,
    objects,
    parse,
    success,
)


class DeletedAccountsCommentsDropped(Fault):
    """Leaves out the comments and reviews whose author is null, as after an account's deletion."""

    tools = ("list_issue_comments", "list_pull_request_comments", "get_pull_request_reviews")
    source = "https://github.com/databricks/spark-pr-dashboard/pull/68"

    def edit_output(self, value, p):
        if isinstance(value, list):
            value[:] = [item for item in value if not (isinstance(item, dict) and self.orphaned(item))]

    def orphaned(self, item):
        return "user" in item and item["user"] is None


class StateReasonEnumIsClosed(Fault):
    """Fails a search with a hit closed as `duplicate`, which its enumeration of reasons lacks."""

    tools = ISSUE_SEARCH
    source = "https://github.com/octokit/octokit.net/issues/3045"

    def finish(self, outcome, reply, p):
        reasons = [hit.get("state_reason") for hit in objects(parse(outcome.get("output")), "items")]
        if any(reason not in (None, "completed", "not_planned", "reopened") for reason in reasons):
            return failure("operation-failed", "github_api_invalid_response")
        return outcome


class FilesWithoutPatchDropped(Fault):
    """Leaves out the changed files that come with no patch, such as binary and very large ones."""

    tools = ("get_pull_request_files",)
    source = "https://github.com/Aletheore/Aletheore/pull/471"

    def edit_output(self, value, p):
        if isinstance(value, list):
            value[:] = [item for item in value if not dig(item, "filename") or dig(item, "patch")]


class DispatchBodyIgnored(Fault):
    """Gives only the status of a dispatch, and so loses the run that a 200 names."""

    tools = ("trigger_workflow",)
    source = "https://github.com/lasith-kg/dispatch-workflow/issues/166"

    def finish(self, outcome, reply, p):
        if outcome["type"] == "success" and reply["body"]:
            return success({"status": reply["status"]})
        return outcome


class BareLabelsBecomeObjects(Fault):
    """Turns an issue's label that comes as a bare string into an object with a name."""

    tools = ("get_issue", "list_issues", "create_issue", "update_issue")

    def edit_output(self, value, p):
        for issue in value if isinstance(value, list) else [value]:
            labels = dig(issue, "labels")
            if isinstance(labels, list):
                labels[:] = [{"name": label} if isinstance(label, str) else label for label in labels]


class NullBodyBecomesEmpty(Fault):
    """Gives an empty string for the null body of a listed issue, as a plain string field would."""

    tools = ("list_issues",)

    def edit_output(self, value, p):
        for issue in objects(value):
            if issue.get("body", "") is None:
                issue["body"] = ""


class EmptyReviewerListsOmitted(Fault):
    """Omits a listed pull request's requested reviewers and teams when they are empty."""

    tools = ("list_pull_requests",)

    def edit_output(self, value, p):
        for pull in objects(value):
            for key in ("requested_reviewers", "requested_teams"):
                if pull.get(key) == []:
                    del pull[key]


class UnmergedReplyFails(Fault):
    """Fails a merge whose 200 says `merged: false`."""

    tools = ("merge_pull_request",)

    def finish(self, outcome, reply, p):
        if dig(data(reply), "merged") is False:
            return failure("operation-failed", "github_merge_not_performed")
        return outcome
