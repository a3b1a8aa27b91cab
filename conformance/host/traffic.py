"""What the proxy sees and what it sends back."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from conformance.engine.compare_requests import API_ROOT

REDIRECT_STATUSES = (301, 302, 303, 307, 308)


class Arrival(Struct, frozen=True):
    """A request as it came over the wire."""

    method: str
    origin: str
    """Where the connection leads, whatever the Host header says: lower case, and without a default port."""
    target: str
    """The path and query, byte for byte."""
    headers: tuple[tuple[str, str], ...]
    """Names are in lower case."""
    body: bytes = b""

    @property
    def url(self) -> str:
        return self.origin + self.target

    @property
    def at_api(self) -> bool:
        return self.origin == API_ROOT

    def header(self, name: str) -> str:
        return ", ".join(value for key, value in self.headers if key == name)


Delivery = Literal["whole", "gzip", "pieces", "stall", "drip", "drop", "cut"]
"""How a response travels.

gzip: compressed, if the request accepts that. pieces: chunked, in two halves, with no length ahead.
stall: nothing for `seconds`. drip: a byte now and then for `seconds`.
drop: the connection closes in its place. cut: it closes halfway through the body.
"""


class Response(Struct, frozen=True):
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = {}
    delivery: Delivery = "whole"
    seconds: float = 0


Responder = Callable[[Arrival], Response]

NOT_FOUND = Response(404, b'{"message":"Not Found"}')
DROP = Response(delivery="drop")


def redirect(status: int, location: str) -> Response:
    return Response(status, headers={"location": location})


def origin_of(scheme: str, authority: str) -> str:
    default_port = ":443" if scheme == "https" else ":80"
    return f"{scheme}://{authority.lower().removesuffix(default_port)}"
