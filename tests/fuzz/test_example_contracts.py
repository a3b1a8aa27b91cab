"""The contract files of upstream's earlier releases."""

from pathlib import Path

import pytest

from conformance.contract import load

FOLDER = Path(__file__).parents[2] / "examples" / "contracts"
TOOL_COUNTS = {"ironclaw-658f884a0e": 34, "ironclaw-b597ecf33a": 48, "ironclaw-195edf48e2": 49}


@pytest.mark.parametrize("file", sorted(FOLDER.iterdir()), ids=lambda file: file.stem)
def test_each_loads_with_the_tools_of_its_release_and_compacts_nothing(file):
    contract = load([file])
    assert (contract.name, len(contract.tools)) == (file.stem, TOOL_COUNTS[file.stem])
    assert contract.having(lambda tool: tool.compaction) == []


def test_the_reference_is_no_earlier_release(ghconform):
    flags = f"--contract {FOLDER / 'ironclaw-195edf48e2.yaml'} --only 'calls/*/smallest' --jobs 1"
    code, out = ghconform(f"certify {flags}")
    assert (code, "3 failed" in out) == (1, True)
