"""Faults that filter or order a listing again, after GitHub has."""

import re

from ..base import API, ISSUE_SEARCH, Fault, dig, objects, text
from .shared import drop, integer, repo_key


class MatchesRunBranchExactly(Fault):
    """Drops the runs whose branch only resembles the `branch` filter."""

    tools = ("get_workflow_runs",)
    source = "https://github.com/styfle/cancel-workflow-action/pull/25"

    def edit_output(self, value, p):
        if p.get("branch"):
            drop(dig(value, "workflow_runs"), lambda run: text(run, "head_branch") not in ("", p["branch"]))


class HidesForkRunsOfBranch(Fault):
    """Drops the runs of a fork's branch that has the same name as the `branch` filter."""

    tools = ("get_workflow_runs",)
    source = "https://github.com/badges/shields/issues/8733"

    def edit_output(self, value, p):
        def foreign(run):
            home, head = integer(run, "repository", "id"), integer(run, "head_repository", "id")
            return home and head and home != head and text(run, "head_branch") == p["branch"]

        if p.get("branch"):
            drop(dig(value, "workflow_runs"), foreign)


class ExcludesPullRequestRuns(Fault):
    """Drops the runs that a pull request started when `exclude_pull_requests` is set."""

    tools = ("get_workflow_runs",)
    source = "https://github.com/badges/shields/issues/8733"

    def edit_output(self, value, p):
        if p.get("exclude_pull_requests"):
            drop(dig(value, "workflow_runs"), lambda run: text(run, "event").startswith("pull_request"))


class HidesSupersededRuns(Fault):
    """Drops a cancelled run when the page has a later run of that workflow on that branch."""

    tools = ("get_workflow_runs",)

    def edit_output(self, value, p):
        def lane(run):
            return integer(run, "workflow_id"), text(run, "head_branch")

        listed = sorted(objects(value, "workflow_runs"), key=lambda run: integer(run, "id"))
        last = {lane(run): run for run in listed if all(lane(run))}
        if p.get("status") != "cancelled":
            drop(
                dig(value, "workflow_runs"),
                lambda run: run.get("conclusion") == "cancelled" and last.get(lane(run), run) is not run,
            )


class RefiltersLabelsByCase(Fault):
    """Drops an issue whose label matches the `labels` filter only in another case."""

    tools = ("list_issues",)

    def edit_output(self, value, p):
        def near_miss(issue):
            names = {text(label, "name") for label in objects(issue, "labels")}
            folded = {name.lower() for name in names}
            return any(name not in names and name.lower() in folded for name in p.get("labels") or [])

        drop(value, near_miss)


class RefiltersHead(Fault):
    """Drops the pull requests from another branch than the one in an `owner:branch` filter."""

    tools = ("list_pull_requests",)
    source = "https://github.com/octokit/octokit.js/issues/2056"

    def edit_output(self, value, p):
        if branch := text(p, "head").partition(":")[2]:
            drop(value, lambda pull: text(pull, "head", "ref") not in ("", branch))


class DropsStaleSearchHits(Fault):
    """Drops a closed hit from a search for open ones, since the search index lags."""

    tools = ISSUE_SEARCH

    def edit_output(self, value, p):
        if p.get("state") == "open":
            drop(dig(value, "items"), lambda item: item.get("state") == "closed")


class KeepsSearchInRepository(Fault):
    """Drops the hits from elsewhere when a search has a repository and its query widens the scope."""

    tools = ISSUE_SEARCH

    def edit_output(self, value, p):
        name = repo_key(p) if p.get("owner") else (text(p, "repository") or text(p, "repo")).lower()
        if name and re.search(r"(?<!\S)(repo|org|user):", text(p, "query")):
            home = ("", f"{API}/repos/{name}")
            drop(dig(value, "items"), lambda item: text(item, "repository_url").lower() not in home)


class SinceMeansCreated(Fault):
    """Drops a review comment that was written before `since` and only edited after it."""

    tools = ("list_pull_request_comments",)

    def edit_output(self, value, p):
        drop(value, lambda item: "" < text(item, "created_at") < text(p, "since") <= text(item, "updated_at"))


class PrivateExcludesInternal(Fault):
    """Drops an enterprise's internal repositories from a listing of private ones."""

    tools = ("list_repos",)

    def edit_output(self, value, p):
        if p.get("type") == "private":
            drop(value, lambda repo: repo.get("visibility") == "internal")


class KeepsNewestArtifact(Fault):
    """Keeps only the newest of the artifacts that reruns uploaded under one name."""

    tools = ("get_workflow_run_artifacts",)
    source = "https://github.com/actions/toolkit/pull/1592"

    def edit_output(self, value, p):
        listed = sorted(objects(value, "artifacts"), key=lambda item: integer(item, "id"))
        newest = {text(item, "name"): integer(item, "id") for item in listed if text(item, "name")}
        drop(
            dig(value, "artifacts"), lambda item: 0 < integer(item, "id") < newest.get(text(item, "name"), 0)
        )


class HidesWithdrawnObjections(Fault):
    """Drops a request for changes once the same reviewer has approved."""

    tools = ("get_pull_request_reviews",)

    def edit_output(self, value, p):
        verdicts = [item for item in objects(value) if item.get("state") in ("APPROVED", "CHANGES_REQUESTED")]
        last = {text(item, "user", "login"): item["state"] for item in verdicts}
        content = {login for login, state in last.items() if login and state == "APPROVED"}
        drop(
            value,
            lambda item: item.get("state") == "CHANGES_REQUESTED" and text(item, "user", "login") in content,
        )


class SortsReleasesByVersion(Fault):
    """Orders releases by version, so that a late backport does not come first."""

    tools = ("list_releases",)

    def edit_output(self, value, p):
        def version(release):
            found = re.fullmatch(r"v?(\d{1,9})\.(\d{1,9})\.(\d{1,9})", text(release, "tag_name"))
            return found and [int(part) for part in found.groups()]

        if isinstance(value, list) and all(map(version, value)):
            value.sort(key=version, reverse=True)


class GroupsRepliesByThread(Fault):
    """Moves each reply up to the review comment that it answers when no order is asked for."""

    tools = ("list_pull_request_comments",)

    def edit_output(self, value, p):
        if isinstance(value, list) and not (p.get("sort") or p.get("direction")):
            places = {integer(item, "id"): at for at, item in enumerate(value) if integer(item, "id")}
            order = [places.get(integer(item, "in_reply_to_id"), at) for at, item in enumerate(value)]
            value[:] = [value[at] for at in sorted(range(len(value)), key=order.__getitem__)]


class DropsCarriedOverJobs(Fault):
    """Lists a job once when a partial rerun has copied it into the next attempt."""

    tools = ("get_workflow_run_jobs",)

    def edit_output(self, value, p):
        def copied(job):
            key, attempt = (text(job, "name"), text(job, "started_at")), integer(job, "run_attempt")
            return all(key) and first.setdefault(key, attempt) != attempt

        first = {}
        if p.get("filter") == "all":
            drop(dig(value, "jobs"), copied)


class HidesMergeQueueBranches(Fault):
    """Leaves out the temporary branches of a merge queue."""

    tools = ("list_branches",)

    def edit_output(self, value, p):
        drop(value, lambda branch: text(branch, "name").startswith("gh-readonly-queue/"))
