"""Refuses a server that would run where the harness cannot see its traffic.

The command and the URL are judged as text, so the server is never contacted.
"""

import ipaddress
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from conformance.core.errors import CannotRun
from conformance.targets.network import why_shared
from conformance.targets.program import Program

_URL = re.compile(r"[A-Za-z][\w+.-]*://")
_CONTAINER_ENGINES = ("docker", "podman", "nerdctl", "docker-compose", "podman-compose")
_BRIDGE = re.compile(r"mcp-remote(@.*)?")
_EXAMPLE = "--mcp COMMAND --mcp-url http://127.0.0.1:3000/mcp"
_FIRST_UNPRIVILEGED_PORT = 1024


def check_command(words: Sequence[str]) -> None:
    if _URL.match(words[0]):
        raise already_running(words[0])
    for command in Program(words).commands:
        names = [Path(word).name for word in command]
        programs = [name.removesuffix(".exe") for name in (names if names[0] == "sudo" else names[:1])]
        engine = next((program for program in programs if program in _CONTAINER_ENGINES), None)
        if engine and {"run", "exec", "start", "up"} & set(command):
            raise CannotRun(
                f"{engine} runs the server in a container, outside the network that the harness watches. "
                "Its requests would go unseen to the real API.\n"
                "Give --mcp the command that the image runs: take the program from its makers' release or "
                "package, or copy it out of the image. Or install the harness in the image and run it."
            )
        if any(map(_BRIDGE.fullmatch, names)) and (url := next(filter(_URL.match, command), None)):
            raise already_running(url)


def already_running(url: str) -> CannotRun:
    """Builds the error for a server at a URL. It names only the host, as the rest may hold a key."""
    host = ""
    with suppress(ValueError):
        host = urlsplit(url).hostname or ""
    if _is_loopback(host):
        return CannotRun(
            f"the harness does not start the server at {host}, so it cannot see the requests that it makes, "
            "and they would reach the real API with your token. Nothing was sent to it.\n"
            f"Give the command that starts it as well, and a confined copy is examined: {_EXAMPLE}"
        )
    return CannotRun(
        f"the server at {host or 'that address'} is remote. Its requests leave from another machine, so the "
        "harness cannot see them, and they would reach the real API. Nothing was sent to it.\n"
        "Get the server's package or source, and give --mcp the command that starts it here. "
        f"If it speaks only HTTP: {_EXAMPLE}"
    )


def private_url(text: str, taken_ports: Collection[int]) -> SplitResult:
    """Reads `--mcp-url`, which is an address inside the private network of the server."""
    try:
        url = urlsplit(text)
        port = url.port
    except ValueError:
        raise CannotRun(f"--mcp-url is not a valid URL. An example: {_EXAMPLE}") from None
    if not (url.scheme and url.hostname) or not re.fullmatch(r"[!-~]+", text):
        raise CannotRun(f"--mcp-url takes a whole URL, in ASCII and with no space. An example: {_EXAMPLE}")
    if not _is_loopback(url.hostname):
        raise already_running(text)
    if "@" in url.netloc:
        raise CannotRun("--mcp-url takes no password; the server gets the made-up token in `Authorization`")
    if (port or 0) < _FIRST_UNPRIVILEGED_PORT or port in taken_ports:
        taken = " or ".join(str(each) for each in taken_ports if each >= _FIRST_UNPRIVILEGED_PORT)
        raise CannotRun(
            f"--mcp-url needs a port from {_FIRST_UNPRIVILEGED_PORT} up, but not {taken}, where the harness "
            "plays other hosts. Start the server on another port."
        )
    if reason := why_shared():
        raise CannotRun(
            f"--mcp-url needs a private network, but {reason}. "
            "On this machine's own network, the calls could reach another program at that port."
        )
    return url


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return address.is_loopback or address.is_unspecified  # Servers print 0.0.0.0 as their address.
    return host == "localhost"
