"""Where a request may go. URLs are judged and sent as they are spelled, never normalized in between."""

import re
from typing import NamedTuple
from urllib.parse import quote, urljoin

from reference_impl.catalog import API_HOST

# No userinfo, no other port, no escapes and no final dot: nothing that two parsers could read differently.
_HTTPS_URL = re.compile(
    r"https://(?P<host>[a-z0-9-]+(?:\.[a-z0-9-]+)*)(?::443)?(?P<target>[/?][^#]*)?(?:#.*)?",
    re.ASCII | re.IGNORECASE,
)
_URL_PUNCTUATION = "%/?:@!$&'()*+,;=[]"


class Destination(NamedTuple):
    host: str
    target: str
    """The path and query."""

    @property
    def url(self) -> str:
        return f"https://{self.host}{self.target}"


def authorize(url: str, other_hosts: tuple[str, ...] = ()) -> Destination | None:
    """The URL's parts, if it is on the API or matches one of the `*.domain` patterns."""
    match = _HTTPS_URL.fullmatch(url)
    if match is None:
        return None
    host = match["host"].lower()
    if host != API_HOST and f"*.{host.partition('.')[2]}" not in other_hosts:
        return None
    target = quote(match["target"] or "", safe=_URL_PUNCTUATION)
    return Destination(host, "/" + target.removeprefix("/"))


def authorize_redirect(
    source: Destination, location: str, other_hosts: tuple[str, ...]
) -> Destination | None:
    try:
        # An absolute location is taken as it stands: `urljoin` would mend some malformed ones.
        return authorize(
            location if re.match(r"[^/?#]*:", location) else urljoin(source.url, location), other_hosts
        )
    except ValueError:
        return None
