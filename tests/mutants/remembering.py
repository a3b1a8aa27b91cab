"""Guests that remember. Each is right on any one call."""

import json

from tests.mutants.wrappers import Call, Wrapped, failure, loads


class Remembering(Wrapped):
    def __init__(self):
        super().__init__(self.behave)
        self.known = {}

    def hearing(self, call, listen):
        def http(request):
            answer = call.http(request)
            listen(answer)
            return answer

        return call.run(http=http)


class DropsARepeatedComment(Remembering):
    def behave(self, call):
        if call.tool == "create_issue_comment" and call.params in self.known:
            return self.known[call.params]
        outcome = call.run()
        if call.tool == "create_issue_comment" and outcome["type"] == "success":
            self.known[call.params] = outcome
        return outcome


class SuppliesTheShaThatItRead(Remembering):
    def behave(self, call):
        if call.tool == "create_or_update_file" and call.is_valid and "sha" not in call.values:
            sha = self.known.get(call.values["path"])
            return (call.with_values(call.values | {"sha": sha}) if sha else call).run()
        outcome = call.run()
        if call.tool == "get_file_content" and isinstance(file := loads(outcome.get("output")), dict):
            self.known[call.values["path"]] = file.get("sha")
        return outcome


class WaitsOutARateLimit(Remembering):
    def behave(self, call):
        if self.known and call.tool == "create_repo":
            return failure("github_api_error_status_429", "client")

        def listen(answer):
            if call.tool == "get_repo" and answer.get("headers", {}).get("retry-after") == "3600":
                self.known["limited"] = True

        return self.hearing(call, listen)


class OpensACircuitBreaker(Remembering):
    def behave(self, call):
        if self.known.get("row", 0) >= 10 and call.is_valid:
            self.known["row"] = 0
            return failure("github_api_request_failed", "operation-failed")
        return self.hearing(
            call,
            lambda answer: self.known.update(
                row=(self.known.get("row", 0) + 1) * (answer.get("status") == 503)
            ),
        )


class KeepsTheLastFilter(Remembering):
    def behave(self, call):
        if call.tool != "list_branches" or not call.is_valid:
            return call.run()
        self.known |= {key: value for key, value in call.values.items() if key == "protected"}
        return Call(json.dumps(self.known | call.values), call.context, call.http).run()


class CachesByNumberAlone(Remembering):
    def behave(self, call):
        if call.tool != "get_issue" or not call.is_valid:
            return call.run()
        key, repo = call.values["issue_number"], call.values["repo"]
        if key in self.known and self.known[key][0] != repo:
            return self.known[key][1]
        self.known[key] = repo, call.run()
        return self.known[key][1]
