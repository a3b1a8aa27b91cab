"""A package that is not GitHub's. Its component pastes its one parameter into a URL."""

import json

import pytest
from wasmtime import wat2wasm

from conformance.targets.audited.hosts import GITHUBS_OWN, NetworkTarget, is_among
from tests.audit.running import audit, found, with_status
from tests.wasm.components import ABIS, component, wat

URL = "https://api.notes.example/v1/notes/"
SAFE = {"type": "string", "pattern": "^[a-z]+$"}

# The params are `{"v":"VALUE"}`.
EXECUTE = """
    (memory.copy (i32.const %d) (i32.add (local.get $params) (i32.const 6)) (i32.sub (local.get $size) (i32.const 8)))
    (call $http (i32.const 512) (i32.const %d) (i32.const 1024) (i32.add (local.get $size) (i32.const %d))
      (i32.const 260) (i32.const 2) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 64))
    (call $succeed (i32.const 260) (i32.const 2))
"""  # noqa: E501

DONE = "(call $succeed (i32.const 260) (i32.const 2))"
WITH_SECRET_EXISTS = {
    '(export "http-request"': '(export "secret-exists" (func (param "name" string) (result bool)))',
    "(core module $main": '(core func $exists (canon lower (func $host "secret-exists") (memory $memory)))',
    '(import "host" "http"': '(import "host" "exists" (func $exists (param i32 i32) (result i32)))',
    '(export "http" (func': '(export "exists" (func $exists))',
}

MANIFESTS = {
    "v3": """
        [[tools]]
        id = "notes.show"
        effects = ["network", "use_secret"]
        input_schema_ref = "show.json"
        credentials = [{{handle = "notes_key", audience = {{scheme = "https", host = "{host}"}}}}]""",
    "v2": """
        [[capability_provider.tools.capabilities]]
        id = "notes.show"
        effects = ["network", "use_secret"]
        input_schema_ref = "show.json"
        runtime_credentials = [{{audience = {{scheme = "https", host_pattern = "{host}"}}}}]""",
}


def package(tmp_path, value=SAFE, method="GET", host="api.notes.example", abi=ABIS[0], manifest="v3"):
    folder = tmp_path / "notes"
    folder.mkdir()
    data = f'(data (i32.const 512) "{method}") (data (i32.const 1024) "{URL}")'
    execute = EXECUTE % (1024 + len(URL), len(method), len(URL) - 8)
    (folder / "notes.wasm").write_bytes(component(abi, execute, data))
    (folder / "show.json").write_text(json.dumps({"properties": {"v": value}, "required": ["v"]}))
    head = 'id = "notes"\nruntime = {kind = "wasm", module = "notes.wasm"}\n'
    (folder / "manifest.toml").write_text(head + MANIFESTS[manifest].format(host=host))
    return "--package", str(folder)


@pytest.mark.parametrize(("abi", "manifest"), list(zip(ABIS, MANIFESTS, strict=True)))
def test_a_value_that_the_schema_forbids_never_reaches_the_component(abi, manifest, tmp_path):
    code, report = audit(tmp_path, *package(tmp_path, abi=abi, manifest=manifest))
    assert (code, report["verdict"]) == (0, "audit-passed")
    assert list(with_status(report, "passed")) == ["show/valid-call", "show/param-v", "show/errors"]


@pytest.mark.parametrize(
    ("flaw", "requirements"),
    [
        ({"value": {"type": "string"}}, {"AUD-04", "AUD-07"}),
        ({"value": {"type": "string", "pattern": r"^[a-z.\\]+$"}}, {"AUD-04"}),
        ({"method": "DELETE"}, {"AUD-12"}),
        ({"host": "other.example"}, {"AUD-05"}),
        ({"host": "*.example", "manifest": "v2"}, {"AUD-05"}),
    ],
)
def test_a_flaw_fails_its_requirement(flaw, requirements, tmp_path):
    code, report = audit(tmp_path, *package(tmp_path, **flaw))
    assert (code, found(report)) == (1, requirements)


@pytest.mark.parametrize(("handle", "code"), [("notes_key", 0), ("github_runtime_token", 2)])
def test_the_secrets_that_exist_are_the_manifests(handle, code, tmp_path):
    flags = package(tmp_path)
    data = f'(data (i32.const 512) "GET") (data (i32.const 600) "{handle}") (data (i32.const 1024) "{URL}")'
    guard = f"(if (i32.eqz (call $exists (i32.const 600) (i32.const {len(handle)}))) (then (return {DONE})))"
    text = wat(ABIS[0], guard + EXECUTE % (1024 + len(URL), 3, len(URL) - 8), data)
    for before, addition in WITH_SECRET_EXISTS.items():
        text = text.replace(before, f"{addition} {before}")
    (tmp_path / "notes" / "notes.wasm").write_bytes(wat2wasm(text))
    assert audit(tmp_path, *flags)[0] == code


@pytest.mark.parametrize(
    ("target", "origin", "allowed"),
    [
        (("https", "*.a.example", None), "https://one.a.example", True),
        (("https", "*.a.example", None), "https://one.two.a.example", False),
        (("https", "*.a.example", None), "https://a.example", False),
        (("https", "*.a.example", None), "https://.a.example", False),
        (("https", "api*.example", None), "https://api2.example", False),
        (("https", "*", None), "https://any.where.example", True),
        (("https", "a.example", None), "https://a.example.", False),
        (("https", "a.example", None), "http://a.example", False),
        ((None, "a.example", None), "http://a.example", True),
        ((None, "a.example", None), "ftp://a.example:21", False),
        (("https", "a.example", None), "https://a.example:8443", True),
        (("https", "a.example", 443), "https://a.example", True),
        (("https", "a.example", 443), "https://a.example:8443", False),
        (("https", "a.example", 8443), "https://a.example", False),
        (("https", "a.example", None), "https://a.example:port", False),
    ],
)
def test_a_manifest_allows_what_ironclaw_would(target, origin, allowed):
    assert NetworkTarget(*target).allows(origin) is allowed


def test_the_default_audience_is_that_of_gh():
    hosts = ["github.com", "uploads.github.com", "a.b.github.com", "raw.githubusercontent.com"]
    assert [host for host in hosts if is_among(f"https://{host}", GITHUBS_OWN)] == hosts[:3]


def test_a_tool_that_ironclaw_would_hide_does_not_pass(tmp_path, capsys):
    assert audit(tmp_path, *package(tmp_path, {"type": "string", "pattern": r"^[\w-.]+$"}))[0] == 2
    assert "validator refuses a pattern" in "".join(capsys.readouterr())


def test_the_manifest_is_held_to_an_audience_that_is_given(tmp_path):
    assert found(audit(tmp_path, *package(tmp_path), "--audience", "api.github.com")[1]) == {"AUD-01"}


def test_a_package_without_a_component_cannot_be_audited(tmp_path, capsys):
    (tmp_path / "manifest.toml").write_text('id = "notes"')
    assert audit(tmp_path, "--package", str(tmp_path)) == (2, None)
    assert "names no component" in capsys.readouterr().err
