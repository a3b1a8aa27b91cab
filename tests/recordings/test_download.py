"""The real pip and npm, configured as a user would, against a registry on loopback."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock
from msgspec.structs import replace

from conformance.cli import main
from conformance.core.errors import CannotRun
from conformance.suites.recordings import SOURCES, download
from conformance.suites.recordings.archives import fetch, read_archive
from conformance.suites.recordings.pins import Pins, pins
from tests.built_in import recorded_checks
from tests.recordings.registry import CONTENT, PINS, TARBALL, serve

each_client = pytest.mark.parametrize("client", PINS)


@pytest.fixture(autouse=True)
def registry(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.upper().startswith(("PIP_", "NPM_CONFIG_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    with serve() as server:
        for name, value in {
            "GHCONFORM_CACHE": tmp_path / "my cache",
            "BACKEND_RAN": tmp_path / "backend-ran",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": f"{server.url}/simple",
            "PIP_NO_CACHE_DIR": 1,
            "npm_config_userconfig": tmp_path / "user-npmrc",
            "npm_config_globalconfig": tmp_path / "global-npmrc",
            "npm_config_registry": server.url,
            "npm_config_cache": tmp_path / "npm-cache",
        }.items():
            monkeypatch.setenv(name, str(value))
        yield server


@pytest.fixture
def cache(tmp_path):
    (tmp_path / "my cache").mkdir()
    return tmp_path / "my cache"


def kept(cache):
    return [path.name for path in cache.iterdir() if path.suffix != ".lock"]


@each_client
def test_the_first_use_downloads_and_the_second_does_not(client, registry, cache, tmp_path):
    said = []
    fetch([PINS[client]], said.append)
    registry.asked.clear()
    fetch([PINS[client]], said.append)
    assert read_archive(PINS[client]) == CONTENT[client]
    assert said == [f"Downloading {PINS[client]} (0.1 MB) with {client} into {cache}"]
    assert registry.asked == []
    assert kept(cache) == [PINS[client].file]
    assert (tmp_path / "backend-ran").exists() == (client == "pip")


@each_client
def test_a_download_with_the_wrong_hash_is_neither_kept_nor_run(client, cache, tmp_path):
    with pytest.raises(CannotRun, match=r"(?is)tapes.*hash.*0{64}"):
        fetch([replace(PINS[client], sha256="0" * 64)], print)
    assert kept(cache) == []
    assert not (tmp_path / "backend-ran").exists()


@each_client
def test_a_failed_download_shows_what_the_client_said(client, registry, cache):
    registry.pages.clear()
    with pytest.raises(CannotRun, match=rf"(?s)cannot download tapes .*{client} ended.*(404|No matching)"):
        fetch([PINS[client]], print)
    assert kept(cache) == []


def test_a_download_that_takes_too_long_is_ended(monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.001)
    with pytest.raises(CannotRun, match="npm did not finish"):
        fetch([PINS["npm"]], print)


@pytest.mark.slow
def test_without_any_pip_one_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "find_spec", lambda name: None)
    monkeypatch.setenv("PATH", str(tmp_path))
    fetch([PINS["pip"]], print)
    assert read_archive(PINS["pip"]) == CONTENT["pip"]


def test_without_its_own_pip_the_one_on_the_path_is_used(tmp_path, monkeypatch):
    (tmp_path / "pip").write_text(f"#!{sys.executable}\nraise SystemExit('the pip on the path')\n")
    (tmp_path / "pip").chmod(0o755)
    monkeypatch.setattr(download, "find_spec", lambda name: None)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CannotRun, match="the pip on the path"):
        fetch([PINS["pip"]], print)


def test_without_npm_nothing_is_downloaded_and_the_way_out_is_named(registry, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CannotRun, match=r"(?s)npm is not.*@octokit/fixtures.*--sources pygithub,github3$"):
        recorded_checks(SOURCES, print)
    assert registry.asked == []


def test_a_full_cache_needs_no_client_and_is_not_written_to(cache, tmp_path, monkeypatch):
    (cache / "tapes.tgz").write_bytes(TARBALL)
    monkeypatch.setenv("PATH", str(tmp_path))
    fetch([PINS["npm"]], pytest.fail)
    assert [path.name for path in cache.iterdir()] == ["tapes.tgz"]


def test_a_second_process_waits_and_takes_the_first_ones_download(registry, cache):
    waiting = threading.Event()
    with ThreadPoolExecutor() as pool:
        with FileLock(cache / "tapes.tgz.lock"):
            second = pool.submit(fetch, [PINS["npm"]], lambda line: waiting.set())
            assert waiting.wait(30)
            (cache / "tapes.tgz").write_bytes(TARBALL)
        second.result()
    assert registry.asked == []


def test_a_changed_archive_is_refused_on_its_next_use(cache):
    (cache / "tapes.tgz").write_bytes(TARBALL)
    assert read_archive(PINS["npm"]) == TARBALL
    (cache / "tapes.tgz").write_bytes(TARBALL[:-1])
    with pytest.raises(CannotRun, match=r"tapes\.tgz has the wrong hash.*Delete the file"):
        read_archive(PINS["npm"])


def test_reading_an_empty_cache_names_the_command_that_fills_it(registry):
    with pytest.raises(CannotRun, match=r"not in the cache .* run `ghconform fetch --specs`$"):
        read_archive(pins().specs["openapi"])
    assert registry.asked == []


def test_a_cache_that_cannot_be_made_names_the_variable(tmp_path):
    (tmp_path / "my cache").write_text("a file")
    with pytest.raises(CannotRun, match=r"cannot fill the cache .*GHCONFORM_CACHE"):
        fetch([PINS["npm"]], print)


def test_every_source_has_a_pin():
    assert tuple(pins().recordings) == SOURCES


@pytest.mark.parametrize("sources", ["pygithub,gitlab", ""])
def test_fetch_refuses_an_unknown_source(sources, capsys):
    assert main(["fetch", "--sources", sources]) == 2
    assert "choose from pygithub, github3, octokit-fixtures, webhooks" in capsys.readouterr().err


def test_fetch_takes_the_chosen_sources_and_specs_and_checks_them(cache, monkeypatch, capsys):
    spec = replace(PINS["npm"], file="spec.tgz")
    small = Pins({"pygithub": PINS["pip"], "webhooks": PINS["npm"]}, {"openapi": spec})
    monkeypatch.setattr("conformance.suites.recordings.pins.pins", lambda: small)
    assert main(["fetch", "--sources", "webhooks"]) == 0
    assert kept(cache) == ["tapes.tgz"]
    (cache / "spec.tgz").write_bytes(b"damaged")
    assert main(["fetch", "--sources", "webhooks", "--specs"]) == 2
    printed = capsys.readouterr()
    assert "tapes 1.0.0: hash checked" in printed.out
    assert "spec.tgz has the wrong hash" in printed.err
