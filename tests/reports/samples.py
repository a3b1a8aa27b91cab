from msgspec.structs import replace

from conformance.core.errors import NotApplicable
from conformance.core.findings import Finding
from conformance.core.jsonvalue import Difference
from conformance.engine.results import EarlyEnd, KnownPattern, TargetInfo
from conformance.engine.verdict import conclude
from tests.engine.scripted import MUST, OTHER_MUST, SHOULD, Scripted, report_of

HOSTILE = (
    "</script><script>alert(1)</script>\"'><img src=x onerror=alert(1)> ]]> <!-- [/bold] :smile: | "
    "\x1b[2J\x00\r\u202e\ud800\uffff `\n```\n# title\n::error::x\n[link](https://example.com) {{ 7 * 7 }}"
)
KNOWN = (KnownPattern("rules/get_issue/*", None, None, "planned for the next release", 1),)


def mixed_report(known=KNOWN):
    """Every status."""
    shown = replace(
        MUST, params='{"repo":"a/b"}', differences=(Difference("path", "/repos/a%2Fb", "/repos/a/b"),)
    )
    report = report_of(
        Scripted("calls/get_repo/passes"),
        Scripted("calls/get_repo/fails", shown),
        Scripted("calls/get_issue/fails", shown),
        Scripted("calls/get_issue/warns", SHOULD),
        Scripted("rules/get_issue/known", OTHER_MUST),
        Scripted("rules/get_repo/out-of-reach", raises=NotApplicable("it has no context")),
        known=known,
    )
    return replace(report, seconds=1.0, suite=replace(report.suite, version="1.0"))


def hostile_report():
    """HOSTILE wherever a user or an implementation has a say."""
    differences = (Difference(HOSTILE, HOSTILE, HOSTILE),)
    finding = Finding(MUST.requirement, HOSTILE, differences, HOSTILE, HOSTILE, HOSTILE)
    report = report_of(
        Scripted(f"custom/a/{HOSTILE}", finding),
        Scripted("custom/b/known", finding),
        Scripted("custom/c/out-of-reach", raises=NotApplicable(HOSTILE)),
        known=(KnownPattern("*/known", None, None, HOSTILE, 1), KnownPattern(HOSTILE, None, None, HOSTILE)),
        only=(HOSTILE,),
        cases=(HOSTILE,),
    )
    run = replace(
        report,
        target=TargetInfo(HOSTILE, HOSTILE, "guest"),
        command=("ghconform", "certify", "--exec", HOSTILE),
        stops=(EarlyEnd("harness-error", HOSTILE, HOSTILE),),
    )
    return conclude(run, report.results)
