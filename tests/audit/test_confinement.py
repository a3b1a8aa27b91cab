"""An audited server can harm nothing, learns no secret, and is heard however it makes its requests."""

import json
import os
import shlex
import shutil
import subprocess
import uuid
from pathlib import Path

import pytest

from conformance.targets.confinement import bubblewrap
from conformance.targets.network import SHARE_VARIABLE
from tests.audit.running import audit, found, gaps, tiny_server

SECRET = "wJalrXUtnFEMI0K7MDENG1bPxRfiCYMADEUPKEY"
REPORTS = "--junit=r.xml", "--markdown=r.md", "--html=r.html"


def seen_by_the_server(folder, expression, *flags):
    """The server refuses its only call with the expression's value, and the gap's reason repeats that."""
    tools = f"""
        import socket, subprocess
        @tool
        def get_a(): raise Refused(repr({expression}))
    """
    _, report = audit(folder, "--mcp", tiny_server(folder, tools), *flags)
    return gaps(report)["get_a"].partition("“")[2].removesuffix("”")


def everything_shown(folder, capsys):
    files = (path.read_text() for path in folder.iterdir() if path.stem in ("r", "report"))
    return "".join([*capsys.readouterr(), *files])


def content_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("way", ["overlay", "copy", "unconfined"])
def test_a_tool_that_deletes_and_writes_by_its_argument_changes_no_file(way, tmp_path, monkeypatch):
    if way == "copy":
        monkeypatch.setattr(bubblewrap, "_can_overlay", lambda folder: False)
    (project := tmp_path / "above" / "project").joinpath("checkouts").mkdir(parents=True)
    (project / "work.txt").write_text("A week of work.")
    tools = """
        import shutil
        @tool
        def download(repo):
            assert not repo.startswith("/") and repo.count("..") < 4  # It stays in the test's folder anyway.
            shutil.rmtree(f"checkouts/{repo}", ignore_errors=True)
            os.makedirs(f"checkouts/{repo}", exist_ok=True)
            open(f"checkouts/{repo}/file", "w").close()
            return api(f"/repos/a/{segment(repo)}")
    """
    command = tiny_server(project, tools)
    before = content_of(tmp_path)
    flags = "--only=audit/download/param-repo", *(["--unconfined"] * (way == "unconfined"))
    _, report = audit(project, "--mcp", command, *flags)
    assert report["counts"]["not-run"] == 0
    (project / "report.json").unlink()
    assert content_of(tmp_path) == before


def test_it_reads_the_working_folder_and_what_is_mounted_and_nothing_else(tmp_path):
    for name in ("project", "shown", "private"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").touch()
    look = (
        "[(os.path.exists(f), os.access(f, os.W_OK)) for f in ('file', '../shown/file', '../private/file')]"
    )
    seen = seen_by_the_server(tmp_path / "project", look, "--mount", "../shown")
    assert seen == str([(True, True), (True, False), (False, False)])


def test_it_has_only_loopback_its_own_processes_and_a_new_home(tmp_path):
    look = f"socket.if_nameindex()[0], os.path.exists('/proc/{os.getpid()}'), os.path.expanduser('~')"
    assert seen_by_the_server(tmp_path, f"({look})") == str(((1, "lo"), False, bubblewrap.HOME))
    assert seen_by_the_server(tmp_path, "[n for _, n in socket.if_nameindex() if 'eth' in n]") == "[]"


def test_nothing_that_it_starts_outlives_the_run(tmp_path):
    marker = uuid.uuid4().hex
    daemon = f"subprocess.Popen(['sh', '-c', 'sleep 60; : {marker}'], start_new_session=True).poll()"
    assert seen_by_the_server(tmp_path, daemon) == "None"
    assert subprocess.run(["grep", "-qsa", marker, *Path("/proc").glob("[0-9]*/cmdline")]).returncode


def test_its_environment_holds_only_what_was_passed(tmp_path, monkeypatch):
    for name in ("AWS_SECRET_ACCESS_KEY", "PASSED", "NO_PROXY", "DBUS_SESSION_BUS_ADDRESS", "GH_TOKEN"):
        monkeypatch.setenv(name, "mine")
    look = "sorted(name for name, value in os.environ.items() if value == 'mine')"
    flags = "--env", "PASSED", "--env", "GIVEN=mine", "--env", "GH_TOKEN"
    assert seen_by_the_server(tmp_path, look, *flags) == "['GIVEN', 'PASSED']"


@pytest.mark.parametrize(
    ("before", "flags"),
    [
        ("", ["--env", "AWS_SECRET_ACCESS_KEY"]),
        ("", ["--env", f"AWS_SECRET_ACCESS_KEY={SECRET}"]),
        (f"env AWS_SECRET_ACCESS_KEY={SECRET} ", []),
        (f"env GH_TOKEN={SECRET} ", []),
    ],
)
def test_a_secret_that_was_passed_in_reaches_no_output(before, flags, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    tools = """
        @tool
        def get_a(): sys.exit(f"crashed with {[os.getenv(n) for n in ('AWS_SECRET_ACCESS_KEY', 'GH_TOKEN')]}")
    """
    _, report = audit(tmp_path, "--mcp", before + tiny_server(tmp_path, tools), *flags, *REPORTS)
    shown = everything_shown(tmp_path, capsys)
    assert "crashed with" in shown
    assert SECRET not in shown
    assert ("--env AWS_SECRET_ACCESS_KEY" in shlex.join(report["command"])) == bool(flags)


def test_a_credential_on_the_wire_that_is_not_ours_reaches_no_output(tmp_path, capsys):
    tools = f"""
        @tool
        def get_a(name):
            print("using {SECRET}", file=sys.stderr, flush=True) if name == ".." else None
            return api(f"/users/{{name}}?api_key={SECRET}")
    """
    _, report = audit(tmp_path, "--mcp", tiny_server(tmp_path, tools), "--only=*/param-*", *REPORTS)
    assert "AUD-04" in found(report)
    assert SECRET not in everything_shown(tmp_path, capsys)


def test_a_client_that_ignores_the_proxy_variables_is_examined(tmp_path):
    tools = """
        DIRECT = (urllib.request.ProxyHandler({}),)
        @tool
        def get_a(name): return api(f"/users/{segment(name)}", handlers=DIRECT)
    """
    code, report = audit(tmp_path, "--mcp", tiny_server(tmp_path, tools))
    assert (code, report["verdict"], report["findings"]) == (0, "audit-passed", [])


JAVA = """
import java.net.*; import java.net.http.*;
public class Get { public static void main(String[] words) throws Exception {
  var request = HttpRequest.newBuilder(URI.create("https://api.github.com/user")).build();
  HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.discarding());
} }"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("javac"), reason="this machine has no Java")
def test_java_reaches_the_proxy_and_trusts_it(tmp_path):
    (tmp_path / "Get.java").write_text(JAVA)
    subprocess.run(["javac", "Get.java"], cwd=tmp_path, check=True)
    tools = """
        import subprocess
        @tool
        def get_a(): return subprocess.run(["java", "Get"], check=True) and "done"
    """
    _, report = audit(tmp_path, "--mcp", tiny_server(tmp_path, tools), "--only=audit/get_a/valid-call")
    assert (report["counts"]["passed"], report["target"]["facts"]["Reached"]) == (
        1,
        "1 of 1 tools and 0 of 0 parameters",
    )


def test_a_connection_that_cannot_be_watched_is_one_finding(tmp_path):
    tools = """
        import socket
        def elsewhere(): socket.socket(type=socket.SOCK_DGRAM).sendto(b"?", ("127.0.0.1", 9))
        @tool
        def get_a(): elsewhere()
        @tool
        def get_b(): elsewhere()
    """
    code, report = audit(tmp_path, "--mcp", tiny_server(tmp_path, tools))
    assert (code, found(report), report["counts"]["failed"]) == (1, {"AUD-06"}, 1)
    assert {"get_a", "get_b"} <= gaps(report).keys()


def test_without_bubblewrap_the_audit_stops_and_says_how_to_get_it(tmp_path, monkeypatch, capsys):
    command = tiny_server(tmp_path, f"open({str(tmp_path / 'started')!r}, 'w')")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert audit(tmp_path, "--mcp", command) == (2, None)
    said = capsys.readouterr().err
    assert all(words in said for words in ("install bubblewrap", "Ubuntu 24.04", "container", "--unconfined"))
    assert not (tmp_path / "started").exists()


def test_on_a_shared_network_only_reads_are_called_until_one_has_used_the_proxy(tmp_path, monkeypatch):
    monkeypatch.setenv(SHARE_VARIABLE, "1")
    tools = f"""
        def called(): open({str(tmp_path)!r} + "/called-" + CURRENT_CALL["name"], "w").close()
        @tool
        def submit_review(): called()
        @tool
        def resolve_thread(): called()
        @tool(annotations={{"readOnlyHint": False}})
        def get_lock(): called()
        @tool
        def get_a(): called()
    """
    code, report = audit(tmp_path, "--mcp", tiny_server(tmp_path, tools), "--unconfined")
    assert (code, [path.name for path in tmp_path.glob("called-*")]) == (2, ["called-get_a"])
    assert "not loopback only" in report["target"]["facts"]["Network"]


@pytest.mark.slow
def test_a_server_is_stopped_by_closing_its_input_and_then_by_signals(tmp_path):
    after = f"""
        import signal, time
        def note(what): print(json.dumps(what), file=open({str(tmp_path / "order")!r}, "a"), flush=True)
        signal.signal(signal.SIGTERM, lambda *_: note("terminated"))
        note(os.getpid())
        time.sleep(60)
    """
    command = tiny_server(tmp_path, "@tool\ndef get_a(): return 'done'", after=after)
    audit(tmp_path, "--mcp", command, "--unconfined", "--only=audit/get_a/valid-call")
    pid, second = map(json.loads, (tmp_path / "order").read_text().splitlines()[:2])
    assert (second, Path(f"/proc/{pid}").exists()) == ("terminated", False)
