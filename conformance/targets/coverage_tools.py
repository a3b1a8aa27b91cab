"""Lets the user's own coverage tool see a guest that runs in a child process."""

import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Final

_VARIABLES: Final = ("NODE_V8_COVERAGE", "GOCOVERDIR", "LLVM_PROFILE_FILE", "COVERAGE_RUN")


def writes_coverage(argv: Sequence[str]) -> bool:
    """Whether the program is told to write coverage data, which it does as it exits."""
    return any(name in os.environ or any(f"{name}=" in word for word in argv) for name in _VARIABLES)


class CoverageRelay:
    """Under `coverage run`, it runs a child under coverage.py too, and adds the child's data to our own."""

    def __init__(self) -> None:
        module = sys.modules.get("coverage") if "COVERAGE_RUN" in os.environ else None
        self._ours: Any = module and module.Coverage.current()
        self._folder = tempfile.TemporaryDirectory(prefix="ghconform-") if self._ours else None

    def python_options(self) -> list[str]:
        """The words that go between `python` and the `-m` of the child's own module."""
        if not self._folder:
            return []
        words = ["-m", "coverage", "run", "--parallel-mode", f"--data-file={self._folder.name}/data"]
        words += ["--branch"] * bool(self._ours.get_option("run:branch"))
        for flag in ("source", "include", "omit"):
            if values := self._ours.get_option(f"run:{flag}"):
                words.append(f"--{flag}={','.join(values)}")
        return words

    def collect(self) -> None:
        for file in Path(self._folder.name).glob("data.*") if self._folder else ():
            theirs = sys.modules["coverage"].CoverageData(str(file))
            theirs.read()
            self._ours.get_data().update(theirs)
            theirs.erase()
