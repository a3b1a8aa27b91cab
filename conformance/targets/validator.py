"""Applies an implementation's schemas and patterns with the engine that IronClaw uses."""

import signal
import sys
from functools import lru_cache
from pathlib import Path

import jsonschema_rs

from conformance.core.errors import ImplementationFault
from conformance.targets.process import Deadline, LineProcess

SECONDS_PER_SCHEMA = 60
MAX_BACKTRACKS = 100_000
REFUSED_PATTERN = "IronClaw's validator refuses a pattern"
"""The cause that the child process gives for a pattern that does not compile."""

_SCRIPT = Path(__file__).with_name("validator_process.py")


def matches(pattern: str, text: str) -> bool:
    """Whether a schema's `pattern` allows the text. A pattern that the engine refuses allows everything.

    This cannot hang. Most patterns are matched in linear time, and one with a look-around or a back
    reference counts as not matching after MAX_BACKTRACKS steps.
    """
    compiled = _compile_pattern(pattern)
    return compiled is None or compiled.is_valid(text.encode(errors="replace").decode())


@lru_cache(maxsize=256)
def _compile_pattern(pattern: str) -> jsonschema_rs.Validator | None:
    options = jsonschema_rs.FancyRegexOptions(backtrack_limit=MAX_BACKTRACKS)
    try:
        return jsonschema_rs.validator_for({"pattern": pattern}, pattern_options=options)
    except ValueError:
        return None


class UnusableSchema(Exception):
    """The schema does not compile, or takes too long to apply."""

    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(cause)
        self.cause = cause
        self.detail = detail


class Validator:
    """Applies whole schemas in a child process, because `$ref`s can multiply the work without limit."""

    def __init__(self) -> None:
        self._process: LineProcess | None = None

    def objections(self, schema: str, instances: list[str]) -> list[str | None]:
        """Returns, for each JSON text, the JSON pointer of the keyword that rejects it, or None if it is
        valid.
        """
        process = self._process or LineProcess([sys.executable, "-P", str(_SCRIPT)])
        self._process, deadline = process, Deadline(SECONDS_PER_SCHEMA)
        try:
            process.send({"schema": schema, "instances": instances}, deadline)
            answer = process.receive(deadline)
        except ImplementationFault as fault:
            self._process = None
            if process.exit_status == -signal.SIGPROF or deadline.remaining() <= 0:
                hint = "look for a pattern that backtracks, or for $refs that multiply"
                raise UnusableSchema("a schema takes too long to apply", hint) from None
            last_log_line = fault.log.strip().rpartition("\n")[2] or fault.detail
            raise UnusableSchema("a schema cannot be applied", last_log_line) from None
        if "cause" in answer:
            raise UnusableSchema(answer["cause"], answer["detail"])
        return list(answer["objections"])

    def close(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process = None
