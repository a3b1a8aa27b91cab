"""Recognizes the user's real secrets, and keeps them out of everything that the harness shows."""

import base64
import json
import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from urllib.parse import quote

from msgspec.structs import replace

from conformance.core.names import split_name
from conformance.core.settings import Settings

HIDDEN = "{secret}"
TOKEN = "{token}"
"""In a server's command, this stands for the made-up token."""

TOKEN_VARIABLES = (
    "GH_TOKEN", "GITHUB_TOKEN", "GITHUB_PERSONAL_ACCESS_TOKEN", "GITHUB_ACCESS_TOKEN", "GITHUB_API_TOKEN",
    "GITHUB_AUTH_TOKEN", "GITHUB_API_KEY", "GITHUB_PAT", "GH_PAT",
)  # fmt: skip
"""The environment variables that get the made-up token, unless `--token-env` names one."""

_SECRET_WORD = re.compile(
    r"(?:token|secret|key|passw(?:or)?d|passphrase|credentials?|cookie|dsn)$|^(?:pat|pass|pwd|auth\w*|bearer)$"
)
_NOT_SECRET_ENDINGS = {"file", "path", "dir", "url", "uri", "env", "host", "mode", "type", "method", "name"}
_GITHUB_TOKEN = r"(?:gh[pousr]_|github_pat_)\w{20,}"
_TOKEN_FORMATS = re.compile(
    rf"\b(?:{_GITHUB_TOKEN}|(?:xox[a-z]|glpat|sk|sk-ant)-[\w-]{{16,}}|(?:npm|sk_live|sntry[us])_\w{{20,}}"
    r"|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,})"
)
_PASSWORD_IN_A_URL = re.compile(r"(?<=://)[^/\s:@]*:([^/\s@]+)(?=@)")
# `NAME=value`, `--name value` or `Authorization: Bearer value`, also within the text after `sh -c`.
_NAMED_VALUE = re.compile(
    r"""(?=(?<![\w-])(?:(?P<name>[\w.-]+)=|(?P<flag>--?[\w-]+)\s+(?!-)|(?P<header>[\w-]+):\s(?:\w+\s)?)"""
    r"""(?P<value>"[^"]*"|'[^']*'|[^\s"';&|]+))"""
)
_PLAIN_VALUE = re.compile(
    r".{0,7}|[a-z_-]{1,12}(,[a-z_-]{1,24})*|(https?://)?([a-z0-9-]+\.)+[a-z]{2,}(:\d+)?(/[a-z0-9]{0,8})*"
    r"|[./~]*(/[\w.-]{1,24})+/?"
)
"""Matches a value that is unlikely to be a secret: a short one, a list of words, a host or a path."""
_RANDOM_TEXT = re.compile(r"(?=.*[0-9])(?=.*[A-Za-z])[A-Za-z0-9][\w+=-]{19,}")
_FLAG_AND_VALUE = re.compile(r"^(?P<name>--[\w-]+)=(?P<value>.+)", re.DOTALL)
_JSON_FIELD = re.compile(r'"(?P<name>[\w.-]+)"\s*:\s*"(?P<value>[^"]+)"')
_SCHEME = re.compile(r"(?i)^(?:bearer|basic|token) +")
_GENERATED_PIECE = re.compile(
    r"(?=[A-Za-z0-9]{10})(?:[A-Za-z]+[0-9]+[A-Za-z]|[0-9]+[A-Za-z]+[0-9])|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-"
    r"|(?=[A-Za-z]{20})(?:[a-z]{0,2}[A-Z]){6}"
)
"""Matches text that looks random: a UUID, or a long word whose letters and digits, or cases, alternate."""
_MAX_OVERHEARD = 200
_DISTINCT_LENGTH = 8
"""A shorter secret may be part of an ordinary word or number, where it gives nothing away."""


def names_a_secret(name: str) -> bool:
    """Whether a variable, flag or field of this name holds a secret: `apiKey` does, `key_file` does not."""
    words = split_name(name)
    return any(map(_SECRET_WORD.search, words)) and words[-1] not in _NOT_SECRET_ENDINGS


def is_secret(name: str, value: str) -> bool:
    """Whether a variable that the user passes on may hold a secret. A doubtful value counts as one."""
    if value.lower() in ("", "0", "1", "true", "false", TOKEN, HIDDEN):
        return False
    is_plain = _PLAIN_VALUE.fullmatch(value) or all(map(os.path.exists, value.split(os.pathsep)))
    return names_a_secret(name) or not is_plain


def secrets_in_command(command: str, token_variables: Iterable[str] = ()) -> dict[str, str]:
    """Maps each secret in a command line to its placeholder, which is TOKEN or HIDDEN."""
    found = dict.fromkeys([*_TOKEN_FORMATS.findall(command), *_PASSWORD_IN_A_URL.findall(command)], HIDDEN)
    for match in _NAMED_VALUE.finditer(command):
        name, value = match["name"] or match["flag"] or match["header"], match["value"].strip("\"'")
        if name in token_variables or re.fullmatch(r"--(gh-|github-|access-)*(token|pat)", name):
            found[value] = TOKEN
        elif (names_a_secret(name) or _RANDOM_TEXT.fullmatch(value)) and is_secret(name, value):
            found[value] = HIDDEN
    found |= dict.fromkeys(re.findall(_GITHUB_TOKEN, command), TOKEN)
    return {value: word for value, word in found.items() if value[:1] not in ("", "$", "{")}


def replace_secrets(name: str, text: str, stand_in: Callable[[str, str], str]) -> str:
    """Replaces each secret in the value of a variable or flag with `stand_in(secret's name, secret)`.

    The result is given to a server, so unlike `is_secret` this leaves doubtful values alone.
    """
    named = [(name, 0, len(text))]
    for found in (
        each for form in (_FLAG_AND_VALUE, _JSON_FIELD, _NAMED_VALUE) for each in form.finditer(text)
    ):
        label = next(filter(None, found.groups()))
        quote = int(found["value"][0] in "\"'")
        named.append((label, found.start("value") + quote, found.end("value") - quote))
    places = [
        (label, end - len(_SCHEME.sub("", text[start:end])), end)
        for label, start, end in named
        if names_a_secret(label) and is_secret(label, text[start:end])
    ]
    places += [("", *found.span(1)) for found in _PASSWORD_IN_A_URL.finditer(text)]
    if not any(map(os.path.exists, text.split(os.pathsep))):
        words = re.finditer(r"[\w+-]+", text)
        places += [("", *each.span()) for each in words if _GENERATED_PIECE.search(each[0])]
    places += [("", *found.span()) for found in _TOKEN_FORMATS.finditer(text)]
    pieces, done = [], 0
    for label, start, end in sorted(places, key=lambda place: (place[1], -place[2])):
        if start >= done:
            pieces += [text[done:start], stand_in(label, text[start:end])]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def is_github_token(value: str) -> bool:
    return bool(re.fullmatch(_GITHUB_TOKEN, value))


def made_up_like(secret: str) -> str:
    """Returns a fake secret with this one's length and well-known prefix, to pass a server's format check."""
    if len(secret) < 20:
        return "made0up0secret"
    rest = re.sub(r"^[a-z]{2,7}[-_]", "", secret) if _TOKEN_FORMATS.match(secret) else secret
    return secret.removesuffix(rest) + "".join(
        each if each == "-" else f"{at % 16:x}" for at, each in enumerate(rest)
    )


def public_command(command: str, token_variables: Iterable[str] = ()) -> str:
    """The command as reports show it. It can still be run, since TOKEN then becomes the made-up token."""
    return with_stand_ins(command, secrets_in_command(command, token_variables))


def without_secrets(settings: Settings) -> Settings:
    """Returns the settings as reports show them. A secret `--env NAME=value` becomes `--env NAME`."""
    pairs = (flag.partition("=") for flag in settings.env)
    return replace(
        settings,
        env=tuple(name if is_secret(name, value) else name + sign + value for name, sign, value in pairs),
        mcp=settings.mcp and public_command(settings.mcp, settings.token_env or TOKEN_VARIABLES),
        mcp_url=settings.mcp_url and public_command(settings.mcp_url),
        exec=settings.exec and public_command(settings.exec),
    )


def with_stand_ins(command: str, stand_ins: dict[str, str]) -> str:
    for value in sorted(stand_ins, key=len, reverse=True):
        command = re.sub(_whole_word_pattern(value), stand_ins[value], command)
    return command


class Secrets:
    """The real secrets that one server may know, because the user passed them in or it has sent them."""

    def __init__(self, passed_in: Iterable[str] = ()) -> None:
        self._passed_in = [spelling for value in passed_in for spelling in _encoded_forms(value)]
        # A server that signs each request has a new credential every time, so the old ones are dropped.
        self._overheard: deque[str] = deque(maxlen=_MAX_OVERHEARD)
        self._pattern = self._compile()

    def add(self, value: str) -> None:
        if value not in self._overheard:
            self._overheard.extend(_encoded_forms(value))
            self._pattern = self._compile()

    def hide(self, data: bytes) -> bytes:
        """Redacts text that is only shown, such as a log. It also hides what looks like a known token."""
        data = self._pattern.sub(HIDDEN.encode(), data) if self._pattern else data
        return _TOKEN_FORMATS.sub(HIDDEN, data.decode("latin-1")).encode("latin-1")

    def hide_in_traffic(self, data: bytes, ours: Sequence[bytes]) -> bytes:
        """Redacts traffic that checks compare.

        A weak secret may occur by chance in `ours`, the values that the harness sent, and is then kept.
        """

        def shown(found: re.Match[bytes]) -> bytes:
            by_chance = len(found[0]) < _DISTINCT_LENGTH or any(found[0] in each for each in ours)
            return found[0] if by_chance else HIDDEN.encode()

        return self._pattern.sub(shown, data) if self._pattern else data

    def __bool__(self) -> bool:
        return self._pattern is not None

    def _compile(self) -> re.Pattern[bytes] | None:
        spellings = sorted({*self._passed_in, *self._overheard}, key=len, reverse=True)
        return (
            re.compile("|".join(map(_whole_word_pattern, spellings)).encode(errors="replace"))
            if spellings
            else None
        )


def _whole_word_pattern(secret: str) -> str:
    return (
        re.escape(secret) if len(secret) >= _DISTINCT_LENGTH else rf"(?<![\w.-]){re.escape(secret)}(?![\w.-])"
    )


def _encoded_forms(secret: str) -> Iterator[str]:
    """Yields the forms in which a secret may appear: as it is, escaped, or in hex or Base64."""
    data = secret.encode(errors="replace")
    if len(secret) >= 4:
        yield from (secret, json.dumps(secret)[1:-1], quote(data, safe=""))
    if len(secret) >= _DISTINCT_LENGTH:
        yield from (line for line in secret.splitlines() if len(line) >= 16)
        yield from _PASSWORD_IN_A_URL.findall(secret)
        yield data.hex()
        for offset in range(3):  # Base64 encodes groups of three bytes, so this tries each alignment.
            yield base64.b64encode(data[offset : len(data) - (len(data) - offset) % 3]).decode()
