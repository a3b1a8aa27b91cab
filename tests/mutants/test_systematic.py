"""The measure itself can tell a fault from none, and a kill from a miss."""

import re

from tests.built_in import TOOLS
from tests.mutants.kinds.flaw import places
from tests.mutants.systematic import Hunter, flaws_of, is_a_fault, main

TOOL = TOOLS["get_repo"]


def refusal_of(owner):
    return places(TOOL)[0].refuses("rule too many", "refuses one name", lambda value: value == owner, owner)


def test_a_flaw_that_breaks_no_must_is_not_counted():
    assert not is_a_fault(refusal_of("x" * 101))


def test_a_flaw_is_not_killed_by_its_own_witness():
    hidden, plain = refusal_of("a-name-that-no-case-has"), refusal_of(TOOL.smallest["owner"])
    assert is_a_fault(hidden)
    assert Hunter(TOOL).killer(hidden) is None
    assert Hunter(TOOL).killer(plain).tool == TOOL.name


def test_flaws_are_generated_for_every_tool():
    assert all(any(map(is_a_fault, flaws_of(tool))) for tool in TOOLS.values())


def test_the_command_counts_by_kind(capsys):
    assert main(["--tools", TOOL.name, "--kinds", "header,context", "--fixed"]) == 0
    rows = re.findall(r"(\w+) +(\d+) of +\2 +100.00%", capsys.readouterr().out)
    assert [kind for kind, _ in rows] == ["context", "header", "all"]
