"""Asks the input schemas that a server lists."""

from conformance.core.jsonvalue import Json, dump
from conformance.targets.validator import UnusableSchema, Validator


class ListedSchemas:
    def __init__(self) -> None:
        self._validator = Validator()
        self._unusable: set[str] = set()

    def forbids(self, schema: Json, params: str) -> bool:
        return self.objection(schema, params) is not None

    def objection(self, schema: Json, params: str) -> str | None:
        """The place in the schema that forbids them. A schema that cannot be applied forbids nothing."""
        text = dump(schema)
        if text in self._unusable:
            return None
        try:
            return self._validator.objections(text, [params])[0]
        except UnusableSchema:
            self._unusable.add(text)
            return None

    def close(self) -> None:
        self._validator.close()
