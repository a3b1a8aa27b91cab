"""`ghconform certify --package`, on what `ghtools export` writes."""

import json
import subprocess
import sys

import pytest

from conformance.contract.requirements import guest, package
from tests.built_in import TOOLS
from tests.package.drafts import MODULE


def run(module, *arguments, cwd):
    return subprocess.run([sys.executable, "-m", module, *arguments], cwd=cwd, capture_output=True, text=True)


def certify(folder, *arguments):
    options = ["--no-config", "--jobs", "1", "--package", folder.name, "--json", "report.json"]
    status = run("conformance", "certify", *options, *arguments, cwd=folder.parent).returncode
    return status, json.loads((folder.parent / "report.json").read_text())


def statuses(report):
    return {result["id"]: result["status"] for result in report["results"]}


@pytest.mark.slow
def test_the_references_export_passes_every_check_of_its_files(tmp_path):
    assert run("reference_impl", "export", "exported", cwd=tmp_path).returncode == 0
    status, report = certify(tmp_path / "exported", "--only", "package/*", "--strict")
    assert (status, report["verdict"]) == (0, "incomplete")
    assert set(statuses(report).values()) == {"passed"}
    assert {f"package/{tool}/input-schema" for tool in TOOLS} <= statuses(report).keys()
    assert list(report["skipped_requirements"]) == [package.FRESH]


def test_the_component_that_the_manifest_names_is_run(draft):
    draft.manifest["runtime"]["module"] = "other.wasm"
    (draft.folder / MODULE).rename(draft.folder / "other.wasm")
    draft.save()
    only = ["--only", "*/manifest/*", "--only", "calls/get_repo/smallest"]
    status, report = certify(draft.folder, "--digests", draft.digests.name, *only)
    assert (status, report["verdict"]) == (1, "not-certified")
    assert [id for id, status in statuses(report).items() if status != "passed"] == [
        "calls/get_repo/smallest"
    ]
    assert statuses(report)["package/manifest/fresh"] == "passed"
    assert guest.METHOD in {cause["requirement"] for cause in report["findings"]}  # it always posts


def test_a_package_without_its_component_is_never_certified(draft):
    (draft.folder / MODULE).unlink()
    status, report = certify(draft.folder, "--only", "component/*", "--only", "calls/get_repo/smallest")
    assert (status, report["verdict"]) == (1, "not-certified")
    assert statuses(report) == {"component/manifest/loads": "failed", "calls/get_repo/smallest": "not-run"}
