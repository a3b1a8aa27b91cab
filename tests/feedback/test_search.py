"""`certify` meets conditions that only the target's own source states."""

import json
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from conformance.app.build import build_target
from conformance.app.literals import fresh_searches
from conformance.core.settings import Settings
from conformance.engine import shrink
from conformance.engine.session import Listener
from conformance.suites.literals.checks import search_checks
from tests.adapters.test_node_example import needs_node
from tests.built_in import CONTRACT
from tests.feedback import guests
from tests.feedback.guests import write, write_javascript, write_python

WRAPPER = """
import json
from reference_impl.guest import guest as reference

schema, description = reference.schema, reference.description


def execute(text, context, http):
    try:
        params = dict(json.loads(text))
    except (ValueError, TypeError):
        return reference.execute(text, context, http)
{}
    return reference.execute(text, context, http)
"""
DROPS_LABELS = """
    if "list_issues" in context and params.get("repo") == "archive-2019":
        params.pop("labels", None)
        text = json.dumps(params)
"""
POSTS_TWICE = """
    if params.get("owner") == "big-corp" and str(params.get("body")).startswith("/deploy"):
        reference.execute(text, context, http)
"""
WRONG_HEADER = """
    send, http = http, lambda request: send(request | {"headers": request["headers"] | {"Accept": "*/*"}})
"""


class Calls(Listener):
    def __init__(self):
        self.made, self.has_failed = [], False

    def judged(self, case, findings):
        self.made.append((case.params, case.answers))
        self.has_failed |= bool(findings)

    def wants_more(self):
        return not self.has_failed


def searched(settings, *tools):
    """The calls for the last of the tools, up to the first that fails."""
    checks = {
        check.tool: check for check in search_checks(CONTRACT, fresh_searches(CONTRACT, settings), 0, 3)
    }
    with closing(build_target(settings, CONTRACT).open()) as session:
        for tool in tools:
            with session.heard_by(calls := Calls()):
                checks[tool].run(session)
    return calls


@pytest.fixture
def _without_shrinking(monkeypatch):
    monkeypatch.setattr(shrink, "SHRINK_SECONDS", 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "tool", "shown"),
    [
        (DROPS_LABELS, "list_issues", ['params.repo is "archive-2019"', "params.labels is "]),
        (POSTS_TWICE, "create_issue_comment", ['params.owner is "big-corp"', 'params.body is "/deploy"']),
    ],
    ids=["drops-labels", "posts-twice"],
)
def test_a_special_case_fails_the_certification_and_its_rerun(ghconform, fault, tool, shown):
    write({"special.py": WRAPPER.format(fault)})
    code, out = ghconform(f"certify --python special --only 'literals/{tool}/*' --only calls/{tool}/smallest")
    assert (code, "1 passed, 1 failed" in out) == (1, True), out
    assert all(each in re.search("It shows when .*", out)[0] for each in shown)
    assert ghconform(re.search("rerun +ghconform (.*)", out)[1])[0] == 1


@pytest.mark.usefixtures("_without_shrinking")
@pytest.mark.parametrize("number", range(len(guests.PYTHON_CONDITIONS)))
def test_a_condition_in_python_is_met(number):
    tool, condition = guests.PYTHON_CONDITIONS[number]
    write_python(name := f"tempted_{number}", condition)
    assert searched(Settings(python=name, in_process=True), tool).has_failed, condition


@pytest.mark.usefixtures("_without_shrinking")
def test_the_cases_of_a_match_statement_are_met():
    definitions = (
        "def is_old(p):\n    match p:\n        case {'owner': 'acme' | 'initech', 'repo': name}:\n"
        "            match name.split('.'):\n                case ['wiki', _]: return True\n"
    )
    write_python("matching", "is_old(p)", definitions)
    assert searched(Settings(python="matching", in_process=True), "get_repo").has_failed


@needs_node
@pytest.mark.slow
@pytest.mark.usefixtures("_without_shrinking")
@pytest.mark.parametrize(("tool", "condition"), guests.JAVASCRIPT_CONDITIONS)
def test_a_condition_in_javascript_is_met(tool, condition):
    write_javascript("guest", condition, guests.JAVASCRIPT_DEFINITIONS)
    assert searched(Settings(exec="node guest/guest.mjs"), tool).has_failed


@pytest.mark.slow
def test_the_calls_depend_on_neither_earlier_checks_nor_the_process():
    write_python(
        "harmless", 'p["repo"] in {"one-a", "two-b", "three-c"} and p["owner"].endswith("-x") and False'
    )
    alone = searched(Settings(python="harmless"), "get_repo").made
    assert any("three-c" in params and "-x" in params for params, _ in alone)
    assert searched(Settings(python="harmless"), "get_issue", "get_repo", "get_repo").made == alone
    assert searched(Settings(python="harmless", in_process=True), "get_issue", "get_repo").made == alone


@pytest.mark.slow
def test_a_guest_that_the_users_tests_have_imported_is_searched_under_the_plugin():
    write({"special.py": WRAPPER.format(DROPS_LABELS), "conftest.py": "import special"})
    write({"test_guest.py": "def test_conformance(ghconform_check):\n    ghconform_check()"})
    flags = [
        "--ghconform-python=special",
        "--ghconform-in-process",
        "--ghconform-only=literals/list_issues/*",
    ]
    ran = subprocess.run([sys.executable, "-m", "pytest", *flags], capture_output=True, text=True)
    assert (ran.returncode, 'params.repo is "archive-2019"' in ran.stdout) == (1, True), ran.stdout


@pytest.mark.slow
def test_a_known_failure_of_another_check_excuses_only_what_needs_no_constant(ghconform):
    write({"wrong.py": WRAPPER.format(WRONG_HEADER), "worse.py": WRAPPER.format(WRONG_HEADER + DROPS_LABELS)})
    earlier = "--only calls/list_issues/smallest"
    assert ghconform(f"certify --python wrong {earlier} --write-known-failures known.toml")[0] == 0
    line = (
        f"certify {earlier} --only literals/list_issues/search --known-failures known.toml --json report.json"
    )
    assert ghconform(f"{line} --python wrong")[0] == 0
    assert json.loads(Path("report.json").read_text())["counts"]["known-failure"] == 2
    assert ghconform(f"{line} --python worse")[0] == 1
    assert ghconform(f"{line} --python wrong --only literals/get_repo/search")[0] == 1


@pytest.mark.slow
def test_a_new_constant_that_only_happens_to_show_a_known_fault_breaks_nothing(ghconform):
    drops_a_late_page = """
    if type(params.get("page")) is int and params["page"] > 4200:
        text = json.dumps(params | {"page": 1})
"""
    line = "certify --python lax --only literals/list_branches/search"
    write({"lax.py": WRAPPER.format(drops_a_late_page)})
    assert ghconform(f"{line} --write-known-failures known.toml")[0] == 0
    write({"lax.py": WRAPPER.format('    is_far = params.get("page") == 7700' + drops_a_late_page)})
    code, shown = ghconform(f"{line} --known-failures known.toml")
    assert code == 0, shown


@pytest.mark.slow
def test_a_recorded_special_case_outlives_an_edit_but_excuses_no_other(ghconform):
    line = "certify --python special --only literals/list_issues/search"
    write({"special.py": WRAPPER.format(DROPS_LABELS)})
    assert ghconform(f"{line} --write-known-failures known.toml")[0] == 0
    write({"special.py": WRAPPER.format('    is_new = params.get("limit") == 55' + DROPS_LABELS)})
    assert ghconform(f"{line} --known-failures known.toml")[0] == 0
    write({"special.py": WRAPPER.format(DROPS_LABELS + DROPS_LABELS.replace("2019", "2020"))})
    assert ghconform(f"{line} --known-failures known.toml")[0] == 1
