"""What the adapters' tests share."""

import shlex
import subprocess
import sys
import time
from pathlib import Path

from conformance.contract.requirements import guest as req
from conformance.core.cases import Case, ExpectedSuccess
from conformance.core.messages import Reply
from tests.built_in import CONTRACT

ROOT = Path(__file__).parents[2]


def unruly_command(*arguments):
    return shlex.join(
        [sys.executable, "-I", "-S", str(Path(__file__).with_name("unruly_command.py")), *arguments]
    )


def outcome_of(session, params):
    """The outcome or the fault, with the engine's own provider."""
    case = Case(
        "adapters/none/call", None, params, None, (), ExpectedSuccess("ok", req.PASS_THROUGH), CONTRACT.api
    )
    return session.observe(case).outcome


def answering(answer=None):
    return lambda request: answer or Reply()


def have_ended(pids):
    """Waits a while for it. A zombie has ended: its parent may be slow to collect it."""
    for _ in range(200):
        if all(_state(pid) in ("", "Z") for pid in pids):
            return True
        time.sleep(0.05)
    return False


def _state(pid):
    if sys.platform != "linux":
        return subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout[
            :1
        ]
    try:  # a slim container has no ps
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return ""
