"""One offline page. The checks travel as compact data, which the page's script filters and lists."""

import base64
import hashlib
from collections import Counter, defaultdict
from collections.abc import Hashable
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from conformance.core.escape import visible
from conformance.core.jsonvalue import Json
from conformance.engine.groups import occurrences
from conformance.engine.results import STATUSES, Report, Status
from conformance.reports import text

_PAGE = Path(__file__).with_name("page")
_WORST_FIRST: tuple[Status, ...] = ("failed", "known-failure", "warned", "not-run", "passed")
NO_TOOL = "(no tool)"


def render(report: Report) -> str:
    pages = Environment(
        loader=FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_shown,
    )
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    style, script = ((_PAGE / name).read_text("utf-8") for name in ("report.css", "report.js"))
    return pages.get_template("report.html").render(
        report=report,
        text=text,
        areas=list(text.counts_by_area(report.results)),
        matrix=_matrix(report),
        worst_first=_WORST_FIRST,
        data=_data(report),
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}",
    )


def _shown(value: object) -> object:
    return visible(value, keep="\n\t") if type(value) is str else value


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _matrix(report: Report) -> dict[str, dict[str, Counter[Status]]]:
    rows: defaultdict[str, dict[str, Counter[Status]]] = defaultdict(lambda: defaultdict(Counter))
    for result in report.results:
        rows[result.tool or NO_TOOL][result.area][result.status] += 1
    return dict(sorted(rows.items()))


def _data(report: Report) -> Json:
    """Rows of [name, status, requirements, reason, causes…] under [folder, tool]; most cells are indexes."""
    causes = {
        (each.status, each.requirement, each.cause): index for index, each in enumerate(report.findings)
    }
    requirements: dict[Hashable, int] = {}
    reasons: dict[Hashable, int] = {}
    groups: defaultdict[tuple[str, str], list[Json]] = defaultdict(list)
    for result in report.results:
        folder, slash, name = visible(result.id).rpartition("/")
        seen = list(occurrences(result, report.selection.strict))
        groups[folder + slash, visible(result.tool or NO_TOOL)].append(
            [
                name,
                STATUSES.index(result.status),
                requirements.setdefault(" ".join(result.requirements), len(requirements)),
                reasons.setdefault(visible(result.reason), len(reasons)),
                *(causes[each.status, each.finding.requirement, each.finding.cause] for each in seen),
            ]
        )
    return {
        "statuses": STATUSES,
        "requirements": list(requirements),
        "reasons": list(reasons),
        "groups": [[*key, rows] for key, rows in groups.items()],
    }
