"""Downloads a pinned archive with pip or npm, so that the user's index, proxy and CA settings apply."""

import shutil
import subprocess
import sys
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from conformance.core.errors import CannotRun
from conformance.suites.recordings.pins import Pin, pins

TIMEOUT_SECONDS = 900
SHOWN_LINES = 12


def require_clients(wanted: Collection[Pin]) -> None:
    """Checks that npm is there if any download needs it, so that a run fails before its first download."""
    from_npm = [pin for pin in wanted if pin.client == "npm"]
    if not from_npm or shutil.which("npm"):
        return
    from_pip = ",".join(source for source, pin in pins().recordings.items() if pin.client == "pip")
    without_specs = " and no --specs" if any(pin in pins().for_tests for pin in from_npm) else ""
    raise CannotRun(
        f"npm is not on the PATH, and is needed to download {', '.join(map(str, from_npm))}.\n"
        f"Install Node.js, or take only what pip can download: --sources {from_pip}{without_specs}"
    )


def download(pin: Pin) -> bytes:
    """Returns the archive as the registry served it. The caller checks its hash."""
    with TemporaryDirectory(prefix="ghconform-") as name:
        scratch = Path(name)
        destination = scratch / "archive"
        destination.mkdir()
        if pin.client == "pip":
            _run(pin, _pip_download(pin, scratch, destination))
        else:
            _run(pin, _npm_pack(pin, destination))
        files = list(destination.iterdir())
        if len(files) != 1:
            raise CannotRun(f"cannot download {pin}: {pin.client} saved {len(files)} files in place of one")
        return files[0].read_bytes()


def _pip_download(pin: Pin, scratch: Path, destination: Path) -> list[str]:
    # pip runs an sdist's build backend for its metadata. Given the hash, it checks the archive first.
    requirements = scratch / "requirements.txt"
    requirements.write_text(f"{pin.package}=={pin.release} --hash=sha256:{pin.sha256}\n", encoding="utf-8")
    return [
        *_pip(pin, scratch),
        *("download", "--no-input", "--disable-pip-version-check", "--no-deps", "--no-binary", pin.package),
        *("--require-hashes", "--requirement", str(requirements), "--dest", str(destination)),
    ]


def _pip(pin: Pin, scratch: Path) -> list[str]:
    """Returns a command that runs pip. Environments made by uv or pipx have no pip of their own."""
    if find_spec("pip"):
        return [sys.executable, "-P", "-m", "pip"]
    if on_path := shutil.which("pip3") or shutil.which("pip"):
        return [on_path]
    _run(pin, [sys.executable, "-P", "-m", "venv", str(scratch / "venv")], "making an environment with pip")
    return [str(scratch / "venv" / ("Scripts" if sys.platform == "win32" else "bin") / "pip")]


def _npm_pack(pin: Pin, destination: Path) -> list[str]:
    return [
        shutil.which("npm") or "npm",
        *("pack", f"{pin.package}@{pin.release}", "--pack-destination", str(destination)),
        *("--ignore-scripts", "--no-update-notifier", "--loglevel=error"),
    ]


def _run(pin: Pin, command: list[str], step: str | None = None) -> None:
    failed = f"cannot download {pin}: {step or pin.client}"
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise CannotRun(f"{failed} did not finish in {TIMEOUT_SECONDS} s") from None
    except OSError as error:
        raise CannotRun(f"{failed} did not start: {error.strerror}") from None
    if done.returncode:
        said = (done.stderr.strip() or done.stdout.strip()).splitlines()[-SHOWN_LINES:]
        raise CannotRun("\n  ".join([f"{failed} ended with status {done.returncode}:", *said]))
