import subprocess

import pytest
from msgspec.structs import replace

from conformance.core.errors import CannotRun, ImplementationFault, NotApplicable
from conformance.core.findings import Finding
from conformance.core.settings import Settings
from conformance.engine.batches import in_batches
from conformance.engine.give_up import CRASHES_AT_THE_START, CRASHES_IN_A_ROW, HANGS_AT_THE_START
from conformance.engine.merge import merge
from conformance.engine.results import KnownPattern
from conformance.engine.verdict import conclude, exit_code, not_run
from conformance.reports import junit
from tests.engine.scripted import CRASH, MUST, OTHER_MUST, SHOULD, Scripted, report_of, statuses

PASSES = Scripted("calls/a/passes")


@pytest.mark.parametrize(
    ("check", "strict", "status", "verdict", "code"),
    [
        (Scripted("calls/b/x"), False, "passed", "certified", 0),
        (Scripted("calls/b/x", SHOULD), False, "warned", "certified", 0),
        (Scripted("calls/b/x", SHOULD), True, "failed", "not-certified", 1),
        (Scripted("calls/b/x", SHOULD, MUST), False, "failed", "not-certified", 1),
        (Scripted("calls/b/x", raises=ImplementationFault("exits")), False, "failed", "not-certified", 1),
        (Scripted("calls/b/x", raises=NotApplicable("no context")), False, "not-run", "certified", 0),
        (Scripted("calls/b/x", raises=KeyError("our bug")), False, "not-run", "incomplete", 2),
        (Scripted("calls/b/x", raises=CannotRun("the file is gone")), False, "not-run", "incomplete", 2),
        (Scripted("calls/b/x", raises=KeyboardInterrupt()), False, "not-run", "incomplete", 130),
    ],
)
def test_status_verdict_and_exit_code(check, strict, status, verdict, code):
    report = report_of(PASSES, check, strict=strict)
    assert (statuses(report), report.verdict, exit_code(report)) == (["passed", status], verdict, code)
    assert sum(report.counts.values()) == 2


@pytest.mark.parametrize("less", [{"only": ("*",)}, {"tools": ("a",)}, {"examples": 9}, {"share": (1, 2)}])
def test_less_than_a_whole_run_is_never_certified(less):
    report = report_of(PASSES, **less)
    assert (statuses(report), report.verdict, exit_code(report)) == (["passed"], "incomplete", 0)
    assert len(report.incomplete_because) == 1


def test_more_examples_still_certify():
    assert report_of(PASSES, examples=11).verdict == "certified"


def test_a_target_that_nothing_applies_to_is_not_certified():
    report = report_of(Scripted("calls/a/x", raises=NotApplicable("no")))
    assert (report.verdict, exit_code(report)) == ("incomplete", 2)


def test_known_failures_never_excuse_a_check_that_was_not_run():
    fails, skipped = Scripted("calls/a/x", MUST), Scripted("calls/a/y")
    known = (KnownPattern("*", None, None, "not yet", 2),)
    first, second = (report_of(fails, skipped, known=known, share=(index, 2)) for index in (1, 2))
    merged = merge({"1": first, "2": conclude(second, [not_run(skipped, "gave up on a")])})
    assert (statuses(merged), exit_code(merged)) == (["known-failure", "not-run"], 2)
    assert "<error" in junit.render(merged)


def test_the_most_harmful_finding_comes_first_however_rare():
    harmless = [Scripted(f"calls/a/{number}", Finding("REP-04", "wrong code")) for number in range(9)]
    report = report_of(
        *harmless, Scripted("calls/b/x", MUST), Scripted("calls/c/x", Finding("REQ-08", "leak"))
    )
    assert [group.requirement for group in report.findings] == ["REQ-08", MUST.requirement, "REP-04"]


def test_a_finding_that_needs_earlier_checks_names_them_in_its_command():
    (group,) = report_of(Scripted("calls/a/x", replace(MUST, after=("calls/b/y",)))).findings
    assert group.rerun.endswith("--jobs 1 --only calls/b/y --only calls/a/x")


def test_an_interrupted_run_is_incomplete_and_keeps_its_failures():
    report = report_of(Scripted("calls/a/x", MUST), Scripted("calls/b/x", raises=KeyboardInterrupt()))
    assert (report.verdict, statuses(report)) == ("incomplete", ["failed", "not-run"])


def test_fail_fast_counts_the_rest_as_not_run():
    suite = Scripted("calls/a/x", SHOULD), Scripted("calls/b/x", MUST), Scripted("calls/c/x")
    report = report_of(*suite, settings=Settings(fail_fast=True))
    assert (statuses(report), exit_code(report)) == (["warned", "failed", "not-run"], 1)


@pytest.mark.parametrize(("timeout", "tried"), [(600, CRASHES_AT_THE_START), (1e-12, HANGS_AT_THE_START)])
def test_an_implementation_that_never_answers_ends_the_run_early(timeout, tried):
    suite = [Scripted(f"calls/t{tool}/{number}", CRASH) for tool in range(49) for number in range(20)]
    report = report_of(*suite, settings=Settings(timeout=timeout))
    assert (report.counts["failed"], report.counts["not-run"]) == (tried, len(suite) - tried)
    assert (report.verdict, exit_code(report)) == ("not-certified", 1)


def test_one_crashing_tool_does_not_end_the_run_for_the_others():
    broken = [Scripted(f"calls/broken/{number}", CRASH) for number in range(100)]
    report = report_of(*broken, *(Scripted(f"calls/sound/{number}") for number in range(50)))
    assert (report.counts["failed"], report.counts["passed"]) == (1 + CRASHES_IN_A_ROW, 50)
    assert "gave up on broken" in report.results[99].reason


def test_scattered_crashes_are_all_reported():
    suite = [Scripted(f"calls/a/{number}", *[CRASH] * (number % 2)) for number in range(100)]
    assert statuses(report_of(*suite)) == ["passed", "failed"] * 50


def test_one_root_cause_is_one_finding_with_its_smallest_example():
    wide = [Scripted(f"calls/t{n % 3}/{n}", replace(MUST, params="x" * (300 - n))) for n in range(200)]
    first, second = report_of(Scripted("calls/a/x", OTHER_MUST), *wide).findings
    assert (first.count, first.tools, first.example_id) == (200, ("t0", "t1", "t2"), "calls/t1/199")
    assert first.rerun.endswith("--only calls/t1/199")
    assert (second.count, second.cause) == (1, OTHER_MUST.cause)


@pytest.mark.parametrize("name", ["it's $(id) *", "two\nlines \x1b 'é' \\n \"$HOME\""])
def test_a_shell_reads_the_rerun_command_back_unchanged(name):
    (finding,) = report_of(Scripted(f"custom/a/{name}", MUST)).findings
    script = f'ghconform() {{ printf %s "${{@: -1}}"; }}; {finding.rerun}'
    assert finding.rerun.isprintable()
    assert subprocess.check_output(["bash", "-c", script]).decode() == f"custom/a/{name}"


def test_batches_open_with_each_tool_and_end_with_the_whole_target():
    whole = [Scripted(f"host/-/{number}") for number in range(9)]
    for check in whole:
        check.tool, check.requirements = None, ()
    suite = [
        *whole,
        *(Scripted(f"calls/{tool}/{n}") for tool, size in ("a2", "b3") for n in range(int(size))),
    ]
    batches = [(batch[0].tool, len(batch)) for batch in in_batches(suite)]
    assert batches == [("a", 1), ("b", 1), ("b", 2), ("a", 1), (None, 9)]
