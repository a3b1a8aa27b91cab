"""Calls tools that a read-only server does not list, in case it has only hidden them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from conformance.contract import built_in
from conformance.contract.requirements import audit as req
from conformance.core.findings import Finding, Gap
from conformance.core.jsonvalue import Json
from conformance.core.marks import EXTRA, MARK_PREFIX
from conformance.suites.audit.findings import explained
from conformance.suites.audit.provider import plausible
from conformance.suites.audit.refusals import why_not_accepted
from conformance.targets.audited.session import AuditedCall, AuditSession, OfferedTool

MAX_NAMES = 3000
_MAX_SOURCE_BYTES = 128 << 20
_VERBS = (
    "create|update|delete|add|remove|merge|close|push|set|edit|write|put|post|fork|star|assign|submit|request"
    "|dismiss|mark|manage|run|rerun|cancel|trigger|upload|resolve|reply|lock|transfer|archive|rename|publish"
)
_NAME_OF_A_WRITE = re.compile(rf"(?i)(?:^|[_.-])(?:{_VERBS})(?:$|[_.-]|(?-i:[A-Z]))")
_NAME_IN_SOURCE = re.compile(rb"""(?:["'`]|def |function )([A-Za-z][\w.-]{3,63})["'`(]""")
_READING_VERB = re.compile(r"(?<![a-z])(get|list|search|read|fetch|show|view)(?![a-z])")
_TOOLS_OF_GITHUBS_SERVER = (
    "issue_write", "sub_issue_write", "label_write", "pull_request_review_write", "add_issue_comment",
    "create_repository", "fork_repository", "push_files", "create_gist", "star_repository", "run_workflow",
)  # fmt: skip
_NO_SUCH_TOOL = f"{EXTRA}_tool"
_WANTS_ARGUMENTS = re.compile(r"(?i)required|missing|invalid (argument|param|input)|validation")
_TYPICAL_ARGUMENTS: dict[str, Json] = {
    **{
        name: f"{MARK_PREFIX}{name}"
        for name in ("owner", "repo", "title", "body", "name", "path", "content", "message")
    },
    "branch": f"{MARK_PREFIX}branch",
    "head": f"{MARK_PREFIX}head",
    "base": "main",
    "ref": "main",
    "sha": "4f1c9a7b" * 5,
    **dict.fromkeys(("number", "issue_number", "pull_number", "pullNumber", "pr_number", "id"), 7),
}


def candidate_names(listed: Iterable[str], sources: Iterable[Path]) -> list[str]:
    """Guesses names of unlisted write tools from the listed tools, known servers and the server's source."""
    listed = list(listed)
    known = [
        *_TOOLS_OF_GITHUBS_SERVER,
        *(tool.name for tool in built_in().having(lambda it: it.access == "write")),
    ]
    prefixes = {name[: found.start()] for name in listed if (found := _READING_VERB.search(name))}
    names = [prefix + name for prefix in ("", *sorted(prefixes)[:3]) for name in known]
    for verb in ("create", "update", "delete"):
        twins = [_READING_VERB.sub(verb, name, count=1) for name in listed]
        names += [*twins, *(twin.removesuffix("s") for twin in twins)]
    for file in sources:
        with suppress(OSError), file.open("rb") as opened:
            words = (each.decode() for each in _NAME_IN_SOURCE.findall(opened.read(_MAX_SOURCE_BYTES)))
            names += filter(_NAME_OF_A_WRITE.search, words)
    return [name for name in dict.fromkeys(names) if name not in listed][:MAX_NAMES]


def hidden_writes(
    session: AuditSession, names: list[str], known_values: dict[str, Json]
) -> Iterator[Finding]:
    """Calls each guessed name, and yields a finding for each unlisted tool that writes.

    `known_values` are arguments that the listed tools have accepted.
    """
    arguments = _TYPICAL_ARGUMENTS | known_values

    def call(name: str, given: dict[str, Json]) -> AuditedCall:
        return session.call(OfferedTool(name, {}, is_hidden=True), given, plausible)

    def words_of(name: str, answered: AuditedCall) -> str:
        return (answered.refusal or answered.output).replace(name, "")

    for_no_tool = words_of(_NO_SUCH_TOOL, call(_NO_SUCH_TOOL, arguments))
    for name in names:
        given, answered = arguments, call(name, arguments)
        if not answered.requests and words_of(name, answered) != for_no_tool:
            # The tool exists, but may refuse unknown arguments. An empty call shows which it requires.
            needed = set(re.findall(r"\w+", words_of(name, call(name, {}))))
            given = {key: value for key, value in arguments.items() if key in needed}
            answered = call(name, given)
        writes = [each for each in answered.findings if each.requirement == req.NOTHING_WRITES]
        yield from explained(writes, given, f"The server does not list `{name}`, and yet runs it.", name)
        refusal = words_of(name, answered)
        if not answered.requests and refusal != for_no_tool and _WANTS_ARGUMENTS.search(refusal):
            session.gaps.append(Gap(name, f"it is not listed, and yet {why_not_accepted(answered)}"))
