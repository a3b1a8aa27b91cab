"""`beside.py EMULATOR_COMMAND COMMAND` runs the second while the first listens on port 4000.

It runs under bubblewrap, so loopback is the only network, and the emulator ends with it.
"""

import shlex
import socket
import subprocess
import sys
import time

PORT = 4000


def is_listening():
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0


emulator_command, command = map(shlex.split, sys.argv[1:])
emulator = subprocess.Popen(emulator_command, stdin=subprocess.DEVNULL, stdout=sys.stderr)
deadline = time.monotonic() + 60
while not is_listening():
    if emulator.poll() is not None or time.monotonic() > deadline:
        sys.exit("The emulator did not start.")
    time.sleep(0.05)
sys.exit(subprocess.call(command))
