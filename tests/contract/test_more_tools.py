"""The example in examples/contracts/more_tools: its guest is certified, and its flawed guests are not."""

from pathlib import Path

import pytest

from conformance.cli import main
from conformance.contract import load
from conformance.suites.cases.files import load_cases
from conformance.suites.guest import guest_suite
from examples.contracts.more_tools import flawed, guest
from tests.mutants.suite import findings_of

CONTRACT = Path(guest.__file__).with_name("contract.yaml")
NEW_TOOLS = {tool.name for tool in guest.NEW_TOOLS}

# Each flawed guest, with a check that catches it and the requirement that it breaks there.
CAUGHT = {
    "commits_the_old_tree": ("calls/push_files/smallest", "REQ-05"),
    "forces_the_push": ("calls/push_files/smallest", "REQ-05"),
    "goes_on_after_an_error": ("failures/push_files/409/tree", "REQ-01"),
    "takes_a_null_sha": ("replies/push_files/taken-base_tree/parent", "REP-09"),
    "takes_a_dot_segment": ("replies/push_files/taken-parent/head", "REP-09"),
    "does_not_encode_a_sha": ("replies/push_files/taken-parent/head", "REQ-03"),
    "pushes_ten_files_at_most": ("limits/push_files/files/20-items", "REQ-05"),
    "sorts_the_files": ("calls/push_files/files/repeated-and-reversed", "REQ-05"),
    "skips_empty_files": ("limits/push_files/files.first.content/empty", "REQ-05"),
    "flattens_the_source": ("calls/create_pages_site/smallest", "REQ-05"),
    "makes_up_a_folder": ("calls/create_pages_site/smallest", "REQ-05"),
    "always_stars": ("calls/set_star/operation/unstar", "REQ-02"),
    "guesses_the_subject": ("calls/list_reactions/subject/left-out", "REQ-03"),
    "makes_up_a_comment": ("calls/list_reactions/comment_id/left-out", "DISP-06"),
    "ignores_a_failed_star": ("failures/set_star/each-choice", "REP-04"),
    "ignores_a_failed_unstar": ("failures/set_star/404", "REP-04"),
    "takes_a_longer_color": ("rules/create_label/color/pattern", "VAL-19"),
    "takes_any_letter": ("rules/create_label/color/pattern", "VAL-19"),
    "refuses_capitals": ("rules/create_label/color/pattern", "VAL-02"),
    "is_not_recursive": ("calls/get_tree/smallest", "REQ-04"),
    "rounds_the_number": ("limits/set_project_number/value/-999999.9999999", "REQ-09"),
    "drops_the_sign": ("calls/set_project_number/smallest", "REQ-09"),
    "ignores_the_header": ("failures/get_tree/stated-rules", "REP-04"),
    "ignores_the_headers_value": ("failures/get_tree/stated-rules", "REP-04"),
    "ignores_the_message": ("failures/get_tree/stated-rules", "REP-04"),
    "ignores_the_status": ("failures/push_files/stated-rules/move", "REP-04"),
    "needs_the_whole_message": ("failures/push_files/stated-rules/move", "REP-06"),
    "tries_the_rules_out_of_order": ("failures/get_tree/stated-rules", "REP-04"),
}


@pytest.fixture(scope="module")
def checks():
    return {check.id: check for check in guest_suite(load([CONTRACT]), examples=1) if check.tool in NEW_TOOLS}


def test_the_guest_passes_every_check_of_the_new_tools(checks):
    assert list(findings_of(guest.guest, checks.values())) == []


@pytest.mark.parametrize(
    "name", [name for name, each in vars(flawed).items() if isinstance(each, guest.Fork)]
)
def test_a_flawed_guest_is_caught(checks, name):
    id, requirement = CAUGHT[name]
    assert next(findings_of(getattr(flawed, name), [checks[id]]))[1].requirement == requirement


@pytest.mark.slow
def test_the_guest_is_certified():
    target = f"--python={guest.__name__}:guest"
    assert main(["certify", "--no-config", target, "--in-process", f"--contract={CONTRACT}", "--strict"]) == 0


def test_a_case_that_expects_a_rules_code_expects_its_kind_too(tmp_path):
    (tmp_path / "mine.yaml").write_text("""
        version: 1
        cases:
          - id: empty
            tool: get_tree
            params: {owner: o, repo: r, tree_sha: main}
            exchanges: [{reply: {status: 409}}]
            expect: {code: repository_is_empty}
    """)
    [case] = load_cases(load([CONTRACT]), tmp_path / "mine.yaml")
    assert case.outcome.errors[0].kinds == ("input",)
