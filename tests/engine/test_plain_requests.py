"""A request that is spelled as the model spells it is not parsed. That shortcut must let no mistake pass."""

import pytest

from conformance.core.cases import ExpectedRequest
from conformance.core.messages import Request
from conformance.engine.compare_requests import TIMEOUT_MS, compare_request
from tests.built_in import CONTRACT

API = CONTRACT.api
HEADERS = API.headers | {"user-agent": "test", "content-type": "application/json"}
SEARCH = ExpectedRequest("GET", "/search", {"q": "a b", "page": "2"})


def causes(expected, target, method="GET", body=None, **headers):
    request = Request(method, API.root + target, HEADERS | headers, body, TIMEOUT_MS)
    return [finding.cause for finding in compare_request(API, expected, request, "request")]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("/search?q=a%20b&page=2", []),
        ("/search?page=2&q=a%20b", []),
        ("/search?page=2&q=a+b", []),
        ("/search?q=a%20b&page=2&page=2", ["wrong query"]),
        ("/search?q=a%20b&page=2&", ["wrong query"]),
        ("/search?q=a%20b", ["wrong query"]),
        ("/search", ["wrong query"]),
        ("/search?q=a b&page=2", ["leaves a character unencoded"]),
        ("/search/?q=a%20b&page=2", ["wrong path"]),
    ],
)
def test_a_query(target, expected):
    assert causes(SEARCH, target) == expected


def test_the_method_counts_although_the_url_is_right():
    assert causes(SEARCH, "/search?q=a%20b&page=2", "POST") == ["wrong method"]


@pytest.mark.parametrize(
    ("path", "cause"), [("/a@b", "leaves a character unencoded"), ("/%41", "encodes a plain character")]
)
def test_a_badly_encoded_path_is_wrong_even_if_a_case_file_expects_it(path, cause):
    assert causes(ExpectedRequest("GET", path), path) == [cause]


def test_the_same_headers_are_judged_again_for_another_body():
    def with_body(text):
        expected = ExpectedRequest("POST", "/a", body=text)
        return causes(expected, "/a", "POST", f'"{text}"', **{"content-length": "4"})

    assert (with_body("ab"), with_body("é"), with_body("aé")) == ([], [], ["wrong headers"])
