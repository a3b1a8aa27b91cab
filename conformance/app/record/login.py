"""Chooses the API root and the token for recording, by the conventions of the `gh` command."""

import os
import re
from ipaddress import ip_address
from urllib.parse import unquote

import httpx
from msgspec import Struct

from conformance.contract import Contract, built_in
from conformance.core.errors import CannotRun

TOKEN_VARIABLE = "GH_TOKEN"
_HOST_VARIABLE = "GH_HOST"
_SERVER_TOKEN_VARIABLE = "GH_ENTERPRISE_TOKEN"
_SERVER_PATH = "/api/v3"
# github.com and each tenant of GHE.com have their API on a host of its own.
_CLOUD = re.compile(r"(?:.+\.)?(github\.com|[^.]+\.ghe\.com)")


class Login(Struct, frozen=True):
    root: str
    variable: str
    """The name of the environment variable that holds the token for this root."""

    def token(self) -> str:
        if not (token := _read(self.variable)):
            raise CannotRun(f"set {self.variable} to a token for {self.root}; recording makes real calls")
        if not re.fullmatch(r"[!-~]{1,1024}", token):
            raise CannotRun(
                f"{self.variable} must be one word of at most 1,024 ASCII characters; "
                "look for a prefix such as `Bearer `, a second line or a byte order mark"
            )
        return token


def find_login(api_url: str | None, contract: Contract, contract_is_typed: bool) -> Login:
    """Chooses the API root and the variable that holds its token.

    Only a flag or `GH_HOST` can choose another root, because a settings file may have come with someone
    else's code. `contract_is_typed` says that the contract was named on the command line.
    """
    if api_url is not None:
        return _login_at(_validated_root(api_url, "--api-url"))
    host_root = _root_of_host()
    if contract.api.root == built_in().api.root:
        root = host_root or contract.api.root
    else:
        root = _validated_root(contract.api.root, "the contract's api_root")
        if host_root is None and contract_is_typed:
            return _login_at(root)
        if host_root != root:
            doubt = f"{_HOST_VARIABLE} means {host_root}" if host_root else "it comes from a settings file"
            raise CannotRun(
                f"the contract's API root is {root}, but {doubt}. Say with --api-url where your token may go"
            )
    return Login(root, TOKEN_VARIABLE if _is_cloud(root) else _SERVER_TOKEN_VARIABLE)


def is_loopback(url: httpx.URL) -> bool:
    try:
        return ip_address(url.host).is_loopback
    except ValueError:
        return url.host == "localhost"


def has_dot_segment(url: str) -> bool:
    return re.search(r"[/\\]\.\.?([/\\]|$)", unquote(url)) is not None


def _login_at(root: str) -> Login:
    """Chooses the token for a root.

    The enterprise token never goes to GitHub's cloud, to an emulator, or to a server other than `GH_HOST`.
    """
    is_emulator = is_loopback(httpx.URL(root)) and not root.endswith(_SERVER_PATH)
    if _is_cloud(root) or is_emulator or not _read(_SERVER_TOKEN_VARIABLE):
        return Login(root, TOKEN_VARIABLE)
    host_root = _root_of_host()
    is_its_own = (
        host_root is None or _is_cloud(host_root) or httpx.URL(host_root).netloc == httpx.URL(root).netloc
    )
    return Login(root, _SERVER_TOKEN_VARIABLE if is_its_own else TOKEN_VARIABLE)


def _validated_root(text: str, source: str) -> str:
    """Validates an API root. No error message repeats the text, which may hold a password."""
    url = _parsed(text.strip())
    if url is None:
        raise CannotRun(
            f"{source} must look like https://HOST/api/v3 or http://localhost:4000, "
            "with no user, password or query"
        )
    if url.scheme == "http" and not is_loopback(url):
        raise CannotRun(f"{source} needs https: plain http is for loopback only")
    root = str(url).rstrip("/")
    if (cloud := _CLOUD.fullmatch(url.host)) and root != f"https://api.{cloud[1]}":
        raise CannotRun(f"{source}: the API root of {cloud[1]} is https://api.{cloud[1]}")
    return root


def _root_of_host() -> str | None:
    if not (name := _read(_HOST_VARIABLE)):
        return None
    url = _parsed("https://" + name.lower().removeprefix("https://"))
    if url is None or url.path != "/":
        raise CannotRun(f"{_HOST_VARIABLE} must be a host's name, such as ghe.example.com, with no path")
    cloud = _CLOUD.fullmatch(url.host)
    return f"https://api.{cloud[1]}" if cloud else str(url.copy_with(path=_SERVER_PATH))


def _parsed(text: str) -> httpx.URL | None:
    if not re.fullmatch(r"(?i:https?)://[\w.:\[\]-]+(/[\w.~%/-]*)?", text, re.ASCII) or has_dot_segment(text):
        return None
    try:
        url = httpx.URL(text)
        return url if url.host and (url.port or 0) < 1 << 16 else None
    except (httpx.InvalidURL, UnicodeError):
        return None


def _is_cloud(root: str) -> bool:
    return _CLOUD.fullmatch(httpx.URL(root).host) is not None


def _read(variable: str) -> str:
    return os.environ.get(variable, "").strip()
