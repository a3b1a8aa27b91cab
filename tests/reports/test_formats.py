import json
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace
from rich.console import Console

from conformance.core.findings import Finding, Gap
from conformance.core.jsonvalue import Difference, differ
from conformance.engine.judge import NOT_IMPLEMENTED, TWIN_REFUSED
from conformance.engine.results import ContractInfo, KnownPattern
from conformance.reports import extent, html, json_report, junit, markdown, terminal, text
from tests.engine.scripted import MUST, SHOULD, Scripted, report_of
from tests.reports.samples import HOSTILE, audit_report, flawed_audit, hostile_report, mixed_report

SCHEMA = json.loads((Path(__file__).parents[2] / "docs/schemas/report.v1.json").read_text())


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def printed(report, **how):
    console = Console(width=100, markup=False, soft_wrap=True, **how)
    with console.capture() as captured:
        terminal.print_report(report, console)
    return captured.get()


def test_the_published_schema_is_the_format():
    """Version 1 may gain optional keys. Any other change needs a new version."""
    assert json.loads(json.dumps(json_report.schema())) == SCHEMA


@pytest.mark.parametrize("make", [mixed_report, hostile_report, flawed_audit])
def test_json_fits_the_schema_and_reads_back(make, tmp_path):
    report, file = make(), tmp_path / "report.json"
    file.write_text(json_report.render(report))
    jsonschema.validate(json.loads(file.read_text()), SCHEMA)
    assert json_report.read_report(file) == report


def test_the_schema_refuses_an_unknown_status():
    content = json.loads(json_report.render(mixed_report()).replace('"status": "warned"', '"status": "meh"'))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(content, SCHEMA)


def test_junit_has_a_test_for_each_check():
    root = ElementTree.fromstring(junit.render(mixed_report()))
    assert {case.get("name"): [child.tag for child in case] for case in root.iter("testcase")} == {
        "calls/get_repo/passes": [],
        "calls/get_repo/fails": ["failure"],
        "calls/get_issue/fails": ["failure"],
        "calls/get_issue/warns": ["system-out"],
        "rules/get_issue/known": ["skipped"],
        "rules/get_repo/out-of-reach": ["skipped"],
    }
    assert (root.get("tests"), root.get("failures"), root.get("errors")) == ("6", "2", "0")
    assert "/repos/a%2Fb" in root.find(".//failure").text


def test_junit_is_red_when_only_a_stale_entry_fails_the_run():
    report = mixed_report(
        known=(KnownPattern("*", None, None, "all", 6), KnownPattern("x", None, None, "gone"))
    )
    (failure,) = ElementTree.fromstring(junit.render(report)).iter("failure")
    assert failure.get("message") == "x matches no check; remove it"


def test_the_summary_in_the_terminal(snapshot):
    assert printed(mixed_report(), color_system=None) == snapshot


def test_the_summary_in_markdown(snapshot):
    assert markdown.render(mixed_report()) == snapshot


def test_text_stays_text_in_the_terminal():
    shown = printed(hostile_report(), color_system=None)
    assert shown.replace("\n", "").isprintable()
    assert "[/bold] :smile:" in shown
    assert not any(line.lstrip().startswith("::") for line in shown.splitlines())  # a CI runner's command


def test_text_stays_text_in_xml():
    root = ElementTree.fromstring(junit.render(hostile_report()).encode())
    assert root.find(".//script") is None
    assert HOSTILE[:30] in root.find(".//failure").text


def test_text_stays_text_in_markdown():
    source = markdown.render(hostile_report()).encode().decode()
    page = Page(MarkdownIt("commonmark").enable("table").render(source))
    assert not {"script", "img", "a"} & set(page.tags)
    assert page.tags.count("h1") == 1
    assert HOSTILE[:30] in page.text


def test_text_stays_text_in_html_which_loads_nothing():
    page = Page(html.render(hostile_report()).encode().decode())
    assert (page.tags.count("script"), page.tags.count("img")) == (2, 0)
    assert not {"src", "href", "onerror"} & page.attributes
    assert HOSTILE[:30] in page.text


def every_format(report):
    return [
        printed(report, color_system=None),
        *(each.render(report) for each in (json_report, junit, markdown)),
    ]


def test_every_report_names_a_forks_contract_and_what_it_does_not_cover():
    report = replace(mixed_report(), contract=ContractInfo("my-fork", "sha256:0123456789abcdef", ("f.yaml",)))
    for shown in every_format(report):
        assert all(part in shown for part in ("my-fork", report.contract.digest, "--mcp", "the real API"))


@pytest.mark.parametrize(
    ("profile", "flags", "sources", "named"),
    [
        ("guest", ("--wasm", "a"), None, ["--package", "--mcp", "--sandbox", "--recorded"]),
        ("package", ("--package", "a", "--sandbox"), (), ["--mcp"]),
        ("host", ("--mcp", "a"), ("pygithub",), ["--package", "other than pygithub"]),
        ("audit", ("--package", "a", "--expect-read-only"), None, []),
        ("audit", ("--mcp", "a", "--expect-scope", "a/b"), None, ["--expect-read-only"]),
    ],
)
def test_what_is_not_covered_follows_from_the_run(profile, flags, sources, named):
    report = mixed_report()
    chosen = replace(report.selection, sources=sources)
    run = replace(report, target=replace(report.target, profile=profile), command=flags, selection=chosen)
    words = " ".join(extent.not_covered(run, run.results))
    assert re.findall(r"--[\w-]+|other than \w+|certif", words) == named


def test_lines_to_paste_keep_their_indentation_and_a_cut_says_its_size():
    detail, log = "  tools:\n    a: {}\n" + "x\n" * 70, "".join(f"{number}\n" for number in range(20))
    lines = list(text.evidence(replace(MUST, detail=detail, log=log, params="p" * 5000)))
    assert lines[0][1].endswith("… (5,000 characters)")
    assert lines[1:3] == [("detail", "  tools:"), ("", "    a: {}")]
    assert [line for _, line in lines[61:64]] == [
        "… and 12 more lines; --json holds them all",
        "… after 8 earlier lines",
        "8",
    ]


def test_an_audit_in_the_terminal_and_in_markdown(snapshot):
    assert printed(flawed_audit(), color_system=None) == snapshot
    assert markdown.render(flawed_audit()) == snapshot


def test_the_example_is_the_one_that_is_easiest_to_understand():
    def sent(params, path, **rest):
        request = Difference("requests", "none", f"DELETE https://api.test/issues/1/{path}")
        return replace(MUST, params=params, differences=(request,), **rest)

    best_first = [
        sent('{"name":"..","issue":1}', "labels/.."),
        sent('{"name":"."}', "labels/."),
        sent('{"n":"x"}', "labels/x", case={}),
        sent('{"\\u0000":1}', "labels"),
        sent("{}", "labels", detail=f"{TWIN_REFUSED}."),
    ]
    checks = [Scripted(f"rules/a/{index}", finding) for index, finding in enumerate(best_first)]
    assert [report_of(*checks[start:]).findings[0].example for start in range(5)] == best_first
    assert text.detail_of(best_first[0]).endswith("sends DELETE https://api.test/issues/1/")


@pytest.mark.parametrize(
    ("expected", "actual", "words"),
    [
        (
            "https://api.test/repos/o/r/labels/a%2Fb",
            "https://api.test/repos/o/r/labels/a/b",
            "`%2F` became `/` after",
        ),
        ("a " * 300 + "old" + " b" * 300, "a " * 300 + "new" + " b" * 300, "`old` became `new` after"),
        ("https://api.test/repos/o/r?a=1", "https://api.test/repos/o/r?a=1&b", "`&b` was added after"),
        ("a/b", "a/c", None),
        ("failure Invalid owner or repo name", "success", None),
    ],
)
def test_the_part_that_differs_in_a_long_value_is_named(expected, actual, words):
    lines = dict(text.evidence(replace(MUST, differences=(differ("body", expected, actual),))))
    assert lines["  differs"].startswith(words) if words else "  differs" not in lines


def test_a_missing_tool_is_shown_by_a_valid_call():
    missing = Finding("VAL-02", NOT_IMPLEMENTED, params='{"owner":"o"}')
    valid = Scripted("calls/a/valid", missing)
    valid.requirements = ("VAL-02",)
    [group] = report_of(Scripted("dispatch/a/not-an-object", replace(missing, params="")), valid).findings
    assert group.example_id == valid.id


def test_a_remark_on_the_actual_value_is_not_marked_as_a_difference():
    url = "GET https://api.test/repos/o/r/"
    shown = Difference("request", f"{url}a", f"{url}../b, which a URL parser reads as /repos/o/b")
    assert dict(text.evidence(replace(MUST, differences=(shown,))))["  differs"].startswith(
        "`a` became `../b` "
    )


def test_a_warning_in_a_failed_check_is_counted():
    report = report_of(*(Scripted(f"calls/a/{index}", MUST, SHOULD) for index in range(9)))
    assert text.totals(report) == "9 checks: 9 failed; 9 of the failing checks also have a warning"


def test_not_covered_names_what_this_run_left_out():
    found = {"a/param-v": [Gap("a/v", "why")]}
    report = audit_report("abc", found, keep=lambda name: name[0] == "a", server=False)
    report = replace(report, skipped_requirements={"AUD-02": "no token"})
    assert extent.not_covered(report, report.results)[:3] == [
        "4 checks outside this run, among them all those of b, c",
        "`a/v`, which could not be examined",
        "skipped requirements (AUD-02)",
    ]
