"""A whole audit of a server with 50 tools: the reference's, on MCP's Python SDK, with one tool twice."""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

TOOLS = 50

_SERVER = """
from msgspec.structs import replace
from reference_impl.guest.tools import TOOLS
TOOLS["get_repository"] = replace(TOOLS["get_repo"], name="get_repository")
from reference_impl.cli import main
main(["mcp", "--allow", "*"])
"""


def audit_seconds() -> float:
    server = shlex.join([sys.executable, "-c", _SERVER])
    with TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        command = [sys.executable, "-m", "conformance", "audit", "--no-config", "--mcp", server]
        start = time.perf_counter()
        subprocess.run([*command, "--json", str(report)], capture_output=True, check=True)
        seconds = time.perf_counter() - start
        results = json.loads(report.read_bytes())["results"]
    # If a tool went unreached, the time would mean little.
    assert len({each["tool"] for each in results if each["tool"] and each["status"] == "passed"}) == TOOLS
    return seconds
