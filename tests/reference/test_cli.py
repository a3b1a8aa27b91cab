import json
import sys

import pytest

from reference_impl.cli import params_source
from tests.reference.calls import EXAMPLES, REPO
from tests.reference.loopback import TOKEN, reply

COMMENT = json.dumps(EXAMPLES["comment_issue"])


def test_list_names_every_tool_with_its_permission(ghtools):
    rows = [line.split()[:2] for line in ghtools("list")[1].splitlines() if line.startswith(" ")]
    assert dict(rows) == {row["name"]: row["permission"] for row in json.loads(ghtools("list", "--json")[1])}
    assert (len(rows), dict(rows)["get_repo"], dict(rows)["search_code"]) == (49, "allow", "ask")


def test_show_describes_a_tool_or_suggests_one(ghtools):
    assert "- `limit` (integer, at most 100, default 30)" in ghtools("show", "github.list_repos")[1]
    assert json.loads(ghtools("show", "get_repo", "--schema")[1])["title"] == "github.get_repo"
    status, _, error = ghtools("show", "get_rep")
    assert status == 2
    assert "Did you mean get_repo" in error


def test_auth_tells_whose_token_it_is(ghtools, github, monkeypatch):
    github.replies = [reply({"login": "mona"}), reply({"message": f"Bad\x1b[2J {TOKEN}"}, 401)]
    assert ghtools("auth")[:2] == (0, 'The token is valid, and belongs to "mona".\n')
    status, _, error = ghtools("auth")
    assert status == 1
    assert "message: Bad\\u001b[2J [REDACTED]\n" in error
    monkeypatch.delenv("GH_TOKEN")
    assert "Set GH_TOKEN" in ghtools("auth")[2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_params_come_inline_from_a_file_or_from_standard_input(ghtools, github, tmp_path, encoding):
    saved = json.dumps(REPO, indent=1).replace("\n", "\r\n").encode(encoding)
    (tmp_path / "my params.json").write_bytes(saved)
    assert ghtools("call", "get_repo", json.dumps(REPO)) == (0, "{}\n", "")
    assert ghtools("call", "get_repo", "--file", tmp_path / "my params.json") == (0, "{}\n", "")
    assert ghtools("call", "get_repo", "-", stdin=saved) == (0, "{}\n", "")
    assert ghtools("call", "get_repo", stdin=saved) == (0, "{}\n", "")
    assert [seen.target for seen in github.seen] == ["/repos/octo/demo"] * 4


@pytest.mark.parametrize(
    ("tool", "stdin", "terminal"),
    [
        ("list_repos", b"", False),
        ("list_repos", b"typed ahead", True),
        ("get_authenticated_user", b"not ours", False),
    ],
)
def test_params_can_be_left_out(ghtools, tool, stdin, terminal):
    assert ghtools("call", tool, stdin=stdin, terminal=terminal) == (0, "{}\n", "")


@pytest.mark.parametrize("place", range(3))
def test_an_option_can_stand_anywhere(ghtools, place):
    arguments = ["comment_issue", COMMENT]
    arguments.insert(place, "--yes")
    assert ghtools("call", *arguments) == (0, "{}\n", "")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["{owner: 1}"], "not JSON"),
        (["--file", "missing.json"], "missing.json"),
        (["-"], "params are over"),
        (["{}", "--file", "p.json"], "not both"),
    ],
)
def test_unreadable_params_name_the_cause(ghtools, monkeypatch, arguments, cause):
    monkeypatch.setattr(params_source, "MAX_PARAMS_BYTES", 10)
    status, output, error = ghtools("call", "get_repo", *arguments, stdin=b" " * 11)
    assert (status, output) == (2, "")
    assert cause in error


def test_a_failure_prints_kind_code_and_hint(ghtools, github):
    github.replies = [reply(status=404)]
    status, output, error = ghtools("call", "get_repo", json.dumps(REPO))
    assert (status, output) == (1, "")
    assert error.startswith("kind:    operation-failed\ncode:    github_api_error_status_404\nhint:    Check")


def test_a_dry_run_prints_the_request_without_the_token(ghtools, github):
    status, output, _ = ghtools("call", "comment_issue", COMMENT, "--dry-run")
    assert (status, json.loads(output)["body"], github.seen) == (0, '{"body":"Thanks"}', [])
    assert TOKEN not in output


@pytest.mark.parametrize(
    ("flags", "answer", "terminal", "runs"),
    [
        ([], b"y\n", True, True),
        ([], b"\n", True, False),
        ([], b"", True, False),
        ([], b"y\n", False, False),
        (["--yes"], b"", False, True),
    ],
)
def test_an_ask_tool_runs_only_when_approved(ghtools, github, flags, answer, terminal, runs):
    status, _, error = ghtools("call", "comment_issue", COMMENT, *flags, stdin=answer, terminal=terminal)
    assert (status, len(github.seen)) == ((0, 1) if runs else (1, 0))
    assert ("[y/N]" in error) == terminal


def test_output_cannot_steer_a_terminal(ghtools, github):
    value = {"title": "é\x9b2J\u202e"}
    github.replies = [reply(json.dumps(value, ensure_ascii=False).encode())]
    output = ghtools("call", "get_repo", json.dumps(REPO), terminal=True)[1]
    assert output == '{\n  "title": "é\\u009b2J\\u202e"\n}\n'


def test_mcp_without_its_extra_says_what_to_install(ghtools, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    monkeypatch.delitem(sys.modules, "reference_impl.mcp_server", raising=False)
    status, _, error = ghtools("mcp")
    assert status == 2
    assert "`mcp` extra" in error


def test_export_reports_what_it_wrote_or_why_not(ghtools, tmp_path):
    assert ghtools("export", tmp_path / "my package")[2].startswith("Wrote 100 files")
    (tmp_path / "manifest.toml").write_text("mine")
    status, _, error = ghtools("export", tmp_path)
    assert status == 2
    assert "manifest.toml" in error
    assert "not a folder" in ghtools("export", tmp_path / "manifest.toml")[2]
