"""Faults that need two things at once are found by the checks that cross them."""

import re

import pytest

from benchmarks.blind.faults import FAULTS
from conformance.core.cases import ExpectedSuccess
from tests.mutants.suite import checks, findings_of

STORIES = "memory/all-tools/story-.*"
FOUND_BY = [
    # The checks, the requirement and cause of their first finding, and the faults.
    ("replies/.*/crossed", "REP-01 wrong output",
     "HidesForkRunsOfBranch HidesSupersededRuns PrivateExcludesInternal SortsReleasesByVersion "
     "HidesMergeQueueBranches FillsOutdatedLine FoldsBotReleaseNotes"),
    ("webhooks/.*/crossed", "HOOK-02 wrong output", "EmitsRetargeted"),
    ("webhooks/.*/crossed", "HOOK-03 wrong output",
     "IgnoresReviewShell IgnoresEmptyCheckSuite FindsPullOfMergeGroup PushTimesMadeIso"),
    ("failures/.*/real-errors", "REP-08 succeeds where it must fail", "ForbiddenNodesTolerated"),
    ("failures/.*/real-errors", "REP-06 wrong kind", "ErrorBodyReadInPart"),
    ("failures/.*/real-values", "REQ-01 makes too many requests",
     "TriesVersionAsTag TriesShortYamlSuffix ReadsDefaultBranchInstead"),
    ("values/.*/message", "REQ-05 wrong body", "CommitMessageWrapped"),
    ("values/.*/one-in-another", "REQ-05 wrong body", "DropsRepeatedHeading DropsSubjectFromMessage"),
    ("values/.*/each-kind-of-file", "REQ-05 wrong body", "TrustsEncodedImage"),
    ("values/.*/crossed", "REQ-05 wrong body", "SuggestionsGoRight JoinsCommentsOnOneLine"),
    ("replies/.*/text", "REP-07 wrong output", "CutsCleanupOfFailedJob"),
    ("replies/.*/lists", "REP-01 wrong output", "FlagsCappedFolder"),
    (STORIES, "REQ-01 makes too many requests", "WaitsForFreshFork"),
    (STORIES, "REQ-03 wrong path", "RepliesToThreadRoot SpellsLabelAsSeen SendsOwnOrgToUser"),
    (STORIES, "REQ-04 wrong query", "ReadsItsOwnCommit"),
    (STORIES, "REQ-05 wrong body", "AvoidsSelfApproval KeepsLineEndsItRead MergesAsRepoAllows"),
    (STORIES, "VAL-02 rejects a valid input", "RefusesArchivedRepo SkipsLogOfSkippedJob"),
    (STORIES, "REP-01 wrong output", "HidesItsOwnComments"),
]  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "ids", "expected"),
    [pytest.param(name, ids, found, id=name) for ids, found, names in FOUND_BY for name in names.split()],
)
def test_a_fault_with_two_conditions_is_found(name, ids, expected):
    fault = FAULTS[name]()
    chosen = [
        check for check in checks() if check.tool in (*fault.tools, None) and re.fullmatch(ids, check.id)
    ]
    _, finding = next(findings_of(fault, chosen))
    assert " ".join(finding.group) == expected


@pytest.mark.parametrize("tool", FAULTS["ChunksDecodedApart"].tools)
def test_a_character_lies_across_the_end_of_a_buffer_for_each_tool(tool):
    chosen = [check for check in checks() if check.id == f"replies/{tool}/text"]
    assert next(findings_of(FAULTS["ChunksDecodedApart"](), chosen))[1].group == (
        "REP-07" if tool == "get_job_logs" else "REP-01",
        "wrong output",
    )


def test_no_crossed_reply_is_lost_to_a_failure():
    crossed = [case for check in checks() if "/crossed" in check.id for case in check.cases()]
    assert crossed
    assert {case.id for case in crossed if not isinstance(case.outcome, ExpectedSuccess)} == set()
