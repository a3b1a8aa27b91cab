"""Faults in what one tool makes of one kind of answer."""

import json
import re
import unicodedata
from base64 import b64decode
from codecs import BOM_UTF8

from msgspec.structs import replace

from conformance.contract.fixtures import fixture, json_reply
from conformance.core.messages import KINDS, HostFailure, Reply
from tests.mutants.kinds.flaw import Flaw, answered
from tests.mutants.wrappers import DROP, edits_outcome, edits_reply, loads, on, retries, swap

STATUSES = (301, 302, 304, 307, 400, 401, 403, 404, 405, 408, 409, 410, 422, 429, 451, 500, 502, 503, 504)
LOCATION = {"location": "https://api.github.com/repositories/1"}
NEXT_PAGE = {"link": '<https://api.github.com/repositories/1/issues?page=2>; rel="next"'}
VALIDATION = {"message": "Validation Failed", "errors": [{"code": "invalid"}]}


def flaws(tool):
    if tool.access == "local":
        return
    for kind, name, behave, answer in (*_statuses(tool), *_errors(), *_host_failures(), *_bodies(tool)):
        yield Flaw(kind, name, behave, answered(tool, answer), of_answers=True)


def after(test, edit):
    """Edits the outcome of a call whose last answer passes `test`."""

    def behave(call):
        answers = []
        outcome = call.run(http=lambda request: answers.append(call.http(request)) or answers[-1])
        return outcome | edit(answers[-1]) if answers and test(answers[-1]) else outcome

    return behave


def _has_status(*statuses):
    return lambda answer: answer.get("status") in statuses


def _message(answer):
    body = loads(answer.get("body"))
    return body.get("message") if isinstance(body, dict) else None


def _statuses(tool):
    success = {"type": "success", "output": "[]"}
    for status in STATUSES:
        test = _has_status(status)
        reply = replace(json_reply({"message": "No"}, status), headers=LOCATION if status < 400 else {})
        yield "retry", f"retries {status}", retries(test), reply
        yield "status", f"takes {status} for success", after(test, lambda _: success), reply
        yield "status", f"gives {status} another kind", after(test, lambda _: {"kind": "executor"}), reply
    for status in (403, 404, 422, 500):
        behave = after(_has_status(status), lambda answer: {"message": _message(answer)})
        yield "status", f"passes on the message of {status}", behave, json_reply({"message": "No"}, status)
    for status in (200, 201, 202, 204, 206):
        failed = {"type": "failure", "kind": "operation-failed", "code": f"github_api_error_status_{status}"}
        yield "status", f"fails {status}", after(_has_status(status), lambda _, f=failed: f), Reply(status)
    yield "retry", "polls after 202", retries(_has_status(202)), Reply(202)
    for name, status, headers in (
        ("follows a redirect", 301, LOCATION),
        ("honours Retry-After", 429, {"retry-after": "0"}),
        ("waits out a rate limit", 403, {"x-ratelimit-remaining": "0"}),
        ("follows the next page", fixture(tool.canonical).status, NEXT_PAGE),
    ):

        def has_header(answer, status=status, headers=headers):
            return answer.get("status") == status and headers.keys() <= answer["headers"].keys()

        yield "retry", name, retries(has_header), Reply(status, b"[]", headers)


def _errors():
    """The bodies of 401 and 422."""
    for name, edit, message in (
        ("does not trim", lambda text: text[:512] or None, " a "),
        ("does not cut", lambda text: text.strip() or None, "a" * 513),
    ):

        def is_plain(answer):
            return (
                answer.get("status") == 401 and isinstance(text := _message(answer), str) and text.isascii()
            )

        behave = after(is_plain, lambda answer, edit=edit: {"message": edit(_message(answer))})
        yield "error body", f"{name} the message of 401", behave, json_reply({"message": message}, 401)
    for name, test, body in (
        ("any errors", lambda body: body.get("errors"), VALIDATION | {"message": "Other"}),
        (
            "the message alone",
            lambda body: body.get("message") == "Validation Failed",
            VALIDATION | {"errors": []},
        ),
    ):

        def is_taken(answer, test=test):
            return (
                answer.get("status") == 422 and isinstance(body := loads(answer["body"]), dict) and test(body)
            )

        behave = after(
            is_taken, lambda _: {"kind": "input", "code": "github_api_error_status_422_validation"}
        )
        yield "error body", f"takes {name} for a validation failure", behave, json_reply(body, 422)


def _host_failures():
    for kind in KINDS:

        def test(answer, kind=kind):
            return answer.get("kind") == kind

        yield "retry", f"retries {kind}", retries(test), HostFailure(kind)
        yield "host failure", f"misnames {kind}", after(test, lambda _: {"code": "failed"}), HostFailure(kind)
    yield (
        "host failure",
        "keeps the host's kind",
        after(_is_host_failure, _key("kind")),
        HostFailure("client"),
    )
    behave = after(lambda answer: answer.get("code"), _key("code"))
    yield "host failure", "prefers the host's code", behave, HostFailure("network-denied", "policy_denied")


def _is_host_failure(answer):
    return answer["type"] == "http_failure"


def _key(name):
    return lambda answer: {name: answer[name]}


def everywhere(edit):
    """Applies `edit` to every value of a successful output."""

    def walk(value):
        if isinstance(value, dict):
            value = {key: new for key, item in value.items() if (new := walk(item)) is not DROP}
        elif isinstance(value, list):
            value = [new for item in value if (new := walk(item)) is not DROP]
        return edit(value)

    def change(success):
        document = loads(success["output"])
        edited = DROP if document is None else walk(document)
        return {} if edited is DROP else {"output": json.dumps(edited)}

    return edits_outcome("success", change)


def _without(key):
    return on(dict, lambda item: {name: value for name, value in item.items() if name != key})


def _decode_content(item):
    is_file = item.get("encoding") == "base64" and "content" in item
    return item | {"content": b64decode(item["content"]).decode(errors="replace")} if is_file else item


LOSSES = {
    "rounds integers to doubles": (on(int, lambda number: int(float(number))), 2**53 + 1),
    "wraps integers at 63 bits": (on(int, lambda number: number % 2**63 if number > 0 else number), 2**63),
    "rounds fractions to 32 bits": (on(float, lambda number: float(f"{number:.7g}")), 0.123456789012),
    "drops null": (swap(None, DROP), None),
    "drops false": (swap(False, DROP), False),
    "drops empty strings": (swap("", DROP), ""),
    "turns an empty list into null": (swap([], None), []),
    "turns an empty object into a list": (swap({}, []), {}),
    "trims strings": (on(str, str.strip), " a "),
    "turns CRLF into LF": (on(str, lambda text: text.replace("\r\n", "\n")), "a\r\nb"),
    "strips terminal colours": (on(str, lambda text: re.sub(r"\x1b\[[\d;]*m", "", text)), "\x1b[0m"),
    "normalises strings": (on(str, lambda text: unicodedata.normalize("NFC", text)), "e\u0301"),
    "cuts strings at 10,000": (on(str, lambda text: text[:10_000]), "a" * 10_001),
    "cuts lists at 30": (on(list, lambda items: items[:30]), [1] * 31),
    "drops repeated items": (on(list, lambda items: list({repr(i): i for i in items}.values())), [1, 1]),
    "loses __proto__": (_without("__proto__"), {"__proto__": 1}),
    "decodes file content": (on(dict, _decode_content), {"encoding": "base64", "content": "aGk="}),
}


def _bodies(tool):
    usual = fixture(tool.canonical)
    for name, (edit, value) in LOSSES.items():
        item = {"title": value, "object": {"sha": "a"}}
        body = {"items": [item]} if tool.envelope else [item] if usual.body.lstrip()[:1] == b"[" else item
        reply = Reply(200, value.encode()) if tool.name == "get_job_logs" and isinstance(value, str) else None
        yield "lossy output", name, everywhere(edit), reply or json_reply(body)
    if tool.name == "get_job_logs":  # elsewhere the body is JSON, whose parser may skip the mark
        skip = edits_reply(lambda reply: {"body": reply["body"].removeprefix(BOM_UTF8)})
        yield "reply text", "skips a byte order mark", skip, Reply(200, BOM_UTF8 + b"a")
    for key in ("node_id", "url", "_links", "patch", "body"):
        yield "lossy output", f"drops {key}", everywhere(_without(key)), usual
    for size in (65_536, 1 << 20):
        behave = edits_reply(lambda reply, size=size: {"body": reply["body"][:size]})
        yield "lossy output", f"reads {size:,} bytes", behave, replace(usual, body=b" " * size + usual.body)
    for name, edit, body in (
        ("decodes lossily", lambda body: body.decode(errors="replace").encode(), b'["\xff"]'),
        ("lets surrogates pass", lambda body: re.sub(rb"\xed[\xa0-\xbf].", b"?", body), b'["\xed\xa0\x80"]'),
        ("refuses U+FFFD", lambda body: body.replace("\ufffd".encode(), b"\xff"), '["\ufffd"]'.encode()),
        ("takes a blank body for empty", lambda body: body if body.strip() else b"", b" "),
        ("takes an empty body for null", lambda body: body or b"null", b""),
    ):
        yield (
            "reply text",
            name,
            edits_reply(lambda reply, e=edit: {"body": e(reply["body"])}),
            Reply(200, body),
        )
