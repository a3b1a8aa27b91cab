"""The child process that applies an implementation's schemas, where a runaway pattern or `$ref` can be ended.

It is run as a script, and imports nothing of the harness. Each line in is `{schema, instances}`, the
instances as JSON texts. Each line out is `{objections}`, null for a valid instance, or `{cause, detail}`.
"""

import json
import signal
import sys
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError, validators
from referencing import Registry
from referencing.exceptions import Unresolvable
from regress import Regex, RegressError

CPU_SECONDS_AN_INSTANCE = 2
SHOWN_CHARACTERS = 200


@cache
def _regex(pattern: str) -> Regex:
    """JSON Schema's patterns are ECMA-262's, whose `$`, `\\d` and `\\s` differ from Python's."""
    try:
        return Regex(pattern, "u")
    except RegressError:  # Unicode mode forbids needless escapes, such as `\#`
        return Regex(pattern)


def _pattern(validator: Any, pattern: str, instance: object, schema: object) -> Iterator[ValidationError]:
    if isinstance(instance, str) and _regex(pattern).find(instance) is None:
        yield ValidationError(f"does not match {pattern!r}")


_Validator: Any = validators.extend(Draft202012Validator, {"pattern": _pattern})  # type: ignore[no-untyped-call]
_FORMATS = FormatChecker(())
_FORMATS.checks("regex", raises=RegressError)(lambda text: not isinstance(text, str) or bool(_regex(text)))


def _objection(validator: Any, instance: str) -> str | None:
    # Processor time, so that a busy machine raises no false alarm. The signal ends this process.
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_AN_INSTANCE)
    error = next(validator.iter_errors(json.loads(instance)), None)
    if error is None:
        return None
    return "#/" + "/".join(map(str, error.absolute_schema_path))[:SHOWN_CHARACTERS]


@lru_cache(maxsize=8)
def _validator_of(text: str) -> Any:
    schema = json.loads(text)
    Draft202012Validator.check_schema(schema, format_checker=_FORMATS)
    if isinstance(schema, dict):
        schema.pop("$schema", None)  # or a `$ref` to the root would switch to Python's patterns
    return _Validator(schema, registry=Registry())  # an empty registry fetches nothing


def _answer(schema: str, instances: list[str]) -> dict[str, Any]:
    try:
        signal.setitimer(signal.ITIMER_PROF, 0)
        validator = _validator_of(schema)
        return {"objections": [_objection(validator, instance) for instance in instances]}
    except SchemaError as error:
        cause, detail = "breaks draft 2020-12", f"at {error.json_path}: {error.message}"
    except Unresolvable as error:
        cause, detail = "has a $ref that leads nowhere within it", str(error.ref)
    except RecursionError:
        cause, detail = "nests or refers to itself without end", ""
    return {"cause": f"a schema {cause}", "detail": detail[:SHOWN_CHARACTERS]}


if __name__ == "__main__":
    for line in sys.stdin.buffer:
        message = json.loads(line)
        print(json.dumps(_answer(message["schema"], message["instances"])), flush=True)
