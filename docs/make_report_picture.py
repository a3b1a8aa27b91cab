"""Makes the README's picture, report.png, from a real audit of the tutorial's server.

Run `python docs/make_report_picture.py` with the `test` extra installed, and bubblewrap and Chromium on PATH.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

DOCS = Path(__file__).resolve().parent
SERVER = DOCS.parent / "examples/tutorials/server.py"
WIDTH = 940


def audit(folder: Path) -> Path:
    """Runs in a folder of its own, so that the report shows no path of this machine."""
    shutil.copy(SERVER, folder / "server.py")
    flags = ["--no-config", "--mcp", "python server.py", "--html", "report.html"]
    code = subprocess.run([sys.executable, "-m", "conformance", "audit", *flags], cwd=folder).returncode
    if code != 1:
        sys.exit(f"The audit was to fail on the flaw, but its exit code is {code}.")
    return folder / "report.html"


def photograph(report: Path, picture: Path) -> None:
    """Takes the page from its top to the end of the decision."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 800}, color_scheme="light", offline=True)
        page.goto(report.as_uri())
        bottom = page.locator("#decision").evaluate("it => it.getBoundingClientRect().bottom")
        page.screenshot(
            path=picture, full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom + 8}
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        photograph(audit(Path(scratch)), DOCS / "report.png")
