"""Explains why a call failed. The guest reports only a code, so the host reads the last reply."""

import math
import re
import time
from collections.abc import Callable, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import msgspec

from reference_impl.guest.jsontext import NOT_JSON, find
from reference_impl.guest.messages import HttpFailure, HttpResponse
from reference_impl.host.errors import ToolError

MAX_CHARACTERS = 512
MAX_ERRORS = 10
MAX_CODE_CHARACTERS = 8192
"""The limit is high because a code can hold all the errors of a GraphQL reply."""
UNSTATED_WAIT_SECONDS = 60
"""The wait that GitHub's documentation asks for after a secondary rate limit that names no time."""

_GRAPHQL_ERRORS = "github_graphql_errors"
_ERROR_KEYS = ("resource", "field", "value", "code", "type", "message")
_SSO = re.compile(r"required;\s*url=(https://[!-:<-~]{1,2000})(?:;.*)?")
_SECONDS = re.compile(r"[0-9]{1,10}")

Scrub = Callable[[str], str]


def explain(error: ToolError, reply: HttpResponse | HttpFailure, was_write: bool, scrub: Scrub) -> ToolError:
    """Adds the reply's details to an error. `was_write` says whether the request could change data."""

    def clean(text: str) -> str:
        # JSON decoding can expose a doubly escaped token. Scrub before cutting, as a cut one would not match.
        return _cut(scrub(text).strip(), MAX_CHARACTERS)

    explained = ToolError(error.kind, _cut(error.code, MAX_CODE_CHARACTERS), error.message)
    if reply["type"] == "http_failure":
        explained.message = explained.message or clean(reply["message"] or "") or None
        explained.may_have_happened = was_write and reply["request_sent"]
    elif 200 <= reply["status"] < 300 and not error.code.startswith(_GRAPHQL_ERRORS):
        explained.may_have_happened = was_write  # GitHub did it, and only its reply is unusable.
    else:
        _read_refusal(explained, reply, clean)
        # GraphQL gives each refusal a `type`. Its internal errors have none.
        is_server_error = reply["status"] < 300 and any("type" not in each for each in explained.errors)
        explained.may_have_happened = was_write and (reply["status"] >= 500 or is_server_error)
    return explained


def _read_refusal(error: ToolError, reply: HttpResponse, clean: Scrub) -> None:
    status, headers = reply["status"], reply["headers"]
    try:
        document = msgspec.json.decode(reply["body"])
    except NOT_JSON:
        document = None
    # The guest has already set a 401's message, exactly as the contract demands.
    if status != 401 and isinstance(message := find(document, "message"), str):
        error.message = clean(message) or None
    error.errors = _errors(find(document, "errors"), clean)
    error.retry_after = _seconds_to_wait(status, headers, f"{error.message} {error.errors}")
    if sso := _SSO.fullmatch(headers.get("x-github-sso", "")):
        error.sso_url = sso[1]
    # These two headers come with every reply, and matter only when nothing else explains a 403.
    if status == 403 and error.retry_after is None and not error.sso_url:
        accepted = headers.get("x-accepted-github-permissions") or headers.get("x-accepted-oauth-scopes", "")
        error.permissions = clean(accepted) or None


def _errors(given: Any, clean: Scrub) -> list[dict[str, str]]:
    """Normalizes GitHub's `errors`, which is a list of objects or strings, or at times a single string."""
    items = given if isinstance(given, list) else [given]
    errors = []
    for item in items[:MAX_ERRORS]:
        fields = item if isinstance(item, dict) else {"message": item}
        if kept := {key: clean(fields[key]) for key in _ERROR_KEYS if isinstance(fields.get(key), str)}:
            errors.append(kept)
    if len(items) > MAX_ERRORS:
        errors.append({"message": f"and {len(items) - MAX_ERRORS:,} more"})
    return errors


def _seconds_to_wait(status: int, headers: Mapping[str, str], text: str) -> int | None:
    """Returns how long to wait. It counts from the reply's own date, as the local clock may be off."""
    now = _timestamp(headers.get("date", "")) or time.time()
    retry_after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    if _SECONDS.fullmatch(retry_after):
        return int(retry_after)
    if until := _timestamp(retry_after):
        return max(0, math.ceil(until - now))
    is_limited = status == 429 or (status in (200, 403) and "rate limit" in text.lower())
    is_used_up = headers.get("x-ratelimit-remaining") == "0" and _SECONDS.fullmatch(reset)
    if is_used_up and (is_limited or status == 403):
        return max(0, math.ceil(int(reset) - now))
    return UNSTATED_WAIT_SECONDS if is_limited else None


def _timestamp(http_date: str) -> int | None:
    try:
        parts = parsedate_tz(http_date)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."
