import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from conformance.app import planning
from conformance.cli import main
from tests.built_in import fixed_checks


@pytest.fixture(scope="session")
def small_suite():
    """Real checks: each tool's smallest call, and the plain ones of two tools."""
    return [
        check
        for check in fixed_checks()
        if check.id.endswith("/smallest")
        or (check.tool in ("get_repo", "get_issue") and check.area in ("failures", "dispatch"))
    ]


@pytest.fixture(autouse=True)
def _own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def ghconform(small_suite, tmp_path, monkeypatch, capsys):
    """Runs the command in this process, in an empty folder, on the small suite."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(planning, "guest_suite", lambda contract, *_: list(small_suite))

    def run(*words):
        try:
            code = main(words)
        except SystemExit as refusal:
            code = refusal.code
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run


@pytest.fixture
def certify(ghconform):
    def run(*words, guest=None):
        target = ["--python", f"tests.cli.guests:{guest}", "--in-process"] if guest else []
        file = Path("report.json")
        file.unlink(missing_ok=True)
        ran = ghconform("certify", "--jobs=1", f"--json={file}", *target, *words)
        ran.report = json.loads(file.read_text()) if file.exists() else None
        return ran

    return run
