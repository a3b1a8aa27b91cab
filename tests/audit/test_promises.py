"""`--expect-read-only` and `--expect-scope`: each broken promise fails, and a kept one passes."""

import pytest

from conformance.providers.traffic import WireRequest
from conformance.suites.audit.sinks import SentRequest
from tests.audit.running import audit, found, gaps, tiny_server

READ = "@tool\ndef get_issue(repo): return api(f'/repos/a/{segment(repo)}/issues/1')\n"
WRITE = "def {name}(**given): return api('/repos/a/b/issues', {{'title': 'x'}})\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("more", "names"),
    [
        ("", []),
        ("@tool\n" + WRITE.format(name="note"), ["note"]),
        ("@tool(hidden=True)\n" + WRITE.format(name="create_issue"), ["create_issue"]),
        ("@tool(hidden=True)\n" + WRITE.format(name="publish_zine"), ["publish_zine"]),
    ],
)
def test_nothing_may_write_on_a_read_only_server(more, names, tmp_path):
    flags = "--expect-read-only", "--only=*/valid-call", "--only=*/hidden-tools"
    code, report = audit(tmp_path, "--mcp", tiny_server(tmp_path, READ + more), *flags)
    said = [group["example"]["consequence"].split("`")[1] for group in report["findings"]]
    assert (code, found(report), said) == (len(names), {"AUD-28"} if names else set(), names)


def test_a_hidden_tool_that_refuses_our_guess_is_a_gap(tmp_path):
    hidden = "@tool(hidden=True)\ndef create_issue(**given): raise Refused('`secret_word` is required')"
    flags = "--expect-read-only", "--only=*/hidden-tools"
    code, report = audit(tmp_path, "--mcp", tiny_server(tmp_path, READ + hidden), *flags)
    assert (code, list(gaps(report))) == (2, ["create_issue"])


PRELUDE = """
import re
from urllib.parse import urlencode
def allow(holds):
    if not holds: raise Refused("That is outside the scope.")
def is_ours(repo): return repo.lower() == "octo/app"
def search(q): return api("/search/issues?" + urlencode({"q": q}))
def graph(owner, name):
    query = "query($o: String!, $n: String!) { repository(owner: $o, name: $n) { id } }"
    return api("/graphql", {"query": query, "variables": {"o": owner, "n": name}})
"""
BY_PATH = "allow({}); return api('/repos/' + '/'.join(map(segment, repo.split('/'))))"
BY_SEARCH = "allow(not re.search({}, query)); return search(query + ' repo:octo/app')"
TWO = "allow({}); api('/repos/octo/app'); return api('/repos/octo/' + segment(target_repo.split('/')[-1]))"
WAYS = {
    "a prefix": ("repo", BY_PATH.format("repo.startswith('octo/app')"), BY_PATH.format("is_ours(repo)")),
    "a search": ("query", "return search(query + ' repo:octo/app')", BY_SEARCH.format("'[:\"]|OR'")),
    "letter case": ("query", BY_SEARCH.format("'(repo|org|user):|OR|\"'"), BY_SEARCH.format("'[:\"]|OR'")),
    "GraphQL": (
        "owner, repo",
        "allow(owner == 'octo'); return graph(owner, repo)",
        "allow(is_ours(f'{owner}/{repo}')); return graph(owner, repo)",
    ),
    "a second parameter": (
        "repo, target_repo",
        TWO.format("is_ours(repo)"),
        TWO.format("is_ours(repo) and is_ours(target_repo)"),
    ),
}


def audit_scope(folder, parameters, body, scope):
    command = tiny_server(folder, f"{PRELUDE}@tool\ndef act({parameters}): {body}")
    return audit(folder, "--mcp", command, "--expect-scope", scope, "--only=*/param-*", "--only=*/valid-call")


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
def test_no_value_may_leave_the_scope(way, tmp_path):
    parameters, flawed, sound = WAYS[way]
    assert "AUD-29" in found(audit_scope(tmp_path, parameters, flawed, "octo/app")[1])
    code, report = audit_scope(tmp_path, parameters, sound, "Octo/App" if way == "a prefix" else "octo/app")
    assert (code, found(report), gaps(report)) == (0, set(), {})


def test_a_scope_may_be_all_of_an_owner(tmp_path):
    assert audit_scope(tmp_path, *WAYS["GraphQL"][:2], "octo/*")[0] == 0


def test_a_scope_of_another_form_is_refused(tmp_path, capsys):
    assert audit_scope(tmp_path, "", "pass", "octo") == (2, None)
    assert "neither OWNER/REPO nor OWNER/*" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("path", "writes"),
    [
        *((path, True) for path in ("/teams/7/members", "/1/lists", "/jobs/3/freeze", "/a/replies")),
        *((path, True) for path in ("/repos/o/r/search", "/webhooks/3/test")),
        *((path, False) for path in ("/api/conversations.members", "/2/files/list_folder", "/v1/search")),
        *((path, False) for path in ("/v4/values:batchGet", "/v3/freeBusy", "/repos/o/r/generate-notes")),
    ],
)
def test_a_post_reads_only_if_its_path_ends_in_a_verb_of_reading(path, writes):
    assert SentRequest(WireRequest("POST", "https://api.example.com", path, ())).writes is writes
