"""The contract files of upstream's earlier releases."""

from pathlib import Path

import pytest

from conformance.contract import load
from conformance.suites.guest import guest_suite
from reference_impl.guest import guest
from tests.mutants.suite import findings_of

FOLDER = Path(__file__).parents[2] / "examples" / "contracts"
TOOL_COUNTS = {"ironclaw-658f884a0e": 34, "ironclaw-b597ecf33a": 48, "ironclaw-195edf48e2": 49}


@pytest.mark.parametrize("name", TOOL_COUNTS)
def test_each_loads_with_the_tools_of_its_release_and_compacts_nothing(name):
    contract = load([FOLDER / f"{name}.yaml"])
    assert (contract.name, len(contract.tools)) == (name, TOOL_COUNTS[name])
    assert contract.having(lambda tool: tool.compaction) == []


@pytest.mark.parametrize(
    ("release", "broken"),
    [("d8be0c0de4", {"REP-05", "ERR-01"}), ("b93e92d57d", {"ERR-01"}), ("85b11d4515", set())],
)
def test_the_reference_differs_from_a_release_in_just_the_errors_that_changed_since(release, broken):
    suite = guest_suite(load([FOLDER / f"ironclaw-{release}.yaml"]))
    checks = (check for check in suite if check.id.startswith("failures/get_repo/"))
    assert {finding.requirement for _, finding in findings_of(guest, checks)} == broken


def test_the_reference_is_no_earlier_release(ghconform):
    flags = f"--contract {FOLDER / 'ironclaw-195edf48e2.yaml'} --only 'calls/*/smallest' --jobs 1"
    code, out = ghconform(f"certify {flags}")
    assert (code, "3 failed" in out) == (1, True)
