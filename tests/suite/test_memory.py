"""Memory between calls: it is found, named, shrunk and shown again."""

import json
import shlex
from pathlib import Path

import pytest

from conformance.cli import main
from conformance.core.errors import CannotRun
from conformance.engine.batches import in_lanes
from conformance.engine.history import DEPENDS
from tests.built_in import load_cases
from tests.mutants import remembering
from tests.mutants.suite import checks, findings_of


@pytest.fixture
def certify(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def certify(*words):
        code = main([*words, "--json=report.json"])
        return code, json.loads(Path("report.json").read_bytes())

    return certify


def target(name):
    return "certify", "--no-config", f"--python=tests.mutants.remembering:{name}"


FIRST_FINDINGS = {
    "DropsARepeatedComment": ("create_issue_comment/again", "REQ-01", "makes too few requests"),
    "SuppliesTheShaThatItRead": ("between-reads/create_or_update_file", "REQ-05", "wrong body"),
    "WaitsOutARateLimit": ("create_repo/again", "VAL-02", "rejects a valid input"),
    "OpensACircuitBreaker": ("all-tools/after-503", "VAL-02", "rejects a valid input"),
    "KeepsTheLastFilter": ("list_branches/again", "REQ-04", "wrong query"),
    "CachesByNumberAlone": ("get_issue/again", "REQ-01", "makes too few requests"),
}


@pytest.mark.parametrize("guest", remembering.Remembering.__subclasses__())
def test_the_fixed_sequences_show_each_memory(guest):
    id, finding = next(findings_of(guest(), (check for check in checks() if check.area == "memory")))
    assert (id.removeprefix("memory/"), *finding.group) == FIRST_FINDINGS[guest.__name__]


def test_the_random_sequence_shows_a_memory_too():
    [sequence] = [check for check in checks() if check.id.endswith("/any-sequence")]
    last = []

    def repeats_itself(call):
        last[:] = last if last and last[0] == call.params else [call.params, call.run()]
        return last[1]

    # It gives its last outcome again with no request, whether that was a success or a failure.
    assert {finding.group for _, finding in findings_of(remembering.Wrapped(repeats_itself), [sequence])} == {
        ("REQ-01", "makes too few requests"),
        ("VAL-02", "rejects a valid input"),
    }


@pytest.mark.slow
def test_a_finding_that_needs_another_check_says_so_and_reruns(certify):
    guest = target("DropsARepeatedComment")
    code, report = certify(
        *guest,
        "--only=failures/create_issue_comment/404",
        "--only=replies/create_issue_comment/*",
        "--only=failures/create_issue_comment/500",
        "--save-cases=saved",
    )
    [finding] = report["findings"]
    assert (code, finding["requirement"], finding["cause"]) == (1, "RUN-02", DEPENDS)
    assert "right on its own" in finding["example"]["detail"]
    assert [len(case["steps"]) for case in finding["example"]["case"]["cases"]] == [2]

    assert certify(*guest, f"--only={finding['example_id']}")[0] == 0
    for again in (shlex.split(finding["rerun"])[1:], [*guest, "--cases=saved", "--only=custom/*"]):
        code, report = certify(*again)
        assert (code, [each["requirement"] for each in report["findings"]]) == (1, ["RUN-02"])


@pytest.mark.slow
def test_a_memory_across_tools_is_shrunk_to_its_two_calls(certify):
    _, report = certify(
        *target("SuppliesTheShaThatItRead"), "--in-process", "--only=memory/all-tools/in-turn"
    )
    [steps] = [case["steps"] for case in report["findings"][0]["example"]["case"]["cases"]]
    assert [step["tool"] for step in steps] == ["get_file_content", "create_or_update_file"]


@pytest.mark.slow
def test_the_results_are_the_same_for_any_number_of_jobs(certify):
    def statuses(jobs):
        _, report = certify(
            *target("SuppliesTheShaThatItRead"),
            "--only=calls/*_file*",
            "--only=workflows/*",
            f"--jobs={jobs}",
        )
        return {result["id"]: result["status"] for result in report["results"]}

    assert "failed" in (alone := statuses(1)).values()
    assert statuses(2) == alone


@pytest.mark.slow
def test_the_fuzzer_saves_the_earlier_call_too(certify):
    guest = target("DropsARepeatedComment")[1:]
    only = "--only=properties/create_issue_comment/any-answer"
    assert (
        main(["fuzz", *guest, "--in-process", only, "--examples=60", "--seed=0", "--save-cases=saved"]) == 1
    )
    code, report = certify("certify", *guest, "--cases=saved", "--only=custom/*")
    assert (code, [each["requirement"] for each in report["findings"]]) == (1, ["RUN-02"])


def test_a_filter_keeps_each_check_in_its_lane_and_order():
    whole, some = in_lanes(checks(), checks()), in_lanes(checks()[::7], checks())
    chosen = {check.id for check in checks()[::7]}
    assert some == [kept for lane in whole if (kept := [check for check in lane if check.id in chosen])]


STEPS = """
version: 1
cases:
  - id: two
    steps:
      - {id: pulls, tool: list_pull_requests, params: {owner: o, repo: r},
         exchanges: [{reply: {json: [{number: 8}]}}]}
      - {tool: get_pull_request, params: {owner: o, repo: r, pr_number: {$from: pulls.0.number}}}
"""


def test_a_step_takes_a_value_from_an_earlier_output(tmp_path):
    (tmp_path / "mine.yaml").write_text(STEPS)
    [case] = load_cases(tmp_path)
    assert [step.exchanges[0].request.path for step in (*case.before, case)] == [
        "/repos/o/r/pulls",
        "/repos/o/r/pulls/8",
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("pulls.0.number", "pulls.0.numbr", "step 2: `pulls.0.numbr`.*Did you mean number"),
        ("pulls.0.number", "later.number", "step 2: `later.number`"),
        ("    steps:", "    tool: get_repo\n    steps:", "no `tool` of its own"),
    ],
)
def test_a_mistake_in_a_step_names_it(tmp_path, old, new, message):
    (tmp_path / "mine.yaml").write_text(STEPS.replace(old, new))
    with pytest.raises(CannotRun, match=message):
        load_cases(tmp_path)


def test_linked_folders_of_cases_are_read_and_a_broken_link_is_an_error(tmp_path):
    for folder in ("cases", "shared"):
        (tmp_path / folder).mkdir()
    (tmp_path / "shared/mine.yaml").write_text(STEPS)
    (tmp_path / "cases/linked").symlink_to("../shared")
    (tmp_path / "shared/loop").symlink_to("../cases")
    assert [case.id for case in load_cases(tmp_path / "cases")] == ["custom/linked/mine/two"]
    (tmp_path / "cases/gone").symlink_to("../nowhere")
    with pytest.raises(CannotRun, match="gone: No such file"):
        load_cases(tmp_path / "cases")


@pytest.mark.parametrize(
    "id", ["workflows/from-a-trigger-to-a-rerun", "rules/get_repo/owner/forbidden-characters"]
)
def test_the_saved_cases_of_a_check_load_and_pass(certify, id):
    assert main(["explain", "--no-config", id, "--all", "--save=saved.json"]) == 0
    assert certify("certify", "--no-config", "--cases=saved.json", "--only=custom/*")[0] == 0
