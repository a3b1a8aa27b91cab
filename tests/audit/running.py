"""Audits the small servers through the command."""

import json
import shlex
import sys
from contextlib import chdir
from pathlib import Path
from textwrap import dedent

from conformance.cli import main
from conformance.contract.requirements import REQUIREMENTS

HERE = Path(__file__).parent


def python_server(*flaw):
    return shlex.join([sys.executable, "-S", str(HERE / "small_server.py"), *flaw])


def node_server(*flaw):
    return shlex.join(["node", str(HERE / "small_server.mjs"), *flaw])


def tiny_server(folder, tools, *words, after=""):
    """Writes a server into the folder, and returns its command. `tools` is code that uses tiny_server.py."""
    frame = (HERE / "tiny_server.py").read_text()
    (folder / "server.py").write_text(f"{frame}\n{dedent(tools)}\nserve()\n{dedent(after)}")
    return shlex.join([sys.executable, "-S", str(folder / "server.py"), *words])


def audit(folder, *flags):
    report = folder / "report.json"
    report.unlink(missing_ok=True)
    with chdir(folder):  # The server sees the working folder, and an audit may write a file there.
        code = main(["audit", "--no-config", "--json", str(report), *flags])
    return code, json.loads(report.read_bytes()) if report.exists() else None


def found(report, status="failed"):
    """The requirements of the findings that have this status, each symptom of a shared cause included."""
    findings = (finding for result in report["results"] for finding in result.get("findings", ()))

    def fails(finding):
        is_a_must = REQUIREMENTS[finding["requirement"]].level == "MUST" and not finding.get("hardening")
        return is_a_must or report["selection"]["strict"]

    return {finding["requirement"] for finding in findings if fails(finding) == (status == "failed")}


def gaps(report):
    return {gap["name"]: gap["reason"] for result in report["results"] for gap in result.get("gaps", ())}


def with_status(report, status):
    return {each["id"].removeprefix("audit/"): each for each in report["results"] if each["status"] == status}
