"""Says what of a Python guest a run has reached, in words and in the formats that CI reads."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from conformance.core.errors import CannotRun
from conformance.engine.coverage import FileCoverage
from conformance.engine.results import Report

_SHOWN_FILES = 6
_SHOWN_RANGES = 12


def facts(files: Sequence[FileCoverage]) -> dict[str, str]:
    """The lines for the foot of a report. The page and the JSON report have every place."""
    if not files:
        return {}
    (lines, all_lines), (branches, all_branches) = _lines(files), _branches(files)
    share = f" ({branches * 100 // all_branches}%)" if all_branches else ""
    gaps = [f"{path} {_cut(places, _SHOWN_RANGES, ', ')}" for path, places in not_reached(files).items()]
    return {
        "Coverage": f"{branches:,} of {all_branches:,} branches{share}, and {lines:,} of {all_lines:,} lines",
        "Not reached": _cut(gaps, _SHOWN_FILES, "; "),
    }


def not_reached(files: Sequence[FileCoverage]) -> dict[str, list[str]]:
    return {file.path: places for file in files if (places := list(_places_missed_in(file)))}


def _places_missed_in(file: FileCoverage) -> Iterator[str]:
    """Ranges of lines that never ran, and lines that ran but never took one of their branches."""
    missed, partly = set(file.missed_lines), {line for line, _ in file.missed_branches}
    lines = sorted({*file.reached_lines, *missed, *partly})
    start = None
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        if line in missed:
            start = start or line
            if following not in missed:
                yield f"{start}-{line}" if start < line else str(line)
                start = None
        elif line in partly and following not in missed:
            yield f"{line} (a branch)"


def _cut(items: Sequence[str], most: int, separator: str) -> str:
    return separator.join([*items[:most], *[f"and {len(items) - most:,} more"] * (len(items) > most)])


def _lines(files: Sequence[FileCoverage]) -> tuple[int, int]:
    reached = sum(len(file.reached_lines) for file in files)
    return reached, reached + sum(len(file.missed_lines) for file in files)


def _branches(files: Sequence[FileCoverage]) -> tuple[int, int]:
    reached = sum(len(file.reached_branches) for file in files)
    return reached, reached + sum(len(file.missed_branches) for file in files)


def render(report: Report, suffix: str) -> str:
    """Writes Cobertura for a file that ends in `.xml`, and LCOV for any other."""
    if not report.coverage:
        raise CannotRun(
            "--coverage: this run measured no Python guest. docs/coverage.md says when that is so."
        )
    return _cobertura(report) if suffix.lower() == ".xml" else "".join(map(_lcov, report.coverage))


def _lcov(file: FileCoverage) -> str:
    (lines, all_lines), (branches, all_branches) = _lines([file]), _branches([file])
    records = [f"SF:{file.path}"]
    records += [f"DA:{line},{hits}" for line, hits in _hits(file)]
    records += [f"BRDA:{line},0,{arm},{hits}" for line, arm, hits in _branch_hits(file)]
    records += [f"LF:{all_lines}", f"LH:{lines}", f"BRF:{all_branches}", f"BRH:{branches}", "end_of_record\n"]
    return "\n".join(records)


def _cobertura(report: Report) -> str:
    files = report.coverage
    (lines, all_lines), (branches, all_branches) = _lines(files), _branches(files)
    counts = {"lines-covered": lines, "lines-valid": all_lines}
    counts |= {"branches-covered": branches, "branches-valid": all_branches, "timestamp": 0}
    root = ElementTree.Element("coverage", _rates(files), version=report.suite.version)
    root.attrib |= {name: str(count) for name, count in counts.items()}
    ElementTree.SubElement(ElementTree.SubElement(root, "sources"), "source").text = "."
    package = ElementTree.SubElement(
        ElementTree.SubElement(root, "packages"), "package", _rates(files), name="."
    )
    classes = ElementTree.SubElement(package, "classes")
    for file in files:
        element = ElementTree.SubElement(classes, "class", _rates([file]), name=file.path, filename=file.path)
        ElementTree.SubElement(element, "methods")
        listed, arms = ElementTree.SubElement(element, "lines"), defaultdict(list)
        for line, _, hits in _branch_hits(file):
            arms[line].append(hits)
        for line, hits in _hits(file):
            entry = ElementTree.SubElement(listed, "line", number=str(line), hits=str(hits))
            if taken := arms[line]:
                share = f"{sum(taken) * 100 // len(taken)}% ({sum(taken)}/{len(taken)})"
                entry.attrib |= {"branch": "true", "condition-coverage": share}
    ElementTree.indent(root)
    return ElementTree.tostring(root, "unicode", xml_declaration=True) + "\n"


def _rates(files: Sequence[FileCoverage]) -> dict[str, str]:
    counts = {"line-rate": _lines(files), "branch-rate": _branches(files)}
    return {name: f"{some / whole if whole else 1:.4f}" for name, (some, whole) in counts.items()} | {
        "complexity": "0"
    }


def _hits(file: FileCoverage) -> list[tuple[int, int]]:
    """A decision inside a long statement has a line of its own, so that its branches can be listed."""
    hits = {line: 0 for line, _ in file.missed_branches} | {line: 1 for line, _ in file.reached_branches}
    return sorted((hits | dict.fromkeys(file.missed_lines, 0) | dict.fromkeys(file.reached_lines, 1)).items())


def _branch_hits(file: FileCoverage) -> list[tuple[int, int, int]]:
    return sorted(
        [*((*each, 1) for each in file.reached_branches), *((*each, 0) for each in file.missed_branches)]
    )
