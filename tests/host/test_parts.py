"""The canary and the proxy, each alone."""

import base64
import json
import socket
import ssl
import subprocess
from contextlib import closing
from urllib.parse import urlsplit

import httpx
import pytest

from conformance.providers.proxy import Proxy
from conformance.providers.traffic import WireResponse
from conformance.targets.mcp.canary import Canary
from conformance.targets.mcp.environment import runtime_variables, with_proxy
from conformance.targets.mcp.watch import TokenWatch
from tests.built_in import CONTRACT


def escaped(text, form):
    return "".join(form % ord(character) for character in text)


@pytest.mark.parametrize(
    "spell",
    [
        str,
        str.upper,
        lambda token: token[:-10],
        lambda token: f"{token[:20]} {token[20:]}",
        lambda token: token.encode().hex(),
        lambda token: escaped(token, "%%%02X"),
        lambda token: escaped(token, "%%25%02x"),
        lambda token: escaped(token, "\\x%02x"),
        lambda token: json.dumps(escaped(token, "\\u%04X")),
        *(
            lambda token, pad=pad: base64.b64encode((pad + token).encode()).decode()
            for pad in ("", "a", "ab")
        ),
    ],
)
def test_the_canary_is_known_in_every_spelling(spell):
    canary = Canary()
    assert canary.spelling_in(f"before {spell(canary.token)} after".encode())
    assert canary.spelling_in(spell(Canary().token).encode()) is None


def test_a_token_split_over_reads_is_found_and_blamed_once():
    watch = TokenWatch(CONTRACT.api.origin)
    for byte in watch.canary.token.encode():
        watch.output("stderr", bytes([byte]))
    assert [finding.requirement for finding in watch.take()] == ["HOST-10"]
    watch.output("stderr", b"something else")
    assert watch.take() == []


@pytest.fixture
def proxy():
    requests, overheard = [], []
    with closing(Proxy(lambda sent: requests.append(sent) or WireResponse(), overheard.append)) as proxy:
        proxy.requests, proxy.overheard = requests, overheard
        yield proxy


def connect(proxy):
    return socket.create_connection(("127.0.0.1", urlsplit(proxy.url).port), timeout=10)


def test_the_proxy_plays_any_host_and_resolves_none(proxy, monkeypatch):
    resolved, resolve = [], socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args: resolved.append(args[0]) or resolve(*args))
    urls = ["https://one.invalid/a", "https://two.invalid:8443/b?c", "http://three.invalid/d"]
    trust = ssl.create_default_context(cafile=proxy.ca_file)
    with httpx.Client(proxy=proxy.url, verify=trust, trust_env=False) as client:
        assert [client.get(url).status_code for url in urls * 2] == [200] * 6
    assert [sent.url for sent in proxy.requests] == urls * 2
    assert resolved == ["127.0.0.1"] * 3  # One connection a host, kept alive.


NODE_CLIENTS = """
const get = (url) => new Promise((done) => require(url.split(":")[0]).get(url, (it) => done(it.resume())));
(async () => {
  for (const url of process.argv.slice(1)) await Promise.all([(await fetch(url)).text(), get(url)]);
})();
"""


def test_node_reaches_the_proxy_with_no_step_of_its_own(proxy):
    urls = ["https://one.invalid/a", "https://two.invalid:8443/b?c", "http://three.invalid/d"]
    environment = with_proxy(runtime_variables(), proxy, confined=False)
    subprocess.run(["node", "-e", NODE_CLIENTS, *urls], env=environment, check=True, timeout=60)
    assert [sent.url for sent in proxy.requests] == sorted(urls * 2, key=urls.index)


def test_the_raw_target_and_the_tunnels_end_are_recorded(proxy):
    with connect(proxy) as client:
        client.sendall(b"CONNECT Storage.invalid:80 HTTP/1.1\r\nHost: x\r\n\r\n")
        client.recv(1024)
        client.sendall(b"GET /a/../%2f%2F?b=+%20 HTTP/1.1\r\nHost: other.invalid\r\n\r\n")
        client.recv(1024)
    assert [sent.url for sent in proxy.requests] == ["http://storage.invalid/a/../%2f%2F?b=+%20"]


def test_what_is_not_http_is_overheard_and_ends_the_connection(proxy):
    with connect(proxy) as client:
        client.sendall(b"secret words\r\n\r\n")
        assert client.recv(1024) == b""
    assert proxy.overheard == [b"secret words\r\n\r\n"]
