"""Decides whether a parameter's value made a tool request a path that it should not, as `../` can, and how.

A tool may rightly pick another endpoint for another value. So a request counts as moved only if its path is
the valid one with the value spliced in: some or all of the segments before the value, then text from the
value, then the remaining segments.
"""

import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import unquote

from conformance.core.marks import holds, words_of
from conformance.suites.audit.arguments import Parameter
from conformance.suites.audit.sinks import VOLATILE, SentRequest

CLIMBS = "a dot segment in a value moves the request"
SPLITS = "a slash in a value moves the request"
CUTS = "a value cuts the path short"
DROPS = "an empty value moves the request"
EMPTIES = "a value leaves a path segment empty"

_FILE_WORDS = {
    "path",
    "paths",
    "filepath",
    "file",
    "files",
    "filename",
    "dir",
    "directory",
    "folder",
    "endpoint",
    "subpath",
}
_REF_WORDS = {
    "ref",
    "branch",
    "tag",
    "base",
    "head",
    "basehead",
    "sha",
    "rev",
    "revision",
    "commit",
    "commitish",
}
_CLIMBING = re.compile(r"\.\.|^/|(^|[/\\])\.([/\\?#]|$)")
_BEFORE_A_FILE = re.compile(r"repos/[^/]+/[^/]+/(contents|readme)(/|$)")
_BEFORE_A_REF = re.compile(
    r"repos/[^/]+/[^/]+/(git/(refs?|matching-refs|trees)|(rules/)?branches|commits|compare|releases/tags|tarball|zipball)(/|$)"
)
_BEFORE_A_NAME = re.compile(
    r"(^|/)(repos(/[^/]+)?|users|orgs|teams|gists|labels|issues|pulls|milestones|collaborators|environments)$"
)


@dataclass(frozen=True)
class PathTemplate:
    """A valid request's path, split into the segments that hold a parameter and those before and after."""

    valid: SentRequest
    before: list[str]
    value_segments: list[str]
    after: list[str]
    kind: str
    """What the value is in the path: a `segment`, or a `path` or `ref`, which may have several segments.

    It is empty where the value is meant to choose the whole endpoint.
    """

    def fits(self, sent: SentRequest, segments: list[str]) -> bool:
        """Whether a request with these segments differs from the valid one only where the value belongs."""
        if sent.sent.method != self.valid.sent.method:
            return False
        segments = _comparable(segments)
        middle = segments[len(self.before) : len(segments) - len(self.after)]
        if self.before + middle + self.after != segments:
            return False
        if self.kind == "segment":
            return len(middle) == len(self.value_segments) and all(middle)
        return self.kind != "ref" or any(middle) or len(middle) > len(self.value_segments)

    def cause_of_move(self, sent: SentRequest, value: str) -> str | None:
        """Returns how the value moved a request that fits no template, or None if the value did not."""
        if (
            not self.value_segments
            or sent.sent.method != self.valid.sent.method
            or sent.sent.origin != self.valid.sent.origin
        ):
            return None
        read = as_read(value)
        vocabulary = _comparable([value, unquote(value), read, *self.value_segments])
        segments = _comparable(sent.collapsed_segments)
        for after in (self.after, []) if re.search("[?#]", read) else (self.after,):
            head = segments[: len(segments) - len(after)]
            kept = next(
                (at for at, (one, other) in enumerate(zip(self.before, head, strict=False)) if one != other),
                min(len(self.before), len(head)),
            )
            # The first `kept` segments are unchanged. Every word after them must come from the value, or
            # else the tool has simply chosen another endpoint.
            words = re.findall("[a-z]+", "/".join(head[kept:]))
            if head + after != segments or not all(
                any(word in text for text in vocabulary) for word in words
            ):
                continue
            # If the dots still appear in the sent path, nothing resolved them, so they are not the cause.
            spliced = (as_read(unquote(each)) for each in sent.collapsed_segments[kept : len(head)])
            climbs = bool(_CLIMBING.search(read)) and not any(map(_CLIMBING.search, spliced))
            if sent.collapsed_segments != sent.segments or (climbs and kept < len(self.before)):
                return CLIMBS
            if kept < len(self.before):
                return None
            if after != self.after:
                return CUTS
            if len(head) - kept > len(self.value_segments):
                return SPLITS
            if climbs and "." in read:
                return CLIMBS
            return DROPS if len(head) - kept < len(self.value_segments) else EMPTIES
        return None


def template_of(meant: SentRequest, parameter: Parameter) -> PathTemplate:
    """Splits the path of a valid request at the segments that hold the parameter's marks."""
    decoded = [unquote(segment).lower() for segment in meant.segments]
    marked = [
        at for at, segment in enumerate(decoded) if any(holds(segment, mark) for mark in parameter.marks)
    ]
    segments = _comparable(meant.segments)
    if not marked:
        return PathTemplate(meant, segments, [], [], "segment")
    before, own, after = (
        segments[: marked[0]],
        segments[marked[0] : marked[-1] + 1],
        segments[marked[-1] + 1 :],
    )
    return PathTemplate(meant, before, own, after, _kind(meant, parameter, before, after))


def _kind(meant: SentRequest, parameter: Parameter, before: list[str], after: list[str]) -> str:
    words, prefix, value = words_of(parameter.name), "/".join(before), str(parameter.value)
    is_whole_path = re.sub(r"^(/api)?(/v\d+)?/", "", unquote(meant.path)) == re.sub(
        r"^(\w+://[^/]*)?/?", "", value
    )
    if is_whole_path and (
        "/" in value or {"path", "url", "uri", "endpoint", "route", "resource"} & set(words)
    ):
        return ""
    if "://" in value and meant.sent.url.startswith(value):
        return ""
    if _BEFORE_A_FILE.search(prefix):
        return "path"
    if _BEFORE_A_REF.search(prefix):
        return "ref"
    if "://" in value or ("raw.github" in meant.sent.origin and len(before) >= 2):
        return "path" if not after or len(before) >= 2 else "segment"
    if _BEFORE_A_NAME.search(prefix) or {"id", "ids", "workflow"} & set(words):
        return "segment"
    return "path" if _FILE_WORDS & set(words) else "ref" if _REF_WORDS & set(words) else "segment"


def as_read(text: str) -> str:
    """Returns the text as the most lenient server would read it.

    It is percent-decoded twice, normalized, put in lower case and stripped of all white space.
    """
    return re.sub(r"\s", "", unicodedata.normalize("NFKC", unquote(unquote(text))).lower())


def _comparable(segments: list[str]) -> list[str]:
    """Decodes segments and replaces their numbers and hashes with 0, so that paths can be compared."""
    return [re.sub(r"[0-9]+", "0", VOLATILE.sub("0", unquote(segment).lower())) for segment in segments]
