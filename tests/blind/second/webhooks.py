"""Faults that read several fields of a webhook together."""

import re

from ..base import dig, text
from ..webhooks import Hook, delivery
from .shared import EARLY


def retype(event, name):
    if event["payload"].get("event_type") == event["event_type"]:
        event["payload"]["event_type"] = name
    event["event_type"] = name


class IgnoresReviewShell(Hook):
    """Emits nothing for the review without a body that GitHub wraps around a single comment."""

    witness = [
        delivery(
            "pull_request_review", {"action": "submitted", "review": {"state": "commented", "body": None}}
        )
    ]

    def keeps(self, payload):
        return not (
            text(payload, "review", "state") == "commented" and payload["review"].get("body", "") is None
        )


class InfersMergedFromTime(Hook):
    """Sets `pr_merged` for a comment on a pull request that has a time of merging."""

    witness = [
        delivery(
            "issue_comment",
            {"action": "created", "issue": {"number": 7, "pull_request": {"merged_at": EARLY}}},
        )
    ]

    def edit_event(self, event, payload):
        if text(payload, "issue", "pull_request", "merged_at"):
            payload.setdefault("pr_merged", True)


class EmitsRetargeted(Hook):
    """Calls the edit of a pull request `pr.retargeted` when its base changed."""

    witness = [
        delivery("pull_request", {"action": "edited", "changes": {"base": {"ref": {"from": "develop"}}}})
    ]

    def edit_event(self, event, payload):
        if event["event_type"] == "pr.edited" and text(payload, "changes", "base", "ref", "from"):
            retype(event, "pr.retargeted")


class QualifiesForkBranchInHook(Hook):
    """Gives `head_branch` with its owner when a fork's branch has the same name as the base."""

    witness = [
        delivery(
            "pull_request",
            {
                "action": "opened",
                "pull_request": {"head": {"ref": "main", "label": "octocat:main"}, "base": {"ref": "main"}},
            },
        )
    ]

    def edit_event(self, event, payload):
        label, head = text(payload, "pull_request", "head", "label"), text(payload, "head_branch")
        if label and head and head == payload.get("base_branch"):
            payload["head_branch"] = label


class IgnoresEmptyCheckSuite(Hook):
    """Emits nothing for a completed check suite in which no check ran."""

    witness = [
        delivery(
            "check_suite",
            {"action": "completed", "check_suite": {"status": "completed", "latest_check_runs_count": 0}},
        )
    ]

    def keeps(self, payload):
        suite = dig(payload, "check_suite")
        return not (dig(suite, "status") == "completed" and suite.get("latest_check_runs_count") == 0)


class FindsPullOfMergeGroup(Hook):
    """Takes `pr_number` from the name of a merge queue's temporary branch."""

    witness = [
        delivery(
            "merge_group",
            {
                "action": "checks_requested",
                "merge_group": {"head_ref": "refs/heads/gh-readonly-queue/main/pr-7-0123abc"},
            },
        )
    ]

    def edit_event(self, event, payload):
        ref = text(payload, "merge_group", "head_ref") or text(payload, "check_suite", "head_branch")
        if queued := re.search(r"gh-readonly-queue/.+/pr-(\d{1,9})-", ref):
            payload.setdefault("pr_number", int(queued[1]))


class PendingStatusHasNoConclusion(Hook):
    """Gives the state of a pending commit status as `ci_status`, since it is no conclusion."""

    witness = [delivery("status", {"state": "pending", "context": "ci/build"})]

    def edit_event(self, event, payload):
        if event["event_type"] == "ci.status" and payload.get("ci_conclusion") == "pending":
            payload.setdefault("ci_status", payload.pop("ci_conclusion"))
