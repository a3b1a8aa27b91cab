"""Sends the guest's requests: adds the token, checks each redirect, and enforces the deadline."""

import asyncio
import contextlib
import logging
import threading
from collections.abc import Coroutine
from concurrent.futures import CancelledError, Future
from typing import Any, TypeVar

import httpx

from reference_impl.guest.messages import HttpFailure, HttpRequest, HttpResponse
from reference_impl.host.api_root import GITHUB, ApiRoot
from reference_impl.host.connections import Connections, read_body
from reference_impl.host.destinations import Destination, parse_location
from reference_impl.host.errors import RequestFailed
from reference_impl.host.token import Token

MAX_HOPS = 3
MAX_BODY_BYTES = 32 * 2**20

_HOST_ONLY_HEADERS = {"authorization", "proxy-authorization", "cookie", "x-api-key", "x-auth-token", "host"}
_KEEP_THE_METHOD = (307, 308)
_REDIRECTS = (301, 302, 303, *_KEEP_THE_METHOD)

_log = logging.getLogger("reference_impl.host")
# At the debug level httpcore logs the headers of each reply, and what it could not parse.
_SCRUBBED_LOGS = (_log, logging.getLogger("httpcore.http11"))

_T = TypeVar("_T")

Cancellation = Future[None]
"""Cancelling it ends a call's request, and refuses its later ones."""


class Network:
    """The host's HTTP client, which threads may share.

    Requests run on its own event loop, because only cancellation can enforce a deadline. The timeouts of a
    blocking client start anew with every byte that arrives.
    """

    def __init__(self, root: ApiRoot, token: Token, timeout: float, max_body_bytes: int) -> None:
        self._root = root
        self._timeout = timeout
        self._token = token
        self._max_body_bytes = max_body_bytes
        self._connections = Connections()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="github-host", daemon=True)
        self._thread.start()
        for log in _SCRUBBED_LOGS:
            log.addFilter(token)

    def close(self) -> None:
        self._run(self._shut_down(), Cancellation())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        for log in _SCRUBBED_LOGS:
            log.removeFilter(self._token)

    def send(
        self, request: HttpRequest, redirect_hosts: tuple[str, ...], prefix: str, cancellation: Cancellation
    ) -> HttpResponse | HttpFailure:
        if cancellation.cancelled():
            raise CancelledError
        try:
            exchange = self._within_deadline(request, redirect_hosts, prefix)
            status, headers, body = self._run(exchange, cancellation)
        except RequestFailed as failure:
            _log.warning("The request failed: %s", failure)
            return {
                "type": "http_failure",
                "kind": failure.kind,
                "code": failure.code,
                "message": self._token.scrub_text(str(failure)),
                "request_sent": failure.sent,
            }
        scrub = self._token.scrub_text
        return {
            "type": "http_response",
            "status": status,
            "headers": {scrub(name): scrub(value) for name, value in headers.items()},
            "body": self._token.scrub(body),
        }

    def _run(self, work: Coroutine[Any, Any, _T], cancellation: Cancellation) -> _T:
        running = asyncio.run_coroutine_threadsafe(work, self._loop)
        cancellation.add_done_callback(lambda _: running.cancel())
        try:
            return running.result()
        finally:
            running.cancel()  # Ctrl-C ends the wait, and must end the request too.

    async def _shut_down(self) -> None:
        running = asyncio.all_tasks() - {asyncio.current_task()}
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
        await self._connections.close()
        await self._loop.shutdown_asyncgens()

    async def _within_deadline(
        self, request: HttpRequest, redirect_hosts: tuple[str, ...], prefix: str
    ) -> tuple[int, httpx.Headers, bytes]:
        seconds = min(self._timeout, request["timeout_ms"] / 1000)
        try:
            async with asyncio.timeout(seconds):
                return await self._follow(request, redirect_hosts, prefix)
        except (TimeoutError, httpx.TimeoutException):
            reason = f"no whole reply within {seconds:g} s"
            raise RequestFailed("operation-failed", reason, code="github_api_timeout") from None
        except (httpx.TransportError, OSError) as error:
            sent = not isinstance(error, httpx.ConnectError | httpx.ProxyError)
            raise RequestFailed("client", f"{type(error).__name__}: {error}", sent=sent) from None

    async def _follow(
        self, request: HttpRequest, redirect_hosts: tuple[str, ...], prefix: str
    ) -> tuple[int, httpx.Headers, bytes]:
        destination = _admit(request, self._root)
        for _ in range(1 + MAX_HOPS):
            credential = self._token.authorization(prefix) if self._root.holds(destination) else {}
            headers = request["headers"] | credential
            response = await self._connections.open(request["method"], destination, headers, request["body"])
            async with contextlib.aclosing(response):
                if not _is_followed(request["method"], response):
                    return (
                        response.status_code,
                        response.headers,
                        await read_body(response, self._max_body_bytes),
                    )
            destination = self._next_hop(destination, response.headers["location"], redirect_hosts)
        raise _redirect_denied(f"more than {MAX_HOPS} redirects")

    def _next_hop(self, source: Destination, location: str, redirect_hosts: tuple[str, ...]) -> Destination:
        destination = parse_location(source, location)
        if destination and self._root.holds(destination):
            return destination
        if destination is None or not self._root.serves_downloads_at(destination, redirect_hosts):
            # The query of a signed URL is a secret too. Scrub before cutting, as a cut token would not match.
            shown = self._token.scrub_text(location).partition("?")[0][:200]
            raise _redirect_denied(f"this tool may not follow a redirect to {shown!r}")
        if self._token.is_in(location):
            raise _redirect_denied("a redirect would carry the token out of the API")
        return destination


def _admit(request: HttpRequest, root: ApiRoot) -> Destination:
    """Returns where a guest's request goes. Raises if it names another host or sets a reserved header."""
    if _HOST_ONLY_HEADERS & {name.strip().lower() for name in request["headers"]}:
        raise RequestFailed("network-denied", "the guest set a header that is the host's to set", sent=False)
    destination = root.locate(request["url"])
    if destination is None:
        raise RequestFailed("network-denied", f"the guest may only call {GITHUB.url}", sent=False)
    return destination


def _is_followed(method: str, response: httpx.Response) -> bool:
    """Whether to follow a redirect. After 301, 302 or 303 a write would become a GET and seem to work."""
    statuses = _REDIRECTS if method == "GET" else _KEEP_THE_METHOD
    return response.status_code in statuses and "location" in response.headers


def _redirect_denied(reason: str) -> RequestFailed:
    return RequestFailed("operation-failed", reason, code="github_api_redirect_denied")
