from conformance.core.parsed_request import ParsedRequest


def parsed(url, headers=(), body=""):
    return ParsedRequest("POST", url, headers, body)


def test_a_url_is_split_and_nothing_in_it_is_repaired():
    request = parsed("https://api.example.com:8443/a%2Fb/../c#d?q=x+y%26z&q=2&flag")
    assert (request.origin, request.path) == ("https://api.example.com:8443", "/a%2Fb/../c#d")
    assert request.segments == ["a%2Fb", "..", "c#d"]
    assert request.decoded_address[3:] == ["a/b", "..", "c#d"]
    assert request.raw_pairs == [("q", "x+y%26z"), ("q", "2"), ("flag", "")]
    assert request.query == {"q": ["x y&z", "2"], "flag": [""]}


def test_dot_segments_are_collapsed_only_on_request():
    assert parsed("https://example.com/a/b/%2e%2E/./c/..").collapsed_segments == ["a", ""]


def test_repeated_headers_are_joined_under_one_lower_case_name():
    assert parsed("/", [("Accept", " a\t"), ("ACCEPT", "b")]).headers == {"accept": "a, b"}


def test_a_body_is_read_as_json_as_a_form_or_as_graphql():
    form = [("Content-Type", "application/x-www-form-urlencoded")]
    assert parsed("/", form, b"a=1+2").form == [("a", "1 2")]
    assert (parsed("/", form, '{"a":1}').form, parsed("/", form, '{"a":1}').json) == ([], {"a": 1})
    assert parsed("https://example.com/graphql", body='{"query":"{ a }"}').graphql == "{ a }"
    assert parsed("https://example.com/search", body='{"query":"{ a }"}').graphql is None
