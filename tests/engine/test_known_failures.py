import pytest
from msgspec.structs import replace

from conformance.core.errors import CannotRun, NotApplicable
from conformance.core.findings import Finding
from conformance.core.jsonvalue import Difference
from conformance.core.settings import Settings
from conformance.engine.judge import NOT_IMPLEMENTED
from conformance.engine.known_failures import read_known_failures
from conformance.engine.known_failures_writer import write_known_failures
from conformance.engine.runner import run_plan
from conformance.engine.verdict import exit_code
from tests.engine.scripted import MUST, OTHER_MUST, SHOULD, Scripted, plan_of, statuses

FAILS, PASSES = Scripted("calls/a/fails", MUST), Scripted("calls/b/passes")


def entry(pattern, more=""):
    return f'[[failure]]\nids = ["{pattern}"]\nreason = "not yet"\n{more}\n'


@pytest.fixture
def file(tmp_path):
    return tmp_path / "known.toml"


@pytest.fixture
def judged(file):
    def run(entries, *suite, **how):
        file.write_text(f"version = 1\n{entries}")
        return run_plan(plan_of(list(suite), known=read_known_failures(file, suite), **how))

    return run


@pytest.fixture
def rewritten(file):
    def run(*suite, **how):
        source = str(file) if file.exists() else None
        known = read_known_failures(file, suite) if source else ()
        plan = plan_of(list(suite), known=known, settings=Settings(known_failures=source), **how)
        return write_known_failures(file, plan, run_plan(plan))

    return run


def test_known_failures_alone_exit_0_and_do_not_certify(judged):
    report = judged(entry("calls/a/*"), FAILS, PASSES)
    assert statuses(report) == ["known-failure", "passed"]
    assert (report.verdict, exit_code(report), report.findings[0].reasons) == (
        "not-certified",
        0,
        ("not yet",),
    )


@pytest.mark.parametrize("narrowing", [f'requirement = "{MUST.requirement}"', f'cause = "{MUST.cause}"'])
def test_an_entry_does_not_hide_another_fault_in_its_check(judged, narrowing):
    report = judged(entry("calls/a/x", narrowing), Scripted("calls/a/x", MUST, OTHER_MUST))
    assert (report.results[0].findings, exit_code(report)) == ((OTHER_MUST,), 1)


@pytest.mark.parametrize(("pattern", "state"), [(PASSES.id, "now-passes"), ("calls/c/*", "matches-nothing")])
def test_a_stale_entry_fails_the_run(judged, pattern, state):
    report = judged(entry(FAILS.id) + entry(pattern), FAILS, PASSES)
    assert ([known.state for known in report.stale], exit_code(report)) == ([state], 1)


def test_a_filter_makes_no_entry_stale(judged):
    report = judged(entry("calls/*"), FAILS, PASSES, chosen=[PASSES], tools=("b",))
    assert (report.stale, exit_code(report)) == ([], 0)


def test_a_failure_that_this_run_cannot_see_still_keeps_it_from_being_certified(judged):
    report = judged(entry("recorded/a/*"), PASSES)
    assert (report.verdict, exit_code(report)) == ("incomplete", 0)


@pytest.mark.parametrize(("strict", "status"), [(True, "known-failure"), (False, "warned")])
def test_an_entry_for_a_warning_serves_runs_with_and_without_strict(judged, strict, status):
    entries = entry("*", f'requirement = "{SHOULD.requirement}"')
    report = judged(entries, Scripted("calls/a/x", SHOULD), strict=strict)
    assert (statuses(report), exit_code(report)) == ([status], 0)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (entry("x"), "`version` is missing"),
        ("version = 2", "format version is 2"),
        ('version = 1\n[[failure]]\nids = ["x"]', r"`reason` - at `\$.failure\[0\]`"),
        ('version = 1\n[[failure]]\nids = ["x"]\nreason = " "', "number 1: the reason is empty"),
        ("version = 1\n" + entry("x", 'requirement = "val-4"'), "Did you mean VAL-"),
        ("version = 1\n" + entry("x", "why = 1"), "unknown field `why`"),
        ("version = 1\n[[failure]\n", "line 2"),
    ],
)
def test_a_mistake_names_the_file_and_the_place(file, content, message):
    file.write_text(content)
    with pytest.raises(CannotRun, match=f"known.toml: .*{message}"):
        read_known_failures(file, [])


def test_a_written_file_excuses_what_failed_and_nothing_else(file, rewritten):
    assert exit_code(rewritten(FAILS, PASSES)) == 0
    worse = [FAILS, Scripted(PASSES.id, MUST)]
    report = run_plan(plan_of(worse, known=read_known_failures(file, worse)))
    assert statuses(report) == ["known-failure", "failed"]


def test_rewriting_keeps_reasons_and_comments_and_drops_what_is_stale(file, rewritten):
    mine = f"\ufeffversion = 1\n# see the tracker\n{entry(FAILS.id)}{entry(PASSES.id)}"
    file.write_bytes(mine.replace("\n", "\r\n").encode())
    report = rewritten(FAILS, PASSES, Scripted("calls/c/new", OTHER_MUST))
    assert [known.pattern for known in report.known_failures] == [FAILS.id, "calls/c/new"]
    assert (report.known_failures[0].reason, exit_code(report)) == ("not yet", 0)
    assert "# see the tracker" in file.read_text()


def test_rewriting_from_a_filtered_run_loses_no_entry(file, rewritten):
    rewritten(FAILS, PASSES)
    before = file.read_text()
    rewritten(FAILS, PASSES, chosen=[PASSES], tools=("b",))
    assert file.read_text() == before


def test_a_clean_run_writes_a_file_that_certifies(rewritten):
    rewritten(FAILS, PASSES)
    assert rewritten(Scripted(FAILS.id), PASSES).verdict == "certified"


def rerun(file, *suite):
    return run_plan(plan_of(list(suite), known=read_known_failures(file, suite)))


def test_a_fault_in_every_check_takes_few_patterns_and_excuses_no_check_that_passed(file, rewritten):
    failing = [Scripted(f"calls/t{n % 5}/{n}", MUST) for n in range(1000)]
    report = rewritten(*failing, Scripted("calls/t0/sound"))
    assert [known.pattern for known in report.known_failures] == [f"*/t{n}/*" for n in range(5)]
    assert (exit_code(report), file.stat().st_size < 10_000) == (0, True)
    worse = rerun(file, *failing, Scripted("calls/t0/sound", MUST))
    assert [each.id for each in worse.results if each.status == "failed"] == ["calls/t0/sound"]


def test_rewriting_a_part_of_a_glob_keeps_the_fingerprints_of_the_rest(file, rewritten):
    suite = [Scripted(f"calls/a/{n}", MUST) for n in range(300)]
    rewritten(*suite)
    suite[0] = Scripted("calls/a/0", sends("/other"))
    rewritten(*suite, chosen=suite[:1], only=("calls/a/0",))
    assert exit_code(rerun(file, *suite)) == 0


def sends(path):
    return replace(MUST, differences=(Difference("path", "/right", path),))


@pytest.mark.parametrize(
    ("recorded", "now", "code"),
    [
        ("/wrong", "/wrong", 0),
        ("/wrong", "/worse", 1),
        ("/wrong?at=2026-01-02T03:04:05Z", "/wrong?at=2026-11-12T13:14:15Z", 0),
        ("/wrong?token=ghp_" + "a" * 36, "/wrong?token=ghp_" + "b1" * 18, 0),
    ],
)
def test_a_written_entry_excuses_only_the_recorded_difference(file, rewritten, recorded, now, code):
    rewritten(Scripted("calls/a/x", sends(recorded)))
    report = rerun(file, changed := Scripted("calls/a/x", sends(now)))
    assert (exit_code(report), report.stale) == (code, [])
    assert [each.unrecorded for each in report.results[0].findings] == [True] * code
    assert exit_code(rewritten(changed)) == 0


def test_only_stale_entries_change_and_each_comment_stays_with_its_entry(file, rewritten):
    kept = (
        '# about the second\n[[failure]]  # same line\nreason = """\n# no comment\n[[failure]]\n"""\n'
        "ids = [ 'calls/a/fails' ]\n"
    )
    loose = "# ---- about all that follows\n\n"
    file.write_text(
        f"# mine\nversion = 1\n\n# about the first\n{entry(PASSES.id)}{loose}{kept}\n{entry('x')}"
    )
    rewritten(FAILS, PASSES)
    assert file.read_text().rstrip() == f"# mine\nversion = 1\n\n{loose}{kept}".rstrip()


def test_a_comment_among_the_ids_goes_only_with_its_own_id(file, rewritten):
    ids = f'[\n    "{PASSES.id}",  # gone\n    # above\n    "{FAILS.id}",  # "beside"\n]'
    file.write_text(f'version = 1\n[[failure]]\nids = {ids}  # after\nreason = "not yet"\n')
    rewritten(FAILS, PASSES)
    left = f'[\n    # above\n    "{FAILS.id}",  # "beside"\n]'
    assert file.read_text() == f'version = 1\n[[failure]]\nids = {left}  # after\nreason = "not yet"\n'


@pytest.mark.parametrize(
    "content",
    [
        f'[[failure]]\nreason = "mine"\nids = ["{FAILS.id}"]',
        f'[[failure]]\nids = ["{FAILS.id}", "gone"]\nreason = "mine"  # no line end',
        f'failure = [{{ids = ["gone"], reason = "a"}}, {{ids = ["{FAILS.id}", "gone"], reason = "mine"}}]',
    ],
)
def test_a_file_in_any_spelling_takes_a_new_entry(file, rewritten, content):
    file.write_text(f"version = 1\n{content}")
    suite = FAILS, Scripted('calls/c/"new" \\ #\ud800', OTHER_MUST)
    assert exit_code(rewritten(*suite)) == 0
    known = read_known_failures(file, suite)
    assert [(each.matches, each.reason == "mine") for each in known] == [(1, True), (1, False)]


def test_rewriting_keeps_the_mode_the_line_ends_and_the_byte_order_mark(file, rewritten):
    mine = f"\ufeffversion = 1\n{entry(FAILS.id)}".rstrip().replace("\n", "\r\n").encode()
    file.write_bytes(mine)
    file.chmod(0o640)
    rewritten(FAILS, Scripted("calls/c/new", OTHER_MUST))
    now = file.read_bytes()
    assert (now.startswith(mine), b"calls/c/new" in now) == (True, True)
    assert (now.count(b"\n"), file.stat().st_mode & 0o777) == (now.count(b"\r\n"), 0o640)


@pytest.mark.parametrize(
    "theirs",
    [
        entry("custom/other/a"),
        entry("host/-/lists-the-tools"),
        entry("package/*"),
        entry("recorded/a/b"),
        entry(PASSES.id, 'requirement = "HOST-09"'),
        entry("calls/c/out-of-reach"),
    ],
)
def test_an_entry_for_what_this_run_leaves_out_stays(file, rewritten, theirs):
    file.write_text(before := f"version = 1\n{theirs}")
    out_of_reach = Scripted("calls/c/out-of-reach", raises=NotApplicable("no context"))
    report = rewritten(PASSES, Scripted("custom/mine/a"), out_of_reach)
    assert (file.read_text(), report.verdict, exit_code(report)) == (before, "incomplete", 0)


def test_an_audit_judges_only_its_own_entries(file):
    entries = entry("calls/a/x"), entry("audit/skipped/*"), entry("*/a/*", 'requirement = "VAL-02"')
    file.write_text("\n".join(["version = 1", *entries, entry("audit/a/x")]))
    plan = plan_of(suite := [Scripted("audit/a/x")], known=read_known_failures(file, suite))
    run = replace(plan.run, target=replace(plan.run.target, profile="audit"))
    assert [known.pattern for known in run_plan(replace(plan, run=run)).stale] == ["audit/a/x"]


def test_an_entry_for_a_case_that_its_file_has_lost_is_stale(judged):
    assert exit_code(judged(entry("custom/mine/gone"), Scripted("custom/mine/a"))) == 1


def test_shards_that_write_one_file_keep_each_others_entries(file):
    suite = [FAILS, Scripted("calls/b/x", OTHER_MUST)]
    for plan in [plan_of(suite, share=(index, 2)) for index in (1, 2)]:
        write_known_failures(file, plan, run_plan(plan))
    assert [known.pattern for known in read_known_failures(file, suite)] == [check.id for check in suite]


def test_the_first_entry_that_matches_gives_the_reason(judged):
    entries = entry("calls/*").replace("not yet", "first") + entry(FAILS.id)
    assert judged(entries, FAILS).findings[0].reasons == ("first",)


def test_only_a_tool_that_is_wholly_missing_is_excused_for_every_input(rewritten):
    missing = Finding("VAL-02", NOT_IMPLEMENTED)
    works = Scripted("calls/b/works")
    works.requirements = ("VAL-02",)
    report = rewritten(*(Scripted(id, missing) for id in ("calls/a/x", "rules/a/y", "calls/b/x")), works)
    found = [(known.pattern, known.fingerprints is None) for known in report.known_failures]
    assert (found, exit_code(report)) == ([("*/a/*", True), ("calls/b/x", False)], 0)


def test_the_writer_replaces_a_stored_count_with_a_fingerprint(file, rewritten):
    file.write_text("version = 1\n" + entry("calls/a/sweep", 'calls = {"calls/a/sweep" = 2}'))
    (known,) = rewritten(sweep(3)).known_failures
    assert (known.calls, len(known.fingerprints), known.reason) == (None, 1, "not yet")


def sweep(calls, id="calls/a/sweep"):
    return Scripted(id, replace(MUST, calls=calls, fingerprint=f"of {calls} calls"))


@pytest.mark.parametrize("narrowing", ["", f'requirement = "{MUST.requirement}"\n'])
@pytest.mark.parametrize(("failing", "code"), [(1, 0), (2, 0), (3, 1)])
def test_a_count_excuses_no_more_calls_and_is_not_stale_for_them(judged, narrowing, failing, code):
    report = judged(entry("calls/a/sweep", narrowing + 'calls = {"calls/a/sweep" = 2}'), sweep(failing))
    assert (exit_code(report), report.stale) == (code, [])


def test_an_id_without_a_count_excuses_every_call_and_stays_so(judged, rewritten, file):
    assert exit_code(judged(entry("calls/a/sweep"), sweep(9))) == 0
    before = file.read_text()
    rewritten(sweep(9))
    assert file.read_text() == before


@pytest.mark.parametrize(
    "start",
    [
        "",
        "failure = []\n",
        f'[[failure]]\nrequirement = "{MUST.requirement}"\ncause = "{MUST.cause}"\nreason = "r"\n'
        f'ids = ["{FAILS.id}"]\n\n# loose\n\n' + entry("calls/z/other"),
        f'failure = [{{requirement = "{MUST.requirement}", cause = "{MUST.cause}", reason = "r", '
        f'ids = ["{FAILS.id}"]}}]\n',
    ],
)
def test_the_writer_keeps_the_fingerprints_true(rewritten, file, start):
    def recorded(*suite):
        report = rewritten(FAILS, Scripted("calls/z/other", OTHER_MUST), *suite)
        assert exit_code(report) == 0
        assert ("# loose" in file.read_text()) == ("# loose" in start)
        return {
            each.pattern: len(each.fingerprints) for each in report.known_failures if "sweep" in each.pattern
        }

    file.write_text(f"version = 1\n{start}")
    first, second = "calls/a/sweep", "calls/b/sweep"
    assert recorded(sweep(2)) == {first: 1}
    assert recorded(sweep(5), sweep(1, second)) == {first: 1, second: 1}
    assert recorded(Scripted(first), sweep(3, second)) == {second: 1}
    assert (recorded(), "sweep" in file.read_text()) == ({}, False)
