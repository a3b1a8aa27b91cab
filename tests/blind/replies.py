"""Faults that improve on replies that GitHub really sends."""

import posixpath
from urllib.parse import quote

from .base import (
    ISSUE,
    ISSUE_SEARCH,
    NO_HITS,
    OK,
    OTHER_SHA,
    PULL,
    SHA,
    Fault,
    R,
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
    witness = [("list_pull_requests", R, [answer([{"number": 7, "user": None}])])]

    def edit_output(self, value, p):
        for item in listed(value):
            if "user" in item and item["user"] is None:
                item["user"] = {"login": "ghost"}


class NoStatusesIsSuccess(Fault):
    """Reports a commit that is pending with no statuses as a success."""

    tools = ("get_combined_status",)
    source = "https://github.com/gr2m/merge-schedule-action/pull/89"
    witness = [
        (
            "get_combined_status",
            {**R, "ref": "main"},
            [answer({"state": "pending", "statuses": [], "total_count": 0})],
        )
    ]

    def edit_output(self, value, p):
        if dig(value, "state") == "pending" and value.get("statuses") == []:
            value["state"] = "success"


class PollsMergeable(Fault):
    """Asks again for an open pull request whose `mergeable` is still null."""

    tools = ("get_pull_request",)
    source = "https://github.com/pascalgn/automerge-action/issues/70"
    witness = [
        (
            "get_pull_request",
            PULL,
            [answer({"state": "open", "mergeable": None}), answer({"state": "open", "mergeable": True})],
        )
    ]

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
    witness = [
        (
            "get_file_content",
            {**R, "path": "data.csv"},
            [
                answer({"type": "file", "size": 2000000, "encoding": "none", "content": "", "sha": SHA}),
                answer({"encoding": "base64", "content": "YQ=="}),
            ],
        )
    ]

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
    witness = [
        (
            "get_file_content",
            {**R, "path": "docs/latest"},
            [answer({"type": "symlink", "target": "v2"}), answer([])],
        )
    ]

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
    witness = [
        (
            "create_branch",
            {**R, "branch": "hotfix", "from_ref": "tags/v1.0"},
            [
                answer({"object": {"type": "tag", "sha": SHA}}),
                answer({"object": {"type": "commit", "sha": OTHER_SHA}}),
                OK,
            ],
        )
    ]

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
    witness = [
        (
            "add_issue_assignees",
            {**ISSUE, "assignees": ["octocat"]},
            [answer({"number": 7, "assignees": []}, 201)],
        )
    ]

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
    witness = [
        (
            "search_issues",
            {"query": "crash", "limit": 1},
            [answer({"total_count": 3041, "incomplete_results": False, "items": [{"number": 7}]})],
        )
    ]

    def edit_output(self, value, p):
        if isinstance(dig(value, "total_count"), int) and value["total_count"] > 1000:
            value["total_count"] = 1000


class RepeatsIncompleteSearch(Fault):
    """Repeats a search of code or repositories that GitHub marks as incomplete."""

    tools = ("search_code", "search_repositories")
    witness = [
        (
            "search_code",
            {"query": "parse"},
            [answer({"total_count": 0, "incomplete_results": True, "items": []}), NO_HITS],
        )
    ]

    def send(self, request, http, p):
        reply = http(request)
        return http(request) if dig(data(reply), "incomplete_results") is True else reply


class HidesExpiredArtifacts(Fault):
    """Leaves out the artifacts that can no longer be downloaded."""

    tools = ("get_workflow_run_artifacts",)
    witness = [
        (
            "get_workflow_run_artifacts",
            {**R, "run_id": 5},
            [answer({"total_count": 1, "artifacts": [{"name": "dist", "expired": True}]})],
        )
    ]

    def edit_output(self, value, p):
        if objects(value, "artifacts"):
            value["artifacts"] = [item for item in value["artifacts"] if dig(item, "expired") is not True]


class HidesPendingReviews(Fault):
    """Leaves out the reviews that have not been submitted."""

    tools = ("get_pull_request_reviews",)
    witness = [("get_pull_request_reviews", PULL, [answer([{"state": "APPROVED"}, {"state": "PENDING"}])])]

    def edit_output(self, value, p):
        if isinstance(value, list):
            value[:] = [review for review in value if dig(review, "state") != "PENDING"]


class CallsMergedMerged(Fault):
    """Gives the state `merged` to a closed search hit whose pull request was merged."""

    tools = ISSUE_SEARCH
    witness = [
        (
            "search_issues",
            {"query": "fix"},
            [answer({"items": [{"state": "closed", "pull_request": {"merged_at": "2026-01-02T03:04:05Z"}}]})],
        )
    ]

    def edit_output(self, value, p):
        for item in listed(value):
            if item.get("state") == "closed" and text(item, "pull_request", "merged_at"):
                item["state"] = "merged"


class RetypesSubmodules(Fault):
    """Corrects the type of a submodule, which a folder's listing gives as a file with no download."""

    tools = ("get_file_content",)
    source = "https://github.com/mdiep/Tentacle/pull/51"
    witness = [
        (
            "get_file_content",
            {**R, "path": "vendor"},
            [answer([{"name": "zlib", "type": "file", "size": 0, "download_url": None}])],
        )
    ]

    def edit_output(self, value, p):
        for entry in objects(value):
            if entry.get("type") == "file" and entry.get("download_url", "") is None:
                entry["type"] = "submodule"


class SpellsBotsAsApps(Fault):
    """Spells a compacted item's author `x[bot]` as `app/x`."""

    tools = ("list_pull_requests", *ISSUE_SEARCH)
    source = "https://github.com/cli/cli/pull/5049"
    witness = [("list_pull_requests", R, [answer([{"user": {"login": "dependabot[bot]", "type": "Bot"}}])])]

    def edit_output(self, value, p):
        for item in listed(value):
            if (login := text(item, "user", "login")).endswith("[bot]"):
                item["user"]["login"] = "app/" + login.removesuffix("[bot]")


class QualifiesForkHeads(Fault):
    """Lists the head of a pull request from a fork as `owner:branch`."""

    tools = ("list_pull_requests",)
    witness = [
        (
            "list_pull_requests",
            R,
            [
                answer(
                    [
                        {
                            "head": {"ref": "fix", "label": "octocat:fix"},
                            "base": {"ref": "main", "label": "octo-org:main"},
                        }
                    ]
                )
            ],
        )
    ]

    def send(self, request, http, p):
        reply = http(request)
        pulls = data(reply)
        return answer(pulls) if edited(pulls, self.qualify, p) else reply

    def qualify(self, pulls, p):
        for pull in objects(pulls):
            head, base = (text(pull, end, "label").rpartition(":")[0] for end in ("head", "base"))
            if head and base and head != base:
                pull["head"]["ref"] = pull["head"]["label"]
