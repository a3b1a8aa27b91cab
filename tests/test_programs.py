"""The set-up on machines that lack something. Each machine is a PATH that holds only stand-in scripts."""

import hashlib
import os
import shutil
import subprocess

import pytest

from tests import programs


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Adds a shell script to the machine."""
    (tmp_path / "path").mkdir()
    for name in ("env", "tar", "gzip", "cp", "mkdir"):
        (tmp_path / "path" / name).symlink_to(shutil.which(name))
    for name, folder in {"FOLDER": "own", "BIN": "own/bin", "EMULATOR": "own/emulator"}.items():
        monkeypatch.setattr(programs, name, tmp_path / folder)
    monkeypatch.setattr(programs, "NODE_RELEASE", (tmp_path / "release").as_uri())
    monkeypatch.setattr(programs, "chromium_from_playwright", lambda: programs.run("playwright"))
    monkeypatch.setenv("PATH", f"{tmp_path}/own/bin:{tmp_path}/path")
    monkeypatch.chdir(tmp_path)
    programs.apt_get.cache_clear()

    def install(name, script="", folder="path"):
        path = tmp_path / folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    return install


def test_a_bare_machine_is_told_of_all_that_it_lacks(install, capsys):
    assert programs.main() == 1
    said = capsys.readouterr().err
    for words in ("apt-get install bubblewrap", "Put its `node` and `npm`", "apt-get install chromium"):
        assert words in said


def test_a_bubblewrap_that_cannot_make_a_namespace_is_named_with_the_cure(install):
    install("bwrap", '[ "$1" = --version ] || { echo "setting up uid map: denied" >&2; exit 1; }')
    with pytest.raises(programs.Unavailable, match=r"(?s)uid map: denied.*Ubuntu 24.04.*seccomp=unconfined"):
        programs.get_bubblewrap()


@pytest.mark.parametrize("user", [0, 1000])
def test_apt_runs_as_root_or_through_sudo(install, monkeypatch, tmp_path, user):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    install("bwrap", folder="archive")
    install("apt-get", 'case "$*" in *install*bubblewrap) cp archive/bwrap path;; esac')
    install("sudo", '[ "$1" = --non-interactive ] && shift && : > used-sudo && exec "$@"')
    programs.get_bubblewrap()
    assert (tmp_path / "path/bwrap").exists()
    assert (tmp_path / "used-sudo").exists() == bool(user)


def test_conda_forge_serves_where_sudo_wants_a_password(install, monkeypatch, tmp_path):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    install("bwrap", folder="archive")
    install("apt-get")
    install("sudo", "exit 1")
    install("micromamba", "mkdir -p own/bubblewrap/bin && cp archive/bwrap own/bubblewrap/bin")
    programs.get_bubblewrap()
    assert shutil.which("bwrap") == str(tmp_path / "own/bin/bwrap")


@pytest.fixture
def node_archive(install, monkeypatch, tmp_path):
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    name = f"node-v{programs.NODE_VERSION}-linux-x64"
    install("node", "echo v18.19.1")
    install("node", "echo v24.16.0", f"release/{name}/bin")
    install("npm", '[ "$1" != ci ] || { mkdir -p node_modules; echo ci >> runs; }', f"release/{name}/bin")
    archive = tmp_path / f"release/{name}.tar.gz"
    subprocess.run(["tar", "-czf", archive, name], cwd=archive.parent, check=True)
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    archive.with_name("SHASUMS256.txt").write_text(f"{digest}  {archive.name}\n")
    return archive


def test_an_old_node_is_passed_over_and_the_emulator_is_installed_once(node_archive):
    programs.get_node_and_emulator()
    programs.get_node_and_emulator()
    assert programs.run("node") == "v24.16.0\n"
    assert (programs.EMULATOR / "runs").read_text() == "ci\n"


def test_a_damaged_download_is_refused(node_archive):
    node_archive.write_bytes(node_archive.read_bytes() + b"\0")
    with pytest.raises(programs.Unavailable, match="does not have its published checksum"):
        programs.get_node_and_emulator()


def test_chrome_stands_in_for_a_chromium_that_is_a_snap(install):
    install("chromium", "echo Chromium 140 snap")
    install("google-chrome", "echo Google Chrome 140")
    programs.get_chromium()
    assert programs.run("chromium") == "Google Chrome 140\n"
