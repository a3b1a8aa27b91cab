"""Faults that read several fields of a webhook together."""

import re

from ..base import dig, text
from ..first.webhooks import Hook


def retype(event, name):
    if event["payload"].get("event_type") == event["event_type"]:
        event["payload"]["event_type"] = name
    event["event_type"] = name


class IgnoresReviewShell(Hook):
    """Emits nothing for the review without a body that GitHub wraps around a single comment."""

    def keeps(self, payload):
        return not (
            text(payload, "review", "state") == "commented" and payload["review"].get("body", "") is None
        )


class InfersMergedFromTime(Hook):
    """Sets `pr_merged` for a comment on a pull request that has a time of merging."""

    def edit_event(self, event, payload):
        if text(payload, "issue", "pull_request", "merged_at"):
            payload.setdefault("pr_merged", True)


class EmitsRetargeted(Hook):
    """Calls the edit of a pull request `pr.retargeted` when its base changed."""

    def edit_event(self, event, payload):
        if event["event_type"] == "pr.edited" and text(payload, "changes", "base", "ref", "from"):
            retype(event, "pr.retargeted")


class QualifiesForkBranchInHook(Hook):
    """Gives `head_branch` with its owner when a fork's branch has the same name as the base."""

    def edit_event(self, event, payload):
        label, head = text(payload, "pull_request", "head", "label"), text(payload, "head_branch")
        if label and head and head == payload.get("base_branch"):
            payload["head_branch"] = label


class IgnoresEmptyCheckSuite(Hook):
    """Emits nothing for a completed check suite in which no check ran."""

    def keeps(self, payload):
        suite = dig(payload, "check_suite")
        return not (dig(suite, "status") == "completed" and suite.get("latest_check_runs_count") == 0)


class FindsPullOfMergeGroup(Hook):
    """Takes `pr_number` from the name of a merge queue's temporary branch."""

    def edit_event(self, event, payload):
        ref = text(payload, "merge_group", "head_ref") or text(payload, "check_suite", "head_branch")
        if queued := re.search(r"gh-readonly-queue/.+/pr-(\d{1,9})-", ref):
            payload.setdefault("pr_number", int(queued[1]))


class PendingStatusHasNoConclusion(Hook):
    """Gives the state of a pending commit status as `ci_status`, since it is no conclusion."""

    def edit_event(self, event, payload):
        if event["event_type"] == "ci.status" and payload.get("ci_conclusion") == "pending":
            payload.setdefault("ci_status", payload.pop("ci_conclusion"))
