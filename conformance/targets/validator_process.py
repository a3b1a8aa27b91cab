"""Applies an implementation's schemas, in a child process that can be ended if one takes too long.

It is run as a script, and imports nothing of the harness. Each line of input is `{schema, instances}`, all
as JSON texts. Each line of output is `{objections}`, with null for a valid instance, or `{cause, detail}`.

`jsonschema_rs` wraps the Rust crate that IronClaw uses, and we use the same release and default options.
So `$schema` picks the draft, which is otherwise 2020-12, and `format` is checked only up to draft-07.
"""

import json
import re
import signal
import sys
from functools import lru_cache
from typing import Any, NoReturn

from jsonschema_rs import ValidationError, Validator, validator_for

CPU_SECONDS_PER_STEP = 2
SHOWN_CHARACTERS = 200


def _restart_timer() -> None:
    """Restarts a timer that ends this process. It counts CPU time, so a busy machine causes no alarm."""
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_PER_STEP)


def _refuse_to_fetch(uri: str) -> NoReturn:
    raise LookupError("no other document is read")


@lru_cache(maxsize=8)
def _compile(schema: str) -> Validator:
    _restart_timer()
    return validator_for(schema, retriever=_refuse_to_fetch)


def _objection(validator: Validator, instance: str) -> str | None:
    _restart_timer()
    # A Rust string cannot hold a lone surrogate, so another character takes its place.
    text = re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(json.loads(instance), ensure_ascii=False))
    try:
        validator.validate(json.loads(text))
    except ValidationError as error:
        return _pointer(error.schema_path)[:SHOWN_CHARACTERS]
    except ValueError:  # The value nests too deeply for the engine to quote it in an error.
        return _pointer([])
    return None


def _pointer(path: list[str | int]) -> str:
    return "#/" + "/".join(map(str, path))


def _answer(schema: str, instances: list[str]) -> dict[str, Any]:
    try:
        validator = _compile(schema)
    except ValueError as error:
        detail = str(error).partition("\n")[0]
        if isinstance(error, ValidationError) and error.instance_path:
            detail = f"at {_pointer(error.instance_path)}: {detail}"
        subject = "a pattern" if str(error).partition("\n")[0].endswith('"regex"') else "a schema"
        return {"cause": f"IronClaw's validator refuses {subject}", "detail": detail[:SHOWN_CHARACTERS]}
    return {"objections": [_objection(validator, instance) for instance in instances]}


if __name__ == "__main__":
    for line in sys.stdin.buffer:
        message = json.loads(line)
        print(json.dumps(_answer(message["schema"], message["instances"])), flush=True)
