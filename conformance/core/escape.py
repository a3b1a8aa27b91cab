"""Escapes untrusted text so that it is safe to show."""


def visible(text: str, keep: str = "") -> str:
    """Escapes each unprintable character that is not in `keep`. For example, ESC becomes `\\x1b`."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() or each in keep else ascii(each)[1:-1] for each in text)
