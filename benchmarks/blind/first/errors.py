"""Faults that recover from an error, or explain it better."""

from ..base import (
    THREADS,
    Fault,
    data,
    failure,
    objects,
    parse,
    says,
    success,
    text,
    with_body,
)


class RetriesMovedBase(Fault):
    """Tries a merge again when the base branch moved under it."""

    tools = ("merge_pull_request",)
    source = "https://github.com/dailymotion-oss/octopilot/pull/36"

    def send(self, request, http, p):
        reply = http(request)
        return http(request) if says(reply, 405, "Base branch was modified") else reply


class ForgivesAbsentLabel(Fault):
    """Succeeds in removing a label that the issue does not have."""

    tools = ("remove_issue_label",)
    source = "https://github.com/probot/stale/issues/52"

    def finish(self, outcome, reply, p):
        return success([]) if says(reply, 404, "Label does not exist") else outcome


class RetriesGraphqlHiccup(Fault):
    """Repeats a GraphQL request whose error says that something went wrong."""

    tools = THREADS
    source = "https://github.com/octokit/plugin-retry.js/pull/396"

    def send(self, request, http, p):
        reply = http(request)
        errors = objects(data(reply), "errors")
        again = any(text(error, "message").startswith("Something went wrong") for error in errors)
        return http(request) if again else reply


class FallsBackFromDraft(Fault):
    """Opens an ordinary pull request where the repository has no drafts."""

    tools = ("create_pull_request",)
    source = "https://github.com/getsentry/seer/pull/1493"

    def send(self, request, http, p):
        reply = http(request)
        if p.get("draft") and says(reply, 422, "Draft pull requests are not supported"):
            return http(with_body(request, draft=False))
        return reply


class CommentsOnOwnPull(Fault):
    """Posts a review as a comment when GitHub refuses a verdict on one's own pull request."""

    tools = ("create_pr_review",)
    source = "https://github.com/Blazity/ai-workflow/pull/180"

    def send(self, request, http, p):
        reply = http(request)
        return (
            http(with_body(request, event="COMMENT")) if says(reply, 422, "your own pull request") else reply
        )


class WantsErrorObjects(Fault):
    """Misses a failed validation of a review when its `errors` are strings, not objects."""

    tools = ("create_pr_review", "reply_pull_request_comment")
    source = "https://github.com/google/go-github/pull/1364"

    def finish(self, outcome, reply, p):
        invalid = outcome.get("code") == "github_api_error_status_422_validation"
        if invalid and not objects(parse(reply["body"]), "errors"):
            return failure("operation-failed", "github_api_error_status_422")
        return outcome


class GraphqlRateLimitIs429(Fault):
    """Reports GraphQL's rate limit error as the status 429."""

    tools = THREADS
    source = "https://github.com/yanyongyu/githubkit/issues/271"

    def finish(self, outcome, reply, p):
        if any(text(error, "type").startswith("RATE_LIMIT") for error in objects(data(reply), "errors")):
            return failure("client", "github_api_error_status_429")
        return outcome


class EmptyRepoHasNoFiles(Fault):
    """Gives an empty listing in place of the error for a repository with no commits."""

    tools = ("get_file_content",)
    source = "https://github.com/GSA/codeinventory-github/issues/1"

    def finish(self, outcome, reply, p):
        return success([]) if says(reply, 404, "repository is empty") else outcome
