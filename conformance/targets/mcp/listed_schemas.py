"""Checks arguments against the input schemas that a server or a package lists."""

from conformance.core.jsonvalue import Json, dump
from conformance.targets.validator import REFUSED_PATTERN, UnusableSchema, Validator


class ListedSchemas:
    def __init__(self) -> None:
        self._validator = Validator()
        self._unusable: dict[str, str] = {}
        """The cause for each schema that could not be applied."""

    def why_unusable(self, schema: Json) -> str:
        """Gives the reason why IronClaw could not compile the schema, or nothing if it could."""
        try:
            self._validator.objections(dump(schema), [])
        except UnusableSchema as error:
            return f"{error.cause}: {error.detail}"
        return ""

    def forbids(self, schema: Json, params: str) -> bool:
        """A server's own engine may read a pattern that ours refuses. That pattern may forbid anything."""
        return (
            self.objection(schema, params) is not None or self._unusable.get(dump(schema)) == REFUSED_PATTERN
        )

    def objection(self, schema: Json, params: str) -> str | None:
        """Gives the place in the schema that forbids the params. An unusable schema forbids nothing."""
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
