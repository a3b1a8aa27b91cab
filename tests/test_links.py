"""Every relative link in the Markdown files leads to a file, and to a heading if it names one."""

import re
from collections import Counter
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
FOLDERS = ("benchmarks", "conformance", "docs", "examples", "fixtures", "reference_impl")
MARKDOWN = MarkdownIt("commonmark").enable("table")


def links_in(page):
    for block in MARKDOWN.parse(page.read_text("utf-8")):
        for token in block.children or ():
            if link := token.attrGet("href") or token.attrGet("src"):
                yield link


def anchors_in(page):
    """GitHub names a heading by its words, and numbers the repeats."""
    tokens = MARKDOWN.parse(page.read_text("utf-8"))
    seen = Counter()
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            words = "".join(token.content for token in heading.children).lower()
            name = re.sub(r"[^\w -]", "", words).replace(" ", "-")
            yield f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1


def broken_links(page):
    for link in links_in(page):
        parts = urlsplit(link)
        if parts.scheme or parts.netloc:
            continue
        file = page.parent / unquote(parts.path) if parts.path else page
        anchor = unquote(parts.fragment) if file.suffix == ".md" else ""
        if not file.exists() or (anchor and anchor not in anchors_in(file)):
            yield link


def test_every_link_leads_somewhere():
    pages = [*ROOT.glob("*.md"), *(page for name in FOLDERS for page in (ROOT / name).rglob("*.md"))]
    assert ROOT / "docs/glossary.md" in pages
    assert [f"{page.relative_to(ROOT)}: {link}" for page in pages for link in broken_links(page)] == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    (tmp_path / "other.md").write_text("# 2. The `--x` flag's use\n# Twice\n# Twice\n```\n# Comment\n```\n")
    sound = ["other.md#2-the---x-flags-use", "other.md#twice-1", "#here", "https://example.com/none"]
    broken = ["none.md", "other.md#comment", "other.md#twice-2", "#there"]
    rows = "".join(f"| [text]({link}) |\n" for link in sound + broken)
    page = tmp_path / "page.md"
    page.write_text(f"# Here\n\n| Links |\n|---|\n{rows}\n![picture](none.png) `[code](none.txt)`\n")
    assert list(broken_links(page)) == [*broken, "none.png"]
