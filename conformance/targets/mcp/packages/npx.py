"""Installs with npm what `npx` would run."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from conformance.core.errors import CannotRun
from conformance.core.jsonvalue import lookup, parse
from conformance.targets.confinement import bubblewrap
from conformance.targets.confinement.needed_files import files_of_program
from conformance.targets.mcp.environment import runtime_variables
from conformance.targets.mcp.packages.launcher import (
    INSTALL_ADVICE,
    STEP_SECONDS,
    Launcher,
    Receipt,
    log_tail,
    no_program,
)


class Npx(Launcher):
    name = "npx"
    programs = "node_modules/.bin"
    ignored_switches = (
        "-y", "--yes", "-q", "--quiet", "-s", "--silent", "--ignore-scripts",
        "--prefer-online", "--prefer-offline",
    )  # fmt: skip
    switches = ("--no", "--no-install", "--offline", "--legacy-peer-deps")
    value_options = {"-p": "--package"} | {
        each: each for each in ("--package", "--registry", "--before", "--loglevel")
    }
    # npm builds a git or folder dependency even under --ignore-scripts, so it gets neither git nor a shell.
    _RUN_NOTHING = ("--ignore-scripts", "--allow-git=none", "--git=false", "--script-shell=false")

    def _packages(self) -> list[str]:
        return self.values_of("--package") or [self.target]

    def is_installed_here(self) -> bool:
        """Whether npx would run a local program. It prefers that to a registry's package of the same name."""
        here, on_the_path = Path.cwd(), shutil.which(self.target)
        if self.values_of("--no") or self.values_of("--no-install"):
            return True
        if Path(self.packages[0], "package.json").is_file() and self.packages[0][0] == "/":
            return True
        is_global = on_the_path and "node_modules" in Path(on_the_path).resolve().parts
        if not self.options and (is_global or self.target in _programs_of_the_project(here)):
            return True
        for modules in (folder / "node_modules" for folder in (here, *here.parents)):
            if "/" not in self.target and (modules / ".bin" / self.target).exists() and not self.options:
                return True
            if all(_is_installed_in(modules, package) for package in self.packages):
                return True
        return False

    def needs_a_build(self, package: str) -> bool:
        is_on_github = re.fullmatch(r"\w[\w.-]*/[\w.-]+(#.*)?", package)
        return super().needs_a_build(package) or bool(is_on_github)

    def install(self, folder: Path) -> Receipt:
        npm, node = self.tool("npm"), self.tool("node")
        (folder / "package.json").write_text("{}")
        options = [
            "--no-audit",
            "--no-fund",
            "--no-update-notifier",
            "--save",
            "--package-lock",
            "--bin-links",
        ]
        options += [*self.passed_on("--package"), f"--prefix={folder}", *self._RUN_NOTHING]
        # The first is installed alone, since only then does npm tell which name an archive has.
        self.run([npm, "install", *options, "--", self.packages[0]], folder, self._advice)
        name = next(iter(json.loads((folder / "package.json").read_bytes())["dependencies"]))
        if others := self.packages[1:]:
            self.run([npm, "install", *options, "--", *others], folder, self._advice)
        locked = json.loads((folder / "package-lock.json").read_bytes())["packages"]
        own = locked[f"node_modules/{name}"]
        release = f"{name} {own.get('version')}"
        program = self._program(folder, name, list(own.get("bin", ())), release)
        scripted = [path for path, each in locked.items() if each.get("hasInstallScript")]
        if names := [path.rpartition("node_modules/")[2] for path in scripted if (folder / path).exists()]:
            _run_install_scripts(npm, node, folder, ", ".join(names))
        return Receipt(release, f"{release} {own.get('integrity')}", node, program)

    def _program(self, folder: Path, name: str, own: list[str], release: str) -> str:
        if self.values_of("--package"):
            if os.path.lexists(folder / self.programs / self.target):
                return self.target
            wanted = self.target
        else:
            wanted = name.rpartition("/")[2]
            if wanted in own or len({(folder / self.programs / each).resolve() for each in own}) == 1:
                return wanted if wanted in own else own[0]
        raise no_program(release, wanted, own, "npx --package PACKAGE PROGRAM")

    @staticmethod
    def _advice(log: str) -> str:
        needs_a_build = re.search(r"EALLOWGIT|command false|git error", log)
        return f" It depends on source code, whose build would run with your rights. {INSTALL_ADVICE}" * bool(
            needs_a_build
        )


def _programs_of_the_project(here: Path) -> list[str]:
    manifests = filter(Path.is_file, (folder / "package.json" for folder in (here, *here.parents)))
    manifest = next((parse(file.read_text("utf-8-sig", "replace")) for file in manifests), None)
    programs = lookup(manifest, "bin")
    if isinstance(programs, str):
        return [str(lookup(manifest, "name")).rpartition("/")[2]]
    return list(programs) if isinstance(programs, dict) else []


def _is_installed_in(modules: Path, package: str) -> bool:
    named = re.fullmatch(r"((?:@[\w.-]+/)?\w[\w.-]*)(?:@(.+))?", package)
    try:
        version = named and json.loads((modules / named[1] / "package.json").read_bytes())["version"]
    except (OSError, ValueError, LookupError, TypeError):
        return False
    return bool(named and named[2] in (None, version))


def _run_install_scripts(npm: str, node: str, folder: Path, names: str) -> None:
    if reason := bubblewrap.why_unavailable():
        raise CannotRun(f"the install scripts of {names} run only confined, but {reason}. {INSTALL_ADVICE}")
    variables = runtime_variables()
    readable = files_of_program([npm, node], variables)
    # With the headers that come with Node.js, a native addon is built without a download.
    if (headers := Path(node).resolve().parent.parent / "include/node").is_dir():
        variables["npm_config_nodedir"] = str(headers.parent.parent)
        readable.append(headers)
    command = [npm, "rebuild", "--offline", "--no-update-notifier", "--foreground-scripts"]
    try:
        ended = bubblewrap.run_confined(command, variables, readable, folder, STEP_SECONDS)
    except subprocess.TimeoutExpired:
        raise CannotRun(
            f"the install scripts of {names} took over {STEP_SECONDS} s. {INSTALL_ADVICE}"
        ) from None
    if ended.returncode:
        raise CannotRun(
            f"the install scripts of {names} failed. They run confined, so they can download nothing. "
            f"{INSTALL_ADVICE}\n{log_tail(ended)}"
        )
