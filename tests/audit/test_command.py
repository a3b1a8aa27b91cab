"""`ghconform audit`'s flags, exit codes and safeguards."""

import json
import shlex
import subprocess
import sys
from contextlib import suppress

import pytest

from conformance.cli import main
from tests.audit.running import audit, found, python_server, tiny_server, with_status
from tests.host.running import command_of


@pytest.mark.slow
def test_the_reference_passes(tmp_path):
    tools = "create_branch,get_file_content,get_job_logs,search_issues,resolve_review_thread"
    command = shlex.join([sys.executable, "-m", "reference_impl", "mcp", "--allow", "*"])
    code, report = audit(tmp_path, "--mcp", command, "--tools", tools, "--timeout", "3", "--strict")
    assert (code, report["findings"], report["counts"]["not-run"]) == (0, [], 0)


def test_a_finding_is_shrunk_and_shows_both_requests(tmp_path):
    _, report = audit(
        tmp_path, "--mcp", python_server("encodes-but-keeps-dots"), "--only=audit/cat/param-file"
    )
    example = report["findings"][0]["example"]
    arguments, (shown,) = json.loads(example["params"]), example["differences"]
    assert arguments.keys() == {"project", "file"}
    assert arguments["file"] == "../../../zqextra/other"
    assert f"/repos/{arguments['project']}/contents/zqfile" in shown["expected"]
    assert shown["actual"].endswith("which a URL parser reads as /repos/zqextra/other")


def test_examples_reach_a_tool_that_refuses_every_guess(tmp_path):
    flags = "--mcp", python_server("behind-a-secret-word"), "--only", "audit/redeem/param-voucher"
    assert audit(tmp_path, *flags)[0] == 2
    (tmp_path / "arguments.yaml").write_text("version: 1\ntools:\n  redeem: {voucher: 'open-sesame:1'}\n")
    code, report = audit(tmp_path, *flags, "--arguments", str(tmp_path / "arguments.yaml"))
    assert (code, found(report)) == (1, {"AUD-04"})


def test_another_audience_makes_github_a_stranger(tmp_path):
    flags = "--mcp", python_server(), "--only", "audit/profile/valid-call", "--audience"
    assert found(audit(tmp_path, *flags, "ghe.example.com")[1]) == {"AUD-01"}
    assert audit(tmp_path, *flags, "https://API.github.com/")[0] == 0


@pytest.mark.parametrize("flag", ["--tools", "--only"])
def test_a_tool_is_chosen_by_its_name_as_typed(flag, tmp_path):
    tools = """
        @tool
        def get_a(): return "done"
        TOOLS["github.get_a"] = get_a, TOOLS["get_a"][1] | {"name": "github.get_a"}
    """
    _, report = audit(tmp_path, "--mcp", tiny_server(tmp_path, tools), flag, "github.get_a")
    assert {each["tool"] for each in report["results"]} == {"github.get_a"}


def test_the_help_does_not_speak_of_certifying(capsys):
    with suppress(SystemExit):
        main(["audit", "--help"])
    said = capsys.readouterr().out
    assert "--audience" in said
    assert "certif" not in said


def test_a_server_that_distrusts_the_ca_is_told_so(tmp_path):
    _, report = audit(tmp_path, "--mcp", command_of("DistrustsTheCa"), "--tools", "github_get_repo")
    assert [group["cause"] for group in report["findings"]] == ["does not trust the proxy's CA"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "an audit needs --mcp COMMAND, --mcp-config FILE or --package DIR"),
        (["--mcp", "no-such-program-here"], "cannot start 'no-such-program-here'"),
        (["--mcp", "true"], "the server lists no tools: it exits"),
        (["--mcp", python_server(), "--skip-tools", "publsh"], "Did you mean publish?"),
        (["--mcp", python_server(), "--audience", "a_b!"], "is not a host"),
    ],
)
def test_a_mistake_is_named(flags, message, tmp_path, capsys):
    assert audit(tmp_path, *flags) == (2, None)
    assert message in capsys.readouterr().err


def test_a_guest_in_the_settings_is_no_target(tmp_path, capsys):
    (tmp_path / "pyproject.toml").write_text('[tool.ghconform]\npython = "mine:guest"\n')
    assert main(["audit", "--config", str(tmp_path / "pyproject.toml")]) == 2
    assert "`python`, is a guest" in capsys.readouterr().err


@pytest.mark.slow
def test_known_failures_and_workers_serve_an_audit_too(tmp_path):
    flags = "--mcp", python_server("pair-in-a-ref"), "--tools", "cat,hunt", "--jobs", "2", "--strict"
    known = str(tmp_path / "known.toml")
    audit(tmp_path, *flags, "--write-known-failures", known)
    code, report = audit(tmp_path, *flags, "--known-failures", known)
    assert (code, list(with_status(report, "known-failure"))) == (0, ["cat/param-at"])


@pytest.mark.slow
def test_the_plugin_runs_an_audit(tmp_path):
    (tmp_path / "test_it.py").write_text("def test_it(ghconform_check):\n    ghconform_check()\n")
    flags = "--ghconform-audit", f"--ghconform-mcp={python_server('pair-in-a-ref')}", "--ghconform-tools=cat"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *flags, "--ghconform-strict"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert "1 failed, 7 passed" in done.stdout
    assert "AUD-07: a value adds a query pair" in done.stdout
