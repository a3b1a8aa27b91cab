"""Installs with uv what `uvx` would run. It takes only wheels, since they need no build."""

import hashlib
import re
import subprocess
from importlib.metadata import distributions
from pathlib import Path

from conformance.core.errors import CannotRun
from conformance.core.secrets import public_command
from conformance.targets.mcp.packages.launcher import (
    ARCHIVES,
    INSTALL_ADVICE,
    Launcher,
    Receipt,
    no_program,
)


class Uvx(Launcher):
    name = "uvx"
    programs = "bin"
    ignored_switches = (
        "-q",
        "--quiet",
        "--isolated",
        "--refresh",
        "-n",
        "--no-cache",
        "--no-progress",
        "-U",
        "--upgrade",
    )
    switches = ("--offline", "--no-index", "--native-tls")
    value_options = {"-w": "--with", "-p": "--python", "-i": "--index-url", "-f": "--find-links"} | {
        each: each
        for each in (
            "--from", "--with", "--python", "--index", "--default-index", "--index-url", "--extra-index-url",
            "--index-strategy", "--find-links", "--prerelease", "--exclude-newer",
        )
    }  # fmt: skip

    def _packages(self) -> list[str]:
        own = re.sub(r"@latest$", "", (self.values_of("--from") or [self.target])[-1])
        # A comma divides packages, but not the parts of one, as in `a[b,c]>=1,<2`.
        others = (re.split(r",(?=\w)(?![^\[]*\])", each) for each in self.values_of("--with"))
        return [re.sub(r"^([\w.\[\],-]+)@(?=\d)", r"\1==", own), *(each for some in others for each in some)]

    def install(self, folder: Path) -> Receipt:
        uv, versions = self.tool("uv"), self.values_of("--python")
        if not all(re.fullmatch(r"(c?python|pypy)?@?[\d.,<>=!~ ]+", each) for each in versions):
            raise CannotRun("--python of uvx must be a version, since a program would run with your rights")
        python = [f"--python={each}" for each in versions[-1:]]
        self.run([uv, "venv", "--quiet", "--no-project", *python, str(folder)], folder)
        runtime = str((folder / "bin/python").resolve())
        # uv would compile with the new environment's Python, which runs the packages' `.pth` files.
        options = ["--no-build", "--no-compile-bytecode", "--link-mode=copy", f"--python={folder}"]
        options += self.passed_on("--from", "--with", "--python")
        self.run([uv, "pip", "install", "--quiet", *options, "--", *self.packages], folder, self._advice)
        # The server cannot write here, so without this it would compile every module at each start.
        compile_all = [runtime, "-I", "-S", "-m", "compileall", "-qq", str(folder / "lib")]
        subprocess.run(compile_all, input=b"", capture_output=True)
        return self._receipt(folder, runtime)

    def _receipt(self, folder: Path, runtime: str) -> Receipt:
        package = self.packages[0]
        name = re.split(r"-\d", Path(package).name)[0] if package.endswith(ARCHIVES) else package
        name = re.split(r"[^\w.-]", name)[0]
        own = next(
            iter(distributions(name=name, path=list(map(str, folder.glob("lib/*/site-packages"))))), None
        )
        if own is None:
            raise CannotRun(f"cannot tell which package {public_command(package)} is; write `NAME @ URL`")
        release, files = f"{own.name} {own.version}", own.files or []
        programs = [file.name for file in files if file.parts[0] == ".." and file.parent.name == "bin"]
        wanted = self.target if self.values_of("--from") else name
        if not (folder / "bin" / wanted).is_file():
            raise no_program(release, wanted, programs, "uvx --from PACKAGE PROGRAM")
        # The installer writes paths of this machine into the launchers and the metadata.
        hashes = sorted(
            (str(file), file.hash.value)
            for file in files
            if file.hash and not re.search(r"^\.\.$|\.dist-info$", file.parts[0])
        )
        return Receipt(
            release, f"{release} {hashlib.sha256(ascii(hashes).encode()).hexdigest()}", runtime, wanted
        )

    @staticmethod
    def _advice(log: str) -> str:
        needs_a_build = re.search(r"(?i)building .* disabled|no usable wheels", log)
        return (
            f" It needs a package that has no wheel, whose build would run its code. {INSTALL_ADVICE}"
            * bool(needs_a_build)
        )
