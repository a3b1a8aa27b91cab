"""Tries the values of data/values.yaml, and whole classes of characters, in every slot that they concern."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations
from string import punctuation
from zlib import crc32

from msgspec import Struct

from conformance.contract.characters import BLANKS, NOT_IN_REF, WHITESPACE
from conformance.contract.model import Params, Tool
from conformance.contract.rules import LOCATION_KEYS
from conformance.core.cases import Case
from conformance.core.documents import read_document
from conformance.engine.checks import CaseCheck, Check
from conformance.suites.cases.slots import FORBIDDEN, Slot, slots_of, stock_check, string_slots
from conformance.suites.cases.tables import DATA


class RuleValues(Struct, forbid_unknown_fields=True):
    """Labelled values for one kind of slot, grouped by whether a guest must accept or reject them."""

    accept: dict[str, str] = {}
    either: dict[str, str] = {}
    reject: dict[str, str] = {}

    def labelled(self) -> dict[str, str]:
        return self.accept | self.either | self.reject


class _ValuesFile(Struct, forbid_unknown_fields=True):
    rules: dict[str, list[RuleValues]]
    spellings: list[str]
    free_spellings: list[str]
    enum_words: list[str]
    stray_fields: Params


_FILE = read_document(DATA / "values.yaml", _ValuesFile)
PROBES = _FILE.rules
SPELLINGS = _FILE.spellings

ENUM_WORDS = _FILE.enum_words
UNKNOWN_FIELDS = _FILE.stray_fields
_CHARACTER_CLASSES = {
    # Each comes twice, to catch a guest that encodes only the first, except that `..` and `//` break rules.
    "ascii-1": "".join(chr(code) * (1 if chr(code) in "./" else 2) for code in range(0x20, 0x50)),
    "ascii-2": "".join(chr(code) * 2 for code in range(0x50, 0x7F)),
    "blanks": BLANKS,
    "non-ascii": "¡éÿ²߿ࠀ中٣\u200b\u202e\u180e\ufeff\ufffd😀\U0010ffff",
}


def rule_checks(tool: Tool) -> Iterator[Check]:
    for name, field in tool.fields.items():
        if field.type == "comments":
            yield from _comment_location_checks(tool, name)
    for slot in slots_of(tool):
        sweep = partial(_sweep, "rules", slot)
        shared = slot.field.form == "name"
        probes = {
            label: value for table in PROBES.get(slot.kind, []) for label, value in table.labelled().items()
        }
        for label, value in probes.items():
            yield slot.check("rules", label, value)
        if probes and tool.maximal != tool.smallest:
            yield sweep("among-all-fields", ["a/b", "."] if shared else probes.values(), tool.maximal)
        if slot.kind in FORBIDDEN:
            characters = _share_of_blanks(tool) if shared else FORBIDDEN[slot.kind]
            yield sweep("forbidden-characters", [f"a{character}b" for character in characters])
            marks = [mark for mark in FORBIDDEN[slot.kind] if mark in punctuation]
            yield sweep(
                "forbidden-at-the-ends", [text for mark in marks for text in (f"{mark}a", f"a{mark}")]
            )
        if slot.kind in ("thread_id", "search_query", "search_person"):
            yield sweep("every-blank-alone", BLANKS)
            yield sweep("every-space-around", [f"{space}a{space}" for space in WHITESPACE])
        if slot.field.pattern:
            yield sweep("pattern", _near_the_example(slot.field.sample))
        if slot.field.type == "enum":
            word = slot.field.sample
            near_misses = [
                "unknown",
                "",
                word.swapcase(),
                word.capitalize(),
                f" {word}",
                f"{word}\n",
                word[:-1],
                *(each.replace("-", "_") for each in slot.field.values if "-" in each),
            ]
            yield sweep(
                "near-misses", [*near_misses, f"{word}&x=1", ",".join(slot.field.values), "__proto__"]
            )
            yield sweep(
                "words-of-other-fields", [word for word in ENUM_WORDS if word not in slot.field.values]
            )


def _comment_location_checks(tool: Tool, name: str) -> Iterator[Check]:
    comments = tool.fields[name]
    optional = [key for key in comments.fields if key in LOCATION_KEYS]
    valid = tool.smallest | {name: comments.example}
    for count in range(len(optional) + 1):
        for place in combinations(optional, count):
            comment = {key: comments.fields[key].sample for key in ("path", "body", *place)}
            id = f"rules/{tool.name}/{name}/place/{'+'.join(place) or 'none'}"
            yield stock_check(id, tool, tool.smallest | {name: [*comments.example, comment]}, valid)


def _near_the_example(example: str) -> list[str]:
    """Gives texts that differ from a pattern's example by one edit, some of which may still match."""
    texts = [example.swapcase(), example * 2, f"{example}\nx", f"x\n{example}"]
    for index in dict.fromkeys((0, 1, len(example) // 2, max(len(example) - 1, 0), len(example))):
        start, rest = example[:index], example[index:]
        texts += [start + rest[1:], start + rest[:1] + rest]
        for character in "afgzAFGZ09 -_./#!é":
            texts += [start + character + rest, start + character + rest[1:]]
    return list(dict.fromkeys(texts))


def _share_of_blanks(tool: Tool) -> str:
    """Returns one blank character of each class, and an eighth of the others.

    Most tools have `owner` and `repo`, so they share the work of trying every blank.
    """
    classes = "\0\t\n\v\f\r\x1b\x1f \x7f\x85\x9f\xa0\u1680\u2003\u2028\u202f\u205f\u3000"
    return "".join(dict.fromkeys(classes + BLANKS[crc32(tool.name.encode()) % 8 :: 8]))


def encoding_checks(tool: Tool) -> Iterator[Check]:
    for slot in string_slots(tool):
        if slot.kind in ("milestone_filter", "search_repository"):
            continue  # The first takes only digits, and the slots of its two halves cover the second.
        # A guest may reject a ref that has a `*`, so values.yaml tries that character separately.
        left_out = FORBIDDEN.get(slot.kind, "") + ("*" if slot.rule.forbidden == NOT_IN_REF else "")
        for label, characters in _CHARACTER_CLASSES.items():
            if allowed := characters.translate(dict.fromkeys(map(ord, left_out))):
                yield slot.check("encoding", label, f"a{allowed}z")
        free = _FILE.free_spellings if slot.kind not in FORBIDDEN else []
        yield _sweep("encoding", slot, "spellings", SPELLINGS + free)


def _sweep(area: str, slot: Slot, label: str, values: Iterable[str], base: Params | None = None) -> CaseCheck:
    """Returns one check that tries all these values in a slot."""

    def cases() -> Iterator[Case]:
        return (slot.case(area, label, value, base) for value in values)

    return CaseCheck(f"{area}/{slot.tool.name}/{slot.name}/{label}", slot.tool.name, cases)
