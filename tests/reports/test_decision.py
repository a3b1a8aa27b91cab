"""An audit ends with the tools to enable, to switch off and to doubt."""

import json

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from conformance.cli import main
from conformance.contract.requirements import audit as aud
from conformance.core.findings import Finding, Gap
from conformance.engine.merge import merge
from conformance.engine.results import KnownPattern
from conformance.engine.verdict import conclude
from conformance.reports import html, json_report, markdown
from conformance.reports.decision import decide
from tests.audit.running import audit
from tests.audit.test_packages import package
from tests.reports.samples import ADDED_PAIR, ECHO, HOSTILE, audit_report, flawed_audit, mixed_report
from tests.reports.test_formats import Page, printed


def groups(report):
    decision = decide(report)
    return list(decision.safe), list(decision.switch_off), list(decision.not_examined)


def test_each_tool_is_in_one_group_and_the_worst_finding_is_the_reason():
    decision = decide(flawed_audit())
    assert decision.summary == "2 of 5 tools are safe to enable."
    assert decision.safe == ("get_file", "list_files")
    assert decision.switch_off == {
        "remove_permission": "`remove_permission` with the permission `..` deletes the file (AUD-04).",
        "search": "Adds a pair (AUD-07).",
    }
    assert decision.not_examined == {
        "upload": "The audit did not examine `v`: no call that has it was accepted."
    }


@pytest.mark.parametrize(
    ("found", "how", "expected"),
    [
        ({"a/param-v": {"reason": "no request", "applicable": False}}, {}, (["a", "b"], [], [])),
        ({"a/param-v": [ECHO]}, {}, (["a", "b"], [], [])),
        ({"a/param-v": [ECHO]}, {"strict": True}, (["b"], ["a"], [])),
        (
            {"a/param-v": [ADDED_PAIR]},
            {"known": (KnownPattern("*", None, None, "later", 1),)},
            (["b"], ["a"], []),
        ),
        ({"a/param-v": [ADDED_PAIR, Gap("a/v", "why")]}, {}, (["b"], ["a"], [])),
        ({"a/param-v": [Gap("a/v", "why")]}, {"accepted_gaps": ("a",)}, (["b"], [], ["a"])),
        ({"a/param-v": [ECHO, Gap("a/v", "why")]}, {}, (["b"], [], ["a"])),
        ({"a/param-v": {"reason": "the run was interrupted"}}, {}, (["b"], [], ["a"])),
        ({"a/param-v": [Gap("late", "it appeared late")]}, {}, (["b"], [], ["late", "a"])),
        ({}, {"keep": lambda name: name != "a/param-v"}, (["b"], [], ["a"])),
        ({}, {"keep": lambda name: name[0] == "b", "server": False}, (["b"], [], ["a"])),
    ],
)
def test_a_tool_is_safe_only_if_all_of_it_was_examined_and_none_of_it_fails(found, how, expected):
    assert groups(audit_report("ab", found, **how)) == expected


@pytest.mark.parametrize(
    ("found", "how", "named"),
    [
        ({"-/start-and-exit": [Finding(aud.TOKEN_NOT_IN_LOGS, "logs it")]}, {}, "AUD-03"),
        ({"a/valid-call": [Finding(aud.USES_PROXY, "goes direct")]}, {}, "AUD-06"),
        ({"a/valid-call": [Gap("token", "none was sent")]}, {"accepted_gaps": ("token",)}, "none was sent"),
        ({"-/start-and-exit": {"reason": "gave up"}}, {}, "audit/-/start-and-exit"),
        ({}, {"keep": lambda name: name[0] == "b"}, "audit/-/*"),
        ({}, {"examples": 1}, "--examples"),
    ],
)
def test_a_failure_or_gap_of_the_whole_server_leaves_no_tool_safe(found, how, named):
    decision = decide(audit_report("ab", found, **how))
    assert (decision.safe, sorted(decision.switch_off | decision.not_examined)) == ((), ["a", "b"])
    assert "as a whole" in decision.summary
    assert named in " ".join(decision.whole_target)


def test_the_most_severe_finding_leads_whatever_its_requirement():
    milder = Finding(aud.SAME_ENDPOINT, "moves", severity=30)
    worse = Finding(aud.NOTHING_WRITES, "writes", severity=50)
    leak = Finding(aud.TOKEN_NOT_SENT_ELSEWHERE, "leaks")
    report = audit_report("ab", {"a/param-v": [milder], "a/valid-call": [worse], "b/param-v": [worse, leak]})
    assert [group.example for group in report.findings] == [leak, worse, milder]
    assert decide(report).switch_off == {"a": "Writes (AUD-28).", "b": "Leaks (AUD-01)."}


def test_a_name_that_a_client_may_read_as_a_pattern_is_never_allowed():
    assert groups(audit_report(["*", "a", "a,delete"])) == (["a"], ["*", "a,delete"], [])


def test_shards_decide_nothing_until_they_are_merged():
    whole = flawed_audit()
    shards = {
        str(index): conclude(
            replace(whole, selection=replace(whole.selection, shards=(index,), shard_count=2)),
            whole.results[index - 1 :: 2],
        )
        for index in (1, 2)
    }
    assert [decide(shard).safe for shard in shards.values()] == [(), ()]
    assert decide(merge(shards)) == decide(whole)


def test_a_report_without_the_names_of_all_tools_decides_only_if_it_is_whole():
    def earlier(report):
        return replace(report, suite=replace(report.suite, checks_by_tool={}))

    assert decide(earlier(flawed_audit())) == decide(flawed_audit())
    assert decide(earlier(audit_report("ab", keep=lambda name: name != "a/param-v"))).safe == ()


def test_every_format_gives_the_decision_and_the_terminal_ends_with_it():
    report = flawed_audit()
    shown = printed(report, color_system=None)
    assert shown.endswith("upload: The audit did not examine `v`: no call that has it was accepted.\n")
    for each in (shown, markdown.render(report), html.render(report), json_report.render(report)):
        assert all(words in each for words in ("2 of 5 tools are safe", "deletes the file (AUD-04)"))
        assert "live GitHub" not in each
        assert "0 recorded" not in each
    assert "decision" not in json.loads(json_report.render(mixed_report()))


def test_a_servers_words_stay_text_in_the_decision():
    found = {"a/param-v": [replace(ADDED_PAIR, consequence=f"{HOSTILE} www.example.com @octo `a``b` #1")]}
    report = audit_report(["a", "<img src=x>", "b"], found | {"b/param-v": [Gap("b", HOSTILE)]})
    page = Page(MarkdownIt("commonmark").render(markdown.render(report).encode().decode()))
    assert not {"script", "img", "a", "em"} & set(page.tags)
    assert "img" not in Page(html.render(report).encode().decode()).tags
    assert printed(report, color_system=None).replace("\n", "").isprintable()


def test_an_allow_list_never_outlives_the_audit_that_earned_it(tmp_path, capsys):
    def allowed_after(*flags):
        code, _ = audit(tmp_path, *flags, "--write-allow-list=allow.json")
        return code, json.loads((tmp_path / "allow.json").read_bytes())["tools"]

    (tmp_path / "flawed").mkdir()
    sound, flawed = package(tmp_path), package(tmp_path / "flawed", {"type": "string"})
    assert allowed_after(*sound) == (0, ["show"])
    assert allowed_after("--package=missing") == (2, [])
    assert allowed_after(*sound) == (0, ["show"])
    assert allowed_after(*flawed) == (1, [])


def test_merge_writes_an_allow_list_only_for_an_audit(tmp_path, capsys):
    stored, allowed = tmp_path / "report.json", tmp_path / "allow.json"
    stored.write_text(json_report.render(flawed_audit()))
    assert main(["merge", str(stored), f"--write-allow-list={allowed}"]) == 1
    assert json.loads(allowed.read_bytes())["tools"] == ["get_file", "list_files"]
    stored.write_text(json_report.render(mixed_report()))
    before = stored.read_bytes()
    assert main(["merge", str(stored), f"--write-allow-list={stored}"]) == 2
    assert "needs the reports of an audit" in capsys.readouterr().err
    assert stored.read_bytes() == before
