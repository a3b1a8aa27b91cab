"""The wrapper around the reference, and the helpers that the faults share."""

import json
from urllib.parse import parse_qsl, quote, urlencode

from reference_impl.guest import guest

DOCS = "the docs"
API = "https://api.github.com"

ISSUE_SEARCH = ("search_issues", "search_issues_pull_requests")
SEARCH = (*ISSUE_SEARCH, "search_code", "search_repositories")
FILES = ("get_file_content", "create_or_update_file", "delete_file")
THREADS = ("list_pull_request_review_threads", "resolve_review_thread", "unresolve_review_thread")


def answer(body, status=200, headers=None):
    """A reply whose body is these bytes, or this value as JSON."""
    raw = body if isinstance(body, bytes) else json.dumps(body).encode()
    return {"type": "http_response", "status": status, "headers": headers or {}, "body": raw}


def success(value):
    return {"type": "success", "output": json.dumps(value)}


def failure(kind, code):
    return {"type": "failure", "kind": kind, "code": code, "message": None}


def parse(text):
    """The JSON value of a text, or None."""
    try:
        return json.loads(text)
    except (TypeError, ValueError, RecursionError):
        return None


def dig(value, *keys):
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(value, *keys):
    """The string at these keys, or an empty one."""
    found = dig(value, *keys)
    return found if isinstance(found, str) else ""


def objects(value, *keys):
    """The objects in the list at these keys."""
    found = dig(value, *keys)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def data(reply):
    """The JSON value of a 2xx reply, or None."""
    return parse(reply["body"]) if 200 <= reply.get("status", 0) < 300 else None


def says(reply, status, words):
    return reply.get("status") == status and words.encode() in reply["body"]


def header(holder, name):
    headers = dig(holder, "headers")
    pairs = headers.items() if isinstance(headers, dict) else ()
    return next((value for key, value in pairs if key.lower() == name), "")


def repo_url(p):
    return f"{API}/repos/{quote(p['owner'], safe='')}/{quote(p['repo'], safe='')}"


def pull_key(p):
    number = next((p[key] for key in ("pr_number", "pull_number", "number") if key in p), None)
    return p["owner"], p["repo"], number


def get(request, url):
    return {**request, "method": "GET", "url": url, "body": None}


def with_body(request, **fields):
    return {**request, "body": json.dumps({**json.loads(request["body"]), **fields})}


def edited(value, edit, p):
    """Runs an edit in place, and tells whether it changed the value."""
    before = json.dumps(value)
    edit(value, p)
    return json.dumps(value) != before


def accepts(params, context):
    """Whether the reference accepts a call. No request leaves."""
    asked = []

    def probe(request):
        asked.append(request)
        return answer(b"", 500)

    return guest.execute(params, context, probe)["type"] == "success" or bool(asked)


class Fault:
    """The reference, with hooks. All but `repair` see only calls to `tools` that the reference accepts.

    `p` is the call's params. The hooks named `edit_*`, and `repair`, change their first argument in place.
    """

    tools = ()
    source = DOCS

    edit_params = None  # (params, p), unless the reference rejects the result
    edit_query = None  # (query, p)
    edit_body = None  # (body, p)
    edit_output = None  # (value, p)
    repair = None  # (params, p), of a call that the reference rejects

    def schema(self):
        return guest.schema()

    def description(self):
        return guest.description()

    def instead(self, p):
        """An outcome to give with no request, or None."""

    def send(self, request, http, p):
        return http(request)

    def finish(self, outcome, reply, p):
        """The outcome, given the reference's and the last reply."""
        return outcome

    def execute(self, params, context, http):
        p = parse(params)
        self.tool = text(parse(context), "capability_id").removeprefix("github.")
        if self.tool not in self.tools or not isinstance(p, dict):
            return guest.execute(params, context, http)
        if not accepts(params, context):
            return guest.execute(self._rewrite(self.repair, params, context, p), context, http)
        if outcome := self.instead(p):
            return outcome
        replies = [{}]

        def wrapped(request):
            replies.append(self.send(self._edit(request, p), http, p))
            return replies[-1]

        outcome = guest.execute(self._rewrite(self.edit_params, params, context, p), context, wrapped)
        if self.edit_output and outcome["type"] == "success":
            value = parse(outcome["output"])
            if edited(value, self.edit_output, p):
                outcome = success(value)
        return self.finish(outcome, replies[-1], p)

    def _rewrite(self, edit, params, context, p):
        fresh = parse(params)
        if edit and edited(fresh, edit, p) and accepts(json.dumps(fresh), context):
            return json.dumps(fresh)
        return params

    def _edit(self, request, p):
        if self.edit_query:
            path, _, pairs = request["url"].partition("?")
            query = dict(parse_qsl(pairs, keep_blank_values=True))
            if edited(query, self.edit_query, p):
                request = {**request, "url": f"{path}?{urlencode(query, quote_via=quote)}"}
        if self.edit_body and request["body"]:
            body = parse(request["body"])
            if isinstance(body, dict) and edited(body, self.edit_body, p):
                request = {**request, "body": json.dumps(body)}
        return request
