"""Keeps others' text as text."""


def visible(text: str, keep: str = "") -> str:
    """Spells out what a terminal would obey, a reader would miss or XML forbids: ESC becomes `\\x1b`."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() or each in keep else ascii(each)[1:-1] for each in text)
