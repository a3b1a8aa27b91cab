from conformance.engine.give_up import CRASHES_IN_A_ROW, HANGS_IN_A_TOOL, GiveUpPolicy, Responsiveness


def policy_after(*notes):
    policy = GiveUpPolicy()
    for tool, responsiveness, times in notes:
        for _ in range(times):
            policy.note(tool, responsiveness)
    return policy


def test_one_broken_tool_is_skipped_and_the_run_goes_on():
    policy = policy_after(("a", Responsiveness.CRASHED, CRASHES_IN_A_ROW))
    assert "no well-formed outcome" in policy.reason_to_skip("a")
    assert (policy.reason_to_skip("b"), policy.reason_to_stop()) == ("", "")


def test_a_tool_that_has_answered_may_crash_but_not_hang():
    answered = "a", Responsiveness.ANSWERED, 1
    assert policy_after(answered, ("a", Responsiveness.CRASHED, 100)).reason_to_skip("a") == ""
    assert "out of time" in policy_after(
        answered, ("a", Responsiveness.HUNG, HANGS_IN_A_TOOL)
    ).reason_to_skip("a")


def test_a_run_stops_when_several_tools_hang_and_none_answers():
    hangs = [(tool, Responsiveness.HUNG, 1) for tool in "abc"]
    assert "in any check" in policy_after(*hangs).reason_to_stop()
    assert policy_after(*hangs, ("d", Responsiveness.ANSWERED, 1)).reason_to_stop() == ""
