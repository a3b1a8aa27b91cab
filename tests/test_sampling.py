"""`--sample-slow` keeps every quick test, and five samples in a row run each slow test once."""

import shutil
import subprocess
import sys
from pathlib import Path

TESTS = """
import pytest

@pytest.mark.parametrize("number", range(7))
def test_quick(number): ...

@pytest.mark.slow
@pytest.mark.parametrize("number", range(20))
def test_many(number): ...

@pytest.mark.slow
@pytest.mark.xdist_group("costly")
@pytest.mark.parametrize("number", range(6))
def test_together(number): ...
"""


def test_five_samples_run_each_slow_test_once(tmp_path):
    shutil.copy(Path(__file__).with_name("conftest.py"), tmp_path)
    (tmp_path / "test_it.py").write_text(TESTS)

    def collected(*flags):
        command = [sys.executable, "-m", "pytest", "--collect-only", "-q", "--disable-plugin-autoload"]
        output = subprocess.check_output(
            [*command, tmp_path, *flags], cwd=Path(__file__).parents[1], text=True
        )
        return [line.partition("::")[2] for line in output.splitlines() if "::" in line]

    everything = collected()
    quick = [name for name in everything if "quick" in name]
    samples = [collected(f"--sample-slow={number}") for number in range(13, 18)]
    assert (len(everything), len(quick)) == (33, 7)
    assert all(sample[:7] == quick for sample in samples)
    assert sorted(name for sample in samples for name in sample[7:]) == sorted(everything[7:])
    assert sorted(sum("together" in name for name in sample) for sample in samples) == [0, 0, 0, 0, 6]
