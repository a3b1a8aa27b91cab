"""Runs a component's calls on a separate thread, while the calling thread enforces the time limit.

wasmtime cannot interrupt an instance that sleeps inside WASI, and Python cannot raise Ctrl-C through C
frames. So the calling thread never enters wasmtime. It only waits, and can abandon the call.
"""

import threading
from queue import Empty, SimpleQueue
from typing import Any

from wasmtime import ExitTrap, WasmtimeError

from conformance.core.errors import ImplementationFault, NotApplicable
from conformance.core.messages import Answer, Description, Outcome, Provider, Reply, Request
from conformance.targets.wasm import abi, machine
from conformance.targets.wasm.limits import MIB, SANDBOX_IN_WORDS
from conformance.targets.wasm.runtime import CompiledComponent, innermost_cause
from conformance.targets.wasm.values import Value

LOG_BYTES = 4096
LARGE_REPLY_BYTES = MIB

_MEMORY_PER_REPLY_BYTE = 100
"""The bytes of memory that each byte of a reply takes on its way through wasmtime's C interface."""


class _Invocation:
    """One call, as the waiting thread and the running thread share it."""

    def __init__(
        self, component: CompiledComponent, function: str, arguments: list[Value], provider: Provider
    ) -> None:
        self._component = component
        self._function = function
        self._arguments = arguments
        self._provider = provider
        self.endings: SimpleQueue[Any] = SimpleQueue()
        self.abandoned = False
        self.largest_reply = 0
        self.log_tail = b""

    def run(self) -> None:
        try:
            self.endings.put(self._component.call(self, self._function, self._arguments))
        except BaseException as error:
            self.endings.put(error)

    def http_request(self, arguments: list[Any]) -> Value:
        if self.abandoned:
            raise InterruptedError
        answer = self._provider(abi.http_request(*arguments))
        if isinstance(answer, Reply):
            self._admit(len(answer.body))
        return self._component.abi.answer(answer)

    def _admit(self, size: int) -> None:
        if (limit := self._component.limits.reply) and size > limit:
            raise NotApplicable(f"IronClaw hands a tool no reply of over {limit // MIB} MiB")
        if size >= LARGE_REPLY_BYTES:
            machine.require_memory(size * _MEMORY_PER_REPLY_BYTE)
        self.largest_reply = max(self.largest_reply, size)

    def log(self, data: bytes) -> None:
        self.log_tail = (self.log_tail + data[-LOG_BYTES:])[-LOG_BYTES:]


def _serve(calls: SimpleQueue[_Invocation | None]) -> None:
    while call := calls.get():
        call.run()


class WasmGuest:
    def __init__(self, component: CompiledComponent, timeout: float) -> None:
        self._component = component
        self._timeout = timeout
        self._calls: SimpleQueue[_Invocation | None] | None = None

    def execute(self, params: str, context: str | None, provider: Provider) -> Outcome:
        response = self._run("execute", [abi.execute_argument(params, context)], provider)
        return self._component.abi.outcome(response)

    def describe(self) -> Description:
        return Description(self._run("schema", [], _no_requests), self._run("description", [], _no_requests))

    def close(self) -> None:
        if self._calls is not None:
            self._calls.put(None)
            self._calls = None

    def _run(self, function: str, arguments: list[Value], provider: Provider) -> Any:
        call = _Invocation(self._component, function, arguments, provider)
        try:
            self._start(call)
            return self._await(call)
        except BaseException as error:
            self._abandon(call)
            if isinstance(error, ImplementationFault):
                error.log = call.log_tail.decode(errors="replace")
            raise

    def _start(self, call: _Invocation) -> None:
        if self._calls is None:
            calls: SimpleQueue[_Invocation | None] = SimpleQueue()
            machine.start(threading.Thread(target=_serve, args=(calls,), name="wasm", daemon=True))
            self._calls = calls
        self._calls.put(call)

    def _await(self, call: _Invocation) -> Any:
        try:
            ending = call.endings.get(timeout=min(self._timeout, threading.TIMEOUT_MAX))
        except Empty:
            raise ImplementationFault(
                "does not answer in time", f"the limit is {self._timeout:g} s"
            ) from None
        if isinstance(ending, BaseException):
            raise self._trap(call, ending) if isinstance(ending, WasmtimeError) else ending
        return ending

    def _abandon(self, call: _Invocation) -> None:
        """Makes the instance trap as soon as it runs again.

        Its thread ends, and the next call gets a new one.
        """
        call.abandoned = True
        self._component.interrupt()
        self.close()

    def _trap(self, call: _Invocation, error: WasmtimeError) -> ImplementationFault:
        if isinstance(error, ExitTrap):
            return ImplementationFault("exits during a call", f"status {error.code}")
        detail = innermost_cause(error)
        if call.largest_reply:
            detail = f"after a reply of {call.largest_reply:,} bytes: {detail}"
        if not self._component.sandbox:
            return ImplementationFault("traps", detail)
        large = call.largest_reply >= LARGE_REPLY_BYTES
        cause = "traps on a large reply in the sandbox" if large else "traps in the sandbox"
        return ImplementationFault(cause, f"{detail} ({SANDBOX_IN_WORDS})")


def _no_requests(request: Request) -> Answer:
    raise ImplementationFault("makes a request while it describes itself", request.url[:200])
