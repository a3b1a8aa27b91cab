"""Runs the commands that the README and the tutorials show, and compares or rewrites the output shown.

`python -m tests.manual.transcripts [PAGE...]` rewrites it. Read the diff, since the prose may need to follow.

A page runs in one shell, which starts in a stand-in for a clone. In a `console` block, each line that starts
with `$ ` is a command, and its output follows. There, `…` alone stands for any lines, and within a line for
any text. A block marked `title="NAME"` is saved as that file, or with `append` added to it. All other
blocks are left alone.
"""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs/tutorials").glob("*.md"))]
OMITTED = "…"

_BLOCK = re.compile(
    r'^```(?P<language>\w+)(?: title="(?P<file>.+)"(?P<append> append)?)?\n(?P<body>(?s:.*?))^```$',
    re.MULTILINE,
)
_COMMAND = re.compile(r"^\$ (?P<command>(?:.*\\\n)*.*)\n(?P<output>(?:(?!\$ ).*\n)*)", re.MULTILINE)
_PROGRESS = re.compile(r"[\d,]+ of [\d,]+ checks, [\d,]+ failed")
# Digests, times, ports and the counts of checks vary. Counts of tools and exit codes must be as shown.
_VARYING = re.compile(
    r"(?<=sha256:)[0-9a-f]+|\b[0-9a-f]{8}\b|(?<=127\.0\.0\.1:)\d+|\d[\d,.]*"
    r"(?= (?:s|a second|checks?|passed|failed|warned|not run|known|more|inputs?|findings?|fixed cases)\b)"
)
_END_OF_OUTPUT = "status=$?; printf '\\0'; (exit $status)"


@dataclass
class Step:
    command: str
    shown: list[str]
    span: tuple[int, int] | None = None
    """The place of the shown output in the page."""


def steps_of(text):
    for block in _BLOCK.finditer(text):
        if block["file"]:
            redirect = ">>" if block["append"] else ">"
            yield Step(f"printf %s {shlex.quote(block['body'])} {redirect} {block['file']}", [])
        elif block["language"] == "console":
            for match in _COMMAND.finditer(text, *block.span("body")):
                yield Step(match["command"], match["output"].splitlines(), match.span("output"))


def run(steps, folder):
    """Returns each step's lines of output. The shell gets none of the user's tokens, proxies or settings."""
    shutil.copytree(ROOT / "examples", folder / "clone/examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    home = folder / "home"
    home.mkdir()
    script = "".join(f"{step.command}\n{_END_OF_OUTPUT}\n" for step in steps)
    with tempfile.TemporaryFile() as output:
        shell = subprocess.Popen(
            ["bash", "-c", script],
            cwd=folder / "clone",
            env={"PATH": path, "HOME": str(home), "LANG": "C.UTF-8", "PYTHONUNBUFFERED": "1"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            shell.wait(timeout=600)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
        output.seek(0)
        texts = output.read().decode().split("\0")[:-1]
    return [[line.rstrip() for line in text.splitlines() if not _PROGRESS.fullmatch(line)] for text in texts]


def is_same_line(shown, real):
    pattern = ".*".join(map(re.escape, _VARYING.sub("0", shown).split(OMITTED)))
    return re.fullmatch(pattern, _VARYING.sub("0", real)) is not None


def is_same(shown, real):
    return len(shown) == len(real) and all(map(is_same_line, shown, real))


def _closest(line, real, start):
    def likeness(index):
        return is_same_line(line, real[index]) or SequenceMatcher(None, line, real[index]).ratio()

    return max(range(start, len(real)), key=likeness, default=start)


def _place_of(passage, real, after):
    """Finds a passage in the real output. If it has changed, its first and last lines say where it is."""
    for start in range(after, len(real)):
        if is_same(passage, real[start : start + len(passage)]):
            return start, start + len(passage)
    start = _closest(passage[0], real, after)
    return start, _closest(passage[-1], real, start) + 1


def abridged(real, shown):
    """Returns the real output, with the parts left out that the page leaves out."""
    if not shown:
        return real
    parts = [list(lines) for _, lines in groupby(shown, OMITTED.__eq__)]
    lines, end = [], 0
    for part in parts:
        if part[0] == OMITTED:
            lines.append(OMITTED)
            continue
        start, end = _place_of(part, real, end)
        start, end = 0 if part is parts[0] else start, len(real) if part is parts[-1] else end
        shortened = [line for line in part if OMITTED in line]
        lines += [next((s for s in shortened if is_same_line(s, line)), line) for line in real[start:end]]
    return lines


def replay(text, folder):
    """Returns each step of a page with the output that the page should show for it."""
    steps = list(steps_of(text))
    return [(step, abridged(real, step.shown)) for step, real in zip(steps, run(steps, folder), strict=True)]


def rewritten(text, folder):
    for step, lines in reversed(replay(text, folder)):
        if step.span:
            text = text[: step.span[0]] + "".join(f"{line}\n" for line in lines) + text[step.span[1] :]
    return text


if __name__ == "__main__":
    for page in map(Path, sys.argv[1:] or PAGES):
        with tempfile.TemporaryDirectory() as scratch:
            page.write_text(rewritten(page.read_text("utf-8"), Path(scratch)), "utf-8")
