"""What a contract file may say, and what comes of a mistake."""

import json
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from conformance.contract import built_in, load
from conformance.contract.fixtures import json_reply
from conformance.contract.loading import BUILT_IN_FILE, file_schema
from conformance.contract.predict import predict
from conformance.contract.soundness import check_contract
from conformance.core.cases import Latitude
from conformance.core.documents import read_document
from conformance.core.errors import CannotRun
from conformance.core.messages import Description, Reply, Request
from conformance.engine.compare_requests import compare_request
from conformance.engine.session import GuestSession
from conformance.suites.guest import guest_suite

HERE = Path(__file__).parent
SCHEMA = json.loads((HERE.parents[1] / "docs/schemas/contract.v1.json").read_bytes())
GET = 'access: read, groups: [repo], paths: ["/repos/{owner}/{repo}/x/{it}"]'


@pytest.fixture
def loaded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def loaded(*texts):
        files = [Path(f"{number}.yaml") for number in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_text(f"version: 1\n{text}\n")
        return load(files)

    return loaded


@pytest.fixture(scope="module")
def odd():
    return load([HERE / "odd.yaml"])


def test_the_built_in_contract_is_as_sound_as_a_users_must_be():
    check_contract(built_in())
    assert len(built_in().tools) == 49


def test_the_published_schema_is_the_format():
    assert json.loads(json.dumps(file_schema())) == SCHEMA
    validator = Draft202012Validator(SCHEMA)
    for file in (
        BUILT_IN_FILE,
        *HERE.glob("*.yaml"),
        *(HERE.parents[1] / "examples/contracts").rglob("*.yaml"),
    ):
        validator.validate(read_document(file, dict))
    for wrong in ("{}", "{version: 1, tool: {}}", "{version: 1, tools: {a: {fields: {b: {max: many}}}}}"):
        assert not validator.is_valid(yaml.safe_load(wrong))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tool: {}", "line 2: tool: unknown key. Did you mean tools"),
        ("tools:\n  fork_rep: null", "line 3: tools.fork_rep: there is no such tool .* fork_repo"),
        ("tools:\n  list_isues: {keeps: [a]}", "tools.list_isues: a new tool needs `access`.* list_issues"),
        (
            "tools:\n  get_repo:\n    fields:\n      a:\n        max: many",
            "line 6: tools.get_repo.fields.a.max: Expected `int",
        ),
        ("tools: {get_repo: {fields: {creator: }}}", "fields.creator: there is no such field to take away"),
        ("tools: {get_repo: {fields: {a: {maximum: 1}}}}", "fields.a.maximum: unknown key"),
        ("tools: {get_repo: {fields: [a]}}", "get_repo.fields: expected names"),
        ("tools: [a]", "tools: expected names"),
        ("tools: {get_repo: 7}", "tools.get_repo: expected names"),
        ("tools: {a/b: {access: read}}", "a name is a letter"),
        ("tools: {get_repo: {groups: [pagin]}}", "get_repo.groups: there is no group `pagin`"),
        ("tools: {get_repo: {keeps: ['user{login}']}}", "get_repo.keeps: Expected `str` matching"),
        ("tools: {list_pull_requests: {drops: [titel]}}", "drops: `titel` is not kept. Did you mean title"),
        ("tools: {create_issue_comment: null}", "tools.comment_issue.alias_of"),
        ("tools: {get_repo: {fields: {a: {max: 2, example: abc}}}}", "fields.a: it needs a valid `example`"),
        ("tools: {get_repo: {fields: {a: {values: [x]}}}}", "`type: enum` and `values` go together"),
        ("tools: {get_repo: {fields: {a: {rule: page}}}}", "a.rule: this rule needs `type: integer`"),
        ("tools: {get_repo: {fields: {repo: null}}}", "get_repo.paths: there is no field `repo`"),
        ("tools: {get_repo: {fixture: none.json}}", "get_repo.fixture: none.json: No such file"),
        ("tools: {list_issues: {fields: {limit: null}}}", "fields.limit: the behaviour issue_scan needs"),
        ("tools: {a: {access: read, graphql: '{ viewer'}}", "a.graphql: Syntax Error"),
        ("tools: {resolve_review_thread: {fields: {a: {}}}}", "its variables must be the fields"),
        (
            "tools: {get_repo: {access: READ}}",
            "access: Invalid enum value 'READ'; choose from read, write, local$",
        ),
        ("tools: {get_repo: {reply: json}}", "choose from object, list, text$"),
        ("tools:\n  list_issues:\n    # keeps: [a]", "line 3: tools.list_issues: nothing follows the colon"),
        ("tools: {list_issues: {fields: {page: }}}", "fields.page: nothing follows the colon"),
        ("tools: {a: {access: write, paths: [/a]}}", "tools.a: a write needs its `method`"),
        ("tools: {get_repo: {fields: {a: {maxLength: 1}}}}", "unknown key. The keys are type, .* max, "),
        ("groups: {paging: {limit: {max: 20}}}", "`default` is not valid: 30"),
        ("tools: {get_repo: {headers: {Cookie: a}}}", "get_repo.headers.cookie: a guest may set no"),
        ("api_root: null", "api_root"),
        ("tools: null", "tools: null would leave no tool"),
        ("tools: {get_repo: {fields: {a: {sent_as: null}}}}", "a.sent_as: null undoes a renaming"),
        ("tools: {fork_repo: {fields: {a: {sent_as: name.first}}}}", "another value is sent as `name` too"),
        ("tools: {fork_repo: {fields: {a: {sent_as: b..c}}}}", "a.sent_as: expected names with single dots"),
        ("tools: {get_repo: {fields: {a: {pattern: '('}}}}", "a.pattern: this is no regular expression"),
        ("tools: {get_repo: {fields: {a: {pattern: '^x$'}}}}", "fields.a: it needs a valid `example`"),
        ("tools: {get_repo: {query: {a: '{ownr}'}}}", "get_repo.query: .* `ownr`.* Did you mean owner"),
        ("tools: {get_repo: {body: {a: 1}}}", "get_repo.body: a GET, .* has no body"),
        (
            "tools: {list_repos: {chosen_by: type, choices: {all: {}}}}",
            "chosen_by: .* required or has a default",
        ),
        (
            "tools: {list_pull_requests: {chosen_by: state, choices: {all: {}}}}",
            "one for each of open, closed",
        ),
        (
            "tools: {a: {access: read, steps: [{paths: [/a], takes: {b: c}}, {paths: [/b]}]}}",
            "no later step uses",
        ),
        ("tools: {a: {access: read, steps: [{paths: ['/a/{b}']}]}}", "no earlier step takes it"),
        (f"tools: {{a: {{access: read, steps: [{'{paths: [/a]},' * 21}]}}}}", "the limit is 20 steps"),
        ("failures: [{code: a}]", "failures: a rule is about a reply"),
        ("failures: [{status: 404}]", "failures: a rule needs a `code`"),
        # The guarantees on egress and the token
        (
            f"tools: {{a: {{{GET}, fields: {{it: {{required: true}}}}}}}}",
            "tools.a.fields.it: .* no rule keeps it there",
        ),
        (f"tools: {{a: {{{GET}, fields: {{it: {{required: true, form: sha}}}}}}}}", "no rule keeps it there"),
        (
            f"tools: {{a: {{{GET}, fields: {{it: {{required: true, type: enum, values: ['..', a]}}}}}}}}",
            "no rule keeps",
        ),
        (
            f"tools: {{a: {{{GET}, fields: {{it: {{rule: segment, default: '..'}}}}}}}}",
            "`default` is not valid",
        ),
        (f"tools: {{a: {{{GET}, fields: {{it: {{rule: segment}}}}}}}}", "must be `required: true`"),
        (
            f"tools: {{a: {{{GET}, fields: {{it: {{required: true, rule: label, encoding: slashes}}}}}}}}",
            "it.encoding",
        ),
        (
            "tools: {get_repo: {fields: {owner: {rule: text}}}}",
            "get_repo.fields.owner: .* no rule keeps it there",
        ),
        ("groups: {repo: {owner: {rule: null}}}", "no rule keeps it there"),
        ("tools: {create_branch: {fields: {from_ref: {rule: text}}}}", "from_ref.encoding: only the rules"),
        ("tools: {search_issues: {fields: {author: {rule: text}}}}", "fields.author: the rule `search`"),
        ("tools: {get_repo: {paths: ['/repos/{owner}/../{repo}']}}", "is no plain path"),
        ("tools: {get_repo: {paths: ['//example.com/{owner}/{repo}']}}", "is no plain path"),
        ("tools: {get_repo: {paths: ['@example.com/{owner}/{repo}']}}", "is no plain path"),
        ("tools: {get_repo: {paths: ['/{owner}/{repo}']}}", "is no plain path"),
        ("tools: {get_repo: {paths: ['/repos/{owner}?a={repo}']}}", "is no plain path"),
        ("tools: {delete_file: {access: read}}", "a DELETE needs `access: write`"),
        ("tools: {resolve_review_thread: {access: read}}", "a mutation needs `access: write`"),
        ("tools: {get_job_logs: {downloads_from: ['*.com']}}", "downloads_from"),
        ("api_root: http://ghe.example.com", "api_root: the token would travel in the clear"),
        ("api_root: https://user@ghe.example.com", "api_root: expected https://HOST"),
        ("headers: {Authorization: token a}", "headers.authorization: a guest may set no credential"),
        ("extra_headers: [Cookie]", "a guest may set no credential"),
    ],
)
def test_a_mistake_names_the_file_and_the_place(loaded, text, message):
    with pytest.raises(CannotRun, match=f"^1.yaml.*{message}"):
        loaded("name: sound", text)


def test_a_later_file_lies_over_an_earlier_one(loaded):
    first = "tools: {fork_repo: null, search_issues_pull_requests: {keeps: [body], fields: {a: {max: 5}}}}"
    contract = loaded(
        first, "name: b\ntools: {search_issues_pull_requests: {keeps: [id], fields: {a: {min: 2}}}}"
    )
    alias = contract.tools["search_issues"]
    assert (alias.keeps[-2:], alias.fields["a"].min, alias.fields["a"].max) == (("body", "id"), 2, 5)
    assert (contract.name, contract.removed) == ("0+b", ("fork_repo",))


@pytest.mark.parametrize(
    ("line", "name"), [("", "my fork -1-"), ("name:", "my fork -1-"), ("name: форк", "форк")]
)
def test_a_contract_has_its_own_name_or_its_files(tmp_path, line, name):
    (tmp_path / "my fork (1).yaml").write_bytes(f"\ufeffversion: 1\r\n{line}\r\n".encode())
    assert load([tmp_path / "my fork (1).yaml"]).name == name


def test_a_tool_may_have_headers_of_its_own(loaded):
    tools = loaded("tools: {get_job_logs: {headers: {Accept: text/plain}}}").tools
    accepted = [tools[name].api.headers["accept"] for name in ("get_job_logs", "get_repo")]
    assert accepted == ["text/plain", "application/vnd.github+json"]


def test_the_digest_follows_what_is_demanded_and_not_its_spelling(loaded):
    assert loaded("name: other\napi_root: https://api.github.com/").digest == built_in().digest
    assert loaded("tools: {get_repo: {fields: {owner: {max: 39}}}}").digest != built_in().digest


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tags.json", '[{"name": "v1"}]'),
        ("tags.yaml", "version: 1\nprovenance: authored\nstatus: 200\njson: [{name: v1}]"),
    ],
)
def test_a_tool_may_bring_a_fixture(loaded, name, content):
    Path(name).write_text(content)
    tool = loaded(f"tools: {{a: {{access: read, paths: [/tags], fixture: {name}}}}}").tools["a"]
    assert tool.usual_reply.body == b'[{"name":"v1"}]'


@pytest.mark.parametrize(
    ("tool", "params", "path", "query", "body"),
    [
        (
            "compare",
            {"from": "a/b", "head": "c/d", "content": "plain", "path": "../e"},
            "/repos/o/r/compare/a%2Fb...c/d",
            {"depth": "1", "content": "plain", "path": "../e"},
            None,
        ),
        ("get_archive", {"file": "a b/c"}, "/repos/o/r/tarball/a%20b/c", {}, None),
        ("delete_cache", {"key": "a&b"}, "/repos/o/r/actions/caches", {"key": "a&b"}, None),
        ("list_branches", {}, "/repos/o/r/branches", {"per_page": "20"}, None),
        ("create_gist", {"text": "hi", "state": None}, "/gists", {}, {"blob": "aGk=", "state": None}),
    ],
)
def test_a_field_behaves_as_declared_whatever_its_name(odd, tool, params, path, query, body):
    repo = {} if body else {"owner": "o", "repo": "r"}
    [exchange] = predict("id", odd.tools[tool], repo | params, [Reply()]).exchanges
    assert (exchange.request.path, exchange.request.query, exchange.request.body or None) == (
        path,
        query,
        body,
    )


def test_a_field_of_a_path_that_is_not_used_never_goes_into_the_query(odd):
    case = predict("id", odd.tools["list_notifications"], {"repo": "x"}, [Reply()])
    assert [(each.request.path, each.request.query) for each in case.exchanges] == [("/notifications", {})]
    assert case.latitude is Latitude.MAY_REJECT


def test_null_undoes_a_renaming(loaded):
    tool = loaded("tools: {list_releases: {fields: {limit: {sent_as: null}}}}").tools["list_releases"]
    assert predict("id", tool, tool.smallest, [Reply()]).exchanges[0].request.query == {"limit": "30"}


def test_later_steps_send_values_from_earlier_replies(odd):
    params = {"owner": "o", "repo": "r", "mode": "failed", "offset": -2, "weight": 0.5, "tag": "v7"}
    replies = [{"workflow_runs": [{"id": 8}, {"id": 9}]}, {"data": {"user": {"id": "U"}}}, {}]
    case = predict("id", odd.tools["rerun_latest"], params, list(map(json_reply, replies)))
    first, second, last = (exchange.request for exchange in case.exchanges)
    assert first.query == {"per_page": "1", "q": "repo:o/r"}
    assert second.body["variables"] == {"owner": "o"}
    assert last.path == "/repos/o/r/actions/runs/8/rerun-failed-jobs"
    assert last.body == {"meta": {"by": "user U", "tag": "v7"}, "offset": -2, "weight": 0.5}


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (json_reply({"workflow_runs": []}), "no_run"),
        (json_reply({"workflow_runs": {"0": {"id": 8}}}), "no_run"),
        (json_reply({"workflow_runs": [{"id": "8"}]}), "no_run"),
        (Reply(503, headers={"retry-after": "9"}), "try_later"),
        (Reply(503), "github_api_error_status_503"),
    ],
)
def test_a_step_that_fails_ends_the_call(odd, reply, code):
    case = predict("id", odd.tools["rerun_latest"], {"owner": "o", "repo": "r"}, [reply])
    assert (len(case.exchanges), case.outcome.errors[0].code) == (1, code)


def test_the_behaviour_branch_from_ref_means_the_steps_of_create_branch(loaded):
    contract = loaded("""
tools:
  new_branch:
    access: write
    behaviour: branch_from_ref
    method: POST
    paths: ["/repos/{owner}/{repo}/git/refs"]
    groups: [repo]
    fields: {branch: {required: true, rule: new_branch}, from_ref: {required: true, rule: source_ref}}""")
    tool, params = (
        contract.tools["new_branch"],
        {"owner": "o", "repo": "r", "branch": "b", "from_ref": "main"},
    )
    first, last = predict("id", tool, params, [json_reply({"object": {"sha": "1"}}), Reply()]).exchanges
    assert first.request.path == "/repos/o/r/git/ref/heads/main"
    assert last.request.body == {"ref": "refs/heads/b", "sha": "1"}


def test_the_printed_contract_loads_as_itself(odd, tmp_path):
    document = json.loads(json.dumps(odd.document()))
    new = odd.tools.keys() - built_in().tools.keys()
    (tmp_path / "again.json").write_text(
        json.dumps(document | {"tools": {n: document["tools"][n] for n in new}})
    )
    again = json.loads(json.dumps(load([tmp_path / "again.json"]).document()))
    assert [name for name in new if again["tools"][name] != document["tools"][name]] == []


@pytest.mark.parametrize(
    ("tool", "reply", "output"),
    [
        ("get_repo", {"full_name": "a", "id": 1}, {"full_name": "a"}),
        ("list_pull_requests", [{"id": 1}], [{"id": 1}]),
        ("search_issues", {"items": [{"score": 1, "user": {}, "title": "a"}]}, {"items": [{"title": "a"}]}),
        (
            "get_workflow_runs",
            {"x": 1, "workflow_runs": [{"actor": None, "x": 1}]},
            {"workflow_runs": [{"actor": None}]},
        ),
        (
            "compare",
            {"commits": [{"commit": {"author": {"name": "a", "x": 1}}}]},
            {"commits": [{"commit": {"author": {"name": "a"}}}]},
        ),
    ],
)
def test_compaction_is_as_declared(odd, tool, reply, output):
    tool = odd.tools[tool]
    assert json.loads(predict("id", tool, tool.smallest, [json_reply(reply)]).outcome.output) == output


@pytest.mark.parametrize(
    ("old", "new", "is_right"),
    [
        ("first: 5", "first: 5", True),
        ("totalCount", "...on DiscussionConnection { totalCount }", True),
        ("totalCount", "...on X { totalCount }", False),
        ("first: 5", "first: 6", False),
        ("name: $repo", 'name: "r"', False),
    ],
)
def test_a_forks_graphql_is_compared_by_meaning_beyond_the_known_schema(odd, old, new, is_right):
    tool, params = odd.tools["list_discussions"], {"owner": "o", "repo": "r"}
    [exchange] = predict("id", tool, params, [Reply()]).exchanges
    body = json.dumps({"query": tool.graphql.replace(old, new), "variables": params})
    headers = odd.api.headers | {"user-agent": "a", "content-type": "application/json", "x-team": "a"}
    sent = Request("POST", "https://git.example.com:8443/github/graphql", headers, body, 10_000)
    assert (compare_request(odd.api, exchange.request, sent, "request") == []) == is_right


class _Undescribed:
    def describe(self):
        return Description("{}", "")


@pytest.mark.slow
def test_every_check_of_an_odd_contract_can_be_built_and_run(odd):
    class Quiet(GuestSession):
        def judge(self, case):
            return []

    own = {
        *odd.tools.keys() - built_in().tools.keys(),
        *read_document(HERE / "odd.yaml", dict)["tools"],
        None,
    }
    checks = [check for check in guest_suite(odd, examples=1) if check.tool in own]
    assert [check.id for check in checks if not check.requirements or check.run(Quiet(_Undescribed()))] == [
        "dispatch/describe"
    ]
    assert len({check.id for check in checks}) == len(checks)
