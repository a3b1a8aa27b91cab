import pytest
from msgspec.structs import replace

from conformance.core.errors import CannotRun
from conformance.engine.merge import merge
from conformance.engine.results import KnownPattern
from conformance.engine.verdict import exit_code
from conformance.reports.json_report import read_report
from tests.audit.running import audit, python_server
from tests.engine.scripted import MUST, Scripted, report_of

SOUND = [Scripted(f"calls/t{number % 4}/{number}") for number in range(11)]
FLAWED = [Scripted("rules/a/1", MUST), Scripted("rules/a/2", MUST), *SOUND]


def shards(suite, *indexes, **how):
    return {f"{index}.json": report_of(*suite, share=(index, 3), **how) for index in indexes}


@pytest.mark.parametrize("suite", [SOUND, FLAWED])
def test_all_shards_in_any_order_make_the_whole_run(suite):
    merged, whole = merge(shards(suite, 3, 1, 2)), report_of(*suite)
    assert (merged.results, merged.findings, merged.verdict) == (whole.results, whole.findings, whole.verdict)


@pytest.mark.parametrize(("suite", "code"), [(SOUND, 2), (FLAWED, 1)])
def test_a_missing_shard_is_incomplete(suite, code):
    merged = merge(shards(suite, 1, 3))
    assert (merged.verdict, exit_code(merged)) == ("incomplete", code)
    assert "no report of shard 2/3" in merged.incomplete_because[0]


def test_a_repeated_shard_does_not_stand_in_for_a_missing_one():
    reports = shards(SOUND, 1, 2)
    assert merge(reports | {"copy.json": reports["2.json"]}).verdict == "incomplete"


def test_a_partial_merge_can_be_completed():
    assert merge({"part.json": merge(shards(SOUND, 1, 2)), **shards(SOUND, 2, 3)}).verdict == "certified"


def test_an_interrupted_shard_leaves_the_whole_incomplete():
    suite = [*SOUND, Scripted("calls/z/last", raises=KeyboardInterrupt())]
    assert merge(shards(suite, 1, 2, 3)).verdict == "incomplete"


def test_a_pattern_that_spans_shards_goes_stale_in_the_merge():
    reports = shards(SOUND, 1, 2, 3, known=(KnownPattern("calls/*", None, None, "why", len(SOUND)),))
    assert [exit_code(report) for report in (*reports.values(), merge(reports))] == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda it: replace(it, seed=5), "differ in seed"),
        (lambda it: replace(it, target=replace(it.target, digest="sha256:f")), "the target's digest"),
        (lambda it: replace(it, command=(*it.command, "--sandbox")), "--sandbox"),
        (lambda it: replace(it, suite=replace(it.suite, digest="sha256:f")), "the suite's digest"),
        (
            lambda it: replace(it, suite=replace(it.suite, version="0.0.1")),
            "differ in the version of ghconform",
        ),
        (lambda it: replace(it, selection=replace(it.selection, shard_count=4)), "number of shards"),
        (lambda it: replace(it, selection=replace(it.selection, examples=1)), "--examples"),
        (lambda it: replace(it, results=it.results[1:]), "do not add up"),
        (lambda it: replace(it, selection=replace(it.selection, shards=(1,))), "disagree"),
    ],
)
def test_a_shard_of_another_run_is_refused(spoil, message):
    reports = shards(SOUND, 1, 2, 3)
    with pytest.raises(CannotRun, match=message):
        merge(reports | {"3.json": spoil(reports["3.json"])})


def with_flags(one, other):
    first, second = (report_of(*SOUND, share=(index, 2)) for index in (1, 2))
    return {
        "1.json": replace(first, command=(*first.command, *one.split())),
        "2.json": replace(second, command=(*second.command, *other.split())),
    }


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("--skip-tools a", "--skip-tools b"),
        ("--audience a.example", ""),
        ("--timeout 1.0", "--timeout 9.0"),
        ("--arguments a.toml", ""),
        ("--a-later-switch", ""),
        ("--a-later-option=-a", "--a-later-option=-b"),
    ],
)
def test_shards_with_other_settings_are_refused(one, other):
    for reports in (with_flags(one, other), with_flags(other, one)):
        with pytest.raises(CannotRun, match=f"differ in {one.split()[0].partition('=')[0]} "):
            merge(reports)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("--cases /a/cases --wasm /a/x.wasm", "--cases /b/cases --wasm /b/x.wasm"),
        ("--skip-tools a --skip-tools b", "--skip-tools b --skip-tools a"),
        ("--no-config --seed 0", ""),
    ],
)
def test_paths_and_the_spelling_of_settings_may_differ(one, other):
    assert merge(with_flags(one, other)).verdict == "certified"


def test_audit_shards_are_compared_by_the_content_of_their_arguments(tmp_path):
    def shard(index, folder, ref):
        (place := tmp_path / folder).mkdir()
        (place / "a.toml").write_text(f"version = 1\n[tools.cat]\nat = {ref}\n")
        flags = (
            "--only",
            "audit/cat/valid-call",
            "--arguments",
            str(place / "a.toml"),
            "--shard",
            f"{index}/2",
        )
        audit(place, "--mcp", python_server(), *flags)
        return {folder: read_report(place / "report.json")}

    first = shard(1, "here", "2026-03-10")
    assert merge(first | shard(2, "there", '"2026-03-10"')).selection.shards == (1, 2)
    with pytest.raises(CannotRun, match="--arguments"):
        merge(first | shard(2, "other", '"main"'))
