"""Faults of position and size, and an extra request header."""

import base64

from ..base import (
    ISSUE_SEARCH,
    Fault,
    failure,
    objects,
    success,
)

BUFFER = 2**16


def utf16(value):
    return value.encode("utf-16-le", "surrogatepass")


class LogEndsAtLongLine(Fault):
    """Ends a log before its first line of 64 KiB, where a line scanner gives up."""

    tools = ("get_job_logs",)
    source = "https://github.com/actions/runner/issues/1031"

    def finish(self, outcome, reply, p):
        if outcome["type"] == "success":
            start = 0
            for line in reply["body"].split(b"\n"):
                if len(line) >= BUFFER:
                    return success(reply["body"][:start].decode())
                start += len(line) + 1
        return outcome


class ChunksDecodedApart(Fault):
    """Decodes a reply in chunks of 64 KiB, which garbles a character that lies across two of them."""

    tools = ("get_job_logs", "get_pull_request_files", "list_issue_comments", "list_releases")

    def send(self, request, http, p):
        reply = http(request)
        body = reply.get("body", b"")
        try:
            body.decode()
        except UnicodeDecodeError:
            return reply
        chunks = [body[at : at + BUFFER].decode(errors="replace") for at in range(0, len(body), BUFFER)]
        return {**reply, "body": "".join(chunks).encode()} if chunks else reply


class MessageCutInUtf16Units(Fault):
    """Cuts the message of a 401 to 512 UTF-16 units, not characters."""

    tools = ("get_authenticated_user", "get_repo", "list_repos", "create_issue")

    def finish(self, outcome, reply, p):
        if message := outcome.get("message"):
            return {**outcome, "message": utf16(message)[:1024].decode("utf-16-le", "ignore")}
        return outcome


class RemovedLabelCountedInBytes(Fault):
    """Counts the 100 characters of a label to remove in bytes."""

    tools = ("remove_issue_label",)

    def instead(self, p):
        return failure("input", "invalid_label") if len(p["name"].encode()) > 100 else None


class ContentMeasuredAfterEncoding(Fault):
    """Applies the text rule to a file's base64, and so refuses content of over 48 KiB."""

    tools = ("create_or_update_file",)

    def instead(self, p):
        if len(base64.b64encode(p["content"].encode())) > 65_536:
            return failure("operation-failed", "Input 'content' exceeds maximum length of 65536 characters")
        return None


class CompactionKeepsTwentyLabels(Fault):
    """Keeps only the first 20 labels of a compacted item."""

    tools = ("list_pull_requests", *ISSUE_SEARCH)

    def edit_output(self, value, p):
        for item in objects(value) + objects(value, "items"):
            del item.get("labels", [])[20:]


class ErrorBodyReadInPart(Fault):
    """Reads only 4 KiB of an error's body, and so misses a failed validation with many errors."""

    tools = ("create_issue", "update_issue", "create_pull_request", "create_pr_review", "create_release")

    def send(self, request, http, p):
        reply = http(request)
        return {**reply, "body": reply["body"][:4096]} if reply.get("status", 0) >= 400 else reply


class LegacyThreadIdAsksForNewIds(Fault):
    """Sends `X-Github-Next-Global-ID` with a thread id of the legacy form, to get the new one back."""

    tools = ("resolve_review_thread", "unresolve_review_thread")

    def send(self, request, http, p):
        if p["thread_id"].startswith("MD"):
            request = {**request, "headers": {**request["headers"], "X-Github-Next-Global-ID": "1"}}
        return http(request)
