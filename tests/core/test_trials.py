"""The checks that run a generator's calls, on the one loop."""

from conformance.core.jsonvalue import parse
from conformance.core.trial import Call, ScriptedReply
from conformance.engine.session import GuestSession, Listener
from conformance.engine.trials import RandomCheck, TrialCheck, case_for
from conformance.targets.in_process import InProcessGuest
from tests.built_in import TOOLS
from tests.fuzz.guests import DropsPercentSigns
from tests.mutants.wrappers import reference

TOOL = TOOLS["remove_issue_label"]
PLAIN = Call(TOOL.name, TOOL.smallest)


def named(name):
    return Call(TOOL.name, TOOL.smallest | {"name": name}, plain=PLAIN)


def random_check(generate):
    return RandomCheck("id", TOOL, "label", (), generate, examples=5)


def test_requests_beyond_the_scripted_replies_are_answered_too():
    tool = TOOLS["list_issues"]
    call = Call(tool.name, tool.smallest | {"limit": 1}, (ScriptedReply([{"pull_request": {}}]),))
    assert [parse(answer.body) for answer in case_for("id", tool, call).answers] == [
        [{"pull_request": {}}],
        [],
    ]


def test_the_first_call_that_fails_is_shrunk_and_all_are_counted():
    check = TrialCheck("id", TOOL, lambda: map(named, ["fine", "100% sure", "5%"]))
    [finding] = check.run(GuestSession(InProcessGuest(DropsPercentSigns())))
    assert (finding.requirement, finding.calls, finding.first_call) == ("REQ-03", 2, 1)
    assert finding.detail == 'It shows when params.name is "%".'
    assert finding.case["cases"][0]["params"]["name"] == "%"


def test_a_session_shrinks_a_random_finding_only_once():
    check, session = random_check(lambda *_: [named("5%")]), GuestSession(InProcessGuest(DropsPercentSigns()))
    [first], [second] = check.run(session), check.run(session)
    assert [each.case["cases"][0]["params"]["name"] for each in (first, second)] == ["%", "5%"]
    assert first.fingerprint == second.fingerprint


class UrlLog(Listener):
    def __init__(self, most):
        self.urls, self.most = [], most

    def call(self, case, seen):
        self.urls.append(seen.requests[0].url)

    def wants_more(self):
        return len(self.urls) < self.most


def test_a_generator_can_build_on_what_a_listener_heard_until_the_listener_has_had_enough():
    log, session = UrlLog(most=3), GuestSession(InProcessGuest(reference))

    def generate(seed, examples):
        for _ in range(examples):
            yield named(f"after-{len(log.urls)}")

    with session.heard_by(log):
        assert random_check(generate).run(session) == []
    assert [url.rpartition("/")[2] for url in log.urls] == ["after-0", "after-1", "after-2"]
