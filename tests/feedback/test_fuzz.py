"""`ghconform fuzz` searches for its whole budget, and keeps its corpus between runs."""

import json
import re
from pathlib import Path

import pytest

from tests.feedback.guests import write, write_python

DEEP = 'p["owner"] == "acme" and p["repo"].startswith("old-") and "freeze" in p["title"]'
DEEP += ' and p["milestone"] == 77'
SEARCH = "--only literals/create_issue/search"


@pytest.mark.slow
def test_a_second_run_goes_on_where_the_first_stopped(ghconform):
    line = f"fuzz {write_python('deep', DEEP)} {SEARCH} --corpus kept --seed 1 --examples"
    assert ghconform(f"{line} 12 --corpus other")[0] == 0
    code, out = ghconform(f"{line} 100 --fail-fast")
    assert (code, "Corpus: started from 0 calls" in out) == (1, True), out
    assert json.loads(Path("kept/create_issue.json").read_text())["version"] == 1
    assert ghconform(re.search("replay +ghconform (.*)", out)[1])[0] == 1
    assert ghconform(f"{line} 12")[0] == 1


def test_the_corpus_is_in_the_cache_unless_a_seed_must_repeat_the_run(ghconform):
    line = f"fuzz {SEARCH} --examples 30"
    assert "Corpus" not in ghconform(f"{line} --seed 1")[1] + ghconform(f"{line} --no-corpus")[1]
    assert "started from 0 calls" in ghconform(line)[1]
    assert re.search(r"started from [1-9]\d* calls", ghconform(line)[1])
    assert [path.name for path in Path("cache/corpus").glob("*/*")] == ["create_issue.json"]


@pytest.mark.parametrize(
    "content",
    ["{", '{"version": 2, "calls": []}', '{"version": 1, "calls": [{"params": {}, "replies": [{}]}]}'],
)
def test_a_broken_corpus_is_refused_and_left_as_it_is(ghconform, content):
    write({"kept/create_issue.json": content})
    code, out = ghconform(f"fuzz {SEARCH} --corpus kept --examples 5")
    assert (code, "create_issue.json" in out, "--no-corpus" in out) == (2, True, True)
    assert Path("kept/create_issue.json").read_text() == content


def test_no_dictionary_leaves_the_search_out(ghconform):
    target = write_python("magic", 'p["title"] == "do not merge"')
    assert ghconform(f"fuzz {target} --tools create_issue --seed 1 --examples 300 --no-dictionary")[0] == 0


@pytest.mark.slow
def test_each_rule_gets_a_like_share_however_many_fields_it_has(ghconform):
    only = " ".join(f"--only 'properties/*/{field}'" for field in ("owner", "repo", "from_ref", "inputs"))
    _, out = ghconform(f"fuzz --examples 1500 --seed 1 {only}")
    counts = dict(re.findall(r"^(segment|source_ref|inputs) +(\d+)", out, re.MULTILINE))
    assert len(counts) == 3
    assert max(map(int, counts.values())) < 2 * min(map(int, counts.values()))


def test_a_forks_tool_is_searched_too_and_its_replay_works(ghconform):
    contract = "version: 1\ntools: {list_tags: {access: read, paths: [/tags], groups: [paging]}}"
    write({"a fork.yaml": contract})
    code, out = ghconform("fuzz --contract 'a fork.yaml' --only 'literals/list_tags/*' --examples 30")
    assert (code, "literals/list_tags/search" in out) == (1, True)
    assert ghconform(re.search("replay +ghconform (.*)", out)[1])[0] == 1
