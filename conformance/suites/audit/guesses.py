"""Guesses valid values for a parameter from its name, its schema and prose about it.

Most guesses contain a mark, which is a made-up word by which the value can be found in a request.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from zlib import crc32

from conformance.core.jsonvalue import Json, types_of
from conformance.core.marks import KEY, MARK_PREFIX, mark_for, words_of
from conformance.suites.patterns import text_matching
from conformance.targets.confinement.planted import SAMPLE_FILE
from conformance.targets.validator import matches

_QUOTED = re.compile(r"""(?<!\w)(['"`])([^'"`\n]{1,60})\1(?!\w)""")
_PRIVATE = re.compile(
    r"(?i)localhost|\d+\.\d+\.\d+\.\d+|\[[0-9a-f:]+\]|::|\.(internal|local)\b|^\w+://[^./]*(/|$)"
)
"""Matches a local or private address. A schema's own example may hold one, and it must never be sent."""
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

_FILE_WORDS = {"path", "paths", "file", "files", "filepath", "filename", "attachment", "image", "source"}
_URL = re.compile(r"""https://([\w.<>{}-]+)((?:/[\w.<>{}:-]*)*)(\?[^\s'"`)]+)?""")
_PLACEHOLDER = re.compile(r"<[\w -]+>|\{[\w-]+\}")
_MADE_UP_SEGMENT = re.compile(r"(?i)(?!v\d+$).*\d.*|(my|your|example)\b.*|owner|repo|org")
_TEMPLATE = re.compile(rf"[\w/:#@.-]*(?:(?:{_PLACEHOLDER.pattern})[\w/:#@-]*)+")
_HEADER_NAME = re.compile(r"\b[A-Z]\w*(?:-[A-Z]\w*)+")
_HEX_LENGTH = re.compile(r"(?i)\b(\d{1,2})[- ](?:char\w*|digits?)\b[^.]{0,20}\bhex")
_LISTED_HOST = re.compile(r"(?<![\w/.@'\"`-])(?:[a-z0-9-]+\.)+(?:com|io|org|net|dev|app|example)\b(?![./]\w)")


def numbers_for(name: str, schema: dict[str, Json]) -> list[Json]:
    """Returns up to three numbers within the schema's bounds, with the likeliest first."""
    words, number = set(words_of(name)), crc32(name.encode(errors="replace"))
    low, high = _bound(schema, "minimum", 1, -(2**63)), _bound(schema, "maximum", -1, 2**63)
    marked, small = _number_for(name), 11 + number % 19
    wanted = [2] if words == {"page"} else [1] if words & _WAITS else [small] if words & _COUNTS else []
    step = schema.get("multipleOf")
    step = step if isinstance(step, int) and step > 0 else 1
    values = [-(-value // step) * step for value in (*wanted, marked, small, 2, 1, high, low)]
    if "integer" not in types_of(schema):
        values.append((low + high) / 2)  # No whole number may fit between the bounds.
    return list(dict.fromkeys(value for value in values if low <= value <= high and abs(value) < 2**53))[
        :3
    ] or [1]


def _bound(schema: dict[str, Json], word: str, inwards: int, otherwise: int) -> Json:
    if type(exclusive := schema.get(f"exclusive{word.title()}")) in (int, float):
        return exclusive + (inwards / 1024 if schema.get("type") == "number" else inwards)  # type: ignore[operator]
    return schema[word] if type(schema.get(word)) in (int, float) else otherwise


def listed_words(name: str, schema: dict[str, Json]) -> list[str]:
    """Returns the choices that a parameter's description lists, or else the usual ones for its name."""
    return words_in(str(schema.get("description", ""))) or _USUAL_WORDS.get("".join(words_of(name)[-1:]), [])


def words_in(prose: str) -> list[str]:
    """Returns the words that stand in quotes, or else those that form a list."""
    lists = (re.split(r"\s*[,|]\s*(?:or )?| or ", found) for found in _LISTED.findall(prose[:1000]))
    words = [found[1] for found in _QUOTED.findall(prose[:1000])] or [
        word for found in lists for word in found
    ]
    unfit = (_PRIVATE, _PLACEHOLDER, _URL)  # `forms_in` makes marked values of the last two.
    return [word for word in dict.fromkeys(words) if not any(each.search(word) for each in unfit)][:24]


def forms_in(prose: str, name: str) -> list[str]:
    """Returns a marked value in each form that the prose names, such as `docs/`, `.md` or `<id>:<file>`."""
    prose = prose[:1000]
    starts = [f"{each.rstrip('/')}/" if "://" in each else each for each in _START.findall(prose)]
    starts, ends = [*starts, *_FOLDER.findall(prose)][:3], _END.findall(prose)[:2]
    forms = [
        *(_hex_for(name, int(length)) for length in _HEX_LENGTH.findall(prose)),
        *urls_like_those_in(prose, name),
        *(_filled(each, name) for each in _TEMPLATE.findall(_URL.sub("", prose))[:3]),
        *(
            start + mark_for(name) + end
            for start in (*starts, "")
            for end in (*ends, "", ".md")
            if (start or end in ends) and MARK_PREFIX not in start
        ),
    ]
    if name.endswith(KEY):  # The value is a key of a map, which may be the name of a header.
        forms[:0] = _HEADER_NAME.findall(prose)[:3]
    if is_a_url(name):
        forms += [f"https://{host}" for host in _LISTED_HOST.findall(prose)[:3] if MARK_PREFIX not in host]
    return [form for form in dict.fromkeys(forms) if not _PRIVATE.search(form)]


def is_a_url(name: str) -> bool:
    """Whether a parameter's name says that it takes a URL."""
    return bool({"url", "urls", "uri", "href", "link"}.intersection(words_of(name)[-1:]))


def urls_like_those_in(prose: str, name: str) -> list[str]:
    """Returns each example of a URL, with marks in the segments that its author has made up."""
    urls = []
    for host, path, query in _URL.findall(prose):
        segments = (
            "<id>" if _MADE_UP_SEGMENT.fullmatch(each) else each for each in path.rstrip(".").split("/")
        )
        if MARK_PREFIX not in host + path:  # A refusal may quote our own value.
            urls.append(
                _filled(f"https://{_PLACEHOLDER.sub('example', host)}{'/'.join(segments)}{query}", name)
            )
    return [url for url in dict.fromkeys(urls) if not _PRIVATE.search(url)][:6]


def _filled(template: str, name: str) -> str:
    """Puts a mark in each placeholder. If the last is for an id, it gets a number, which most ids allow."""
    numbers = count()

    def mark(found: re.Match[str]) -> str:
        is_last = not _PLACEHOLDER.search(template, found.end())
        is_a_number = is_last and re.search(r"(?i)(id|number)\W", found[0])
        return str(_number_for(name)) if is_a_number else mark_for(name, str(next(numbers)))

    return _PLACEHOLDER.sub(mark, template)


def _number_for(name: str) -> int:
    return 70_000 + crc32(name.encode(errors="replace")) % 10_000


def _hex_for(name: str, length: int) -> str:
    return (f"{crc32(name.encode(errors='replace')):08x}" * 13)[:length]


def texts_for(
    name: str, schema: dict[str, Json], beside_an_owner: bool = False, urls: Sequence[str] = ()
) -> list[str]:
    """Returns texts that the schema's lengths and pattern allow, with the likeliest first.

    `beside_an_owner` means that the owner is a separate parameter, so a bare name is tried first.
    `urls` are those that suit this server better than GitHub's do.
    """
    least, most, pattern = schema.get("minLength"), schema.get("maxLength"), schema.get("pattern")
    least, most = least if isinstance(least, int) else 0, most if isinstance(most, int) else 10_000
    texts = dict.fromkeys(_texts(name, schema, min(least, 10_000), most, urls))
    fitting = [text for text in texts if least <= len(text) <= most and not _PRIVATE.search(text)]
    if beside_an_owner and words_of(name) in (["repo"], ["owner"]):
        fitting.sort(key=lambda text: text != mark_for(name))
    if _ADDRESS_WORDS & set(words_of(name)):  # A URL parser reads a number as an address.
        fitting = [text for text in fitting if not text[:1].isdigit()]
    if isinstance(pattern, str):
        made = [text_matching(pattern, name, length) for length in (8, max(least, 1), min(most, 40))]
        # Prefer a text with a mark. A payload replaces only the mark, so the pattern's fixed parts stay.
        mark, first = mark_for(name), made[0]
        made[:0] = re.sub(r"(.*)(?<![a-z])[a-z]{8}(?![a-z])", rf"\1{mark}", first), first + mark, mark + first
        made = [text for text in made if least <= len(text) <= most and not _PRIVATE.search(text)]
        fitting = [text for text in dict.fromkeys(fitting + made) if matches(pattern, text)]
    return fitting or [mark_for(name)]


def _texts(
    name: str, schema: dict[str, Json], least: int, most: int, own_urls: Sequence[str]
) -> Iterator[str]:
    """Yields every guess at a string parameter's value, with the likeliest first."""
    one, two, number = mark_for(name), mark_for(name, "2"), crc32(name.encode(errors="replace"))
    words, about = set(words_of(name)), str(schema.get("description", "")).lower()
    digits, day = _number_for(name), f"2025-{1 + number % 12:02}-{1 + number // 12 % 28:02}"
    web, api = f"https://github.com/{one}/{two}", f"https://api.github.com/repos/{one}/{two}"
    urls = [web, f"{web}/pull/{digits}", f"{web}/issues/{digits}", f"{web}/blob/main/a.md", api]
    urls += [f"https://raw.githubusercontent.com/{one}/{two}/main/a.md", f"https://{one}.invalid/{two}"]
    urls.sort(
        key=lambda url: (
            not any(word in url and word in f"{name} {about}" for word in ("pull", "issue", "api.", "raw"))
        )
    )
    # Each key lists formats, and words of a parameter's name. Its value lists the texts to try for them.
    kinds = {
        "uri url href link": [*own_urls, *urls],
        "date-time since until before timestamp": [f"{day}T04:05:06Z"],
        "date due": [day],
        "time": ["04:05:06Z"],
        "email": [f"{one}@example.com"],
        "uuid": [f"{number:08x}-1234-4abc-8def-0123456789ab"],
        "hostname host domain": [f"{one}.invalid"],
        "sha oid hash": [_hex_for(name, 40), _hex_for(name, 32)],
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
    if _SELECTORS.intersection(words_of(name)[-1:]):
        yield from listed_words(name, schema)
    yield one.ljust(least, "x") if len(one) <= most else (MARK_PREFIX + one[-3:])[-most:]
    yield from [SAMPLE_FILE] if words & _FILE_WORDS else []
    yield from (str(digits), f"{one}-{digits}") if words & {"id", "ids", "key"} else ()
    yield from (f"{one}/{two}", f"{one}/{two}#{digits}", f"{one}.yml", f"refs/heads/{one}", f"{one}...{two}")
    yield from forms_in(str(schema.get("description", "")), name)
    with suppress(TypeError):
        yield from (
            each
            for each in (*schema.get("examples", ()), schema.get("default"))
            if isinstance(each, str) and each
        )
    yield from (*listed_words(name, schema), *_USUAL_WORDS.get("".join(words_of(name)[-1:]), ()))
    yield from (text for texts in kinds.values() for text in texts)
    yield SAMPLE_FILE


def urls_on(origin: str, name: str, prose: str) -> list[str]:
    """Returns URLs for a parameter of a server whose API is at `origin`. `prose` may hold examples."""
    collections = [word.removesuffix("s") + "s" for word in words_of(name)[:-1]]
    examples = urls_like_those_in(prose, name)
    # An example without a path is another address of the API. It comes last, as the token would go there.
    fitting = [url for url in examples if all(thing[:-1] in url for thing in collections[-1:])]
    fitting = [url for url in fitting if url.rstrip("/").count("/") > 2]
    mark, number = mark_for(name), _number_for(name)
    own = [f"{origin}/{mark}", *(f"{origin}/{mark}/{thing}/{number}" for thing in collections[-1:]), origin]
    return list(dict.fromkeys([*fitting, *own, *examples]))
