"""Checks arguments against the input schemas that a server or a package lists."""

from conformance.core.jsonvalue import Json, dump
from conformance.targets.validator import REFUSED_PATTERN, UnusableSchema, Validator


class ListedSchemas:
    def __init__(self) -> None:
        self._validator = Validator()
        self._unusable: dict[str, str] = {}
        """Maps each schema that could not be applied to the reason."""

    def why_unusable(self, schema: Json) -> str:
        """Says why IronClaw could not compile the schema, or returns "" if it could."""
        try:
            self._validator.objections(dump(schema), [])
        except UnusableSchema as error:
            return f"{error.cause}: {error.detail}"
        return ""

    def forbids(self, schema: Json, params: str) -> bool:
        """Whether the schema may forbid the params. A pattern that our engine refuses may forbid anything."""
        return (
            self.objection(schema, params) is not None or self._unusable.get(dump(schema)) == REFUSED_PATTERN
        )

    def objection(self, schema: Json, params: str) -> str | None:
        """Returns the JSON pointer of the keyword that forbids the params.

        An unusable schema forbids nothing.
        """
        text = dump(schema)
        if text in self._unusable:
            return None
        try:
            return self._validator.objections(text, [params])[0]
        except UnusableSchema as error:
            self._unusable[text] = error.cause
            return None

    def close(self) -> None:
        self._validator.close()
