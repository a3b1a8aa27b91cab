import re

import pytest

from tests.manual.transcripts import PAGES, ROOT, abridged, is_same, replay, rewritten


@pytest.mark.parametrize(
    "page",
    [pytest.param(page, id=page.stem, marks=[pytest.mark.slow] * (page.parent != ROOT)) for page in PAGES],
)
def test_the_commands_print_what_the_page_shows(page, tmp_path):
    steps = replay(page.read_text("utf-8"), tmp_path)
    assert steps
    advice = f"If that is right, run `python -m tests.manual.transcripts {page.relative_to(ROOT)}`."
    for step, real in steps:
        assert is_same(step.shown, real), "\n".join([f"$ {step.command}", *real, advice])


def test_links_lead_to_files_and_headings():
    for page in [*PAGES, *(ROOT / "docs/reference").glob("*.md")]:
        for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            linked = page.parent / name if name else page
            assert linked.exists(), f"{page.name} links to {name}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8").lower())
                anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page.name} links to {name}#{anchor}"


@pytest.mark.parametrize(
    ("shown", "agrees"),
    [
        (["start", "FAILED 2 of 3 tools", "9 checks (0.1 s)"], True),
        (["…", "FAILED …", "…"], True),
        (["start", "…", "1,200 checks (8.0 s)"], True),
        (["…", "PASSED 2 of 3 tools", "…"], False),
        (["…", "FAILED 3 of 3 tools", "…"], False),
        (["…", "FAILED 2 of 3 tools", "…", "start", "…"], False),
        (["start", "9 checks (0.1 s)"], False),
        (["…", "FAILED 2 of 3 tools"], False),
        (["FAILED 2 of 3 tools", "…"], False),
        ([], False),
    ],
)
def test_only_what_varies_or_is_left_out_may_differ(shown, agrees):
    real = ["start", "FAILED 2 of 3 tools", "25 checks (3.2 s)"]
    assert is_same(shown, abridged(real, shown)) == agrees


def test_rewriting_keeps_the_prose_and_what_is_left_out(tmp_path):
    page = 'Save this:\n```text title="a"\none\nthe new line\nthree\n```\n'
    page += "```console\n$ cat a; false\n…\n{}\n…\n$ echo $?\n{}\n```\n"
    assert rewritten(page.format("the old line", 0), tmp_path) == page.format("the new line", 1)
