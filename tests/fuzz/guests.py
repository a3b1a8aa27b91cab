"""The reference with one fault each, of a kind that only generated inputs meet."""

import json

from reference_impl.guest import guest as reference


class _Wrapper:
    schema, description = reference.schema, reference.description


class DropsPercentSigns(_Wrapper):
    def execute(self, params, context, http):
        return reference.execute(
            params, context, lambda sent: http(sent | {"url": sent["url"].replace("%25", "")})
        )


class SendsBeforeItRejects(_Wrapper):
    def execute(self, params, context, http):
        outcome = reference.execute(params, context, http)
        if outcome.get("code", "").startswith("Invalid ref"):
            reference.execute("{}", '{"capability_id":"github.get_authenticated_user"}', http)
        return outcome


class HasAnotherTimeout(_Wrapper):
    def execute(self, params, context, http):
        return reference.execute(params, context, lambda sent: http(sent | {"timeout_ms": 5000}))


class CallsEveryRejectionInput(_Wrapper):
    """Section 9 allows this."""

    def execute(self, params, context, http):
        outcome = reference.execute(params, context, http)
        return outcome | {"kind": "input"} if outcome.get("code", "").startswith("Invalid ref") else outcome


class SkipsAnIssueOnLaterPages(_Wrapper):
    def execute(self, params, context, http):
        outcome = reference.execute(params, context, http)
        if outcome["type"] == "success" and json.loads(params).get("page", 1) > 2:
            return outcome | {"output": json.dumps(json.loads(outcome["output"])[1:])}
        return outcome


class FailsEveryOtherCall(_Wrapper):
    calls = 0

    def execute(self, params, context, http):
        self.calls += 1
        return reference.execute(params if self.calls % 2 else "{", context, http)


class Crashes(_Wrapper):
    def execute(self, params, context, http):
        raise RuntimeError("\x1b[2Jbroken")


class IsInterruptedAfterAFault(DropsPercentSigns):
    calls = 0

    def execute(self, params, context, http):
        self.calls += 1
        if self.calls == 1500:
            raise KeyboardInterrupt
        return super().execute(params, context, http)


class DoublesPercentSigns(_Wrapper):
    def execute(self, params, context, http):
        return reference.execute(
            params, context, lambda sent: http(sent | {"url": sent["url"].replace("%25", "%2525")})
        )


class LacksGetRepo(_Wrapper):
    def execute(self, params, context, http):
        return reference.execute(params, context and context.replace('.get_repo"', '.nothing"'), http)


class RejectsEverything(_Wrapper):
    def execute(self, params, context, http):
        return reference.execute("{", context, http)
