"""Faults that act on the headers of a reply, or add to those of a request."""

import re

from ..base import SEARCH, Fault, failure, header, parse, success


class SingleSignOnNeedsAuth(Fault):
    """Asks for authentication after a 403 whose header demands single sign-on."""

    tools = ("get_repo", "list_issues", "list_pull_requests", "get_file_content", "list_branches")
    source = "https://github.com/mcanouil/quarto-wizard/pull/323"

    def finish(self, outcome, reply, p):
        if reply.get("status") == 403 and header(reply, "x-github-sso").startswith("required"):
            return failure("auth-required", "AuthRequired")
        return outcome


class FlagsPartialResults(Fault):
    """Marks a search as incomplete when a header says that single sign-on hid some results."""

    tools = SEARCH
    source = "https://github.com/github/docs/issues/31661"

    def finish(self, outcome, reply, p):
        found = parse(outcome.get("output"))
        if isinstance(found, dict) and header(reply, "x-github-sso").startswith("partial-results"):
            return success({**found, "incomplete_results": True})
        return outcome


class ScansByLink(Fault):
    """Takes the next page of the issue scan from the `Link` header, with its cursor."""

    tools = ("list_issues",)
    source = "https://github.com/wshm-dev/wshm/pull/133"

    def instead(self, p):
        self.next = None

    def send(self, request, http, p):
        reply = http({**request, "url": self.next or request["url"]})
        link = re.search(r'<(https://api\.github\.com/[^>]*)>; rel="next"', header(reply, "link"))
        self.next = link and link[1]
        return reply


class AddsTokenScopes(Fault):
    """Adds the scopes of `X-OAuth-Scopes` to the authenticated user."""

    tools = ("get_authenticated_user",)

    def finish(self, outcome, reply, p):
        user, scopes = parse(outcome.get("output")), header(reply, "x-oauth-scopes")
        if scopes and isinstance(user, dict):
            return success({**user, "scopes": scopes.split(", ")})
        return outcome


class ReadsPlainLogAsLatin1(Fault):
    """Decodes a log of the type `text/plain` with no charset as Latin-1, the old default of HTTP."""

    tools = ("get_job_logs",)

    def send(self, request, http, p):
        reply = http(request)
        if reply.get("status") == 200 and header(reply, "content-type") == "text/plain":
            return {**reply, "body": reply["body"].decode("latin-1").encode()}
        return reply


class SpentSearchQuotaIs429(Fault):
    """Reports the 403 of a search as 429 when the headers say that the quota is spent."""

    tools = SEARCH

    def send(self, request, http, p):
        reply = http(request)
        if reply.get("status") == 403 and header(reply, "x-ratelimit-remaining") == "0":
            return {**reply, "status": 429}
        return reply


class AsksForPhraseMatches(Fault):
    """Asks for the text-match media type when a code search holds a quoted phrase."""

    tools = ("search_code",)

    def send(self, request, http, p):
        if re.search(r'"[^"]+"', p["query"]):
            accept = {"Accept": "application/vnd.github.text-match+json"}
            request = {**request, "headers": {**request["headers"], **accept}}
        return http(request)
