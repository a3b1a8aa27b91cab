"""The host profile through `ghconform certify`."""

import json

import pytest

from conformance.cli import main
from conformance.targets.mcp.target import SKIPPED
from tests.host.running import command_of


def certify(host, folder, *flags):
    report = folder / "report.json"
    code = main(["certify", "--no-config", "--mcp", command_of(host), "--json", str(report), *flags])
    return code, json.loads(report.read_bytes())


@pytest.mark.slow
def test_workers_find_a_leak_where_it_is_and_the_report_lists_what_was_skipped(tmp_path):
    code, report = certify("ForwardsTheTokenOnARedirect", tmp_path, "--only", "*/redirect-to-blob", "-j", "2")
    assert (code, report["verdict"]) == (1, "not-certified")
    not_warned = [result["id"] for result in report["results"] if result["status"] != "warned"]
    assert not_warned == ["host/get_job_logs/redirect-to-blob"]
    assert report["skipped_requirements"] == SKIPPED


@pytest.mark.slow
def test_a_host_that_bypasses_the_proxy_passes_no_check(tmp_path, capsys):
    code, report = certify("BypassesTheProxy", tmp_path, "--tools", "get_repo,handle_webhook", "-j", "1")
    assert (code, report["verdict"]) == (1, "not-certified")
    assert report["counts"]["failed"] == 1 == len(report["results"]) - report["counts"]["not-run"]
    assert "HOST-01: bypasses the proxy" in capsys.readouterr().out


def test_a_server_of_another_design_is_sent_to_the_audit(capsys):
    assert (
        main(["certify", "--no-config", "--mcp", command_of("OfAnotherDesign"), "--tools", "get_issue"]) == 2
    )
    assert "lists 1 of the contract's 49 tools, and 2 others. `ghconform audit" in capsys.readouterr().err


FORK = """
version: 1
name: my-fork
api_root: https://ghe.example.com/api/v3
tools:
  get_repo: null
  get_build_log:
    access: read
    paths: ["/repos/{owner}/{repo}/actions/jobs/{job_id}/logs"]
    groups: [repo]
    fields: {job_id: {type: integer, required: true, bits: 64, example: 7}}
    reply: text
    downloads_from: [logs.example.net]
"""


@pytest.mark.slow
def test_a_forks_host_gets_every_scenario_and_its_new_download_gets_a_downloads(tmp_path):
    (tmp_path / "fork.yaml").write_text(FORK)
    flags = ["--contract", str(tmp_path / "fork.yaml")]
    quick = [f"--only=host/*/{name}*" for name in ("redirect", "echo", "broken", "once", "output", "lists")]
    code, report = certify("OfAFork", tmp_path, *flags, *quick)
    assert (code, [group["requirement"] for group in report["findings"]]) == (0, ["HOST-07"])
    ids = {result["id"] for result in report["results"] if result["status"] != "not-run"}
    assert {"host/get_build_log/echo-in-a-log", "host/get_build_log/redirect-fourth-hop"} <= ids
    assert any(id.endswith("/echo-in-a-401") for id in ids)  # though the tool that had it is gone

    code, report = certify("OfAForkThatSharesItsToken", tmp_path, *flags, "--only=host/*/redirect-to-blob")
    assert [(group["requirement"], group["tools"]) for group in report["findings"][:1]] == [
        ("HOST-08", ["get_build_log"])
    ]
