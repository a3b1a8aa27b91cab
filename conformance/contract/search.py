"""The behaviour `issue_search`: how several params join into one search query, and what is rejected."""

from collections.abc import Iterator

from conformance.contract.behaviour import Behaviour, RunSteps, Values
from conformance.contract.characters import BLANKS, SEARCH_SYNTAX, WHITESPACE, holds_any
from conformance.contract.model import Tool
from conformance.contract.requirements import guest as req
from conformance.contract.rules import MAX_NAME, segment_fault
from conformance.contract.validation import Validation
from conformance.core.cases import ExpectedSuccess
from conformance.core.jsonvalue import Json

MAX_QUERY = 512
PEOPLE = ("author", "assignee", "involves")
JOINED_FIELDS = ("query", "repository", "owner", "repo", *PEOPLE, "state", "type")


def joined_query(values: dict[str, Json]) -> str:
    repository = "/".join(values[key] for key in ("repository", "owner", "repo") if key in values)
    parts = {"": values.get("query", "").strip(WHITESPACE), "repo:": repository}
    parts |= {f"{role}:": values.get(role, "").strip(WHITESPACE) for role in PEOPLE}
    parts |= {"state:": values.get("state"), "is:": values.get("type")}
    return " ".join(prefix + value for prefix, value in parts.items() if value)


class IssueSearch(Behaviour):
    replaces_needs_one_of = True
    needed_fields = {"query": "search"}
    consumed_fields = JOINED_FIELDS
    excluded_fields = ("owner", "repo")
    query = {"q": "{query}"}

    def validate_params(self, validation: Validation, given: Values) -> None:
        values = validation.values
        _validate_repository(validation)
        for role in PEOPLE:
            person = values.get(role, "").strip(WHITESPACE)
            validation.reject_over(MAX_NAME, person, req.SEARCH_PERSON, f"invalid_{role}")
            if holds_any(person, BLANKS + SEARCH_SYNTAX):
                validation.reject(req.SEARCH_PERSON, f"invalid_{role}")
        query = joined_query(values)
        # A term of the wrong type is reported as such, and not also as an empty query.
        if not query and all(name in values or given.get(name) is None for name in JOINED_FIELDS):
            validation.reject(req.SEARCH_SIZE, "invalid_query_empty")
        validation.reject_over(MAX_QUERY, query, req.SEARCH_SIZE, "invalid_query_too_large")

    def params_at_its_limits(self, tool: Tool) -> Iterator[Values]:
        """Tries both halves of a repository's name at their limits, in each of the three ways to give it."""
        for size in (0, 1, MAX_NAME, MAX_NAME + 1):
            for owner, repo in (("a" * size, "b"), ("a", "b" * size), ("a" * size, "b" * size)):
                yield from ({"repository": f"{owner}/{repo}"}, {"repo": f"{owner}/{repo}"})
                yield {"owner": owner, "repo": repo}

    def output(self, tool: Tool, values: Values, run_steps: RunSteps) -> ExpectedSuccess:
        return run_steps(values | {"query": joined_query(values)})


def _validate_repository(validation: Validation) -> None:
    given = {
        key: validation.values[key] for key in ("repository", "owner", "repo") if key in validation.values
    }
    match list(given):
        case []:
            return
        case ["owner", "repo"]:
            parts = list(given.values())
        case ["repository" | "repo" as key] if "/" in given[key]:
            parts = given[key].split("/", 1)
        case _:
            validation.reject(req.SEARCH_REPOSITORY, "invalid_repository")
            return
    for part in parts:
        if broken := segment_fault(part):
            validation.reject(
                broken if broken == req.DOT_SEGMENT else req.SEARCH_REPOSITORY, "invalid_repository"
            )
        if holds_any(part, SEARCH_SYNTAX):
            validation.reject(req.SEARCH_SYNTAX, "invalid_repository")
        validation.reject_over(MAX_NAME, part, req.SEARCH_REPOSITORY, "invalid_repository")
        if "\ufeff" in part:
            validation.schema_may_forbid()
