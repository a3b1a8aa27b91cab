"""The package checks under a fork's contract, and on a package that is ahead of its contract."""

import copy
import json
from urllib.parse import urlsplit

import pytest

from conformance.contract import load
from conformance.contract.input_schema import input_schema
from conformance.contract.requirements import package as req
from conformance.suites.guest import fixed_checks
from conformance.suites.package import package_checks
from tests.built_in import CONTRACT
from tests.package.drafts import prompt_path, schema_path

FORK = """
version: 1
name: my-fork
api_root: ROOT
tools:
  list_tags:
    access: read
    method: GET
    paths: ["/repos/{owner}/{repo}/tags"]
    groups: [repo, paging]
  get_run_logs:
    access: read
    paths: ["/repos/{owner}/{repo}/actions/runs/{run_id}/logs"]
    groups: [repo]
    fields:
      run_id: {type: integer, required: true, bits: 64, example: 7}
    reply: text
    downloads_from: [logs.example.com, "*.cdn.example.com"]
  list_issues:
    fields:
      creator: {max: 100, example: octocat}
  fork_repo: null
"""
CHANGED = ("list_tags", "get_run_logs", "list_issues")


def contract_of(draft, text):
    path = draft.folder.parent / "fork.yaml"
    path.write_text(text)
    return load([str(path)])


def add_tool(draft, name, like="get_repo"):
    entry = json.loads(json.dumps(draft.entry(like)).replace(like, name))
    draft.manifest["tools"].append(entry)
    draft.write(prompt_path(name), "A prompt.")
    draft.write(schema_path(name), json.dumps(draft.schema(like)))
    return entry


def forked(draft, root):
    """Makes the package match the fork, and gives the fork's checks but for unchanged schemas."""
    contract, url = contract_of(draft, FORK.replace("ROOT", root)), urlsplit(root)
    draft.manifest["tools"].remove(draft.entry("fork_repo"))
    add_tool(draft, "list_tags")
    hosts = "logs.example.com", "*.cdn.example.com"
    targets = [{"scheme": "https", "host_pattern": host} for host in hosts]
    add_tool(draft, "get_run_logs", like="get_job_logs")["network_targets"] = targets
    for name in CHANGED:
        draft.write(schema_path(name), json.dumps(input_schema(contract.tools[name])))
    for entry in draft.manifest["tools"]:
        for credential in entry.get("credentials", ()):
            credential["audience"].update({"host": url.hostname} | ({"port": url.port} if url.port else {}))
    draft.manifest["auth"]["github"]["validation"]["url"] = f"{root}/user"
    checks = package_checks(contract, fixed_checks(contract))
    return [check for check in checks if check.tool in CHANGED or not check.id.endswith("/input-schema")]


@pytest.mark.parametrize("root", ["https://ghe.example.com/api/v3", "https://ghe.example.com:8443"])
def test_a_matching_package_passes(draft, root):
    checks = forked(draft, root)
    assert "package/get_run_logs/output-schema" in {check.id for check in checks}
    assert draft.findings(checks) == []


@pytest.mark.parametrize(
    ("flaw", "requirement"),
    [
        (lambda d: d.credential("list_tags")["audience"].update(host="api.github.com"), req.CREDENTIAL),
        (lambda d: d.credential("list_tags")["audience"].pop("port"), req.CREDENTIAL),
        (lambda d: d.entry("get_run_logs")["network_targets"].pop(), req.NETWORK_TARGETS),
        (lambda d: d.entry("get_run_logs").pop("output_schema_ref"), req.OUTPUT_SCHEMA),
        (lambda d: d.schema("list_issues"), req.SCHEMA_ACCEPTS),  # as exported, without `creator`
        (lambda d: add_tool(d, "fork_repo"), req.TOOL_SET),
    ],
)
def test_a_package_that_departs_from_the_fork_fails(draft, flaw, requirement):
    checks = forked(draft, "https://ghe.example.com:8443")
    flaw(draft)
    assert {finding.requirement for finding in draft.findings(checks)} == {requirement}


def test_ironclaw_loads_no_package_for_plain_http(draft):
    findings = draft.findings(forked(draft, "http://127.0.0.1:4000"))
    assert [finding.differences[0].where for finding in findings] == ["auth.github.validation.url"]


def test_the_contracts_own_schemas_pass(draft):
    for name, tool in CONTRACT.tools.items():
        draft.write(schema_path(name), json.dumps(input_schema(tool)))
    checks = package_checks(CONTRACT, fixed_checks(CONTRACT))
    assert draft.findings([check for check in checks if check.id.endswith("/input-schema")]) == []


def advice_of(finding):
    return "version: 1\n" + finding.detail[finding.detail.index("tools:\n") :]


def test_the_lines_for_a_new_param_make_the_package_pass(draft):
    draft.schema("list_issues")["properties"]["creator"] = {"type": "string", "minLength": 1, "maxLength": 39}
    [finding] = draft.findings()
    checks = package_checks(contract_of(draft, advice_of(finding)))
    assert draft.findings([check for check in checks if check.tool == "list_issues"]) == []


def test_the_lines_for_a_new_tool_make_the_package_pass_once_they_have_its_path(draft):
    add_tool(draft, "list_tags", like="list_releases")
    [finding] = draft.findings()
    assert finding.requirement == req.TOOL_SET
    lines = advice_of(finding).replace("its/path/{field}", "/repos/{owner}/{repo}/tags")
    checks = package_checks(contract_of(draft, lines))
    assert draft.findings([check for check in checks if check.tool in ("list_tags", None)]) == []


@pytest.mark.parametrize("name", ["list_tags", "get_repo"], ids=["new", "second entry"])
@pytest.mark.parametrize(
    ("flaw", "requirement"),
    [
        (lambda entry: entry["credentials"][0]["audience"].update(host="example.com"), req.CREDENTIAL),
        (lambda entry: entry["credentials"][0]["audience"].update(scheme="http"), req.CREDENTIAL),
        (lambda entry: entry["credentials"].append({"audience": {"host": "example.com"}}), req.CREDENTIAL),
        (lambda entry: entry.update(network_targets=[{"host_pattern": "example.com"}]), req.NETWORK_TARGETS),
    ],
)
def test_a_tool_beyond_the_contract_is_still_held_to_the_api(draft, name, flaw, requirement):
    entry = copy.deepcopy(draft.entry("get_repo")) | {"id": f"github.{name}"}
    flaw(entry)
    draft.manifest["tools"].append(entry)
    assert draft.broken() == {req.TOOL_SET, requirement}
