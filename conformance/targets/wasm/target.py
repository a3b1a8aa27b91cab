"""The target for `--wasm FILE`."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from conformance.core.errors import CannotRun
from conformance.engine.session import GuestSession
from conformance.engine.target import GuestTarget
from conformance.targets.wasm.binary import read_component, why_ironclaw_refuses_abi
from conformance.targets.wasm.machine import shortage

HANDLES = ("github_runtime_token",)


@dataclass(frozen=True)
class WasmTarget(GuestTarget):
    path: Path
    sandbox: bool
    timeout: float
    handles: tuple[str, ...] = HANDLES
    """The names of the secrets for which `secret-exists` answers true."""

    may_keep_state = False

    @property
    def label(self) -> str:
        return f"{self.path} (sandbox)" if self.sandbox else str(self.path)

    def digest(self) -> str:
        return f"sha256:{hashlib.sha256(read_component(self.path)).hexdigest()}"

    def facts(self) -> Mapping[str, str]:
        refusal = why_ironclaw_refuses_abi(read_component(self.path))
        return {"IronClaw": f"would not load it: {refusal}"} if refusal else {}

    def open(self) -> GuestSession:
        binary = read_component(self.path)
        if find_spec("wasmtime") is None:
            raise CannotRun(
                "running a component needs wasmtime: pip install 'ironclaw-github-conformance[wasm]'"
            )
        try:
            from conformance.targets.wasm.guest import WasmGuest
            from conformance.targets.wasm.runtime import CompiledComponent
        except (OSError, MemoryError) as error:
            raise shortage(f"wasmtime cannot be loaded: {error}") from None

        return GuestSession(
            WasmGuest(CompiledComponent(self.path, binary, self.sandbox, self.handles), self.timeout)
        )
