"""Builds the target, which is the implementation under test, from the settings."""

from collections.abc import Callable
from pathlib import Path

from conformance.contract import Contract
from conformance.core.inputs import note_input
from conformance.core.settings import Settings
from conformance.engine.target import GuestTarget

REFERENCE = "reference_impl.guest:guest"


def build_target(
    settings: Settings, contract: Contract, announce: Callable[[str], None] = lambda line: None
) -> GuestTarget:
    """Returns the target that the settings choose, or the reference implementation if they choose none.

    Each kind of target is imported only when it is chosen, which keeps start-up quick.
    """
    timeout = settings.call_timeout
    for file in filter(None, (settings.wasm, settings.digests)):
        note_input(Path(file))
    if settings.exec:
        from conformance.targets.command import ExecTarget

        return ExecTarget(settings.exec, timeout)
    if settings.wasm:
        from conformance.targets.wasm import WasmTarget

        return WasmTarget(Path(settings.wasm), settings.sandbox, timeout)
    if settings.package:
        from conformance.targets.package import PackageTarget

        digests = Path(settings.digests) if settings.digests else None
        return PackageTarget(Path(settings.package), digests, settings.sandbox, timeout)
    if settings.names_a_server:
        from conformance.targets.mcp import McpTarget
        from conformance.targets.mcp.launch import ServerLauncher

        return McpTarget(ServerLauncher.of(settings, announce), timeout, contract)
    from conformance.targets.python import PythonTarget

    return PythonTarget(settings.python or REFERENCE, settings.in_process or not settings.python, timeout)
