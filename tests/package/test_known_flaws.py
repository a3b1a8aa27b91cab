"""A flaw that keeps checks from running cannot be made a green build."""

import subprocess
import sys

import pytest

from tests.package.drafts import MODULE
from tests.package.test_certify import certify, run

ONLY = "component/*", "package/manifest/readable", "package/get_repo/*", "calls/get_repo/*"


@pytest.mark.slow
@pytest.mark.parametrize("missing", [MODULE, "manifest.toml"])
def test_in_the_command_in_merge_and_in_the_plugin(draft, missing):
    (draft.folder / missing).unlink()
    here = draft.folder.parent
    status, report = certify(
        draft.folder, *(f"--only={each}" for each in ONLY), "--write-known-failures=k.toml"
    )
    assert (status, report["counts"]["failed"], report["counts"]["known-failure"] > 0) == (2, 0, True)
    assert run("conformance", "merge", "report.json", cwd=here).returncode == 2
    (here / "test_it.py").write_text("def test_it(ghconform_check):\n    ghconform_check()\n")
    words = [f"package={draft.folder}", "known-failures=k.toml", *(f"only={each}" for each in ONLY)]
    argv = [sys.executable, "-m", "pytest", "test_it.py", *(f"--ghconform-{word}" for word in words)]
    done = subprocess.run(argv, cwd=here, capture_output=True, text=True)
    assert (done.returncode, "not run: the package has no" in done.stdout) == (1, True)
