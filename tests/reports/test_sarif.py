"""SARIF is held against its published schema, and against what GitHub's code scanning requires."""

import json
import re
from functools import cache
from pathlib import Path

import pytest
from jsonschema import Draft7Validator, validators
from msgspec.structs import replace

from conformance.cli import main
from conformance.engine.results import KnownPattern
from conformance.reports import sarif
from conformance.suites.recordings.archives import members
from conformance.suites.recordings.pins import pins
from tests.engine.scripted import MUST, Scripted, report_of
from tests.recordings.cache import require_cached
from tests.reports.samples import audit_report, flawed_audit, hostile_report, mixed_report


@cache
def validator():
    require_cached([pins().specs["sarif"]])
    [(_, content)] = members(pins().specs["sarif"], r"schemas/(sarif-2\.1\.0)-rtm\.5\.json")
    schema = json.loads(content)
    return validators.validator_for(schema)(schema, format_checker=Draft7Validator.FORMAT_CHECKER)


def run_of(report):
    return json.loads(sarif.render(report))["runs"][0]


def fingerprints(report):
    return [result["partialFingerprints"]["primaryLocationLineHash"] for result in run_of(report)["results"]]


@pytest.mark.recorded
@pytest.mark.parametrize("make", [mixed_report, hostile_report, flawed_audit, lambda: audit_report("a")])
def test_it_fits_the_schema(make):
    log = json.loads(sarif.render(make()))
    validator().validate(log)
    log["runs"][0]["results"].append({"message": {"text": "x"}, "level": "fatal"})
    assert not validator().is_valid(log)


@pytest.mark.parametrize("make", [mixed_report, hostile_report, flawed_audit])
def test_it_has_all_that_github_requires(make):
    run = run_of(make())
    rules = run["tool"]["driver"]["rules"]
    assert sorted({result["ruleId"] for result in run["results"]}) == [rule["id"] for rule in rules]
    for rule in rules:
        assert all(
            0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription", "help")
        )
    for result in run["results"]:
        [location] = result["locations"]
        assert location["physicalLocation"]["artifactLocation"]["uri"] in ("README.md", "src/my%20server.js")
        assert len(location["physicalLocation"]["region"]) == 4
        unescaped = re.sub(r"\\[\\\[\]]|\{\{|\}\}", "", result["message"]["text"])
        assert not set(unescaped) & set("[]{}")
    assert len(set(fingerprints(make()))) == len(run["results"])


def test_the_consequence_leads_and_hardening_is_of_low_severity():
    run = run_of(flawed_audit())
    scores = {
        rule["id"]: rule["properties"].get("security-severity") for rule in run["tool"]["driver"]["rules"]
    }
    assert scores == {"AUD-02/hardening": "2.0", "AUD-04": "8.0", "incomplete-run": None}
    _, traversal, echo = run["results"]
    assert traversal["message"]["text"].startswith("`remove_permission` with the permission `..` deletes")
    assert (traversal["level"], echo["level"]) == ("error", "warning")
    assert {result["level"] for result in run_of(flawed_audit(strict=True))["results"]} == {"error"}


def test_a_fingerprint_outlasts_a_change_of_example_and_an_excuse():
    first = report_of(Scripted("calls/get_repo/a", MUST))
    later = Scripted("calls/get_issue/b", replace(MUST, params="other")), Scripted("calls/get_repo/c", MUST)
    excused = report_of(*later, known=(KnownPattern("*", None, None, "next release", 2),))
    assert fingerprints(first) == fingerprints(report_of(*later)) == fingerprints(excused)
    assert run_of(excused)["results"][0]["suppressions"] == [
        {"kind": "external", "justification": "next release"}
    ]
    assert run_of(first)["results"][0]["suppressions"] == []


def test_only_a_whole_run_without_findings_looks_clean():
    whole, part = audit_report("ab"), audit_report("ab", keep=lambda name: name[0] == "a", tools=("a",))
    assert (run_of(whole)["results"], run_of(whole)["invocations"][0]["executionSuccessful"]) == ([], True)
    assert [(each["ruleId"], each["level"]) for each in run_of(part)["results"]] == [
        ("incomplete-run", "error")
    ]
    assert not run_of(part)["invocations"][0]["executionSuccessful"]


def test_findings_past_githubs_limit_are_counted(monkeypatch):
    monkeypatch.setattr(sarif, "MAX_RESULTS", 3)
    report = report_of(*(Scripted(f"calls/a/{name}", replace(MUST, cause=name)) for name in "vwxyz"))
    *_, last = results = run_of(report)["results"]
    assert (len(results), "lacks the last 3 findings" in last["message"]["text"]) == (3, True)


def test_the_location_counts_from_the_repository_and_survives_a_merge(tmp_path, monkeypatch, capsys):
    (tmp_path / ".git").mkdir()
    (tmp_path / "guest").mkdir()
    monkeypatch.chdir(tmp_path / "guest")
    Path("mine.py").write_text("from reference_impl.guest import guest\n")
    Path("pyproject.toml").write_text('[tool.ghconform]\npython = "mine:guest"\nsarif = "first.sarif"\n')
    assert main(["certify", "--only=rules/get_repo/repo/dot", "--json=r.json"]) == 0
    assert main(["merge", "r.json", "--sarif=merged.sarif"]) == 0
    assert '"uri": "guest/mine.py"' in Path("first.sarif").read_text()
    assert Path("merged.sarif").read_text() == Path("first.sarif").read_text()
