"""A file that cannot be run gets a message that names the cause."""

import hashlib
import pickle
import subprocess
import sys
from contextlib import closing

import pytest
from wasmtime import wat2wasm

from conformance.core.errors import CannotRun
from conformance.targets.wasm import WasmTarget
from conformance.targets.wasm.binary import MAX_COMPONENT_BYTES
from tests.wasm.components import component, replying, wat


def edited(old, new, abi="0.4.1"):
    assert old in wat(abi)
    return bytes(wat2wasm(wat(abi).replace(old, new)))


def importing(name):
    return edited(
        "(core module $heap", f'(import "{name}" (instance (export "f" (func)))) (core module $heap'
    )


FILES = {
    "empty": (b"", "an empty file"),
    "text": (b"<!DOCTYPE html>", "not a WebAssembly binary: it starts with b'<!DOCTYPE"),
    "lfs": (b"version https://git-lfs.github.com/spec/v1\r\noid sha256:0\r\n", "git lfs pull"),
    "core module": (bytes(wat2wasm("(module)")), "a core module, not a component"),
    "cut short": (component()[:-9], "not a valid component: .*end"),
    "no tool": (bytes(wat2wasm("(component)")), "does not export near:agent/tool: it exports nothing"),
    "other abi": (
        edited("@0.4.1", "@0.5.0"),
        "another ABI: it exports near:agent/tool@0.5.0.* 0.4.1 and 0.3.0",
    ),
    "mislabelled abi": (edited("@0.3.0", "@0.4.1", "0.3.0"), "does not match ABI 0.4.1: `execute` is func"),
    "mixed abis": (edited("host@0.4.1", "host@0.3.0"), "does not have: near:agent/host@0.3.0"),
    "no schema": (edited('(export "schema" (func $text))', ""), "`schema` is absent"),
    "other host type": (edited('"status" u16', '"status" u32'), "`http-request` is .*status: u32"),
    "other host function": (edited('"http-request"', '"fetch"'), "`fetch` is .* in the ABI it is absent"),
    "wasi http": (importing("wasi:http/outgoing-handler@0.2.0"), "does not have: wasi:http/outgoing-handler"),
}


def refusal(path):
    with pytest.raises(CannotRun) as caught:
        WasmTarget(path, False, 5).open()
    assert str(caught.value).startswith(f"{path}: ")
    return caught


@pytest.mark.parametrize("name", FILES)
def test_the_cause_is_named(tmp_path, name):
    content, words = FILES[name]
    path = tmp_path / "tool.wasm"
    path.write_bytes(content)
    assert refusal(path).match(words)


def test_a_missing_file(tmp_path):
    assert refusal(tmp_path / "tool.wasm").match("No such file")


def test_a_folder(tmp_path):
    assert refusal(tmp_path).match("use --package")


def test_an_oversized_file(tmp_path):
    with (tmp_path / "tool.wasm").open("wb") as file:
        file.truncate(MAX_COMPONENT_BYTES + 1)
    assert refusal(tmp_path / "tool.wasm").match("over the limit of 256 MiB")


def test_a_refusal_can_leave_a_worker_process(tmp_path):
    error = refusal(tmp_path).value
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_the_digest_is_the_files(tmp_path):
    (tmp_path / "tool.wasm").write_bytes(component())
    digest = WasmTarget(tmp_path / "tool.wasm", False, 5).digest()
    assert digest == f"sha256:{hashlib.sha256(component()).hexdigest()}"


def test_without_wasmtime_the_extra_is_named(tmp_path):
    (tmp_path / "tool.wasm").write_bytes(component())
    script = """
import pathlib, sys
sys.modules["wasmtime"] = None
from conformance.targets.wasm import WasmTarget
import conformance.targets.package
WasmTarget(pathlib.Path("tool.wasm"), False, 5).open()
"""
    errors = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    ).stderr
    assert "CannotRun: running a component needs wasmtime" in errors
    assert "ironclaw-github-conformance[wasm]" in errors


def test_the_report_says_that_ironclaw_would_not_load_the_old_abi(tmp_path):
    target = WasmTarget(tmp_path / "tool.wasm", False, 5)
    target.path.write_bytes(component("0.3.0", extra='(data (i32.const 0) "near:agent/tool@0.4.1")'))
    assert "has ABI 0.3.0" in target.facts()["IronClaw"]
    target.path.write_bytes(component(extra='(data (i32.const 0) "near:agent/tool@0.3.0")'))
    assert target.facts() == {}


@pytest.mark.parametrize("version", ["0.4.0", "0.4.2"])
def test_another_patch_version_with_the_same_types_runs_as_in_ironclaw(tmp_path, version):
    target = WasmTarget(tmp_path / "tool.wasm", False, 5)
    target.path.write_bytes(edited("@0.4.1", f"@{version}"))
    with closing(target.open()) as session:
        assert session.guest.execute("{}", None, replying(b"7")).output == "7"
    assert target.facts() == {}
