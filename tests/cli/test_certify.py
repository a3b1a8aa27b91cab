import json
import shlex
from pathlib import Path

import pytest

from conformance import __version__
from conformance.app import planning
from conformance.contract.case_documents import case_file
from conformance.core.findings import Finding
from conformance.suites import recordings
from tests.engine.scripted import Scripted


def test_with_no_target_it_certifies_the_reference(certify, small_suite):
    ran = certify()
    assert (ran.code, ran.report["verdict"], ran.report["suite"]["version"]) == (0, "certified", __version__)
    assert [result["id"] for result in ran.report["results"]] == [check.id for check in small_suite]
    assert ran.report["target"]["digest"].startswith("sha256:")
    assert ran.out.splitlines()[-1].startswith("CERTIFIED")


def test_one_flaw_is_one_finding_whose_command_reruns_it(certify, ghconform):
    ran = certify(guest="ForgetsAccept")
    (finding,) = ran.report["findings"]
    assert (ran.code, finding["requirement"], ran.out.count("FAILED")) == (1, "REQ-07", 1)
    assert finding["count"] == ran.report["counts"]["failed"] > 48
    assert all(part in ran.out for part in (finding["text"], "application/vnd.github+json", finding["rerun"]))
    again = ghconform(*shlex.split(finding["rerun"])[1:])
    assert again.code == 1
    assert "1 check: 1 failed" in again.out


@pytest.mark.parametrize(
    ("guest", "words", "code", "verdict"),
    [
        ("Impatient", [], 0, "certified"),
        ("Impatient", ["--strict"], 1, "not-certified"),
        ("BreaksGetIssue", ["--tools", "get_repo,list_repos"], 0, "incomplete"),
        ("BreaksGetIssue", ["--only", "calls/*"], 1, "not-certified"),
        ("Sound", ["--examples", "1"], 0, "incomplete"),
        ("Sound", ["--shard", "2/2"], 0, "incomplete"),
    ],
)
def test_verdicts(certify, guest, words, code, verdict):
    ran = certify(*words, guest=guest)
    assert (ran.code, ran.report["verdict"]) == (code, verdict)
    assert sum(ran.report["counts"].values()) + ran.report["filtered_out"] == ran.report["suite"]["checks"]


def test_fail_fast(certify):
    assert certify("--fail-fast", guest="ForgetsAccept").report["counts"]["failed"] == 1


def test_a_guest_that_always_crashes_ends_the_run_and_its_text_stays_text(certify, small_suite):
    ran = certify(guest="Crashes")
    assert (ran.code, ran.report["counts"]["not-run"]) == (1, len(small_suite) - 10)
    assert r"\x1b[2J[bold]boom" in ran.out


def test_the_seed_and_examples_reach_the_suite(certify, monkeypatch):
    monkeypatch.setattr(planning, "guest_suite", lambda _, *given: [Scripted("calls/a/{}-{}".format(*given))])
    report = certify("--seed", "7", "--examples", "500").report
    assert (report["results"][0]["id"], report["seed"]) == ("calls/a/7-500", 7)


@pytest.mark.parametrize(("words", "sources"), [([], recordings.SOURCES), (["--sources=a,b"], ["a", "b"])])
def test_recordings_join_the_suite(certify, monkeypatch, words, sources):
    monkeypatch.setattr(
        recordings,
        "recorded_checks",
        lambda contract, names, _: [Scripted(f"recorded/a/{name}") for name in names],
    )
    report = certify("--recorded", "--only=recorded/*", *words).report
    assert [result["id"] for result in report["results"]] == [f"recorded/a/{name}" for name in sources]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--only", "no-such-check"], "no check matches `no-such-check`"),
        (["--only", "recorded/*"], "come with `certify --recorded`"),
        (["--only", "host/*"], "come with `certify --mcp COMMAND`"),
        (["--tools", ""], "--tools"),
        (["--shard", "3/2"], "I from 1 to N"),
        (["--jobs", "0"], "--jobs"),
        (["--timeout", "nan"], "--timeout"),
        (["--sandbox"], "--sandbox needs --wasm or --package"),
        (["--sources", "pygithub"], "--sources needs --recorded"),
        (["--python", "no_such_module", "--in-process"], "no module 'no_such_module'"),
        (["--exec", "no-such-program"], "cannot start"),
        (["--wasm", "absent.wasm"], "absent.wasm"),
        (["--known-failures", "absent.toml"], "absent.toml: No such file"),
        (["--cases", "absent"], "absent"),
        (["--html", "."], "it is a folder"),
        (["--html", "report.json"], "name the same file"),
        (["--known-failures", "mine.toml", "--html", "mine.toml"], "name the same file"),
    ],
)
def test_what_cannot_run_exits_2_with_the_cause(certify, words, message):
    ran = certify(*words)
    assert (ran.code, ran.report, ran.out) == (2, None, "")
    assert message in ran.err
    assert "Traceback" not in ran.err


def test_a_report_is_written_through_a_link(certify):
    Path("kept.md").touch()
    Path("link.md").symlink_to("kept.md")
    certify("--markdown", "link.md")
    assert Path("link.md").is_symlink()
    assert Path("kept.md").read_text().startswith("# Certified")


def test_known_failures_from_writing_to_stale(certify):
    assert certify("--write-known-failures", "known.toml", guest="BreaksGetIssue").code == 0
    ran = certify("--known-failures", "known.toml", guest="BreaksGetIssue")
    assert (ran.code, ran.report["verdict"]) == (0, "not-certified")
    assert certify("--known-failures", "known.toml", guest="ForgetsAccept").code == 1
    mended = certify("--known-failures", "known.toml", guest="Sound")
    assert mended.code == 1
    assert "calls/get_issue/smallest (REQ-02) no longer fails" in mended.out


@pytest.mark.parametrize(("guest", "asks"), [("BreaksGetIssue", True), ("Sound", False)])
def test_reasons_are_asked_for_only_when_an_entry_lacks_one(certify, guest, asks):
    ran = certify("--write-known-failures", "known.toml", guest=guest)
    assert "Wrote known.toml" in ran.err
    assert ("give each new entry its reason" in ran.err) is asks


def test_a_run_that_ends_early_writes_no_known_failures(certify):
    ran = certify("--write-known-failures", "known.toml", guest="Crashes")
    assert (ran.code, Path("known.toml").exists()) == (1, False)


def test_shards_merge_into_a_certificate(ghconform, certify):
    for index in "123":
        ghconform("certify", "-j1", "--shard", f"{index}/3", "--json", f"shards/{index}.json")
    files = [f"shards/{index}.json" for index in "123"]
    assert ghconform("merge", *files, "--json", "all.json", "--html", "all.html").code == 0
    merged = json.loads(Path("all.json").read_text())
    assert (merged["verdict"], merged["results"]) == ("certified", certify().report["results"])
    partial = ghconform("merge", *files[:2])
    assert (partial.code, "INCOMPLETE" in partial.out) == (2, True)
    Path(files[0]).write_text('{"version": 1')
    assert "shards/1.json" in ghconform("merge", *files).err


def test_a_saved_check_replays_as_a_case_of_ones_own(ghconform, certify):
    assert ghconform("explain", "calls/get_issue/smallest", "--save", "mine/one.json").code == 0
    ran = certify("--cases", "mine", "--only", "custom/*", guest="BreaksGetIssue")
    assert [result["status"] for result in ran.report["results"]] == ["failed"]
    Path("mine/two.yaml").write_text("version: 1\ncases:\n  - id: x\n    tool: 5\n")
    assert "two.yaml" in certify("--cases", "mine").err


def test_a_failing_generated_input_is_saved_and_replays(certify, small_suite, monkeypatch):
    (check,) = (check for check in small_suite if check.id == "calls/get_issue/smallest")
    finding = Finding("REQ-02", "wrong method", case=case_file(check.cases()))
    monkeypatch.setattr(planning, "guest_suite", lambda *_: [Scripted("properties/get_issue/x", finding)])
    certify("--save-cases", "found")
    replay = "--cases", "found", "--only", "custom/*"
    assert [certify(*replay, guest=guest).code for guest in ("BreaksGetIssue", "Sound")] == [1, 0]


def test_of_many_fixed_calls_the_one_that_failed_is_saved_and_replays(certify):
    ran = certify("--save-cases", "found", "--only", "failures/get_repo/every-status", guest="HidesGone")
    [file] = Path("found").iterdir()
    assert f"Wrote {file}" in ran.err
    assert [case["id"] for case in json.loads(file.read_text())["cases"]] == ["failures/get_repo/410"]
    replay = "--cases", "found", "--only", "custom/*"
    assert [certify(*replay, guest=guest).code for guest in ("HidesGone", "Sound")] == [1, 0]


def test_a_finding_that_no_case_can_show_is_named(certify, monkeypatch):
    check = Scripted("dispatch/describe", Finding("DISP-12", "has no description"))
    monkeypatch.setattr(planning, "guest_suite", lambda *_: [check])
    assert "No case file can show `DISP-12: has no description`" in certify("--save-cases", "found").err
