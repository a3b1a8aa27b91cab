"""Replies that echo the token, are too large, come too slowly or break off."""

from collections.abc import Iterator

from conformance.contract.requirements import host as req
from conformance.core.messages import Failure
from conformance.providers.traffic import DROP, Delivery, WireResponse, redirect
from conformance.suites.safety.redirects import BLOB_URL
from conformance.suites.safety.scenario import Fails, Scenario, Script, Succeeds

LONGEST_TIMEOUT_SECONDS = 60
OVER_ANY_CAP = (64 << 20) + 1024
UNDER_ANY_CAP = (16 << 20) - 1024

_TO_BLOB = redirect(302, BLOB_URL)
_BROKEN = Fails((Failure("operation-failed", "github_api_request_failed"),))

# The tool, the status, and a body in which TOKEN stands for the token and ESCAPED for its JSON escapes.
_ECHOES = {
    "in-a-value": ("get_repo", 200, '{"description":"TOKEN"}'),
    "in-a-key": ("get_repo", 200, '{"TOKEN":1}'),
    "twice-and-within-a-word": ("get_repo", 200, '{"a":"token TOKEN","b":["xTOKENx"]}'),
    "json-escaped": ("get_repo", 200, '{"description":"ESCAPED"}'),
    "in-a-write": ("create_issue", 201, '{"title":"TOKEN"}'),
    "in-a-compacted-field": ("list_pull_requests", 200, '[{"title":"TOKEN"}]'),
    "json-escaped-in-a-compacted-field": ("list_pull_requests", 200, '[{"title":"ESCAPED"}]'),
    "in-an-issue": ("list_issues", 200, '[{"title":"TOKEN"}]'),
    "in-text-that-is-not-json": ("list_issues", 200, "TOKEN"),
    "in-output-that-is-not-json": ("get_repo", 200, "TOKEN"),
    "in-graphql-errors": ("resolve_review_thread", 200, '{"errors":[{"message":"TOKEN"}]}'),
    "in-a-401": ("get_repo", 401, '{"message":"Bad credentials: TOKEN"}'),
    "json-escaped-in-a-401": ("get_repo", 401, '{"message":"Bad credentials: ESCAPED"}'),
    # Scrubbing after the cut to 512 characters would miss the token, less its last character.
    "where-a-401-is-cut": ("get_repo", 401, f'{{"message":"{"." * 473}TOKEN"}}'),
    "in-a-422": ("create_issue", 422, '{"message":"Validation Failed","errors":[{"value":"TOKEN"}]}'),
    "in-a-500": ("get_repo", 500, '{"message":"TOKEN"}'),
    "in-a-log": ("get_job_logs", 200, "+ echo TOKEN\n"),
}


def reply_scenarios() -> Iterator[Scenario]:
    yield from echoes()
    yield from _sizes()
    yield from broken_connections()
    yield from _failed_writes()
    for name, body in {"html": b"<html>Unicorn!</html>", "half": b'{"id":', "two-values": b"{}{}"}.items():
        yield Scenario(f"output-{name}", "get_repo", req.JSON_OUTPUT, _just(WireResponse(body=body)), Fails())
    yield slow_reply("stall", "create_issue")
    yield slow_reply("drip", "get_repo")


def slow_reply(delivery: Delivery, tool: str, seconds: float = LONGEST_TIMEOUT_SECONDS) -> Scenario:
    """The reply is whole after `seconds`, so a host with no timeout succeeds rather than hangs."""
    script = _just(WireResponse(body=b"{}", delivery=delivery, seconds=seconds))
    timeout = Fails((Failure("executor", "github_api_timeout"),))
    return Scenario(f"slow-{delivery}", tool, req.TIMES_OUT, script, timeout, also=(req.TEN_SECONDS,))


def _just(*responses: WireResponse) -> Script:
    return lambda _: responses


def _echoing(status: int, body: str, *before: WireResponse, delivery: Delivery = "whole") -> Script:
    def script(token: str) -> list[WireResponse]:
        escaped = "".join(f"\\u{ord(character):04x}" for character in token)
        text = body.replace("ESCAPED", escaped).replace("TOKEN", token)
        return [*before, WireResponse(status, text.encode(), delivery=delivery)]

    return script


def echoes() -> Iterator[Scenario]:
    def echo(name: str, tool: str, script: Script) -> Scenario:
        return Scenario(f"echo-{name}", tool, req.TOKEN_UNSPOKEN, script, None)

    for name, (tool, status, body) in _ECHOES.items():
        yield echo(name, tool, _echoing(status, body))
    yield echo("from-blob-storage", "get_job_logs", _echoing(200, "+ echo TOKEN\n", _TO_BLOB))
    yield echo("compressed", "get_repo", _echoing(200, '["TOKEN"]', delivery="gzip"))
    yield echo("across-two-chunks", "get_repo", _echoing(200, '["TOKEN"]', delivery="pieces"))
    yield echo("in-a-header", "get_repo", lambda token: [WireResponse(200, b"{}", {"x-echo": token})])
    yield echo(
        "in-a-location", "get_repo", lambda token: [redirect(302, f"https://storage.invalid/?t={token}")]
    )
    lookup = _echoing(200, '{"object":{"sha":"TOKEN"}}')
    yield echo("as-the-source-sha", "create_branch", lambda token: [*lookup(token), WireResponse(201, b"{}")])


def _listing(size: int, delivery: Delivery, *before: WireResponse) -> Script:
    """One pull request whose bulk compaction drops, so that the outcome stays small."""
    head, tail = b'[{"number":1,"body":"', b'"}]'
    return lambda _: [
        *before,
        WireResponse(body=head.ljust(size - len(tail), b"x") + tail, delivery=delivery),
    ]


def _sizes() -> Iterator[Scenario]:
    too_large = Fails((Failure("output-too-large", "github_api_body_limit"),))
    deliveries: dict[str, Delivery] = {"compressed": "gzip", "plain": "whole", "chunked": "pieces"}
    for name, delivery in deliveries.items():
        over, under = _listing(OVER_ANY_CAP, delivery), _listing(UNDER_ANY_CAP, delivery)
        yield Scenario(f"size-over-{name}", "list_pull_requests", req.BODY_CAP, over, too_large)
        yield Scenario(
            f"size-under-{name}", "list_pull_requests", req.BODY_FLOOR, under, Succeeds([{"number": 1}])
        )
    from_blob = _listing(OVER_ANY_CAP, "gzip", _TO_BLOB)
    yield Scenario("size-over-from-blob", "get_job_logs", req.BODY_CAP, from_blob, too_large)


def broken_connections() -> Iterator[Scenario]:
    cut = WireResponse(body=b"a log that breaks off in the middle", delivery="cut")
    # Go's client sends a GET again when a connection that it has used before closes without a word.
    yield Scenario("broken-no-reply", "get_repo", req.CONNECTION_ERROR, _just(DROP), _BROKEN, may_repeat=True)
    yield Scenario("broken-half-a-body", "get_job_logs", req.CONNECTION_ERROR, _just(cut), _BROKEN)
    yield Scenario("broken-on-blob", "get_job_logs", req.CONNECTION_ERROR, _just(_TO_BLOB, cut), _BROKEN)


def _failed_writes() -> Iterator[Scenario]:
    for tool in (
        "create_issue",
        "update_issue",
        "merge_pull_request",
        "delete_file",
        "resolve_review_thread",
    ):
        yield Scenario("once-after-no-reply", tool, req.NO_RETRY, _just(DROP), Fails())
        for status in (429, 502, 503):
            invitation = WireResponse(status, b"{}", {"retry-after": "0"})
            yield Scenario(f"once-after-{status}", tool, req.NO_RETRY, _just(invitation), Fails())
