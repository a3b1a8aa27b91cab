"""Gets the programs that the tests need, or says at once which are missing and how to get them.

tox runs this before it installs the project, so it uses the standard library alone. A program on the PATH is
left as it is. What does not come from apt goes into `.programs`, whose `bin` the tests put on their PATH.
"""

import filecmp
import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.request import urlopen

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / ".programs"
BIN = FOLDER / "bin"
EMULATOR = FOLDER / "emulator"
EMULATOR_NODE = "node24"

OLDEST_NODE = 20
NODE_VERSION = "24.16.0"
NODE_RELEASE = f"https://nodejs.org/dist/v{NODE_VERSION}"
BUBBLEWRAP_VERSION = "0.11.1"

NO_NAMESPACE = """\
  On Ubuntu 24.04 and later, AppArmor forbids that. Allow it until the next restart with:
    sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
  Start a Docker container with:
    --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined
  Elsewhere, `sysctl user.max_user_namespaces` must be above 0."""


class Unavailable(Exception):
    """Says why a step failed."""


def put_on_path():
    os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"


def run(*command, cwd=None):
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    except OSError as error:
        raise Unavailable(f"`{words[0]}` did not start: {error.strerror}") from None
    if done.returncode:
        last_lines = (done.stderr or done.stdout).strip().splitlines()[-4:]
        raise Unavailable(f"`{shlex.join(words)}` failed: {' '.join(last_lines)}")
    return done.stdout


def link(name, program):
    BIN.mkdir(parents=True, exist_ok=True)
    (BIN / name).unlink(missing_ok=True)
    (BIN / name).symlink_to(program)


@cache
def apt_get():
    """The command that runs apt-get as root. It never asks for a password."""
    if not shutil.which("apt-get"):
        raise Unavailable("this system has no apt-get")
    sudo = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    command = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    run(*command, "update")
    return command


def from_apt(package):
    run(*apt_get(), "install", "--yes", "--no-install-recommends", package)


def from_conda_forge(package, version):
    """Returns the folder of the package's programs."""
    prefix = FOLDER / package
    options = ["--quiet", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"]
    run("micromamba", "create", *options, f"{package}={version}")
    return prefix / "bin"


def node_from_the_path():
    check_node("node", 24)
    run("npm", "--version")
    link(EMULATOR_NODE, shutil.which("node"))


def node_from_conda_forge():
    link(EMULATOR_NODE, from_conda_forge("nodejs", NODE_VERSION) / "node")


def node_from_its_makers():
    processor = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    name = f"node-v{NODE_VERSION}-linux-{processor}"
    try:
        with urlopen(f"{NODE_RELEASE}/SHASUMS256.txt", timeout=10) as reply:
            sums = reply.read().decode().splitlines()
        with urlopen(f"{NODE_RELEASE}/{name}.tar.gz", timeout=10) as reply:
            archive = reply.read()
    except OSError as error:
        raise Unavailable(f"{NODE_RELEASE} could not be read: {error}") from None
    if f"{hashlib.sha256(archive).hexdigest()}  {name}.tar.gz" not in sums:
        raise Unavailable(f"{name}.tar.gz does not have its published checksum")
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "node.tar.gz").write_bytes(archive)
    run("tar", "-xzf", "node.tar.gz", cwd=FOLDER)
    link(EMULATOR_NODE, FOLDER / name / "bin/node")


def chromium_from_apt():
    if shutil.which("apt-get") and platform.freedesktop_os_release()["ID"] == "ubuntu":
        raise Unavailable("Ubuntu's chromium is a snap, which cannot read the tests' temporary files")
    from_apt("chromium")


def chromium_from_playwright():
    """The version of Playwright is that of the tests, which are not installed yet."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    [wanted] = [each for each in project["optional-dependencies"]["test"] if each.startswith("playwright")]
    run(sys.executable, "-m", "pip", "install", wanted)
    with_libraries = []
    with suppress(Unavailable):
        apt_get()
        with_libraries = ["--with-deps"]
    run(sys.executable, "-m", "playwright", "install", *with_libraries, "--no-shell", "chromium")
    locate = (
        "from playwright.sync_api import sync_playwright\n"
        "with sync_playwright() as playwright: print(playwright.chromium.executable_path)"
    )
    link("chromium", run(sys.executable, "-c", locate).strip())


def check_node(program, oldest):
    version = run(program, "--version").strip()
    if int(re.search(r"\d+", version)[0]) < oldest:
        raise Unavailable(f"{program} is {version}")


def check_chromium():
    if "snap" in run("chromium", "--version").split():
        raise Unavailable("chromium is a snap, which cannot read the tests' temporary files")


def chrome_from_the_path():
    if not (chrome := shutil.which("google-chrome")):
        raise Unavailable("google-chrome is not on the PATH")
    link("chromium", chrome)


def obtain(name, check, sources, advice):
    """Tries each source in turn until the check passes."""
    with suppress(Unavailable):
        check()
        return
    print(f"Installing {name}.", flush=True)
    reasons = []
    for install in sources:
        try:
            install()
            check()
            return
        except Unavailable as error:
            reasons.append(f"  - {error}")
    raise Unavailable("\n".join([f"The tests need {name}, which could not be had:", *reasons, f"  {advice}"]))


def get_bubblewrap():
    obtain(
        "bubblewrap",
        lambda: run("bwrap", "--version"),
        [
            lambda: from_apt("bubblewrap"),
            lambda: link("bwrap", from_conda_forge("bubblewrap", BUBBLEWRAP_VERSION) / "bwrap"),
        ],
        "Install your system's package, for example with `sudo apt-get install bubblewrap`.",
    )
    try:
        run("bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "true")
    except Unavailable as error:
        raise Unavailable(
            f"bubblewrap is installed, but cannot make a namespace: {error}\n{NO_NAMESPACE}"
        ) from None


def get_chromium():
    obtain(
        "Chromium",
        check_chromium,
        [chrome_from_the_path, chromium_from_apt, chromium_from_playwright],
        "Put `chromium` or `google-chrome` on the PATH, for example with `sudo apt-get install chromium`.",
    )


def get_node():
    """The emulator needs Node.js 24, which apt lacks. The other tests keep the machine's, if it will do."""
    obtain(
        "Node.js 24",
        lambda: check_node(EMULATOR_NODE, 24),
        [node_from_the_path, node_from_conda_forge, node_from_its_makers],
        "Put its `node` and `npm` on the PATH, or put `micromamba` there to have them installed.",
    )
    try:
        check_node("node", OLDEST_NODE)
        run("npm", "--version")
    except Unavailable:
        for name in ("node", "npm"):
            link(name, Path(shutil.which(EMULATOR_NODE)).resolve().with_name(name))


def get_node_and_emulator():
    get_node()
    pinned = ROOT / "tests/reference/emulator"
    installed_lock = EMULATOR / "node_modules/installed-lock.json"
    if installed_lock.exists() and filecmp.cmp(installed_lock, pinned / "package-lock.json", shallow=False):
        return
    EMULATOR.mkdir(parents=True, exist_ok=True)
    for name in ("package.json", "package-lock.json"):
        shutil.copy(pinned / name, EMULATOR)
    try:
        run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=0", cwd=EMULATOR)
    except Unavailable as error:
        raise Unavailable(
            f"The tests need the GitHub emulator, which could not be had: {error}\n"
            "  Check that npm can reach its registry, with `npm ping`."
        ) from None
    shutil.copy(pinned / "package-lock.json", installed_lock)


def main():
    if sys.platform != "linux":
        sys.exit("The tests need Linux, for bubblewrap. `tox -e lint` runs anywhere.")
    put_on_path()
    failed = False
    for get in (get_bubblewrap, get_node_and_emulator, get_chromium):
        try:
            get()
        except Unavailable as error:
            print(error, file=sys.stderr, flush=True)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
