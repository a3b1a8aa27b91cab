"""Runs a command under bubblewrap, with a private network, process tree, home and working folder."""

import json
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cache, partial
from itertools import product
from pathlib import Path

from conformance.core.errors import CannotRun
from conformance.targets.confinement.needed_files import is_shared_folder
from conformance.targets.confinement.program_watch import TRAP, ProgramWatch
from conformance.targets.confinement.scratch import Scratch
from conformance.targets.network import SHARE_VARIABLE, Start, listen_in_network_of
from conformance.targets.process import LineProcess

HOME = "/home/ghconform"
HOW_TO_GET_IT = """\
  Debian or Ubuntu: sudo apt-get install bubblewrap
  Ubuntu 24.04 and later also restrict user namespaces. On a CI runner, allow them with
    sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
    and on your own machine give /usr/bin/bwrap an AppArmor profile with the rule `userns,`.
  In a container: start it with --security-opt seccomp=unconfined --security-opt apparmor=unconfined
    --security-opt systempaths=unconfined
  macOS or Windows: use a Linux virtual machine or WSL 2."""

_NAMESPACES = ("--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts")
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/gnu/store")
# Only these entries of /etc are shown. The rest may hold passwords, such as a package registry's.
_SYSTEM_SETTINGS = (
    "alternatives", "ld.so.*", "localtime", "os-release", "mime.types", "protocols", "services", "fonts",
    "java*", "python*", "perl", "php", "crypto-policies", "ssl/openssl.cnf", "pki/tls/openssl.cnf",
)  # fmt: skip
_CA_BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem")


def why_unavailable() -> str:
    """Says why a server cannot be confined here, or returns "" if it can."""
    if os.environ.get(SHARE_VARIABLE):
        return f"{SHARE_VARIABLE} is set"
    if sys.platform != "linux":
        return "bubblewrap needs Linux"
    program = shutil.which("bwrap")
    return _failure_of(program) if program else "bubblewrap is not installed"


@cache
def _failure_of(program: str, *options: str) -> str:
    base = [program, *_NAMESPACES, "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"]
    tried = subprocess.run([*base, *options, "/bin/sh", "-c", ":"], capture_output=True, text=True)
    return f"bubblewrap fails here ({tried.stderr.strip()})" if tried.returncode else ""


@cache
def _can_overlay(folder: Path) -> bool:
    """Whether this folder can get an overlay. That needs bubblewrap 0.11 and a suitable file system."""
    with closing(Scratch()) as scratch:
        return not _failure_of(shutil.which("bwrap") or "bwrap", *_overlay(folder, scratch))


def start_confined(
    start: Start,
    argv: Sequence[str],
    variables: Mapping[str, str],
    addresses: Sequence[str],
    scratch: Scratch,
    readable: Sequence[Path],
    ca_file: Path,
    programs: ProgramWatch | None,
    hidden: Sequence[Path] = (),
) -> tuple[LineProcess, int, list[socket.socket]]:
    """Starts a server in the sandbox, where it can read `readable` but sees `hidden` files as empty.

    Returns the process, the id of the first process inside, and a socket for each of the addresses.
    """
    command = [*_bare_sandbox(scratch, ca_file), *_view_of_files(scratch, readable, hidden)]
    # A variable such as LD_PRELOAD would load code into bubblewrap itself, before anything is confined.
    for_the_loader = {name: value for name, value in variables.items() if name.startswith(("LD_", "GCONV_"))}
    command += [word for pair in for_the_loader.items() for word in ("--setenv", *pair)]
    others = {name: value for name, value in variables.items() if name not in for_the_loader}
    for_our_python = {name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"}
    start = partial(start, env=others | for_our_python | {"HOME": HOME})
    with ExitStack() as unless_started:
        ours, theirs = socket.socketpair()
        with closing(ours), ours.makefile("rb") as reader:
            with closing(theirs), closing(theirs.dup()) as gate:
                # bubblewrap reports its child's id, and then holds the server back until our sockets are
                # ready.
                command += ["--info-fd", str(theirs.fileno()), "--block-fd", str(gate.fileno())]
                command[:0] = [*TRAP, str(theirs.fileno())] if programs else []
                process = start([*command, "--", *argv], pass_fds=[theirs.fileno(), gate.fileno()])
            unless_started.callback(process.kill)
            if programs:
                programs.listen(ours)
            # The report is indented JSON, so it ends with a line that holds only `}`.
            lines = iter(reader.readline, b"")
            about = b"".join(iter(lambda: next(lines, b"}\n"), b"}\n"))
            if not about:
                process.close()
                raise CannotRun(f"cannot confine the server: {process.log.strip()}")
            pid = json.loads(about + b"}")["child-pid"]
            try:
                sockets = listen_in_network_of(pid, addresses)
                ours.sendall(b"\0")
            except (CannotRun, ConnectionError) as error:
                process.kill()
                raise CannotRun(f"cannot confine the server: {process.log.strip() or error}") from None
        unless_started.pop_all()
    return process, pid, sockets


def run_confined(
    argv: Sequence[str], variables: Mapping[str, str], readable: Sequence[Path], folder: Path, seconds: float
) -> subprocess.CompletedProcess[bytes]:
    """Runs a command to its end with no network at all. It can change `folder`, and nothing else."""
    with closing(Scratch()) as scratch:
        (no_authority := scratch.root / "empty").touch()
        command = [*_bare_sandbox(scratch, no_authority), "--die-with-parent", "--new-session"]
        for path in _not_yet_shown(readable, map(Path, _SYSTEM)):
            command += ["--ro-bind", str(path), str(path)]
        command += ["--bind", str(folder), str(folder), "--chdir", str(folder), "--", *argv]
        return subprocess.run(
            command, env={**variables, "HOME": HOME}, input=b"", capture_output=True, timeout=seconds
        )


def _bare_sandbox(scratch: Scratch, ca_file: Path) -> Iterator[str]:
    """Yields the command for a sandbox with only the system's files, where every name leads to the proxy."""
    yield from (shutil.which("bwrap") or "bwrap", *_NAMESPACES, "--cap-drop", "ALL")
    for folder in map(Path, _SYSTEM):
        if folder.is_symlink():
            yield from ("--symlink", str(folder.readlink()), str(folder))
        else:
            yield from ("--ro-bind-try", str(folder), str(folder))
    for setting in (path for pattern in _SYSTEM_SETTINGS for path in Path("/etc").glob(pattern)):
        yield from ("--ro-bind-try", str(setting), str(setting))
    made_up = {
        "resolv.conf": "nameserver 127.0.0.1\n",
        "hosts": "127.0.0.1 localhost ghconform\n::1 localhost\n",
        "nsswitch.conf": "hosts: files dns\n",
        "passwd": f"ghconform:x:{os.getuid()}:{os.getgid()}::{HOME}:/bin/sh\n",
        "group": f"ghconform:x:{os.getgid()}:\n",
    }
    for name, content in made_up.items():
        (scratch.root / name).write_text(content)
        yield from ("--ro-bind", str(scratch.root / name), f"/etc/{name}")
    for bundle in _CA_BUNDLES:
        yield from ("--ro-bind", str(ca_file), bundle)
    yield from ("--hostname", "ghconform", "--proc", "/proc", "--dev", "/dev")
    yield from ("--bind", str(scratch.tmp), "/tmp", "--bind", str(scratch.home), HOME)


def _not_yet_shown(paths: Iterable[Path], shown: Iterable[Path]) -> Iterator[Path]:
    """Leaves out each path that lies inside another, or inside one that is shown already."""
    covered = list(shown)
    for path in sorted(paths):
        if not any(map(path.is_relative_to, covered)):
            covered.append(path)
            yield path


def _view_of_files(scratch: Scratch, readable: Sequence[Path], hidden: Sequence[Path]) -> list[str]:
    """Returns the options that show `readable` and the working folder, in which `hidden` files are empty."""
    here = Path.cwd()
    covered = [*map(Path, _SYSTEM), *([] if is_shared_folder(here) else [here])]
    mounts = {path: ["--ro-bind", str(path), str(path)] for path in _not_yet_shown(readable, covered)}
    covered += mounts
    # A folder such as the home folder may hold logins, so the server gets it empty.
    if is_shared_folder(here):
        if not any(map(here.is_relative_to, covered)):
            mounts[here] = ["--dir", str(here)]
    elif _can_overlay(here):
        mounts[here] = _overlay(here, scratch)
    else:
        mounts[here] = ["--bind", str(scratch.work), str(here)]
        for entry in scratch.copy_working_folder(here):
            is_link = entry.is_symlink()
            mounts[entry] = ["--symlink" if is_link else "--ro-bind", str(entry.resolve()), str(entry)]
    (empty := scratch.root / "empty").touch()
    for shown, file in product([*covered, *mounts], hidden):  # A link may give a file a second path.
        if file.is_relative_to(real := shown.resolve()) and mounts.get(shown, [""])[0] not in (
            "--dir",
            "--symlink",
        ):
            path = shown / file.relative_to(real)
            mounts[path] = ["--ro-bind", str(empty), str(path)]
    return [*(word for path in sorted(mounts) for word in mounts[path]), "--chdir", str(here)]


def _overlay(folder: Path, scratch: Scratch) -> list[str]:
    """Returns the options that show a folder as it is, and send every change to `scratch`."""
    bookkeeping = scratch.root / "overlay"
    bookkeeping.mkdir()
    return ["--overlay-src", str(folder), "--overlay", str(scratch.work), str(bookkeeping), str(folder)]
