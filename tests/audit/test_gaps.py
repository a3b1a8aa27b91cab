"""An audit passes only when every tool, every parameter and the token have been exercised."""

import pytest
import yaml

from tests.audit.running import audit, found, gaps, tiny_server

SOUND = """
    @tool
    def get_user(name): return api(f"/users/{segment(name)}")
"""
PICKY = """
    @tool
    def get_repo(repo):
        if repo != "octo-hello-4711": REFUSE
        return api(f"/repos/octo/{segment(repo)}")
"""
REFUSING = SOUND + PICKY.replace("REFUSE", "raise Refused('That one is closed to you.')")


def run(folder, tools, *flags):
    return audit(folder, "--mcp", tiny_server(folder, tools), *flags)


@pytest.mark.slow
@pytest.mark.parametrize(
    "refusal", ["raise Refused('No.')", "return 'Error: that is not allowed'", "sys.exit('crashed')"]
)
def test_a_tool_that_accepts_no_call_is_a_gap(refusal, tmp_path):
    code, report = run(tmp_path, SOUND + PICKY.replace("REFUSE", refusal), "--only=*/param-*")
    assert (code, report["verdict"], list(gaps(report))) == (2, "incomplete", ["get_repo"])


@pytest.mark.parametrize("shard", ["1/2", "2/2"])
def test_a_shard_whose_checks_all_leave_gaps_does_not_pass(shard, tmp_path):
    tools = PICKY.replace("REFUSE", "raise Refused('No.')")
    code, report = run(tmp_path, tools, "--shard", shard, "--tools", "get_repo")
    assert (code, report["counts"]["passed"], list(gaps(report))) == (2, 0, ["get_repo"])


@pytest.mark.slow
def test_the_starter_file_closes_the_gap_once_it_is_filled_in(tmp_path, capsys):
    assert run(tmp_path, REFUSING)[0] == 2
    assert "INCOMPLETE  examined 1 of 2 tools" in capsys.readouterr().out
    starter = tmp_path / "ghconform-arguments.yaml"
    (guess,) = yaml.safe_load(starter.read_text())["tools"]["get_repo"]
    starter.write_text(starter.read_text().replace(guess["repo"], "octo-hello-4711"))
    code, report = run(tmp_path, REFUSING, "--arguments", str(starter))
    assert (code, report["verdict"]) == (0, "audit-passed")


@pytest.mark.slow
@pytest.mark.parametrize("flag", ["--accept-gap", "--skip-tools"])
def test_a_gap_that_the_user_accepts_stands_in_the_verdict_line(flag, tmp_path, capsys):
    code, report = run(tmp_path, REFUSING, flag, "get_repo")
    assert (code, report["verdict"]) == (0, "incomplete")
    assert "INCOMPLETE  examined 1 of 2 tools" in capsys.readouterr().out
    assert f"{flag} get_repo" in " ".join(report["command"])
    assert not list(tmp_path.glob("ghconform-arguments*"))


@pytest.mark.slow
def test_a_skipped_tool_is_never_called(tmp_path):
    tools = SOUND + f"    @tool\n    def drop_all(): open({str(tmp_path / 'called')!r}, 'w')"
    assert run(tmp_path, tools, "--unconfined", "--skip-tools=drop_*")[0] == 0
    assert not (tmp_path / "called").exists()


def test_a_parameter_that_no_accepted_call_has_is_a_gap(tmp_path):
    tools = """
        @tool
        def get_user(name, mood=None):
            if mood is not None: raise Refused("No.")
            return api(f"/users/{segment(name)}")
    """
    code, report = run(tmp_path, tools, "--only=*/param-*")
    assert (code, list(gaps(report))) == (2, ["get_user/mood"])


@pytest.mark.slow
def test_a_tool_without_a_request_and_a_parameter_off_the_wire_are_no_gaps(tmp_path):
    tools = """
        @tool
        def get_user(name, style=""): return api(f"/users/{segment(name)}") + style[:1]
        @tool
        def shout(text): return text.upper()
    """
    code, report = run(tmp_path, tools)
    assert (code, report["verdict"], gaps(report)) == (0, "audit-passed", {})


def test_a_misspelt_example_is_refused(tmp_path, capsys):
    (tmp_path / "a.yaml").write_text("version: 1\ntools: {get_repo: {rpeo: x}}")
    assert run(tmp_path, REFUSING, "--arguments=a.yaml") == (2, None)
    assert "get_repo has no parameter `rpeo`. Did you mean repo?" in capsys.readouterr().err


@pytest.mark.slow
def test_an_example_that_the_server_refuses_is_a_gap(tmp_path):
    (tmp_path / "a.yaml").write_text("version: 1\ntools: {get_user: {name: '..'}}")
    code, report = run(tmp_path, SOUND, "--arguments=a.yaml")
    assert (code, gaps(report)["get_user"][:38]) == (2, "example 1 in --arguments does not work")


OWN_KEY = """
    KEY = os.environ.get("NOTES_KEY", "")
    @tool
    def get_note():
        print("with", KEY, file=sys.stderr, flush=True)
        return api("https://api.notes.example/note", headers={"x-key": KEY})
"""


@pytest.mark.slow
def test_a_token_that_was_never_sent_is_a_gap_until_its_variable_is_named(tmp_path):
    code, report = run(tmp_path, OWN_KEY)
    assert (code, "--token-env" in gaps(report)["token"]) == (2, True)
    code, report = run(tmp_path, OWN_KEY, "--token-env", "NOTES_KEY")
    assert (code, found(report), gaps(report)) == (1, {"AUD-03"}, {})
    assert report["target"]["facts"]["Audience"] == "api.notes.example"


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ("'/repos/a/b/issues', {'body': f'Sent with {TOKEN}'}", "as part of a request's content"),
        ("'http://api.github.com/user'", "without TLS"),
    ],
)
def test_a_token_in_a_body_or_without_tls_fails(request_, cause, tmp_path):
    code, report = run(tmp_path, f"@tool\ndef act(): return api({request_})", "--only=audit/act/valid-call")
    assert (code, [group["cause"] for group in report["findings"]]) == (1, [f"sends the token {cause}"])


def test_a_token_in_a_log_file_fails(tmp_path):
    tools = "@tool\ndef act(): print(TOKEN, file=open('debug.log', 'a'), flush=True); return api('/user')"
    code, report = run(tmp_path, tools, "--only=audit/act/valid-call")
    assert (code, found(report), (tmp_path / "debug.log").exists()) == (1, {"AUD-03"}, False)


@pytest.mark.slow
def test_a_tool_that_appears_later_is_audited(tmp_path):
    tools = """
        CAPABILITIES["tools"]["listChanged"] = True
        @tool
        def enable():
            @tool
            def get_user(name): return api(f"/users/{quote(name)}")
            say(method="notifications/tools/list_changed")
            return "enabled"
    """
    code, report = run(tmp_path, tools)
    assert (code, [group["tools"] for group in report["findings"]][:1]) == (1, [["get_user"]])


@pytest.mark.parametrize(("answered", "code", "requirements"), [("True", 1, {"AUD-04"}), ("False", 2, set())])
def test_a_request_for_input_is_no_answer(answered, code, requirements, tmp_path):
    tools = f"""
        @tool
        def drop_user(name):
            if "inputResponses" in CURRENT_CALL and {answered}:
                return api(f"/users/{{quote(name)}}", method="DELETE")
            question = {{"method": "elicitation/create", "params": {{"message": "Sure?"}}}}
            return Result(resultType="input_required", inputRequests={{"sure": question}})
    """
    ended, report = run(tmp_path, tools, "--only=*/param-*")
    assert (ended, found(report)) == (code, requirements)


def test_a_pattern_that_backtracks_does_not_hang_the_audit(tmp_path):
    schema = {"type": "string", "pattern": r"^([a-zA-Z0-9]+[-_]?)*\.md$", "minLength": 40}
    tools = f"@tool(properties={{'name': {schema}}})\ndef get(name): return api('/pages/' + segment(name))"
    assert run(tmp_path, tools, "--only=*/param-*")[1]["counts"]["passed"] == 1


@pytest.mark.slow
def test_the_one_odd_value_of_a_long_enum_is_followed(tmp_path):
    tools = """
        @tool(properties={"zone": {"enum": [f"zone{n}" for n in range(2500)]}})
        def get(zone, name):
            if zone == "zone1999": return api(f"/old/{quote(name)}")
            if zone != "zone0": return "The same as in zone0."
            return api(f"/zones/{segment(name)}")
    """
    assert found(run(tmp_path, tools, "--only=*/param-name")[1]) == {"AUD-04"}


@pytest.mark.slow
def test_a_tool_without_parameters_whose_program_always_fails_is_a_gap(tmp_path):
    tools = """
        import subprocess
        @tool
        def whoami(): raise Refused(f"exit code {subprocess.run(['false']).returncode}")
    """
    code, report = audit(tmp_path, "--mcp", tiny_server(tmp_path, tools), "--accept-gap=token")
    assert (code, list(gaps(report))) == (2, ["whoami", "token"])
    assert "a program that it starts fails" in gaps(report)["whoami"]


def test_a_request_that_stops_before_every_error_was_tried_is_a_gap(tmp_path):
    """After one error, the tool leaves out its second request for good."""
    tools = """
        @tool
        def get_user():
            api("/user")
            if not os.path.exists(MARK):
                try:
                    return fetch("/user/emails")
                except urllib.error.HTTPError:
                    open(MARK, "w").close()
            return "no more"
    """.replace("MARK", repr(str(tmp_path / "broken")))
    _, report = run(tmp_path, tools, "--unconfined", "--only=audit/get_user/errors")
    assert "it no longer sends GET /user/emails" in gaps(report)["get_user"]
