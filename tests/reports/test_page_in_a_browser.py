import os
import re
import shutil
import subprocess

import pytest

from conformance.reports import html
from tests.reports.samples import mixed_report

CHROMIUM = shutil.which("chromium")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]


@pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on PATH")
def test_the_filter_narrows_findings_tools_and_checks(tmp_path):
    page = tmp_path / "report.html"
    page.write_text(html.render(mixed_report()), "utf-8")
    address = f"{page.as_uri()}#tool:get_repo%20wrong"
    argv = [CHROMIUM, *FLAGS, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", address]
    shown = subprocess.run(argv, capture_output=True, text=True, timeout=240, check=True).stdout
    listed = shown.partition('<table id="checks">')[2].partition("</table>")[0]
    assert re.findall("<code[^>]*>(.*?)</code>", listed) == ["calls/get_repo/fails"]
    assert re.findall(r'<details class="cause ([a-z-]+)"(?![^>]*hidden)', shown) == ["failed"]
    assert re.findall(r"<tr><th>(get_\w+)", shown) == ["get_repo"]
