"""Builds the target that settings name. An adapter is imported only when it is used."""

from pathlib import Path

from conformance.engine.target import Target
from conformance.settings import Settings

REFERENCE = "reference_impl.guest:guest"


def build_target(settings: Settings) -> Target:
    """With no target in the settings, the reference."""
    timeout = settings.call_timeout
    if settings.exec:
        from conformance.adapters.command import ExecTarget

        return ExecTarget(settings.exec, timeout)
    if settings.wasm:
        from conformance.adapters.wasm import WasmTarget

        return WasmTarget(Path(settings.wasm), settings.sandbox, timeout)
    if settings.package:
        from conformance.package import PackageTarget

        digests = Path(settings.digests) if settings.digests else None
        return PackageTarget(Path(settings.package), digests, settings.sandbox, timeout)
    if settings.mcp:
        from conformance.host import McpTarget

        return McpTarget(settings.mcp, timeout)
    from conformance.adapters.python import PythonTarget

    return PythonTarget(settings.python or REFERENCE, settings.in_process or not settings.python, timeout)
