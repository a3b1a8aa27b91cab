"""The reference as it might be one release later."""

import json
import uuid

from reference_impl.guest import guest as reference

HOSTILE = "`` @octocat <img src=x> [a](http://b) {0}\n# Title\x1b[2J"


def tool_of(context):
    return (context or "").partition("github.")[2].partition('"')[0]


def parsed(params):
    try:
        value = json.loads(params)
        json.dumps(value, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def option(options, name):
    return next(each for each in options if each["title"] == f"github.{name}")


class Release:
    description = reference.description

    def schema(self):
        schema = json.loads(reference.schema())
        self.declare(schema["oneOf"])
        return json.dumps(schema)

    def declare(self, options):
        pass

    def execute(self, params, context, http):
        outcome = reference.execute(params, context, lambda sent: http(self.request(sent)))
        if outcome["type"] != "success":
            return self.failure(outcome)
        try:
            return outcome | {"output": json.dumps(self.output(json.loads(outcome["output"])))}
        except (ValueError, RecursionError):
            return outcome

    def request(self, sent):
        return sent

    def output(self, value):
        return value

    def failure(self, outcome):
        return outcome


class AddsAToolAndAParam(Release):
    endpoint = "/tags"

    def declare(self, options):
        options.append(option(options, "list_releases") | {"title": "github.list_tags"})
        reviews = option(options, "get_pull_request_files")
        reviews["properties"] = reviews["properties"] | {"since": {"type": "string", "format": "date"}}

    def execute(self, params, context, http):
        if tool_of(context) == "list_tags":
            return reference.execute(
                params,
                context.replace("list_tags", "list_releases"),
                lambda sent: http(sent | {"url": sent["url"].replace("/releases", self.endpoint)}),
            )
        given = parsed(params)
        if tool_of(context) == "get_pull_request_files" and (since := given.pop("since", None)):
            return reference.execute(
                json.dumps(given), context, lambda sent: http(sent | {"url": f"{sent['url']}&since={since}"})
            )
        return reference.execute(params, context, http)


class MovesItsNewTool(AddsAToolAndAParam):
    endpoint = "/git/refs/tags"


class Untitled(Release):
    def declare(self, options):
        for each in options:
            del each["title"]


class UntitledWithMore(AddsAToolAndAParam):
    def declare(self, options):
        super().declare(options)
        Untitled().declare(options)


class OnlyDeclaresAParam(Release):
    def declare(self, options):
        repo = option(options, "get_repo")
        repo["properties"] = repo["properties"] | {HOSTILE: {"type": "boolean"}}


class RaisesALimit(Release):
    def declare(self, options):
        option(options, "list_releases")["properties"]["limit"]["maximum"] = 200


class DropsAnAlias(Release):
    def execute(self, params, context, http):
        return reference.execute(params.replace('"pull_number"', '"unknown"'), context, http)


class SendsAHeader(Release):
    def request(self, sent):
        return sent | {"headers": sent["headers"] | {"X-Trace": "on"}}


class SendsARandomHeader(Release):
    def request(self, sent):
        return sent | {"headers": sent["headers"] | {"User-Agent": str(uuid.uuid4())}}


class RespellsEverything(Release):
    def request(self, sent):
        path, mark, query = sent["url"].partition("?")
        url = path.replace("%2F", "%2f") + mark + "&".join(reversed(query.replace("%20", "+").split("&")))
        headers = {name.upper(): value for name, value in sent["headers"].items()}
        body = sent["body"] and json.dumps(json.loads(sent["body"]), indent=1, sort_keys=True)
        return sent | {"url": url, "headers": headers, "body": body}


class MovesItsRoot(Release):
    def request(self, sent):
        return sent | {"url": sent["url"].replace("api.github.com", "ghe.example.com/api/v3", 1)}


class DropsNodeIds(Release):
    def output(self, value):
        if isinstance(value, list):
            return [self.output(item) for item in value]
        return {key: value[key] for key in value if key != "node_id"} if isinstance(value, dict) else value


class Compacts(Release):
    def output(self, value):
        return (
            {key: value[key] for key in ("id", "name") if key in value} if isinstance(value, dict) else value
        )


class Wraps(Release):
    def output(self, value):
        return {"data": value}


class CallsA404Input(Release):
    def failure(self, outcome):
        return outcome | {"kind": "input"} if outcome["code"].endswith("_404") else outcome


class WritesHostileCodes(Release):
    def failure(self, outcome):
        return outcome | {"code": HOSTILE} if outcome["code"].endswith("_404") else outcome


class RejectsLongTitles(Release):
    def execute(self, params, context, http):
        if 256 < len(str(parsed(params).get("title")).encode()) <= 65_536:
            return {"type": "failure", "kind": "input", "code": "invalid_title", "message": None}
        return reference.execute(params, context, http)


class RejectsLate(Release):
    def execute(self, params, context, http):
        outcome = reference.execute(params, context, http)
        if outcome.get("code") == "invalid_page":
            reference.execute("{}", '{"capability_id":"github.get_authenticated_user"}', http)
        return outcome


class ExplainsBadJson(Release):
    def failure(self, outcome):
        is_detailed = outcome["code"].startswith("Invalid GitHub response")
        return outcome | {"code": outcome["code"] + " (sorry)"} if is_detailed else outcome


class CrashesInOneTool(Release):
    def execute(self, params, context, http):
        if tool_of(context) == "get_repo":
            raise RuntimeError("broken")
        return reference.execute(params, context, http)
