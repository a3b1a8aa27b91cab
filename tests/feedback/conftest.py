import importlib

import pytest

from tests.fuzz.conftest import ghconform  # noqa: F401


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GHCONFORM_CACHE", str(tmp_path / "cache"))
    importlib.invalidate_caches()
