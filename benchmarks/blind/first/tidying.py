"""Faults that tidy text on its way in or out."""

import re
import unicodedata

from ..base import FILES, SEARCH, Fault, objects, parse, success, text


class StripsHiddenCharacters(Fault):
    """Removes direction overrides and tag characters from the comments that it reads."""

    tools = ("list_issue_comments", "list_pull_request_comments")
    source = "https://github.com/github/github-mcp-server/pull/3035"

    def edit_output(self, value, p):
        for comment in objects(value):
            if body := text(comment, "body"):
                comment["body"] = re.sub("[\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]", "", body)


class StripsLogByteOrderMark(Fault):
    """Drops the byte order mark that starts a job log."""

    tools = ("get_job_logs",)
    source = "https://github.com/makoni/actioneer-gtk/pull/13"

    def finish(self, outcome, reply, p):
        log = text(parse(outcome.get("output")))
        return success(log[1:]) if log.startswith("\ufeff") else outcome


class StripsLogColours(Fault):
    """Removes the colour codes from a job log."""

    tools = ("get_job_logs",)
    source = "https://github.com/cli/cli/pull/13561"

    def finish(self, outcome, reply, p):
        log, count = re.subn(r"\x1b\[[0-9;]*m", "", text(parse(outcome.get("output"))))
        return success(log) if count else outcome


class FlattensRepoDescription(Fault):
    """Turns the line breaks and tabs of a new repository's description into spaces."""

    tools = ("create_repo",)
    source = "https://github.com/r-lib/gh/issues/92"

    def edit_body(self, body, p):
        if text(body, "description"):
            body["description"] = re.sub(r"[\r\n\t]+", " ", body["description"])


class UnescapesLineBreaks(Fault):
    """Takes backslash and n for a line break in a new body that has no real one."""

    tools = ("create_issue", "create_pull_request", "create_release")

    def edit_body(self, body, p):
        if text(body, "body") and "\n" not in body["body"]:
            body["body"] = body["body"].replace("\\n", "\n")


class ComposesPaths(Fault):
    """Composes the accents of a file path, as git does on macOS."""

    tools = FILES

    def edit_params(self, params, p):
        params["path"] = unicodedata.normalize("NFC", p["path"])


class StripsFileByteOrderMark(Fault):
    """Drops the byte order mark from the content of a file that it writes."""

    tools = ("create_or_update_file",)

    def edit_params(self, params, p):
        params["content"] = p["content"].removeprefix("\ufeff")


class StripsTemplateComments(Fault):
    """Removes the HTML comments that a template leaves in the body of an issue or pull request."""

    tools = ("get_issue", "get_pull_request")

    def edit_output(self, value, p):
        if text(value, "body"):
            value["body"] = re.sub(r"<!--.*?-->", "", value["body"], flags=re.DOTALL)


class StraightensSearchQuotes(Fault):
    """Turns the curly quotes of a pasted search phrase into straight ones."""

    tools = SEARCH

    def edit_query(self, query, p):
        query["q"] = re.sub("[\u201c\u201d]", '"', query["q"])


class DropsCommitCommentLines(Fault):
    """Drops the lines below a commit's subject that start with `#`, as git's editor does."""

    tools = ("create_or_update_file", "delete_file")

    def edit_body(self, body, p):
        body["message"] = re.sub(r"\n#[^\n]*", "", body["message"])


class UnwrapsCodeFence(Fault):
    """Writes only the inside of a file's content that is one fenced code block."""

    tools = ("create_or_update_file",)

    def edit_params(self, params, p):
        fenced = re.fullmatch(r"```\w*\n(.+\n)```\n?", p["content"], flags=re.DOTALL)
        if fenced and "```" not in fenced[1]:
            params["content"] = fenced[1]
