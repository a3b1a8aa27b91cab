import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.core.errors import CannotRun
from conformance.core.settings import Settings
from conformance.engine import cover as covering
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


IDS = st.lists(st.sampled_from(["a", "b", "a-b", "[a]"]), min_size=3, max_size=4).map("/".join)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.dictionaries(IDS, st.booleans(), max_size=40))
def test_a_cover_matches_the_wanted_ids_alone(ids):
    wanted = {id for id, is_wanted in ids.items() if is_wanted}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(covering, "LISTED_IDS", 0)
        patterns = covering.cover(wanted, ids.keys() - wanted)
    assert {id for id in ids if any(glob(pattern)(id) for pattern in patterns)} == wanted
