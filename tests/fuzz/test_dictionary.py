"""`ghconform fuzz` reads its target, and shares its inputs by rule."""

import re
import struct
from pathlib import Path

import pytest

from conformance.app.fuzz.summary import dictionary_line
from conformance.app.literals import literals_of
from conformance.core.settings import Settings
from conformance.suites.literals import dictionary
from tests.built_in import CONTRACT

GUEST = """
import json
from reference_impl.guest import guest as reference

schema, description = reference.schema, reference.description


def execute(params_text, context, http):
    replies = []
    outcome = reference.execute(params_text, context, lambda sent: replies.append(http(sent)) or replies[-1])
    try:
        params, headers, body = json.loads(params_text), replies[0]["headers"], json.loads(replies[0]["body"])
        is_tempted = {}
    except Exception:
        return outcome
    return {{"type": "success", "output": "null"}} if is_tempted else outcome
"""


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def words(**target):
    return set(dictionary.Dictionary(CONTRACT, literals_of(Settings(**target))).words)


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("condition", "shown"),
    [
        ('params["title"] == "do not merge"', 'params.title is "do not merge"'),
        ('params["body"].startswith("/deploy")', 'params.body is "/deploy'),
        ('body["state"] == "quarantined"', 'body.state is "quarantined"'),
        ('body["user"]["login"].endswith("[helper]")', "body.user.login is "),
        ('body["shadow_banned"] is True', "body.shadow_banned is true"),
        ('body["tier"] == "legacy-plan"', 'body.tier is "legacy-plan"'),
        (
            'replies[0]["status"] >= 400 and "try a mirror" in body["message"]',
            'body.message is "try a mirror',
        ),
        ('"x-retired-on" in headers', "headers.x-retired-on is "),
        ('headers["x-cache"] == "STALE"', 'headers.x-cache is "STALE"'),
    ],
)
def test_a_magic_string_is_found_with_the_dictionary_alone(ghconform, condition, shown):
    write({"magic.py": GUEST.format(condition)})
    line = "fuzz --python magic --tools create_issue --seed 1 --fail-fast"
    code, out = ghconform(f"{line} --examples 10000")
    assert (code, shown in (sentence := re.search("It shows when .*", out)[0])) == (1, True), out
    assert sentence.count(", and ") <= 1
    assert ghconform(re.search("replay +ghconform (.*)", out)[1])[0] == 1
    assert ghconform(f"{line} --examples 600 --no-dictionary")[0] == 0


def test_a_certification_does_not_read_its_target(ghconform):
    write({"magic.py": GUEST.format('params["title"] == "do not merge"')})
    assert ghconform("certify --python magic --only 'properties/create_issue/*' --jobs 1")[0] == 0
    assert ghconform("certify --python magic --only 'literals/*'")[0] == 2


@pytest.mark.slow
def test_each_rule_gets_a_like_share_however_many_fields_it_has(ghconform):
    only = " ".join(f"--only 'properties/*/{field}'" for field in ("owner", "repo", "from_ref", "inputs"))
    _, out = ghconform(f"fuzz --examples 1500 --seed 1 {only}")
    counts = dict(re.findall(r"^(segment|source_ref|inputs) +(\d+)", out, re.MULTILINE))
    assert len(counts) == 3
    assert max(map(int, counts.values())) < 2 * min(map(int, counts.values()))


def test_a_forks_tool_gets_the_words_too_and_its_replay_works(ghconform):
    contract = "version: 1\ntools: {list_tags: {access: read, paths: [/tags], groups: [paging]}}"
    write({"a fork.yaml": contract})
    code, out = ghconform("fuzz --contract 'a fork.yaml' --only 'literals/list_tags/*' --examples 30")
    assert (code, "literal_replies" in out) == (1, True)
    assert ghconform(re.search("replay +ghconform (.*)", out)[1])[0] == 1


def test_python_source_and_what_it_imports_nearby():
    write(
        {
            "pkg/__init__.py": "",
            "pkg/main.py": '"A docstring."\nimport helper\nfrom . import rules\nA = f"pre-{1}", b"raw"',
            "pkg/rules.py": "import re\nB = re.compile(r'^(?:ghp_|gho_)\\w+')",
            "pkg/unused.py": "C = 'never imported'",
            "helper.py": "D = 'beside it'",
        }
    )
    expected = {"pre-", "raw", "ghp_", "gho_", r"^(?:ghp_|gho_)\w+", "beside it"}
    assert words(python="pkg.main:guest") == words(exec="python -m pkg.main") == expected


def test_a_commands_files_and_their_imports_but_no_settings():
    write(
        {
            "g/guest.mjs": "import {a} from './lib/tools.mjs';\nread('./token.json'); // it's here\n",
            "g/lib/tools.mjs": "require('../more'); f(reply.is_spam || /\\[bot\\]$/.test(`tab\\t${x}end`))",
            "g/more.js": 'const a = "caf\\u00e9"; require("./guest.mjs")',
            "g/token.json": '{"token": "a secret"}',
            ".env": 'TOKEN="a secret"',
        }
    )
    found = words(exec="node --env-file .env g/guest.mjs")
    assert found >= {"is_spam", "tab\t", "end", "café"}
    assert "a secret" not in found


def test_a_console_script_leads_to_its_package(monkeypatch):
    write({"bin/my-host": "#!/usr/bin/python\nfrom my_host.cli import main", "my_host/cli.py": "A = 'word'"})
    Path("bin/my-host").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path("bin").resolve()))
    assert words(mcp="my-host serve") == {"word"}


def test_a_compiled_program_and_the_source_that_its_digest_covers():
    write({"guest": b"\x7fELF\0\0in the binary\0", "src/main.go": 'x := "in the source"'})
    assert words(exec="./guest", digest_of=("src",)) >= {"in the binary", "in the source"}


def leb(number):
    return bytes([number]) if number < 64 else bytes([number & 0x7F | 0x80]) + leb(number >> 7)


def section(kind, content):
    return bytes([kind]) + leb(len(content)) + content


def component():
    data = b"firstwordsecondwordthird" + struct.pack("<II", 1024 + 9, 10)
    code = b"\x41" + leb(1024) + b"\x41\x09" + b"\x42" + leb(int.from_bytes(b"inlined!", "little"))
    module = b"\0asm\1\0\0\0" + section(10, code)
    module += section(11, b"\1\0\x41" + leb(1024) + b"\x0b" + leb(len(data)) + data)
    return b"\0asm\x0d\0\1\0" + section(1, module)


def test_a_components_data_is_cut_where_its_pointers_say():
    write({"p/manifest.toml": '[runtime]\nmodule = "c.wasm"', "p/c.wasm": component()})
    assert words(wasm="p/c.wasm") >= {"firstword", "secondword", "inlined!"}
    assert words(package="p") == words(wasm="p/c.wasm")


def test_a_broken_component_has_fewer_words_and_raises_nothing():
    whole = component()
    for size in range(len(whole)):
        write({"c.wasm": whole[:size]})
        assert "secondword" not in words(wasm="c.wasm") or size > whole.index(b"secondword")


def test_a_cut_dictionary_says_how_much_was_cut(monkeypatch):
    monkeypatch.setattr(dictionary, "MAX_WORDS", 2)
    cut = dictionary.Dictionary(CONTRACT, [(Path("a"), ["a", "b", "c", "d", "e", "a"])])
    assert dictionary_line(cut) == "2 literals (3 more are left out) from 1 file"
