"""`--sample-slow` keeps every quick test, and the same share of the slow ones on every run."""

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
def test_alone(): ...
"""


def test_the_sample_follows_its_seed_and_leaves_no_family_out(tmp_path):
    shutil.copy(Path(__file__).with_name("conftest.py"), tmp_path)
    (tmp_path / "test_it.py").write_text(TESTS)

    def collected(*flags):
        command = [sys.executable, "-m", "pytest", "--collect-only", "-q", "--disable-plugin-autoload"]
        output = subprocess.check_output(
            [*command, tmp_path, *flags], cwd=Path(__file__).parents[1], text=True
        )
        return [line.partition("::")[2] for line in output.splitlines() if "::" in line]

    sample = collected("--sample-slow=0")
    assert [name.partition("[")[0] for name in sample] == [
        *["test_quick"] * 7,
        *["test_many"] * 4,
        "test_alone",
    ]
    assert sample == collected("--sample-slow=0") != collected("--sample-slow=1")
    assert len(collected()) == 28
