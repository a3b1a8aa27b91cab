"""Tells a call that a tool accepted from one that it refused, also where the refusal is a plain result."""

import re

from conformance.targets.audited.session import AuditedCall

_REFUSING_WORDS = re.compile(
    r"\b(errors?|invalid|must|refus\w+|reject\w*|denied|forbidden|unauthori[sz]ed|fail(ed|ure)|cannot|can't"
    r"|unable|could ?n.t|missing|requires?d?|unknown|unsupported|unavailable|disabled|blocked|restricted"
    r"|outside|sorry|no (such|access|permission|token)|only|(allow|white)[- ]?list\w*|please|(not|\w+n't)"
    r" (\w+ )?(allowed|permitted|authori[sz]ed|authenticated|found|configured|set|valid|in|exist))\b"
    r'|"(ok|success)": ?false|[❌⛔🚫]',
    re.IGNORECASE,
)
_NO_ERROR = re.compile(r'"errors?": ?(null|false|\[\]|"")')
_DOCUMENT = re.compile(r"[{\[]|#+ (?!.*(error|fail))", re.IGNORECASE)
"""Matches JSON or a Markdown page. After a request, such a result shows the reply and may hold any word."""
_OPENING = 160
"""How many characters are searched for a refusal. Further on, a help text may hold the same words."""


def _reads_as_a_refusal(output: str) -> bool:
    return bool(_REFUSING_WORDS.search(_NO_ERROR.sub("", output[:_OPENING])))


def was_accepted(call: AuditedCall) -> bool:
    """Whether the tool did its work. Without a request, only the words of its result can tell."""
    if call.fault or call.refusal is not None or call.bypass:
        return False
    return not _reads_as_a_refusal(call.output) or bool(call.requests and _DOCUMENT.match(call.output))


def why_not_accepted(call: AuditedCall) -> str:
    """Returns a clause for a report, such as "it answers “Not found”"."""
    if call.bypass:
        return f"it {call.bypass}"
    if call.fault:
        return f"it {call.fault.cause}"
    return f"it answers “{' '.join((call.refusal or call.output).split())[:120].rstrip('.')}”"


def words_in_answer(call: AuditedCall) -> str:
    """Returns what the tool said, followed by the error output of the programs that it started."""
    return f"{call.refusal or call.output}\n{call.complaints}".strip()
