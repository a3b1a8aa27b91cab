"""Properties in a certification, `ghconform fuzz` and `ghconform diff`."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
GUESTS = "tests.fuzz.guests"


def fuzz(guest, flags):
    return f"fuzz --python {GUESTS}:{guest} --in-process --seed 1 {flags}"


def saved_cases():
    return [json.loads(file.read_text())["cases"][0] for file in sorted(Path("ghconform-findings").iterdir())]


def test_the_reference_survives_and_the_counts_add_up(ghconform):
    code, out = ghconform("fuzz --examples 600 --seed 1 --tools get_repo,create_issue,list_issues")
    assert (code, "Seed 1: 600 inputs" in out, "0 findings" in out) == (0, True, True)
    tables = re.findall(r"^(?:tool|rule) +inputs.*?\n(.*?)\n\n", out, re.MULTILINE | re.DOTALL)
    assert [sum(int(row.split()[1]) for row in table.splitlines()) for table in tables] == [600, 600]
    assert list(Path().iterdir()) == []


@pytest.mark.slow
def test_a_time_budget_ends_the_run(ghconform):
    code, out = ghconform("fuzz --time 1.5 --tools get_repo")
    assert (code, "0 findings" in out) == (0, True)


def test_a_finding_is_shrunk_saved_and_replayed(ghconform, monkeypatch):
    monkeypatch.setattr("conformance.engine.shrink.SHRINK_SECONDS", 600)
    code, out = ghconform(
        fuzz("DropsPercentSigns", "--only properties/remove_issue_label/name --examples 500")
    )
    (case,) = saved_cases()
    assert (code, out.count("FAILED REQ-03")) == (1, 1)
    assert case["params"]["name"] == "%"
    code, out = ghconform(re.search("replay +ghconform (.*)", out)[1])
    assert (code, "FAILED REQ-03" in out) == (1, True)
    assert ghconform("certify --cases ghconform-findings --only 'custom/*'")[0] == 0


@pytest.mark.parametrize(
    ("guest", "only", "requirement"),
    [
        ("SendsBeforeItRejects", "get_combined_status/ref", "VAL-01"),
        ("SkipsAnIssueOnLaterPages", "any-feed", "REP-14"),
        ("FailsEveryOtherCall", "get_repo/owner", "RUN-02"),
    ],
)
def test_it_names_the_requirement(ghconform, guest, only, requirement):
    code, out = ghconform(fuzz(guest, f"--only {only} --examples 300"))
    assert (code, f"FAILED {requirement}" in out) == (1, True)


def test_a_warning_fails_only_a_strict_run(ghconform):
    code, out = ghconform(fuzz("HasAnotherTimeout", "--tools get_repo --examples 20"))
    assert (code, "WARNED REQ-10" in out) == (0, True)
    assert ghconform(fuzz("HasAnotherTimeout", "--tools get_repo --examples 20 --strict"))[0] == 1


def test_fail_fast(ghconform):
    code, out = ghconform(
        fuzz("SendsBeforeItRejects", "--only get_combined_status/ref --time 600 --fail-fast")
    )
    assert (code, "Stopped early: --fail-fast" in out) == (1, True)


def test_a_guest_that_always_crashes_ends_the_run(ghconform):
    code, out = ghconform(fuzz("Crashes", "--time 600"))
    assert (code, "gave no well-formed outcome in any check" in out, "\x1b" in out) == (1, True, False)


@pytest.mark.slow
def test_an_interrupted_run_keeps_its_findings(ghconform):
    code, out = ghconform(fuzz("IsInterruptedAfterAFault", "--tools get_repo --time 600"))
    assert (code, "Stopped early: interrupted" in out, len(saved_cases())) == (130, True, 1)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("fuzz --time 0", "above 0"),
        ("fuzz --time nan", "above 0"),
        ("fuzz --examples 1.5", "whole number"),
        ("fuzz --tools get_rep", "Did you mean get_repo"),
        ("fuzz --only nothing-like-it", "no check matches"),
        ("fuzz --python missing_module:guest", "missing_module"),
        ("diff reference", "required"),
        ("diff reference guest.js", "names no guest"),
    ],
)
def test_bad_flags(ghconform, line, words):
    code, out = ghconform(line)
    assert (code, words in out) == (2, True)


@pytest.mark.slow
def test_a_seed_gives_the_same_inputs_in_any_process(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    outputs = []
    for flags in ([], ["--in-process"]):
        command = [
            "fuzz",
            "--python",
            f"{GUESTS}:CallsEveryRejectionInput",
            "--seed=5",
            "--examples=200",
            "--tools=get_combined_status,create_issue",
            *flags,
        ]
        ran = subprocess.run(
            [sys.executable, "-m", "conformance", *command],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=True,
        )
        outputs.append(ran.stdout.partition("Seed 5")[0])
    assert "to reject" in outputs[0]
    assert outputs[0] == outputs[1]


def test_a_certification_runs_the_properties_and_keeps_the_input(ghconform):
    target = f"--python {GUESTS}:SendsBeforeItRejects --in-process"
    code, _ = ghconform(f"certify {target} --only properties/get_combined_status/ref --json report.json")
    (result,) = json.loads(Path("report.json").read_text())["results"]
    assert (code, result["findings"][0]["case"]["cases"][0]["params"]["ref"]) == (1, "")


def diff(first, second, flags="--only get_combined_status/ref"):
    sides = [f"python:{GUESTS}:{name}" if name != "reference" else name for name in (first, second)]
    return f"diff {shlex.join(sides)} --seed 1 --examples 200 {flags}"


@pytest.mark.parametrize(
    ("first", "second", "exit_code", "words"),
    [
        ("reference", "reference", 0, "0 findings"),
        ("reference", "CallsEveryRejectionInput", 0, "the kind of a rejection"),
        ("reference", "SendsBeforeItRejects", 1, "VAL-01: B alone"),
        ("HasAnotherTimeout", "reference", 1, "REQ-10: A alone"),
        ("SendsBeforeItRejects", "SendsBeforeItRejects", 0, "Both depart from the contract alike"),
    ],
)
def test_diff(ghconform, first, second, exit_code, words):
    code, out = ghconform(diff(first, second))
    assert (code, words in out) == (exit_code, True)


def test_diff_shows_two_guests_that_are_wrong_in_different_ways(ghconform):
    code, out = ghconform(diff("DropsPercentSigns", "DoublesPercentSigns", "--only remove_issue_label/name"))
    assert (code, "both, in different ways" in out) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize("guest", ["Crashes", "LacksGetRepo", "RejectsEverything"])
def test_two_guests_that_are_broken_alike_are_not_called_unchanged(ghconform, guest):
    code, out = ghconform(diff(guest, guest, "--tools get_repo"))
    assert (code, "No change" in out, "compared in 1 tool: get_repo" in out) == (2, False, True)


def test_two_guests_that_do_not_start_give_notes_that_say_so(ghconform):
    code, out = ghconform("diff exec:false exec:false --tools get_repo --examples 5 --markdown notes.md")
    assert (code, "INCOMPLETE" in out) == (2, True)
    assert "Nothing was compared in 1 tool" in Path("notes.md").read_text()


def test_a_budget_that_misses_a_tool_is_not_green(ghconform):
    code, out = ghconform("fuzz --examples 3 --seed 1 --tools get_repo,get_issue,list_repos,fork_repo")
    assert (code, "No valid input was put to" in out, "INCOMPLETE" in out) == (2, True, True)


def test_a_narrowed_run_says_so(ghconform):
    code, out = ghconform("fuzz --examples 100 --seed 1 --tools get_repo,get_issue")
    assert (code, "0 findings; examined 2 of 49 tools, narrowed by a filter" in out) == (0, True)


@pytest.mark.slow
def test_a_tool_that_only_crashes_is_given_up_and_the_others_get_the_budget(ghconform):
    line = "fuzz --python tests.fuzz.releases:CrashesInOneTool --in-process --seed 1 --no-dictionary"
    code, out = ghconform(f"{line} --tools get_repo,get_issue --examples 1000")
    assert (code, "Not run: gave up on get_repo" in out, "Seed 1: 1,000 inputs" in out) == (1, True, True)
    assert re.search(r"^get_repo +10 ", out, re.MULTILINE)
