"""Checks a component's imports and exports against the WIT world, before any of its code runs."""

import re
from pathlib import Path

from wasmtime import Engine
from wasmtime import component as wit

from conformance.targets.wasm.abi import ABIS, HOST, TOOL, Abi
from conformance.targets.wasm.binary import UnusableComponent, same_series

_WASI = re.compile(r"wasi:(cli|clocks|filesystem|io|random|sockets)/[a-z-]+@0\.2\.\d+")


def abi_of(path: Path, component: wit.Component, engine: Engine) -> Abi:
    exports, imports = component.type.exports(engine), component.type.imports(engine)
    abi, tool = _exported_abi(path, list(exports))
    host = f"{HOST}@{abi.version}"
    hosts = [name for name in imports if same_series(name, host)]
    if foreign := [name for name in imports if name not in hosts and not _WASI.fullmatch(name)]:
        detail = f"{', '.join(foreign)}; a host has only {host} and WASI 0.2 without HTTP"
        raise UnusableComponent(path, "imports what the host does not have", detail)

    exported = _functions(exports[tool].ty, engine)
    for name, signature in abi.tool_functions.items():
        _compare(path, abi, name, signature, exported.get(name))
    for imported in hosts:
        for name, signature in _functions(imports[imported].ty, engine).items():
            _compare(path, abi, name, abi.host_functions.get(name), signature)
    return abi


def _exported_abi(path: Path, exports: list[str]) -> tuple[Abi, str]:
    for version, abi in ABIS.items():
        wanted = f"{TOOL}@{version}"
        if near := [name for name in exports if same_series(name, wanted)]:
            return abi, wanted if wanted in near else max(near, key=lambda name: int(name.rpartition(".")[2]))
    if other := [name for name in exports if name.partition("@")[0] == TOOL]:
        detail = f"it exports {other[0]}, and the harness runs {' and '.join(ABIS)}"
        raise UnusableComponent(path, "built for another ABI", detail)
    raise UnusableComponent(path, f"does not export {TOOL}", f"it exports {', '.join(exports) or 'nothing'}")


def _compare(path: Path, abi: Abi, name: str, expected: str | None, actual: str | None) -> None:
    if expected != actual:
        detail = f"`{name}` is {actual or 'absent'}, and in the ABI it is {expected or 'absent'}"
        raise UnusableComponent(path, f"does not match ABI {abi.version}", detail)


def _functions(interface: object, engine: Engine) -> dict[str, str]:
    if not isinstance(interface, wit.ComponentInstanceType):
        return {}
    items = {name: item.ty for name, item in interface.exports(engine).items()}
    return {name: _spell(item) for name, item in items.items() if isinstance(item, wit.FuncType)}


def _spell(item: object) -> str:
    """Writes a type's structure in WIT's notation."""
    match item:
        case wit.FuncType():
            params = ", ".join(_spell(param) for _, param in item.params)
            return f"func({params})" + ("" if item.result is None else f" -> {_spell(item.result)}")
        case wit.RecordType():
            return f"record {{{', '.join(f'{name}: {_spell(field)}' for name, field in item.fields)}}}"
        case wit.VariantType():
            return f"variant {{{', '.join(f'{name}({_spell(case)})' for name, case in item.cases)}}}"
        case wit.EnumType():
            return f"enum {{{', '.join(item.names)}}}"
        case wit.OptionType():
            return f"option<{_spell(item.payload)}>"
        case wit.ListType():
            return f"list<{_spell(item.element)}>"
        case wit.ResultType():
            return f"result<{_spell(item.ok)}, {_spell(item.err)}>"
        case None:
            return "_"
    return type(item).__name__.lower()
