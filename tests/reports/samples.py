from collections import Counter

from msgspec.structs import replace

from conformance.contract.requirements import audit as aud
from conformance.core.errors import NotApplicable
from conformance.core.findings import Finding, Gap
from conformance.core.jsonvalue import Difference
from conformance.engine.results import CheckResult, EarlyEnd, KnownPattern, SuiteInfo, TargetInfo
from conformance.engine.verdict import conclude, result_of, with_gaps
from tests.engine.scripted import MUST, OTHER_MUST, SHOULD, Scripted, plan_of, report_of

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


LONE_DOT = Finding(
    aud.SAME_ENDPOINT,
    "a dot segment",
    params='{"v":"."}',
    root_cause="a value is not escaped",
    hardening=True,
)
TRAVERSAL = Finding(
    aud.SAME_ENDPOINT,
    "climbs out of its path",
    (
        Difference(
            "request", "DELETE https://api.test/files/f1/permissions/p1", "DELETE https://api.test/files/f1"
        ),
    ),
    params='{"file":"f1","permission":".."}',
    consequence="`remove_permission` with the permission `..` deletes the file.",
    root_cause="a value is not escaped",
    severity=5,
)
ADDED_PAIR = Finding(aud.QUERY, "adds a pair", params='{"v":"?a"}', root_cause="a value is not escaped")
ECHO = Finding(
    aud.TOKEN_NOT_IN_OUTPUT, "repeats an echo", consequence="An echo reaches the model.", hardening=True
)


def audit_report(names, found=None, *, keep=lambda check_id: True, known=(), server=True, **selection):
    """Gives each tool two checks. `found` maps the end of a check's id to its findings, gaps or result."""
    ids = [f"{tool}/{name}" for tool in names for name in ("valid-call", "param-v")]
    ids += ["-/start-and-exit"] * server
    counts = Counter(name.partition("/")[0] for name in ids if not name.startswith("-/"))
    run = replace(
        plan_of([], known=known, **selection).run,
        suite=SuiteInfo("1.0", "sha256:1", len(ids), len(names), dict(counts)),
        target=TargetInfo("server", "sha256:0", "audit", source_file="src/my server.js"),
        command=("ghconform", "audit", "--mcp" if server else "--package", "server"),
    )
    results = []
    for name in filter(keep, ids):
        check, seen = Scripted(f"audit/{name}"), (found or {}).get(name, [])
        check.tool, check.requirements = None if check.tool == "-" else check.tool, (aud.QUERY, aud.BODY)
        if isinstance(seen, dict):
            results.append(CheckResult(check.id, check.tool, check.requirements, "not-run", **seen))
        else:
            result = result_of(check, [each for each in seen if isinstance(each, Finding)], run)
            results.append(with_gaps(result, [each for each in seen if isinstance(each, Gap)], run))
    return conclude(run, results)


def flawed_audit(**selection):
    """Has a tool in each group of the decision, and one root cause with three symptoms."""
    found = {
        "remove_permission/param-v": [LONE_DOT, ADDED_PAIR, TRAVERSAL],
        "search/param-v": [ADDED_PAIR],
        "get_file/valid-call": [ECHO],
        "upload/param-v": [Gap("upload/v", "no call that has it was accepted")],
    }
    return audit_report(
        ["get_file", "list_files", "remove_permission", "search", "upload"], found, **selection
    )
