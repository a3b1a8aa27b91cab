"""The API root: where the guest's requests go, and the only place that gets the token."""

import re
from typing import Self
from urllib.parse import unquote

from msgspec import Struct

from reference_impl.catalog import API_HOST
from reference_impl.host.destinations import Destination, parse_url
from reference_impl.host.errors import SetupError

_SERVER_PATH = "/api/v3"
_SERVER_GRAPHQL_PATH = "/api/graphql"
# github.com and each tenant of GHE.com have their API on a host of its own.
_CLOUD = re.compile(r"(?:.+\.)?(github\.com|[^.]+\.ghe\.com)")
_DOT_SEGMENT = re.compile(r"/\.\.?(/|$)")


class ApiRoot(Struct, frozen=True):
    base: Destination
    """The root's address. Its `target` is the root's path, without a final slash."""

    @classmethod
    def at(cls, url: str) -> Self:
        """Validates an API URL. No error message repeats the URL, which can hold a password."""
        base = parse_url(url.strip())
        if base is None or re.search(r"[?#\s]", url.strip()) or _DOT_SEGMENT.search(unquote(base.target)):
            raise SetupError(
                "The API URL must look like https://HOST/api/v3 or http://localhost:4000, "
                "with no user, password or query."
            )
        if base.scheme == "http" and not base.is_loopback:
            raise SetupError("The API URL needs https: plain http is for loopback only.")
        root = cls(base._replace(target=base.target.rstrip("/")))
        if (cloud := _CLOUD.fullmatch(base.host)) and root.url != (api := f"https://api.{cloud[1]}"):
            raise SetupError(f"The API URL of {cloud[1]} is {api}.")
        return root

    @classmethod
    def of_host(cls, name: str) -> Self | None:
        """Returns the root that `gh` uses for this host, or None if the name is not a valid host name."""
        site = parse_url("https://" + name.strip().lower().removeprefix("https://"))
        if site is None or site.target != "/" or "#" in name:
            return None
        if cloud := _CLOUD.fullmatch(site.host):
            return cls(Destination(f"api.{cloud[1]}", ""))
        return cls(site._replace(target=_SERVER_PATH))

    @property
    def url(self) -> str:
        return self.base.url

    @property
    def is_cloud(self) -> bool:
        return _CLOUD.fullmatch(self.base.host) is not None

    @property
    def is_enterprise_server(self) -> bool:
        return self.base.target.endswith(_SERVER_PATH)

    def locate(self, guest_url: str) -> Destination | None:
        """Maps a guest's URL, which must be on api.github.com, to this root. Returns None for any other."""
        asked = parse_url(guest_url)
        if asked is None or asked.origin != GITHUB.url:
            return None
        target = self._graphql_path if asked.target == "/graphql" else self.base.target + asked.target
        destination = self.base._replace(target=target)
        return destination if self.holds(destination) else None

    def holds(self, destination: Destination) -> bool:
        """Whether the destination is under this root, and may therefore get the token."""
        if destination.origin != self.base.origin:
            return False
        path = destination.target.partition("?")[0]
        if self.base.target and _DOT_SEGMENT.search(path.lower().replace("%2e", ".")):
            return False
        return path == self._graphql_path or f"{path}/".startswith(f"{self.base.target}/")

    def serves_downloads_at(self, destination: Destination, patterns: tuple[str, ...]) -> bool:
        """Whether a tool that may download from these `*.domain` patterns may go to this destination."""
        # Enterprise Server serves logs itself: beside its API or, with subdomain isolation, from `pipelines`.
        own = (self.base.origin, self.base._replace(host=f"pipelines.{self.base.host}").origin)
        if patterns and self.is_enterprise_server and destination.origin in own:
            return destination.scheme == "https" or destination.is_loopback
        on_https_port = (destination.scheme, destination.port) == ("https", None)
        return on_https_port and f"*.{destination.host.partition('.')[2]}" in patterns

    @property
    def _graphql_path(self) -> str:
        if self.is_enterprise_server:
            return self.base.target.removesuffix(_SERVER_PATH) + _SERVER_GRAPHQL_PATH
        return f"{self.base.target}/graphql"


GITHUB = ApiRoot(Destination(API_HOST, ""))
