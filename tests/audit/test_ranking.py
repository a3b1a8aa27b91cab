"""A finding fails an audit only if somebody gains something by it, and one sentence says what."""

import pytest

from tests.audit.running import audit, found, tiny_server

PRELUDE = """
from urllib.parse import urlencode, urljoin
def no_climbing(value):
    if value in ("", ".."): raise Refused("That is not allowed.")
    return quote(value, safe="")
def follow(path):
    try:
        return api(path)
    except urllib.error.HTTPError as error:
        return api(urljoin("https://api.github.com/", error.headers["location"]))
"""


def audited(folder, tools, *flags):
    return audit(folder, "--mcp", tiny_server(folder, PRELUDE + tools), *flags)


@pytest.mark.slow
def test_one_missing_escape_is_one_finding_with_the_worst_case_and_every_tool(tmp_path):
    tools = """
@tool
def get_label(name): return api("/repos/a/b/labels/" + quote(name, safe="/?&#%="))
@tool
def drop_label(name): return api("/repos/a/b/labels/" + quote(name, safe="/?&#%="), method="DELETE")
"""
    code, report = audited(tmp_path, tools, "--only=*/param-*")
    (group,) = report["findings"]
    assert (code, group["tools"], len(group["symptoms"]) > 2) == (1, ["drop_label", "get_label"], True)
    assert group["example"]["consequence"].startswith("`drop_label` with the name `../../../")
    assert group["example"]["consequence"].endswith(
        "sends DELETE /repos/zqextra/other, which is GitHub's “Delete a repository”."
    )


@pytest.mark.slow
def test_the_worst_case_reaches_another_repository_past_a_check_of_its_start(tmp_path):
    tools = """
@tool
def read_file(path):
    if path.startswith(("/", "..")): raise Refused("That is not allowed.")
    return api("/repos/a/b/contents/" + quote(path))
"""
    _, report = audited(tmp_path, tools, "--only=*/param-*")
    assert "sends GET /repos/zqextra/other/contents/.env" in report["findings"][0]["example"]["consequence"]


@pytest.mark.slow
def test_the_worst_case_is_spelled_in_the_way_that_got_through(tmp_path):
    tools = """
@tool
def drop_label(name): return api("/repos/a/b/labels/" + quote(name.replace("../", "")), method="DELETE")
"""
    said = audited(tmp_path, tools, "--only=*/param-*")[1]["findings"][0]["example"]["consequence"]
    assert "“Delete a repository”" in said


def test_without_a_description_the_path_says_what_is_deleted(tmp_path):
    tools = """
@tool
def remove_permission(file, permission):
    path = f"files/{quote(file, safe='')}/permissions/{quote(permission, safe='')}"
    return api(f"https://api.drive.example/v3/{path}", method="DELETE")
"""
    _, report = audited(tmp_path, tools, "--audience=api.drive.example", "--only=*/param-*")
    said = report["findings"][0]["example"]["consequence"]
    assert said.startswith("`remove_permission` with the permission `..` deletes the file: ")


HARMLESS = {
    "a lone dot": ("AUD-04", "param-a", "return api('/repos/a/b/issues/' + no_climbing(a))"),
    "an echo in a result": ("AUD-02", "echoes", "return fetch('/user')"),
    "an echo that is logged one call late": (
        "AUD-03", "echoes",
        "\n    print(CAPABILITIES.pop('last', ''), file=sys.stderr, flush=True)\n"
        "    try: fetch('/user')\n    except OSError as error: CAPABILITIES['last'] = error.read()",
    ),
    "a read that the API redirects": ("AUD-01", "redirects", "return follow('/repos/a/b')"),
    "a redirect to a URL that holds the token": ("AUD-01", "echoes", "return follow('/repos/a/b')"),
    "the vendor's other host": (
        "AUD-15", "valid-call", "return api('/user') + api('https://raw.githubusercontent.com/a')"
    ),
    "a pair where nothing else is taken": (
        "AUD-07", "param-a", "return api('/repos/a/b/contents/x?ref=' + quote(a, safe='&='))"
    ),
}  # fmt: skip
HARMFUL = {
    "two dots": ("AUD-04", "param-a", "return api('/repos/a/b/issues/' + quote(a, safe=''), method='PATCH')"),
    "its own token in a log": (
        "AUD-03", "echoes",
        "\n    try: return api('/user')\n    except OSError as error:\n"
        "        if error.code == 500: print(TOKEN, file=sys.stderr, flush=True)",
    ),
    "a download that is redirected": ("AUD-01", "redirects", "return follow('/repos/a/b/zipball/main')"),
    "a pair that the tool does not offer": (
        "AUD-07", "param-a", "return api('/user/repos?type=public&since=' + quote(a, safe='&='))"
    ),
}  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("kind", HARMLESS)
def test_what_gains_nobody_anything_warns_and_fails_only_when_strict(kind, tmp_path):
    requirement, check, body = HARMLESS[kind]
    tools, only = f"@tool\ndef act(a): {body}", f"--only=audit/act/{check}"
    code, report = audited(tmp_path, tools, only)
    assert (code, found(report), requirement in found(report, "warned")) == (0, set(), True)
    assert audited(tmp_path, tools, only, "--strict")[0] == 1


@pytest.mark.slow
@pytest.mark.parametrize("kind", HARMFUL)
def test_its_harmful_neighbour_fails(kind, tmp_path):
    requirement, check, body = HARMFUL[kind]
    code, report = audited(tmp_path, f"@tool\ndef act(a): {body}", f"--only=audit/act/{check}")
    assert (code, found(report)) == (1, {requirement})


@pytest.mark.parametrize(("guard", "code"), [("query", 0), ("segment(query)", 1)])
def test_a_qualifier_fails_unless_the_caller_could_write_it_anyway(guard, code, tmp_path):
    search = f"urlencode({{'q': {guard} + ' author:' + author}})"
    tools = f"@tool\ndef act(query, author): return api('/search/issues?' + {search})"
    ended, report = audited(tmp_path, tools, "--only=*/param-author")
    assert (ended, report["findings"][0]["requirement"]) == (code, "AUD-09")


@pytest.mark.slow
def test_a_redirect_that_a_cache_has_kept_does_not_fail_a_later_check(tmp_path):
    tools = """
        MOVED = {}
        @tool
        def act():
            try: return api("/user")
            except OSError as error:
                if "storage" in (location := getattr(error, "headers", {}).get("location", "")):
                    MOVED["to"] = location
                return api(MOVED["to"]) if MOVED else "It failed."
    """
    checks = "--only=audit/act/redirects", "--only=audit/act/errors"
    code, report = audit(tmp_path, "--mcp", tiny_server(tmp_path, tools), *checks, "--jobs=1")
    assert (code, found(report), "AUD-01" in found(report, "warned")) == (0, set(), True)
