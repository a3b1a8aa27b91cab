"""A Python guest that misbehaves as its params say."""

import contextlib
import ctypes
import json
import os
import sys
import time

OK = {"type": "success", "output": "ok"}
REQUEST = {"method": "GET", "url": "u", "headers": {"a": "b"}, "body": None, "timeout_ms": 1}

kept = []


def retry_forever(http):
    while True:
        with contextlib.suppress(Exception):
            http(REQUEST)


def swallow_everything(http):
    with contextlib.suppress(BaseException):
        retry_forever(http)
    return OK


def chatter(http):
    print("by print")
    os.write(1, b"by descriptor\n")
    raise ValueError(f"read {sys.stdin.read()!r}")


ACTS = {
    "ok": lambda http: OK,
    "echo-answer": lambda http: {"type": "success", "output": json.dumps(http(REQUEST), default=list)},
    "reject": lambda http: {"type": "failure", "kind": "input", "code": "c", "message": None},
    "raise": lambda http: 1 / 0,
    "raise-surrogate": lambda http: sys.exit("\ud800"),
    "recurse": lambda http: ACTS["recurse"](http),
    "sys-exit": lambda http: sys.exit(0),
    "none": lambda http: None,
    "bytes-output": lambda http: {"type": "success", "output": b"{}"},
    "surrogate-output": lambda http: {"type": "success", "output": "\ud800"},
    "surrogate-url": lambda http: http({**REQUEST, "url": "\udc00"}),
    "unknown-kind": lambda http: {"type": "failure", "kind": "oops", "code": "c"},
    "bytes-body": lambda http: http({**REQUEST, "body": b"{}"}),
    "no-url": lambda http: http({"method": "GET"}),
    "retry-forever": retry_forever,
    "swallow-everything": swallow_everything,
    "keep-http": lambda http: kept.append(http) or OK,
    "use-kept-http": lambda http: kept.pop()(REQUEST),
    "chatter": chatter,
    "hang": lambda http: time.sleep(600),
    "os-exit": lambda http: os._exit(7),
    "segfault": lambda http: ctypes.string_at(0),
}


def schema():
    return "{}"


def description():
    return "unruly"


def execute(params, context, http):
    return ACTS[params](http)


class Guest:
    schema = staticmethod(schema)
    description = staticmethod(description)
    execute = staticmethod(execute)


instance = Guest()


def factory():
    return Guest()


def needs_argument(token):
    return Guest()
