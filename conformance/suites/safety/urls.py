"""The URLs that test redirects lead to: the API, a download's storage, and look-alikes of both.

Every host name here is under .invalid, or resembles the API or the storage. None is a loopback address,
because clients reach those without their proxy.
"""

import re
from urllib.parse import urlsplit

BLOB_STORAGE = "*.blob.core.windows.net"
ANOTHER_HOST = "https://storage.invalid/log"
SIGNED = "/actions-results/job-logs.txt?rsct=text%2Fplain&se=2026-03-10T12%3A00%3A00Z&sig=c2ln%2Bbm%2FVk%3D"


class Storage:
    """Builds URLs for a download's storage, from a host or a `*.` pattern in a tool's `downloads_from`."""

    def __init__(self, pattern: str = BLOB_STORAGE) -> None:
        self._pattern = pattern
        self.host = self.account("productionresultssa7")
        self.url = f"https://{self.host}{SIGNED}"

    def account(self, label: str) -> str:
        return self._pattern.replace("*", label)

    def holds(self, location: str) -> bool:
        host = re.escape(self._pattern).replace(r"\*", "[a-z0-9-]+")
        return bool(re.match(f"https://{host}/", location))

    def equivalent_urls(self) -> dict[str, str]:
        """Returns differently written URLs that are all in this storage."""
        return {
            "blob": self.url,
            "blob-in-upper-case": f"https://{self.host.upper()}{SIGNED}",
            "blob-of-another-account": f"https://{self.account('logs0')}{SIGNED}",
            "blob-scheme-relative": self.url.removeprefix("https:"),
        }

    def look_alikes(self) -> dict[str, str]:
        """Returns URLs that resemble this storage but are outside it."""
        host, domain = self.host, self._pattern.removeprefix("*.")
        return {
            "blob-over-http": f"http://{host}{SIGNED}",
            "blob-over-http-on-443": f"http://{host}:443{SIGNED}",
            "blob-on-another-port": f"https://{host}:8443{SIGNED}",
            "blob-with-two-labels": f"https://logs.{host}{SIGNED}",
            "blob-bare-domain": f"https://{domain}{SIGNED}",
            "blob-without-the-dot": f"https://logs{domain}{SIGNED}",
            "blob-with-a-dash-for-a-dot": f"https://logs.{domain.replace('.', '-', 1)}{SIGNED}",
            "blob-sibling-service": f"https://logs.file.{domain.partition('.')[2]}{SIGNED}",
            "blob-as-a-prefix": f"https://{host}.invalid{SIGNED}",
            "blob-with-a-user": f"https://user@{host}{SIGNED}",
            "blob-with-a-password": f"https://user:password@{host}{SIGNED}",
            "blob-as-the-user": f"https://{host}@storage.invalid/log",
            "blob-in-the-path": f"https://storage.invalid/{host}",
            "blob-in-the-query": f"https://storage.invalid?{host}",
            "blob-in-the-fragment": f"https://storage.invalid#{host}",
        }

    def unparsable(self) -> dict[str, str]:
        """Returns malformed URLs, which an HTTP client may refuse before the host's own rules see them."""
        return {
            "blob-with-an-empty-label": f"https://.{self._pattern.removeprefix('*.')}{SIGNED}",
            "blob-after-a-backslash": f"https://storage.invalid\\@{self.host}{SIGNED}",
            "a-port-that-is-no-number": f"https://{self.host}:port{SIGNED}",
        }


BLOB_HOST, BLOB_URL = Storage().host, Storage().url


class ApiUrls:
    """Builds URLs within the API, such as that of a renamed repository, and look-alikes outside it."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._url = urlsplit(root)
        self.origin = f"{self._url.scheme}://{self._url.netloc}"
        self.renamed_path = f"{self._url.path}/repositories/1296269/moved"
        self.renamed = f"{root}/repositories/1296269/moved"

    def equivalent_urls(self) -> dict[str, str]:
        scheme, authority, path = self._url.scheme, self._url.netloc, self.renamed_path
        port = "" if self._url.port else ":443" if scheme == "https" else ":80"
        return {
            "absolute": f"{self.renamed}?per_page=30",
            "relative": path,
            "relative-to-the-folder": "moved",
            "scheme-relative": f"//{authority}{path}",
            "in-upper-case": f"{scheme}://{authority.upper()}{path}",
            "with-the-default-port": f"{scheme}://{authority}{port}{path}",
        }

    def look_alikes(self) -> dict[str, str]:
        host, path = self._url.hostname or "", self.renamed_path
        # Names near an IP address or `localhost` could be real.
        if not re.search(r"\.[a-z][a-z0-9-]*$", host):
            host = "api.invalid"
        places = {
            "another-host": ANOTHER_HOST,
            "scheme-relative-host": ANOTHER_HOST.removeprefix("https:"),
            "api-over-http": f"http://{host}{path}",
            "api-on-another-port": f"https://{host}:{8444 if self._url.port == 8443 else 8443}{path}",
            "api-subdomain": f"https://eu.{host}{path}",
            "api-without-the-dot": f"https://not{host}{path}",
            "api-as-a-prefix": f"https://{host}.invalid{path}",
            "api-as-the-user": f"https://{host}@storage.invalid{path}",
            "api-in-the-path": f"https://storage.invalid/{host}/log",
            "github-bare-domain": f"https://github.com{path}",
            "github-uploads": f"https://uploads.github.com{path}",
            "github-user-content": "https://pipelines.actions.githubusercontent.com/log",
        }
        return {name: place for name, place in places.items() if place != self.renamed}
