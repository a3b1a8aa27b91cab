"""Audits the small servers through the command."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from conformance.cli import main
from conformance.targets.network import why_shared

HERE = Path(__file__).parent

needs_isolation = pytest.mark.skipif(bool(why_shared()), reason="this server may run only with no network")


def python_server(*flaw):
    return shlex.join([sys.executable, "-S", str(HERE / "small_server.py"), *flaw])


def node_server(*flaw):
    return shlex.join(["node", str(HERE / "small_server.mjs"), *flaw])


def audit(folder, *flags):
    report = folder / "report.json"
    report.unlink(missing_ok=True)
    code = main(["audit", "--no-config", "--json", str(report), *flags])
    return code, json.loads(report.read_bytes()) if report.exists() else None


def found(report, status="failed"):
    return {group["requirement"] for group in report["findings"] if group["status"] == status}


def with_status(report, status):
    return {each["id"].removeprefix("audit/"): each for each in report["results"] if each["status"] == status}
