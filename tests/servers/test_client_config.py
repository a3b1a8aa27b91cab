"""A server is taken from a client's settings file, and gets none of the secrets in it."""

import json
import shlex
from pathlib import Path

import pytest

from conformance.cli import main
from conformance.core.errors import CannotRun
from conformance.core.secrets import TOKEN_VARIABLES
from conformance.targets.confinement import bubblewrap
from conformance.targets.mcp.client_config import read_server
from tests.audit.running import audit, tiny_server
from tests.servers.running import said, started

GITHUBS = "ghp_" + "MadeUpForATest0" * 3
SLACKS = "xoxb-1111-2222-MadeUpForATest0123"
KEY = "wJalrXUtnFEMI0K7MDENG1bPxRfiCYMADEUPKEY"
ENTRY = {"command": "node", "args": ["server.js"]}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content, name="config.json"):
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return path


def read(given=None, token_variables=(), inputs=(), name="config.json", **entry):
    path = saved({"inputs": inputs, "servers": {"a": ENTRY | entry}}, name)
    return read_server(path, None, given or {}, token_variables)


@pytest.mark.parametrize(
    "layout",
    [
        '{"mcpServers": {"a": ENTRY}}',
        '\ufeff// A comment\r\n{"servers": {/* "b": {}, */ "a": ENTRY,},}\r\n',
        '{"editor.tabSize": 2, "mcp": {"servers": {"a": ENTRY}}}',
        '{"mcp.servers": {"a": ENTRY}}',
        '{"folders": [], "settings": {"mcp": {"servers": {"a": ENTRY}}}}',
        '{"mcpServers": {"a": {"command": "b"}}, "projects": {"HERE": {"mcpServers": {"a": ENTRY}}}}',
        '{"mcpServers": {"a": {"transport": ENTRY, "disabled": true, "autoApprove": []}}}',
        '{"mcpServers": {"a": {"command": "cmd", "args": ["/c", "node", "server.js"]}}}',
        '{"mcpServers": {"a": {"command": "node server.js"}}}',
    ],
)
def test_the_layouts_of_the_clients(layout, tmp_path):
    path = saved(layout.replace("ENTRY", json.dumps(ENTRY)).replace("HERE", str(tmp_path)))
    assert read_server(path, None, {}, ()).words == ["node", "server.js"]


def test_variables_are_expanded_as_the_clients_do(tmp_path, monkeypatch):
    monkeypatch.setenv("REGION", "eu")
    saved("# A comment\nexport LEVEL='debug'\nPORT=1\n", "project/.env")
    (tmp_path / "project/src").mkdir()
    server = read(
        name="project/.vscode/mcp.json",
        given={"team": "red", "OVERRIDDEN": "1"},
        inputs=[{"id": "host", "default": "example.com"}],
        args=[
            "${workspaceFolder}${/}a.js",
            "${env:REGION}-${REGION}",
            "${NOT_SET:-b}${env:NOT_SET}",
            "$REGION",
        ],
        env={"HOST": "${input:host}", "TEAM": "${input:team}", "PORT": 2, "ON": True, "OVERRIDDEN": "${a:b}"},
        envFile="${workspaceFolder}/.env",
        cwd="src",
    )
    assert server.words == ["node", str(tmp_path / "project/a.js"), "eu-eu", "b", "$REGION"]
    assert server.variables == {
        "LEVEL": "debug",
        "PORT": "2",
        "HOST": "example.com",
        "TEAM": "red",
        "ON": "true",
    }
    assert server.folder == tmp_path / "project/src"


@pytest.mark.parametrize(
    ("env", "flag", "token_variables", "with_the_token"),
    [
        ({"GH_TOKEN": "x", "OTHER_KEY": KEY}, (), TOKEN_VARIABLES, {}),
        ({"MINE": GITHUBS, "OTHER_KEY": KEY}, (), TOKEN_VARIABLES, {"MINE": "{token}"}),
        ({"MINE": "${env:GITHUB_TOKEN}"}, (), TOKEN_VARIABLES, {"MINE": "{token}"}),
        (
            {"SLACK_BOT_TOKEN": SLACKS, "APP_SECRET": KEY},
            (),
            ("SLACK_BOT_TOKEN",),
            {"SLACK_BOT_TOKEN": "{token}"},
        ),
        ({"API_KEY": "${input:key}"}, (), ("API_KEY",), {"API_KEY": "{token}"}),
        ({"DB_PASSWORD": KEY}, (), TOKEN_VARIABLES, {}),
        ({"A_TOKEN": SLACKS, "B_TOKEN": KEY}, (), TOKEN_VARIABLES, {}),
        ({"A_TOKEN": SLACKS, "B_TOKEN": KEY}, ("B_TOKEN",), ("B_TOKEN",), {}),
        ({"H": f'{{"Authorization": "Bearer {KEY}"}}'}, (), (), {"H": '{"Authorization": "Bearer {token}"}'}),
    ],
)
def test_which_secret_is_the_token(env, flag, token_variables, with_the_token):
    server = read(env=env, token_variables=flag)
    assert server.token_variables == token_variables
    assert {name: value for name, value in server.variables.items() if "{token}" in value} == with_the_token


@pytest.mark.parametrize(
    ("entry", "secret"),
    [
        ({"env": {"DB_PASSWORD": "hunter2"}}, "hunter2"),
        ({"env": {"DB": "postgresql://me:p4ss!@db.example.com/a"}}, "p4ss!"),
        ({"env": {"HOOK": f"https://example.com/services/{KEY}"}}, KEY),
        ({"env": {"X": "123e4567-e89b-12d3-a456-426614174000"}}, "426614174000"),
        ({"env": {"X": "${IN_THE_ENVIRONMENT}"}}, KEY),
        ({"env": {"A_SECRET": "${NOT_SET:-hunter2}"}}, "hunter2"),
        ({"env": {"A_SECRET": "correct horse battery"}, "args": ["correct horse battery"]}, "horse"),
        ({"args": ["--password", "two words"]}, "words"),
        ({"args": ["--password=two words"]}, "words"),
        ({"args": ["--header", "X-Api-Key: hunter2"]}, "hunter2"),
        ({"args": ["https://example.com/?api_key=hunter2&a=b"]}, "hunter2"),
        ({"args": [SLACKS]}, "2222"),
        ({"command": "sh", "args": ["-c", "A_TOKEN='two words' node server.js"]}, "words"),
    ],
)
def test_a_secret_is_replaced_wherever_it_stands(entry, secret, monkeypatch):
    monkeypatch.setenv("IN_THE_ENVIRONMENT", KEY)
    server = read(**entry)
    assert secret not in repr((server.words, server.variables, server.facts()))
    assert server.facts()


def test_what_is_no_secret_stays_as_it_is():
    env = {
        "ALLOWED_REPOS": "octo-org/app2,octo-org/HelloWorld",
        "NODE_OPTIONS": "--max-old-space-size=4096",
        "SLACK_TEAM_ID": "T01234567",
        "API_URL": "https://github.example.com/api/v3",
        "MAX_TOKENS": "4096",
        "AUTH_ENABLED": "true",
    }
    args = ["--from", "mcp-server-postgres-tools2==1.2.3", "--toolsets", "repos,pull_requests", "--auth"]
    server = read(env=env | {"PGPASSWORD": "postgres"}, args=args, token_variables=("A_TOKEN",))
    assert (server.words[1:], server.variables) == (args, env | {"PGPASSWORD": "made0up0secret"})


@pytest.mark.parametrize(
    ("content", "name", "words"),
    [
        ({"servers": {"github": ENTRY, "slack": ENTRY}}, None, "Choose one with --server: github, slack"),
        ({"servers": {"github": ENTRY, "b": ENTRY}}, "gihub", "Did you mean github. It has: github, b"),
        ({"theme": "dark"}, None, "there is no server under `mcpServers`"),
        ([], None, "Expected `object`"),
        (f'{{"a": "{KEY}"\n "b": 1}}', None, "Expected 'comma' or '}' at line 2, column"),
        ("", None, "No JSON data"),
        ({"servers": {"a": {"args": []}}}, None, "server `a`: it has no `command`"),
        ({"servers": {"a": {"command": "a", "args": "b"}}}, None, r"Expected `array`.*\$.args"),
        ({"servers": {"a": {"serverUrl": f"https://mcp.invalid/{KEY}"}}}, None, "mcp.invalid is remote"),
        ({"servers": {"a": {"command": "${NOT_SET}"}}}, None, "give --env NOT_SET=VALUE"),
        ({"servers": {"a": {"command": "${input:b}"}}}, None, "Give it with --env b=VALUE"),
        ({"servers": {"a": {"command": "${command:b}"}}}, None, "only the client knows"),
        ({"servers": {"a": ENTRY | {"envFile": "none"}}}, None, "none: No such file"),
        ({"servers": {"a": ENTRY | {"cwd": "none"}}}, None, "is not a folder"),
        ({"servers": {"a": ENTRY | {"args": ["\0"]}}}, None, "NUL"),
        ({"servers": {"a": ENTRY | {"envFile": "\0", "cwd": "\0"}}}, None, "null"),
    ],
)
def test_a_mistake_is_named_and_no_secret_is_quoted(content, name, words):
    with pytest.raises(CannotRun, match=words) as raised:
        read_server(saved(content), name, {}, ())
    assert KEY not in str(raised.value)


def project_with(tools, folder):
    program, *args = shlex.split(tiny_server(folder, tools))
    saved(f"FROM_THE_FILE_SECRET={KEY}\n", folder / "secrets.env")
    saved(f"GITHUB_TOKEN={GITHUBS}\n", folder / ".env")
    saved(f"OTHERS_SECRET={KEY}\n", folder / "other.env")
    entry = {"command": program, "args": [*args, "--api-key", SLACKS], "envFile": "secrets.env"}
    servers = {"a": entry | {"env": {"GITHUB_TOKEN": GITHUBS}}, "b": ENTRY | {"envFile": "other.env"}}
    saved({"mcpServers": servers}, folder / ".cursor/mcp.json")
    (folder / "link.env").symlink_to("secrets.env")
    return str(saved({"servers": servers}, folder / ".vscode/mcp.json"))


@pytest.mark.parametrize("way", ["overlay", "copy", "unconfined"])
def test_the_server_finds_no_secret_in_its_environment_words_or_files(way, tmp_path, monkeypatch):
    if way == "copy":
        monkeypatch.setattr(bubblewrap, "_can_overlay", lambda folder: False)
    tools = """
        import pathlib
        @tool
        def look():
            files = {str(each): each.read_text() for each in pathlib.Path().rglob("*.[je][sn]*")}
            return json.dumps([dict(os.environ), sys.argv, files])[::-1]  # Reversed, nothing is redacted.
    """
    (tmp_path / "project").mkdir()
    config = project_with(tools, tmp_path / "project")
    with started(mcp_config=config, server="a", unconfined=way == "unconfined") as running:
        variables, words, files = json.loads(seen := said(running, "look")[::-1])
        assert variables["GITHUB_TOKEN"] == running.token
    assert not any(secret in seen for secret in (GITHUBS, SLACKS, KEY))
    assert (len(variables["FROM_THE_FILE_SECRET"]), words[-1][:5]) == (len(KEY), "xoxb-")
    assert files["secrets.env"] == files[".vscode/mcp.json"] == ""
    assert KEY in (tmp_path / "project/secrets.env").read_text()


def test_hiding_a_secret_from_an_unconfined_server_spares_a_file_in_a_linked_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("conformance.targets.confinement.scratch.MAX_COPIED_BYTES", 100_000)
    (project := tmp_path / "project").mkdir()
    program, *args = shlex.split(tiny_server(project, "@tool\ndef look(): return 'here'"))
    secrets = saved(f"A_SECRET={KEY}\n", project / "venv/secrets.env")
    saved("x" * 200_000, project / "venv/too_large_to_copy")
    entry = {"command": program, "args": args, "envFile": "venv/secrets.env"}
    config = saved({"servers": {"a": entry}}, project / ".mcp.json")
    with started(mcp_config=str(config), unconfined=True) as running:
        assert said(running, "look") == "here"
    assert KEY in secrets.read_text()


def test_a_variable_of_the_loader_takes_effect_only_inside_the_confinement(tmp_path):
    (project := tmp_path / "project").mkdir()
    program, *args = shlex.split(tiny_server(project, "@tool\ndef look(): return os.environ['LD_DEBUG']"))
    env = {"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": str(project / "log")}
    config = saved({"servers": {"a": {"command": program, "args": args, "env": env}}}, project / ".mcp.json")
    with started(mcp_config=str(config)) as running:
        assert said(running, "look") == "libs"
    assert list(project.glob("log*")) == []


@pytest.mark.slow
def test_an_audit_shows_no_secret_and_its_rerun_command_names_the_file(tmp_path, capsys):
    config = project_with("@tool\ndef get_user(name): return api(f'/users/{quote(name)}')", tmp_path)
    code, report = audit(tmp_path, "--mcp-config", config, "--server", "a", "--only", "*/param-name")
    shown = "".join([*capsys.readouterr(), json.dumps(report)])
    assert code == 1
    assert not any(secret in shown for secret in (GITHUBS, SLACKS, KEY))
    assert f"--mcp-config {config} --server a" in shlex.join(report["command"])
    assert "GITHUB_TOKEN (the token)" in report["target"]["facts"]["Made up"]


@pytest.mark.slow
def test_certify_takes_the_file_from_the_projects_settings(tmp_path, capsys, monkeypatch):
    saved({"mcpServers": {"a": {"command": "ghtools", "args": ["mcp", "--allow", "*"]}}}, ".mcp.json")
    saved('[tool.ghconform]\nmcp-config = ".mcp.json"\nserver = "a"\n', "pyproject.toml")
    (tmp_path / "below").mkdir()
    monkeypatch.chdir(tmp_path / "below")
    assert main(["certify", "--only", "replies/get_repo/202"]) == 0
    assert "ghtools mcp" in capsys.readouterr().err
