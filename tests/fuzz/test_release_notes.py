"""`ghconform diff`: what changed from one guest to the next."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from conformance.app.diff.change import Change, ChangeKind, Section
from conformance.app.diff.changelog import ChangeCollector, ExampleCall
from tests.fuzz.releases import HOSTILE

FEW = "--only 'calls/*' --only 'declared*' --tools get_repo,list_releases,create_issue"
AREAS = "--only 'calls/*' --only 'declared/*' --only 'properties/*' --only 'literals/*'"
FORK = """
version: 1
tools:
  list_tags: {access: read, paths: ["/repos/{owner}/{repo}/tags"], groups: [repo, paging]}
"""


def side(name):
    return name if name == "reference" else f"python:tests.fuzz.releases:{name}"


@pytest.fixture
def notes(ghconform):
    def run(old, new, flags):
        code, out = ghconform(f"diff {side(old)} {side(new)} --markdown notes.md --examples 60 {flags}")
        assert code in (0, 1), out
        return code, Path("notes.md").read_text()

    return run


def entries(text):
    return re.findall("^- (.*)", text, re.MULTILINE)


def test_it_leads_with_a_new_tool_that_the_contract_does_not_know(notes):
    code, text = notes("reference", "AddsAToolAndAParam", "--only 'declared*'")
    assert (code, text.split("\n")[2].startswith("This release adds list_tags.")) == (1, True)
    assert entries(text) == ["Adds `list_tags`.", "Adds the param `since` to `get_pull_request_files`."]
    assert "after   GET https://api.github.com/repos/octo-org/Hello_World.js/tags?per_page=30" in text
    assert "/files?per_page=30&since=2026-01-02" in text


def test_the_other_way_round_it_removes_them(notes):
    _, text = notes("AddsAToolAndAParam", "reference", f"--tools list_tags,get_pull_request_files {AREAS}")
    assert entries(text) == [
        "Removes `list_tags`.",
        "Removes the param `since` from `get_pull_request_files`.",
    ]


@pytest.mark.slow
def test_a_plain_diff_shows_them_too(ghconform):
    code, out = ghconform(f"diff reference {side('AddsAToolAndAParam')} --examples 40 --seed 1")
    assert (code, "- adds list_tags" in out, "- adds the param since to" in out) == (1, True, True)
    assert "Seed 1: 40 inputs" in out
    assert re.search(r"fixed cases +20 ", out)
    assert re.search(r"[\d,]+ of [\d,]+ fixed checks did not run", out)


def test_under_a_contract_a_new_tool_is_one_entry_and_its_replay_works(ghconform):
    Path("my fork.yaml").write_text(FORK)
    flags = "--contract 'my fork.yaml' --tools list_tags --only 'calls/*' --markdown notes.md"
    code, out = ghconform(f"diff reference {side('AddsAToolAndAParam')} {flags}")
    assert (code, entries(Path("notes.md").read_text())) == (1, ["Adds `list_tags`."])
    code, out = ghconform(re.search("replay +ghconform (.*)", out)[1])
    assert (code, "FAILED" in out) == (1, True)


def test_a_tool_that_both_declare_is_compared_without_a_contract(notes):
    code, text = notes("AddsAToolAndAParam", "MovesItsNewTool", "--tools list_tags")
    assert (code, entries(text)) == (
        1,
        [
            "Sends the request of `list_tags` to `GET /repos/{owner}/{repo}/git/refs/tags`, "
            "not `GET /repos/{owner}/{repo}/tags`."
        ],
    )


def test_schemas_without_titles_go_to_the_tools_that_behave_so(notes):
    _, text = notes("Untitled", "UntitledWithMore", "--only 'declared*'")
    assert entries(text) == [
        "Adds a tool that its schema does not name. Its params are `limit`, `owner`, `page` and `repo`.",
        "Adds the param `since` to `get_pull_request_files`.",
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("new", "flags", "entry"),
    [
        (
            "SendsAHeader",
            FEW,
            "Sends the header `x-trace` in `get_repo`, `create_issue` and `list_releases`.",
        ),
        (
            "MovesItsRoot",
            "--only '*/smallest' --only 'properties/get_repo/*'",
            "Moves the API's root from `https://api.github.com` to `https://ghe.example.com/api/v3` in ",
        ),
        ("DropsNodeIds", FEW, "Leaves `node_id` out of the output of `get_repo`, `create_issue` and `list_"),
        (
            "Compacts",
            "--only 'calls/get_repo/*'",
            "Compacts the output of `get_repo`. It keeps `id` and `name`.",
        ),
        ("Wraps", FEW, "Puts the output of `get_repo`, `create_issue` and `list_releases` under `data`."),
        (
            "CallsA404Input",
            "--only 'failures/*/404'",
            "Gives `github_api_error_status_404` the kind `input`, not `operation-failed`, in ",
        ),
        (
            "RejectsLongTitles",
            "--only 'limits/create_issue/*'",
            "Rejects with `invalid_title` input that it accepted, in `create_issue`. It is about `title`.",
        ),
        (
            "DropsAnAlias",
            "--only 'dispatch/get_pull_request/*'",
            "Removes the param `pull_number` from `get_pull_request`.",
        ),
        (
            "RejectsLate",
            "--only 'limits/list_releases/*'",
            "Makes a request before it rejects some input, in ",
        ),
        (
            "ExplainsBadJson",
            "--only 'replies/create_branch/*'",
            "Words the detail of `Invalid GitHub response for source ref` ",
        ),
        ("RaisesALimit", FEW, "Changes `maximum` of `limit` in the schema of `list_releases`."),
    ],
)
def test_one_change_is_one_entry_with_one_small_example(notes, new, flags, entry):
    _, text = notes("reference", new, flags)
    (found,) = entries(text)
    assert found.startswith(entry)
    assert (text.count("  before  "), text.count("  after   ")) == (1, 1)
    assert len(text) < 2500


def test_one_tools_change_does_not_hide_a_wider_change_of_another_tool():
    collector = ChangeCollector()
    for tool, rules in [("a", {"one"}), ("a", {"one", "two"}), ("b", {"one", "two"})]:
        kind = ChangeKind(Section.INPUTS, "accepts more in {tools}", distinguished_by=frozenset(rules))
        collector.add(ExampleCall(tool), Change(kind, ()))
    assert [entry.tools for entry in collector.entries()] == [["a"], ["b"]]


def test_a_cut_list_says_how_much_was_cut(notes):
    _, text = notes("reference", "SendsAHeader", "--only '*/smallest'")
    total, rest = re.search(r"in (\d+) tools\. The tools are .* and (\d+) more\.", entries(text)[0]).groups()
    assert int(total) - int(rest) == 6


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new"),
    [("reference", "reference"), ("reference", "RespellsEverything"), ("SendsARandomHeader",) * 2],
)
def test_no_change(notes, old, new):
    code, text = notes(old, new, f"--tools get_combined_status,resolve_review_thread,create_issue {AREAS}")
    assert (code, "There is no change" in text, entries(text)) == (0, True, [])
    assert ("some values vary" in text) == (new == "SendsARandomHeader")


@pytest.mark.slow
def test_a_tool_that_keeps_crashing_is_passed_over_and_the_notes_say_so(notes):
    _, text = notes("reference", "CrashesInOneTool", "--only 'rules/get_repo/*' --only 'calls/get_issue/*'")
    assert entries(text) == ["Gives no outcome for some calls of `get_repo`."]
    assert re.search(r"\d+ of \d+ fixed checks did not run\.", text)


@pytest.mark.parametrize(
    ("new", "only"),
    [("WritesHostileCodes", "failures/get_repo/404"), ("OnlyDeclaresAParam", "declared/get_repo")],
)
def test_a_guests_text_stays_text(notes, new, only):
    _, text = notes("reference", new, f"--only {only}")
    html = MarkdownIt().render(text)
    assert "@octocat &lt;img src=x&gt;" in html
    prose = re.sub("<code.*?</code>", "", html, flags=re.DOTALL)
    assert [word for word in (*HOSTILE.split()[:3], "<a ", "Title") if word in prose] == []
    assert "\x1b" not in text


@pytest.mark.parametrize("name", ["fork.yaml", "own_guest.py", "old.wasm", "link.md"])
def test_the_notes_replace_no_input(ghconform, name):
    Path("fork.yaml").write_text(FORK)
    Path("own_guest.py").write_text("from reference_impl.guest import guest\n")
    Path("old.wasm").write_bytes(b"\0asm\x0d\0\1\0")
    Path("link.md").symlink_to("old.wasm")
    before = Path(name).read_bytes()
    code, out = ghconform(f"diff old.wasm python:own_guest:guest --contract fork.yaml --markdown {name}")
    assert (code, "also reads it" in out, Path(name).read_bytes()) == (2, True, before)
