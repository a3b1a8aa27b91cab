"""@modelcontextprotocol/server-github 2025.4.8, from its pinned archives and with no network."""

import shlex

import pytest

from conformance.cli import main
from conformance.suites.recordings.archives import members
from conformance.suites.recordings.pins import pins
from tests.audit.running import audit, with_status
from tests.recordings.cache import require_cached

pytestmark = pytest.mark.recorded


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    require_cached(pins().audited.values())
    modules = tmp_path_factory.mktemp("published") / "node_modules"
    for pin in pins().audited.values():
        for name, content in members(pin, r"(.+\.(?:[cm]?js|json))"):
            path = modules / pin.package / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return shlex.join(["node", str(modules / "@modelcontextprotocol/server-github/dist/index.js")])


def sent(result, cause):
    (finding,) = (each for each in result["findings"] if each["cause"] == cause)
    return finding["differences"][0]["actual"]


@pytest.mark.slow
def test_the_public_traversal_and_the_added_query_pair_are_found(command, tmp_path):
    tools = "create_or_update_file,get_file_contents,push_files,search_code"
    code, report = audit(tmp_path, "--mcp", command, "--tools", tools, "--only", "*/param-*")
    failed, warned = with_status(report, "failed"), with_status(report, "warned")
    assert (code, report["counts"]["not-run"]) == (1, 0)
    # modelcontextprotocol/servers#4492
    climbed = sent(failed["create_or_update_file/param-path"], "a dot segment in a value moves the request")
    assert "/contents/" not in climbed
    assert "&zqextra" in sent(warned["get_file_contents/param-branch"], "a value adds a query pair")
    assert {"search_code/param-q", "push_files/param-files[].path"} <= with_status(report, "passed").keys()


def test_certify_points_to_the_audit(command, capsys):
    assert main(["certify", "--no-config", "--mcp", command, "--tools", "get_issue"]) == 2
    assert "ghconform audit --mcp" in capsys.readouterr().err
