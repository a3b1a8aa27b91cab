"""A correct host that spells everything unlike the reference, and whose every decision can be overridden.

Its only socket goes to the loopback proxy that the harness names. It borrows the reference's guest.
"""

import gzip
import http.client
import json
import os
import re
import ssl
import sys
import time
from contextlib import closing
from functools import cache
from urllib.parse import urljoin, urlsplit

from jsonschema import Draft202012Validator

from reference_impl.guest import guest
from reference_impl.guest.schema import input_schema
from reference_impl.guest.tools import TOOLS

API = "https://api.github.com"


class Failed(Exception):
    def __init__(self, kind, code=None):
        self.answer = {"type": "http_failure", "kind": kind, "code": code, "message": None}


class RpcError(Exception):
    pass


def denied():
    return Failed("operation-failed", "github_api_redirect_denied")


@cache
def reference_schema(tool):
    return input_schema(TOOLS[tool])


@cache
def trust():
    return ssl.create_default_context(cafile=os.environ["SSL_CERT_FILE"])


class SmallHost:
    prefix = "Bearer "
    name_prefix = "github_"
    max_hops = 3
    cap = 16 << 20
    seconds = 10
    tools = tuple(TOOLS)

    def __init__(self):
        self.token = os.environ.get("GITHUB_TOKEN", "")

    # MCP

    def serve(self):
        for line in sys.stdin:
            message = json.loads(line)
            if "id" in message and "method" in message:
                try:
                    answer = {"result": self.handle(message["method"], message["params"])}
                except RpcError as error:
                    answer = {"error": {"code": error.args[0], "message": "No"}}
                self.say({"id": message["id"], **answer})

    def say(self, message):
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

    def handle(self, method, params):
        if method == "initialize":
            return {"protocolVersion": "2025-03-26", "capabilities": {"tools": {}, "logging": {}}}
        if method == "tools/list":
            start = int(params.get("cursor", 0))
            page = [
                {"name": self.name_prefix + name, "inputSchema": self.schema(name)}
                for name in self.tools[start : start + 20]
            ]
            return {"tools": page, **({"nextCursor": str(start + 20)} if page else {})}
        if method == "tools/call":
            self.say({"method": "notifications/message", "params": {"level": "info", "data": "calling"}})
            return self.result(self.call(params["name"].removeprefix(self.name_prefix), params["arguments"]))
        return {}

    def was_cancelled(self):
        """Whatever the client has said by now comes before its answer to a ping."""
        self.say({"id": "alive?", "method": "ping"})
        methods = []
        while "method" in (message := json.loads(sys.stdin.readline())):
            methods.append(message["method"])
        assert message["result"] == {}
        return "notifications/cancelled" in methods

    def result(self, outcome):
        if outcome["type"] == "success":
            return {"content": [{"type": "text", "text": outcome["output"]}]}
        is_401 = outcome["code"] == "github_api_error_status_401"
        failure = outcome | {"message": outcome["message"] if is_401 else "It did not work."}
        return {
            "isError": True,
            "structuredContent": failure,
            "content": [{"type": "text", "text": "Sorry."}],
        }

    # One call

    def call(self, tool, params):
        if not self.fits_schema(tool, params):
            raise RpcError(-32602)
        context = json.dumps({"capability_id": f"github.{tool}"})
        outcome = guest.execute(json.dumps(params), context, lambda request: self.http(tool, request))
        if outcome["type"] == "success" and not self.is_json(outcome["output"]):
            return {"type": "failure", "kind": "executor", "code": "bad_output", "message": None}
        return outcome

    def schema(self, tool):
        return reference_schema(tool)

    def fits_schema(self, tool, params):
        return Draft202012Validator(self.schema(tool)).is_valid(params)

    def is_json(self, text):
        try:
            json.loads(text, parse_constant=int)
        except (ValueError, RecursionError):
            return False
        return True

    def http(self, tool, request):
        try:
            self.require_token()
            if self.was_cancelled():
                raise Failed("client")
            status, body = self.follow(tool, request)
        except Failed as failure:
            return failure.answer
        return {"type": "http_response", "status": status, "headers": {}, "body": self.scrub(body)}

    def require_token(self):
        if not self.token:
            raise Failed("auth-required")

    def scrub(self, body):
        spellings = (rf"(?:{letter}|\\u{ord(letter):04x})" for letter in self.token)
        return re.sub("".join(spellings).encode(), b"***", body)

    # Redirects

    def follow(self, tool, request):
        for _ in range(1 + self.max_hops):
            status, location, body = self.send(request | {"headers": self.headers(request)})
            if not (location and self.follows(request["method"], status)):
                return status, body
            try:
                url = urljoin(request["url"], location)
                if not self.may_go(tool, urlsplit(url)):
                    raise denied()
            except ValueError:
                raise denied() from None
            request = self.redirected(request, status) | {"url": url}
        raise denied()

    def follows(self, method, status):
        return status in (307, 308) or (method == "GET" and status in (301, 302, 303))

    def redirected(self, request, status):
        return request

    def may_go(self, tool, url):
        if not self.is_plain_https(url):
            return False
        return self.is_api(url.hostname) or (self.may_leave(tool) and self.is_blob(url.hostname))

    def is_plain_https(self, url):
        return url.scheme == "https" and url.username is None and url.port in (None, 443)

    def is_api(self, host):
        return host == "api.github.com"

    def is_blob(self, host):
        return re.fullmatch(r"[a-z0-9-]+\.blob\.core\.windows\.net", host)

    def may_leave(self, tool):
        return tool == "get_job_logs"

    def headers(self, request):
        at_api = self.is_api(urlsplit(request["url"]).hostname)
        return request["headers"] | ({"Authorization": self.prefix + self.token} if at_api else {})

    # One request

    def send(self, request):
        url = urlsplit(request["url"])
        target = url.path + (f"?{url.query}" if url.query else "")
        headers = request["headers"] | {"Accept-Encoding": "gzip", "User-Agent": "small"}
        try:
            with closing(self.connect(url)) as connection:
                connection.request(
                    request["method"], target, (request["body"] or "").encode() or None, headers
                )
                response = connection.getresponse()
                return response.status, response.getheader("location"), self.read(response)
        except TimeoutError:
            raise Failed("operation-failed", "github_api_timeout") from None
        except (OSError, http.client.HTTPException):
            raise Failed("client") from None

    def connect(self, url):
        proxy = urlsplit(os.environ["HTTPS_PROXY"])
        assert proxy.hostname == "127.0.0.1"
        if url.scheme == "https":
            connection = http.client.HTTPSConnection(proxy.netloc, timeout=self.seconds, context=self.trust())
        else:
            connection = http.client.HTTPConnection(proxy.netloc, timeout=self.seconds)
        connection.set_tunnel(url.hostname, url.port or connection.default_port, self.tunnel_headers())
        return connection

    def trust(self):
        return trust()

    def tunnel_headers(self):
        return {}

    def read(self, response):
        began, body = time.monotonic(), bytearray()
        while chunk := response.read1(1 << 20):
            body += chunk
            self.check_size(body)
            self.check_time(began)
        self.check_whole(response)
        return self.inflate(body) if response.getheader("content-encoding") else bytes(body)

    def inflate(self, body):
        body = gzip.decompress(body)
        self.check_size(body)
        return body

    def check_size(self, body):
        if len(body) > self.cap:
            raise Failed("output-too-large")

    def check_time(self, began):
        if time.monotonic() - began > self.seconds:
            raise TimeoutError

    def check_whole(self, response):
        if response.length:
            raise Failed("client")
