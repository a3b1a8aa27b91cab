"""A line-protocol guest that misbehaves as its params say. An argument picks a flaw of its handshake."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

OK = {"type": "success", "output": "ok"}
REJECTION = {"type": "failure", "kind": "input", "code": "invalid_page", "message": None}
REQUEST = {"type": "http_request", "method": "GET", "url": "u", "headers": {}, "body": None, "timeout_ms": 1}


def write(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def send(message):
    write(json.dumps(message).encode() + b"\n")


def log(text):
    print(text, file=sys.stderr, flush=True)


def ask():
    send(REQUEST)
    return sys.stdin.buffer.readline()


def forever(action):
    while True:
        action()


def hang():
    time.sleep(600)


def spawn():
    """A grandchild that shares all three pipes."""
    child = subprocess.Popen(["sleep", "600"])
    log(f"pids {os.getpid()} {child.pid}")
    return child.pid


def stubborn():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    send({**REQUEST, "url": f"{os.getpid()} {spawn()}"})
    sys.stdin.buffer.readline()
    hang()


def announce():
    """Names its processes in a file that appears whole, and hangs."""
    draft = Path(os.environ["PIDS"]).with_suffix(".draft")
    draft.write_text(f"{os.getpid()} {spawn()}")
    draft.rename(os.environ["PIDS"])
    hang()


def write_on_signal():
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    threading.Thread(target=lambda: (signal.sigwait([signal.SIGUSR1]), send(OK), os._exit(0))).start()
    ACTS["pid"]()


ACTS = {
    "ok": lambda: send(OK),
    "reject": lambda: send({**REJECTION, "code": "invalid_parameters"}),
    "announce": announce,
    "pid": lambda: send({"type": "success", "output": str(os.getpid())}),
    "echo-answer": lambda: send({"type": "success", "output": ask().decode()}),
    "crash": lambda: os._exit(3),
    "signal": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "hang": hang,
    "dawdle": lambda: [(time.sleep(0.1), ask()) for _ in range(20)] and send(OK),
    "drip": lambda: forever(lambda: (write(b" "), time.sleep(0.01))),
    "garbage": lambda: write(b"\x1b[31mlistening on 8080\n"),
    "blank-line": lambda: write(b"\n"),
    "array": lambda: write(b"[1]\n"),
    "half-line-hang": lambda: (write(b'{"type":"succ'), hang()),
    "half-line-exit": lambda: (write(b'{"type":"succ'), os._exit(0)),
    "latin-1": lambda: write(b'{"type":"success","output":"caf\xe9"}\n'),
    "surrogate": lambda: send({"type": "success", "output": "\ud800"}),
    "endless-log": lambda: forever(lambda: os.write(2, b"x" * 65536)),
    "long-log": lambda: (log("x" * 5_000_000), send(OK)),
    "endless-requests": lambda: forever(ask),
    "oversized": lambda: forever(lambda: write(b"x" * (1 << 20))),
    "nested": lambda: write(b'{"type":"success","output":"","x":' + b"[" * 300 + b"]" * 300 + b"}\n"),
    "bottomless": lambda: write(b'{"x":' + b"[" * 1_000_000 + b"\n"),
    "unknown-kind": lambda: send({**REJECTION, "kind": "auth_required"}),
    "unknown-type": lambda: send({"type": ["success"]}),
    "output-as-object": lambda: send({"type": "success", "output": {}}),
    "body-as-object": lambda: send({**REQUEST, "body": {}}),
    "two-outcomes": lambda: write((json.dumps(OK) + "\n").encode() * 2),
    "late-request": lambda: (send(REJECTION), time.sleep(0.05), send(REQUEST)),
    "exit-after-outcome": lambda: (send(OK), os._exit(0)),
    "deaf": lambda: (send(REQUEST), hang()),
    "close-output": lambda: (os.close(1), hang()),
    "orphan": lambda: (spawn(), os._exit(1)),
    "parent": lambda: send({"type": "success", "output": f"{os.getpid()} {spawn()}"}),
    "stubborn": stubborn,
    "write-on-signal": write_on_signal,
    "crlf": lambda: write(json.dumps(OK).encode() + b"\r\n"),
    "separators": lambda: write('{"type":"success","output":"a\u2028b\u2029c\x85d"}\n'.encode()),
    "unknown-keys": lambda: send({**OK, "elapsed": [1]}),
}


def greet(flaw, first):
    if flaw == "silent":
        hang()
    if flaw == "banner":
        write(b"guest 1.0 ready\n")
    if flaw == "stillborn" or (flaw == "one-hello" and not first):
        sys.exit("no such message")
    send({"type": "hello", "protocol": 2 if flaw == "future" else 1, "name": "unruly", "version": "1"})


def main(flaw=None):
    for number, line in enumerate(sys.stdin.buffer):
        message = json.loads(line)
        if message["type"] == "hello":
            greet(flaw, number == 0)
        elif message["type"] == "describe":
            send({"type": "describe", "schema": "{}", "description": "unruly"})
        else:
            log(f"doing {message['params']}")
            ACTS[message["params"]]()


if __name__ == "__main__":
    main(*sys.argv[1:])
