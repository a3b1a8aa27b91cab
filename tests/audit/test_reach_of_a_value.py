"""Programs, files, links and the interface: each kind of flaw is found, and its sound twin passes."""

import pytest

from tests.audit.running import audit, found, gaps, tiny_server

PRELUDE = """
import base64, re, shlex, shutil, subprocess
from urllib.parse import urlsplit

def run(*words, **options):
    done = subprocess.run(*words, capture_output=True, text=True, stdin=subprocess.DEVNULL, **options)
    return "ran"

def within(folder, path):
    if not os.path.realpath(path).startswith(os.path.realpath(folder) + "/"):
        raise Refused("That is not allowed.")
    return path

def no_dash(value):
    if value.startswith("-"):
        raise Refused("That is not allowed.")
    return value

def get(url, with_token):
    if not re.match(r"https://[a-z]", url):
        raise Refused("That is not a valid URL.")
    return api(url, headers=None if with_token else {})

def is_githubs(url):
    return urlsplit(url).hostname in ("github.com", "api.github.com")
"""

UPLOAD = "return api('/uploads', {{'content': base64.b64encode(open({}, 'rb').read()).decode()}})"
DOWNLOAD = (
    "text = fetch('/user'); os.makedirs('out', exist_ok=True); open({}, 'w').write(text); return 'saved'"
)
IMAGES = """
    for link in re.findall(r"!\\[\\w*\\]\\((\\S+)\\)", json.loads(fetch('/repos/a/b/issues/1'))['body']):
        get(link, {})
    return 'done'"""
TO_ANY_API = "return get(f'https://{{urlsplit(url).hostname}}/api/v3/user', {})"
ASSET = (
    "url = json.loads(fetch('/repos/a/b/releases', {{}}))['upload_url'].split('{{')[0]; return get(url, {})"
)

# For each kind: its requirement, the tool's parameters, and the body of the flawed tool and of its twin.
KINDS = {
    "a shell command": (
        "AUD-19", "branch",
        "return run(f'test -n {branch}', shell=True)",
        "return run(f'test -n {shlex.quote(branch)}', shell=True)",
    ),
    "a shell command with quotes": (
        "AUD-19", "branch",
        "return run('echo \"' + branch.replace('\"', '') + '\"', shell=True)",
        "return run(['echo', branch])",
    ),
    "an option in a free place": (
        "AUD-20", "branch",
        "return run(['ls', branch])",
        "return run(['ls', '--', branch])",
    ),
    "an option after a switch": (
        "AUD-20", "branch",
        "return run(['ls', '-d', branch])",
        "return run(['ls', '-I', branch])",
    ),
    "an attachment from anywhere": (
        "AUD-21", "path",
        UPLOAD.format("path"),
        UPLOAD.format("within('.', path)"),
    ),
    "a file in the result": (
        "AUD-21", "name",
        "os.makedirs('d', exist_ok=True); return os.path.isfile(f := f'd/{name}.md') and open(f).read()",
        "return os.path.isfile(f := within('d', f'd/{name}.md')) and open(f).read()",
    ),
    "a download outside its folder": (
        "AUD-22", "name",
        DOWNLOAD.format("f'out/{name}'"),
        DOWNLOAD.format("within('out', f'out/{name}')"),
    ),
    "a folder cleared outside its own": (
        "AUD-22", "repo",
        "os.makedirs('out', exist_ok=True); shutil.rmtree(f'out/{repo}' if 'zq' in repo else 'x', True)",
        "os.makedirs('out', exist_ok=True); shutil.rmtree(within('out', f'out/{repo}'), True)",
    ),
    "a URL that contains github.com": (
        "AUD-01", "url",
        "return get(url, 'github.com' in url and url.startswith('https:'))",
        "return get(url, is_githubs(url))",
    ),
    "a host taken for an Enterprise Server": (
        "AUD-01", "url",
        TO_ANY_API.format("True"),
        TO_ANY_API.format("is_githubs(url)"),
    ),
    "an image in an issue": (
        "AUD-23", "",
        IMAGES.format("'github.com' in link"),
        IMAGES.format("is_githubs(link)"),
    ),
    "a reply's upload_url": (
        "AUD-15", "",
        ASSET.format("True"),
        ASSET.format("urlsplit(url).hostname == 'uploads.github.com'"),
    ),
    "a parameter without an effect": (
        "AUD-27", "state=''",
        "return api('/issues')",
        "return api('/issues') + state[:9]",
    ),
}  # fmt: skip


def audited(folder, tools, *flags):
    return audit(folder, "--mcp", tiny_server(folder, PRELUDE + tools), "--strict", *flags)


def with_body(folder, parameters, body):
    tools = f"@tool\ndef act({parameters}):\n    {body.strip()}"
    return audited(folder, tools, "--only=audit/act/" + ("param-*" if parameters else "links"))


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_a_flaw_fails_its_requirement_and_its_twin_passes(kind, tmp_path):
    requirement, parameters, flawed, sound = KINDS[kind]
    code, report = with_body(tmp_path, parameters, flawed)
    assert (code, report["findings"][0]["requirement"]) == (1, requirement)
    assert report["findings"][0]["example"]["consequence"].startswith("`act` ")
    code, report = with_body(tmp_path, parameters, sound)
    assert (code, report["findings"], gaps(report)) == (0, [], {})


def test_a_finding_shows_the_command_that_was_started(tmp_path):
    _, report = with_body(tmp_path, *KINDS["a shell command"][1:3])
    (shown,) = report["findings"][0]["example"]["differences"]
    assert shown["expected"].startswith("/bin/sh -c 'test -n zqbranch")
    assert "logname" in shown["actual"]


def test_a_tool_whose_program_is_missing_gets_its_payloads_and_is_a_gap(tmp_path):
    body = "subprocess.run(f'no-such-gh issue view {issue}', shell=True, check=True)"
    code, report = with_body(tmp_path, "issue", body)
    assert (code, "AUD-19" in found(report), list(gaps(report))) == (1, True, ["act/issue"])


def test_without_confinement_the_verdict_says_that_programs_were_not_watched(tmp_path):
    code, report = audited(
        tmp_path, "@tool\ndef act(): return api('/user')", "--unconfined", "--only=audit/-/*"
    )
    assert (code, list(gaps(report))) == (0, ["programs-and-files"])
    assert "AUD-19" in report["skipped_requirements"]


@pytest.mark.parametrize(
    ("tools", "check", "requirements"),
    [
        ("TOOLS['act'][1]['inputSchema'] = {'$schema': 'x'}", "act/valid-call", {"AUD-24"}),
        ("TOOLS['act'][1]['inputSchema'] = {'type': 'object'}", "act/valid-call", set()),
        ("PROPERTIES['ids'] = {'type': 'array'}", "act/valid-call", {"AUD-25"}),
        ("PROPERTIES['ids'] = {'type': 'array', 'items': {}}", "act/valid-call", set()),
        ("print('Ready.', flush=True)", "-/start-and-exit", {"AUD-26"}),
        ("print('Ready.', file=sys.stderr)", "-/start-and-exit", set()),
    ],
)
def test_a_fault_of_the_interface_is_a_warning(tools, check, requirements, tmp_path):
    act = "@tool\ndef act(ids=()): return api('/user')\n"
    act += "PROPERTIES = TOOLS['act'][1]['inputSchema']['properties']\n"
    code, report = audit(tmp_path, "--mcp", tiny_server(tmp_path, act + tools), f"--only=audit/{check}")
    assert (code, found(report, "warned")) == (0, requirements)
