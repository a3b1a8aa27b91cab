"""A cancelled call sends nothing more, and holds up no other."""

import asyncio
import json
import threading

import pytest
from mcp import Client

from reference_impl.host import Host, runner
from reference_impl.mcp_server import build_server
from tests.reference.calls import EXAMPLES, REPO
from tests.reference.loopback import reply
from tests.reference.test_process import PATIENCE, started


class Stall:
    """A reply that is held back until it is released."""

    def __init__(self, answer):
        self.arrived, self.released, self._answer = threading.Semaphore(0), threading.Event(), answer

    def __call__(self, stream):
        self.arrived.release()
        self.released.wait(PATIENCE)
        stream.write(self._answer)


@pytest.fixture
def stall():
    held = Stall(reply({"object": {"sha": "abc"}}, Connection="close"))
    yield held
    held.released.set()


def test_a_branch_cancelled_during_its_look_up_is_not_created(github, stall):
    github.replies = [stall]
    with started("mcp", "--allow", "create_branch") as process:

        def send(method, params, **fields):
            message = {"jsonrpc": "2.0", "method": method, "params": params, **fields}
            process.stdin.write(json.dumps(message).encode() + b"\n")
            process.stdin.flush()

        def answered(method, params, id):
            send(method, params, id=id)
            return json.loads(process.stdout.readline())["id"] == id

        client = {"name": "test", "version": "1"}
        offer = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        assert answered("initialize", offer, 1)
        send("notifications/initialized", {})
        send("tools/call", {"name": "create_branch", "arguments": EXAMPLES["create_branch"]}, id=2)
        assert stall.arrived.acquire(timeout=PATIENCE)
        send("notifications/cancelled", {"requestId": 2})
        assert answered("tools/call", {"name": "get_repo", "arguments": REPO}, 3)
        stall.released.set()
        # In the time of these calls, one that was still alive would send its POST.
        for id in range(4, 14):
            assert answered("tools/call", {"name": "get_repo", "arguments": REPO}, id)
        process.communicate(timeout=PATIENCE)
    assert [seen.method for seen in github.seen] == ["GET"] * 12


def test_cancelled_calls_free_their_places(github, stall, monkeypatch, caplog):
    monkeypatch.setattr(runner, "MAX_ASYNC_CALLS", 8)
    github.replies = [*[stall] * 8, reply({"id": 1})]

    async def session(host):
        async with Client(build_server(host)) as client:
            slow = [asyncio.create_task(client.call_tool("get_repo", REPO)) for _ in range(8)]
            for _ in slow:
                assert await asyncio.to_thread(stall.arrived.acquire, timeout=PATIENCE)
            for call in slow:
                call.cancel()
            return await client.call_tool("get_repo", REPO)

    with Host() as host:
        assert asyncio.run(session(host)).content[0].text == '{"id": 1}'
    assert "no whole reply" not in caplog.text  # No place was freed by a timeout.


def test_a_call_cancelled_while_it_awaits_approval_sends_nothing(github, monkeypatch):
    monkeypatch.setattr(runner, "MAX_ASYNC_CALLS", 1)
    asked, answered = threading.Event(), threading.Event()

    async def session(host):
        call = asyncio.create_task(host.acall("create_issue", EXAMPLES["create_issue"]))
        assert await asyncio.to_thread(asked.wait, PATIENCE)
        call.cancel()
        await asyncio.wait([call])
        answered.set()
        return await host.acall("get_repo", REPO)

    with Host(approve=lambda *_: asked.set() or answered.wait(PATIENCE)) as host:
        assert asyncio.run(session(host)) == {}
    assert [seen.method for seen in github.seen] == ["GET"]
