"""Finds the ways in which two guests' outputs for one reply differ."""

import re
from collections import defaultdict
from collections.abc import Iterator

from conformance.app.diff.change import Change, Section, Wording, before_and_after, common_length, cut
from conformance.core.jsonvalue import ABSENT, NOT_JSON, Json, differences, parse, show

COMPACTS = Wording(Section.OUTPUTS, "compacts the output of {tools}", label="It keeps")
EXPANDS = Wording(Section.OUTPUTS, "no longer compacts the output of {tools}", label="It kept only")
RESHAPES = Wording(Section.OUTPUTS, "gives the output of {tools} another shape")
DROPS = Wording(Section.OUTPUTS, "leaves {names} out of the output of {tools}")
ADDS = Wording(Section.OUTPUTS, "adds {names} to the output of {tools}")
ALTERS = Wording(Section.OUTPUTS, "changes the value of {names} in the output of {tools}")
RECOUNTS = Wording(Section.OUTPUTS, "returns another number of items in {tools}")
REORDERS = Wording(Section.OUTPUTS, "returns items in another order in {tools}")
REWRITES = Wording(Section.OUTPUTS, "changes the text of the output of {tools}")

_MANY_FIELDS = 8
"""With fewer fields gone, it is clearer to name those than the ones that stay."""


class _Walk:
    """Collects the places where two values differ, and the first example of each kind of difference."""

    def __init__(self) -> None:
        self.kept: dict[str, None] = {}
        self.found: defaultdict[Wording, dict[str, None]] = defaultdict(dict)
        self.examples: dict[Wording, tuple[Json, Json, str]] = {}

    def visit(self, old: Json, new: Json, where: str, path: str) -> None:
        if isinstance(old, dict) and isinstance(new, dict):
            for key in old | new:
                self.visit(old.get(key, ABSENT), new.get(key, ABSENT), f"{where}.{key}", f"{path}.{key}")
        elif isinstance(old, list) and isinstance(new, list):
            if len(old) != len(new):
                self._note(RECOUNTS, len(old), len(new), f"{where} (length)", path)
            elif old != new and sorted(map(repr, old)) == sorted(map(repr, new)):
                self._note(REORDERS, old, new, where, path)
            else:
                for index, pair in enumerate(zip(old, new, strict=True)):
                    self.visit(*pair, f"{where}[{index}]", f"{path}[]")
        elif old is ABSENT or new is ABSENT:
            self._note(ADDS if old is ABSENT else DROPS, old, new, where, path)
        elif any(differences(old, new, "")):
            is_text = isinstance(old, str) and isinstance(new, str)
            self._note(ALTERS if "." in path else REWRITES if is_text else RESHAPES, old, new, where, path)
        elif new is not None:
            self.kept[path.removeprefix("[]").removeprefix(".")] = None

    def _note(self, wording: Wording, old: Json, new: Json, where: str, path: str) -> None:
        self.found[wording][path] = None
        self.examples.setdefault(wording, (old, new, where))


def output_changes(old_text: str, new_text: str) -> Iterator[Change]:
    if old_text == new_text:
        return
    old, new = parse(old_text), parse(new_text)
    whole = before_and_after(cut(old_text), cut(new_text))
    if old is NOT_JSON or new is NOT_JSON:
        yield Change(REWRITES, before_and_after(*_where_they_part(old_text, new_text)))
        return
    for template, inner, outer in (
        ("puts the output of {tools} under {0}", old, new),
        ("takes the output of {tools} out of {0}", new, old),
    ):
        if isinstance(outer, dict) and (keys := [key for key in outer if outer[key] == inner]):
            yield Change(Wording(Section.OUTPUTS, template, (keys[0],)), whole)
            return
    walk = _Walk()
    walk.visit(old, new, "output", "")
    dropped, added = (len(walk.found.get(each, ())) for each in (DROPS, ADDS))
    if max(dropped, added) > max(len(walk.kept), _MANY_FIELDS):
        is_both = min(dropped, added) > _MANY_FIELDS
        wording = RESHAPES if is_both else COMPACTS if dropped > added else EXPANDS
        yield Change(wording, whole, tuple(walk.kept) if wording.label else ())
        for told in (DROPS, ADDS) if is_both else (DROPS if dropped > added else ADDS,):
            del walk.found[told]
    for wording, paths in walk.found.items():
        one, other, where = walk.examples[wording]
        are_texts = isinstance(one, str) and isinstance(other, str)
        shown = _where_they_part(one, other) if are_texts else (show(one), show(other))
        names = (re.sub(r"(\[\])+$", "", path.rpartition(".")[2]) for path in paths)
        is_named = "{names}" in wording.template
        yield Change(wording, before_and_after(*shown, where), tuple(names) if is_named else ())


def _where_they_part(old: str, new: str, context: int = 60) -> tuple[str, str]:
    """Two long texts would look alike if each were cut in the middle."""
    start = max(common_length(old, new) - context, 0)
    skipped = f"(from character {start + 1:,}) " if start else ""
    return skipped + show(old[start:]), skipped + show(new[start:])
