"""Faults that improve on replies that GitHub really sends."""

import posixpath
from urllib.parse import quote

from ..base import (
    ISSUE_SEARCH,
    Fault,
    answer,
    data,
    dig,
    edited,
    failure,
    get,
    objects,
    repo_url,
    text,
)


def listed(value):
    return objects(value) or objects(value, "items")


class NamesTheGhost(Fault):
    """Gives the login `ghost` to the null author of a compacted item."""

    tools = ("list_pull_requests", *ISSUE_SEARCH)
    source = "https://github.com/iFixit/pulldasher/pull/61"

    def edit_output(self, value, p):
        for item in listed(value):
            if "user" in item and item["user"] is None:
                item["user"] = {"login": "ghost"}


class NoStatusesIsSuccess(Fault):
    """Reports a commit that is pending with no statuses as a success."""

    tools = ("get_combined_status",)
    source = "https://github.com/gr2m/merge-schedule-action/pull/89"

    def edit_output(self, value, p):
        if dig(value, "state") == "pending" and value.get("statuses") == []:
            value["state"] = "success"


class PollsMergeable(Fault):
    """Asks again for an open pull request whose `mergeable` is still null."""

    tools = ("get_pull_request",)
    source = "https://github.com/pascalgn/automerge-action/issues/70"

    def send(self, request, http, p):
        reply = http(request)
        pull = data(reply)
        if dig(pull, "state") == "open" and pull.get("mergeable", False) is None:
            return http(request)
        return reply


class FetchesLargeFileAsBlob(Fault):
    """Fetches the blob of a file that comes with the encoding `none`."""

    tools = ("get_file_content",)
    source = "https://github.com/XAMPPRocky/octocrab/pull/245"

    def send(self, request, http, p):
        reply = http(request)
        file = data(reply)
        if dig(file, "encoding") == "none" and text(file, "sha").isalnum():
            blob = data(http(get(request, f"{repo_url(p)}/git/blobs/{file['sha']}")))
            if text(blob, "content"):
                return answer({**file, "encoding": "base64", "content": blob["content"]})
        return reply


class FollowsSymlink(Fault):
    """Reads the target of a symbolic link that stays within the repository."""

    tools = ("get_file_content",)
    source = "https://github.com/hub4j/github-api/issues/875"

    def send(self, request, http, p):
        reply = http(request)
        link = data(reply)
        if dig(link, "type") != "symlink" or not text(link, "target"):
            return reply
        path = posixpath.normpath(posixpath.join(posixpath.dirname(p["path"]), link["target"]))
        if path.split("/")[0] in ("", ".", ".."):
            return reply
        _, mark, query = request["url"].partition("?")
        return http(get(request, f"{repo_url(p)}/contents/{quote(path, errors='replace')}{mark}{query}"))


class PeelsAnnotatedTag(Fault):
    """Looks up the commit behind an annotated tag before it creates the branch."""

    tools = ("create_branch",)
    source = "https://github.com/getsentry/probot-release/pull/12"

    def send(self, request, http, p):
        reply = http(request)
        target = dig(data(reply), "object")
        if request["method"] == "GET" and dig(target, "type") == "tag" and text(target, "sha").isalnum():
            return http(get(request, f"{repo_url(p)}/git/tags/{target['sha']}"))
        return reply


class ReportsIgnoredAssignee(Fault):
    """Fails when the issue comes back without someone who was to be assigned."""

    tools = ("add_issue_assignees",)
    source = "https://github.com/pozil/auto-assign-issue/issues/148"

    def finish(self, outcome, reply, p):
        issue = data(reply)
        if isinstance(dig(issue, "assignees"), list):
            assigned = {text(user, "login").lower() for user in objects(issue, "assignees")}
            if any(login.lower() not in assigned for login in p["assignees"]):
                return failure("input", "invalid_assignee")
        return outcome


class CapsTotalCount(Fault):
    """Lowers the total of an issue search to the 1,000 results that can be reached."""

    tools = ISSUE_SEARCH
    source = "https://github.com/PyGithub/PyGithub/issues/1309"

    def edit_output(self, value, p):
        if isinstance(dig(value, "total_count"), int) and value["total_count"] > 1000:
            value["total_count"] = 1000


class RepeatsIncompleteSearch(Fault):
    """Repeats a search of code or repositories that GitHub marks as incomplete."""

    tools = ("search_code", "search_repositories")

    def send(self, request, http, p):
        reply = http(request)
        return http(request) if dig(data(reply), "incomplete_results") is True else reply


class HidesExpiredArtifacts(Fault):
    """Leaves out the artifacts that can no longer be downloaded."""

    tools = ("get_workflow_run_artifacts",)

    def edit_output(self, value, p):
        if objects(value, "artifacts"):
            value["artifacts"] = [item for item in value["artifacts"] if dig(item, "expired") is not True]


class HidesPendingReviews(Fault):
    """Leaves out the reviews that have not been submitted."""

    tools = ("get_pull_request_reviews",)

    def edit_output(self, value, p):
        if isinstance(value, list):
            value[:] = [review for review in value if dig(review, "state") != "PENDING"]


class CallsMergedMerged(Fault):
    """Gives the state `merged` to a closed search hit whose pull request was merged."""

    tools = ISSUE_SEARCH

    def edit_output(self, value, p):
        for item in listed(value):
            if item.get("state") == "closed" and text(item, "pull_request", "merged_at"):
                item["state"] = "merged"


class RetypesSubmodules(Fault):
    """Corrects the type of a submodule, which a folder's listing gives as a file with no download."""

    tools = ("get_file_content",)
    source = "https://github.com/mdiep/Tentacle/pull/51"

    def edit_output(self, value, p):
        for entry in objects(value):
            if entry.get("type") == "file" and entry.get("download_url", "") is None:
                entry["type"] = "submodule"


class SpellsBotsAsApps(Fault):
    """Spells a compacted item's author `x[bot]` as `app/x`."""

    tools = ("list_pull_requests", *ISSUE_SEARCH)
    source = "https://github.com/cli/cli/pull/5049"

    def edit_output(self, value, p):
        for item in listed(value):
            if (login := text(item, "user", "login")).endswith("[bot]"):
                item["user"]["login"] = "app/" + login.removesuffix("[bot]")


class QualifiesForkHeads(Fault):
    """Lists the head of a pull request from a fork as `owner:branch`."""

    tools = ("list_pull_requests",)

    def send(self, request, http, p):
        reply = http(request)
        pulls = data(reply)
        return answer(pulls) if edited(pulls, self.qualify, p) else reply

    def qualify(self, pulls, p):
        for pull in objects(pulls):
            head, base = (text(pull, end, "label").rpartition(":")[0] for end in ("head", "base"))
            if head and base and head != base:
                pull["head"]["ref"] = pull["head"]["label"]
