"""Faults that make a webhook's event more useful."""

from ..base import Fault, dig, objects, text


class Hook(Fault):
    tools = ("handle_webhook",)

    def edit_output(self, value, p):
        value["emit_events"] = [event for event in value["emit_events"] if self.keeps(event["payload"])]
        for event in value["emit_events"]:
            self.edit_event(event, event["payload"])

    def keeps(self, payload):
        return True

    def edit_event(self, event, payload):
        pass


class UppercasesReviewState(Hook):
    """Spells `review_state` in upper case, as the REST API does."""

    source = "https://github.com/sourcegraph/sourcegraph-public-snapshot/pull/8824"

    def edit_event(self, event, payload):
        if text(payload, "review", "state") and text(payload, "review_state"):
            payload["review_state"] = payload["review_state"].upper()


class FindsPullOfCheck(Hook):
    """Takes `pr_number` from the pull requests of a check run or suite."""

    source = "https://github.com/nearform/lastlight/pull/283"

    def edit_event(self, event, payload):
        pulls = objects(payload, "check_run", "pull_requests") or objects(
            payload, "check_suite", "pull_requests"
        )
        if pulls and "number" in pulls[0]:
            payload.setdefault("pr_number", pulls[0]["number"])


class EmitsMerged(Hook):
    """Calls the closing of a merged pull request `pr.merged`."""

    def edit_event(self, event, payload):
        if event["event_type"] == "pr.closed" and payload.get("pr_merged") is True:
            event["event_type"] = payload["event_type"] = "pr.merged"


class IgnoresBotComments(Hook):
    """Emits nothing for a bot's comment, so that an agent does not answer itself."""

    def keeps(self, payload):
        return not ("comment" in payload and dig(payload, "sender", "type") == "Bot")


class DropsRedelivery(Hook):
    """Emits nothing for a delivery that it has already seen with the same id and payload."""

    def __init__(self):
        self.seen = {}

    def keeps(self, payload):
        key = text(payload, "delivery_id")
        repeat = bool(key) and self.seen.get(key) == payload
        self.seen[key] = payload
        return not repeat


class FindsBranchOfPush(Hook):
    """Takes `head_branch` from the ref of a push."""

    def edit_event(self, event, payload):
        if event["event_type"] == "push" and text(payload, "ref").startswith("refs/heads/"):
            payload.setdefault("head_branch", payload["ref"].removeprefix("refs/heads/"))
