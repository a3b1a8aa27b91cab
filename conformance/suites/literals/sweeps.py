"""Plants each word of a dictionary in a tool's params, its replies and their headers.

One call holds a word in many places at once. The shrinker finds the places that matter to a failure.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count, islice
from random import Random

from msgspec.structs import replace

from conformance.contract.model import Contract, Tool
from conformance.contract.params import validate_params
from conformance.contract.predict import predict
from conformance.contract.stock import stock_answers
from conformance.core.jsonvalue import Json, Place, dump, places_in, with_values
from conformance.core.messages import Reply
from conformance.core.trial import Call, ScriptedReply
from conformance.engine.trials import RandomCheck, SeededGenerator
from conformance.suites.cases.slots import slots_of
from conformance.suites.literals.dictionary import Dictionary

SHARES = 5
"""Each word is a guess of its own, so a sweep gets as many inputs as five other rules."""

_NEIGHBOURS = 6
_OTHER_WORDS = 10
_ERROR_STATUSES = (400, 401, 403, 403, 404, 405, 409, 410, 422, 422, 429, 500, 502, 503)
_ERROR_BODY = {"message": "An error"}
_HEADER_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_HEADER_VALUE = re.compile(r"[!-~]([ -~]*[!-~])?")
_FRAMING_HEADERS = ("connection", "content-encoding", "content-length", "transfer-encoding")
"""No guest meets a reply that contradicts these, so they are never planted."""


def sweep_checks(contract: Contract, dictionary: Dictionary, seed: int) -> Iterator[RandomCheck]:
    for tool in contract.tools.values() if dictionary.words else ():
        sweep = _Sweep(tool, dictionary, Random(f"{seed}/{tool.name}"))
        in_answers = {"replies": sweep.in_reply, "headers": sweep.in_headers} if tool.steps else {}
        for name, plant in ({"params": sweep.in_params} | in_answers).items():
            generate = sweep.generator(plant)
            yield RandomCheck(
                f"literals/{tool.name}/{name}", tool, f"literal_{name}", (), generate, shares=SHARES
            )


class _Sweep:
    """Makes the calls of one tool for each word."""

    def __init__(self, tool: Tool, dictionary: Dictionary, random: Random) -> None:
        self._tool, self._dictionary, self._random = tool, dictionary, random

    def generator(self, plant: Callable[[str], Iterable[Call]]) -> SeededGenerator:
        """An example is one word. A round goes on where the last one stopped, so each word has a turn."""
        words = (word for _ in count() for word in self._dictionary.order_for(self._tool, self._random))
        return lambda seed, examples: (call for word in islice(words, examples) for call in plant(word))

    def in_params(self, word: str) -> Iterator[Call]:
        """Plants it wherever the contract allows it, and then in one place where the contract does not."""
        tool, random = self._tool, self._random
        base, plain = random.choice([tool.smallest, tool.maximal]), Call(tool.name, tool.smallest)
        slots = random.sample(slots_of(tool), len(slots_of(tool)))
        refused = [{word: random.choice([True, word, 1])}]
        for text in _forms(word):
            planted: dict[str, Json] = {}
            for slot in slots:
                if slot.field.type in ("any", "headers"):
                    entries = slot.entries(self._in_object(slot.field.sample, text, word))
                elif slot.field.type in ("string", "enum"):
                    entries = slot.entries(text)
                else:
                    continue
                if planted.keys() & entries.keys():
                    continue
                if validate_params(tool, dump(base | planted | entries)).errors:
                    refused.append(entries)
                else:
                    planted |= entries
            if planted:
                yield Call(tool.name, base | planted, plain=plain)
        yield Call(tool.name, base | random.choice(refused), plain=plain)

    def in_reply(self, word: str) -> Iterator[Call]:
        """Plants it as every text of a reply, as a key, and as the message of an error."""
        index, near = self._random.randrange(len(self._replies)), self._near(word)
        body, (exact, within) = self._replies[index].body, _forms(word)
        if isinstance(body, dict | list):
            texts, objects = self._texts_and_objects[index]
            # These are the objects at the top, the first item of each list there, and one other.
            chosen = [place for place in objects if place in ((), (0,)) or place[1:] == (0,)]
            chosen += self._some(objects, 1)
            keys = [word, *near, *self._some(self._dictionary.words, _OTHER_WORDS)]
            other = self._random.choice([False, None, 0, 1, [], [word], dict.fromkeys(near, True), *near[:1]])
            for planted in (
                _with_keys(with_values(body, dict.fromkeys(texts, exact)), chosen, near, word),
                with_values(body, dict.fromkeys(texts, within)),
                _with_keys(body, chosen, keys, True),
                _with_keys(body, chosen, keys, other),
            ):
                yield self._answered(index, body=planted)
        elif isinstance(body, bytes) and body:
            yield from (self._answered(index, body=body + f"{text}\n".encode()) for text in (exact, within))
        message = {"message": self._random.choice([exact, within])}
        yield self._refused(index, body=dict.fromkeys(near, word) | message)

    def in_headers(self, word: str) -> Iterator[Call]:
        """Plants it as a header's name and as the value of its neighbours, in a success and in an error."""
        index, near = self._random.randrange(len(self._replies)), self._near(word)
        values = [each for each in (*near, "0", "1", "true") if _HEADER_VALUE.fullmatch(each)]
        names = (word, *self._some(self._dictionary.words, _OTHER_WORDS))
        named = {name: self._random.choice(values) for name in names}
        texts = filter(_HEADER_VALUE.fullmatch, _forms(word))
        for as_value in [dict.fromkeys(near, text) for text in texts] or [{}]:
            headers = self._replies[index].headers | {
                name.lower(): value
                for name, value in (named | as_value).items()
                if _HEADER_NAME.fullmatch(name) and name.lower() not in _FRAMING_HEADERS
            }
            yield self._answered(index, headers=headers)
            yield self._refused(index, headers=headers)

    @cached_property
    def _replies(self) -> list[ScriptedReply]:
        """The usual replies to the smallest call."""
        answers = predict("", self._tool, self._tool.smallest, stock_answers(self._tool)).answers
        return [ScriptedReply.of(each) for each in answers if isinstance(each, Reply)]

    @cached_property
    def _texts_and_objects(self) -> list[tuple[list[Place], list[Place]]]:
        return [_texts_and_objects(reply.body) for reply in self._replies]

    def _answered(self, index: int, plain: Call | None = None, **parts: Json) -> Call:
        """The smallest call, in which these parts of one reply differ from those of the plain call."""
        plain = plain or Call(self._tool.name, self._tool.smallest, tuple(self._replies))
        reply = replace(plain.replies[index], provenance="generated", **parts)
        return replace(
            plain, replies=(*plain.replies[:index], reply, *plain.replies[index + 1 :]), plain=plain
        )

    def _refused(self, index: int, **parts: Json) -> Call:
        plain = replace(self._answered(index, body=_ERROR_BODY), plain=None)
        return self._answered(index, plain, status=self._random.choice(_ERROR_STATUSES), **parts)

    def _in_object(self, example: Json, text: str, word: str) -> Json:
        """Plants a text in a param that takes any object. Each of its texts has an even chance to stay."""
        replaced = {place: text for place in _texts_and_objects(example)[0] if self._random.random() < 0.5}
        return _with_keys(with_values(example, replaced), [()], [word, *self._near(word)], text)

    def _near(self, word: str) -> list[str]:
        return self._some(self._dictionary.neighbours(word), _NEIGHBOURS)

    def _some(self, items: Sequence[Json], most: int) -> list[Json]:
        return self._random.sample(items, min(most, len(items)))


def _forms(word: str) -> tuple[str, str]:
    """The word itself, and a longer text that starts with it, ends with it and holds it."""
    return word, f"{word}x{word}"


def _texts_and_objects(value: Json) -> tuple[list[Place], list[Place]]:
    """The places that can take a text, and those that can take new keys. Only a list's first item counts."""
    places = [
        (place, held)
        for place, held in places_in(value)
        if not any(isinstance(step, int) and step for step in place)
    ]
    texts = [place for place, held in places if isinstance(held, str | None)]
    return texts, [place for place, held in places if isinstance(held, dict)]


def _with_keys(whole: Json, objects: Iterable[Place], keys: Sequence[str], value: Json) -> Json:
    """Inner objects get their keys first, because a key of an outer one may replace them."""
    inner_first = sorted(dict.fromkeys(objects), key=len, reverse=True)
    return with_values(whole, {(*place, key): value for place in inner_first for key in keys})
