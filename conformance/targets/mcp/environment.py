"""The variables through which an implementation gets the proxy, the CA and the token."""

import json
import os
import re
from pathlib import Path

TOKEN_VARIABLES = (
    "GH_TOKEN", "GITHUB_TOKEN", "GITHUB_PERSONAL_ACCESS_TOKEN", "GITHUB_ACCESS_TOKEN", "GITHUB_API_TOKEN",
    "GITHUB_AUTH_TOKEN", "GITHUB_API_KEY", "GITHUB_PAT", "GH_PAT",
)  # fmt: skip
_NODE_PRELOAD = Path(__file__).with_name("preload.cjs")
_PROXY_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "https_proxy", "http_proxy", "all_proxy")
_CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")

_WITHHELD_NAME = re.compile(
    r"(^|_)(GH|GITHUB)_(\w+_)?(TOKEN|PAT|HOST|API_URL|GRAPHQL_URL)(_|$)|(^|_)NO_?PROXY$", re.IGNORECASE
)
_GITHUB_TOKEN = re.compile(r"\b(gh[pousr]_|github_pat_)\w{20}")


def host_environment(proxy_url: str, ca_file: Path, token: str | None) -> dict[str, str]:
    """The user's environment, without their GitHub tokens and without any way around the proxy."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if not _WITHHELD_NAME.search(name) and not _GITHUB_TOKEN.search(value)
    }
    environment |= dict.fromkeys(_PROXY_VARIABLES, proxy_url)
    environment |= dict.fromkeys(_CA_VARIABLES, str(ca_file))
    environment |= {"NODE_USE_ENV_PROXY": "1", "GHCONFORM_PROXY": proxy_url}
    preload = f"--require {json.dumps(str(_NODE_PRELOAD), ensure_ascii=False)}"
    environment["NODE_OPTIONS"] = f"{preload} {environment.get('NODE_OPTIONS', '')}".rstrip()
    # The CA's folder holds nothing else: no other root to trust, no `gh` login or netrc to fall back on.
    environment["SSL_CERT_DIR"] = environment["GH_CONFIG_DIR"] = str(ca_file.parent)
    environment["NETRC"] = str(ca_file.parent / "netrc")
    if token is not None:
        # A variable in which the user keeps a token may be the one that the server reads.
        theirs = [name for name, value in os.environ.items() if _GITHUB_TOKEN.match(value)]
        environment |= dict.fromkeys([*TOKEN_VARIABLES, *theirs], token)
    return environment
