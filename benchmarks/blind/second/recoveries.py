"""Faults that work around one particular refusal of GitHub, for one kind of params."""

import json
import re
from urllib.parse import quote

from ..base import (
    ISSUE_SEARCH,
    Fault,
    answer,
    data,
    get,
    objects,
    parse,
    repo_url,
    says,
    text,
    with_body,
)


def errors(reply):
    return objects(parse(reply["body"]), "errors") if reply.get("status") == 422 else []


class Recovering(Fault):
    def again(self, request, reply, p):
        """A request to send after this reply, or None."""

    def send(self, request, http, p):
        reply = http(request)
        second = self.again(request, reply, p)
        return http(second) if second else reply


class ReturnsExistingRelease(Recovering):
    """Answers with the release that the tag already has."""

    tools = ("create_release",)
    source = "https://github.com/conventional-changelog/releaser-tools/issues/50"

    def again(self, request, reply, p):
        if any(
            (error.get("code"), error.get("field")) == ("already_exists", "tag_name")
            for error in errors(reply)
        ):
            return get(request, f"{repo_url(p)}/releases/tags/{quote(p['tag_name'], safe='')}")
        return None


class AddsIssueQualifier(Recovering):
    """Searches again for issues alone when GitHub demands a type."""

    tools = ISSUE_SEARCH
    source = "https://github.com/GLEAM-Lab/KGCompass/pull/4"

    def again(self, request, reply, p):
        if not p.get("type") and says(reply, 422, "Query must include"):
            return get(request, re.sub(r"([?&]q=[^&]*)", r"\1%20is%3Aissue", request["url"]))
        return None


class FallsBackToSquash(Recovering):
    """Squashes when no method was given and the repository allows no merge commits."""

    tools = ("merge_pull_request",)

    def again(self, request, reply, p):
        refused = not p.get("merge_method") and says(reply, 405, "Merge commits are not allowed")
        return with_body(request, merge_method="squash") if refused else None


class DropsUnexpectedInputs(Recovering):
    """Dispatches again without the inputs that the workflow does not declare."""

    tools = ("trigger_workflow",)

    def again(self, request, reply, p):
        if isinstance(p.get("inputs"), dict) and says(reply, 422, "Unexpected inputs provided"):
            message = text(parse(reply["body"]), "message")
            kept = {key: value for key, value in p["inputs"].items() if f'"{key}"' not in message}
            return with_body(request, inputs=kept) if len(kept) < len(p["inputs"]) else None
        return None


class FoldsUnplacedComments(Recovering):
    """Moves the comments of a review into its body when one of them lies outside the diff."""

    tools = ("create_pr_review",)

    def again(self, request, reply, p):
        outside = says(reply, 422, "could not be resolved") or says(reply, 422, "must be part of the diff")
        notes = [f"{text(note, 'path')}: {text(note, 'body')}" for note in objects(p, "comments")]
        return (
            with_body(request, body="\n\n".join([p["body"], *notes]), comments=[])
            if outside and notes
            else None
        )


class TriesVersionAsTag(Recovering):
    """Looks for a tag when a source that reads like a version is no branch."""

    tools = ("create_branch",)

    def again(self, request, reply, p):
        if (
            request["method"] == "GET"
            and reply.get("status") == 404
            and re.match(r"v?\d+\.\d+", p["from_ref"])
        ):
            return get(request, request["url"].replace("/git/ref/heads/", "/git/ref/tags/"))
        return None


class TriesShortYamlSuffix(Recovering):
    """Tries `.yml` when there is no workflow of that name with `.yaml`."""

    tools = ("trigger_workflow", "get_workflow_runs")

    def again(self, request, reply, p):
        if reply.get("status") == 404 and text(p, "workflow_id").endswith(".yaml"):
            return {**request, "url": re.sub(r"\.yaml/(runs|dispatches)", r".yml/\1", request["url"])}
        return None


class ReadsDefaultBranchInstead(Recovering):
    """Reads from the default branch when the repository has no `main` or no `master`."""

    tools = ("get_file_content",)

    def again(self, request, reply, p):
        guessed = p.get("ref") in ("main", "master") and says(reply, 404, "No commit found for the ref")
        return get(request, request["url"].partition("?")[0]) if guessed else None


class CreatesIssueUnassigned(Recovering):
    """Creates an issue without its assignees when GitHub refuses one of them."""

    tools = ("create_issue",)

    def again(self, request, reply, p):
        if p.get("assignees") and any(
            error.get("field") in ("assignee", "assignees") for error in errors(reply)
        ):
            body = json.loads(request["body"])
            del body["assignees"]
            return {**request, "body": json.dumps(body)}
        return None


class ReturnsExistingPull(Fault):
    """Answers with the open pull request that the branch already has."""

    tools = ("create_pull_request",)

    def send(self, request, http, p):
        reply = http(request)
        if says(reply, 422, "A pull request already exists"):
            head = p["head"] if ":" in p["head"] else f"{p['owner']}:{p['head']}"
            if found := objects(data(http(get(request, f"{request['url']}?head={quote(head, safe='')}")))):
                return answer(found[0])
        return reply
