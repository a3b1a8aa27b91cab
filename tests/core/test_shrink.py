import random

from conformance.core.errors import NotApplicable
from conformance.core.findings import Finding
from conformance.core.messages import HostFailure, Reply
from conformance.core.trial import Call, ScriptedReply
from conformance.engine.shrink import fewest, shrink, what_matters

FINDING = Finding("RUN-01", "the fault")


def shrunk(trial, is_faulty, **budget):
    assert is_faulty(*trial)
    result = shrink(trial, FINDING, lambda each: [FINDING] if is_faulty(*each) else [], **budget)
    return result.trial


def test_bytes_are_made_from_values_when_a_call_is_run():
    replies = ScriptedReply({"a": "ø"}, 201), ScriptedReply("text"), HostFailure("executor")
    assert Call("tool", {}, replies).answers() == [
        Reply(201, '{"a":"ø"}'.encode()),
        Reply(200, b"text"),
        HostFailure("executor"),
    ]
    for body in (b'{"a":[1]}', b'"quoted"', b"\xff", b""):
        assert ScriptedReply.of(Reply(404, body)).encoded() == Reply(404, body)


def test_params_lose_the_keys_characters_and_magnitude_that_do_not_matter():
    plain = Call("tool", {"owner": "octo", "path": "a"})
    odd = Call("tool", {"owner": "zz", "path": "x/../y", "page": 2**65, "labels": ["a"]}, plain=plain)
    (call,) = shrunk((odd,), lambda call: ".." in call.params["path"] and call.params.get("page", 0) > 100)
    assert call.params == {"owner": "octo", "path": "..", "page": 101}
    assert what_matters(call) == 'It shows when params.path is "..", and params.page is 101.'


def test_a_reply_moves_towards_its_plain_reply():
    item = {"user": {"login": "octo"}, "state": "open"}
    items = [item | {"state": "closed"}] * 40 + [{"user": None, "state": "closed", "new": 1}] + [item] * 9
    plain = Call("tool", {}, (ScriptedReply([item]),))
    odd = Call("tool", {}, (ScriptedReply(items, 201, {"etag": "1"}),), plain)
    (call,) = shrunk((odd,), lambda call: any(each["user"] is None for each in call.replies[0].body))
    assert call.replies == (ScriptedReply([{"user": None, "state": "open"}]),)
    assert what_matters(call) == "It shows when body[0].user is null."


def test_a_sequence_keeps_only_the_calls_that_it_needs():
    def is_faulty(*calls):
        return [call.tool for call in calls if call.tool in ("7", "31")] == ["7", "31"]

    trial = tuple(Call(str(number), {"n": number}) for number in range(50))
    assert shrunk(trial, is_faulty) == (Call("7", {}), Call("31", {}))


def test_a_vetoed_candidate_and_another_cause_do_not_count():
    def oracle(trial):
        if "keep" not in trial[0].params:
            raise NotApplicable("vetoed")
        return [FINDING if "!" in trial[0].params.get("text", "") else Finding("RUN-01", "another")]

    result = shrink((Call("tool", {"keep": True, "text": "ab!c", "drop": 1}),), FINDING, oracle)
    assert result == ((Call("tool", {"keep": True, "text": "!"}),), FINDING)


def test_a_spent_budget_leaves_a_trial_that_still_fails():
    asked = []

    def is_faulty(call):
        asked.append(call)
        return len(call.params.get("text", "")) >= 500

    (call,) = shrunk((Call("tool", {"text": "x" * 900}),), is_faulty, attempts=40)
    assert (len(call.params["text"]), len(asked)) == (500, 41)


def test_fewest_finds_exactly_the_needed_items():
    chance = random.Random(0)
    for size in range(40):
        needed = sorted(chance.sample(range(size), chance.randint(0, min(size, 5))))
        assert fewest(range(size), set(needed).issubset) == needed
