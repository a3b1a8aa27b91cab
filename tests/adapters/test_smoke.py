import shlex
import sys

import pytest

from conformance.cli import main
from tests.adapters.support import ROOT, unruly_command

ANSWERS_ANYTHING = r"""
import json, sys
for line in sys.stdin:
    kind = json.loads(line)["type"]
    print(json.dumps({
        "hello": {"type": "hello", "protocol": 1},
        "describe": {"type": "describe", "schema": "soon", "description": "\x1b[2J\x9b"},
        "execute": {"type": "failure", "kind": "input", "code": "unsupported_github_capability"},
    }[kind]), flush=True)
"""


def smoke(capsys, *flags):
    code = main(["smoke", "--no-config", *flags])
    return code, capsys.readouterr().out


def test_it_shows_the_messages_of_both_sides(capsys):
    code, shown = smoke(capsys, "--exec", shlex.join([sys.executable, "-m", "reference_impl", "serve"]))
    assert code == 0
    assert '  > {"type":"hello","protocol":1}\n  < {"type":"hello","protocol":1,' in shown
    assert '"url":"https://api.github.com/repos/octo-org/Hello_World.js"' in shown
    assert "answered: failure (input) after 0 requests" in shown
    assert "note:" not in shown


@pytest.mark.parametrize("flags", [[], ["--python", "reference_impl.guest:guest"]])
def test_it_takes_other_targets(capsys, flags):
    code, shown = smoke(capsys, *flags)
    assert code == 0
    assert "answered: success after 1 request" in shown


def test_wrong_answers_in_good_messages_are_notes_and_stay_text(capsys):
    code, shown = smoke(capsys, "--exec", shlex.join([sys.executable, "-c", ANSWERS_ANYTHING]))
    assert code == 0
    assert "note: the schema is not a JSON text" in shown
    assert "note: does not implement the tool (VAL-02)" in shown
    assert "depart from the contract" in shown
    assert not {"\x1b", "\x9b"} & set(shown)


@pytest.mark.parametrize(
    ("flaws", "told"),
    [
        (["banner"], ["FAILED: no handshake", "guest 1.0 ready", "log to standard error"]),
        ([], ["answered: a schema", "FAILED: exits", "log: KeyError"]),
    ],
)
def test_a_fault_shows_its_cause_a_hint_and_the_log(capsys, flaws, told):
    code, shown = smoke(capsys, "--exec", unruly_command(*flaws))
    assert code == 1
    assert [words for words in told if words not in shown] == []


def test_a_missing_command_cannot_run(capsys):
    assert smoke(capsys, "--exec", "no-such-program")[0] == 2


def test_the_python_guides_example_has_the_right_shape(capsys, tmp_path, monkeypatch):
    guide = (ROOT / "docs/python-guests.md").read_text("utf-8")
    (tmp_path / "my_guest.py").write_text(guide.partition("```python\n")[2].partition("```")[0])
    monkeypatch.chdir(tmp_path)
    code, shown = smoke(capsys, "--python", "my_guest")
    assert code == 0
    assert shown.count("note:") == 1
    assert "note: accepts an input that it must reject" in shown


def test_a_package_without_its_component_is_incomplete(capsys, tmp_path):
    (tmp_path / "manifest.toml").write_text("")
    code, shown = smoke(capsys, "--package", str(tmp_path))
    assert (code, "INCOMPLETE" in shown) == (2, True)
