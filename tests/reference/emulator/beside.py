"""`beside.py EMULATOR_COMMAND COMMAND` runs the second while the first listens on port 4000.

It is the first process of new network and process namespaces: loopback is the only network, and the emulator
ends with it.
"""

import fcntl
import shlex
import socket
import struct
import subprocess
import sys
import time

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
PORT = 4000


def is_listening():
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0


emulator_command, command = map(shlex.split, sys.argv[1:])
with socket.socket() as control:
    fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
emulator = subprocess.Popen(emulator_command, stdin=subprocess.DEVNULL, stdout=sys.stderr)
deadline = time.monotonic() + 60
while not is_listening():
    if emulator.poll() is not None or time.monotonic() > deadline:
        sys.exit("The emulator did not start.")
    time.sleep(0.05)
sys.exit(subprocess.call(command))
