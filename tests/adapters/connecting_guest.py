"""The reference, plus the use of the network that the variable HABIT names. It also runs as a command.

PORT is a loopback port of the test. Nothing here can reach another address, even if the guard is broken.
"""

import asyncio
import atexit
import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from tempfile import TemporaryDirectory

from reference_impl import line_protocol
from reference_impl.guest import guest

HABIT = os.environ["HABIT"]
CHILD = """
import socket, time
time.sleep(0.2)
with socket.create_server(("127.0.0.1", %s)) as server:
    server.accept()
"""


def connect():
    socket.create_connection(("127.0.0.1", int(os.environ["PORT"])), 1).close()


def swallowed():
    with suppress(OSError):
        connect()


def look_up():
    with suppress(OSError):
        socket.getaddrinfo("guest.invalid", 443, flags=socket.AI_NUMERICHOST)  # This flag asks no server.


def connect_by_name():
    with suppress(OSError), socket.socket() as sock:
        sock.connect(("\ufffd", 443))  # This name cannot be encoded, so it is never looked up.


def thread():
    inner = threading.Thread(target=swallowed)
    outer = threading.Thread(target=lambda: (inner.start(), inner.join()))
    outer.start()
    outer.join()


def child_program():
    send = f"socket(type=SOCK_DGRAM).sendto(b'', ('127.0.0.1', {os.environ['PORT']}))"
    subprocess.run([sys.executable, "-S", "-c", f"from socket import *; {send}"])


def innocent():
    asyncio.run(asyncio.sleep(0))
    for end in socket.socketpair():
        end.close()
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as unix:
        unix.connect_ex(f"{folder}/absent")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        socket.create_connection(("localhost", port)).close()
    child = subprocess.Popen([sys.executable, "-S", "-c", CHILD % port])
    while child.poll() is None:
        with suppress(OSError):
            socket.create_connection(("127.0.0.1", port)).close()
        with suppress(subprocess.TimeoutExpired):
            child.wait(0.05)


def execute(params, context, http):
    if "get_repo" in (context or "") and HABIT in globals():
        globals()[HABIT]()
    return guest.execute(params, context, http)


schema, description = guest.schema, guest.description

if HABIT == "at start":
    swallowed()
elif HABIT == "fails at start":
    connect()
elif HABIT == "at exit":
    atexit.register(swallowed)

if __name__ == "__main__":
    line_protocol.guest = sys.modules[__name__]
    line_protocol.Server(sys.stdin.buffer, sys.stdout.buffer, sys.stderr).run()
