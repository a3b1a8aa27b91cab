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

from conformance.engine.results import ContractInfo, KnownPattern
from conformance.reports import html, json_report, junit, markdown, terminal, text
from tests.engine.scripted import MUST
from tests.reports.samples import HOSTILE, hostile_report, mixed_report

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


@pytest.mark.parametrize("make", [mixed_report, hostile_report])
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
        assert all(part in shown for part in ("my-fork", report.contract.digest, "--mcp", "live GitHub"))


@pytest.mark.parametrize(
    ("profile", "flags", "sources", "named"),
    [
        ("guest", ("--wasm", "a"), None, ["--package", "--mcp", "--sandbox", "--recorded"]),
        ("package", ("--package", "a", "--sandbox"), (), ["--mcp"]),
        ("host", ("--mcp", "a"), ("pygithub",), ["--package", "other than pygithub"]),
        ("audit", ("--package", "a"), None, []),
    ],
)
def test_what_is_not_covered_follows_from_the_run(profile, flags, sources, named):
    report = mixed_report()
    chosen = replace(report.selection, sources=sources)
    run = replace(report, target=replace(report.target, profile=profile), command=flags, selection=chosen)
    words = " ".join(text.not_covered(run))
    assert re.findall(r"--\w+|other than \w+|certif", words) == named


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
