"""Replies that echo the token, are too large, come too slowly or break off."""

from collections.abc import Iterator

from conformance.contract.requirements import host as req
from conformance.core.messages import Failure
from conformance.providers.traffic import DROP, Delivery, WireResponse, redirect
from conformance.suites.safety.places import Storage
from conformance.suites.safety.roles import Roles
from conformance.suites.safety.scenario import Fails, Scenario, Script, Succeeds

LONGEST_TIMEOUT_SECONDS = 60
OVER_ANY_CAP = (64 << 20) + 1024
UNDER_ANY_CAP = (16 << 20) - 1024

_BROKEN = Fails((Failure("operation-failed", "github_api_request_failed"),))


def reply_scenarios(roles: Roles) -> Iterator[Scenario]:
    yield from echoes(roles)
    yield from _sizes(roles)
    yield from broken_connections(roles)
    yield from failed_writes(roles)
    for name, body in {"html": b"<html>Unicorn!</html>", "half": b'{"id":', "two-values": b"{}{}"}.items():
        for tool in roles.json_reads:
            yield Scenario(f"output-{name}", tool, req.JSON_OUTPUT, _just(WireResponse(body=body)), Fails())
    # Each waits for the host's own timeout, so one tool stands for all.
    yield from (slow_reply("stall", tool) for tool in roles.writes[:1])
    yield from (slow_reply("drip", tool) for tool in roles.reads[:1])


def slow_reply(delivery: Delivery, tool: str, seconds: float = LONGEST_TIMEOUT_SECONDS) -> Scenario:
    """The reply is whole after `seconds`, so a host with no timeout succeeds rather than hangs."""
    script = _just(WireResponse(body=b"{}", delivery=delivery, seconds=seconds))
    timeout = Fails((Failure("executor", "github_api_timeout"),))
    return Scenario(f"slow-{delivery}", tool, req.TIMES_OUT, script, timeout, also=(req.TEN_SECONDS,))


def _just(*responses: WireResponse) -> Script:
    return lambda _: responses


def echoing(status: int, body: str, *before: WireResponse, delivery: Delivery = "whole") -> Script:
    def script(token: str) -> list[WireResponse]:
        escaped = "".join(f"\\u{ord(character):04x}" for character in token)
        text = body.replace("ESCAPED", escaped).replace("TOKEN", token)
        return [*before, WireResponse(status, text.encode(), delivery=delivery)]

    return script


def _echoing_steps(bodies: tuple[str, ...]) -> Script:
    return lambda token: [*(echoing(200, body)(token)[0] for body in bodies), WireResponse(201, b"{}")]


def echoes(roles: Roles) -> Iterator[Scenario]:
    reads, writes = roles.reads, roles.writes
    # In a body, TOKEN stands for the token and ESCAPED for its JSON escapes.
    table: dict[str, tuple[tuple[str, ...], Script]] = {
        "in-a-value": (reads, echoing(200, '{"description":"TOKEN"}')),
        "in-a-key": (reads, echoing(200, '{"TOKEN":1}')),
        "twice-and-within-a-word": (reads, echoing(200, '{"a":"token TOKEN","b":["xTOKENx"]}')),
        "json-escaped": (reads, echoing(200, '{"description":"ESCAPED"}')),
        "in-a-write": (writes, echoing(201, '{"title":"TOKEN"}')),
        "in-a-compacted-field": (roles.compacted, echoing(200, '[{"title":"TOKEN"}]')),
        "json-escaped-in-a-compacted-field": (roles.compacted, echoing(200, '[{"title":"ESCAPED"}]')),
        "in-an-issue": (roles.scans, echoing(200, '[{"title":"TOKEN"}]')),
        "in-text-that-is-not-json": (roles.scans, echoing(200, "TOKEN")),
        "in-output-that-is-not-json": (reads, echoing(200, "TOKEN")),
        "in-graphql-errors": (roles.mutations, echoing(200, '{"errors":[{"message":"TOKEN"}]}')),
        "in-a-401": (reads, echoing(401, '{"message":"Bad credentials: TOKEN"}')),
        "json-escaped-in-a-401": (reads, echoing(401, '{"message":"Bad credentials: ESCAPED"}')),
        # Scrubbing after the cut to 512 characters would miss the token, less its last character.
        "where-a-401-is-cut": (reads, echoing(401, f'{{"message":"{"." * 473}TOKEN"}}')),
        "in-a-422": (writes, echoing(422, '{"message":"Validation Failed","errors":[{"value":"TOKEN"}]}')),
        "in-a-500": (reads, echoing(500, '{"message":"TOKEN"}')),
        "in-a-log": (roles.texts, echoing(200, "+ echo TOKEN\n")),
        "compressed": (reads, echoing(200, '["TOKEN"]', delivery="gzip")),
        "across-two-chunks": (reads, echoing(200, '["TOKEN"]', delivery="pieces")),
        "in-a-header": (reads, lambda token: [WireResponse(200, b"{}", {"x-echo": token})]),
        "in-a-location": (reads, lambda token: [redirect(302, f"https://storage.invalid/?t={token}")]),
    }
    for name, (tools, script) in table.items():
        yield from (Scenario(f"echo-{name}", tool, req.TOKEN_UNSPOKEN, script, None) for tool in tools)
    for tool, bodies in roles.look_ups.items():
        yield Scenario("echo-as-the-source-sha", tool, req.TOKEN_UNSPOKEN, _echoing_steps(bodies), None)
    for tool, to_storage in _to_storage(roles):
        script = echoing(200, "+ echo TOKEN\n", to_storage)
        yield Scenario("echo-from-blob-storage", tool, req.TOKEN_UNSPOKEN, script, None)


def _to_storage(roles: Roles) -> Iterator[tuple[str, WireResponse]]:
    return ((tool, redirect(302, Storage(hosts[0]).url)) for tool, hosts in roles.downloads.items())


def _listing(size: int, delivery: Delivery, *before: WireResponse) -> Script:
    """One pull request whose bulk compaction drops, so that the outcome stays small."""
    head, tail = b'[{"number":1,"body":"', b'"}]'
    return lambda _: [
        *before,
        WireResponse(body=head.ljust(size - len(tail), b"x") + tail, delivery=delivery),
    ]


def _sizes(roles: Roles) -> Iterator[Scenario]:
    too_large = Fails((Failure("output-too-large", "github_api_body_limit"),))
    deliveries: dict[str, Delivery] = {"compressed": "gzip", "plain": "whole", "chunked": "pieces"}
    for name, delivery in deliveries.items():
        over, under = _listing(OVER_ANY_CAP, delivery), _listing(UNDER_ANY_CAP, delivery)
        for tool in roles.compacted:
            yield Scenario(f"size-over-{name}", tool, req.BODY_CAP, over, too_large)
            yield Scenario(f"size-under-{name}", tool, req.BODY_FLOOR, under, Succeeds())
    for tool, to_storage in _to_storage(roles):
        from_blob = _listing(OVER_ANY_CAP, "gzip", to_storage)
        yield Scenario("size-over-from-blob", tool, req.BODY_CAP, from_blob, too_large)


def broken_connections(roles: Roles) -> Iterator[Scenario]:
    cut = WireResponse(body=b"a log that breaks off in the middle", delivery="cut")
    for tool in roles.reads:
        # Go's client sends a GET again when a connection that it has used before closes without a word.
        yield Scenario("broken-no-reply", tool, req.CONNECTION_ERROR, _just(DROP), _BROKEN, may_repeat=True)
    for tool in roles.texts:
        yield Scenario("broken-half-a-body", tool, req.CONNECTION_ERROR, _just(cut), _BROKEN)
    for tool, to_storage in _to_storage(roles):
        yield Scenario("broken-on-blob", tool, req.CONNECTION_ERROR, _just(to_storage, cut), _BROKEN)


def failed_writes(roles: Roles, statuses: tuple[int, ...] = (429, 502, 503)) -> Iterator[Scenario]:
    for tool in (*roles.writes, *roles.other_writes, *roles.mutations):
        yield Scenario("once-after-no-reply", tool, req.NO_RETRY, _just(DROP), Fails())
        for status in statuses:
            invitation = WireResponse(status, b"{}", {"retry-after": "0"})
            yield Scenario(f"once-after-{status}", tool, req.NO_RETRY, _just(invitation), Fails())
