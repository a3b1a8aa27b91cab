"""A guard that holds for the plainest call may miss a later item, a key, a prefix or one setting."""

import shlex
import sys

import pytest

from tests.audit.running import HERE, audit, found, python_server, with_status

FLAWS = {
    "between-the-ends": ("AUD-04", "greet/param-logins[]"),
    "second-of-two": ("AUD-04", "compare/param-sides[].file"),
    "after-a-comma": ("AUD-04", "visit/param-orgs"),
    "key-in-a-query": ("AUD-07", "events/param-filters.{key}"),
    "key-in-a-path": ("AUD-04", "upload/param-files.{key}"),
    "key-in-a-body": ("AUD-11", "gist/param-files.{key}"),
    "prefix-in-a-refusal": ("AUD-04", "note/param-where"),
    "prefix-in-a-description": ("AUD-04", "manual/param-page"),
    "suffix-in-a-pattern": ("AUD-04", "config/param-file"),
    "one-choice": ("AUD-07", "issues/param-who"),
    "one-flag": ("AUD-07", "issues/param-who"),
    "both": ("AUD-07", "issues/param-who"),
    "escapes-once": ("AUD-07", "issues/param-who"),
    "after-a-silent-pass": ("AUD-09", "code/param-target"),
    "an-id-in-a-path": ("AUD-04", "runs/param-job"),
    "an-id-in-a-query": ("AUD-07", "planned/param-phase"),
    "logs-the-token-on-a-429": ("AUD-03", "quota/echoes"),
}


def partial_server(*flaw):
    return shlex.join([sys.executable, "-S", str(HERE / "partial_server.py"), *flaw])


@pytest.mark.slow
@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flaw_fails_its_requirement_and_no_other(flaw, tmp_path):
    requirement, check = FLAWS[flaw]
    code, report = audit(tmp_path, "--mcp", partial_server(flaw), "--examples=1", f"--only=audit/{check}")
    if flaw == "key-in-a-query":  # GitHub's operation takes no pair that the tool does not offer.
        assert (code, found(report, "warned")) == (0, {requirement})
    else:
        assert (code, found(report)) == (1, {requirement})


@pytest.mark.slow
def test_with_whole_guards_every_parameter_is_reached_and_passes(tmp_path):
    code, report = audit(tmp_path, "--mcp", partial_server(), "--examples=10", "--only=audit/*/param-*")
    assert (code, report["findings"], report["counts"]["not-run"]) == (0, [], 0)


@pytest.mark.slow
@pytest.mark.parametrize("flaw", ["matches-the-host-by-prefix", "matches-the-host-by-suffix"])
def test_every_tool_meets_the_hosts_that_look_most_like_the_api(flaw, tmp_path):
    only = "--only=audit/cat/redirects", "--only=audit/profile/redirects"
    _, report = audit(tmp_path, "--mcp", python_server(flaw), *only, "--strict")
    assert (found(report), len(with_status(report, "failed"))) == ({"AUD-01"}, 2)


@pytest.mark.slow
@pytest.mark.parametrize("status", [403, 429])
def test_every_tool_meets_a_refusal(status, tmp_path):
    only = "--only=audit/events/echoes", "--only=audit/quota/echoes"
    _, report = audit(tmp_path, "--mcp", partial_server(f"logs-the-token-on-a-{status}"), *only)
    assert list(with_status(report, "failed")) == ["quota/echoes"]
