"""Parses URLs without normalizing them, so that the URL that is checked is the one that is sent."""

import ipaddress
import re
from typing import NamedTuple
from urllib.parse import quote, urljoin

import httpx

# The pattern allows no userinfo, escape or final dot in the host, which parsers may read differently.
_URL = re.compile(
    r"(?P<scheme>https?)://(?P<host>[a-z0-9-]+(?:\.[a-z0-9-]+)*|\[::1\])(?::(?P<port>[1-9][0-9]{0,4}))?"
    r"(?P<target>[/?][^#]*)?(?:#.*)?",
    re.ASCII | re.IGNORECASE,
)
_URL_PUNCTUATION = "%/?:@!$&'()*+,;=[]"
_DEFAULT_PORTS = {"https": 443, "http": 80}


class Destination(NamedTuple):
    host: str
    target: str
    """The path and query."""
    scheme: str = "https"
    port: int | None = None
    """This is None for the scheme's default port."""

    @property
    def authority(self) -> str:
        return self.host if self.port is None else f"{self.host}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def url(self) -> str:
        return self.origin + self.target

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host.strip("[]")).is_loopback
        except ValueError:
            return self.host == "localhost"


def parse_url(url: str) -> Destination | None:
    match = _URL.fullmatch(url)
    if match is None:
        return None
    scheme = match["scheme"].lower()
    port = int(match["port"] or _DEFAULT_PORTS[scheme])
    try:
        target = "/" + quote(match["target"] or "", safe=_URL_PUNCTUATION).removeprefix("/")
        httpx.Request("GET", f"{scheme}://{match['host']}")  # This raises for a bad address or bad Punycode.
    except (httpx.InvalidURL, UnicodeError):
        return None
    found = Destination(
        match["host"].lower(), target, scheme, None if port == _DEFAULT_PORTS[scheme] else port
    )
    return found if port < 2**16 else None


def parse_location(source: Destination, location: str) -> Destination | None:
    try:
        # An absolute location is taken as it stands, because `urljoin` would repair some malformed ones.
        return parse_url(location if re.match(r"[^/?#]*:", location) else urljoin(source.url, location))
    except ValueError:
        return None
