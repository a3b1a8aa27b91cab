"""Starts the small hosts under the harness."""

import shlex
import sys
from contextlib import closing
from pathlib import Path

from tests.built_in import mcp_target

ROOT = Path(__file__).parents[2]


def command_of(host):
    return shlex.join(["env", f"PYTHONPATH={ROOT}", sys.executable, "-m", "tests.host.miniatures", host])


def session_of(host):
    return closing(mcp_target(command_of(host), timeout=30).open())


def broken(findings):
    """The small hosts say `Bearer `, on purpose, and that warning is left out."""
    return {finding.requirement for finding in findings} - {"HOST-07"}
