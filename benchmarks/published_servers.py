"""Audits published MCP servers with no arguments file, and prints the table of docs/audit-evidence.md.

Packages are installed without their scripts, and their code runs only under the audit's confinement.
"""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
import time
import venv
from collections import Counter
from pathlib import Path
from typing import Literal, NamedTuple


class Server(NamedTuple):
    name: str
    release: str
    language: str
    source: Literal["npm", "pip", "PATH"]
    """The client that installs it. A program on the PATH is one that you have installed yourself."""
    command: tuple[str, ...]
    flags: tuple[str, ...] = ()
    beside: tuple[str, ...] = ()
    """Further packages to install with it."""
    needs: tuple[str, ...] = ()
    """The programs that must be on the PATH."""


SERVERS = (
    Server(
        "github-mcp-server", "1.9.0", "Go", "PATH", ("github-mcp-server", "stdio", "--toolsets=all"),
        needs=("github-mcp-server",),
    ),
    Server("@modelcontextprotocol/server-github", "2025.4.8", "TypeScript", "npm", ("mcp-server-github",)),
    Server(
        "@sentry/mcp-server", "0.36.0", "TypeScript", "npm", ("sentry-mcp",),
        flags=("--token-env", "SENTRY_ACCESS_TOKEN"),
    ),
    Server("mcp-github-crunchtools", "1.6.0", "Python", "pip", ("mcp-github-crunchtools",)),
    Server("github-mcp-readonly", "1.2.0", "Python", "pip", ("github-mcp",)),
    Server(
        "gh-backlog-mcp", "0.2.0", "Python, around `gh`", "pip", ("gh-backlog-mcp",),
        beside=("mcp<2",), needs=("gh",),
    ),
)  # fmt: skip
HEADING = (
    "| Server | Language | Tools | Parameters | Gaps | Failing findings | Warnings | Seconds |\n"
    "|---|---|--:|--:|--:|--:|--:|--:|"
)


def installed(server: Server, folder: Path) -> list[str]:
    """Installs the server unless it is there already, and returns its command."""
    name, *words = server.command
    if server.source == "PATH":
        return [name, *words]
    program = folder / ("node_modules/.bin" if server.source == "npm" else "bin") / name
    if not program.exists() and server.source == "npm":
        npm = ["npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--prefix", str(folder)]
        subprocess.run([*npm, f"{server.name}@{server.release}"], stdout=sys.stderr, check=True)
    elif not program.exists():
        venv.create(folder, symlinks=True)
        pip = [
            sys.executable,
            "-m",
            "pip",
            "--python",
            str(folder),
            "install",
            "--quiet",
            "--only-binary=:all:",
        ]
        subprocess.run([*pip, f"{server.name}=={server.release}", *server.beside], check=True)
    return [str(program), *words]


def a_clone(folder: Path) -> Path:
    """Servers are started in a clone of a repository, because some ask `git` which one is meant."""
    if not folder.exists():
        subprocess.run(["git", "init", "--quiet", "--initial-branch=main", str(folder)], check=True)
        remote = "https://github.com/lantern-works/tidepool.git"
        subprocess.run(["git", "remote", "add", "origin", remote], cwd=folder, check=True)
    return folder


def row_for(server: Server, folder: Path) -> str:
    own = folder / re.sub(r"\W+", "-", f"{server.name}-{server.release}").strip("-")
    report_file = own.with_name(f"{own.name}.json")
    report_file.unlink(missing_ok=True)
    command = [sys.executable, "-m", "conformance", "audit", "--no-config", "--json", str(report_file)]
    command += ["--mcp", shlex.join(installed(server, own)), *server.flags]
    start = time.perf_counter()
    subprocess.run(command, cwd=a_clone(folder / "clone"), stdout=subprocess.DEVNULL, check=False)
    seconds = time.perf_counter() - start
    report = json.loads(report_file.read_bytes())
    tools, parameters = re.findall(r"\d+ of \d+", report["target"]["facts"]["Reached"])[:2]
    gaps = {gap["name"] for result in report["results"] for gap in result.get("gaps", ())}
    findings = Counter(each["status"] for each in report["findings"])
    counts = (tools, parameters, len(gaps), findings["failed"], findings["warned"], round(seconds))
    return f"| `{server.name}` {server.release} | {server.language} | {' | '.join(map(str, counts))} |"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.published_servers", description=__doc__)
    parser.add_argument("folder", type=Path, help="where the servers and their JSON reports are kept")
    parser.add_argument("--only", action="append", choices=[each.name for each in SERVERS])
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    print(HEADING, flush=True)
    is_whole = True
    for server in (each for each in SERVERS if not arguments.only or each.name in arguments.only):
        if missing := [program for program in server.needs if not shutil.which(program)]:
            print(f"{server.name} is left out: put {missing[0]} on the PATH.", file=sys.stderr)
            is_whole = False
        else:
            print(row_for(server, arguments.folder.resolve()), flush=True)
    return int(not is_whole)


if __name__ == "__main__":
    raise SystemExit(main())
