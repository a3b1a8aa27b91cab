"""Writes JUnit XML, in which each area is a suite and each check is a test."""

from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from conformance.core.escape import visible
from conformance.engine.results import CheckResult, Report, Run
from conformance.engine.verdict import left_unchecked
from conformance.reports import extent, text


def render(report: Report) -> str:
    suites: defaultdict[str, list[Element]] = defaultdict(list)
    for result in report.results:
        suites[result.area].append(_check(result, report))
    for case in _problems_of_the_run(report):
        suites["run"].append(case)
    not_covered = "; ".join(extent.not_covered(report, report.results))
    summary = {"Progress": extent.progress(report), "Not covered": not_covered}
    about = {"Verdict": report.verdict, **{k: v for k, v in summary.items() if v}, **text.facts(report)}
    root = Element("testsuites", name="ghconform", time=str(report.seconds))
    for area, cases in suites.items():
        suite = SubElement(root, "testsuite", name=visible(area))
        properties = SubElement(suite, "properties")
        for name, value in about.items():
            SubElement(properties, "property", name=name.lower(), value=visible(value))
        suite.extend(cases)
        _count(suite)
    _count(root)
    del root.attrib["skipped"]  # The common schemas allow it on a suite alone.
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _count(element: Element) -> None:
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for attribute, tag in tags.items():
        element.set(attribute, str(len(list(element.iter(tag)))))


def _case(area: str, name: str, tag: str = "", message: str = "", body: str = "") -> Element:
    case = Element("testcase", classname=visible(f"ghconform.{area}"), name=visible(name))
    if tag:
        child = SubElement(case, tag, {"message": visible(message)} if message else {})
        child.text = visible(body, keep="\n\t") or None
    return case


def _check(result: CheckResult, run: Run) -> Element:
    match result.status:
        case "failed":
            message = "; ".join(map(text.headline, result.findings))
            return _case(result.area, result.id, "failure", message, text.account(result, run))
        case "warned":
            return _case(result.area, result.id, "system-out", body=text.account(result, run))
        case "known-failure":
            return _case(result.area, result.id, "skipped", f"known failure: {result.known[0].reason}")
        case "not-run":
            return _case(result.area, result.id, "skipped", f"not run: {result.reason}")
        case "passed":
            return _case(result.area, result.id)


def _problems_of_the_run(report: Report) -> Iterator[Element]:
    """Gives what fails a run without failing a check, so that the CI server's page is red too."""
    for known in report.stale:
        yield _case("run", f"known failure {known.pattern}", "failure", text.staleness(known))
    for stop in report.stops:
        if stop.kind != "fail-fast":
            yield _case("run", stop.kind, "error", stop.reason, stop.detail)
    if not report.stops and (reasons := left_unchecked(report)):
        yield _case("run", "not-run", "error", "checks were not run", "\n".join(reasons))
