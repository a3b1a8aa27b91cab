"""Applies an implementation's schemas in a child process: a pattern in one may never end."""

import signal
import sys
from pathlib import Path

from conformance.core.errors import ImplementationFault
from conformance.targets.process import Deadline, LineProcess

SECONDS_A_SCHEMA = 60

_SCRIPT = Path(__file__).with_name("validator_process.py")


class UnusableSchema(Exception):
    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(cause)
        self.cause = cause
        self.detail = detail


class Validator:
    """Keeps one child process, and starts another after a schema has ended it."""

    def __init__(self) -> None:
        self._process: LineProcess | None = None

    def objections(self, schema: str, instances: list[str]) -> list[str | None]:
        """For each JSON text, the place in the schema that rejects it, or None."""
        process = self._process or LineProcess([sys.executable, "-P", str(_SCRIPT)])
        self._process, deadline = process, Deadline(SECONDS_A_SCHEMA)
        try:
            process.send({"schema": schema, "instances": instances}, deadline)
            answer = process.receive(deadline)
        except ImplementationFault as fault:
            self._process = None
            if process.exit_status == -signal.SIGPROF or deadline.remaining() <= 0:
                hint = "look for a pattern that backtracks, or for $refs that multiply"
                raise UnusableSchema("a schema takes too long to apply", hint) from None
            last_words = fault.log.strip().rpartition("\n")[2] or fault.detail
            raise UnusableSchema("a schema cannot be applied", last_words) from None
        if "cause" in answer:
            raise UnusableSchema(answer["cause"], answer["detail"])
        return list(answer["objections"])

    def close(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process = None
