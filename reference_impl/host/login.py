"""Chooses the API root and its token, by the conventions of the `gh` command."""

import os
from typing import NamedTuple

from reference_impl.catalog import TOKEN_VARIABLE
from reference_impl.host.api_root import GITHUB, ApiRoot
from reference_impl.host.errors import SetupError
from reference_impl.host.token import Token

_HOST_VARIABLE = "GH_HOST"
_SERVER_TOKEN_VARIABLE = "GH_ENTERPRISE_TOKEN"


class Login(NamedTuple):
    root: ApiRoot
    token: Token | None
    variable: str | None
    """The environment variable that the token is read from, or None if the token was passed."""


def find_login(token: str | None, api_url: str | None) -> Login:
    if api_url is None:
        root = _default_root()
        if token is not None and token.strip() and root != GITHUB:
            raise SetupError(
                f"{_HOST_VARIABLE} names another host than github.com, so it is unclear where this token "
                f"belongs. Pass api_url too: {root.url} or {GITHUB.url}."
            )
        variable = TOKEN_VARIABLE if root.is_cloud else _SERVER_TOKEN_VARIABLE
    else:
        root = ApiRoot.at(api_url)
        variable = _SERVER_TOKEN_VARIABLE if _has_server_token_for(root) else TOKEN_VARIABLE
    pasted = _read(variable) if token is None else token.strip()
    return Login(root, Token(pasted) if pasted else None, variable if token is None else None)


def _default_root() -> ApiRoot:
    name = _read(_HOST_VARIABLE)
    root = ApiRoot.of_host(name) if name else GITHUB
    if root is None:
        raise SetupError(f"{_HOST_VARIABLE} must be a host's name, such as ghe.example.com, with no path.")
    return root


def _has_server_token_for(root: ApiRoot) -> bool:
    """Whether to use the enterprise token.

    It never goes to GitHub's cloud, to an emulator, or to a server other than `GH_HOST`.
    """
    is_emulator = root.base.is_loopback and not root.is_enterprise_server
    if root.is_cloud or is_emulator or not _read(_SERVER_TOKEN_VARIABLE):
        return False
    default = _default_root()
    return default.is_cloud or default.base.origin == root.base.origin


def _read(variable: str) -> str:
    return os.environ.get(variable, "").strip()
