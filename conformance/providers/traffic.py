"""What the proxy sees and what it sends back."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

REDIRECT_STATUSES = (301, 302, 303, 307, 308)


class WireRequest(Struct, frozen=True):
    """A request as it came over the wire."""

    method: str
    origin: str
    """The real destination, whatever the Host header says, in lower case and without a default port."""
    target: str
    """The path and query, byte for byte."""
    headers: tuple[tuple[str, str], ...]
    """Names are in lower case."""
    body: bytes = b""

    @property
    def url(self) -> str:
        return self.origin + self.target

    def header(self, name: str) -> str:
        return ", ".join(value for key, value in self.headers if key == name)


Delivery = Literal["whole", "gzip", "pieces", "stall", "drip", "drop", "cut"]
"""How a response is delivered.

whole: it is sent at once.
gzip: it is compressed, if the request accepts that.
pieces: it is sent with chunked encoding, in two halves.
stall: nothing is sent for `seconds`.
drip: a byte is sent now and then for `seconds`.
drop: the connection is closed and no response is sent.
cut: the connection is closed halfway through the body.
"""


class WireResponse(Struct, frozen=True):
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = {}
    delivery: Delivery = "whole"
    seconds: float = 0


WireResponder = Callable[[WireRequest], WireResponse]

NOT_FOUND = WireResponse(404, b'{"message":"Not Found"}')
DROP = WireResponse(delivery="drop")


def redirect(status: int, location: str) -> WireResponse:
    return WireResponse(status, headers={"location": location})


def origin_of(scheme: str, authority: str) -> str:
    default_port = ":443" if scheme == "https" else ":80"
    return f"{scheme}://{authority.lower().removesuffix(default_port)}"
