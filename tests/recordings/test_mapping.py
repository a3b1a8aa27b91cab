"""The readers and the mapping, on small archives in each project's format."""

import base64
import gzip
import json
from urllib.parse import urlsplit

import pytest

from conformance.core.jsonvalue import dump, parse
from conformance.suites.recordings.calls import Omission, calls_for
from conformance.suites.recordings.formats import READERS, Recording
from conformance.suites.recordings.replay import exchange_cases
from tests.built_in import CONTRACT
from tests.recordings.registry import archive, pin_for

REPO = "/repos/lantern-works/tidepool"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setenv("GHCONFORM_CACHE", str(tmp_path))

    def read(source, name, text):
        content = archive({f"package/{name}": text, "package/README": "not a recording"})
        (tmp_path / "tapes.tgz").write_bytes(content)
        return list(READERS[source](source, pin_for(content)))

    return read


def recording(path, reply=(), *, method="GET", sent=None, status=200, headers=(), file="Tape"):
    url = urlsplit(f"https://api.github.com{path}")
    content = headers, dump(reply).encode()
    return Recording("pygithub", file, path, method, url, "{}", dump(sent), status, lambda: content)


def replayed(*recordings):
    return list(exchange_cases(CONTRACT, recordings))


def provenances(case):
    return [exchange.answer.provenance for exchange in case.exchanges]


def test_a_pygithub_body_may_span_lines_or_be_missing(read):
    head = "https\nGET\napi.github.com\nNone\n/user?a=b\n{}\nNone\n"
    text = f"{head}200\n[('Content-Length', '9'), ('ETag', 'x')]\n{{\nhttps\n}}\n\n{head}304\n\n\n"
    first, second = read("pygithub", "tests/ReplayData/User.test.txt", text)
    assert (first.name, first.query) == ("pygithub.User.test.0", {"a": "b"})
    assert (first.reply().body, first.reply().headers) == (b"{\nhttps\n}", {"etag": "x"})
    assert (second.reply().status, second.reply().body) == (304, b"")


def test_a_cassette_has_two_spellings_of_status_headers_and_body(read):
    request = {"method": "GET", "uri": "https://api.github.com/user", "headers": {}, "body": ""}
    zipped = {"string": "", "base64_string": base64.b64encode(gzip.compress("é".encode())).decode()}
    responses = [
        {
            "status": {"code": 200},
            "headers": {"Vary": ["a", "b"], "Content-Encoding": ["gzip"]},
            "body": zipped,
        },
        {"status_code": 200, "headers": {"Vary": "a, b"}, "body": {"string": "é"}},
    ]
    cassette = {"http_interactions": [{"request": request, "response": each} for each in responses]}
    replies = [each.reply() for each in read("github3", "tests/cassettes/User.json", json.dumps(cassette))]
    assert [(r.status, r.headers, r.body) for r in replies] == 2 * [(200, {"vary": "a, b"}, "é".encode())]


def test_a_nock_record_holds_parsed_bodies(read):
    record = {
        "scope": "https://api.github.com:443",
        "method": "post",
        "path": "/user/repos",
        "reqheaders": {},
        "body": {"name": "x"},
        "status": 201,
        "rawHeaders": ["ETag", "x"],
        "response": {"id": 1},
    }
    [found] = read("octokit-fixtures", "scenarios/api.github.com/new/raw-fixture.json", json.dumps([record]))
    assert (found.method, found.request_body, found.reply().body) == ("POST", '{"name":"x"}', b'{"id":1}')


@pytest.mark.parametrize(
    ("left_out", "why"),
    [
        (recording(f"{REPO}/issues/comments"), Omission.OTHER_ENDPOINT),
        (recording(f"{REPO}/zipball", status=302), Omission.OTHER_ENDPOINT),
        (recording(REPO, file="Retry.testOnce"), Omission.EDITED),
        (recording("/gists", status=502, file="Retry.testOnce"), Omission.EDITED),
        (recording("/repositories/7/issues"), Omission.UNKNOWN_REPOSITORY),
        (recording(f"{REPO}/contents/"), Omission.INEXPRESSIBLE),
        (recording(f"{REPO}/git/refs", method="POST", sent={"ref": "refs/tags/v1"}), Omission.INEXPRESSIBLE),
    ],
)
def test_what_is_left_out_has_a_reason(left_out, why):
    assert list(calls_for(CONTRACT, [left_out])) == [why]


@pytest.mark.parametrize(
    ("method", "status", "tool"), [("GET", 403, "get_repo"), ("PATCH", 307, "create_issue")]
)
def test_an_error_from_another_endpoint_answers_a_read_or_a_write(method, status, tool):
    [case] = replayed(recording("/gists/1", {"message": "No"}, method=method, status=status))
    assert (case.tool, provenances(case)) == (tool, ["recorded"])
    assert case.outcome.errors[0].code == f"github_api_error_status_{status}"


def test_a_later_page_of_issues_is_reached_through_the_recorded_ones():
    first = recording(f"{REPO}/issues", [{"n": 1}, {"n": 2}], headers=[("Link", '<…>; rel="next"')])
    _, case = replayed(first, recording(f"{REPO}/issues?page=2", [{"n": 3}]))
    assert parse(case.params) == {"owner": "lantern-works", "repo": "tidepool", "limit": 2, "page": 2}
    assert (provenances(case), case.outcome.output) == (["recorded", "recorded"], '[{"n":3}]')


def test_a_page_without_its_forerunners_comes_first_and_an_added_page_is_authored():
    of_another_listing = recording(f"{REPO}/issues?per_page=2&state=closed", [{"n": 9}, {"n": 8}])
    page = recording(f"{REPO}/issues?per_page=2&page=2", [{"n": 3}, {"pull_request": {}}])
    case, _ = replayed(page, of_another_listing)
    assert [exchange.request.query["page"] for exchange in case.exchanges] == ["1", "2"]
    assert (provenances(case), case.outcome.output) == (["recorded", "authored"], '[{"n":3}]')


@pytest.mark.parametrize(("found", "other_half"), [("abc", "recorded"), ("def", "authored")])
def test_a_look_up_is_paired_only_with_a_creation_at_its_commit(found, other_half):
    look_up = recording(f"{REPO}/git/ref/tags/v1", {"object": {"sha": found}})
    sent = {"ref": "refs/heads/new", "sha": "abc"}
    of_look_up, of_creation = replayed(look_up, recording(f"{REPO}/git/refs", method="POST", sent=sent))
    assert provenances(of_look_up) == ["recorded", other_half]
    assert provenances(of_creation) == [other_half, "recorded"]
    assert of_creation.exchanges[1].request.body == sent
