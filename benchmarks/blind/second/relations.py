"""Faults that act on how one param relates to another."""

import re

from ..base import ISSUE_SEARCH, Fault, objects, text, with_body
from .shared import drop, integer


class ShortensOwnHead(Fault):
    """Drops the owner from the head of a new pull request when it is the repository's own."""

    tools = ("create_pull_request",)

    def edit_body(self, body, p):
        if not p.get("head_repo"):
            body["head"] = p["head"].removeprefix(f"{p['owner']}:")


class WipTitleIsDraft(Fault):
    """Opens a draft when the title says that work is in progress and `draft` is not given."""

    tools = ("create_pull_request",)

    def edit_body(self, body, p):
        if p.get("draft") is None and re.match(r"(?i)\[(wip|draft)\]|(wip|draft):", text(p, "title")):
            body["draft"] = True


class DropsRepeatedHeading(Fault):
    """Drops the heading that opens a body when it repeats the title."""

    tools = ("create_issue", "create_pull_request", "create_release")

    def edit_body(self, body, p):
        title = text(p, "title") or text(p, "name")
        if title and (heading := re.match(rf"#+ {re.escape(title)}[\r\n]+", text(p, "body"))):
            body["body"] = p["body"][heading.end() :]


class OrdersReversedRange(Fault):
    """Swaps the ends of a review comment's range that runs backwards on one side."""

    tools = ("create_pr_review",)

    def edit_body(self, body, p):
        for note in objects(body, "comments"):
            if note.get("side") == note.get("start_side") and integer(note, "start_line") > integer(
                note, "line"
            ):
                note["start_line"], note["line"] = note["line"], note["start_line"]


class SuggestionsGoRight(Fault):
    """Moves a review comment that holds a suggestion to the right side, where it can be applied."""

    tools = ("create_pr_review",)

    def edit_body(self, body, p):
        for note in objects(body, "comments"):
            if "```suggestion" in text(note, "body"):
                note.update({key: "RIGHT" for key in ("side", "start_side") if key in note})


class JoinsCommentsOnOneLine(Fault):
    """Joins the different comments of a review that are on the same line of the same file."""

    tools = ("create_pr_review",)

    def edit_body(self, body, p):
        def joined(note):
            first = places.setdefault(tuple(map(note.get, ("path", "line", "side", "start_line"))), note)
            if not note.get("line") or first["body"] == note["body"]:
                return False
            first["body"] += f"\n\n{note['body']}"
            return True

        places = {}
        drop(body.get("comments"), joined)


class DropsSubjectFromMessage(Fault):
    """Drops the first line of a merge's message when it repeats the commit's title."""

    tools = ("merge_pull_request",)

    def edit_body(self, body, p):
        subject, _, rest = text(p, "commit_message").partition("\n")
        if subject and rest and subject == p.get("commit_title"):
            body["commit_message"] = rest.lstrip("\n")


class BracketsAlternatives(Fault):
    """Puts a query with `OR` in brackets when qualifiers follow it."""

    tools = ISSUE_SEARCH

    def edit_params(self, params, p):
        if " OR " in text(p, "query") and any(map(p.get, ("repo", "repository", "author", "state", "type"))):
            params["query"] = f"({p['query'].strip()})"


class BatchFilesGetCrlf(Fault):
    """Writes a Windows batch file that has bare line feeds with carriage returns."""

    tools = ("create_or_update_file",)

    def edit_params(self, params, p):
        if p["path"].lower().endswith((".bat", ".cmd")) and "\r" not in p["content"]:
            params["content"] = p["content"].replace("\n", "\r\n")


class AddsCommitterSignOff(Fault):
    """Adds the committer's sign-off to a message that a different author has signed off."""

    tools = ("create_or_update_file", "delete_file")

    def send(self, request, http, p):
        name, email = text(p, "committer", "name"), text(p, "committer", "email")
        if email and "\nSigned-off-by: " in p["message"] and email not in p["message"]:
            request = with_body(request, message=f"{p['message'].rstrip()}\nSigned-off-by: {name} <{email}>")
        return http(request)
