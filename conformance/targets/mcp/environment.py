"""Builds a server's environment: what its runtime needs, what the user adds, and the proxy settings."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from conformance.core.errors import CannotRun
from conformance.core.secrets import is_secret, names_a_secret
from conformance.providers.proxy import Proxy
from conformance.targets.confinement.needed_files import SEARCH_PATH_VARIABLES

_RUNTIME_VARIABLES = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "PYENV_VERSION", *SEARCH_PATH_VARIABLES)
_NODE_PRELOAD = Path(__file__).with_name("preload.cjs")
_PROXY_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "https_proxy", "http_proxy", "all_proxy")
_CA_VARIABLES = (
    "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO",
    "DENO_CERT", "AWS_CA_BUNDLE", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "HTTPLIB2_CA_CERTS",
)  # fmt: skip
_NAME = re.compile(r"[A-Za-z_][\w.-]{0,127}")


def runtime_variables() -> dict[str, str]:
    variables = {name: os.environ[name] for name in _RUNTIME_VARIABLES if name in os.environ}
    # Python finds the packages of `pip install --user` through the home folder, which the server lacks.
    if (user_base := Path.home() / ".local").joinpath("lib").is_dir():
        variables["PYTHONUSERBASE"] = str(user_base)
    return variables


def check_token_variables(names: Iterable[str]) -> None:
    if not all(map(_NAME.fullmatch, names)):  # The message leaves the word out, since it may be a token.
        raise CannotRun("--token-env takes only a variable's name; the harness makes up the token")


def users_variables(flags: Iterable[str], token_variables: Iterable[str]) -> dict[str, str]:
    """Reads `--env NAME` and `--env NAME=VALUE`. It skips a token's variable, which gets no real token."""
    variables = {}
    for name, is_given, value in (flag.partition("=") for flag in flags):
        if not _NAME.fullmatch(name) or "\0" in value:
            raise CannotRun("--env takes NAME or NAME=VALUE, as in --env LOG_LEVEL=debug")
        if name in token_variables:
            continue
        if not is_given and name not in os.environ:
            raise CannotRun(f"--env {name}: that variable is not set. Export it, or give --env {name}=VALUE")
        variables[name] = value if is_given else os.environ[name]
    return variables


def secrets_in_dotenv_files(folder: Path) -> Iterator[str]:
    """Yields the secrets in `.env` files, which many servers load and may then log."""
    for file in filter(Path.is_file, folder.glob(".env*")):
        with suppress(OSError):
            for name, value in re.findall(
                r"(\w+)[ \t]*=[ \t]*[\"']?([^\s\"']+)", os.fsdecode(file.read_bytes())
            ):
                if is_secret(name, value) and (names_a_secret(name) or len(value) >= 20):
                    yield value


def with_proxy(variables: dict[str, str], proxy: Proxy, confined: bool) -> dict[str, str]:
    """Adds the variables that send a server's requests to the proxy and make it trust the proxy's CA."""
    variables = {name: value for name, value in variables.items() if name.lower() != "no_proxy"}
    variables |= dict.fromkeys(_PROXY_VARIABLES, proxy.url) | dict.fromkeys(_CA_VARIABLES, str(proxy.ca_file))
    variables |= {"SSL_CERT_DIR": str(proxy.ca_file.parent), "NODE_USE_ENV_PROXY": "1"}
    options = {"JAVA_TOOL_OPTIONS": f'-Djavax.net.ssl.trustStore="{proxy.java_trust_store}"'}
    if not confined:
        # Outside the sandbox, names do not resolve to the proxy, and the user's keyring can be reached.
        options["NODE_OPTIONS"] = f"--require {json.dumps(str(_NODE_PRELOAD), ensure_ascii=False)}"
        variables |= {"GHCONFORM_PROXY": proxy.url, "DBUS_SESSION_BUS_ADDRESS": "unix:path=/dev/null"}
    return variables | {name: f"{ours} {variables.get(name, '')}".rstrip() for name, ours in options.items()}
