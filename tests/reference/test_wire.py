"""The host against a real TLS server, for what a mock would hide."""

import gzip
import logging
import socket
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme

from reference_impl.host import Host, SetupError, ToolError
from reference_impl.host.connections import _ExactURL
from reference_impl.host.destinations import Destination
from tests.reference.calls import EXAMPLES, ISSUE, REPO
from tests.reference.loopback import BLOB_HOST, TOKEN, reply


def code_of(host, tool="get_repo"):
    with pytest.raises(ToolError) as caught:
        host.call(tool, EXAMPLES[tool])
    return caught.value.code


def test_calls_share_a_connection_and_keep_their_spelling(host, github):
    github.replies = [reply(Set_Cookie="session=1")]
    host.call("remove_issue_label", ISSUE | {"name": "a/b~%2E"})
    host.call("get_repo", REPO)
    assert github.seen[0].target == "/repos/octo/demo/issues/7/labels/a%2Fb%7E%252E"
    assert "cookie" not in github.seen[1].headers
    assert github.tunnels == ["api.github.com:443"]


def test_a_target_over_httpxs_limit_is_kept_whole():
    target = "/" + "%20" * 65_536
    assert _ExactURL(Destination("api.github.com", target)).raw_path == target.encode()


def test_job_logs_come_from_blob_storage_without_the_token(host, github):
    signed = "/a/../log?sig=a%2Bb+c%3d"
    github.replies = [
        reply(status=302, Location=f"HTTPS://{BLOB_HOST.upper()}:443{signed}#x"),
        reply(b"done\n"),
    ]
    assert host.call("get_job_logs", EXAMPLES["get_job_logs"]) == "done\n"
    api, blob = github.seen
    assert api.headers["authorization"] == f"token {TOKEN}"
    assert (blob.host, blob.target) == (BLOB_HOST, signed)
    assert TOKEN not in repr(blob)


@pytest.mark.parametrize("compress", [False, True])
def test_the_cap_is_exact(github, compress):
    bodies = [b'"%s"' % (b"a" * size) for size in (998, 999)]
    github.replies = [
        reply(gzip.compress(body), Content_Encoding="gzip") if compress else reply(body) for body in bodies
    ]
    with Host(max_body_bytes=1000) as host:
        assert len(host.call("get_repo", REPO)) == 998
        assert code_of(host) == "github_api_body_limit"


def test_a_compression_bomb_is_never_inflated(github):
    github.replies = [reply(gzip.compress(bytes(2**25), 1), Content_Encoding="gzip")]
    with Host(max_body_bytes=2**20) as host:
        tracemalloc.start()
        try:
            assert code_of(host) == "github_api_body_limit"
            assert tracemalloc.get_traced_memory()[1] < 2**24
        finally:
            tracemalloc.stop()


def test_an_endless_body_is_cut_off(github):
    def flood(stream):
        stream.write(b"HTTP/1.1 200 OK\r\n\r\n")
        while True:
            stream.write(bytes(65_536))

    github.replies = [flood]
    with Host(max_body_bytes=2**20) as host:
        assert code_of(host) == "github_api_body_limit"


@pytest.mark.parametrize(
    "start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"], ids=["head", "body"]
)
def test_a_trickle_cannot_stretch_the_deadline(github, start):
    def trickle(stream):
        stream.write(start)
        for _ in range(500):
            stream.write(b"1")
            time.sleep(0.02)

    github.replies = [trickle]
    with Host(timeout=0.3) as host:
        assert code_of(host) == "github_api_timeout"


@pytest.mark.parametrize(
    "broken",
    [b"", reply(b"[1, 2]")[:-2], reply(gzip.compress(b"[]")[:-4], Content_Encoding="gzip")],
    ids=["silence", "cut body", "cut gzip"],
)
def test_a_broken_reply_fails_without_a_retry_and_the_host_lives_on(host, github, broken):
    github.replies = [lambda stream: stream.write(broken)]
    assert code_of(host, "create_issue") == "github_api_request_failed"
    assert len(github.seen) == 1
    assert host.call("get_repo", REPO) == {}


def test_no_log_holds_the_token(host, github, caplog):
    caplog.set_level(logging.DEBUG)
    github.replies = [reply(X_Echo=TOKEN), f"{TOKEN}\r\n\r\n".encode()]
    host.call("get_repo", REPO)
    assert code_of(host) == "github_api_request_failed"
    assert caplog.text.count("[REDACTED]") >= 2
    assert TOKEN not in caplog.text


def test_an_untrusted_certificate_gets_no_request(github, monkeypatch, tmp_path, caplog):
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "other.pem"))
    with Host() as host:
        assert code_of(host) == "github_api_request_failed"
    assert "CERTIFICATE_VERIFY_FAILED" in caplog.text
    assert github.seen == []


def test_no_proxy_is_honoured(github, monkeypatch):
    looked_up = []

    def refuse(name, *_arguments, **_options):
        looked_up.append(name)
        raise socket.gaierror("no names in tests")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setenv("no_proxy", ".github.com")
    with Host() as host:
        assert code_of(host) == "github_api_request_failed"
    assert (len(looked_up), github.tunnels) == (1, [])


@pytest.mark.parametrize(
    ("name", "value"), [("SSL_CERT_FILE", "missing.pem"), ("https_proxy", "ftp://me:hunter2@127.0.0.1")]
)
def test_a_bad_variable_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(SetupError, match=name.upper()) as caught:
        Host()
    assert "hunter2" not in str(caught.value)


def test_threads_can_share_a_host(host, github):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: host.call("get_issue", ISSUE | {"issue_number": number}), range(1, 13)))
    assert sorted(int(seen.target.rpartition("/")[2]) for seen in github.seen) == list(range(1, 13))
