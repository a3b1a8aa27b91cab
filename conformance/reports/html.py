"""Writes the report as one page that works offline.

The verdict, and an audit's advice on which tools to allow, are plain HTML. A script draws the rest.
"""

import base64
import hashlib
import re
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from conformance.core.escape import visible
from conformance.engine.results import Report, Status, Verdict
from conformance.reports import coverage, extent, text
from conformance.reports.decision import decide, groups_of
from conformance.reports.page.data import page_data

_PAGE = Path(__file__).with_name("page")
# They are joined into one script, so each may use the names of those before it.
_SCRIPTS = (
    "elements",
    "data",
    "address",
    "filter",
    "findings",
    "checks",
    "requirements",
    "grid",
    "form",
    "main",
)
_STATUS_OF_VERDICT: dict[Verdict, Status] = {
    "certified": "passed",
    "audit-passed": "passed",
    "not-certified": "failed",
    "audit-failed": "failed",
    "incomplete": "warned",
}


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
    pages.filters["prose"] = _prose
    pages.filters["tool_address"] = lambda tool: f"#tool={quote(visible(tool), safe='')}"
    style = (_PAGE / "report.css").read_text("utf-8")
    script = "\n".join((_PAGE / "script" / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    return pages.get_template("report.html").render(
        report=report,
        text=text,
        colour=_STATUS_OF_VERDICT[report.verdict],
        extent=extent,
        not_reached=coverage.not_reached(report.coverage),
        decision=decide(report),
        groups_of=groups_of,
        stale=[text.staleness(known) for known in report.stale],
        data=page_data(report),
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}",
    )


def _shown(value: object) -> object:
    return visible(value, keep="\n\t") if type(value) is str else value


def _prose(sentence: str) -> Markup:
    """Wraps each text between backticks in `<code>` tags."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(visible(sentence)))))


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
