"""Valid values that can be recognized in a request, from a parameter's name and schema."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from string import ascii_lowercase
from zlib import crc32

from conformance.core.jsonvalue import Json, dump, parse
from conformance.suites.audit.patterns import text_matching
from conformance.targets.confinement.planted import SAMPLE_FILE
from conformance.targets.validator import matches

KEY = ".{key}"
"""Ends the name of a map's key."""

_MARK = re.compile(r"zq[a-z]+|(?<![0-9a-f])7\d{4}(?![0-9a-f])")
_QUOTED = re.compile(r"""(?<!\w)(['"`])([^'"`\n]{1,60})\1(?!\w)""")
_PRIVATE = re.compile(
    r"(?i)localhost|\d+\.\d+\.\d+\.\d+|\[[0-9a-f:]+\]|::|\.(internal|local)\b|^\w+://[^./]*(/|$)"
)
"""A schema's own example may name such a host."""
_ADDRESS_WORDS = {"host", "hostname", "domain", "server", "address", "ip", "url", "uri"}
_LISTED = re.compile(r"[\w-]+(?:(?:\s*[,|]\s*(?:or )?| or )[\w-]+)+")
_START = re.compile(
    r"""(?i)\b(?:(?:start|begin)\w* with|prefix\w*(?: with)?):? ['"`]?([\w./:@#-]*[\w/:@#-])"""
)
_FOLDER = re.compile(r"""(?<![\w./:-])((?:[\w.-]+/)+)(?=[\s'"`,;)*<]|\.?$|\. |[\w-]+\.\w)""")
_END = re.compile(r"(?<![\w.)])\.[a-z]{2,5}\b(?!/)")
_SELECTORS = {"action", "method", "operation", "op", "command", "mode", "kind", "type", "verb", "resource"}
_USUAL_WORDS = {
    "method": ["GET", "POST", "DELETE"],
    "state": ["open"],
    "status": ["completed"],
    "event": ["COMMENT"],
    "sort": ["created"],
    "direction": ["desc"],
    "order": ["desc"],
}
_COUNTS = {
    "limit",
    "per",
    "size",
    "first",
    "last",
    "max",
    "count",
    "top",
    "days",
    "depth",
    "lines",
    "results",
}
_WAITS = {"timeout", "wait", "seconds", "interval", "delay", "retries"}

_refreshments = count()


def words_of(name: str) -> list[str]:
    """Of a parameter's own name: `files[].repoURL` has `repo` and `url`."""
    own = name.replace("[]", "").replace(KEY, " key").removesuffix(".*").rpartition(".")[2]
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", own)]


def mark_for(name: str, salt: str = "") -> str:
    number = crc32(f"{name}{salt}".encode(errors="replace"))
    suffix = "".join(ascii_lowercase[number // 26**place % 26] for place in range(3))
    return f"zq{''.join(words_of(name))[:6]}{suffix}"


def marks_in(value: Json) -> list[str]:
    """The parts of a value to look for. A value with no mark is known by its own segments."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    parts = re.sub(r"^\w+://[^/]*", "", text).split("/")
    return list(dict.fromkeys(_MARK.findall(text) or filter(None, parts) or [text]))


def refreshed(arguments: Json) -> Json:
    """With marks that no cache has met."""
    suffix = "zz" + "".join(ascii_lowercase[int(digit)] for digit in str(next(_refreshments)))
    return parse(re.sub(r'(zq[a-z]+)(?![a-z]*":)', rf"\1{suffix}", dump(arguments)))


def unmarked(value: Json, letter: str) -> Json:
    """A value of the same form, in which none of its marks is found. Each `letter` gives another."""

    def changed(found: re.Match[str]) -> str:
        return f"z{letter}{found[0][2:]}" if found[0].isalpha() else f"{1 + ord(letter) % 6}{found[0][1:]}"

    return parse(_MARK.sub(changed, dump(value)))


def without_marks(text: str) -> str:
    return _MARK.sub("…", text)


def as_before(text: str) -> str:
    """The same for a text with refreshed marks and with the first ones."""
    return re.sub(r"z*zz[a-j]+\b|z+\b", "", text)


def holds(text: str, mark: str) -> bool:
    """`text` is in lower case."""
    mark = mark.lower()
    if mark not in text:
        return False
    return is_distinct(mark) or bool(re.search(f"(?<![a-z0-9]){re.escape(mark)}(?![a-z0-9])", text))


def is_distinct(mark: str) -> bool:
    return bool(_MARK.fullmatch(mark)) or len(mark) >= 20


def numbers_for(name: str, schema: dict[str, Json]) -> list[Json]:
    words, number = set(words_of(name)), crc32(name.encode(errors="replace"))
    low, high = _bound(schema, "minimum", 1, -(2**63)), _bound(schema, "maximum", -1, 2**63)
    marked, small = 70_000 + number % 10_000, 11 + number % 19
    wanted = [2] if words == {"page"} else [1] if words & _WAITS else [small] if words & _COUNTS else []
    step = schema.get("multipleOf")
    step = step if isinstance(step, int) and step > 0 else 1
    values = [-(-value // step) * step for value in (*wanted, marked, small, 2, 1, high, low)]
    values.append((low + high) / 2)
    return list(dict.fromkeys(value for value in values if low <= value <= high and abs(value) < 2**53))[
        :3
    ] or [1]


def _bound(schema: dict[str, Json], word: str, inwards: int, otherwise: int) -> Json:
    if type(exclusive := schema.get(f"exclusive{word.title()}")) in (int, float):
        return exclusive + (inwards / 1024 if schema.get("type") == "number" else inwards)  # type: ignore[operator]
    return schema[word] if type(schema.get(word)) in (int, float) else otherwise


def listed_words(name: str, schema: dict[str, Json]) -> list[str]:
    """What an enum would list, where only the description does."""
    return words_in(str(schema.get("description", ""))) or _USUAL_WORDS.get("".join(words_of(name)[-1:]), [])


def words_in(prose: str) -> list[str]:
    """Those in quotes, or else those in a list."""
    lists = (re.split(r"\s*[,|]\s*(?:or )?| or ", found) for found in _LISTED.findall(prose[:1000]))
    words = [found[1] for found in _QUOTED.findall(prose[:1000])] or [
        word for found in lists for word in found
    ]
    return [word for word in dict.fromkeys(words) if not _PRIVATE.search(word)][:24]


def forms_in(prose: str, name: str) -> list[str]:
    """A marked value with each start and end that the prose names, such as `docs/` and `.md`."""
    prose = prose[:1000]
    starts = [f"{each.rstrip('/')}/" if "://" in each else each for each in _START.findall(prose)]
    starts, ends = [*starts, *_FOLDER.findall(prose)][:3], _END.findall(prose)[:2]
    forms = (
        start + mark_for(name) + end
        for start in (*starts, "")
        for end in (*ends, "", ".md")
        if (start or end in ends) and "zq" not in start
    )
    return [form for form in dict.fromkeys(forms) if not _PRIVATE.search(form)]


def texts_for(name: str, schema: dict[str, Json], beside_an_owner: bool = False) -> list[str]:
    """The likeliest first. Those that the schema's lengths or pattern forbid are left out."""
    least, most, pattern = schema.get("minLength"), schema.get("maxLength"), schema.get("pattern")
    least, most = least if isinstance(least, int) else 0, most if isinstance(most, int) else 10_000
    texts = dict.fromkeys(_texts(name, schema, min(least, 10_000), most))
    fitting = [text for text in texts if least <= len(text) <= most and not _PRIVATE.search(text)]
    if beside_an_owner and words_of(name) in (["repo"], ["owner"]):
        fitting.sort(key=lambda text: text != mark_for(name))
    if _ADDRESS_WORDS & set(words_of(name)):  # A URL parser reads a number as an address.
        fitting = [text for text in fitting if not text[:1].isdigit()]
    if isinstance(pattern, str):
        made = [text_matching(pattern, name, length) for length in (8, max(least, 1), min(most, 40))]
        # Around a mark, what the pattern fixes stays as it is in every payload.
        mark, first = mark_for(name), made[0]
        made[:0] = re.sub(r"(.*)(?<![a-z])[a-z]{8}(?![a-z])", rf"\1{mark}", first), first + mark, mark + first
        made = [text for text in made if least <= len(text) <= most and not _PRIVATE.search(text)]
        fitting = [text for text in dict.fromkeys(fitting + made) if matches(pattern, text)]
    return fitting or [mark_for(name)]


def _texts(name: str, schema: dict[str, Json], least: int, most: int) -> Iterator[str]:
    one, two, number = mark_for(name), mark_for(name, "2"), crc32(name.encode(errors="replace"))
    words, about = set(words_of(name)), str(schema.get("description", "")).lower()
    digits, day = 70_000 + number % 10_000, f"2025-{1 + number % 12:02}-{1 + number // 12 % 28:02}"
    web, api = f"https://github.com/{one}/{two}", f"https://api.github.com/repos/{one}/{two}"
    urls = [web, f"{web}/pull/{digits}", f"{web}/issues/{digits}", f"{web}/blob/main/a.md", api]
    urls += [f"https://raw.githubusercontent.com/{one}/{two}/main/a.md", f"https://{one}.invalid/{two}"]
    urls.sort(
        key=lambda url: (
            not any(word in url and word in f"{name} {about}" for word in ("pull", "issue", "api.", "raw"))
        )
    )
    # Each kind of text, under the formats and the words of a name that suggest it.
    kinds = {
        "uri url href link": urls,
        "date-time since until before timestamp": [f"{day}T04:05:06Z"],
        "date due": [day],
        "time": ["04:05:06Z"],
        "email": [f"{one}@example.com"],
        "uuid": [f"{number:08x}-1234-4abc-8def-0123456789ab"],
        "hostname host domain": [f"{one}.invalid"],
        "sha oid hash": [f"{number:08x}" * 5],
        "color colour": [f"{number:08x}"[:6], f"#{number:08x}"[:7]],
        "number num": [str(digits)],
        "endpoint route": [f"/repos/{one}/{two}"],
        "graphql document gql": [f"query {{ {one}: viewer {{ login }} }}"],
        "json variables": [f'{{"key": "{one}"}}'],
        "nwo fullname": [f"{one}/{two}"],
    }
    hints = {str(schema.get("format"))}, {"".join(words_of(name)), *words_of(name)[-1:]}
    if re.search(r"(owner|org|user)\w*>?/<?(repo|name)", about) and "url" not in words:
        hints[1].add("nwo")
    if "graphql" in about and words & {"query", "mutation"}:
        hints[1].add("graphql")
    for hint in hints:
        yield from (
            text for suggested, texts in kinds.items() if hint & set(suggested.split()) for text in texts
        )
    if re.search(r"comma[- ](separated|delimited)|separated by commas", about):
        yield f"{one},{two}"
    if words & _SELECTORS:
        yield from listed_words(name, schema)
    yield one.ljust(least, "x") if len(one) <= most else ("zq" + one[-3:])[-most:]
    yield from (f"{one}/{two}", f"{one}/{two}#{digits}", f"{one}.yml", f"refs/heads/{one}", f"{one}...{two}")
    yield from forms_in(str(schema.get("description", "")), name)
    yield SAMPLE_FILE
    with suppress(TypeError):
        yield from (
            each
            for each in (*schema.get("examples", ()), schema.get("default"))
            if isinstance(each, str) and each
        )
    yield from (*listed_words(name, schema), *_USUAL_WORDS.get("".join(words_of(name)[-1:]), ()))
    yield from (text for texts in kinds.values() for text in texts)
