"""The `Host` class, which runs a call from a tool's name and params to its outcome."""

import asyncio
import functools
import json
import logging
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Protocol, Self

import msgspec

from reference_impl import catalog
from reference_impl.guest import guest as reference_guest
from reference_impl.guest.api import TIMEOUT_MS
from reference_impl.guest.declaration import Tool
from reference_impl.guest.jsontext import NOT_JSON
from reference_impl.guest.messages import Http, HttpFailure, HttpRequest, HttpResponse, Outcome
from reference_impl.guest.tools import TOOLS
from reference_impl.host.account import installation, only_200
from reference_impl.host.errors import ToolError
from reference_impl.host.gate import Approvals, Approver, Origin, check_origin
from reference_impl.host.hints import hinting
from reference_impl.host.login import find_login
from reference_impl.host.network import MAX_BODY_BYTES, Cancellation, Network
from reference_impl.host.omissions import omissions
from reference_impl.host.output import check_cap, within_cap
from reference_impl.host.params import as_json, conform
from reference_impl.host.reasons import explain

Params = Mapping[str, Any]

_log = logging.getLogger("reference_impl.host")

MAX_ASYNC_CALLS = 64
"""The most calls that run at once. Further calls wait their turn."""

_NO_TOKEN: HttpFailure = {
    "type": "http_failure",
    "kind": "auth-required",
    "code": None,
    "message": None,
    "request_sent": False,
}


class Executor(Protocol):
    """The part of a guest that a host needs."""

    def execute(self, params: str, context: str | None, http: Http) -> Outcome: ...


class Result(NamedTuple):
    """A tool's output as JSON text, and a warning for each thing that GitHub silently did not do."""

    output: str
    warnings: tuple[str, ...]


class Host:
    """Runs the tools against GitHub. Threads may share it; close it, or use it in a `with` block.

    `token` and `api_url` default to what `gh` would take from the environment. A tool marked `ask` runs if a
    glob in `allow` matches its name, or else if `approve` says yes to the call. `timeout` is each request's
    deadline in seconds, redirects and body included, where it is shorter than the 10 s that the guest asks
    for. An output over `max_output_bytes` is cut, and says so.
    """

    def __init__(
        self,
        token: str | None = None,
        *,
        api_url: str | None = None,
        allow: Iterable[str] = (),
        approve: Approver | None = None,
        timeout: float = TIMEOUT_MS / 1000,
        max_body_bytes: int = MAX_BODY_BYTES,
        max_output_bytes: int | None = None,
        guest: Executor = reference_guest,
    ) -> None:
        self._root, self._token, self._token_variable = find_login(token, api_url)
        self._max_output_bytes = check_cap(max_output_bytes)
        self._approvals = Approvals(allow, approve)
        self._guest = guest
        self._network = Network(self._root, self._token, timeout, max_body_bytes) if self._token else None
        self._threads = ThreadPoolExecutor(MAX_ASYNC_CALLS, "github-call")
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._network and not self._closed:
            self._network.close()
        self._closed = True

    @property
    def has_token(self) -> bool:
        return self._token is not None

    @property
    def token_variable(self) -> str | None:
        """The environment variable that the token is read from, unless it was passed."""
        return self._token_variable

    @property
    def api_url(self) -> str:
        return self._root.url

    def call(self, tool: str, params: Params | None = None, *, origin: Origin = "loop_run") -> Any:
        """Returns the tool's output as a JSON value. Raises `ToolError`."""
        return json.loads(self.call_text(tool, params, origin=origin))

    def call_text(self, tool: str, params: Params | None = None, *, origin: Origin = "loop_run") -> str:
        """Returns the tool's output as JSON text, as the guest gave it. Raises `ToolError`."""
        return self.run(tool, params, origin=origin).output

    def run(self, tool: str, params: Params | None = None, *, origin: Origin = "loop_run") -> Result:
        """Does what `call_text` does, and also gives the warnings."""
        return self._call(tool, params, origin, Cancellation())

    async def acall(self, tool: str, params: Params | None = None, *, origin: Origin = "loop_run") -> Any:
        """`call` for asyncio. Cancelling it drops the request that is under way, and sends no other."""
        return json.loads(await self.acall_text(tool, params, origin=origin))

    async def acall_text(
        self, tool: str, params: Params | None = None, *, origin: Origin = "loop_run"
    ) -> str:
        """`call_text` for asyncio."""
        return (await self.arun(tool, params, origin=origin)).output

    async def arun(self, tool: str, params: Params | None = None, *, origin: Origin = "loop_run") -> Result:
        """`run` for asyncio."""
        self._require_open()
        cancellation = Cancellation()
        try:
            return await asyncio.wrap_future(
                self._threads.submit(self._call, tool, params, origin, cancellation)
            )
        finally:
            cancellation.cancel()

    def preview(self, tool: str, params: Params | None = None) -> HttpRequest | None:
        """Returns the first request that a call would make, if any, without the token. It sends nothing."""
        requests: list[HttpRequest] = []

        def withhold(request: HttpRequest) -> HttpFailure:
            requests.append(request.copy())
            return _NO_TOKEN

        declared = _find(tool)
        with hinting(declared, params):
            try:
                self._execute(declared, self._check(declared, params), withhold)
            except ToolError:
                if not requests:
                    raise
        if requests and (destination := self._root.locate(requests[0]["url"])):
            requests[0]["url"] = destination.url
        return requests[0] if requests else None

    def validate_token(self) -> Any:
        """Returns the token's account, or a summary of its App installation. Raises `ToolError`."""
        tool, http = (
            TOOLS["get_authenticated_user"],
            self._http((), catalog.VALIDATION_PREFIX, Cancellation()),
        )
        try:
            with hinting(tool, {}):
                return json.loads(self._execute(tool, {}, only_200(http)))
        except ToolError as error:
            if stand_in := installation(error, http):
                return stand_in
            raise

    def _call(self, name: str, params: Params | None, origin: Origin, cancellation: Cancellation) -> Result:
        check_origin(origin)
        tool = _find(name)
        with hinting(tool, params):
            checked = self._check(tool, params)
            self._approvals.check(tool, checked)
            http = self._http(tool.redirect_hosts, catalog.TOKEN_PREFIX, cancellation)
            output = self._execute(tool, checked, http)
        warnings = tuple(omissions(tool, checked, output))
        for warning in warnings:
            _log.warning("%s: %s", tool.name, warning)
        return Result(within_cap(tool, output, self._max_output_bytes), warnings)

    def _check(self, tool: Tool, params: Params | None) -> dict[str, Any]:
        given = {} if params is None else dict(params) if isinstance(params, Mapping) else params
        text = as_json(given)
        if self._token and self._token.is_in(text):
            raise ToolError(
                "input", "token_in_parameters", "The params hold the token, which must stay secret."
            )
        return conform(tool, given)

    def _execute(self, tool: Tool, params: dict[str, Any], http: Http) -> str:
        last: tuple[HttpRequest, HttpResponse | HttpFailure] | None = None

        def remembering(request: HttpRequest) -> HttpResponse | HttpFailure:
            nonlocal last
            last = request, http(request)
            return last[1]

        context = json.dumps({"capability_id": catalog.tool_id(tool)})
        try:
            return _output_of(self._guest.execute(as_json(params), context, remembering))
        except ToolError as error:
            if last is None:
                raise
            was_write = catalog.writes(tool) and last[0]["method"] != "GET"
            raise explain(error, last[1], was_write, self._token.scrub_text if self._token else str) from None

    def _http(self, redirect_hosts: tuple[str, ...], prefix: str, cancellation: Cancellation) -> Http:
        self._require_open()
        if self._network is None:
            refusal = _NO_TOKEN.copy()
            if self._token_variable:
                refusal["message"] = f"{self._token_variable} is not set, and {self.api_url} needs a token."
            return lambda _request: refusal
        return functools.partial(
            self._network.send, redirect_hosts=redirect_hosts, prefix=prefix, cancellation=cancellation
        )

    def _require_open(self) -> None:
        if self._closed:
            raise RuntimeError("This host is closed.")


def _find(name: str) -> Tool:
    tool = catalog.find_tool(name)
    if tool is None:
        raise ToolError("input", "unsupported_github_capability", catalog.describe_unknown(name))
    return tool


def _output_of(outcome: Outcome) -> str:
    if outcome["type"] == "failure":
        raise ToolError(outcome["kind"], outcome["code"], outcome["message"])
    try:
        msgspec.json.decode(outcome["output"], type=msgspec.Raw)
    except NOT_JSON:
        raise ToolError("operation-failed", "output_decode", "The tool's output is not JSON.") from None
    return outcome["output"]
