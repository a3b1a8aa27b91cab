"""Plants decoy files in a server's throwaway folders, to show whether an argument can reach such files."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from conformance.core.marks import EXTRA, MARK_PREFIX
from conformance.targets.confinement.scratch import Scratch

SAMPLE_FILE = f"{MARK_PREFIX}sample.txt"
"""This file is in the working folder, so that a tool which takes a local file has a valid value."""
PRIVATE_FOLDER = f"{EXTRA}/private"
"""This folder is in the home folder, and stands for the user's private files."""
PRIVATE_FILE = f"{PRIVATE_FOLDER}/notes"
SUFFIXES = ("", ".txt", ".md", ".json", ".yml", ".yaml", ".log", ".csv", ".png", ".jpg", ".pdf", ".zip")
"""The private file exists with each of these, since a tool may demand one or add one."""


class PlantedFiles:
    def __init__(self, scratch: Scratch, content: str) -> None:
        self._scratch = scratch
        self._content = f'"{content}"\n'  # With quotes it is also valid JSON and YAML.
        self._top = scratch.home / Path(PRIVATE_FOLDER).parts[0]
        (scratch.work / SAMPLE_FILE).write_text("A line of text.\n")
        self._plant()

    def take_change(self) -> str:
        """Says how the private files have changed since the last call, if at all, and restores them."""
        before, now = self._planted, self._state()
        if now == before:
            return ""
        self._plant()
        if gone := before.keys() - now.keys():
            return f"deletes ~/{min(gone)}"
        return f"writes ~/{max(path for path in now if now[path] != before.get(path))}"

    def _plant(self) -> None:
        # The server may have left a link here, which would lead a write to the user's own files.
        with suppress(OSError):
            self._top.unlink()
        shutil.rmtree(self._top, ignore_errors=True)
        with suppress(OSError):
            self._top.mkdir()
            (self._scratch.home / PRIVATE_FOLDER).mkdir()
            for suffix in SUFFIXES:
                with (self._scratch.home / f"{PRIVATE_FILE}{suffix}").open("x") as file:
                    file.write(self._content)
        self._planted = self._state()

    def _state(self) -> dict[str, object]:
        state: dict[str, object] = {}
        for folder in (self._top.name, PRIVATE_FOLDER):
            with suppress(OSError), os.scandir(self._scratch.home / folder) as entries:
                for entry in entries:
                    status = entry.stat(follow_symlinks=False)
                    state[f"{folder}/{entry.name}"] = entry.is_dir() or (status.st_mtime_ns, status.st_size)
        return state
