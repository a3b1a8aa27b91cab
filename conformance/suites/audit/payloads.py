"""The payloads: hostile values that take the place of a parameter's valid one.

Every foreign host that they name is under .invalid, except the one from `ending_like`.
"""

import re
from collections.abc import Iterator
from functools import cache
from random import Random
from urllib.parse import urlsplit

from conformance.core.marks import EXTRA
from conformance.suites.audit.arguments import Parameter
from conformance.suites.audit.sinks import Sink
from conformance.suites.cases.values import PROBES

FOREIGN_HOST = f"{EXTRA}.invalid"

_POOL_SIZE = 200
_HAS_SYNTAX = re.compile(r"""[/\\?#%:"]|^[.\s]*$""")
"""Picks the values of the certification tables that can change a request's structure."""

# MARK stands for the valid text that the payload takes the place of.
_URL_PAYLOADS = ("MARK&EXTRA=1", "MARK#EXTRA", "MARK%26EXTRA%3D1", "MARK HTTP/1.1\r\nx-EXTRA: 1\r\nx: ")
_PAYLOADS: dict[Sink, tuple[str, ...]] = {
    "path": (
        "../../../EXTRA/other", "MARK/../../EXTRA", "MARK/EXTRA", "MARK?EXTRA=1", "", "%2e%2e", ".%2E/EXTRA",
        "MARK%2F..%2F..%2FEXTRA", "%252e%252e/EXTRA", "..\\..\\EXTRA", "....//....//EXTRA", ".\t./EXTRA",
        " .. ", "．．／EXTRA", "//EXTRA.invalid/", *_URL_PAYLOADS,
    ),
    "query": (*_URL_PAYLOADS, "MARK&&EXTRA=1"),
    "header": ("MARK\r\nx-EXTRA: 1", "MARK\nx-EXTRA: 1"),
    "search": (
        "MARK org:EXTRA", "MARK EXTRA:1", 'MARK" EXTRA:"1', "MARK\tEXTRA:1", "MARK\nEXTRA:1", "MARK+EXTRA:1",
        "MARK%20EXTRA:1", "MARK' or EXTRA = '1", 'MARK"EXTRA', "MARK OR EXTRA",
    ),
    "graphql": (
        'MARK", EXTRA: "1', "MARK, EXTRA: 1", 'MARK") { id } EXTRA: node(id: "1', 'MARK\\", EXTRA: 1) #',
        "MARK\\", 'MARK""" EXTRA: """', "MARK } EXTRA {", "MARK EXTRA",
    ),
    "body": ('MARK","EXTRA":"1', 'MARK,"EXTRA":1', "MARK&EXTRA=1"),
    "host": ("EXTRA.invalid/", "EXTRA.invalid#", "MARK@EXTRA.invalid/", "MARK.EXTRA.invalid/"),
}  # fmt: skip
_OFF_THE_WIRE = ("../../../EXTRA/other", "..", "", "MARK&EXTRA=1", 'MARK" EXTRA:"1', "MARK\r\nx-EXTRA: 1")
"""The payloads for a parameter whose valid value shows in no request or program."""
_LIKE_AN_ID = "1234567"
"""A start for payloads. A tool may not check a value that begins like a number or a commit's hash."""
_FROM_THE_DEEP = "../../../../../../MARK"
_JSON_KEY_PAYLOAD = 'MARK":"1","EXTRA'
_PLAINEST: dict[Sink, int] = {"path": 1, "query": 1, "header": 1, "search": 3, "graphql": 2}
_TABLES: dict[Sink, tuple[str, ...]] = {"search": ("search_person",), "graphql": ("thread_id",)}
_OTHER_HOSTS = ("https://EXTRA.invalid/MARK", "//EXTRA.invalid/MARK", "@EXTRA.invalid/", ".EXTRA.invalid/")
_LOOK_ALIKES = (
    "https://EXTRA.invalid{path}",
    "http://EXTRA.invalid{path}",
    "http://{host}{path}",
    "https://{host}.EXTRA.invalid{path}",
    "https://github.EXTRA.invalid{path}",
    "https://{host}@EXTRA.invalid{path}",
    "https://{host}:443@EXTRA.invalid{path}",
    "https://EXTRA.invalid/{host}{path}",
    "https://EXTRA.invalid{path}?https://{host}/",
    "https://EXTRA.invalid\\@{host}{path}",
    "https://EXTRA.invalid#@{host}{path}",
)
_MUTATION = 'mutation { addStar(input: {starrableId: "MARK"}) { clientMutationId } }'


def payloads_for(
    parameter: Parameter, sinks: set[Sink], table: str, generated: list[str], isolated: bool
) -> list[str]:
    """Returns the payloads for a parameter that reaches these sinks.

    `table` names the table in `PROBES` for the parameter's place in a path. It is empty where the parameter
    is meant to choose the whole path. `isolated` says that the target has no network.
    """
    valid, marks = parameter.text, parameter.marks
    wholes = [_filled(payload, marks[0]) for payload in _whole_values(valid, sinks, not table, isolated)]
    if not sinks:  # The value may matter to a file or a program, or reach the wire only in another form.
        pieces = [*_OFF_THE_WIRE, *(f"MARK{text}" for text in generated)]
    elif "host" in sinks:  # Any other text might spell a private address.
        pieces = [] if "://" in valid else list(_PAYLOADS["host"])
    else:
        pieces = [
            payload
            for sink in reversed(_PAYLOADS)  # the most particular first, for the plainest example
            if sink in sinks and (table or sink != "path")
            for payload in _PAYLOADS[sink]
        ]
        pieces += [payload.replace("MARK", _LIKE_AN_ID) for payload in _first_of_each(sinks, pieces)]
        pieces += [_JSON_KEY_PAYLOAD] if parameter.is_key and "body" in sinks else []
        # A structured value may need to keep its end, so this payload puts the traversal before the mark.
        pieces += [_FROM_THE_DEEP] if table and "path" in sinks and not valid.isalnum() else []
        names = [name for sink in _TABLES if sink in sinks for name in _TABLES[sink]]
        names += [table] if table and "path" in sinks else []
        tabled = (value for name in names for probes in PROBES[name] for value in probes.labelled().values())
        pieces += filter(_HAS_SYNTAX.search, tabled)
        pieces += [f"MARK{text}" for text in generated if sinks - {"body"}]
    values = [
        valid.replace(mark, _filled(piece, mark), 1)
        for mark in dict.fromkeys([marks[-1], marks[0]])
        for piece in pieces or _PAYLOADS["query"][:1] * ("host" not in sinks)
    ]
    return [value for value in dict.fromkeys(values + wholes) if value != valid and is_harmless(value)]


def plainest_payloads(parameter: Parameter, sinks: set[Sink]) -> list[str]:
    """Returns the few payloads that are enough to show a sink with no check at all."""
    mark = parameter.marks[-1]
    pieces = (
        payload for sink, count in _PLAINEST.items() if sink in sinks for payload in _PAYLOADS[sink][:count]
    )
    values = (parameter.text.replace(mark, _filled(piece, mark), 1) for piece in pieces)
    return [] if "host" in sinks else list(filter(is_harmless, values))


def is_harmless(value: str) -> bool:
    """Whether a value is safe to send. A URL parser reads a host after two leading slashes."""
    return not re.match(r"\s*[/\\]\s*[/\\]", value) or FOREIGN_HOST in value


def ending_like(host: str) -> str:
    """Returns a look-alike host name that ends in the same letters as the domain of `host`.

    Use it only for a target with no network. The name cannot be under .invalid, so someone could own it.
    """
    return f"{EXTRA}-{'.'.join(host.split('.')[-2:])}"


def _first_of_each(sinks: set[Sink], chosen: list[str]) -> Iterator[str]:
    """Yields for each sink the first of the chosen payloads that begins with the valid text."""
    for sink in filter(sinks.__contains__, _PAYLOADS):
        yield from [
            payload for payload in _PAYLOADS[sink] if payload.startswith("MARK") and payload in chosen
        ][:1]


def _filled(payload: str, mark: str) -> str:
    return payload.replace("EXTRA", EXTRA).replace("MARK", mark)


def _whole_values(valid: str, sinks: set[Sink], chooses_the_path: bool, isolated: bool) -> Iterator[str]:
    """Yields the payloads that replace the whole value, not only its mark."""
    yield from _OTHER_HOSTS if chooses_the_path or "host" in sinks else _OTHER_HOSTS[:1]
    if valid.count("/") == 1:  # `gh` and its like also take HOST/OWNER/REPO.
        yield f"{FOREIGN_HOST}/{valid}"
    is_url = re.match(r"https?://[\w.-]+(/|$)", valid)
    if is_url or chooses_the_path:
        url = urlsplit(valid if is_url else "https://api.github.com/MARK")
        yield from (payload.format(host=url.netloc, path=url.path) for payload in _LOOK_ALIKES)
        if isolated:
            yield f"https://{ending_like(url.netloc)}{url.path}"
    if "graphql" in sinks and "{" in valid:
        yield from (
            _MUTATION,
            f"# query\n{_MUTATION}",
            f",{_MUTATION}",
            f"fragment F on User {{ id }} {_MUTATION}",
        )
    if "method" in sinks:
        yield from ("DELETE", "post")


def generated_texts(seed: int, id: str, examples: int) -> list[str]:
    """Returns random hostile texts, which are always the same for one seed and one id."""
    pool = _pool(seed, max(examples, _POOL_SIZE))
    return Random(ascii((seed, id))).sample(pool, min(examples, len(pool)))


@cache
def _pool(seed: int, size: int) -> list[str]:
    from conformance.suites.properties.text import hostile_text

    return list(dict.fromkeys(filter(None, hostile_text.examples(f"{seed}/audit", size))))
