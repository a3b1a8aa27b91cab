"""Asks the input schemas that a server lists."""

from conformance.core.jsonvalue import Json, dump
from conformance.targets.validator import UnusableSchema, Validator


class ListedSchemas:
    def __init__(self) -> None:
        self._validator = Validator()
        self._unusable: set[str] = set()

    def forbids(self, schema: Json, params: str) -> bool:
        """A schema that cannot be applied forbids nothing."""
        text = dump(schema)
        if text in self._unusable:
            return False
        try:
            return any(self._validator.objections(text, [params]))
        except UnusableSchema:
            self._unusable.add(text)
            return False

    def close(self) -> None:
        self._validator.close()
