"""The host profile through `ghconform certify`."""

import json

from conformance.cli import main
from conformance.targets.mcp.target import SKIPPED
from tests.host.running import command_of


def certify(host, folder, *flags):
    report = folder / "report.json"
    code = main(["certify", "--no-config", "--mcp", command_of(host), "--json", str(report), *flags])
    return code, json.loads(report.read_bytes())


def test_workers_find_a_leak_where_it_is_and_the_report_lists_what_was_skipped(tmp_path):
    code, report = certify("ForwardsTheTokenOnARedirect", tmp_path, "--only", "*/redirect-to-blob", "-j", "2")
    assert (code, report["verdict"]) == (1, "not-certified")
    not_warned = [result["id"] for result in report["results"] if result["status"] != "warned"]
    assert not_warned == ["host/get_job_logs/redirect-to-blob"]
    assert report["skipped_requirements"] == SKIPPED


def test_a_host_that_bypasses_the_proxy_passes_no_check(tmp_path, capsys):
    code, report = certify("BypassesTheProxy", tmp_path, "--tools", "get_repo,handle_webhook")
    assert (code, report["verdict"]) == (1, "not-certified")
    assert {result["status"] for result in report["results"]} == {"failed", "not-run"}
    assert "HOST-01: bypasses the proxy" in capsys.readouterr().out
