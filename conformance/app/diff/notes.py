"""Writes the release notes. A guest's text goes into code spans, where no link, mention or tag is live."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from conformance.app.diff.change import Section, cut
from conformance.app.diff.changelog import ReleaseNote
from conformance.app.diff.tools import ADDS_TOOL, REMOVES_TOOL
from conformance.core.escape import visible
from conformance.reports.markdown import code_span, fenced
from conformance.reports.text import plural

LEADING_ENTRIES = 3
ENTRIES_IN_A_SECTION = 100
ENTRIES_ON_A_TERMINAL = 30
NAMES_IN_A_HEADLINE = 3
NAMES_IN_A_LIST = 40

Quote = Callable[[str], str]
code: Quote = code_span


def series(items: Sequence[str], most: int, quote: Quote) -> str:
    """Joins items as in "a, b and 3 more", naming at most `most` of them."""
    words = [quote(cut(item)) for item in items[:most]]
    words += [f"{len(items) - most:,} more"] if len(items) > most else []
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def headline(entry: ReleaseNote, quote: Quote) -> str:
    is_few = len(entry.tools) <= NAMES_IN_A_HEADLINE
    return entry.kind.template.format(
        *(quote(cut(value)) for value in entry.kind.values),
        tools=series(entry.tools, NAMES_IN_A_HEADLINE, quote) if is_few else f"{len(entry.tools)} tools",
        names=series(list(entry.names), NAMES_IN_A_HEADLINE, quote),
    )


def _sentence(entry: ReleaseNote, quote: Quote) -> str:
    words = headline(entry, quote)
    return f"{words[0].upper()}{words[1:]}."


def _plain_if_a_name(text: str) -> str:
    """Puts text in a code span, unless it is a snake_case name, to which Markdown gives no meaning."""
    is_name = re.fullmatch("[a-z]+(_[a-z]+)+", text)
    return text if is_name else code(text)


def _example(entry: ReleaseNote) -> list[str]:
    return [f"{label:<8}{visible(text)}" for label, text in entry.example]


def terminal_lines(entries: Sequence[ReleaseNote], *, has_gaps: bool) -> Iterator[str]:
    """Lists the changes. An added or removed tool or param gets its example, as no finding may show it."""
    if entries:
        yield "Changes from A to B:"
    else:
        yield (
            "The comparison is incomplete, so a change cannot be ruled out."
            if has_gaps
            else "No change from A to B."
        )
    for entry in entries[:ENTRIES_ON_A_TERMINAL]:
        yield f"- {headline(entry, visible)}"
        if entry.kind.section in (Section.TOOLS, Section.PARAMS):
            yield from (f"    {line}" for line in _example(entry))
    if hidden := len(entries[ENTRIES_ON_A_TERMINAL:]):
        yield f"- … and {hidden:,} more, which --markdown FILE lists"


def markdown(old: str, new: str, entries: Sequence[ReleaseNote], gaps: Sequence[str], method: str) -> str:
    """Renders the release notes. `gaps` say what was not compared; they and `method` are Markdown."""
    blocks = [f"# From {code(old)} to {code(new)}", " ".join([_lead(entries, bool(gaps)), *gaps])]
    for section, of_section in groupby(entries, lambda entry: entry.kind.section):
        listed = list(of_section)
        blocks += [f"## {section.value}", *map(_item, listed[:ENTRIES_IN_A_SECTION])]
        if hidden := len(listed[ENTRIES_IN_A_SECTION:]):
            blocks.append(f"… and {plural(hidden, 'more change')}; compare fewer tools to see them.")
    return "\n\n".join([*blocks, "---", method]) + "\n"


def _lead(entries: Sequence[ReleaseNote], has_gaps: bool) -> str:
    """Returns the opening summary, which names the added and removed tools or else the first changes."""
    if not entries:
        return "There is no change in what was compared." if has_gaps else "There is no change."
    first = [entry for entry in entries if entry.kind.section is entries[0].kind.section]
    leading, others = [], len(entries)
    for template in (ADDS_TOOL, REMOVES_TOOL):
        if tools := [entry.tools[0] for entry in first if entry.kind.template == template]:
            leading.append(template.format(series(tools, 2 * NAMES_IN_A_HEADLINE, _plain_if_a_name)))
            others -= len(tools)
    if not leading:
        leading = [headline(entry, _plain_if_a_name) for entry in first[:LEADING_ENTRIES]]
        others -= len(leading)
    rest = f" It makes {plural(others, 'other change')}." if others else ""
    return f"This release {'; it '.join(leading)}.{rest}"


def _item(entry: ReleaseNote) -> str:
    sentences = [_sentence(entry, code)]
    names = series(list(entry.names), NAMES_IN_A_LIST, code)
    if entry.kind.label and names:
        sentences.append(f"{entry.kind.label} {names}.")
    elif len(entry.names) > NAMES_IN_A_HEADLINE:
        sentences.append(f"In full: {names}.")
    if entry.params:
        sentences.append(f"It is about {series(list(entry.params), NAMES_IN_A_LIST, code)}.")
    if len(entry.tools) > NAMES_IN_A_HEADLINE:
        sentences.append(f"The tools are {series(entry.tools, 2 * NAMES_IN_A_HEADLINE, code)}.")
    block = fenced("\n".join(_example(entry)), "text")
    return "\n".join([f"- {' '.join(sentences)}", "", *(f"  {line}" for line in block.split("\n"))])
