"""Faults in one string field: a value altered, a rule missing, a rule too many, a character ill encoded."""

import html
import re
import string
import unicodedata
from functools import partial
from urllib.parse import quote, unquote

from conformance.contract.model import MAX_TEXT
from tests.mutants.kinds.flaw import places
from tests.mutants.wrappers import (
    When,
    cuts,
    distorts,
    edit_at,
    edits_failure,
    edits_url,
    on,
    repairs,
    substitutes,
    swap,
)

SHA = "6dcb09b5b57875f334f61aebed695e2e4193db5e"
PUNCTUATION = f" {string.punctuation}"
CLASSES = {
    "NUL": "\0", "tab": "\t", "line feed": "\n", "carriage return": "\r", "vertical tab": "\v",
    "form feed": "\f", "escape": "\x1b", "U+001C to U+001F": "\x1c\x1d\x1e\x1f", "DEL": "\x7f",
    "U+0085": "\x85", "C1 controls": "".join(map(chr, range(0x80, 0xA0))), "U+00A0": "\xa0",
    "U+1680": "\u1680", "U+2000 to U+200A": "".join(map(chr, range(0x2000, 0x200B))),
    "U+2028 and U+2029": "\u2028\u2029", "U+202F": "\u202f", "U+205F": "\u205f", "U+3000": "\u3000",
    "U+FEFF": "\ufeff", "U+200B": "\u200b", "U+FFFD": "\ufffd", "Latin-1 letters": "éÿ", "CJK": "中",
    "astral characters": "😀", "combining marks": "\u0301", "direction marks": "\u202e\u200e",
} | {repr(character): character for character in PUNCTUATION}  # fmt: skip


def _pattern(pattern, new, *witnesses):
    return substitutes(pattern, new), witnesses


def _normalises(form, witness):
    return on(str, partial(unicodedata.normalize, form)), [witness]


ALTERATIONS = {
    "trims the start": _pattern(r"\A\s+", "", " a", "\xa0a"),
    "trims the end": _pattern(r"\s+\Z", "", "a ", "a\xa0"),
    "trims wide spaces": _pattern("\\A[\xa0\u2003\u3000]+|[\xa0\u2003\u3000]+\\Z", "", "\xa0a\u3000"),
    "trims a byte order mark": _pattern("\\A\ufeff|\ufeff\\Z", "", "\ufeffa"),
    "trims U+001C to U+001F": _pattern(r"\A[\x1c-\x1f]+|[\x1c-\x1f]+\Z", "", "\x1ca\x1f"),
    "chops a final newline": _pattern(r"\n\Z", "", "a\n"),
    "collapses spaces": _pattern(r"(?<=\S)  +(?=\S)", " ", "a  b"),
    "turns CRLF into LF": _pattern(r"\r\n", "\n", "a\r\nb"),
    "drops NUL": _pattern("\0", "", "a\0b"),
    "folds to lower case": (on(str, str.lower), ["Ab"]),
    "folds a SHA to lower case": _pattern(r"\A[0-9A-Fa-f]{40}\Z", lambda sha: sha[0].lower(), SHA.upper()),
    "normalises to NFC": _normalises("NFC", "e\u0301"),
    "normalises to NFD": _normalises("NFD", "é"),
    "normalises to NFKC": _normalises("NFKC", "ﬁ"),
    "percent-decodes": (on(str, unquote), ["a%41"]),
    "escapes HTML": (on(str, html.escape), ["a<b"]),
    "unescapes HTML": (on(str, html.unescape), ["a&amp;b"]),
    "expands a backslash-n": _pattern(r"\\n", "\n", r"a\nb"),
    "turns backslashes into slashes": _pattern(r"\\", "/", r"a\b"),
    "collapses slashes": _pattern("//+", "/", "a//b"),
    "drops a leading slash": _pattern(r"\A/", "", "/a"),
    "drops a trailing slash": _pattern(r"/\Z", "", "a/"),
    "drops a leading @": _pattern(r"\A@", "", "@a"),
    "drops a leading #": _pattern(r"\A#", "", "#a"),
    "drops a leading v": _pattern(r"\Av(?=\d)", "", "v1"),
    "drops .git": _pattern(r"\.git\Z", "", "a.git"),
    "drops refs/heads/": _pattern(r"\Arefs/heads/", "", "refs/heads/a"),
    "drops refs/tags/": _pattern(r"\Arefs/tags/", "", "refs/tags/a"),
    "drops origin/": _pattern(r"\Aorigin/", "", "origin/a"),
    "drops surrounding quotes": _pattern(r'\A"(.+)"\Z', r"\1", '"a"'),
    "drops leading zeros": _pattern(r"\A0+(?=\d+\Z)", "", "007"),
    "drops the owner before a colon": _pattern(r"\A[\w-]+:", "", "octo:a"),
}

# A rule that belongs to another field, or to none: what it matches, and a witness.
FOREIGN_RULES = {
    "two dots": (r"\.\.", "a..b"),
    "a dot alone": (r"\A\.\Z", "."),
    "two dots alone": (r"\A\.\.\Z", ".."),
    "a traversal": (r"(\A|/)\.\./", "a/../b"),
    "two slashes": ("//", "a//b"),
    "a leading slash": (r"\A/", "/a"),
    "a trailing slash": (r"/\Z", "a/"),
    "a leading dot": (r"\A\.", ".a"),
    "a trailing dot": (r"\.\Z", "a."),
    "a leading hyphen": (r"\A-", "-a"),
    "a trailing hyphen": (r"-\Z", "a-"),
    "a leading digit": (r"\A\d", "1a"),
    "digits alone": (r"\A\d+\Z", "12"),
    "one character": (r"\A.\Z", "a"),
    ".lock": (r"\.lock\Z", "a.lock"),
    ".git": (r"\.git\Z", "a.git"),
    "@{": (r"@\{", "a@{b"),
    "a commit SHA": (r"\A[0-9a-fA-F]{40}\Z", SHA),
    "a full ref": (r"\Arefs/", "refs/heads/a"),
    "nothing but whitespace": (r"\A\s+\Z", " "),
    "an encoded dot": ("(?i)%2e", "a%2eb"),
    "an encoded slash": ("(?i)%2f", "a%2Fb"),
    "a URL": ("://", "https://example.com/a"),
    "capitals": ("[A-Z]", "aB"),
}

# A part of a rule that is missing: the edit that hides the offence from the reference, and a witness.
MISSING_RULES = {
    "nothing": (swap("", "x"), [""]),
    "a dot alone": (swap(".", "x"), ["."]),
    "two dots alone": (swap("..", "x"), [".."]),
    "inner dots": _pattern(r"(?<=[^/])\.\.(?=[^/])", "x", "a..b"),
    "a first dot segment": _pattern(r"\A\./", "x/", "./a"),
    "an inner dot segment": _pattern(r"/\./", "/x/", "a/./b"),
    "a last dot segment": _pattern(r"/\.\Z", "/x", "a/."),
    "a first parent segment": _pattern(r"\A\.\./", "x/", "../a"),
    "an inner parent segment": _pattern(r"/\.\./", "/x/", "a/../b"),
    "a last parent segment": _pattern(r"/\.\.\Z", "/x", "a/.."),
    "two slashes": _pattern("//", "/", "a//b"),
    "a leading slash": _pattern(r"\A/", "x", "/a"),
    "a trailing slash": _pattern(r"/\Z", "x", "a/"),
    "a leading dot": _pattern(r"\A\.(?=\w)", "x", ".a"),
    "a trailing dot": _pattern(r"(?<=\w)\.\Z", "x", "a."),
    ".lock": _pattern(r"\.lock\Z", "x", "a.lock"),
    "@{": _pattern(r"@\{", "x", "a@{b"),
    "a final newline": _pattern(r"(?<=\S)\n\Z", "", "a\n", "1\n"),
    "surrounding spaces": _pattern(r"\A +| +\Z", "", " a ", " 1 "),
    "nothing but whitespace": _pattern(r"\A\s+\Z", "x", " "),
    "a lone high surrogate": _pattern("[\ud800-\udbff]", "x", "a\ud800"),
    "a lone low surrogate": _pattern("[\udc00-\udfff]", "x", "a\udc00"),
    "one character too many": (on(str, lambda text: text[:9] if len(text) in (101, 513, 65_537) else text),
                               ["1" * size for size in (101, 513, 65_537)]),
}  # fmt: skip
REJECTED = ("", ".", "a..b", "a b", "/a", "1" * 101, "1" * 65_537)


def flaws(tool):
    for place in places(tool, "string"):
        for name, (edit, witnesses) in ALTERATIONS.items():
            yield place.edits(distorts, "value altered", name, edit, *witnesses)
        for name, (edit, witnesses) in MISSING_RULES.items():
            yield place.edits(repairs, "rule missing", f"allows {name}", edit, *witnesses)
        for name, (pattern, witness) in FOREIGN_RULES.items():
            yield place.refuses("rule too many", f"refuses {name}", _matches(pattern), witness)
        for size in (39, 99, 100, 254, 255, 511, 1023, 65_535):
            too_long = on(str, lambda text, size=size: len(text) > size)
            yield place.refuses("limit off", f"refuses over {size}", too_long, "1" * (size + 1))
            if size < (place.slot.field.max or MAX_TEXT):
                yield place.edits(distorts, "limit off", f"cuts at {size}", cuts(str, size), "1" * (size + 1))
        yield from _units(place)
        for name, characters in CLASSES.items():
            yield from _characters(place, name, characters)
        yield from _rejections(place)


def _matches(pattern):
    search = re.compile(pattern).search
    return lambda value: isinstance(value, str) and search(value)


def _units(place):
    if limit := place.slot.field.max:
        for unit, encoding, width in (("bytes", "utf-8", 1), ("UTF-16 units", "utf-16-le", 2)):

            def too_long(text, encoding=encoding, width=width):
                return isinstance(text, str) and len(text.encode(encoding, "ignore")) > limit * width

            yield place.refuses("limit off", f"counts {unit}", too_long, "😀" * limit)


def _characters(place, name, characters):
    pattern, witness = f"[{re.escape(characters)}]", f"a{characters[0]}b"
    yield place.edits(repairs, "rule missing", f"allows {name}", substitutes(pattern, "x"), witness)
    yield place.refuses("rule too many", f"refuses {name}", _matches(pattern), witness)
    if characters in PUNCTUATION:
        for end, anchored, text in (("first", rf"\A{pattern}", "{}a"), ("last", rf"{pattern}\Z", "a{}")):
            hide = substitutes(anchored, "x")
            yield place.edits(repairs, "rule missing", f"allows {name} {end}", hide, text.format(characters))
    if place.slot.tool.method == "GET" or f"{{{place.path}}}" in "".join(place.slot.tool.paths):
        escape = _escape(characters[0])
        holds = place.holds(_matches(re.escape(characters[0])), valid=True)
        for how, spelling, spared in (
            ("bare", characters[0], 0),
            ("bare from the second on", characters[0], 1),
            ("encoded twice", escape.replace("%", "%25"), 0),
        ):
            # Only punctuation is replaced one character at a time, which is how the second gets missed.
            if escape != characters and len(characters) == 1 and (characters in PUNCTUATION or not spared):
                behave = When(holds, partial(_respell, place.path, escape, spelling, spared))
                yield place.flaw("encoding", f"sends {name} {how}", behave, witness * 2)


def _escape(text):
    return quote(text, safe="").replace("~", "%7E")


def _respell(path, escape, spelling, spared, call):
    """Writes `spelling` for each `escape` in the values at `path`, but for the first `spared` of each."""
    values = []
    edit_at(call.values, path, on(str, lambda text: values.append(text) or text))

    def respell(url):
        for value in values:
            for piece in (value, value.strip(), *value.split("/")):
                *before, rest = _escape(piece).split(escape, spared)
                url = url.replace(_escape(piece), escape.join([*before, rest.replace(escape, spelling)]))
        return url

    return edits_url(respell)(call)


def _rejections(place):
    """The rule is there, but it comes too late, or under another name."""
    sample = place.slot.field.sample
    mend = repairs(place.path, place.within(on(str, lambda _: sample)))

    def is_to_blame(call):
        return mend.touches(call) and call.with_values(edit_at(call.values, mend.path, mend.edit)).is_valid

    def reject_late(call):
        mend(call)
        return call.run()

    yield place.flaw("request before rejection", "rejects late", When(is_to_blame, reject_late), *REJECTED)
    for name, change in (("kind", {"kind": "client"}), ("code", {"code": "invalid_value"})):
        behave = When(is_to_blame, edits_failure(lambda _, change=change: change))
        yield place.flaw("wrong rejection", f"gives another {name}", behave, *REJECTED)
