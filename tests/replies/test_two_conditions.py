"""Faults that need two things at once are found by the checks that cross them."""

import re

import pytest

from benchmarks.blind.faults import FAULTS
from conformance.core.cases import ExpectedSuccess
from tests.mutants.suite import checks, findings_of

FOUND_BY = {
    "replies/.*/crossed": "HidesForkRunsOfBranch HidesSupersededRuns PrivateExcludesInternal "
    "SortsReleasesByVersion HidesMergeQueueBranches FillsOutdatedLine FoldsBotReleaseNotes",
    "webhooks/.*/crossed": "IgnoresReviewShell EmitsRetargeted IgnoresEmptyCheckSuite FindsPullOfMergeGroup "
    "PushTimesMadeIso",
    "failures/.*/real-errors": "ForbiddenNodesTolerated ErrorBodyReadInPart",
    "values/.*/message": "CommitMessageWrapped",
    "failures/.*/real-values": "TriesVersionAsTag TriesShortYamlSuffix ReadsDefaultBranchInstead",
    "values/.*/one-in-another": "DropsRepeatedHeading DropsSubjectFromMessage",
    "values/.*/each-kind-of-file": "TrustsEncodedImage",
    "values/.*/crossed": "SuggestionsGoRight JoinsCommentsOnOneLine",
    "replies/.*/(text|lists)": "CutsCleanupOfFailedJob FlagsCappedFolder ChunksDecodedApart",
    "memory/all-tools/story-.*": "AvoidsSelfApproval RepliesToThreadRoot KeepsLineEndsItRead "
    "ReadsItsOwnCommit RefusesArchivedRepo WaitsForFreshFork SpellsLabelAsSeen SkipsLogOfSkippedJob "
    "MergesAsRepoAllows HidesItsOwnComments SendsOwnOrgToUser",
}


@pytest.mark.slow
@pytest.mark.parametrize(("ids", "name"), [(ids, name) for ids in FOUND_BY for name in FOUND_BY[ids].split()])
def test_a_fault_with_two_conditions_is_found(ids, name):
    fault = FAULTS[name]()
    chosen = [
        check for check in checks() if check.tool in (*fault.tools, None) and re.fullmatch(ids, check.id)
    ]
    assert next(findings_of(fault, chosen))[1].requirement != "RUN-01"


@pytest.mark.parametrize("tool", FAULTS["ChunksDecodedApart"].tools)
def test_a_character_lies_across_the_end_of_a_buffer_for_each_tool(tool):
    chosen = [check for check in checks() if check.id == f"replies/{tool}/text"]
    assert next(findings_of(FAULTS["ChunksDecodedApart"](), chosen))[1].requirement.startswith("REP-")


def test_no_crossed_reply_is_lost_to_a_failure():
    crossed = [case for check in checks() if "/crossed" in check.id for case in check.cases()]
    assert crossed
    assert {case.id for case in crossed if not isinstance(case.outcome, ExpectedSuccess)} == set()
