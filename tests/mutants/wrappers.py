"""Ways to wrap the reference guest. A behaviour takes a `Call` and gives an outcome.

They see only what passes in and out of the reference, so they do not depend on how it is built.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from reference_impl.guest import guest as reference

EACH = "*"
"""In a path: every item of a list."""
LATER = "1:"
"""In a path: every item of a list but the first."""
DROP = object()
"""As a new value: remove the key."""

_NOT_FOUND = {"type": "http_response", "status": 404, "headers": {}, "body": b""}


def loads(text):
    """Its value, or None."""
    with suppress(TypeError, ValueError, RecursionError):
        return json.loads(text)
    return None


_cached_loads = lru_cache(maxsize=8192)(loads)


@dataclass(frozen=True)
class Call:
    params: str
    context: str | None
    http: object

    @property
    def tool(self):
        match _cached_loads(self.context):
            case {"capability_id": str(capability)}:
                return capability.removeprefix("github.")
        return None

    @property
    def values(self):
        """Shared between calls, so not to be changed."""
        values = _cached_loads(self.params)
        return values if isinstance(values, dict) else {}

    @property
    def is_valid(self):
        return _is_valid(self.params, self.context)

    def with_values(self, values):
        return replace(self, params=json.dumps(values))

    def run(self, **changes):
        call = replace(self, **changes) if changes else self
        return reference.execute(call.params, call.context, call.http)


@lru_cache(maxsize=8192)
def _is_valid(params, context):
    requests = []
    outcome = reference.execute(params, context, lambda request: requests.append(request) or _NOT_FOUND)
    return bool(requests) or outcome["type"] == "success"


class Wrapped:
    """The reference, but for `behave`, which with `tools` holds for those alone."""

    def __init__(self, behave=Call.run, *tools, schema=reference.schema, description=reference.description):
        self.behave = behave
        self.tools = tools
        self.schema = schema
        self.description = description

    def execute(self, params, context, http):
        call = Call(params, context, http)
        return self.behave(call) if not self.tools or call.tool in self.tools else call.run()


def failure(code, kind="input", message=None):
    return {"type": "failure", "kind": kind, "code": code, "message": message}


def edit_at(value, path, edit):
    """A copy with `edit` applied at a path such as `comments.*.body`, or `value` if nothing changes."""
    if not path:
        new = edit(value)
        return value if type(new) is type(value) and new == value else new
    key, _, rest = path.partition(".")
    if key in (EACH, LATER) and isinstance(value, list):
        start = int(key == LATER)
        items = value[:start] + [edit_at(item, rest, edit) for item in value[start:]]
        changed = any(new is not old for new, old in zip(items, value, strict=True))
        return [item for item in items if item is not DROP] if changed else value
    if not isinstance(value, dict) or key not in value:
        return value
    new = edit_at(value[key], rest, edit)
    if new is DROP:
        return {name: item for name, item in value.items() if name != key}
    return value if new is value[key] else value | {key: new}


def on(kind, edit):
    """An edit that leaves values of other types alone."""
    return lambda value: edit(value) if type(value) is kind else value


def swap(old, new):
    return lambda value: new if type(value) is type(old) and value == old else value


def substitutes(pattern, new):
    return on(str, partial(re.compile(pattern).sub, new))


def cuts(kind, length):
    return on(kind, lambda value: value[:length])


@dataclass(frozen=True)
class ParamsEdit:
    """Edits the params of the calls that the reference accepts, or of those that it rejects."""

    path: str
    edit: object
    of_valid_calls: bool

    def touches(self, call):
        values = call.values
        return edit_at(values, self.path, self.edit) is not values and call.is_valid == self.of_valid_calls

    def __call__(self, call):
        return self.act(call) if self.touches(call) else call.run()

    def act(self, call):
        return call.with_values(edit_at(call.values, self.path, self.edit)).run()


distorts = partial(ParamsEdit, of_valid_calls=True)
repairs = partial(ParamsEdit, of_valid_calls=False)


@dataclass(frozen=True)
class When:
    """`behave` holds for the calls that `touches` picks by their params."""

    touches: object
    behave: object

    def __call__(self, call):
        return self.behave(call) if self.touches(call) else call.run()


class _Refusal(ParamsEdit):
    def act(self, call):
        return failure("invalid_parameters")


def refuses(path, is_refused):
    return _Refusal(path, lambda value: DROP if is_refused(value) else value, of_valid_calls=True)


def edits_request(edit):
    return lambda call: call.run(http=lambda request: call.http(request | edit(request)))


def edits_url(edit):
    return edits_request(lambda request: {"url": edit(request["url"])})


def edits_headers(edit):
    return edits_request(lambda request: {"headers": edit(request["headers"])})


def edits_body(path, edit):
    def change(request):
        return {"body": request["body"] and json.dumps(edit_at(json.loads(request["body"]), path, edit))}

    return edits_request(change)


def edits_answer(edit):
    """`edit` gives the keys to change of a reply or a host's failure."""

    def behave(call):
        def http(request):
            answer = call.http(request)
            return answer | edit(answer)

        return call.run(http=http)

    return behave


def edits_reply(edit):
    return edits_answer(lambda answer: edit(answer) if answer["type"] == "http_response" else {})


def edits_reply_json(path, edit):
    def change(reply):
        document = loads(reply["body"])
        edited = document if document is None else edit_at(document, path, edit)
        return {} if edited is document else {"body": json.dumps(edited).encode()}

    return edits_reply(change)


def edits_outcome(kind, edit):
    def behave(call):
        outcome = call.run()
        return outcome | edit(outcome) if outcome["type"] == kind else outcome

    return behave


edits_failure = partial(edits_outcome, "failure")


def edits_output(path, edit):
    def change(success):
        document = loads(success["output"])
        edited = document if document is None else edit_at(document, path, edit)
        return {} if edited is document else {"output": json.dumps(edited)}

    return edits_outcome("success", change)


def forgives(code, output="[]"):
    """Succeeds where the reference fails with a code that starts so."""

    def behave(call):
        outcome = call.run()
        return {"type": "success", "output": output} if outcome.get("code", "").startswith(code) else outcome

    return behave


def retries(should_retry):
    def behave(call):
        def http(request):
            answer = call.http(request)
            return call.http(request) if should_retry(answer) else answer

        return call.run(http=http)

    return behave
