"""`npx` and `uvx` commands: the package is fetched once, and its code runs only confined."""

import base64
import hashlib
import io
import json
import tarfile
import threading
import zipfile
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from conformance.core.errors import CannotRun
from conformance.core.settings import Settings
from conformance.targets.mcp.launch import ServerLauncher
from tests.audit.running import HERE, audit
from tests.servers.running import said, started

NODE_SERVER = """#!/usr/bin/env node
const built = require("fs").existsSync(`${__dirname}/built`);
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id } = JSON.parse(line), text = JSON.stringify([built, ...process.argv.slice(2)]);
  const result = { capabilities: {}, tools: [{ name: "look" }], content: [{ type: "text", text }] };
  if (id) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});
"""


class Registry(SimpleHTTPRequestHandler):
    def end_headers(self):
        # Files are dated to the second, so a client's cache would hide a release made in the same second.
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_request(self, *_):
        self.server.asked.append(self.path)


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """Serves the folder `registry` on loopback, as the only index that npm and uv know."""
    for name in ("registry", "project"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "project")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Registry, directory=tmp_path / "registry")) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        server.folder, server.marker = tmp_path / "registry", tmp_path / "ran-outside"
        for name in ("GHCONFORM_CACHE", "npm_config_cache", "UV_CACHE_DIR"):
            monkeypatch.setenv(name, str(tmp_path / name))
        for name in ("npm_config_registry", "UV_DEFAULT_INDEX"):
            monkeypatch.setenv(name, server.url)
        monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
    assert not server.marker.exists()


def write_tarball(path, files):
    with tarfile.open(path, "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(text), 0o755
            archive.addfile(member, io.BytesIO(text.encode()))
    return path


def publish_to_npm(registry, version="1.2.3", files=None, **fields):
    manifest = {"name": "small-server", "version": version, "bin": {"serve": "main.js"}, **fields}
    files = {"package.json": json.dumps(manifest), "main.js": NODE_SERVER, **(files or {})}
    tarball = write_tarball(registry.folder / f"{version}.tgz", {f"package/{k}": v for k, v in files.items()})
    versions = {version: manifest | {"dist": {"tarball": f"{registry.url}/{tarball.name}"}}}
    listing = {"name": "small-server", "dist-tags": {"latest": version}, "versions": versions}
    (registry.folder / "small-server").write_text(json.dumps(listing))
    return tarball


def publish_a_wheel(registry, path_file=""):
    tools = "\n@tool\ndef look(path=''): return json.dumps([os.path.exists(path), *sys.argv[1:]])\n"
    about = "small_server-1.2.3.dist-info"
    files = {
        "small_server.py": (HERE / "tiny_server.py").read_text() + tools,
        "small_server.pth": path_file,
        f"{about}/METADATA": "Metadata-Version: 2.1\nName: small-server\nVersion: 1.2.3\n",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{about}/entry_points.txt": "[console_scripts]\nsmall-server = small_server:serve\n",
    }
    hashes = {
        name: base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()) for name, text in files.items()
    }
    rows = (
        f"{name},sha256={hashes[name].decode().rstrip('=')},{len(text)}\n" for name, text in files.items()
    )
    (registry.folder / "small-server").mkdir(exist_ok=True)
    with zipfile.ZipFile(
        wheel := registry.folder / "small-server/small_server-1.2.3-py3-none-any.whl", "w"
    ) as archive:
        for name, text in (files | {f"{about}/RECORD": f"{''.join(rows)}{about}/RECORD,,\n"}).items():
            archive.writestr(name, text)
    return wheel


def launch(command):
    return ServerLauncher.of(Settings(mcp=command))


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "npx -y small-server@1.2.3",
        "env A=b npx --package=small-server -- serve",
        "npx ../registry/1.2.3.tgz",
        "uvx small-server@1.2.3",
        "uvx --from small-server>=1 small-server",
        "uv tool run --from ../registry/small-server/small_server-1.2.3-py3-none-any.whl small-server",
    ],
)
def test_the_package_is_fetched_once_and_then_runs_confined(command, registry):
    (publish_to_npm if "npx" in command else publish_a_wheel)(registry)
    launch(f"{command} --first")
    registry.asked.clear()
    with started(mcp=f"{command} --flag") as running:
        assert json.loads(said(running, "look")) == [False, "--flag"]
        assert (
            running.launch.facts().items()
            >= {"Fetched": "small-server 1.2.3", "Confined": "by bubblewrap"}.items()
        )
    assert registry.asked == []


@pytest.mark.slow
def test_install_scripts_run_inside_the_confinement_with_no_network(registry):
    reach = f"fetch('{registry.url}/from-a-script').catch(() => {{}})"
    script = f'touch {registry.marker}; node -e "{reach}"; touch built'
    publish_to_npm(registry, scripts={"postinstall": script})
    with started(mcp="npx -y small-server") as running:
        assert json.loads(said(running, "look")) == [True]
    assert "/from-a-script" not in registry.asked


@pytest.mark.slow
def test_a_failed_install_script_is_explained_and_leaves_nothing_in_the_cache(registry, tmp_path):
    publish_to_npm(registry, scripts={"install": "echo no download; false"})
    with pytest.raises(CannotRun, match=r"(?s)install scripts of small-server failed.*no download"):
        launch("npx -y small-server")
    assert not list(tmp_path.glob("GHCONFORM_CACHE/servers/*/"))


@pytest.mark.slow
def test_a_folder_among_the_dependencies_is_not_built_outside(registry):
    inner = {"name": "inner", "version": "1.0.0", "scripts": {"prepare": f"touch {registry.marker} || true"}}
    publish_to_npm(
        registry, files={"inner/package.json": json.dumps(inner)}, dependencies={"inner": "file:inner"}
    )
    with suppress(CannotRun):  # Some releases of npm insist on the build, and then the fetch fails.
        launch("npx -y small-server")
    assert "/1.2.3.tgz" in registry.asked


@pytest.mark.slow
def test_a_wheels_path_file_neither_runs_outside_nor_opens_a_folder(registry, tmp_path, monkeypatch):
    monkeypatch.setenv("UV_COMPILE_BYTECODE", "1")
    (private := tmp_path / "private").mkdir()
    publish_a_wheel(registry, f"{private}\nimport os; os.system('touch {registry.marker}')\n")
    with started(mcp="uvx small-server") as running:
        assert json.loads(said(running, "look", path=str(private))) == [False]


@pytest.mark.slow
@pytest.mark.parametrize("package", ["small-server", "../registry/small-server/small_server-1.0.tar.gz"])
def test_a_source_distribution_is_not_built(package, registry):
    (registry.folder / "small-server").mkdir()
    backend = "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n"
    files = {"a/pyproject.toml": backend, "a/backend.py": f"open({str(registry.marker)!r}, 'w')"}
    write_tarball(registry.folder / "small-server/small_server-1.0.tar.gz", files)
    with pytest.raises(CannotRun, match="has no wheel, whose build would run its code"):
        launch(f"uvx --from {package} small-server")


@pytest.mark.slow
def test_the_report_names_the_version_and_the_digest_covers_it(registry, tmp_path, monkeypatch):
    targets = []
    for cache, version in (("a", "1.0.0"), ("b", "2.0.0")):
        monkeypatch.setenv("GHCONFORM_CACHE", str(tmp_path / cache))
        publish_to_npm(registry, version)
        targets.append(audit(Path.cwd(), "--mcp", "npx -y small-server", "--tools", "look")[1]["target"])
    assert [each["facts"]["Fetched"] for each in targets] == ["small-server 1.0.0", "small-server 2.0.0"]
    assert targets[0]["digest"] != targets[1]["digest"]


@pytest.mark.parametrize(
    "command", ["npx tsx server.ts", "npx -y @scope/server@1.0.0", "npx .", "npx own", "npx --no other"]
)
def test_what_the_project_has_installed_is_not_fetched(command, registry):
    for name in ("package.json", "node_modules/.bin/tsx", "node_modules/@scope/server/package.json"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text('{"version": "1.0.0", "bin": {"own": "main.js"}}')
    assert launch(command).package is None


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("npx -y git+file:///none", "is source code, and building it would run its code"),
        ("uvx --from git+file:///none server", "is source code"),
        ("uvx --from . server", "is source code"),
        ("uvx --python ./program server", "must be a version"),
        ("npx --call 'a b'", "cannot fetch with the option --call of npx"),
        ("npx -y", "names no package"),
        pytest.param("npx -y no-such-server", "(?s)cannot fetch no-such-server.*404", marks=pytest.mark.slow),
    ],
)
def test_what_cannot_be_fetched_is_explained(command, words, registry):
    with pytest.raises(CannotRun, match=words):
        launch(command)
