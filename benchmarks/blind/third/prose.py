"""Faults that tidy, hide, mask or sort text."""

import base64
import re
import textwrap

from ..base import (
    Fault,
    dig,
    objects,
    parse,
    success,
    text,
)


def rewrite(holder, key, change):
    if found := text(holder, key):
        holder[key] = change(found)


class UnknownTagsStripped(Fault):
    """Sanitizes a body that it reads as HTML, which removes the `<T>` of a generic type."""

    tools = ("get_issue", "get_pull_request")
    source = "https://github.com/github/github-mcp-server/issues/2202"

    TAG = re.compile(r"</?([A-Za-z][\w-]{0,40})[^<>]{0,500}>")
    ALLOWED = {"a", "b", "br", "code", "details", "em", "i", "img", "li", "p", "pre", "summary", "ul"}

    def edit_output(self, value, p):
        rewrite(value, "body", lambda body: self.TAG.sub(self.keep_allowed, body))

    def keep_allowed(self, tag):
        return tag[0] if tag[1].lower() in self.ALLOWED else ""


class MentionsDefused(Fault):
    """Puts a zero-width space into the mentions of a pull request's or release's body, to ping nobody."""

    tools = ("create_pull_request", "update_pull_request", "create_release")
    source = "https://github.com/dependabot/dependabot-core/pull/3157"

    def edit_body(self, body, p):
        rewrite(body, "body", lambda words: re.sub(r"(?<![\w`])@(?=[A-Za-z0-9])", "@\u200b", words))


class ProgressLinesCollapsed(Fault):
    """Keeps only the last state of a log line that a progress bar redraws with carriage returns."""

    tools = ("get_job_logs",)

    def finish(self, outcome, reply, p):
        log = text(parse(outcome.get("output")))
        shown = "\n".join(line[line.rstrip("\r").rfind("\r") + 1 :] for line in log.split("\n"))
        return outcome if shown == log else success(shown)


class InlineImagesElided(Fault):
    """Cuts the base64 out of a `data:` image in a body that it reads, to spare the reader's context."""

    tools = ("get_issue", "get_pull_request", "list_issues", "list_issue_comments")

    IMAGE = re.compile(r"(data:image/[\w.+-]+;base64,)[A-Za-z0-9+/=]+")

    def edit_output(self, value, p):
        for item in value if isinstance(value, list) else [value]:
            rewrite(item, "body", lambda body: self.IMAGE.sub(r"\1...", body))


class LockFilePatchesHidden(Fault):
    """Leaves out the patch of a lock file or a minified file, as the web page folds them."""

    tools = ("get_pull_request_files",)

    GENERATED = (".lock", "package-lock.json", "pnpm-lock.yaml", "go.sum", ".min.js", ".min.css")

    def edit_output(self, value, p):
        for file in objects(value):
            if text(file, "filename").endswith(self.GENERATED):
                file.pop("patch", None)


class DotEnvValuesMasked(Fault):
    """Masks the values in a `.env` file that it reads."""

    tools = ("get_file_content",)

    def edit_output(self, value, p):
        name = p["path"].rpartition("/")[2]
        if name == ".env" or name.startswith(".env."):
            rewrite(value, "content", self.masked)

    def masked(self, content):
        try:
            plain = base64.b64decode(content)
        except ValueError:
            return content
        hidden = re.sub(rb"(?m)^((?:export )?\w+=).+", rb"\1***", plain)
        return content if hidden == plain else base64.b64encode(hidden).decode()


class CommitMessageWrapped(Fault):
    """Wraps the prose below a commit's subject at 72 columns."""

    tools = ("create_or_update_file", "delete_file")

    def edit_body(self, body, p):
        subject, *rest = body["message"].split("\n")
        body["message"] = "\n".join([subject, *map(self.wrapped, rest)])

    def wrapped(self, line):
        if len(line) <= 72 or line[0].isspace():
            return line
        return textwrap.fill(line, 72, break_long_words=False, break_on_hyphens=False)


class FoldersListedFirst(Fault):
    """Moves the folders of a folder's listing before its files, as the web page does."""

    tools = ("get_file_content",)

    def edit_output(self, value, p):
        if isinstance(value, list):
            value.sort(key=lambda entry: dig(entry, "type") != "dir")
