"""v1/ holds what the first release wrote. Those files are never changed, and every release must open them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from jsonschema import validate

from conformance.cli import main

STORED = Path(__file__).with_name("v1")
REPORT_SCHEMA = json.loads((Path(__file__).parents[2] / "docs/schemas/report.v1.json").read_bytes())


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "project"))
    monkeypatch.setattr(sys, "path", list(sys.path))


def statuses(file):
    return {result["id"]: result["status"] for result in json.loads(Path(file).read_bytes())["results"]}


def test_its_settings_cases_and_known_failures_give_the_same_results():
    then = statuses("reports/known.json")
    only = [f"--only={id}" for id in then]
    assert main(["certify", "--config=settings.toml", "--json=now.json", *only]) == 0
    assert statuses("now.json") == then
    assert {"passed", "warned", "known-failure"} <= set(then.values())


def test_the_reference_passes_every_stored_case():
    assert main(["certify", "--no-config", "--cases=cases", "--only=custom/*", "--json=now.json"]) == 0
    assert list(statuses("now.json").values()) == ["passed"] * 8


@pytest.mark.parametrize(("name", "code"), [("failed", 1), ("known", 0)])
def test_its_reports_are_rendered_by_a_release_of_another_version(name, code, capsys):
    stored = json.loads(Path(f"reports/{name}.json").read_bytes())
    validate(stored, REPORT_SCHEMA)
    stored["suite"]["version"] = "0.0.1"
    Path("old.json").write_text(json.dumps(stored))
    formats = ["--json=r.json", "--html=r.html", "--markdown=r.md", "--junit=r.xml"]
    assert main(["merge", "old.json", *formats]) == code
    assert statuses("r.json") == statuses("old.json")
    assert "REQ-02: wrong method" in capsys.readouterr().out
    assert all("calls/get_issue/" in Path(file).read_text() for file in ("r.html", "r.xml"))


def test_its_shards_merge():
    assert main(["merge", "reports/shard-1.json", "reports/shard-2.json", "--json=r.json"]) == 0
    assert statuses("r.json") == statuses("reports/known.json")


def test_its_snapshots_of_the_reference_still_match():
    Path("__snapshots__").mkdir()
    Path("snapshots.ambr").rename("__snapshots__/test_github.ambr")
    test = (
        "def test_regression(ghconform_transcript, snapshot):\n    assert ghconform_transcript == snapshot\n"
    )
    Path("test_github.py").write_text(test)
    argv = [sys.executable, "-m", "pytest", "-q", "--ghconform-python=reference_impl.guest:guest"]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert "49 passed" in done.stdout
    assert done.returncode == 0
