import shlex
from pathlib import Path

import pytest

from conformance.cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture
def ghconform(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))

    def run(line):
        try:
            code = main(shlex.split(line))
        except SystemExit as refusal:
            code = refusal.code
        out, err = capsys.readouterr()
        return code, out + err

    return run
