"""Holds the token, and keeps it out of everything but the Authorization header."""

import base64
import logging
import re

from reference_impl.host.errors import SetupError

REDACTED = b"[REDACTED]"
MAX_LENGTH = 1024

# GitHub breaks the base64 of a file's content into lines.
_LINE_BREAK = rb"(?:\\r|\r)?(?:\\n|\n)?"
_URL_SAFE_BASE64 = {ord("+"): b"+-", ord("/"): b"/_"}
_SHORTEST_BASE64 = 8  # A shorter piece would also match unrelated text by chance.


class Token:
    """A GitHub token that can find and redact itself in text. Its `repr` does not show it."""

    def __init__(self, pasted: str) -> None:
        self._value = pasted.strip()
        if not re.fullmatch(rf"[!-~]{{1,{MAX_LENGTH}}}", self._value):
            raise SetupError(
                f"The token must be one word of at most {MAX_LENGTH} ASCII characters. "
                "Look for a prefix such as `Bearer `, a second line or a byte order mark."
            )
        self._spellings = _spellings(self._value.encode())

    def authorization(self, prefix: str) -> dict[str, str]:
        return {"authorization": prefix + self._value}

    def is_in(self, text: str) -> bool:
        return self._spellings.search(text.encode(errors="replace")) is not None

    def scrub(self, data: bytes) -> bytes:
        return self._spellings.sub(REDACTED, data)

    def scrub_text(self, text: str) -> str:
        return self.scrub(text.encode(errors="replace")).decode()

    def filter(self, record: logging.LogRecord) -> bool:
        """Redacts a log record. This method lets the token serve as a `logging` filter."""
        record.msg, record.args = self.scrub_text(record.getMessage()), None
        return True


def _spellings(secret: bytes) -> re.Pattern[bytes]:
    """Matches the secret and its base64, with any of their characters JSON-escaped or percent-encoded."""
    words = [([bytes([byte]) for byte in secret], b"")]
    for core in _base64_cores(secret):
        words.append(([_URL_SAFE_BASE64.get(byte, bytes([byte])) for byte in core], _LINE_BREAK))
    branches = []
    for (first, *others), gap in words:
        tail = b"".join(gap + b"(?:%s)" % b"|".join(_character_spellings(place)) for place in others)
        # With a literal at the start of every branch, `re` skips ahead instead of trying each position.
        branches += [head + tail for head in _character_spellings(first)]
    return re.compile(b"|".join(branches))


def _character_spellings(characters: bytes) -> list[bytes]:
    spellings = []
    for byte in characters:
        literal, digits = re.escape(bytes([byte])), b"(?i:%02x)" % byte
        spellings += [literal, rb"%(?:25)?" + digits, rb"\\\\?u00" + digits]
        if byte in b'"\\/':
            spellings.append(rb"\\" + literal)
    return spellings


def _base64_cores(secret: bytes) -> list[bytes]:
    """Returns the secret's base64 for each of the three offsets at which it may lie in encoded data.

    The characters at either end that also depend on the neighbouring bytes are left out.
    """
    cores = []
    for offset in range(3):
        encoded = base64.b64encode(bytes(offset) + secret)
        cores.append(encoded[(offset * 8 + 5) // 6 : (offset + len(secret)) * 8 // 6])
    return [core for core in cores if len(core) >= _SHORTEST_BASE64]
