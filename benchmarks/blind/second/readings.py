"""Faults that read two parts of a reply together, or a reply against the params."""

import base64
import re

from ..base import API, Fault, answer, data, dig, failure, get, objects, parse, success, text
from .shared import integer, repo_key


def file_bytes(file):
    try:
        return base64.b64decode(text(file, "content"))
    except ValueError:
        return b""


class RefusesTransferredIssue(Fault):
    """Reports an issue as moved when it comes back with another number from another repository."""

    tools = ("get_issue",)

    def finish(self, outcome, reply, p):
        issue = data(reply)
        elsewhere = text(issue, "repository_url").lower() not in ("", f"{API}/repos/{repo_key(p)}")
        if elsewhere and integer(issue, "number") not in (0, p["issue_number"]):
            return failure("operation-failed", "github_api_error_status_301")
        return outcome


class ReportsExistingFork(Fault):
    """Fails when GitHub answers with an older fork whose name is not the one asked for."""

    tools = ("fork_repo",)

    def finish(self, outcome, reply, p):
        fork = data(reply)
        if p.get("name") and dig(fork, "fork") is True and text(fork, "name") not in ("", p["name"]):
            return failure("input", "github_api_error_status_422_validation")
        return outcome


class FillsOutdatedLine(Fault):
    """Gives an outdated review comment its original line in place of null."""

    tools = ("list_pull_request_comments",)
    source = "https://github.com/The-PR-Agent/pr-agent/pull/2784"

    def edit_output(self, value, p):
        for comment in objects(value):
            if comment.get("line", 0) is None and integer(comment, "original_line"):
                comment["line"] = comment["original_line"]


class ReportsLfsSize(Fault):
    """Takes the size of a file from the LFS pointer that is its content."""

    tools = ("get_file_content",)
    source = "https://github.com/go-gitea/gitea/issues/27034"

    def edit_output(self, value, p):
        if pointer := re.match(rb"version https://git-lfs\S+\noid \S+\nsize (\d{1,15})\n", file_bytes(value)):
            value["size"] = int(pointer[1])


class TranscodesUtf16File(Fault):
    """Hands on a file that starts with the byte order mark of UTF-16 as UTF-8."""

    tools = ("get_file_content",)

    def edit_output(self, value, p):
        if (raw := file_bytes(value)).startswith((b"\xff\xfe", b"\xfe\xff")):
            value["content"] = base64.encodebytes(raw.decode("utf-16", "replace").encode()).decode()


class CompletesConcludedJob(Fault):
    """Calls a job completed when it is still in progress but already has a conclusion."""

    tools = ("get_workflow_run_jobs",)

    def edit_output(self, value, p):
        for job in objects(value, "jobs"):
            if job.get("status") == "in_progress" and text(job, "conclusion"):
                job["status"] = "completed"


class GivesPureRenameAPatch(Fault):
    """Describes a rename without changes in a patch, so that it does not look like a binary file."""

    tools = ("get_pull_request_files",)

    def edit_output(self, value, p):
        for file in objects(value):
            if (old := text(file, "previous_filename")) and file.get("changes") == 0:
                file.setdefault("patch", f"rename from {old}\nrename to {text(file, 'filename')}")


class ClosedIsNoDraft(Fault):
    """Clears the draft mark of a listed pull request that was closed while a draft."""

    tools = ("list_pull_requests",)

    def edit_output(self, value, p):
        for pull in objects(value):
            if pull.get("state") == "closed" and pull.get("draft") is True:
                pull["draft"] = False


class BlockedIsNotMergeable(Fault):
    """Clears `mergeable` when branch protection blocks a pull request that has no conflict."""

    tools = ("get_pull_request",)

    def edit_output(self, value, p):
        if dig(value, "mergeable") is True and value.get("mergeable_state") == "blocked":
            value["mergeable"] = False


class FoldsBotReleaseNotes(Fault):
    """Removes the collapsed release notes from the body of a bot's pull request."""

    tools = ("get_pull_request",)

    def edit_output(self, value, p):
        if text(value, "user", "login").endswith("[bot]") and text(value, "body"):
            value["body"] = re.sub(r"<details>.*?</details>", "", value["body"], flags=re.DOTALL)


class StripsQuotedEmail(Fault):
    """Cuts the quoted notification from a comment that was sent by email."""

    tools = ("list_issue_comments",)

    def edit_output(self, value, p):
        for comment in objects(value):
            if quoted := re.search(r"\nOn [^\n]+ wrote:\s+>", text(comment, "body")):
                comment["body"] = comment["body"][: quoted.start()].rstrip()


class CutsCleanupOfFailedJob(Fault):
    """Cuts the clean-up from the log of a failed job, so that the log ends with the error."""

    tools = ("get_job_logs",)

    def finish(self, outcome, reply, p):
        before, mark, after = text(parse(outcome.get("output"))).partition("Post job cleanup.")
        if mark and "##[error]" in before and "##[error]" not in after:
            return success(before[: before.rfind("\n") + 1])
        return outcome


class StripsDownloadGrant(Fault):
    """Removes the short-lived token from the download address of a private file."""

    tools = ("get_file_content",)

    def edit_output(self, value, p):
        for entry in objects(value) or [value]:
            if "?token=" in text(entry, "download_url"):
                entry["download_url"] = entry["download_url"].partition("?")[0]


class FetchesRestOfStatuses(Fault):
    """Fetches the second page when a commit has more statuses than the 30 of the first."""

    tools = ("get_combined_status",)

    def send(self, request, http, p):
        reply = http(request)
        found = data(reply)
        if len(objects(found, "statuses")) == 30 < integer(found, "total_count"):
            found["statuses"] += objects(data(http(get(request, f"{request['url']}?page=2"))), "statuses")
            return answer(found)
        return reply


class FlagsCappedFolder(Fault):
    """Marks the listing of a folder as truncated when it has GitHub's maximum of 1,000 entries."""

    tools = ("get_file_content",)

    def finish(self, outcome, reply, p):
        entries = objects(data(reply))
        return success({"entries": entries, "truncated": True}) if len(entries) == 1000 else outcome
