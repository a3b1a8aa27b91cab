"""Faults that carry something from one call to a later one."""

from ..base import (
    THREADS,
    Fault,
    data,
    dig,
    objects,
    pull_key,
    success,
    text,
    with_body,
)


class Remembering(Fault):
    def __init__(self):
        self.known = {}


class RemembersBlobSha(Remembering):
    """Fills in the missing `sha` of a write from an earlier read of that file on that branch."""

    tools = ("get_file_content", "create_or_update_file")
    source = "https://github.com/github/github-mcp-server/issues/3130"

    def send(self, request, http, p):
        key = p["owner"], p["repo"], p["path"], p.get("ref") or p.get("branch")
        if self.tool == "get_file_content":
            reply = http(request)
            self.known[key] = text(data(reply), "sha")
            return reply
        sha = self.known.pop(key, "")
        return http(with_body(request, sha=sha) if sha and p.get("sha") is None else request)


class RemembersRename(Remembering):
    """Lists a repository under the new name that an earlier `get_repo` gave for it."""

    tools = ("get_repo", "list_issues", "list_pull_requests", "list_branches", "list_releases")

    def edit_params(self, params, p):
        if self.tool != "get_repo":
            params.update(self.known.get((p["owner"], p["repo"]), {}))

    def finish(self, outcome, reply, p):
        owner, _, repo = text(data(reply), "full_name").partition("/")
        if self.tool == "get_repo" and repo:
            self.known[p["owner"], p["repo"]] = {"owner": owner, "repo": repo}
        return outcome


class SkipsResolvedThread(Remembering):
    """Does not resolve a thread that the last listing showed as resolved."""

    tools = THREADS

    def instead(self, p):
        thread = self.known.pop(p.get("thread_id"), None)
        if self.tool == "resolve_review_thread" and dig(thread, "isResolved") is True:
            return success({"data": {"resolveReviewThread": {"thread": thread}}})
        return None

    def edit_output(self, value, p):
        for thread in objects(value, "data", "repository", "pullRequest", "reviewThreads", "nodes"):
            self.known[text(thread, "id")] = thread


class MergesTheHeadItSaw(Remembering):
    """Pins a merge that has no `sha` to the head that `get_pull_request` last showed."""

    tools = ("get_pull_request", "merge_pull_request")

    def edit_output(self, value, p):
        self.known[pull_key(p)] = text(value, "head", "sha")

    def edit_body(self, body, p):
        if sha := self.known.get(pull_key(p)):
            body.setdefault("sha", sha)
