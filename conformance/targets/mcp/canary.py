"""A canary is a made-up token that grants nothing. Finding it in any encoding shows a leak."""

import base64
import re
import secrets
import string
from collections.abc import Iterator

_PREFIX = "ghp_"
_SECRET_LENGTH = 36
_PIECE_LENGTH = 12
"""Any third of the secret counts as a leak, so a cut or split token is found and a masked one is not."""

LONGEST_SPELLING = 512
"""An overlap of this many bytes is enough to find a piece that spans two reads of a stream."""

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
        """Names the encoding in which `data` holds the token, if it does.

        Case is ignored, as in host names.
        """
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
    for comma in (",", ", ", " "):  # This is how JavaScript, Python and Go print bytes.
        yield "decimal", comma.join(map(str, piece)).encode()
    for offset in range(3):
        # Whole groups of three bytes have the same base64, whatever surrounds them.
        groups = piece[offset : offset + 9]
        yield "base64", base64.b64encode(groups)
        yield "base64", base64.urlsafe_b64encode(groups)
