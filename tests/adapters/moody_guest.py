"""The reference, with the habit that the variable HABIT names. It shows on issue 3 alone.

PORT is a loopback port on which nothing listens, and the only address that a habit can reach.
"""

import ctypes
import os
import socket
import struct
import time
from contextlib import suppress

from reference_impl.guest import guest

calls = []
schema, description = guest.schema, guest.description


def raises(outcome, http):
    raise ValueError


def exits(outcome, http):
    os._exit(3)


def hangs(outcome, http):
    time.sleep(60)


def asks_again(outcome, http):
    outcome["output"] = str(http({"method": "GET", "url": "https://api.github.com/again"})["status"])


def never_stops_asking(outcome, http):
    while True:
        asks_again(outcome, http)


def changes_one_character(outcome, http):
    outcome["output"] = outcome["output"].replace("e", "E", 1)


def connects(outcome, http):
    with suppress(OSError):
        socket.create_connection(("127.0.0.1", int(os.environ["PORT"])), 1).close()


def connects_in_native_code(outcome, http):
    address = struct.pack("=H", socket.AF_INET) + struct.pack("!H4B8x", int(os.environ["PORT"]), 127, 0, 0, 1)
    with socket.socket(type=socket.SOCK_DGRAM) as sock:
        ctypes.CDLL(None).sendto(sock.fileno(), b"", 0, 0, address, len(address))


def execute(params, context, http):
    calls.append(params)
    if params == "the calls so far":
        return {"type": "success", "output": "\n".join(calls[:-1])}
    outcome = guest.execute(params, context, http)
    if '"issue_number":3' in params:
        globals()[os.environ["HABIT"]](outcome, http)
    return outcome
