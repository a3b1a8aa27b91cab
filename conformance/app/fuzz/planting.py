"""Plants a dictionary's words in a tool's params, its reply and the reply's headers.

One input holds a word in many places at once, and only a failure is narrowed to the places that matter.
"""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from conformance.app.fuzz.dictionary import Dictionary
from conformance.contract.model import Params, Tool
from conformance.contract.params import rule_on
from conformance.contract.predict import predict
from conformance.contract.stock import stock_answers
from conformance.core.cases import Case, ExpectedRequest
from conformance.core.jsonvalue import NOT_JSON, Json, dump, parse, show
from conformance.core.messages import Answer, Reply
from conformance.suites.cases.slots import slots_of

Place = tuple[str | int, ...]

_NEIGHBOURS = 6
_STRANGERS = 10
_ERROR_STATUSES = (400, 401, 403, 403, 404, 405, 409, 410, 422, 422, 429, 500, 502, 503)
_HEADER_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_HEADER_VALUE = re.compile(r"[!-~]([ -~]*[!-~])?")
_FRAMING = ("connection", "content-encoding", "content-length", "transfer-encoding")
"""No guest meets a reply that contradicts these."""


class Plant(NamedTuple):
    place: Place
    """It starts with `params`, `status`, `headers` or `body`."""
    value: Json

    def __str__(self) -> str:
        return f"{'.'.join(map(str, self.place))} = {show(self.value)}"


class Planting(NamedTuple):
    tool: Tool
    params: Params
    plants: Sequence[Plant]
    request: int = 0
    """The one whose reply gets the plants."""

    def case(self, id: str) -> Case:
        params = _with(self._under("params"), parse(dump(self.params)))
        if all(plant.place[0] == "params" for plant in self.plants):
            return predict(id, self.tool, params, self.tool.brief_replies)
        usual, asked = stock_answers(self.tool), []

        def respond(request: ExpectedRequest) -> Answer:
            asked.append(answer := usual(request))
            return (
                self._reply(answer)
                if len(asked) == self.request + 1 and isinstance(answer, Reply)
                else answer
            )

        return predict(id, self.tool, params, respond)

    def _under(self, part: str) -> list[Plant]:
        return [Plant(plant.place[1:], plant.value) for plant in self.plants if plant.place[0] == part]

    def _reply(self, usual: Reply) -> Reply:
        status, body = _with(self._under("status"), usual.status), usual.body
        if status != usual.status:
            body = b'{"message":"An error"}'
        if plants := self._under("body"):
            value = parse(body)
            if value is NOT_JSON:
                body += "".join(f"{plant.value}\n" for plant in plants).encode() if body else b""
            else:
                body = dump(_with(plants, value)).encode()
        return Reply(status, body, _with(self._under("headers"), dict(usual.headers)), "generated")


def _with(plants: Sequence[Plant], value: Json) -> Json:
    """Changes `value`. A plant is dropped whose place an earlier one has replaced."""
    root = [value]
    for place, planted in plants:
        holder: Json = root
        *route, last = (0, *place)
        for key in route:
            holder = holder[key] if _has(holder, key) else None
        if _has(holder, last) or (isinstance(holder, dict) and isinstance(last, str)):
            holder[last] = parse(dump(planted)) if isinstance(planted, dict | list) else planted
    return root[0]


def _has(holder: Json, key: str | int) -> bool:
    if isinstance(key, int):
        return isinstance(holder, list) and key < len(holder)
    return isinstance(holder, dict) and key in holder


def _places(value: Json, place: Place) -> Iterator[tuple[Place, Json]]:
    """Of a list, the first item stands for all."""
    yield place, value
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value[:1]):
            yield from _places(inner, (*place, key))


class _Ground(NamedTuple):
    """Where a JSON value has texts to replace, and objects that can take new keys."""

    texts: list[Place]
    objects: list[Place]

    @classmethod
    def of(cls, value: Json, place: Place) -> "_Ground":
        places = list(_places(value, place))
        texts = [at for at, held in places if isinstance(held, str) or held is None or held is NOT_JSON]
        return cls(texts, [at for at, held in places if isinstance(held, dict)])


@cache
def _grounds(tool: Tool) -> list[_Ground]:
    """Of each reply in the smallest call."""
    answers = predict("", tool, tool.smallest, stock_answers(tool)).answers
    return [_Ground.of(parse(each.body), ("body",)) for each in answers if isinstance(each, Reply)]


class Planter:
    """The inputs that one word makes for one tool."""

    def __init__(self, tool: Tool, dictionary: Dictionary, chance: random.Random) -> None:
        self._tool, self._dictionary, self._chance = tool, dictionary, chance

    def in_params(self, word: str) -> Iterator[Planting]:
        """Wherever the contract allows it, alone and within a text; then in one place where it does not."""
        tool, chance = self._tool, self._chance
        base = chance.choice([tool.smallest, tool.fullest])
        slots = chance.sample(slots_of(tool), len(slots_of(tool)))
        refused = [Plant(("params", word), chance.choice([True, word, 1]))]
        for text in _forms(word):
            params, plants = base, list[Plant]()
            for slot in slots:
                if slot.field.type in ("any", "headers"):
                    value = self._within(slot.field.sample, text, word)
                elif slot.field.type in ("string", "enum"):
                    value = text
                else:
                    continue
                entries = slot.entries(value)
                if any(plant.place[1] in entries for plant in plants):
                    continue
                new = [Plant(("params", name), held) for name, held in entries.items()]
                if rule_on(tool, dump(params | entries)).errors:
                    refused += new[:1]
                else:
                    params, plants = params | entries, plants + new
            if plants:
                yield Planting(tool, base, plants)
        yield Planting(tool, base, [chance.choice(refused)])

    def in_reply(self, word: str) -> Iterator[Planting]:
        """As every text, as a key, and as an error's message."""
        request = self._chance.randrange(len(_grounds(self._tool)))
        ground, near = _grounds(self._tool)[request], self._near(word)
        objects = [place for place in ground.objects if sum(isinstance(key, str) for key in place) == 1]
        objects += [place for place in ground.objects if len(place) == 3 and place[-1] == 0]
        objects += self._some(ground.objects, 1)
        exact, within = _forms(word)
        keys = [word, *near, *self._some(self._dictionary.words, _STRANGERS)]
        other = self._chance.choice([False, None, 0, 1, [], [word], dict.fromkeys(near, True), *near[:1]])
        error = [self._error(), Plant(("body", "message"), self._chance.choice([exact, within]))]
        for plants in (
            [*(Plant(place, exact) for place in ground.texts), *_as_keys(near, objects, word)],
            [Plant(place, within) for place in ground.texts],
            _as_keys(keys, objects, True),
            _as_keys(keys, objects, other),
            [*error, *_as_keys([key for key in near if key != "message"], [("body",)], word)],
        ):
            if plants:
                yield Planting(self._tool, self._tool.smallest, plants, request)

    def in_headers(self, word: str) -> Iterator[Planting]:
        """As a name, and as the value of its neighbours; on a success and on an error."""
        request = self._chance.randrange(len(_grounds(self._tool)))
        near = self._near(word)
        values = [each for each in (*near, "0", "1", "true") if _HEADER_VALUE.fullmatch(each)]
        texts = [each for each in _forms(word) if _HEADER_VALUE.fullmatch(each)]
        named = [(word, self._chance.choice(values))]
        named += [
            (name, self._chance.choice(values)) for name in self._some(self._dictionary.words, _STRANGERS)
        ]
        for text in texts or [""]:
            pairs = [*named, *((name, text) for name in near if text)]
            plants = [
                Plant(("headers", name.lower()), value)
                for name, value in pairs
                if _HEADER_NAME.fullmatch(name) and name.lower() not in _FRAMING
            ]
            for status in ([], [self._error()]) if plants else ():
                yield Planting(self._tool, self._tool.smallest, [*status, *plants], request)

    def _within(self, example: Json, text: str, word: str) -> Json:
        """For a param that takes any object. Each of its texts has an even chance to stay."""
        ground = _Ground.of(example, ())
        plants = [Plant(place, text) for place in ground.texts if self._chance.random() < 0.5]
        return _with([*plants, *_as_keys([word, *self._near(word)], [()], text)], parse(dump(example)))

    def _error(self) -> Plant:
        return Plant(("status",), self._chance.choice(_ERROR_STATUSES))

    def _near(self, word: str) -> list[str]:
        return self._some(self._dictionary.neighbours(word), _NEIGHBOURS)

    def _some(self, items: Sequence[Json], count: int) -> list[Json]:
        return self._chance.sample(items, min(count, len(items)))


def _forms(word: str) -> tuple[str, str]:
    """The second starts with the word, ends with it and holds it."""
    return word, f"{word}x{word}"


def _as_keys(keys: Sequence[str], objects: Sequence[Place], value: Json) -> list[Plant]:
    return [Plant((*place, key), value) for place in dict.fromkeys(objects) for key in keys]


Way = Callable[[Planter, str], Iterator[Planting]]
