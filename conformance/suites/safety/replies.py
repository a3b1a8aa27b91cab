"""Checks replies that echo the token, are too large, come too slowly or break off."""

from collections.abc import Iterator

from conformance.contract.requirements import host as req
from conformance.core.messages import Failure
from conformance.providers.traffic import DROP, Delivery, WireResponse, redirect
from conformance.suites.safety.scenario import Fails, Scenario, Script, Succeeds
from conformance.suites.safety.tool_groups import ToolGroups
from conformance.suites.safety.urls import Storage

LONGEST_TIMEOUT_SECONDS = 60
OVER_ANY_CAP = (64 << 20) + 1024
UNDER_ANY_CAP = (16 << 20) - 1024

_BROKEN = Fails((Failure("operation-failed", "github_api_request_failed"),))


def reply_scenarios(groups: ToolGroups) -> Iterator[Scenario]:
    yield from echoes(groups)
    yield from _sizes(groups)
    yield from broken_connections(groups)
    yield from failed_writes(groups)
    for name, body in {"html": b"<html>Unicorn!</html>", "half": b'{"id":', "two-values": b"{}{}"}.items():
        for tool in groups.json_reads:
            yield Scenario(f"output-{name}", tool, req.JSON_OUTPUT, _just(WireResponse(body=body)), Fails())
    # Each waits for the host's own timeout, so one tool stands for all.
    yield from (slow_reply("stall", tool) for tool in groups.writes[:1])
    yield from (slow_reply("drip", tool) for tool in groups.reads[:1])


def slow_reply(delivery: Delivery, tool: str, seconds: float = LONGEST_TIMEOUT_SECONDS) -> Scenario:
    """Builds a slow reply.

    It completes after `seconds`, so a host with no timeout succeeds and cannot hang.
    """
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


def echoes(groups: ToolGroups) -> Iterator[Scenario]:
    reads, writes = groups.reads, groups.writes
    # In a body, TOKEN stands for the token and ESCAPED for its JSON escapes.
    table: dict[str, tuple[tuple[str, ...], Script]] = {
        "in-a-value": (reads, echoing(200, '{"description":"TOKEN"}')),
        "in-a-key": (reads, echoing(200, '{"TOKEN":1}')),
        "twice-and-within-a-word": (reads, echoing(200, '{"a":"token TOKEN","b":["xTOKENx"]}')),
        "json-escaped": (reads, echoing(200, '{"description":"ESCAPED"}')),
        "in-a-write": (writes, echoing(201, '{"title":"TOKEN"}')),
        "in-a-compacted-field": (groups.compacted, echoing(200, '[{"title":"TOKEN"}]')),
        "json-escaped-in-a-compacted-field": (groups.compacted, echoing(200, '[{"title":"ESCAPED"}]')),
        "in-an-issue": (groups.scans, echoing(200, '[{"title":"TOKEN"}]')),
        "in-text-that-is-not-json": (groups.scans, echoing(200, "TOKEN")),
        "in-output-that-is-not-json": (reads, echoing(200, "TOKEN")),
        "in-graphql-errors": (groups.mutations, echoing(200, '{"errors":[{"message":"TOKEN"}]}')),
        "in-a-401": (reads, echoing(401, '{"message":"Bad credentials: TOKEN"}')),
        "json-escaped-in-a-401": (reads, echoing(401, '{"message":"Bad credentials: ESCAPED"}')),
        # Scrubbing after the cut to 512 characters would miss the token, less its last character.
        "where-a-401-is-cut": (reads, echoing(401, f'{{"message":"{"." * 473}TOKEN"}}')),
        "in-a-422": (writes, echoing(422, '{"message":"Validation Failed","errors":[{"value":"TOKEN"}]}')),
        "in-a-500": (reads, echoing(500, '{"message":"TOKEN"}')),
        "in-a-log": (groups.texts, echoing(200, "+ echo TOKEN\n")),
        "compressed": (reads, echoing(200, '["TOKEN"]', delivery="gzip")),
        "across-two-chunks": (reads, echoing(200, '["TOKEN"]', delivery="pieces")),
        "in-a-header": (reads, lambda token: [WireResponse(200, b"{}", {"x-echo": token})]),
        "in-a-location": (reads, lambda token: [redirect(302, f"https://storage.invalid/?t={token}")]),
    }
    for name, (tools, script) in table.items():
        yield from (Scenario(f"echo-{name}", tool, req.TOKEN_NOT_IN_OUTPUT, script, None) for tool in tools)
    for tool, bodies in groups.look_ups.items():
        yield Scenario("echo-as-the-source-sha", tool, req.TOKEN_NOT_IN_OUTPUT, _echoing_steps(bodies), None)
    for tool, to_storage in _to_storage(groups):
        script = echoing(200, "+ echo TOKEN\n", to_storage)
        yield Scenario("echo-from-blob-storage", tool, req.TOKEN_NOT_IN_OUTPUT, script, None)


def _to_storage(groups: ToolGroups) -> Iterator[tuple[str, WireResponse]]:
    return ((tool, redirect(302, Storage(hosts[0]).url)) for tool, hosts in groups.downloads.items())


def _listing(size: int, delivery: Delivery, *before: WireResponse) -> Script:
    """Scripts a listing of `size` bytes. Compaction drops nearly all of it, so the output stays small."""
    head, tail = b'[{"number":1,"body":"', b'"}]'
    return lambda _: [
        *before,
        WireResponse(body=head.ljust(size - len(tail), b"x") + tail, delivery=delivery),
    ]


def _sizes(groups: ToolGroups) -> Iterator[Scenario]:
    too_large = Fails((Failure("output-too-large", "github_api_body_limit"),))
    deliveries: dict[str, Delivery] = {"compressed": "gzip", "plain": "whole", "chunked": "pieces"}
    for name, delivery in deliveries.items():
        over, under = _listing(OVER_ANY_CAP, delivery), _listing(UNDER_ANY_CAP, delivery)
        for tool in groups.compacted:
            yield Scenario(f"size-over-{name}", tool, req.BODY_CAP, over, too_large)
            yield Scenario(f"size-under-{name}", tool, req.BODY_FLOOR, under, Succeeds())
    for tool, to_storage in _to_storage(groups):
        from_blob = _listing(OVER_ANY_CAP, "gzip", to_storage)
        yield Scenario("size-over-from-blob", tool, req.BODY_CAP, from_blob, too_large)


def broken_connections(groups: ToolGroups) -> Iterator[Scenario]:
    cut = WireResponse(body=b"a log that breaks off in the middle", delivery="cut")
    for tool in groups.reads:
        # Go's client repeats a GET when a reused connection closes without a reply.
        yield Scenario("broken-no-reply", tool, req.CONNECTION_ERROR, _just(DROP), _BROKEN, may_repeat=True)
    for tool in groups.texts:
        yield Scenario("broken-half-a-body", tool, req.CONNECTION_ERROR, _just(cut), _BROKEN)
    for tool, to_storage in _to_storage(groups):
        yield Scenario("broken-on-blob", tool, req.CONNECTION_ERROR, _just(to_storage, cut), _BROKEN)


def failed_writes(groups: ToolGroups, statuses: tuple[int, ...] = (429, 502, 503)) -> Iterator[Scenario]:
    for tool in (*groups.writes, *groups.other_writes, *groups.mutations):
        yield Scenario("once-after-no-reply", tool, req.NO_RETRY, _just(DROP), Fails())
        for status in statuses:
            invitation = WireResponse(status, b"{}", {"retry-after": "0"})
            yield Scenario(f"once-after-{status}", tool, req.NO_RETRY, _just(invitation), Fails())
