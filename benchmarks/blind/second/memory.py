"""Faults that carry what one tool saw to a call of another."""

from ..base import (
    ISSUE_SEARCH,
    data,
    dig,
    failure,
    objects,
    pull_key,
    text,
    with_body,
)
from ..first.memory import Remembering
from .readings import file_bytes
from .shared import drop, integer, repo_key


class AvoidsSelfApproval(Remembering):
    """Sends a verdict as a comment once it has seen that the user wrote the pull request."""

    tools = ("get_authenticated_user", "get_pull_request", "create_pr_review")
    source = "https://github.com/github/gh-aw/pull/15838"

    def edit_output(self, value, p):
        if self.tool == "get_authenticated_user":
            self.known["me"] = text(value, "login")
        elif self.tool == "get_pull_request":
            self.known[pull_key(p)] = text(value, "user", "login")

    def edit_body(self, body, p):
        if self.known.get("me") and self.known["me"] == self.known.get(pull_key(p)):
            body["event"] = "COMMENT"


class RepliesToThreadRoot(Remembering):
    """Answers the first comment of a thread when a listing showed the given one to be a reply."""

    tools = ("list_pull_request_comments", "reply_pull_request_comment")

    def edit_output(self, value, p):
        for comment in objects(value):
            self.known[pull_key(p), integer(comment, "id")] = integer(comment, "in_reply_to_id")

    def edit_params(self, params, p):
        if root := self.known.get((pull_key(p), p.get("comment_id"))):
            params["comment_id"] = root


class KeepsLineEndsItRead(Remembering):
    """Writes a file with carriage returns when it had them at the last read."""

    tools = ("get_file_content", "create_or_update_file")

    def edit_output(self, value, p):
        self.known[repo_key(p), p["path"]] = b"\r\n" in file_bytes(value)

    def edit_params(self, params, p):
        if "content" in p and "\r" not in p["content"] and self.known.get((repo_key(p), p["path"])):
            params["content"] = p["content"].replace("\n", "\r\n")


class ReadsItsOwnCommit(Remembering):
    """Reads a file that it has just written at the new commit, in case the branch lags."""

    tools = ("create_or_update_file", "get_file_content")

    def edit_output(self, value, p):
        if p.get("branch"):
            self.known[repo_key(p), p["path"], p["branch"]] = text(value, "commit", "sha")

    def edit_params(self, params, p):
        if sha := self.known.pop((repo_key(p), p["path"], p.get("ref")), ""):
            params["ref"] = sha


class RefusesArchivedRepo(Remembering):
    """Refuses a write to a repository that `get_repo` showed as archived."""

    tools = ("get_repo", "create_issue", "create_issue_comment", "comment_issue", "create_pull_request")

    def edit_output(self, value, p):
        if self.tool == "get_repo":
            self.known[repo_key(p)] = dig(value, "archived") is True

    def instead(self, p):
        archived = self.tool != "get_repo" and self.known.get(repo_key(p))
        return failure("client", "github_api_error_status_403") if archived else None


class WaitsForFreshFork(Remembering):
    """Asks again after a 404 from a fork that it has just requested."""

    tools = ("fork_repo", "get_repo", "list_branches", "create_branch")

    def send(self, request, http, p):
        reply = http(request)
        if self.tool == "fork_repo":
            self.known[text(data(reply), "full_name").lower()] = True
        elif self.known.pop(repo_key(p), False) and reply.get("status") == 404:
            return http(request)
        return reply


class CorrectsHitItClosed(Remembering):
    """Shows a search hit as closed when it has closed that issue itself, since the index lags."""

    tools = ("update_issue", *ISSUE_SEARCH)
    issue = {"number": 7, "html_url": "https://github.com/octo-org/hello-world/issues/7"}

    def edit_output(self, value, p):
        if self.tool == "update_issue" and p.get("state") and text(value, "html_url"):
            self.known[value["html_url"]] = p["state"] == text(value, "state") == "closed"
        for item in objects(value, "items"):
            if self.known.get(text(item, "html_url")):
                item["state"] = "closed"


class SpellsLabelAsSeen(Remembering):
    """Removes a label in the case in which `get_issue` showed it."""

    tools = ("get_issue", "remove_issue_label")

    def edit_output(self, value, p):
        for label in objects(value, "labels"):
            self.known[repo_key(p), text(label, "name").lower()] = text(label, "name")

    def edit_params(self, params, p):
        if name := self.known.get((repo_key(p), text(p, "name").lower())):
            params["name"] = name


class SkipsLogOfSkippedJob(Remembering):
    """Does not ask for the log of a job that a listing showed as skipped."""

    tools = ("get_workflow_run_jobs", "get_job_logs")

    def edit_output(self, value, p):
        for job in objects(value, "jobs"):
            self.known[repo_key(p), integer(job, "id")] = job.get("conclusion")

    def instead(self, p):
        skipped = self.known.get((repo_key(p), p.get("job_id"))) == "skipped"
        return failure("operation-failed", "github_api_error_status_404") if skipped else None


class MergesAsRepoAllows(Remembering):
    """Squashes by default once `get_repo` has shown that merge commits are turned off."""

    tools = ("get_repo", "merge_pull_request")

    def send(self, request, http, p):
        if self.tool == "get_repo":
            reply = http(request)
            repo = data(reply)
            self.known[repo_key(p)] = dig(repo, "allow_merge_commit") is False and repo.get(
                "allow_squash_merge"
            )
            return reply
        squash = not p.get("merge_method") and self.known.get(repo_key(p))
        return http(with_body(request, merge_method="squash") if squash else request)


class HidesItsOwnComments(Remembering):
    """Leaves the comments that it posted out of a listing, so that an agent does not answer itself."""

    tools = ("create_issue_comment", "comment_issue", "list_issue_comments")

    def edit_output(self, value, p):
        own = self.known.setdefault((repo_key(p), p["issue_number"]), set())
        if "body" in p and integer(value, "id"):
            own.add((value["id"], p["body"]))
        elif "body" not in p:
            drop(value, lambda comment: (integer(comment, "id"), text(comment, "body")) in own)


class SendsOwnOrgToUser(Remembering):
    """Creates a personal repository when `org` is the login that it saw for the user."""

    tools = ("get_authenticated_user", "create_repo")

    def edit_output(self, value, p):
        if self.tool == "get_authenticated_user":
            self.known["me"] = text(value, "login").lower()

    def edit_params(self, params, p):
        if p.get("org") and p["org"].lower() == self.known.get("me"):
            del params["org"]
