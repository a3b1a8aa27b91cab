"""Writes and reads the JSON report, which docs/schemas/report.v1.json describes."""

import json
from pathlib import Path
from typing import Any

import msgspec

from conformance.core.documents import read_document
from conformance.engine.results import REPORT_VERSION, Report
from conformance.reports import extent
from conformance.reports.decision import Decision, decide


def render(report: Report) -> str:
    """Each result gets one line, for grep and diff. It is ASCII, since an input may hold a lone surrogate."""
    content = msgspec.to_builtins(report)
    results = ",\n".join(f"    {json.dumps(result)}" for result in content.pop("results"))
    files = ",\n".join(f"    {json.dumps(file)}" for file in content.pop("coverage"))
    top = {key: content.pop(key) for key in ("version", "verdict")}
    if decision := decide(report):
        top["decision"] = msgspec.to_builtins(decision)
    top |= {"not_covered": extent.not_covered(report, report.results), "progress": extent.progress(report)}
    head = json.dumps(top | content, indent=2)
    coverage = f',\n  "coverage": [\n{files}\n  ]' if files else ""
    return head.removesuffix("\n}") + coverage + f',\n  "results": [\n{results}\n  ]\n}}\n'


def schema() -> dict[str, Any]:
    about = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "A report of ghconform"}
    described = msgspec.json.schema(Report)
    described["$defs"] |= msgspec.json.schema(Decision)["$defs"]
    described["$defs"]["Report"]["required"].insert(0, "version")
    described["$defs"]["Report"]["properties"] |= {  # These follow from the rest, and are never read back.
        "decision": {"$ref": "#/$defs/Decision"},
        "not_covered": {"type": "array", "items": {"type": "string"}},
        "progress": {"type": "string"},
    }
    return about | described


def read_report(path: Path) -> Report:
    return read_document(path, Report, syntax=".json", version=REPORT_VERSION)
