import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from conformance.core.errors import CannotRun, NotApplicable
from conformance.core.findings import Finding
from conformance.core.settings import Settings
from conformance.engine import cover as covering
from conformance.engine.judge import NOT_IMPLEMENTED
from conformance.engine.known_failures import read_known_failures
from conformance.engine.known_failures_writer import write_known_failures
from conformance.engine.runner import run_plan
from conformance.engine.selection import glob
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


def test_a_fault_in_every_check_takes_few_patterns(rewritten):
    report = rewritten(*(Scripted(f"calls/t{n % 49}/{n}", MUST) for n in range(1000)), Scripted("rules/a/x"))
    assert [known.pattern for known in report.known_failures] == ["calls/*"]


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


def test_a_missing_tool_keeps_the_reason_that_it_had_under_its_earlier_cause(file, rewritten):
    earlier = 'requirement = "VAL-02"\ncause = "rejects a valid input"'
    file.write_text(f"version = 1\n{entry('calls/a/x', earlier)}")
    missing = Finding("VAL-02", NOT_IMPLEMENTED)
    report = rewritten(*(Scripted(id, missing) for id in ("calls/a/x", "rules/a/y", "calls/b/x")))
    found = [(known.pattern, known.reason == "not yet") for known in report.known_failures]
    assert (found, exit_code(report)) == ([("*/a/*", True), ("*/b/*", False)], 0)


IDS = st.lists(st.sampled_from(["a", "b", "a-b", "[a]"]), min_size=3, max_size=4).map("/".join)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.dictionaries(IDS, st.booleans(), max_size=40))
def test_a_cover_matches_the_wanted_ids_alone(ids):
    wanted = {id for id, is_wanted in ids.items() if is_wanted}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(covering, "LISTED_IDS", 0)
        patterns = covering.cover(wanted, ids.keys() - wanted)
    assert {id for id in ids if any(glob(pattern)(id) for pattern in patterns)} == wanted


def sweep(calls, id="calls/a/sweep"):
    return Scripted(id, replace(MUST, calls=calls))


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
def test_the_writer_keeps_the_counts_true(rewritten, file, start):
    def counts(*suite):
        report = rewritten(FAILS, Scripted("calls/z/other", OTHER_MUST), *suite)
        assert exit_code(report) == 0
        assert ("# loose" in file.read_text()) == ("# loose" in start)
        return [(known.pattern, known.calls) for known in report.known_failures if "sweep" in known.pattern]

    file.write_text(f"version = 1\n{start}")
    first, second = "calls/a/sweep", "calls/b/sweep"
    assert counts(sweep(2)) == [(first, 2)]
    assert counts(sweep(5), sweep(1, second)) == [(first, 5), (second, 1)]
    assert counts(Scripted(first), sweep(3, second)) == [(second, 3)]
    assert counts(sweep(1, second)) == [(second, 1)]
    assert (counts(), "sweep" in file.read_text()) == ([], False)
