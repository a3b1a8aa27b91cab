"""The words that a fuzzer takes from its target, and the order in which a tool meets them."""

import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from conformance.contract.model import Contract, Tool
from conformance.core.jsonvalue import dump
from conformance.suites.literals.source import quoted_in

MAX_WORDS = 20_000
MAX_LENGTH = 200
_REACH = 3
"""How many literals on each side count as a word's neighbours."""

_PATTERN_SYNTAX = re.compile(r"\(\?[a-zA-Z]*[:=!)]?|\\[AZbBdDsSwW]|\[[^\]]*\]|\{[\d,]*\}|(?<!\\)[|()^$*+?]")


class Dictionary:
    def __init__(self, contract: Contract, files: Iterable[tuple[Path, list[str]]]) -> None:
        self._near: dict[str, dict[str, None]] = {}
        self.files: list[Path] = []
        left_out: set[str] = set()
        for path, literals in files:
            self.files.append(path)
            words = [word for literal in literals for word in _words_in(literal)]
            for at, word in enumerate(words):
                if word in self._near or len(self._near) < MAX_WORDS:
                    around = words[max(at - _REACH, 0) : at] + words[at + 1 : at + 1 + _REACH]
                    self._near.setdefault(word, {}).update(dict.fromkeys(around))
                else:
                    left_out.add(word)
        self.left_out = len(left_out)
        self.words = list(self._near)
        # What the contract itself says has cases already, and prose is seldom compared with anything.
        known = set(re.findall(r"[\w.-]+", dump(contract.document())))
        self._weights = [0.2 if word in known or word.count(" ") > 3 else 1.0 for word in self.words]

    def neighbours(self, word: str) -> list[str]:
        return [each for each in self._near.get(word, ()) if each != word]

    def order_for(self, tool: Tool, chance: random.Random) -> list[str]:
        """Orders the words at random. Those near the name of the tool or of a field tend to come early."""
        boost = {word: 3.0 for name in tool.fields for word in self.neighbours(name)}
        boost |= {word: 20.0 for name in (tool.name, f"github.{tool.name}") for word in self.neighbours(name)}
        pairs = zip(self.words, self._weights, strict=True)
        keys = {word: chance.expovariate(weight * boost.get(word, 1.0)) for word, weight in pairs}
        return sorted(self.words, key=keys.__getitem__)


def _words_in(literal: str) -> Iterator[str]:
    """Gives the literal and, if it is a pattern, its plain parts. A long text gives only what it quotes."""
    if len(literal) > MAX_LENGTH:
        parts = quoted_in(literal)
    else:
        plain = [re.sub(r"\\(\W)", r"\1", part) for part in _PATTERN_SYNTAX.split(literal)]
        parts = [literal, *(part for part in plain if len(part) > 2 and part != literal)]
    return (part for part in parts if 0 < len(part) <= MAX_LENGTH and not re.search("[\ud800-\udfff]", part))
