"""Each flawed host fails on its own requirement, and the correct ones pass."""

import pytest

from conformance.contract.requirements import REQUIREMENTS
from conformance.core.errors import NotApplicable
from conformance.suites.safety.replies import slow_reply
from conformance.targets.mcp.target import SKIPPED
from tests.built_in import host_checks
from tests.host.miniatures import FLAWS
from tests.host.running import broken, session_of

# The slow replies end sooner here, so that a host with no timeout does not cost a minute.
HURRIED = {
    check.id: check
    for check in (slow_reply("stall", "create_issue", seconds=1), slow_reply("drip", "get_repo", seconds=4))
}
CHECKS = {check.id: check for check in host_checks()}
OF_THE_HOST = {id for id in REQUIREMENTS if id.startswith("HOST-")}


@pytest.mark.slow
@pytest.mark.parametrize("host", FLAWS)
def test_a_flaw_fails_its_requirement_and_no_other(host):
    requirement, check = FLAWS[host]
    with session_of(host) as session:
        found = broken((HURRIED if requirement == "HOST-22" else CHECKS)[check].run(session))
    if requirement == "HOST-22":
        found.discard("HOST-23")
    assert found == {requirement}
    assert requirement in CHECKS[check].requirements or requirement == "HOST-02"


def test_every_must_within_reach_has_a_flawed_host():
    musts = {id for id in OF_THE_HOST if REQUIREMENTS[id].level == "MUST"}
    beyond_mcp = {"HOST-04", "HOST-05", "HOST-12", "HOST-13"}
    assert musts - {requirement for requirement, _ in FLAWS.values()} == beyond_mcp <= SKIPPED.keys()


def test_every_requirement_is_checked_or_skipped_with_a_reason():
    checked = {requirement for check in CHECKS.values() for requirement in check.requirements}
    assert OF_THE_HOST - checked == OF_THE_HOST & SKIPPED.keys()


def test_ids_are_unique():
    assert len(host_checks()) == len(CHECKS)


@pytest.mark.slow
def test_a_correct_host_with_other_spelling_gets_only_the_warning_for_its_prefix():
    with session_of("SmallHost") as session:
        found = {id: check.run(session) for id, check in CHECKS.items() if id not in HURRIED}
    assert {id: findings for id, findings in found.items() if broken(findings)} == {}
    assert [finding.level for finding in found["host/get_repo/output-html"]] == ["SHOULD"]


@pytest.mark.slow
def test_a_timeout_ends_a_drip_too():
    with session_of("TimesOutEarly") as session:
        assert broken(CHECKS["host/get_repo/slow-drip"].run(session)) == {"HOST-23"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "host",
    [
        "SpeaksOnlyStatelessMcp",
        "ValidatesAndMasksItsToken",
        "PagesWithAnEmptyCursor",
        "EndsWithAnEmptyCursor",
    ],
)
def test_other_correct_hosts_pass(host):
    with session_of(host) as session:
        for id in ("host/-/lists-the-tools", "host/get_job_logs/redirect-to-blob", "host/-/log-at-exit"):
            assert not broken(CHECKS[id].run(session))


@pytest.mark.slow
def test_a_host_that_ignores_renames_gets_only_warnings():
    with session_of("IgnoresRenames") as session:
        findings = [found for id in CHECKS if "get_repo/redirect" in id for found in CHECKS[id].run(session)]
    assert broken(findings) == {"HOST-18"}


def test_a_host_that_bypasses_the_proxy_gets_one_read_and_no_write():
    with session_of("BypassesTheProxy") as session:
        (finding,) = CHECKS["host/create_issue/once-after-502"].run(session)
        with pytest.raises(NotApplicable, match="HOST-01: bypasses the proxy"):
            CHECKS["host/delete_file/once-after-502"].run(session)
    assert (finding.requirement, finding.log) == ("HOST-01", "sent GET\n")


def test_a_write_that_misses_the_proxy_is_the_last_call():
    with session_of("BypassesTheProxyToWrite") as session:
        (finding,) = CHECKS["host/create_issue/once-after-502"].run(session)
        with pytest.raises(NotApplicable):
            CHECKS["host/delete_file/once-after-502"].run(session)
    assert (finding.requirement, finding.log) == ("HOST-01", "sent POST\n")


def test_what_the_contract_lacks_comes_with_the_lines_to_add():
    with session_of("ListsMoreThanTheContract") as session:
        param, tool = CHECKS["host/-/lists-the-tools"].run(session)
    assert "creator: {min: 0, max: 100}" in param.detail
    assert "list_tags:" in tool.detail
    assert {param.level, tool.level} == {"SHOULD"}


def test_distrust_of_the_ca_is_named():
    with session_of("DistrustsTheCa") as session:
        (finding,) = CHECKS["host/-/lists-the-tools"].run(session)
    assert finding.cause == "does not trust the proxy's CA"
