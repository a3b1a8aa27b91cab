"""The JSON report, which report.v1.schema.json describes."""

import json
from pathlib import Path

import msgspec

from conformance.documents import read_document
from conformance.engine.results import REPORT_VERSION, Report

SCHEMA_PATH = Path(__file__).with_name("report.v1.schema.json")


def render(report: Report) -> str:
    """One result a line, for grep and diff. ASCII, since an input may hold a lone surrogate."""
    content = msgspec.to_builtins(report)
    results = ",\n".join(f"    {json.dumps(result)}" for result in content.pop("results"))
    head = json.dumps(
        {"version": content.pop("version"), "verdict": content.pop("verdict"), **content}, indent=2
    )
    return head.removesuffix("\n}") + f',\n  "results": [\n{results}\n  ]\n}}\n'


def read_report(path: Path) -> Report:
    return read_document(path, Report, syntax=".json", version=REPORT_VERSION)
