"""Sends the model's requests to GitHub, by the rules of contract section 7."""

import time
from contextlib import closing
from datetime import UTC, datetime

import httpx
from msgspec import UNSET

from conformance import __version__
from conformance.app.record.login import has_dot_segment
from conformance.app.record.redaction import Redactor
from conformance.contract import Tool
from conformance.contract.requests import encode
from conformance.core.cases import GRAPHQL_PATH, Api, ExpectedRequest
from conformance.core.errors import CannotRun
from conformance.core.jsonvalue import dump
from conformance.core.messages import Reply
from conformance.engine.compare_requests import TIMEOUT_MS

MAX_HOPS = 3
MAX_BODY_BYTES = 32 << 20
READ_TIMEOUT_SECONDS = TIMEOUT_MS / 1000
BODY_TIMEOUT_SECONDS = 60

_HEADERS = {"content-type": "application/json", "user-agent": f"ghconform/{__version__}"}


class NoReply(Exception):
    """A request got no reply that could be recorded. The message holds no secret."""


class GitHub:
    def __init__(self, token: str, api: Api) -> None:
        self._api = api
        self._root = httpx.URL(api.root)
        self.redactor = Redactor(token)
        self._credential = {"authorization": f"token {token}"}
        try:
            # Plain http is for loopback alone, and a proxy would see its token.
            self._client = httpx.Client(timeout=READ_TIMEOUT_SECONDS, trust_env=self._root.scheme == "https")
        except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:
            # The error's own message may contain a proxy's password.
            raise CannotRun(
                f"cannot set up HTTPS ({type(error).__name__}); check HTTPS_PROXY and SSL_CERT_FILE"
            ) from None

    def close(self) -> None:
        self._client.close()

    def reply_to(self, request: ExpectedRequest, tool: Tool) -> Reply:
        """Returns the reply after any redirects, without its secrets. Raises NoReply, and never retries."""
        try:
            return self._follow(request, tool)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, RecursionError) as error:
            raise NoReply(self.redactor.text(f"{type(error).__name__}: {error}")) from None

    def _follow(self, request: ExpectedRequest, tool: Tool) -> Reply:
        query = "&".join(f"{name}={encode(value)}" for name, value in request.query.items())
        url = httpx.URL(self._api.url_of(request.path) + (f"?{query}" if query else ""))
        content = None if request.body is UNSET else dump(request.body)
        for hops in range(1 + MAX_HOPS):
            headers = self._api.headers | _HEADERS | (self._credential if self._is_at_api(url) else {})
            # The request is not built by the client, which would add the cookies that it has received.
            outgoing = httpx.Request(request.method, url, headers=headers, content=content)
            with closing(self._client.send(outgoing, stream=True)) as response:
                if not _is_followed(request.method, response):
                    return self._reply(response, redirected=hops > 0)
            url = url.join(response.headers["location"])
            if not self._may_redirect_to(url, tool):
                raise NoReply(f"{tool.name} may not follow a redirect to {self._without_secrets(url)}")
        raise NoReply(f"more than {MAX_HOPS} redirects")

    def _may_redirect_to(self, url: httpx.URL, tool: Tool) -> bool:
        if url.userinfo or self._is_at_api(url):
            return not url.userinfo
        is_download = url.scheme == "https" and url.port is None and tool.may_download_from(url.host)
        # Enterprise Server serves logs itself: beside its API or, with subdomain isolation, from `pipelines`.
        if tool.downloads_from and self._root.path.endswith("/api/v3"):
            isolated = ("https", f"pipelines.{self._root.host}", self._root.port)
            is_download = is_download or _origin(url) in (_origin(self._root), isolated)
        return is_download and not self.redactor.holds_own_token(str(url))

    def _is_at_api(self, url: httpx.URL) -> bool:
        """Whether a URL is under the API root.

        Only those get the token, not all that the same host serves.
        """
        if _origin(url) != _origin(self._root):
            return False
        base = self._root.path.rstrip("/")
        is_graphql = url.path == httpx.URL(self._api.url_of(GRAPHQL_PATH)).path
        return (
            not base
            or is_graphql
            or (f"{url.path}/".startswith(f"{base}/") and not has_dot_segment(url.path))
        )

    def _reply(self, response: httpx.Response, redirected: bool) -> Reply:
        source = f"{self._api.host} on {datetime.now(UTC):%Y-%m-%d}"
        if redirected:
            source += f", redirected to {self._without_secrets(response.url)}"
        body, headers = self.redactor.body(_read(response)), self.redactor.headers(response.headers)
        return Reply(response.status_code, body, headers, "recorded", source)

    def _without_secrets(self, url: httpx.URL) -> str:
        return self.redactor.text(str(url.copy_with(userinfo=b"", query=None, fragment=None)))


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def _is_followed(method: str, response: httpx.Response) -> bool:
    """Whether to follow a redirect. A write follows only 307 and 308, as others would make it a GET."""
    return response.has_redirect_location and (method == "GET" or response.status_code in (307, 308))


def _read(response: httpx.Response) -> bytes:
    body, deadline = bytearray(), time.monotonic() + BODY_TIMEOUT_SECONDS
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise NoReply(f"the reply is over the limit of {MAX_BODY_BYTES >> 20} MiB")
        if time.monotonic() > deadline:
            raise NoReply(f"the reply was not whole after {BODY_TIMEOUT_SECONDS} s")
    return bytes(body)
