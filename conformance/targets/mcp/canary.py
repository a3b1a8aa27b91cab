"""A token that opens nothing, and the spellings in which it is recognized."""

import base64
import re
import secrets
import string
from collections.abc import Iterator

_PREFIX = "ghp_"
_SECRET_LENGTH = 36
_PIECE_LENGTH = 12
"""A third of the secret gives it away, so a token that was cut or split shows; a masked one does not."""

LONGEST_SPELLING = 512
"""Bytes of overlap that are enough to find a piece across two reads of a stream."""

_ESCAPE = re.compile(rb"(?:%(?:25)?|\\u00|\\x)([3-7][0-9a-f])")
_BACKSLASHES = re.compile(rb"\\{2,}")


class Canary:
    def __init__(self) -> None:
        secret = "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(_SECRET_LENGTH))
        self.token = _PREFIX + secret
        pieces = (secret[at : at + _PIECE_LENGTH] for at in range(0, _SECRET_LENGTH, _PIECE_LENGTH))
        self._spellings = {
            spelling.lower(): name for piece in pieces for name, spelling in _spellings(piece.encode())
        }

    def spelling_in(self, data: bytes) -> str | None:
        """How `data` spells the token, if it holds it. Case is ignored, as host names lose theirs."""
        data = data.lower()
        for spelling, name in self._spellings.items():
            if spelling in data:
                return name
        # JSON inside JSON doubles each backslash.
        unescaped, escapes = _ESCAPE.subn(_unescape, _BACKSLASHES.sub(rb"\\", data))
        if escapes and any(spelling in unescaped for spelling in self._spellings):
            return "escaped"
        return None


def _unescape(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 16)]).lower()


def _spellings(piece: bytes) -> Iterator[tuple[str, bytes]]:
    yield "plain", piece
    yield "reversed", piece[::-1]
    yield "hex", piece.hex().encode()
    yield "hex", piece.hex(" ").encode()
    for comma in (",", ", ", " "):  # as JavaScript, Python and Go print bytes
        yield "decimal", comma.join(map(str, piece)).encode()
    for offset in range(3):
        # Whole groups of three bytes encode alike, whatever stands around them.
        groups = piece[offset : offset + 9]
        yield "base64", base64.b64encode(groups)
        yield "base64", base64.urlsafe_b64encode(groups)
