"""Which files a target's constants are read from, and what is found in them."""

import struct
from pathlib import Path

from conformance.app.fuzz.summary import dictionary_line
from conformance.app.literals import dictionary_of
from conformance.core.settings import Settings
from conformance.suites.literals import dictionary
from conformance.suites.literals.goals import Goal
from tests.built_in import CONTRACT
from tests.feedback.guests import write


def constants(**target):
    return dictionary_of(CONTRACT, Settings(**target)).constants


def words(**target):
    return set(map(dictionary.value_of, constants(**target)))


def test_a_constant_is_read_with_its_test_and_the_name_beside_it():
    source = """const OLD = ["wiki-1"]; const LIMIT = 9000; // "a comment"
    if (p.title.startsWith("WIP") && p.issueNumber % 7 === 3 ||
        p.body.length > LIMIT) f(/^v\\d+$/.test(p.tag));
    """
    write({"g.mjs": source})
    tested = {each.goal: each.names for each in constants(exec="node g.mjs") if each.is_tested}
    expected = {
        Goal("starts", "WIP"): "title",
        Goal("remainder", 3, 7): "issue_number",
        Goal("length", 9001): "body",
        Goal("matches", r"^v\d+$"): "tag",
    }
    assert tested.keys() == expected.keys()
    assert all(name in tested[goal] for goal, name in expected.items())


def test_python_source_and_what_it_imports_nearby():
    write(
        {
            "pkg/__init__.py": "",
            "pkg/main.py": '"""A docstring."""\nimport helper\nfrom . import rules\nA = f"pre-{b}", b"raw"',
            "pkg/rules.py": "import re\nB = re.compile(r'^(?:ghp_|gho_)\\w+')",
            "unused.py": "C = 'never imported'",
            "helper.py": "D = 'beside it'",
        }
    )
    expected = {"pre-", "raw", r"^(?:ghp_|gho_)\w+", "beside it"}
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
    write(
        {
            "bin/my-host": "#!/usr/bin/python\nfrom my_host import main\nsys.exit(main())",
            "my_host.py": "A = 'word'",
        }
    )
    Path("bin/my-host").chmod(0o755)
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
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
    monkeypatch.setattr(dictionary, "MAX_CONSTANTS", 2)
    cut = dictionary.Dictionary(CONTRACT, {Path("a.js"): b"f('a', 'b', 'c', 'd', 'e')"})
    assert dictionary_line(cut) == "2 constants (3 more are left out) from 1 file"
