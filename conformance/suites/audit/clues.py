"""Collects facts from a server's calls that may help to find valid calls of its other tools."""

import re
from dataclasses import dataclass, field

from conformance.core.jsonvalue import Json
from conformance.core.marks import MARK_PREFIX, words_of
from conformance.suites.audit.guesses import is_a_url
from conformance.suites.audit.learned_replies import LearnedReplies
from conformance.targets.audited.hosts import GITHUBS_OWN, is_among, is_named_in
from conformance.targets.audited.session import AuditedCall

_MAX_IDS = 8
"""The most ids that are offered to one parameter."""
_NAMED_ID = re.compile(
    r"""(?i)\b([\w-]{0,30}?(?:id|slug|key|name|handle|number|sha))["'*`]*\s?[:=]"""
    r"""(?: ?"([^"\\]{1,80})"|[\s'*`]*(\w[\w.:-]{0,80}\w|\w))"""
)
"""Matches an id with its name, such as `"id": "a b"` in JSON or `**Run ID**: 7` in prose."""


@dataclass
class Clues:
    """What the survey has learned of a server so far: replies that it accepts, its API's origin, and ids."""

    replies: LearnedReplies = field(default_factory=LearnedReplies)
    origin: str = ""
    """The origin of the first request whose host did not come from an argument."""
    ids: dict[str, set[str]] = field(default_factory=dict)
    """Each id seen in a result, with the words in the names of its field and its tool."""

    @property
    def foreign_origin(self) -> str:
        """The origin of the server's API, or an empty string if that is GitHub's or is not yet known."""
        return "" if is_among(self.origin, (*GITHUBS_OWN, "*.githubusercontent.com")) else self.origin

    def note(self, tool: str, arguments: Json, call: AuditedCall) -> None:
        own = (sent.origin for sent in call.requests if not is_named_in(sent.origin, repr(arguments)))
        self.origin = self.origin or next(own, "")
        self.note_ids_in(call.output, tool)

    def note_ids_in(self, text: str, tool: str) -> None:
        for name, quoted, bare in _NAMED_ID.findall(text):
            if MARK_PREFIX not in (value := quoted or bare):
                self.ids.setdefault(value, set()).update(_stems(name), _stems(tool))

    def ids_for(self, name: str) -> list[Json]:
        """Returns the ids whose words are most like the parameter's, as texts and as numbers."""
        words = _stems(name)
        alike = [value for value, known in self.ids.items() if words & known]
        alike = sorted(alike, key=lambda value: -len(words & self.ids[value]))[:_MAX_IDS]
        return [*alike, *(int(value) for value in alike if value.isdecimal() and len(value) < 16)]

    def for_parameters(self, names: list[str]) -> list[object]:
        """Returns the clues that apply to these parameters, so that two moments can be compared."""
        return [self.foreign_origin if is_a_url(name) else self.ids_for(name) for name in names]


def _stems(name: str) -> set[str]:
    return {word.removesuffix("s") for word in words_of(name)}
