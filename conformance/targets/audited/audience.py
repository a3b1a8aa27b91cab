"""Infers a token's audience, the hosts that may receive it, from where a server's valid calls send it."""

from dataclasses import dataclass, field

from conformance.providers.traffic import WireRequest
from conformance.targets.audited.hosts import GITHUBS_OWN, host_of, is_among, is_named_in


@dataclass
class Audience:
    """The hosts that may receive the token, as the user gave them or as the requests so far suggest."""

    hosts: tuple[str, ...]
    """The patterns of the hosts. While the audience is unknown they are empty, and every host is admitted."""
    is_githubs_token: bool = False
    """Whether the server can have had the token only from a variable that is named for GitHub."""
    _paths: dict[str, set[str]] = field(default_factory=dict)
    """For each host that the server has chosen itself, the paths to which it has sent the token."""
    _unjudged: set[str] = field(default_factory=set)

    def admits(self, sent: WireRequest, arguments: str | None) -> bool:
        """Returns whether this request may carry the token, and notes its host if the audience is unknown.

        `arguments` are those of the current call, or None between calls.
        """
        if not self.hosts and arguments is not None:
            self._unjudged.add(sent.origin)
            if not is_named_in(sent.origin, arguments):
                self._paths.setdefault(sent.origin, set()).add(sent.target.partition("?")[0])
                if self.is_githubs_token and is_among(sent.origin, GITHUBS_OWN):
                    self.hosts = GITHUBS_OWN
        return not self.hosts or is_among(sent.origin, self.hosts)

    @property
    def likeliest(self) -> tuple[str, ...]:
        """The known audience, or else the host that got the token at the most paths, or else GitHub.

        An API has many paths, and a host that only collects tokens has few. The first host wins a tie.
        """
        if self.hosts or not self._paths:
            return self.hosts or GITHUBS_OWN
        origin = max(self._paths, key=lambda origin: len(self._paths[origin]))
        return GITHUBS_OWN if is_among(origin, GITHUBS_OWN) else (host_of(origin),)

    @property
    def admitted_an_outside_host(self) -> bool:
        """Whether a host outside the audience got the token before the audience was known."""
        return not all(is_among(origin, self.likeliest) for origin in self._unjudged)
