import json
import os
import shutil

import pytest

from conformance.cli import main
from conformance.contract import built_in
from tests.adapters.support import ROOT

TOOLS = ["get_authenticated_user", "get_repo", "get_issue", "list_releases", "create_issue_comment"]
needs_node = pytest.mark.skipif(
    not shutil.which("node") and os.environ.get("CI") != "true", reason="needs Node.js 20"
)


@pytest.mark.slow
@needs_node
def test_the_example_passes_for_its_tools_and_is_incomplete(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    path = tmp_path / "report.json"
    target = ["--no-config", "--exec", "node examples/node/guest.mjs"]
    assert main(["certify", *target, "--tools", ",".join(TOOLS), "--json", str(path)]) == 0
    report = json.loads(path.read_bytes())
    ran = [result for result in report["results"] if result["status"] != "not-run"]
    assert report["verdict"] == "incomplete"
    assert "schema() and the context, which --tools leaves out" in report["not_covered"]
    assert {result["status"] for result in ran} == {"passed"}
    assert {result["tool"] for result in ran} >= set(TOOLS)


@needs_node
def test_its_schemas_are_right_for_its_tools(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    others = dict.fromkeys(built_in().tools.keys() - TOOLS)
    (five := tmp_path / "five.json").write_text(json.dumps({"version": 1, "tools": others}))
    target = ["--no-config", "--exec", "node examples/node/guest.mjs"]
    assert main(["certify", *target, f"--contract={five}", "--only=dispatch/describe"]) == 0
