"""Sends one request and reads its reply over pooled connections, with a limit on the body's size.

This uses httpx's transport and not its client, which would keep cookies, log signed URLs, parse `Location` by
its own rules and inflate a compressed body without a limit.
"""

import gzip
import io
import urllib.request
import zlib

import httpx

from reference_impl.host.destinations import Destination
from reference_impl.host.errors import RequestFailed, SetupError


class _ExactURL(httpx.URL):
    """A URL that keeps its path and query as given. `httpx.URL` drops dot segments and limits length."""

    def __init__(self, destination: Destination) -> None:
        super().__init__(destination.origin)
        self._target = destination.target.encode()

    @property
    def raw_path(self) -> bytes:
        return self._target


class Connections:
    def __init__(self) -> None:
        try:
            context = httpx.create_ssl_context()
        except OSError as error:
            raise SetupError(
                f"Cannot load the certificates in SSL_CERT_FILE or SSL_CERT_DIR: {error}"
            ) from None
        limits = httpx.Limits(max_connections=None)
        self._direct = self._proxied = httpx.AsyncHTTPTransport(context, limits=limits)
        proxies = urllib.request.getproxies()
        if proxy := proxies.get("https") or proxies.get("all"):
            url = proxy if "://" in proxy else f"http://{proxy}"
            try:
                self._proxied = httpx.AsyncHTTPTransport(context, limits=limits, proxy=url)
            except (ValueError, ImportError, httpx.InvalidURL):
                # The URL can hold a password, and httpx's message would repeat it.
                raise SetupError(
                    "HTTPS_PROXY or ALL_PROXY must be an http(s):// URL; socks5:// needs httpx[socks]."
                ) from None

    async def open(
        self, method: str, destination: Destination, headers: dict[str, str], body: str | None
    ) -> httpx.Response:
        """Sends a request, and returns the reply with its body still unread. The caller closes it."""
        request = httpx.Request(
            method, destination.origin, headers=headers | {"Accept-Encoding": "gzip"}, content=body
        )
        request.url = _ExactURL(destination)
        # Loopback is reached directly: a proxy would reach its own, and could read the token in plain HTTP.
        is_direct = destination.is_loopback or urllib.request.proxy_bypass(destination.authority)
        return await (self._direct if is_direct else self._proxied).handle_async_request(request)

    async def close(self) -> None:
        await self._direct.aclose()
        await self._proxied.aclose()


async def read_body(response: httpx.Response, cap: int) -> bytes:
    too_large = RequestFailed("output-too-large", f"the reply is over {cap:,} bytes")
    received = io.BytesIO()
    async for chunk in response.aiter_raw():
        received.write(chunk)
        if received.tell() > cap:
            raise too_large
    encoding = response.headers.get("content-encoding", "").lower()
    if encoding in ("", "identity"):
        return received.getvalue()
    received.seek(0)
    try:
        body = gzip.GzipFile(fileobj=received, mode="rb").read(cap + 1)
    except (OSError, EOFError, zlib.error):
        raise RequestFailed("client", f"the reply, encoded as {encoding}, is not valid gzip") from None
    if len(body) > cap:
        raise too_large
    return body
