"""A written known failure against real checks: the same calls must fail, however the run is cut up."""

import json
import os
import re
import subprocess
import sys
import zlib

import pytest

from conformance.cli import main
from reference_impl.guest import guest as reference
from tests.audit.running import audit, python_server


class PutsForSomeCalls:
    """Sends the wrong method for the params whose checksum has this remainder."""

    schema, description = reference.schema, reference.description
    remainders = (0,)

    def execute(self, params, context, http):
        is_wrong = zlib.crc32(params.encode()) % 2 in self.remainders
        return reference.execute(
            params, context, lambda sent: http(sent | {"method": "PUT"} if is_wrong else sent)
        )


@pytest.fixture
def certify(tmp_path):
    def run(*flags):
        target = [f"--python={__name__}:PutsForSomeCalls", "--in-process", "--examples=12"]
        code = main(["certify", "--no-config", *target, f"--json={tmp_path}/report.json", *flags])
        return code, json.loads((tmp_path / "report.json").read_text())["results"]

    return run


@pytest.mark.slow
def test_a_property_is_excused_whether_or_not_its_finding_was_the_one_to_be_shrunk(certify, tmp_path):
    first, second = "--only=properties/get_repo/owner", "--only=properties/get_repo/repo"
    certify(first, second, f"--write-known-failures={tmp_path}/known.toml")
    for only in (first, second):
        code, (result,) = certify(only, f"--known-failures={tmp_path}/known.toml")
        assert (code, result["status"]) == (0, "known-failure")


def test_a_property_is_not_excused_when_more_of_its_inputs_fail(certify, tmp_path, monkeypatch):
    certify(only := "--only=properties/get_repo/owner", f"--write-known-failures={tmp_path}/known.toml")
    monkeypatch.setattr(PutsForSomeCalls, "remainders", (0, 1))
    code, (result,) = certify(only, f"--known-failures={tmp_path}/known.toml")
    assert (code, result["findings"][0]["unrecorded"]) == (1, True)


def test_one_call_cannot_be_mended_while_another_breaks(certify, tmp_path, monkeypatch):
    calls = [
        {"tool": "get_repo", "params": {"owner": "o", "repo": repo}}
        for repo in ("a", "b", "c", "d", "e", "f", "g", "h")
    ]
    by_remainder = {
        zlib.crc32(json.dumps(each["params"], separators=(",", ":")).encode()) % 2: each for each in calls
    }
    (tmp_path / "two.json").write_text(
        json.dumps({"version": 1, "cases": [{"id": "a", "steps": [by_remainder[0], by_remainder[1]]}]})
    )
    cases = f"--cases={tmp_path}/two.json", "--only=custom/*"
    _, (before,) = certify(*cases, f"--write-known-failures={tmp_path}/known.toml")
    monkeypatch.setattr(PutsForSomeCalls, "remainders", (1,))
    code, (after,) = certify(*cases, f"--known-failures={tmp_path}/known.toml")
    assert (before["known"][0]["finding"]["calls"], after["findings"][0]["calls"], code) == (1, 1, 1)


def test_an_audit_finding_is_excused_in_another_run_and_only_as_recorded(tmp_path):
    flags = "--mcp", python_server("pair-in-a-ref"), "--only", "audit/cat/param-at", "--strict"
    known = tmp_path / "known.toml"
    audit(tmp_path, *flags, "--write-known-failures", str(known))
    _, report = audit(tmp_path, *flags, "--known-failures", str(known))
    assert [each["status"] for each in report["results"]] == ["known-failure"]
    known.write_text(re.sub(r'= "[0-9a-f]{8}"', '= "00000000"', known.read_text()))
    code, report = audit(tmp_path, *flags, "--known-failures", str(known))
    assert (code, report["results"][0]["findings"][0]["unrecorded"]) == (1, True)


@pytest.mark.slow
def test_the_plugin_excuses_only_the_recorded_finding(certify, tmp_path):
    certify("--only=properties/get_repo/owner", f"--write-known-failures={tmp_path}/known.toml")
    (tmp_path / "test_it.py").write_text("def test_it(ghconform_check):\n    ghconform_check()\n")
    argv = [sys.executable, "-m", "pytest", "-q", f"--ghconform-python={__name__}:PutsForSomeCalls"]
    argv += ["--ghconform-only=properties/get_repo/owner", "--ghconform-known-failures=known.toml"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    for examples, outcome in ((12, "1 xfailed"), (30, "1 failed")):
        done = subprocess.run(
            [*argv, f"--ghconform-examples={examples}"],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert outcome in done.stdout
