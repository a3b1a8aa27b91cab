import hashlib
import tomllib

import pytest

from reference_impl.package import export as exporter
from reference_impl.package.export import ExportRefused, export

COMPONENT = b"\0asm\x0d\0\x01\0rest"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_manifest_names_exactly_the_files_written(tmp_path):
    (tmp_path / "tool.wasm").write_bytes(COMPONENT)
    folder = tmp_path / "package"
    written = export(folder, tmp_path / "tool.wasm")
    manifest = tomllib.loads((folder / "manifest.toml").read_text())
    refs = {value for tool in manifest["tools"] for key, value in tool.items() if key.endswith("_ref")}
    assert set(written) == refs | {"manifest.toml", manifest["runtime"]["module"]}
    assert all((folder / path).is_file() for path in written)
    assert (folder / "wasm/github_tool.wasm").read_bytes() == COMPONENT


def test_manifest_entries(snapshot):
    manifest = tomllib.loads(exporter.package_files()["manifest.toml"].decode())
    tools = {tool.pop("id"): tool for tool in manifest.pop("tools")}
    summary = [
        f"{name} {tool['default_permission']} {' '.join(tool['effects'])}".strip()
        for name, tool in tools.items()
    ]
    assert "\n".join(summary) == snapshot(name="effects")
    assert manifest | {"tools": [tools["github.get_job_logs"]]} == snapshot(name="one tool")


def test_placeholder_env_is_written_only_on_request(ghtools, tmp_path):
    def credentials(*flags):
        assert ghtools("export", tmp_path, *flags)[0] == 0
        tools = tomllib.loads((tmp_path / "manifest.toml").read_text())["tools"]
        return [credential for tool in tools for credential in tool.get("credentials", [])]

    later, default = credentials("--placeholder-env"), credentials()
    assert [credential.pop("placeholder_env") for credential in later] == ["GH_TOKEN"] * 48
    assert later == default
    assert default[0].keys() == {"handle", "vendor", "audience", "injection"}


def test_a_record_of_version_1_still_opens(tmp_path):
    (tmp_path / "manifest.toml").write_bytes(b"older")
    record = b'{"version":1,"sha256":{"manifest.toml":"%s"}}' % hashlib.sha256(b"older").hexdigest().encode()
    (tmp_path / ".ghtools-export.json").write_bytes(record)
    export(tmp_path)
    assert (tmp_path / "manifest.toml").read_text().startswith("schema_version")


def test_a_later_export_replaces_its_own_stale_files(tmp_path, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(exporter, "prompt", lambda _tool: "older")
        export(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    export(tmp_path)
    assert (tmp_path / "prompts/github/get_repo.md").read_text().startswith("# github.get_repo")
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "path", ["prompts/github/get_repo.md", "prompts", "manifest.toml/x", exporter.RECEIPT_PATH]
)
def test_a_foreign_file_stops_the_whole_export(tmp_path, path):
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_text("mine")
    with pytest.raises(ExportRefused):
        export(tmp_path)
    assert contents(tmp_path) == {tmp_path / path: b"mine"}


def test_an_edit_is_not_lost(tmp_path):
    export(tmp_path)
    (tmp_path / "manifest.toml").write_text("edited")
    with pytest.raises(ExportRefused, match="manifest"):
        export(tmp_path)
    assert (tmp_path / "manifest.toml").read_text() == "edited"


def test_nothing_is_written_through_a_link(tmp_path):
    for name in ("package", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "package/schemas").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(ExportRefused):
        export(tmp_path / "package")
    assert contents(tmp_path) == {}


def test_a_core_module_is_no_component(tmp_path):
    (tmp_path / "core.wasm").write_bytes(b"\0asm\x01\0\0\0")
    with pytest.raises(ExportRefused, match="not a WebAssembly component"):
        export(tmp_path / "package", tmp_path / "core.wasm")
    assert not (tmp_path / "package").exists()
