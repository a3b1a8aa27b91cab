"""The host's front: one call, from a tool's name and params to its outcome."""

import functools
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, Self

import msgspec

from reference_impl import catalog
from reference_impl.guest import guest as reference_guest
from reference_impl.guest.api import TIMEOUT_MS
from reference_impl.guest.declaration import Tool
from reference_impl.guest.jsontext import NOT_JSON
from reference_impl.guest.messages import Http, HttpFailure, HttpRequest, HttpResponse, Outcome
from reference_impl.guest.tools import TOOLS
from reference_impl.host.errors import ToolError
from reference_impl.host.gate import Approvals, Approver, Origin, check_origin
from reference_impl.host.network import MAX_BODY_BYTES, Network
from reference_impl.host.params import as_json, conform
from reference_impl.host.token import Token

Params = Mapping[str, Any]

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


class Host:
    """Runs the tools against GitHub. Threads may share it; close it, or use it in a `with` block.

    `token` defaults to `GH_TOKEN`. A tool marked `ask` runs if a glob in `allow` matches its name, or else if
    `approve` says yes to the call. `timeout` is each request's deadline in seconds, redirects and body
    included, where it is shorter than the 10 s that the guest asks for.
    """

    def __init__(
        self,
        token: str | None = None,
        *,
        allow: Iterable[str] = (),
        approve: Approver | None = None,
        timeout: float = TIMEOUT_MS / 1000,
        max_body_bytes: int = MAX_BODY_BYTES,
        guest: Executor = reference_guest,
    ) -> None:
        pasted = os.environ.get(catalog.TOKEN_VARIABLE, "") if token is None else token
        self._token = Token(pasted) if pasted.strip() else None
        self._approvals = Approvals(allow, approve)
        self._guest = guest
        self._network = Network(self._token, timeout, max_body_bytes) if self._token else None
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._network and not self._closed:
            self._network.close()
        self._closed = True

    @property
    def has_token(self) -> bool:
        return self._token is not None

    def call(self, tool: str, params: Params | None = None, *, origin: Origin = "loop_run") -> Any:
        """The tool's output as a JSON value. Raises `ToolError`."""
        return json.loads(self.call_text(tool, params, origin=origin))

    def call_text(self, tool: str, params: Params | None = None, *, origin: Origin = "loop_run") -> str:
        """The tool's output as JSON text, as the guest gave it. Raises `ToolError`."""
        check_origin(origin)
        declared, checked = self._check(tool, params)
        self._approvals.check(declared, checked)
        output = self._execute(declared, checked, self._http(declared.redirect_hosts, catalog.TOKEN_PREFIX))
        try:
            msgspec.json.decode(output, type=msgspec.Raw)
        except NOT_JSON:
            raise ToolError("operation-failed", "output_decode", "The tool's output is not JSON.") from None
        return output

    def preview(self, tool: str, params: Params | None = None) -> HttpRequest | None:
        """The first request that a call would make, if any, without the token. It sends nothing."""
        requests: list[HttpRequest] = []

        def withhold(request: HttpRequest) -> HttpFailure:
            requests.append(request)
            return _NO_TOKEN

        try:
            self._execute(*self._check(tool, params), withhold)
        except ToolError:
            if not requests:
                raise
        return requests[0] if requests else None

    def validate_token(self) -> Any:
        """The token's account, if `GET /user` with it as a bearer answers 200. Raises `ToolError`."""
        http = self._http((), catalog.VALIDATION_PREFIX)

        def only_200(request: HttpRequest) -> HttpResponse | HttpFailure:
            reply = http(request)
            if reply["type"] == "http_response" and 200 < reply["status"] < 300:
                raise ToolError("auth-required", f"github_api_error_status_{reply['status']}")
            return reply

        try:
            return json.loads(self._execute(TOOLS["get_authenticated_user"], {}, only_200))
        except NOT_JSON:
            raise ToolError("operation-failed", "output_decode", "The account is not JSON.") from None

    def _check(self, name: str, params: Params | None) -> tuple[Tool, dict[str, Any]]:
        tool = catalog.find_tool(name)
        if tool is None:
            raise ToolError("input", "unsupported_github_capability", catalog.describe_unknown(name))
        given = {} if params is None else dict(params) if isinstance(params, Mapping) else params
        text = as_json(given)
        if self._token and self._token.is_in(text):
            raise ToolError(
                "input", "token_in_parameters", "The params hold the token, which must stay secret."
            )
        return tool, conform(tool, given)

    def _execute(self, tool: Tool, params: dict[str, Any], http: Http) -> str:
        context = json.dumps({"capability_id": catalog.tool_id(tool)})
        outcome = self._guest.execute(as_json(params), context, http)
        if outcome["type"] == "failure":
            raise ToolError(outcome["kind"], outcome["code"], outcome["message"])
        return outcome["output"]

    def _http(self, redirect_hosts: tuple[str, ...], prefix: str) -> Http:
        if self._closed:
            raise RuntimeError("This host is closed.")
        if self._network is None:
            return lambda _request: _NO_TOKEN
        return functools.partial(self._network.send, redirect_hosts=redirect_hosts, prefix=prefix)
