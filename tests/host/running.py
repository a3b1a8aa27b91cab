"""Starts the small hosts under the harness."""

import shlex
import sys
from contextlib import closing
from pathlib import Path

from tests.built_in import McpTarget

ROOT = Path(__file__).parents[2]


def command_of(host):
    start = f"import runpy, sys; sys.path.insert(0, {str(ROOT)!r}); "
    start += "runpy.run_module('tests.host.miniatures', run_name='__main__')"
    return shlex.join([sys.executable, "-c", start, host])


def session_of(host):
    return closing(McpTarget(command_of(host), timeout=30).open())


def broken(findings):
    """The small hosts say `Bearer `, on purpose, and that warning is left out."""
    return {finding.requirement for finding in findings} - {"HOST-07"}
