"""Faults on GitHub's reply headers and error bodies."""

import re

from ..base import (
    SEARCH,
    Fault,
    failure,
    header,
    parse,
    says,
    success,
)

READS = ("get_repo", "get_issue", "get_pull_request", "get_authenticated_user", "get_file_content")
WRITES = ("create_repo", "create_issue", "create_pull_request", "create_or_update_file", "merge_pull_request")


def scopes(reply, name):
    return {scope.strip() for scope in header(reply, name).split(",")} - {""}


class MissingScopeMakesForbidden(Fault):
    """Reports a 404 as 403 when the headers show that the token has none of the accepted scopes."""

    tools = (*READS, *WRITES)
    source = "https://github.com/cli/cli/pull/4513"

    def finish(self, outcome, reply, p):
        held, accepted = scopes(reply, "x-oauth-scopes"), scopes(reply, "x-accepted-oauth-scopes")
        if reply.get("status") == 404 and held and accepted and not held & accepted:
            return failure("client", "github_api_error_status_403")
        return outcome


class TokenExpiryOffsetUnreadable(Fault):
    """Fails a good reply whose header gives the token's expiry with an offset in place of `UTC`."""

    tools = ("get_authenticated_user",)
    source = "https://github.com/google/go-github/pull/2650"

    def finish(self, outcome, reply, p):
        expiry = header(reply, "github-authentication-token-expiration")
        if outcome["type"] == "success" and expiry and not re.fullmatch(r"[\d-]{10} [\d:]{8} [A-Z]+", expiry):
            return failure("operation-failed", "github_api_invalid_response")
        return outcome


class DeprecationNoticeAdded(Fault):
    """Adds a warning to a search's output when the reply has a `Deprecation` or `Sunset` header."""

    tools = SEARCH
    source = "https://github.com/octokit/octokit.js/issues/2828"

    def finish(self, outcome, reply, p):
        value = parse(outcome.get("output"))
        if isinstance(value, dict) and (header(reply, "sunset") or header(reply, "deprecation")):
            return success({**value, "warning": "GitHub has deprecated this endpoint."})
        return outcome


class RetryAfterBecomesMessage(Fault):
    """Tells in a failure's message how long `Retry-After` asks to wait."""

    tools = (*READS, *WRITES, *SEARCH)
    source = "https://github.com/jdx/mise/pull/5803"

    def finish(self, outcome, reply, p):
        wait = header(reply, "retry-after")
        if wait and reply["status"] in (403, 429):
            return {**outcome, "message": f"Try again in {wait} seconds."}
        return outcome


class HtmlErrorPageIsInvalidJson(Fault):
    """Looks at the content type before the status, and so reports an HTML error page as invalid JSON."""

    tools = (*READS, *WRITES)
    source = "https://github.com/pksunkara/octonode/issues/264"

    def finish(self, outcome, reply, p):
        if reply.get("status", 0) >= 400 and header(reply, "content-type").startswith("text/html"):
            return failure("operation-failed", "github_api_invalid_json: expected value at line 1")
        return outcome


class CompressedLengthLooksTruncated(Fault):
    """Fails a log whose `Content-Length`, which counts the compressed bytes, is not the body's length."""

    tools = ("get_job_logs",)

    def finish(self, outcome, reply, p):
        length = header(reply, "content-length")
        if outcome["type"] == "success" and length and length != str(len(reply["body"])):
            return failure("operation-failed", "github_api_request_failed")
        return outcome


class MissingPermissionAsksForAuth(Fault):
    """Asks for authentication after a 403 whose body says that the token cannot access the resource."""

    tools = (*READS, *WRITES)
    source = "https://github.com/gedwolmen/gitnotes/pull/1402"

    def finish(self, outcome, reply, p):
        if says(reply, 403, "Resource not accessible by"):
            return failure("auth-required", "AuthRequired")
        return outcome


class LastRequestOfQuotaFails(Fault):
    """Reports a rate limit for the successful reply that uses up the quota."""

    tools = (*READS, *SEARCH)

    def finish(self, outcome, reply, p):
        if outcome["type"] == "success" and header(reply, "x-ratelimit-remaining") == "0":
            return failure("client", "github_api_error_status_429")
        return outcome
