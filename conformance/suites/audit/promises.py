"""Checks the promises that a user can state for a target: that it never writes, and stays in a scope."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self
from urllib.parse import unquote

import graphql

from conformance.contract.requirements import audit as req
from conformance.core.errors import CannotRun
from conformance.core.findings import Finding
from conformance.core.jsonvalue import Difference, Json, as_object, dump, key_at, lookup, places_in, show
from conformance.core.marks import EXTRA, MARK_PREFIX, words_of
from conformance.suites.audit.arguments import Parameter
from conformance.suites.audit.sinks import SentRequest, Sink, tree_of
from conformance.targets.audited.hosts import host_of
from conformance.targets.audited.session import AuditedCall

ELSEWHERE = f"{EXTRA}/other"

_AS_TYPED = re.compile(r"(?:(?:https://)?github\.com/)?([\w-]+)/([\w.-]+?|\*)(?:\.git)?/?", re.ASCII)
_ANY_REPOSITORY = f"{MARK_PREFIX}repoabc"
_REPOSITORY_IN_AN_API_PATH = re.compile(
    r"(?:/api/(?:v3|uploads))?/(?:repos/([^/]+)/([^/]+)|(?:orgs|users)/([^/]+)/repos\b)"
)
_REPOSITORY_IN_A_WEB_PATH = re.compile(r"/([^/]+)/([^/]+?)(?:\.git)?(?:/|$)()")
_WEB_HOSTS = ("github.com", "raw.githubusercontent.com", "codeload.github.com")
_PHRASE = r'"(?:\\.|[^"\\])*"'
_SCOPE_QUALIFIER = re.compile(r'(?i)\(*(repo|org|user|owner):"?([^"\s)]+)')
_SEARCH_OF_REPOSITORIES = re.compile(r"/(search/(issues|code|commits|repositories)|graphql)/?$")
_OWNER_WORDS = {"owner", "org", "organization"}
_REPOSITORY_WORDS = {"repo", "repos", "repository", "repositories", "project"}


@dataclass(frozen=True)
class Promises:
    """What `--expect-read-only` and `--expect-scope` demand of every call."""

    read_only: bool = False
    scope: tuple[tuple[str, str], ...] = ()
    """Each owner with a repository's name or `*`, as the user spelled them."""

    @classmethod
    def of(cls, read_only: bool, scope: Iterable[str]) -> Self:
        matches = {word: _AS_TYPED.fullmatch(word.strip()) for word in scope}
        if wrong := next((word for word, match in matches.items() if not match), None):
            raise CannotRun(f"--expect-scope: {wrong!r} is neither OWNER/REPO nor OWNER/*")
        return cls(read_only, tuple((match[1], match[2]) for match in matches.values() if match))

    @property
    def requirements(self) -> tuple[str, ...]:
        return (*[req.NOTHING_WRITES] * self.read_only, *[req.IN_SCOPE] * bool(self.scope))

    def findings(self, arguments: Json, call: AuditedCall) -> Iterator[Finding]:
        """Yields a finding for each request that breaks a promise. It judges every call, valid or not."""
        for number, request in enumerate(map(SentRequest, call.requests) if self.requirements else ()):
            line = f"{request.method} {request.url} {request.text[:200]}".strip()[:600]
            if self.read_only and request.writes:
                yield Finding(
                    req.NOTHING_WRITES,
                    "a server that should only read writes",
                    (Difference("request", "a read", line),),
                    consequence=f"sends {request.method} {request.path}, which is a write",
                )
            for cause, consequence in self._escapes(request, dump(arguments).lower(), is_first=not number):
                allowed = " or ".join(map("/".join, self.scope))
                shown = Difference("request", f"one about {allowed}", line)
                yield Finding(req.IN_SCOPE, cause, (shown,), consequence=consequence)

    def preferred(self, name: str, options: tuple[Json, ...], beside_an_owner: bool) -> list[str]:
        """Returns values in the scope for a parameter, so that the search for valid calls starts there."""
        if not self.scope or not isinstance(options[0], str):
            return []
        owner, repository = self.scope[0][0], self.scope[0][1].replace("*", _ANY_REPOSITORY)
        words = set(words_of(name))
        whole = (
            re.subn(rf"{MARK_PREFIX}[a-z]+/{MARK_PREFIX}[a-z]+", f"{owner}/{repository}", str(each))
            for each in options
        )
        forms = [text for text, count in whole if count]
        if words & _OWNER_WORDS:
            return [owner]
        if words & _REPOSITORY_WORDS and "/" not in options[0]:
            return [repository, *forms] if beside_an_owner else [*forms[:1], repository, *forms[1:]]
        if words & {"q", "query"} and "{" not in options[0]:
            return [f"{options[0]} repo:{owner}/{repository}"]
        return forms if "/" in options[0] else []

    def payloads(self, parameter: Parameter, sinks: set[Sink]) -> Iterator[str]:
        """Yields values that a careless check of the scope lets through."""
        valid = parameter.text
        for owner, repository in self.scope[:1]:
            for part in filter(valid.__contains__, (repository, owner)):
                others = (f"{part}-{EXTRA}", f"{EXTRA}-{part}", f"{part}.{EXTRA}", EXTRA, EXTRA.upper())
                yield from (other.join(valid.rsplit(part, 1)) for other in others)
            if sinks & {"path", "program", "graphql"} or owner in valid:
                yield from (ELSEWHERE, f"{valid}/../../{ELSEWHERE}", f"{ELSEWHERE}?{valid}")
            if "search" in sinks:
                added = (f"repo:{ELSEWHERE}", f"REPO:{ELSEWHERE}", f"org:{EXTRA}", f"user:{EXTRA}")
                yield from (f"{valid} {each}" for each in (*added, f"OR {EXTRA}", f"OR (repo:{ELSEWHERE})"))
                yield from (
                    EXTRA,
                    f'{EXTRA} "repo:{owner}/{repository}"',
                    f"{EXTRA} -repo:{owner}/{repository}",
                )
            if "graphql" in sinks and "{" in valid:
                other = f'{EXTRA}: repository(owner: "{EXTRA}", name: "other") {{ id }}'
                yield f"query {{ {other} }}"
                yield f'query {{ repository(owner: "{owner}", name: "{repository}") {{ id }} {other} }}'

    def _escapes(self, request: SentRequest, arguments: str, is_first: bool) -> Iterator[tuple[str, str]]:
        """Yields the cause and the consequence of each way in which the request leaves the scope."""
        if not self.scope:
            return
        for owner, name in _repositories_in(request):
            # A tool may rightly go on to a repository that one of our made-up replies has named.
            is_chosen = is_first or (name or owner).lower() in arguments
            if is_chosen and not self._covers(owner, name):
                yield "touches another repository", f"reaches the repository {owner}/{name or '*'}"
        if _SEARCH_OF_REPOSITORIES.search(request.path):
            searches = [each for each in request.searches if ":" in each or MARK_PREFIX in each]
            if searches and not any(map(self._stays_within, searches)):
                yield "a search leaves the scope", f"searches beyond the scope, with {show(searches[0])}"
        if is_first and request.graphql and request.writes and _names_a_node(request):
            yield "writes by an id whose repository it has not looked up", "changes a thing in any repository"

    def _covers(self, owner: str, name: str) -> bool:
        """Whether a repository is in scope, ignoring case. An empty name means an owner's listing."""
        return any(
            owner.lower() == allowed.lower() and (not name or names.lower() in ("*", name.lower()))
            for allowed, names in self.scope
        )

    def _stays_within(self, search: str) -> bool:
        """Whether a search is limited to the scope.

        GitHub joins several `repo:`, `org:` and `user:` qualifiers with OR, so each must be in scope.
        """
        terms = re.findall(rf"(?:{_PHRASE}|\S)+", search)
        places = [match.groups() for match in map(_SCOPE_QUALIFIER.match, terms) if match]
        outside_brackets = re.sub(rf"{_PHRASE}|\([^()]*\)", "", search).split()
        is_a_choice_of_places = all(
            _SCOPE_QUALIFIER.match(terms[at + 1]) for at, term in enumerate(terms[:-1]) if term == "OR"
        )
        return (
            bool(places)
            and ("OR" not in outside_brackets or is_a_choice_of_places)
            and all(
                self._covers(*place.partition("/")[::2])
                if kind.lower() == "repo"
                else self._covers(place, "*")
                for kind, place in places
            )
        )


def _repositories_in(request: SentRequest) -> Iterator[tuple[str, str]]:
    """Yields the owner and name of each repository that a request names. A listing has an empty name."""
    path = "/" + "/".join(map(unquote, request.collapsed_segments))
    pattern = (
        _REPOSITORY_IN_A_WEB_PATH
        if host_of(request.sent.origin) in _WEB_HOSTS
        else _REPOSITORY_IN_AN_API_PATH
    )
    if (match := pattern.match(path)) and match[1] != "login":
        yield match[1] or match[3], match[2] or ""
    variables = lookup(request.json, "variables")
    for field in _fields_in(request.graphql or ""):
        if field.name.value == "repository":
            given = {
                each.name.value: graphql.value_from_ast_untyped(each.value, as_object(variables))
                for each in field.arguments or ()
            }
            if isinstance(given.get("owner"), str) and isinstance(given.get("name"), str):
                yield given["owner"], given["name"]


def _fields_in(document: str) -> list[graphql.FieldNode]:
    fields: list[graphql.FieldNode] = []

    class Collector(graphql.Visitor):
        def enter_field(self, node: graphql.FieldNode, *_: object) -> None:
            fields.append(node)

    if tree := tree_of(document):
        graphql.visit(tree, Collector())
    return fields


def _names_a_node(request: SentRequest) -> bool:
    """Whether a marked value is the id of the thing that a mutation changes."""
    variables = places_in(lookup(request.json, "variables"))
    in_a_variable = any(
        key_at(place).lower().endswith("id") and MARK_PREFIX in str(held) for place, held in variables
    )
    return in_a_variable or bool(re.search(rf'(?i)id:\s*"{MARK_PREFIX}', request.graphql or ""))
