"""`ghconform contract --check`, and the same check within `certify`."""

import json
import re
from pathlib import Path

import pytest

from conformance.authoring.comparison import Descriptions, changed_tools
from conformance.cli import main
from conformance.contract import built_in, load

ROOT = Path(__file__).parents[2]
R = "/repos/{owner}/{repo}"
READ = "access: read, groups: [repo]"
WRITE = "access: write, groups: [repo]"
LABEL = f"{WRITE}, method: POST, paths: ['{R}/labels']"
NAME = "name: {required: true}"
BRANCH = "branch: {required: true, rule: ref}"
PAGES = f"{WRITE}, method: POST, paths: ['{R}/pages']"
TREE = f"{WRITE}, method: POST, paths: ['{R}/git/trees']"
RUNS = f"{READ}, paths: ['{R}/actions/runs']"


def query(selection, variables=""):
    start = f"query($owner: String!, $repo: String!{variables})"
    return f'{READ}, graphql: "{start} {{ repository(owner: $owner, name: $repo) {{ {selection} }} }}"'


def steps(at="object.sha", key="sha"):
    first = f"{{paths: ['{R}/git/ref/heads/{{branch}}'], takes: {{sha: {at}}}}}"
    second = f"{{method: POST, paths: ['{R}/git/refs'], body: {{ref: refs/tags/v, {key}: '{{sha}}'}}}}"
    return f"{WRITE}, fields: {{{BRANCH}}}, steps: [{first}, {second}]"


def choices(method):
    return (
        f"{WRITE}, paths: ['/user/starred/{{owner}}/{{repo}}'], sends_body: false, chosen_by: how, "
        f"choices: {{add: {{method: PUT}}, drop: {{method: {method}}}}}, "
        "fields: {how: {type: enum, required: true, values: [add, drop]}}"
    )


def archive(values):
    fields = f"{BRANCH}, format: {{type: enum, required: true, values: [{values}]}}"
    return f"{READ}, paths: ['{R}/{{format}}/{{branch}}'], reply: text, fields: {{{fields}}}"


# fmt: off
MISTAKES = [
    (f"{READ}, paths: ['{R}/tagz']", "endpoint", "Did you mean `GET /repos/{owner}/{repo}/tags`?"),
    (f"{WRITE}, method: PUT, paths: ['{R}/tags']", "endpoint", "That path takes `GET`."),
    ("access: read, paths: [/gists/starrd]", "endpoint", "/gists/starred"),
    (f"{READ}, paths: ['{R}/branches/{{branch}}/protectoin'], fields: {{{BRANCH}}}", "endpoint", "protection"),
    (f"{READ}, paths: ['/repos/{{repo}}/{{owner}}/tags']", "path.owner path.repo", "stands where"),
    (f"{READ}, paths: ['{R}/issues/{{n}}'], fields: {{n: {{required: true, rule: segment}}}}", "path.issue_number", "takes an integer"),
    ("access: read, paths: ['/teams/{team_id}'], fields: {team_id: {type: integer, required: true}}", "deprecated", "GET /teams/{team_id}"),
    (f"{READ}, paths: ['{R}/forks'], fields: {{srot: {{}}}}", "query.srot", "Did you mean `sort`?"),
    (f"{READ}, paths: ['{R}/forks'], fields: {{sort: {{}}}}", "query.sort", "needs `type: enum`"),
    (f"{READ}, paths: ['{R}/forks'], fields: {{sort: {{type: enum, values: [newest, oldets]}}}}", "query.sort", "Did you mean `oldest`?"),
    (f"{READ}, paths: ['{R}/forks'], query: {{sort: newset}}", "query.sort", "Did you mean `newest`?"),
    (f"{READ}, paths: ['{R}/branches'], fields: {{protected: {{}}}}", "query.protected", "takes a boolean"),
    ("access: read, paths: [/search/users]", "query.q", "never sends it"),
    (f"{LABEL}, fields: {{color: {{}}}}", "body.name", "never sends it"),
    (f"{LABEL}, fields: {{name: {{}}}}", "body.name", "`required: true`"),
    (f"{LABEL}, fields: {{{NAME}, colour: {{}}}}", "body.colour", "Did you mean `color`?"),
    (f"{LABEL}, fields: {{{NAME}, color: {{type: integer}}}}", "body.color", "takes a string"),
    (f"{LABEL}, fields: {{{NAME}, color: {{sends_null: true}}}}", "body.color", "does not take null"),
    (f"{LABEL}, fields: {{{NAME}, color: {{type: names}}}}", "body.color", "sends a list"),
    (f"{LABEL}, sends_body: false", "body", "needs a body"),
    (f"{WRITE}, method: DELETE, paths: ['{R}/actions/caches'], query: {{key: k}}, fields: {{ref: {{}}}}", "body", "`sends_body: false`"),
    (f"{PAGES}, fields: {{b: {{required: true, sent_as: source.branch}}, p: {{sent_as: source.pth}}}}", "body.source.pth", "`path`"),
    (f"{TREE}, fields: {{tree: {{type: objects, required: true, fields: {{paht: {{}}}}}}}}", "body.tree.paht", "`path`"),
    (f"{TREE}, fields: {{tree: {{type: objects, required: true, fixed: {{mode: '10644'}}, fields: {{path: {{}}}}}}}}", "body.tree.mode", "`100644`"),
    (f"{READ}, paths: ['{R}/tags'], reply: list, keeps: [nmae]", "keeps.nmae", "Did you mean `name`?"),
    (f"{READ}, paths: ['{R}/tags'], reply: list, keeps: [commit.shaa]", "keeps.commit.shaa", "`sha`"),
    (f"{READ}, paths: ['{R}/tags'], reply: list, keeps: ['commit[].sha']", "keeps.commit", "no list"),
    (f"{READ}, paths: ['{R}/tags'], keeps: [name]", "reply", "`reply: list`"),
    (f"{READ}, paths: ['{R}/issues'], reply: list, keeps: [user.login]", "keeps.user", "`user?`"),
    (f"{READ}, paths: ['{R}/commits'], reply: list, keeps: ['author?.logn']", "keeps.author.logn", "`login`"),
    (f"{RUNS}, reply: list, keeps: [id]", "reply", "`envelope: {items: workflow_runs}`"),
    (f"{RUNS}, keeps: [id], envelope: {{items: workflow_run}}", "envelope.items", "`workflow_runs`"),
    (f"{RUNS}, keeps: [id], envelope: {{items: workflow_runs, keeps: [totl_count]}}", "envelope.totl_count", "`total_count`"),
    ("access: read, paths: [/zen]", "reply", "`reply: text`"),
    (f"{READ}, paths: ['{R}/tags'], headers: {{X-GitHub-Api-Version: '2031-01-01'}}", "api_version", "`2026-03-10`"),
    (steps(at="object.shaa"), "takes.sha", "Did you mean `sha`?"),
    (steps(at="object"), "takes.sha", "type object"),
    (steps(key="shaa"), "body.shaa body.sha", "`sha`"),
    (choices("POST"), "endpoint", "`PUT`"),
    (archive("tarball, zipbal"), "endpoint", "zipball"),
    (query("labels(frist: 5) { totalCount }"), "graphql", "Did you mean 'first'"),
    (query("squashPrTitleUsedAsDefault"), "deprecated", "is deprecated"),
    (query("labels(first: $n) { totalCount }", ", $n: Int") + ", fields: {n: {}}", "variables.n", "takes an integer"),
    (query("issues(states: [$s]) { totalCount }", ", $s: IssueState!") + ", fields: {s: {type: enum, required: true, values: [open]}}", "variables.s", "`OPEN`"),
]
SOUND = [
    f"{READ}, paths: ['{R}/contents/docs/README.md']",
    f"{READ}, paths: ['{R}/compare/{{a}}...{{b}}'], fields: {{a: {{required: true, rule: ref}}, b: {{required: true, rule: ref}}}}",
    f"{READ}, paths: ['{R}/git/trees/{{branch}}'], query: {{recursive: 1}}, fields: {{{BRANCH}}}",
    f"{READ}, paths: [/search/commits], query: {{q: 'repo:{{owner}}/{{repo}}'}}",
    f"{READ}, paths: ['{R}/languages'], keeps: [Python]",
    f"{READ}, paths: ['{R}/commits'], reply: list, keeps: ['author?.login', 'parents[].sha']",
    f"{READ}, paths: ['{R}/issues'], reply: list, keeps: [assignee], headers: {{X-GitHub-Api-Version: '2022-11-28'}}",
    f"{WRITE}, method: PUT, paths: ['/user/starred/{{owner}}/{{repo}}']",
    steps(),
    choices("DELETE"),
    archive("tarball, zipball"),
    query("labels(first: $n) { totalCount }", ", $n: Int") + ", fields: {n: {type: integer}}",
]
# fmt: on


def written(folder, tools, top=""):
    lines = "".join(f"  {name}: {{{entry}}}\n" for name, entry in tools.items())
    (folder / "fork.yaml").write_text(f"version: 1\n{top}tools:\n{lines}")
    return folder / "fork.yaml"


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    entries = [*(entry for entry, _, _ in MISTAKES), *SOUND]
    contract = load(
        [written(tmp_path_factory.mktemp("all"), {f"t{n}": each for n, each in enumerate(entries)})]
    )
    return {entry: contract.tools[f"t{n}"] for n, entry in enumerate(entries)}


@pytest.fixture
def check(capsys):
    def check(*words):
        code = main(["contract", "--no-config", "--check", *map(str, words)])
        captured = capsys.readouterr()
        return code, captured.out + captured.err

    return check


@pytest.mark.parametrize(("entry", "subjects", "words"), MISTAKES, ids=[each[1] for each in MISTAKES])
def test_a_mistake_is_found_with_its_remedy(tools, entry, subjects, words):
    found = Descriptions().compare(tools[entry]).mismatches
    assert [each.subject for each in found] == subjects.split()
    assert words in found[0].problem


@pytest.mark.parametrize("entry", SOUND, ids=range(len(SOUND)))
def test_a_sound_entry_passes(tools, entry):
    assert Descriptions().compare(tools[entry]) == ([], [], [])


def test_the_built_in_contract_states_exactly_its_differences():
    assert {name: Descriptions().compare(tool) for name, tool in built_in().tools.items()} == {
        name: ([], [], []) for name in built_in().tools
    }


def test_the_docs_list_the_stated_differences():
    page = (ROOT / "docs/github-spec.md").read_text(encoding="utf-8")
    section = page.partition("## Stated differences")[2].partition("\n## ")[0]
    assert re.findall(r"^\| `(\w+)` \| `([\w.]+)` \| (.*) \|$", section, re.MULTILINE) == [
        (tool.name, subject, reason)
        for tool in built_in().having(lambda tool: not tool.alias_of)
        for subject, reason in tool.differences.items()
    ]


@pytest.mark.parametrize(
    "file", sorted(ROOT.glob("examples/contracts/**/*.yaml")), ids=lambda file: file.stem
)
def test_each_example_passes(file):
    assert [
        each for tool in changed_tools(load([file])) for each in Descriptions().compare(tool).mismatches
    ] == []


def test_a_message_names_the_file_the_line_and_the_place(tmp_path, check):
    file = written(
        tmp_path, {"a": f"{LABEL}, fields: {{{NAME}, colour: {{}}}}", "b": steps(at="object.shaa")}
    )
    (tmp_path / "later.yaml").write_text("version: 1\nheaders: {X-GitHub-Api-Version: 2031-01-01}\n")
    code, output = check("--contract", file, "--contract", tmp_path / "later.yaml")
    assert code == 1
    assert [line.partition(": GitHub")[0].partition(": `")[0] for line in output.splitlines()[:-1:2]] == [
        f"{tmp_path / 'later.yaml'}, line 2: headers",
        f"{file}, line 3: tools.a.fields.colour",
        f"{file}, line 4: tools.b.steps.1.takes.sha",
    ]


def test_a_stated_difference_excuses_that_place_alone(tmp_path, check):
    stated = f"{LABEL}, differences: {{body.colour: Our proxy renames it., query.x: Once true.}}"
    code, output = check(
        "--contract", written(tmp_path, {"a": f"{stated}, fields: {{{NAME}, colour: {{}}}}"})
    )
    assert (code, "a states a difference in `query.x`" in output) == (0, True)
    assert (
        check("--contract", written(tmp_path, {"a": f"{stated}, fields: {{{NAME}, colours: {{}}}}"}))[0] == 1
    )


def test_a_difference_needs_a_reason(tmp_path, check):
    code, output = check("--contract", written(tmp_path, {"get_repo": "differences: {endpoint: ' '}"}))
    assert (code, "tools.get_repo.differences" in output) == (2, True)


def test_another_description_shows_drift(tmp_path, check):
    paths = {"/user": {"get": {"responses": {"204": {}}, "deprecated": True}}}
    (tmp_path / "api.json").write_text(json.dumps({"openapi": "3.0.3", "paths": paths}))
    (tmp_path / "api.graphql").write_text("type Query { viewer: String }")
    code, output = check("--openapi", tmp_path / "api.json", "--graphql-schema", tmp_path / "api.graphql")
    assert code == 1
    for words in ("deprecated `GET /user`", "no `GET /user/repos`", "`2026-03-10` is no API", "'repository'"):
        assert words in output


@pytest.mark.parametrize("content", ["[]", "{}", "{", '{"openapi": "3.0.3", "paths": {"/a": {"get": 1}}}'])
def test_a_file_that_is_no_description_is_refused(tmp_path, check, content):
    (tmp_path / "api.json").write_text(content)
    code, output = check("--openapi", tmp_path / "api.json")
    assert (code, "api.json: " in output) == (2, True)


def certify(file, *words):
    report = file.with_name("report.json")
    code = main(
        [
            "certify",
            "--no-config",
            "--jobs=1",
            f"--contract={file}",
            f"--json={report}",
            *words,
        ]
    )
    return code, json.loads(report.read_bytes())


@pytest.mark.slow
def test_certify_fails_on_the_contracts_own_mistakes(tmp_path):
    mistaken = {
        "list_tags": f"{READ}, paths: ['{R}/tagz']",
        "list_labels": query("labels(frist: 5) { totalCount }"),
        "list_branches": "keeps: [nmae]",
        "list_releases": "keeps: [name]",
    }
    code, report = certify(written(tmp_path, mistaken), "--only=SPEC-01")
    assert (code, report["verdict"]) == (1, "not-certified")
    assert {each["id"]: each["status"] for each in report["results"]} == {
        f"contract/{name}/fits-github": "passed" if name == "list_releases" else "failed" for name in mistaken
    }


def test_the_verdict_lists_an_endpoint_that_is_not_githubs(tmp_path, capsys):
    file = written(tmp_path, {"get_quota": "access: read, paths: [/gateway/quota], external: Our gateway's."})
    code, report = certify(file, "--only=calls/get_repo/smallest")
    assert (code, report["contract"]["unchecked"]) == (0, {"get_quota": "Our gateway's."})
    assert "with get_quota unchecked against GitHub" in capsys.readouterr().out
