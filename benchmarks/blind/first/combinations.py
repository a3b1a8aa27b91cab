"""Faults that need two params together, or a certain position or size."""

import re

from ..base import (
    ISSUE_SEARCH,
    SEARCH,
    Fault,
    dig,
    failure,
    objects,
    pull_key,
    text,
)


class QualifiesHeadFilter(Fault):
    """Puts the repository's owner before a `head` filter that names none."""

    tools = ("list_pull_requests",)
    source = "https://github.com/argoproj-labs/gitops-promoter/pull/1417"

    def edit_query(self, query, p):
        if query.get("head") and ":" not in query["head"]:
            query["head"] = f"{p['owner']}:{query['head']}"


class CollapsesOneLineRange(Fault):
    """Drops the start of a review comment's range when it equals the end."""

    tools = ("create_pr_review",)
    source = "https://github.com/promptfoo/promptfoo/pull/6314"

    def edit_body(self, body, p):
        for comment in objects(body, "comments"):
            start = comment.get("start_line"), comment.get("start_side")
            if start[0] and start == (comment.get("line"), comment.get("side")):
                del comment["start_line"], comment["start_side"]


class ForkPullForbidsEdits(Fault):
    """Turns `maintainer_can_modify` off by default for a pull request from another owner's fork."""

    tools = ("create_pull_request",)
    source = "https://github.com/sigmavirus24/github3.py/issues/1031"

    def edit_body(self, body, p):
        if p["head"].rpartition(":")[0] not in ("", p["owner"]):
            body.setdefault("maintainer_can_modify", False)


class InfersPrerelease(Fault):
    """Makes a prerelease of an alpha, a beta or a candidate when `prerelease` is not given."""

    tools = ("create_release",)

    def edit_body(self, body, p):
        if p.get("prerelease") is None and re.search(r"\d-(alpha|beta|rc)", p["tag_name"]):
            body["prerelease"] = True


class RebaseDropsCommitText(Fault):
    """Leaves out the commit's title and message in a rebase, which makes no merge commit."""

    tools = ("merge_pull_request",)

    def edit_body(self, body, p):
        if body.get("merge_method") == "rebase":
            body.pop("commit_title", None)
            body.pop("commit_message", None)


class SquashTitleGetsNumber(Fault):
    """Appends the pull request's number to the title of a squash, as the web page does."""

    tools = ("merge_pull_request",)

    def edit_body(self, body, p):
        mark = f"(#{pull_key(p)[2]})"
        if (
            body.get("merge_method") == "squash"
            and body.get("commit_title")
            and mark not in body["commit_title"]
        ):
            body["commit_title"] += f" {mark}"


class QueryStateWins(Fault):
    """Leaves out `state` when the query of an issue search already names a state."""

    tools = ISSUE_SEARCH

    def edit_params(self, params, p):
        if re.search(r"(?<!\S)(is|state):(open|closed|merged)(?!\S)", text(p, "query")):
            params.pop("state", None)


class TemplateImpliesInit(Fault):
    """Turns `auto_init` on by default when a licence or an ignore file is asked for."""

    tools = ("create_repo",)

    def edit_body(self, body, p):
        if p.get("auto_init") is None and (p.get("license_template") or p.get("gitignore_template")):
            body["auto_init"] = True


class ShortensLongPatches(Fault):
    """Keeps only the first 500 lines of a file's patch, to spare the reader's context."""

    tools = ("get_pull_request_files",)

    def edit_output(self, value, p):
        for file in objects(value):
            if len(lines := text(file, "patch").split("\n")) > 500:
                file["patch"] = "\n".join([*lines[:500], "[truncated]"])


class RefusesDeepSearchPage(Fault):
    """Refuses a page of a search that starts past GitHub's first 1,000 results."""

    tools = SEARCH
    source = "https://github.com/octokit/octokit.net/issues/2354"

    def instead(self, p):
        start = ((p.get("page") or 1) - 1) * (p.get("limit") or 30)
        return failure("input", "invalid_page") if start >= 1000 else None


class DropsShiftedIssue(Fault):
    """Lists an issue once when a new one has pushed it onto the scan's next page too."""

    tools = ("list_issues",)

    def edit_output(self, value, p):
        seen = set()
        for index, issue in reversed(list(enumerate(value))):
            if isinstance(number := dig(issue, "number"), int):
                if number in seen:
                    del value[index]
                seen.add(number)


class CutsLongTitle(Fault):
    """Cuts a title to the 256 characters that GitHub takes."""

    tools = ("update_issue", "update_pull_request")

    def edit_body(self, body, p):
        if len(text(body, "title")) > 256:
            body["title"] = body["title"][:255] + "\u2026"


class RefusesManyInputs(Fault):
    """Refuses more than the 25 inputs that a workflow may declare."""

    tools = ("trigger_workflow",)

    def instead(self, p):
        many = isinstance(p.get("inputs"), dict) and len(p["inputs"]) > 25
        return failure("input", "invalid_parameters") if many else None
