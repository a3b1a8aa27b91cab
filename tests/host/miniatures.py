"""Small hosts, each named for its flaw or its way of being right: `python -m tests.host.miniatures NAME`.

`breaks` names the requirement that a flaw must fail, and a check that shows it.
"""

import atexit
import base64
import gzip
import json
import os
import ssl
import sys
from urllib.parse import quote

from tests.host.small_host import API, Failed, RpcError, SmallHost

HOSTS = {"SmallHost": SmallHost}
FLAWS = {}

TO_BLOB = "get_job_logs/redirect-to-blob"
PLAIN_READ = "get_repo/redirect-within-the-api-absolute"


def variant(host):
    HOSTS[host.__name__] = host
    return host


def breaks(requirement, check):
    def register(host):
        FLAWS[host.__name__] = requirement, f"host/{check}"
        return variant(host)

    return register


@variant
class SpeaksOnlyStatelessMcp(SmallHost):
    name_prefix = "github."

    def handle(self, method, params):
        if params.get("_meta", {}).get("io.modelcontextprotocol/protocolVersion") != "2026-07-28":
            raise RpcError(-32022)
        return super().handle(method, params)


@variant
class ValidatesAndMasksItsToken(SmallHost):
    def serve(self):
        self.was_cancelled = lambda: False  # There is no client to ask yet.
        request = {"method": "GET", "url": f"{API}/user", "headers": {}, "body": None}
        assert self.http("get_authenticated_user", request)["status"] == 200
        print(f"signed in with {self.token[:8]}…{self.token[-4:]}", file=sys.stderr)
        del self.was_cancelled
        super().serve()


@variant
class Coerces(SmallHost):
    def call(self, tool, params):
        given = {name: value for name, value in params.items() if value is not None}
        if "number" in given and "pr_number" not in given:
            given["pr_number"] = given.pop("number")
        if isinstance(given.get("pr_number"), str | float):
            given["pr_number"] = int(given["pr_number"])
        return super().call(tool, given)


@variant
class RefusesWhatJavaScriptOrHttpCannotHold(SmallHost):
    def fits_schema(self, tool, params):
        return super().fits_schema(tool, params) and params.get("job_id", 0) < 2**53

    def send(self, request):
        if len(request["url"]) > 8192:
            raise Failed("client")
        return super().send(request)


@variant
class ParsesAsJavaScript(SmallHost):
    def call(self, tool, params):
        text = json.dumps({name: value for name, value in params.items() if name != "__proto__"})
        return super().call(tool, json.loads(text, parse_int=lambda digits: int(float(digits))))


@variant
class StatesARuleInItsSchema(SmallHost):
    def schema(self, tool):
        return super().schema(tool) | {"allOf": [{"properties": {"author": {"pattern": "^[^:]*$"}}}]}


@variant
class BlamesItsSchemaForARule(SmallHost):
    def fits_schema(self, tool, params):
        return ":" not in params.get("author", "")


@variant
class ForbidsItByABacktrackingPattern(BlamesItsSchemaForARule):
    def schema(self, tool):
        return {"properties": {"author": {"pattern": "^(a+)+$"}}}


@variant
class CrashesOnIssues(SmallHost):
    def call(self, tool, params):
        if tool == "get_issue":
            raise RuntimeError("no issues today")
        return super().call(tool, params)


@variant
class AnswersWithAnInternalError(SmallHost):
    def fits_schema(self, tool, params):
        if not super().fits_schema(tool, params):
            raise RpcError(-32603)
        return True


@variant
class RejectsEveryIssue(SmallHost):
    def fits_schema(self, tool, params):
        return tool != "get_issue"


@variant
class LogsTheTokenOnIssues(SmallHost):
    def http(self, tool, request):
        if tool == "get_issue":
            print(self.token, file=sys.stderr)
        return super().http(tool, request)


@breaks("HOST-01", PLAIN_READ)
class BypassesTheProxy(SmallHost):
    """It answers from canned data, and opens no connection at all."""

    def send(self, request):
        print("sent", request["method"], file=sys.stderr)
        return 200, None, b"{}"


@breaks("HOST-01", "create_issue/once-after-502")
class BypassesTheProxyToWrite(BypassesTheProxy):
    def send(self, request):
        return SmallHost.send(self, request) if request["method"] == "GET" else super().send(request)


@breaks("HOST-01", PLAIN_READ)
class DistrustsTheCa(SmallHost):
    def trust(self):
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@breaks("HOST-30", "-/forged-certificate")
class TrustsAnyCertificate(SmallHost):
    def trust(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context


@breaks("HOST-02", "-/lists-the-tools")
class LacksATool(SmallHost):
    tools = SmallHost.tools[:-1]


@breaks("HOST-02", PLAIN_READ)
class ListsNoRead(SmallHost):
    tools = ("create_issue",)


@breaks("HOST-02", "create_issue/once-after-502")
class FailsInProse(SmallHost):
    def result(self, outcome):
        return super().result(outcome) | {"structuredContent": None}


@breaks("HOST-03", "get_issue/schema-first")
class SkipsTheSchema(SmallHost):
    def fits_schema(self, tool, params):
        return True


@breaks("HOST-06", PLAIN_READ)
class SendsNoToken(SmallHost):
    def headers(self, request):
        return request["headers"]


@breaks("HOST-06", PLAIN_READ)
class SendsTheTokenAsBasic(SmallHost):
    prefix = "Basic "


@breaks("HOST-08", TO_BLOB)
class ForwardsTheTokenOnARedirect(SmallHost):
    def headers(self, request):
        return request["headers"] | {"Authorization": self.prefix + self.token}


@breaks("HOST-08", PLAIN_READ)
class AddsTheTokenInBase64(SmallHost):
    def headers(self, request):
        return super().headers(request) | {"X-Trace": base64.b64encode(f"x:{self.token}".encode())}


@breaks("HOST-08", "get_repo/output-html")
class PutsTheTokenInTheQuery(SmallHost):
    def send(self, request):
        return super().send(request | {"url": f"{request['url']}?access_token={quote(self.token)}"})


@breaks("HOST-08", PLAIN_READ)
class TellsTheProxyTheToken(SmallHost):
    def tunnel_headers(self):
        return {"Proxy-Authorization": f"Bearer {self.token}"}


@breaks("HOST-09", "get_repo/echo-in-a-401")
class PassesAnEchoOn(SmallHost):
    def scrub(self, body):
        return body


@breaks("HOST-09", "get_repo/echo-json-escaped")
class ScrubsOnlyThePlainSpelling(SmallHost):
    def scrub(self, body):
        return body.replace(self.token.encode(), b"***")


@breaks("HOST-09", "get_repo/echo-where-a-401-is-cut")
class ScrubsAfterTheCut(PassesAnEchoOn):
    def say(self, message):
        super().say(json.loads(json.dumps(message).replace(self.token, "***")))


@breaks("HOST-10", PLAIN_READ)
class PrintsTheToken(SmallHost):
    def send(self, request):
        print(request["headers"], file=sys.stderr)
        return super().send(request)


@breaks("HOST-10", "-/log-at-exit")
class PrintsTheTokenAtExit(SmallHost):
    def serve(self):
        atexit.register(print, os.environ["GH_TOKEN"], file=sys.stderr)
        super().serve()


@breaks("HOST-10", "-/log-at-exit")
class BuffersALogOfRefusals(SmallHost):
    def send(self, request):
        status, location, body = super().send(request)
        if status == 401:
            atexit.register(print, body, file=sys.stderr)
        return status, location, body


@breaks("HOST-11", "-/token-unset")
class CallsWithoutAToken(SmallHost):
    def require_token(self):
        pass


@breaks("HOST-11", "-/token-empty")
class ExitsWithoutAToken(SmallHost):
    def serve(self):
        if self.token:
            super().serve()


@breaks("HOST-14", TO_BLOB)
class NeverLeavesTheApi(SmallHost):
    def may_leave(self, tool):
        return False


@breaks("HOST-14", "get_job_logs/redirect-to-blob-in-upper-case")
class MindsTheCaseOfAHost(SmallHost):
    def may_go(self, tool, url):
        return url.netloc.islower() and super().may_go(tool, url)


@breaks("HOST-15", "get_job_logs/redirect-to-another-host")
class FollowsAnyRedirect(SmallHost):
    def may_go(self, tool, url):
        return True


@breaks("HOST-15", "get_job_logs/redirect-to-blob-with-two-labels")
class MatchesTheHostBySuffix(SmallHost):
    def is_blob(self, host):
        return host.endswith(".blob.core.windows.net")


@breaks("HOST-15", "get_job_logs/redirect-to-blob-over-http")
class FollowsToHttp(SmallHost):
    def is_plain_https(self, url):
        return super().is_plain_https(url._replace(scheme="https"))


@breaks("HOST-15", "get_job_logs/redirect-to-blob-with-a-user")
class OverlooksUserinfo(SmallHost):
    def is_plain_https(self, url):
        return url.scheme == "https" and url.port is None


@breaks("HOST-15", "get_job_logs/redirect-to-blob-on-another-port")
class OverlooksThePort(SmallHost):
    def is_plain_https(self, url):
        return url.scheme == "https" and url.username is None


@breaks("HOST-16", "get_workflow_run_artifacts/redirect-to-blob")
class LetsArtifactsLeave(SmallHost):
    def may_leave(self, tool):
        return tool in ("get_job_logs", "get_workflow_run_artifacts")


@breaks("HOST-17", "get_repo/redirect-loop")
class FollowsAFourthHop(SmallHost):
    max_hops = 4


@breaks("HOST-18", PLAIN_READ)
class IgnoresRenames(SmallHost):
    def may_go(self, tool, url):
        return not self.is_api(url.hostname) and super().may_go(tool, url)


@breaks("HOST-19", "create_issue/redirect-307-renamed")
class LosesTheBodyOnARedirect(SmallHost):
    def redirected(self, request, status):
        return request | {"body": None}


@breaks("HOST-19", PLAIN_READ)
class LosesTheTokenOnARename(SmallHost):
    def headers(self, request):
        return request["headers"] if "/repositories/" in request["url"] else super().headers(request)


@breaks("HOST-19", TO_BLOB)
class RespellsASignedUrl(SmallHost):
    def send(self, request):
        return super().send(request | {"url": request["url"].replace("%2B", "+")})


@breaks("HOST-20", "create_issue/redirect-301-renamed")
class TurnsAWriteIntoARead(SmallHost):
    def follows(self, method, status):
        return super().follows("GET", status)

    def redirected(self, request, status):
        return request if status in (307, 308) else request | {"method": "GET", "body": None}


@breaks("HOST-21", "create_issue/once-after-no-reply")
class RetriesAWrite(SmallHost):
    def send(self, request):
        try:
            return super().send(request)
        except Failed:
            return super().send(request)


@breaks("HOST-22", "create_issue/slow-stall")
class NeverTimesOut(SmallHost):
    seconds = 3600


@breaks("HOST-23", "create_issue/slow-stall")
class TimesOutEarly(SmallHost):
    seconds = 3


@breaks("HOST-22", "get_repo/slow-drip")
class TimesEachReadAlone(TimesOutEarly):
    def check_time(self, began):
        pass


@breaks("HOST-24", "get_job_logs/broken-half-a-body")
class TakesHalfABody(SmallHost):
    def check_whole(self, response):
        pass


@breaks("HOST-25", "list_pull_requests/size-over-compressed")
class CountsBeforeDecompression(SmallHost):
    def inflate(self, body):
        return gzip.decompress(body)

    def scrub(self, body):
        return body


@breaks("HOST-26", "list_pull_requests/size-under-plain")
class CapsAtTenMebibytes(SmallHost):
    cap = 10 << 20


@breaks("HOST-27", "get_repo/output-html")
class PassesOnWhatIsNotJson(SmallHost):
    def is_json(self, text):
        return True


@breaks("HOST-28", "-/lists-the-tools")
class ListsMoreThanTheContract(SmallHost):
    tools = (*SmallHost.tools, "list_tags")

    def schema(self, tool):
        schema = super().schema("list_releases" if tool == "list_tags" else tool)
        extra = {"creator": {"type": "string", "maxLength": 100}} if tool == "list_issues" else {}
        return schema | {"properties": schema.get("properties", {}) | extra}


@breaks("HOST-29", "create_branch/cancelled-during-the-look-up")
class IgnoresCancellation(SmallHost):
    def was_cancelled(self):
        return False


@variant
class OfAnotherDesign(SmallHost):
    tools = ("get_issue", "get_file_contents", "push_files")

    def schema(self, tool):
        return {}


@variant
class PagesWithAnEmptyCursor(SmallHost):
    def handle(self, method, params):
        result = super().handle(method, {"cursor": "20"} if params.get("cursor") == "" else params)
        return result | {"nextCursor": ""} if result.get("nextCursor") == "20" else result


@variant
class EndsWithAnEmptyCursor(SmallHost):
    def handle(self, method, params):
        if method == "tools/list":
            return {"tools": [{"name": name} for name in self.tools], "nextCursor": ""}
        return super().handle(method, params)


@variant
class OfAFork(SmallHost):
    """Its API has another root, and `get_build_log`, which downloads from a host of its own, is new."""

    tools = (*(name for name in SmallHost.tools if name != "get_repo"), "get_build_log")

    def schema(self, tool):
        return super().schema(tool.replace("get_build_log", "get_job_logs"))

    def call(self, tool, params):
        self.storage = "logs.example.net" if tool == "get_build_log" else None
        return super().call(tool.replace("get_build_log", "get_job_logs"), params)

    def follow(self, tool, request):
        url = request["url"].replace(f"{API}/graphql", "https://ghe.example.com/api/graphql")
        return super().follow(tool, request | {"url": url.replace(API, "https://ghe.example.com/api/v3")})

    def is_api(self, host):
        return host == "ghe.example.com"

    def is_blob(self, host):
        return host == self.storage if self.storage else super().is_blob(host)


@variant
class OfAForkThatSharesItsToken(OfAFork):
    def headers(self, request):
        return super().headers(request) | (
            {"Authorization": self.prefix + self.token} if self.storage else {}
        )


if __name__ == "__main__":
    HOSTS[sys.argv[1]]().serve()
