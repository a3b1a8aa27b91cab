"""Finds the ways in which two guests' outputs for one reply differ."""

import re
from collections import defaultdict
from collections.abc import Iterator

from conformance.app.diff.change import Change, ChangeKind, Section, before_and_after, cut
from conformance.core.jsonvalue import ABSENT, NOT_JSON, Json, differences, parse, shared_length, show

COMPACTS = ChangeKind(Section.OUTPUTS, "compacts the output of {tools}", label="It keeps")
EXPANDS = ChangeKind(Section.OUTPUTS, "no longer compacts the output of {tools}", label="It kept only")
RESHAPES = ChangeKind(Section.OUTPUTS, "gives the output of {tools} another shape")
DROPS = ChangeKind(Section.OUTPUTS, "leaves {names} out of the output of {tools}")
ADDS = ChangeKind(Section.OUTPUTS, "adds {names} to the output of {tools}")
ALTERS = ChangeKind(Section.OUTPUTS, "changes the value of {names} in the output of {tools}")
CHANGES_ITEM_COUNT = ChangeKind(Section.OUTPUTS, "returns another number of items in {tools}")
REORDERS = ChangeKind(Section.OUTPUTS, "returns items in another order in {tools}")
REWRITES = ChangeKind(Section.OUTPUTS, "changes the text of the output of {tools}")

_MANY_FIELDS = 8
"""The notes list the dropped fields by name, unless they outnumber both this and the fields that stay."""


class _OutputComparison:
    """Collects the JSON paths at which two outputs differ, and the first example of each kind of change."""

    def __init__(self) -> None:
        self.kept: dict[str, None] = {}
        self.found: defaultdict[ChangeKind, dict[str, None]] = defaultdict(dict)
        self.examples: dict[ChangeKind, tuple[Json, Json, str]] = {}

    def visit(self, old: Json, new: Json, where: str, path: str) -> None:
        """Compares two values. `where` has their list indices, as in `a[2].b`, and `path` omits them."""
        if isinstance(old, dict) and isinstance(new, dict):
            for key in old | new:
                self.visit(old.get(key, ABSENT), new.get(key, ABSENT), f"{where}.{key}", f"{path}.{key}")
        elif isinstance(old, list) and isinstance(new, list):
            if len(old) != len(new):
                self._note(CHANGES_ITEM_COUNT, len(old), len(new), f"{where} (length)", path)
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

    def _note(self, kind: ChangeKind, old: Json, new: Json, where: str, path: str) -> None:
        self.found[kind][path] = None
        self.examples.setdefault(kind, (old, new, where))


def output_changes(old_text: str, new_text: str) -> Iterator[Change]:
    if old_text == new_text:
        return
    old, new = parse(old_text), parse(new_text)
    whole = before_and_after(cut(old_text), cut(new_text))
    if old is NOT_JSON or new is NOT_JSON:
        yield Change(REWRITES, before_and_after(*_excerpts_at_first_difference(old_text, new_text)))
        return
    for template, inner, outer in (
        ("puts the output of {tools} under {0}", old, new),
        ("takes the output of {tools} out of {0}", new, old),
    ):
        if isinstance(outer, dict) and (keys := [key for key in outer if outer[key] == inner]):
            yield Change(ChangeKind(Section.OUTPUTS, template, (keys[0],)), whole)
            return
    comparison = _OutputComparison()
    comparison.visit(old, new, "output", "")
    dropped, added = (len(comparison.found.get(each, ())) for each in (DROPS, ADDS))
    if max(dropped, added) > max(len(comparison.kept), _MANY_FIELDS):
        is_both = min(dropped, added) > _MANY_FIELDS
        kind = RESHAPES if is_both else COMPACTS if dropped > added else EXPANDS
        yield Change(kind, whole, tuple(comparison.kept) if kind.label else ())
        for summarized in (DROPS, ADDS) if is_both else (DROPS if dropped > added else ADDS,):
            del comparison.found[summarized]
    for kind, paths in comparison.found.items():
        one, other, where = comparison.examples[kind]
        are_texts = isinstance(one, str) and isinstance(other, str)
        shown = _excerpts_at_first_difference(one, other) if are_texts else (show(one), show(other))
        names = (re.sub(r"(\[\])+$", "", path.rpartition(".")[2]) for path in paths)
        is_named = "{names}" in kind.template
        yield Change(kind, before_and_after(*shown, where), tuple(names) if is_named else ())


def _excerpts_at_first_difference(old: str, new: str, context: int = 60) -> tuple[str, str]:
    """Shows both texts from just before their first difference, which shortening might otherwise hide."""
    start = max(shared_length(old, new) - context, 0)
    skipped = f"(from character {start + 1:,}) " if start else ""
    return skipped + show(old[start:]), skipped + show(new[start:])
