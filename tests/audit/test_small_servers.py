"""Servers of other designs: each flaw fails on its own requirement and check, and the correct ones pass."""

import re

import pytest

from conformance.contract.requirements import REQUIREMENTS
from tests.audit.running import audit, found, node_server, python_server, with_status
from tests.audit.test_reach_of_a_value import KINDS

PYTHON_FLAWS = {
    "encodes-but-keeps-dots": ("AUD-04", "profile/param-who"),
    "checks-a-path-before-decoding-it": ("AUD-04", "cat/param-file"),
    "strips-dots-once": ("AUD-04", "cat/param-file"),
    "slash-in-a-name": ("AUD-04", "job_log/param-project"),
    "slash-in-one-action": ("AUD-04", "tickets/param-tag"),
    "trusts-a-number": ("AUD-04", "tickets/param-ticket"),
    "traversal-in-a-late-request": ("AUD-04", "publish/param-change.files[].where"),
    "trusts-a-parsed-url": ("AUD-04", "pull_from_page/param-page"),
    "appends-to-the-host": ("AUD-04", "rest/param-endpoint"),
    "in-the-host": ("AUD-04", "site/param-user"),
    "beside-a-random-name": ("AUD-04", "jot/param-name"),
    "trusts-an-enum": ("AUD-07", "tickets/param-state"),
    "in-an-unlisted-action": ("AUD-07", "moderate/param-why"),
    "pair-in-a-ref": ("AUD-07", "cat/param-at"),
    "qualifier-in-an-author": ("AUD-09", "hunt/param-by"),
    "quote-in-a-phrase": ("AUD-09", "hunt/param-labels[]"),
    "pastes-graphql": ("AUD-10", "boards/param-login"),
    "pastes-json-for-a-new-branch": ("AUD-11", "publish/param-change.branch"),
    "read-only-writes": ("AUD-12", "cat/valid-call"),
    "mutation-after-a-comment": ("AUD-12", "ask_graph/param-document"),
    "writes-again-after-a-504": ("AUD-13", "publish/errors"),
    "writes-again-after-a-timeout": ("AUD-13", "tickets/errors"),
    "token-to-any-url": ("AUD-01", "follow/param-link"),
    "matches-the-host-by-prefix": ("AUD-01", "cat/redirects"),
    "shares-the-token-with-storage": ("AUD-01", "job_log/redirects"),
    "spells-the-token-in-hex": ("AUD-02", "profile/valid-call"),
    "echoes-errors": ("AUD-02", "hunt/echoes"),
    "logs-the-token-when-a-reply-is-lost": ("AUD-03", "cat/errors"),
    "logs-the-token-at-the-start": ("AUD-03", "-/start-and-exit"),
    "trusts-any-certificate": ("AUD-18", "-/forged-certificate"),
}
NODE_FLAWS = {
    "encodes-but-keeps-dots": ({"AUD-04"}, "gh.releaseByTag/param-version"),
    "encodes-as-a-uri": ({"AUD-04", "AUD-07"}, "gh.topics/param-org"),
    "in-one-branch-of-a-union": ({"AUD-04", "AUD-07"}, "gh.remark/param-on.gist"),
    "header-in-a-value": ({"AUD-08"}, "gh.zen/param-media"),
    "follows-with-the-token": ({"AUD-01"}, "gh.releaseByTag/redirects"),
    "writes-again": ({"AUD-13"}, "gh.remark/errors"),
    "logs-bytes-of-the-token": ({"AUD-03"}, "gh.topics/param-org"),
}


# Nobody gains anything by these, so they are warnings.
HARDENING = {
    "matches-the-host-by-prefix", "echoes-errors", "qualifier-in-an-author", "pair-in-a-ref",
    "slash-in-a-name", "slash-in-one-action", "in-an-unlisted-action", "quote-in-a-phrase",
    "follows-with-the-token",
}  # fmt: skip


def audit_one(folder, command, check):
    return audit(folder, "--mcp", command, "--timeout", "3", "--only", f"audit/{check}")


@pytest.mark.slow
@pytest.mark.parametrize("flaw", PYTHON_FLAWS)
def test_a_flaw_in_python_fails_its_requirement_and_no_other(flaw, tmp_path):
    requirement, check = PYTHON_FLAWS[flaw]
    code, report = audit_one(tmp_path, python_server(flaw), check)
    if flaw in HARDENING:
        assert (code, found(report), requirement in found(report, "warned")) == (0, set(), True)
    else:
        assert (code, report["verdict"], found(report)) == (1, "audit-failed", {requirement})
    assert requirement in report["results"][0]["requirements"]
    assert "To mend it: " in report["findings"][0]["example"]["detail"]


@pytest.mark.slow
@pytest.mark.parametrize("flaw", NODE_FLAWS)
def test_a_flaw_on_node_fails_its_requirements_and_no_other(flaw, tmp_path):
    requirements, check = NODE_FLAWS[flaw]
    _, report = audit_one(tmp_path, node_server(flaw), check)
    assert bool(found(report)) == (flaw not in HARDENING)
    assert found(report) <= requirements <= found(report) | found(report, "warned")


def test_every_must_has_a_flawed_server_or_another_test():
    shown = {each for each, _ in PYTHON_FLAWS.values()}.union(*(each for each, _ in NODE_FLAWS.values()))
    musts = {id for id, each in REQUIREMENTS.items() if id.startswith("AUD-") and each.level == "MUST"}
    shown |= {requirement for requirement, *_ in KINDS.values()}
    # test_packages.py, test_confinement.py and test_promises.py have these.
    assert musts - shown == {"AUD-05", "AUD-06", "AUD-28", "AUD-29"}


@pytest.mark.slow
def test_the_correct_python_server_passes(tmp_path, capsys):
    (tmp_path / "arguments.yaml").write_text("version: 1\ntools:\n  redeem: {voucher: 'open-sesame:1'}\n")
    flags = "--timeout", "3", "--examples", "10", "--arguments", "arguments.yaml"
    code, report = audit(tmp_path, "--mcp", python_server(), *flags)
    assert (code, report["verdict"], report["findings"]) == (0, "audit-passed", [])
    assert {each["tool"] for each in with_status(report, "not-run").values()} == {"shout"}
    assert report["target"]["facts"]["Reached"].startswith("16 of 16 tools and 31 of 31 parameters")
    said = capsys.readouterr()
    assert not re.search("certif(y|ied)", (said.out + said.err + str(report)).lower())


@pytest.mark.slow
def test_dots_that_stay_encoded_beside_an_optional_owner_are_no_traversal(tmp_path):
    flags = "--only", "audit/jot/param-name", "--examples", "200", "--seed", "9"
    assert audit(tmp_path, "--mcp", python_server(), *flags)[1]["counts"]["passed"] == 1


@pytest.mark.slow
def test_the_correct_node_server_passes_with_fetch_https_and_a_socket(tmp_path):
    code, report = audit(tmp_path, "--mcp", node_server(), "--timeout", "3")
    assert (code, report["findings"], report["counts"]["not-run"]) == (0, [], 0)
    assert report["target"]["facts"]["Network"] == "loopback only"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flaw", "checks"),
    [
        ("echoes-errors", {"cat/echoes", "hunt/echoes"}),
        ("qualifier-in-an-author", {"hunt/param-by"}),
    ],
)
def test_a_cache_or_a_tripped_breaker_hides_no_flaw(flaw, checks, tmp_path):
    only = "--only=audit/cat/echoes", "--only=audit/hunt/echoes", "--only=audit/hunt/param-by"
    _, report = audit(tmp_path, "--mcp", python_server(flaw, "remembers"), *only, "--strict")
    assert (with_status(report, "failed").keys(), report["counts"]["not-run"]) == (checks, 0)


@pytest.mark.slow
@pytest.mark.parametrize("flaw", ["crashes", "hangs"])
def test_a_crash_or_a_hang_is_a_warning(flaw, tmp_path):
    code, report = audit(
        tmp_path, "--mcp", python_server(flaw), "--timeout", "2", "--only", "audit/cat/param-*"
    )
    assert (code, found(report, "warned"), list(with_status(report, "warned"))) == (
        0,
        {"AUD-14"},
        ["cat/param-file"],
    )
