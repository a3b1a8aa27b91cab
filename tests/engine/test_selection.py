import pytest

from conformance.core.errors import CannotRun
from conformance.engine.selection import select
from tests.engine.scripted import Scripted

IDS = ["calls/get_repo/a", "calls/get_repo/ab", "calls/get_repo_x/a", "rules/get_issue/labels[0]/dot"]
SUITE = [Scripted(id) for id in IDS]
SUITE[3].requirements = ("VAL-04",)


@pytest.mark.parametrize(
    ("only", "tools", "chosen"),
    [
        (["calls/get_repo/a"], [], [0]),
        (["val-04"], [], [3]),
        (["github.get_repo"], [], [0, 1]),
        (["*/a"], [], [0, 2]),
        (["*/labels[0]/*"], [], [3]),
        (["dot", "/ab"], [], [1, 3]),
        (["*/a"], ["get_repo", "get_issue"], [0]),
    ],
)
def test_patterns_and_tools_choose_checks(only, tools, chosen):
    assert select(SUITE, only, tools) == [SUITE[index] for index in chosen]


@pytest.mark.parametrize(
    ("only", "tools", "message"),
    [
        (["calls/*", "get_isue"], [], "Did you mean get_issue"),
        ([], ["get_rep"], "Did you mean get_repo"),
        (["rules/*"], ["get_repo"], "both --only and --tools"),
    ],
)
def test_a_filter_that_matches_nothing_is_an_error(only, tools, message):
    with pytest.raises(CannotRun, match=message):
        select(SUITE, only, tools)
