"""A certificate says what of the implementation never ran."""

import ast
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.adapters.test_node_example import needs_node
from tests.feedback.guests import ROOT, write

GUEST = '''"""A docstring is no statement."""
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    import nothing


def schema():
    return "{}"


description = schema


def execute(params, context, http):
    if "get_issue" in context:
        code = "an issue"
    elif len(params) > 10**9:
        code = "huge"
        print(code)
    else:
        code = "other" if context else "never"
    return {"type": "failure", "kind": "input", "code": code}
'''
TWO_CALLS = "certify --python small --only calls/get_repo/smallest --only calls/get_issue/smallest"
EXPECTED = {
    "path": "small.py",
    "reached_lines": [2, 7, 11, 14, 15, 16, 17, 21, 22],
    "missed_lines": [8, 18, 19],
    "reached_branches": [[15, 0], [15, 1], [17, 1], [21, 0]],
    "missed_branches": [[17, 0], [21, 1]],
}


@pytest.fixture(autouse=True)
def _with_the_guest(_in_a_folder_of_its_own):
    write({"small.py": GUEST})


def coverage_in(file):
    return json.loads(Path(file).read_text())["coverage"]


def test_each_report_names_what_was_not_reached(ghconform):
    _, out = ghconform(f"{TWO_CALLS} --jobs 1 --json r.json --html r.html --coverage lcov.info")
    assert "4 of 6 branches (66%), and 9 of 12 lines" in out
    assert "small.py 8, 18-19, 21 (a branch)" in out
    assert "<dt>small.py</dt><dd>8, 18-19, 21 (a branch)</dd>" in Path("r.html").read_text()
    assert coverage_in("r.json") == [EXPECTED]
    records = Path("lcov.info").read_text().splitlines()
    assert {"SF:small.py", "DA:16,1", "DA:18,0", "BRDA:17,0,0,0", "BRDA:17,0,1,1", "BRH:4"} <= set(records)


@pytest.mark.slow
def test_workers_and_shards_add_up_to_the_whole(ghconform):
    ghconform(f"{TWO_CALLS} --jobs 2 --json whole.json")
    for shard in (1, 2):
        ghconform(f"{TWO_CALLS} --shard {shard}/2 --json {shard}.json")
    ghconform("merge 1.json 2.json --json merged.json --coverage coverage.xml")
    assert coverage_in("1.json") != coverage_in("whole.json") == coverage_in("merged.json") == [EXPECTED]
    root = ElementTree.parse("coverage.xml").getroot()
    assert (root.get("branches-covered"), root.get("lines-valid")) == ("4", "12")
    assert (
        root.find(".//class[@filename='small.py']//line[@number='17']").get("condition-coverage")
        == "50% (1/2)"
    )


def test_a_command_is_told_to_use_its_own_tool(ghconform):
    code, out = ghconform("certify --exec 'node guest.mjs' --coverage lcov.info")
    assert (code, "docs/coverage.md" in out) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--branch", "--source=."]])
def test_coverage_run_sees_the_guest_in_its_child_process(flags):
    coverage = [sys.executable, "-m", "coverage"]
    subprocess.run([*coverage, "run", *flags, "-m", "conformance", *TWO_CALLS.split()], capture_output=True)
    subprocess.run([*coverage, "json", "--include=small.py"], check=True, capture_output=True)
    assert json.loads(Path("coverage.json").read_text())["files"]["small.py"]["missing_lines"] == [8, 18, 19]


@needs_node
@pytest.mark.slow
def test_node_writes_its_own_data(ghconform):
    command = f"env NODE_V8_COVERAGE=data node {ROOT}/examples/node/guest.mjs"
    assert ghconform(f"certify --exec '{command}' --only calls/get_repo/smallest")[0] == 0
    scripts = [each for file in Path("data").iterdir() for each in json.loads(file.read_text())["result"]]
    functions = [
        each for script in scripts if script["url"].endswith("/tools.mjs") for each in script["functions"]
    ]
    ran = {each["functionName"] for each in functions if each["ranges"][0]["count"]}
    assert ("repoPath" in ran, "issuePath" in ran) == (True, False)


GO = """package main

import ("bufio"; "fmt"; "os"; "strings")

func answer(line string) string {
	if strings.Contains(line, `"type":"hello"`) {
		return `{"type":"hello","protocol":1}`
	}
	return refuse()
}

func refuse() string { return `{"type":"failure","kind":"input","code":"missing_invocation_context"}` }

func unused() string { return "" }

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		fmt.Println(answer(lines.Text()))
	}
}
"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("go"), reason="needs Go 1.20")
def test_go_writes_its_own_data(ghconform, tmp_path):
    def go(*words):
        environment = os.environ | {"GOCACHE": str(tmp_path / "go"), "GOTOOLCHAIN": "local", "GOPROXY": "off"}
        return subprocess.run(
            ["go", *words], check=True, capture_output=True, text=True, env=environment
        ).stdout

    write({"main.go": GO, "go.mod": "module guest\n\ngo 1.20\n"})
    go("build", "-cover", "-o", "guest", ".")
    Path("data").mkdir()
    ghconform("certify --exec 'env GOCOVERDIR=data ./guest' --only calls/get_repo/smallest")
    go("tool", "covdata", "textfmt", "-i=data", "-o=cover.out")
    shares = {
        line.split()[1]: line.split()[2] for line in go("tool", "cover", "-func=cover.out").splitlines()
    }
    assert (shares["refuse"], shares["unused"]) == ("100.0%", "0.0%")


EXPLAINED = {"_SIGNED_ZERO_DECODER": "JSON libraries disagree on `-0`, so the suite has no case for it."}
"""How each line of the reference guest starts that a default run does not reach in full, and the reason."""


@pytest.mark.slow
def test_a_default_run_reaches_every_branch_of_the_reference():
    command = [sys.executable, "-m", "conformance", "certify", "--no-config", "--json", "report.json"]
    subprocess.run(command, check=True, capture_output=True)
    files = coverage_in("report.json")
    with_code = {
        path for path in (ROOT / "reference_impl/guest").rglob("*.py") if ast.parse(path.read_text()).body[1:]
    }
    assert with_code <= {ROOT / file["path"] for file in files}
    missed = {
        (ROOT / file["path"]).read_text().splitlines()[line - 1].split()[0]
        for file in files
        for line in (*file["missed_lines"], *(line for line, _ in file["missed_branches"]))
    }
    assert missed == EXPLAINED.keys()
