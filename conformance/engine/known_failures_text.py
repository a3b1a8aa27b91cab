"""Edits the text of a known-failures file, and leaves every character that needs no change as it is."""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import tomlkit

Entry = Mapping[str, Any]

_HEADER_WITH_ITS_COMMENTS = re.compile(
    r"""^(?:[ \t]*\#.*\n)*[ \t]*\[\[[ \t]*["']?failure["']?[ \t]*\]\]""", re.MULTILINE
)


class Ids(NamedTuple):
    """An entry's `ids`, and the two tables that narrow what each of them excuses."""

    patterns: list[str]
    calls: dict[str, int]
    fingerprints: dict[str, str]


def with_ids(text: str, ids_for: Callable[[Entry], Ids]) -> str:
    """Sets each entry's ids. An entry that is left with none is removed, with its adjacent comments."""
    kept = []
    for piece, entries in _pieces(text if text.endswith("\n") else f"{text}\n"):
        wanted = [ids_for(entry) for entry in entries]
        if wanted == [(each["ids"], each.get("calls", {}), each.get("fingerprints", {})) for each in entries]:
            kept.append(piece)
        elif _HEADER_WITH_ITS_COMMENTS.match(piece) and not any(each.patterns for each in wanted):
            kept.append(_loose_comments(piece))
        else:
            kept.append(_edited(piece, wanted))
    return "".join(kept)


def with_entries(text: str, additions: Sequence[tuple[Entry, Ids]]) -> str:
    """Adds entries with these ids at the end of the file."""
    entries = [_new_entry(entry, ids) for entry, ids in additions]
    head, _ = next(_pieces(text))
    # The file has an inline array, `failure = [{…}]`, which no `[[failure]]` may follow.
    if entries and "failure" in tomllib.loads(head):
        document: Any = tomlkit.parse(text)
        document["failure"].extend(entries)
        return str(document.as_string())
    return "\n".join([text.rstrip("\n") + "\n", *map(_entry_text, entries)]) if entries else text


def _pieces(text: str) -> Iterator[tuple[str, list[Entry]]]:
    """Splits the text before each `[[failure]]`, since tomlkit gives an entry's comments to the one above."""
    start = 0
    for end in [*(match.start() for match in _HEADER_WITH_ITS_COMMENTS.finditer(text)), len(text)]:
        try:
            entries = tomllib.loads(text[start:end]).get("failure", [])
        except tomllib.TOMLDecodeError:
            continue  # What looked like a header is inside a multi-line string.
        yield text[start:end], entries
        start = end


def _loose_comments(piece: str) -> str:
    """Returns the comments that follow an entry after a blank line. They may be about anything."""
    lines = piece.splitlines(keepends=True)
    last_value = max(index for index, line in enumerate(lines) if line.strip()[:1] not in ("", "#"))
    after = ("\n" + "".join(lines[last_value + 1 :])).partition("\n\n")[2]
    return after if after.strip() else ""


def _edited(piece: str, wanted: list[Ids]) -> str:
    document: Any = tomlkit.parse(piece)
    entries = document["failure"]
    for index, (ids, calls, fingerprints) in reversed(list(enumerate(wanted))):
        if not ids:
            del entries[index]
            continue
        if ids != entries[index]["ids"]:
            entries[index]["ids"] = _array(ids, entries[index]["ids"].as_string())
        _set_table(entries[index], "calls", calls)
        _set_table(entries[index], "fingerprints", fingerprints)
    return str(document.as_string())


def _set_table(entry: Any, key: str, wanted: Mapping[str, int | str]) -> None:
    if not wanted:
        entry.pop(key, None)
        return
    existing = entry.setdefault(key, {})
    for id in existing.keys() - wanted.keys():
        del existing[id]
    existing.update({id: _toml_value(value) for id, value in wanted.items() if existing.get(id) != value})


def _toml_value(value: int | str) -> Any:
    """Makes a text of several lines a multi-line string, so that a diff of the file stays readable."""
    return tomlkit.string(value, multiline=True) if isinstance(value, str) and "\n" in value else value


def _new_entry(entry: Entry, ids: Ids) -> Entry:
    fingerprints = {id: _toml_value(value) for id, value in ids.fingerprints.items()}
    return {**entry, "ids": ids.patterns} | ({"fingerprints": fingerprints} if fingerprints else {})


_STRING_OR_COMMENT = re.compile(
    r"""("{3}.*?"{3}|'{3}.*?'{3}|"(?:\\.|[^"\\])*"|'[^']*')|(\#[^\n]*)""", re.DOTALL
)


def _array(ids: list[str], earlier: str = "") -> Any:
    """Builds an array anew, since tomlkit edits a long one slowly. Comments in `earlier` keep their ids."""
    lines, wanted, existing = [], set(ids), set()
    line_end, last = -1, None
    for token in _STRING_OR_COMMENT.finditer(earlier):
        if token[1]:
            existing.add(last := tomllib.loads(f"id = {token[1]}")["id"])
            lines += [f"{token[1]},"] if last in wanted else []
            line_end = earlier.find("\n", token.end())
        elif token.end() != line_end:
            lines.append(token[2])
        elif last in wanted:
            lines[-1] += f"  {token[2]}"
    lines += [f"{tomlkit.string(each).as_string()}," for each in ids if each not in existing]
    if len(lines) == 1 and "#" not in lines[0]:
        return tomlkit.array(f"[{lines[0].removesuffix(',')}]")
    return tomlkit.array("".join(["[\n", *(f"    {line}\n" for line in lines), "]"]))


def _entry_text(entry: Entry) -> str:
    return tomlkit.dumps({"failure": [{**entry, "ids": _array(entry["ids"])}]})
