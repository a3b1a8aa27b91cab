"""`ghtools` as a process: terminals, signals and closed streams."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
from subprocess import PIPE

import pytest

from tests.reference.calls import EXAMPLES

pty = pytest.importorskip("pty")

GHTOOLS = [sys.executable, "-m", "reference_impl"]
COMMENT = ["call", "comment_issue", json.dumps(EXAMPLES["comment_issue"])]
PING = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'
PATIENCE = 60


@contextlib.contextmanager
def started(*arguments, **streams):
    # A test run in the background would hand down an ignored SIGINT.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(
        [*GHTOOLS, *arguments], **{"stdin": PIPE, "stdout": PIPE, "stderr": PIPE} | streams
    ) as process:
        signal.signal(signal.SIGINT, inherited)
        try:
            yield process
        finally:
            process.kill()


def test_a_terminal_is_shown_the_params_and_asked(github):
    keyboard, terminal = pty.openpty()
    with started(*COMMENT, stdin=terminal, stderr=terminal) as process, os.fdopen(keyboard, "r+b", 0) as user:
        os.close(terminal)
        shown = b""
        while b"[y/N]" not in shown:
            shown += user.read(1024)
        assert (b'"body": "Thanks"' in shown, github.seen) == (True, [])
        user.write(b"y\n")
        assert (process.wait(PATIENCE), len(github.seen)) == (0, 1)


def test_an_interrupted_write_says_that_it_may_have_been_made(github):
    arrived, over = threading.Event(), threading.Event()
    github.replies = [lambda _stream: (arrived.set(), over.wait(PATIENCE))]
    with started(*COMMENT, "--yes") as process:
        assert arrived.wait(PATIENCE)
        process.send_signal(signal.SIGINT)
        _, error = process.communicate(timeout=PATIENCE)
    over.set()
    assert process.returncode == 130
    assert b"may still have been made" in error


def test_ctrl_c_ends_an_idle_mcp_server():
    with started("mcp") as process:
        os.write(process.stdin.fileno(), PING)
        assert json.loads(process.stdout.readline())["id"] == 1
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == -signal.SIGINT


@pytest.mark.parametrize("command", ["list", "mcp"])
def test_a_closed_pipe_ends_the_command_quietly(command):
    with started(command) as process:
        process.stdout.close()
        _, error = process.communicate(PING, PATIENCE)
    assert error == b""


def test_a_closed_standard_input_counts_as_no_terminal():
    done = subprocess.run(["sh", "-c", '"$@" <&-', "sh", *GHTOOLS, *COMMENT], capture_output=True, text=True)
    assert done.stderr.startswith("kind:    client\ncode:    approval_required\n")
