import json
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from conformance.app.build import REFERENCE
from conformance.core.cases import ExpectedSuccess
from conformance.core.documents import read_document
from conformance.core.errors import CannotRun
from conformance.core.jsonvalue import NOT_JSON, parse
from conformance.suites.cases.files import save_cases
from conformance.targets.python import PythonTarget
from tests.built_in import fixed_checks, load_cases, read_cases

CASE = "{id: a, tool: get_repo, params: {owner: no, repo: 010}}"
YAML = f"# é\nversion: 1\ncases:\n  - {CASE}\n"


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def reference():
    return PythonTarget(REFERENCE, True, 10).open()


def essence(case):
    outcome = case.outcome
    if isinstance(outcome, ExpectedSuccess):
        outcome = outcome.output if parse(outcome.output) is NOT_JSON else parse(outcome.output)
    twin = case.twin and case.twin.params
    return (
        case.tool,
        case.context,
        case.params,
        case.exchanges,
        outcome,
        case.latitude,
        case.over_in_bytes,
        twin,
    )


def test_saved_cases_load_unchanged(tmp_path):
    cases = [case for check in list(fixed_checks())[::23] for case in list(check.cases())[:2]]
    save_cases(tmp_path / "all.json", [replace(case, id=str(number)) for number, case in enumerate(cases)])
    for saved, loaded in zip(cases, read_cases(tmp_path / "all.json"), strict=True):
        assert essence(loaded) == essence(saved), saved.id


DOCUMENT = {
    "version": 1,
    "cases": [{"id": "a", "tool": "get_repo", "params": {"owner": "no", "repo": "010"}}],
}
TOML = 'version = 1\n[[cases]]\nid = "a"\ntool = "github.get_repo"\nparams = {owner = "no", repo = "010"}\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yaml", YAML),
        ("a.YML", "\ufeff" + YAML.replace("\n", "\r\n")),
        ("a.yaml", YAML.encode("utf-16")),
        ("a.json", json.dumps(DOCUMENT).encode("utf-8-sig")),
        ("a.json", json.dumps(DOCUMENT).encode("utf-16")),
        ("a.toml", "\ufeff" + TOML.replace("\n", "\r\n")),
    ],
)
def test_a_file_as_people_save_it(tmp_path, name, content):
    write(tmp_path / "sub" / name, content)
    write(tmp_path / "sub" / "._a.yaml", b"\x00\x05")
    write(tmp_path / "README.md", "Our cases")
    (case,) = load_cases(tmp_path)
    assert (case.id, case.exchanges[0].request.path) == ("custom/sub/a/a", "/repos/no/010")


@pytest.mark.parametrize(
    ("cases", "words"),
    [
        ("{id: a, tool: get_rep}", ["case 'a'", "did you mean get_repo?", "$.cases[0]"]),
        ("{id: a, tool: get_repo, parms: {}}", ["parms", "$.cases[0]"]),
        ("{id: a}", ["give `tool`"]),
        (f"{CASE}, {CASE}", ["same id", "$.cases[1]"]),
        ("{id: a, id: b}", ["line 2", "appears twice"]),
        ("{id: a, tool: get_repo", ["line 2"]),
        ("{id: a, tool: get_repo, expect: {output: {}}}", ["rejects these params (invalid_parameters)"]),
        ("{id: a, tool: list_repos, exchanges: []}", ["no reply is given for GET /user/repos"]),
        ("{id: a, tool: list_repos, exchanges: [{}, {}]}", ["exchange 2"]),
        ("{id: a, tool: list_repos, exchanges: [{reply: {json: 1, text: a}}]}",
         ["only one of", "exchanges[0].reply"]),
        ("{id: a, tool: list_repos, exchanges: [{reply: {fixture: get_repo, provenance: recorded}}]}",
         ["is authored"]),
        ("{id: a, tool: list_repos, exchanges: [{reply: {fixture: ../x}}]}", ["no fixture"]),
        ("{id: a, tool: list_repos, requirement: X-1}", ["no requirement"]),
        ("{id: a, tool: list_repos, twin: {}}", ["only a tool's rejected input"]),
        ("{id: a, tool: get_repo, twin: {}}", ["twin is rejected too"]),
        ("{id: a, tool: list_repos, expect: {kind: input}}", ["give `output`"]),
    ],
)  # fmt: skip
def test_a_mistake_names_the_file_and_the_place(tmp_path, cases, words):
    file = write(tmp_path / "mine.yaml", f"version: 1\ncases: [{cases}]\n")
    with pytest.raises(CannotRun) as refusal:
        load_cases(tmp_path)
    assert [word for word in (str(file), *words) if word not in str(refusal.value)] == []


@pytest.mark.parametrize(
    ("text", "words"), [("version: 2\ncases: []", "version is 2"), ("", "`version` is missing")]
)
def test_the_version_is_checked(tmp_path, text, words):
    with pytest.raises(CannotRun, match=words):
        load_cases(write(tmp_path / "a.yaml", text))


def test_a_folder_without_cases_is_refused(tmp_path):
    with pytest.raises(CannotRun, match="no cases here"):
        load_cases(tmp_path)


def test_a_tab_is_named_only_where_the_faulty_line_has_one(tmp_path):
    with pytest.raises(CannotRun, match=r"line 3, column 1\nThat line has a tab"):
        load_cases(write(tmp_path / "a.yaml", "version: 1\ncases:\n\t- id: a\n"))
    with pytest.raises(CannotRun, match=r"line 2, column 1$"):
        load_cases(write(tmp_path / "a.yaml", "version: 1\n`\n\t- id: a\n"))


def test_a_mistyped_folder_is_called_missing(tmp_path):
    with pytest.raises(CannotRun, match="my-csaes: no such file or folder"):
        load_cases(tmp_path / "my-csaes")


def test_what_a_case_states_wins_over_the_model(tmp_path):
    cases = (
        "{id: a, tool: list_repos, exchanges: [{request: {method: GET, path: /repos}}], expect: {output: 1}}"
    )
    (case,) = load_cases(write(tmp_path / "a.yaml", f"version: 1\ncases: [{cases}]"))
    assert [finding.requirement for finding in reference().judge(case)] == ["REQ-03", "REQ-04", "REP-01"]


def test_the_example_in_the_docs_passes(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "cases.md").read_text()
    cases = load_cases(write(tmp_path / "a.yaml", re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1]))
    assert reference().judge_all(cases) == []


PULL = "tool: create_pull_request, params: {owner: o, repo: r, title: t, head: h, base: b, %s}"
REVIEW = "tool: create_pr_review, params: {owner: o, repo: r, pr_number: 1, body: b, %s}"


def load_one(tmp_path, case):
    (loaded,) = load_cases(write(tmp_path / "a.yaml", f"version: 1\ncases: [{{id: a, {case}}}]"))
    return loaded


@pytest.mark.parametrize(
    ("typed", "value"), [("True", True), ("FALSE", False), ("~", None), ("Null", None), ("NULL", None)]
)
def test_yamls_other_spellings_mean_what_they_say(tmp_path, typed, value):
    case = load_one(tmp_path, PULL % f"draft: {typed}")
    assert (parse(case.params)["draft"], case.rejects) == (value, False)


@pytest.mark.parametrize("form", ["%s", "steps: [{%s}]", "%s, exchanges: [{reply: {json: {}}}]"])
@pytest.mark.parametrize(
    ("call", "words"),
    [
        (PULL % "draft: yes", '`draft` is "yes", but takes true or false'),
        (PULL % "drfat: true", "no param `drfat`. Did you mean draft"),
        (PULL % "body: 1.10", "`body` is 1.1, but takes text"),
        (PULL % "body: {$form: a.b}", r"\$form"),
        ("tool: get_issue, params: {owner: o, repo: r, issue_number: 1e3}", "plain digits"),
        ("tool: get_issue, params: {owner: o, repo: r, issue_number: 0x10}", "plain digits"),
        ("tool: get_repo, params: {owner: o, repo: ~}", "`repo` needs a value"),
        (REVIEW % "event: approve", "takes one of APPROVE"),
        (REVIEW % "event: {$form: a.b}", r"\$form"),
        (REVIEW % "event: COMMENT, comments: [{path: p, body: b, line: 1, sied: LEFT}]", "`comments.sied`"),
    ],
)
def test_a_typing_mistake_never_makes_a_test_of_rejection(tmp_path, form, call, words):
    with pytest.raises(CannotRun, match=f"a.yaml: case 'a': .*{words}"):
        load_one(tmp_path, form % call)


def test_a_forbidden_value_needs_a_statement_only_in_a_workflow(tmp_path):
    call = "tool: get_file_content, params: {owner: o, repo: r, path: ../x}"
    assert load_one(tmp_path, call).rejects
    assert load_one(tmp_path, f"steps: [{{{call}, exchanges: []}}]").rejects
    with pytest.raises(CannotRun, match=r"step 1: the contract rejects .* add `expect"):
        load_one(tmp_path, f"steps: [{{{call}}}]")


def test_a_stated_rejection_of_a_misspelt_param_loads(tmp_path):
    assert load_one(tmp_path, PULL % "drfat: true" + ", expect: {code: invalid_parameters}").rejects


@pytest.mark.parametrize(
    "typed", ["2026-03-10", "2026-03-10T01:02:03Z", "2026-03-10T01:02:03+02:00", "01:02:03"]
)
def test_an_unquoted_date_in_toml_is_its_text(tmp_path, typed):
    assert read_document(write(tmp_path / "a.toml", f"since = [{typed}]"), dict) == {"since": [typed]}
