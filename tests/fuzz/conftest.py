import shlex
from pathlib import Path

import pytest

from conformance.cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture
def ghconform(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    # These guests lie in the package `tests`, and reading the constants of all its files takes seconds.
    monkeypatch.setattr("conformance.app.literals.MAX_FILES", 25)

    def run(line):
        try:
            code = main(shlex.split(line))
        except SystemExit as refusal:
            code = refusal.code
        out, err = capsys.readouterr()
        return code, out + err

    return run
