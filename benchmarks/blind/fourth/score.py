"""Puts a patched guest to `ghconform certify` and, if it passes, to `ghconform fuzz`."""

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.blind.fourth import Call, Patch
from benchmarks.blind.fourth.guests import NODE_TOOLS, write_guest
from benchmarks.blind.score import THIS_HARNESS, Catch, certify, is_caught, run

# `fuzz` writes no report, so its first failure is read from what it prints.
_FINDING = re.compile(r"^FAILED (\S+): (.*?)$.*?^ +found by +(\S+)", re.MULTILINE | re.DOTALL)


def without_fault(language: str) -> Patch:
    return Patch(language, tool="", waits_for="nothing", edits=[], trigger=Call(), near_miss=Call())


def fuzz(folder: str, flags: Sequence[str], harness: Sequence[str]) -> Catch | None:
    done = run([*harness, "fuzz", "--no-config", "--fail-fast", "--seed=0", *flags], folder)
    if finding := _FINDING.search(done.stdout):
        return Catch(*finding.groups(), command="fuzz")
    # A run that was too short to reach every tool has still missed the fault.
    if done.returncode == 0 or "INCOMPLETE" in done.stdout:
        return None
    raise RuntimeError(f"fuzz {' '.join(flags)} gave no verdict:\n{done.stdout}{done.stderr}")


def catch_patch(
    patch: Patch, own_tool: bool, fuzz_seconds: int, harness: Sequence[str] = THIS_HARNESS
) -> Catch | None:
    """The folder holds the guest alone. `fuzz` is never told the fault's tool, which no user would know."""
    all_tools = [] if patch.language == "Python" else [f"--tools={','.join(NODE_TOOLS)}"]
    with TemporaryDirectory() as folder:
        target = write_guest(patch, Path(folder))
        found = certify(folder, [target, *([f"--tools={patch.tool}"] if own_tool else all_tools)], harness)
        if found or not fuzz_seconds:
            return found
        return fuzz(folder, [target, *all_tools, f"--time={fuzz_seconds}"], harness)


def summary(catches: Sequence[Catch | None], fuzz_seconds: int) -> str:
    commands = [found.command for found in catches if is_caught(found)]
    by_certify = commands.count("certify")
    rest = len(catches) - by_certify
    fuzzed = f"; {fuzz_seconds} s of fuzz catch {commands.count('fuzz')} of the other {rest}"
    return f"certify catches {by_certify} of {len(catches)}{fuzzed if fuzz_seconds else ''}"
