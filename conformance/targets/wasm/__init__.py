"""A guest that is a WebAssembly component. Importing this package does not import wasmtime."""

from conformance.targets.wasm.target import WasmTarget

__all__ = ["WasmTarget"]
