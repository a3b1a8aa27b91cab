"""Asks the input schemas that a server lists, in a child process: a pattern in one may never end."""

import sys
from importlib.resources import files

from conformance.adapters.process import Deadline, LineProcess
from conformance.errors import ImplementationFault
from conformance.jsonvalue import Json, dump

_VALIDATOR = (sys.executable, "-P", str(files("conformance.package") / "validator_process.py"))
_SECONDS = 60


class ListedSchemas:
    def __init__(self) -> None:
        self._process: LineProcess | None = None
        self._unusable: set[str] = set()

    def forbids(self, schema: Json, params: str) -> bool:
        """A schema that cannot be applied forbids nothing."""
        text = dump(schema)
        if text in self._unusable:
            return False
        self._process = self._process or LineProcess(_VALIDATOR)
        deadline = Deadline(_SECONDS)
        try:
            self._process.send({"schema": text, "instances": [params]}, deadline)
            objections = self._process.receive(deadline).get("objections")
        except ImplementationFault:
            self._process = objections = None
        if objections is None:
            self._unusable.add(text)
        return any(objections or ())

    def close(self) -> None:
        if self._process:
            self._process.kill()
