import pytest

from conformance.core.jsonvalue import parse
from conformance.core.messages import Reply
from conformance.suites.cases.large_listing import large_listing, listing_of_size
from tests.built_in import TOOLS, predict


@pytest.fixture(scope="module")
def listing():
    return large_listing()


def test_it_is_a_full_page_between_10_and_16_mib_and_always_the_same(listing):
    assert 10 * 2**20 < len(listing) < 16 * 2**20
    assert len({pull["number"] for pull in parse(listing)}) == 100
    assert large_listing() == listing


def test_each_body_is_within_githubs_cap_even_in_utf16_units(listing):
    assert max(len((pull["body"] or "").encode("utf-16-le")) // 2 for pull in parse(listing)) <= 65_536


def test_it_compacts_to_under_100_kib_and_every_kept_field_varies(listing):
    case = predict("large", "list_pull_requests", TOOLS["list_pull_requests"].smallest, [Reply(200, listing)])
    assert len(case.outcome.output.encode()) < 100 * 1024
    compact = parse(case.outcome.output)
    assert [key for key in compact[0] if all(pull[key] == compact[0][key] for pull in compact)] == []
    for key in ("user", "milestone", "merged_at", "labels", "requested_reviewers", "requested_teams"):
        assert {bool(pull[key]) for pull in compact} == {True, False}


def test_scale_multiplies_the_bytes_and_keeps_the_items(listing):
    larger = large_listing(10)
    assert len(larger) == pytest.approx(10 * len(listing), rel=0.01)
    assert larger.count(b'"author_association"') == 100


@pytest.mark.parametrize("size", [100_000, 1_000_000, 2_700_000, 5_000_000])
def test_a_listing_has_about_the_size_asked_for(size):
    listing = listing_of_size(size)
    assert len(listing) == pytest.approx(size, rel=0.02)
    assert 1 <= len(parse(listing)) <= 100
