"""The HTML report as its reader meets it, in the Chromium on PATH."""

import shutil

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright

from conformance.contract.requirements import guest as req
from conformance.core.errors import NotApplicable
from conformance.core.findings import Finding
from conformance.core.jsonvalue import Difference
from conformance.engine.groups import rerun_command
from conformance.engine.results import CheckResult, ContractInfo, TargetInfo
from conformance.engine.verdict import conclude
from conformance.reports import extent, html, text
from tests.engine.scripted import MUST, OTHER_MUST, SHOULD, Scripted, report_of
from tests.reports.samples import HOSTILE, TRAVERSAL, audit_report, flawed_audit, hostile_report, mixed_report

pytestmark = pytest.mark.xdist_group("browser")

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
WRONG_PATH = f"{MUST.requirement}: wrong path"
PLUS = "calls/get_issue/sort/reactions-+1"


def wrong_path(params):
    return replace(MUST, params=params, differences=(Difference("path", "/right", f"/wrong/{params}"),))


def small_report():
    return report_of(
        Scripted("calls/get_repo/passes"),
        Scripted("calls/get_repo/fails", wrong_path("smallest")),
        Scripted("rules/get_repo/fails", OTHER_MUST),
        Scripted(PLUS, wrong_path("the second smallest")),
        Scripted("calls/get_issue/twice", wrong_path("the very largest of the inputs"), SHOULD),
        Scripted("rules/get_issue/passes"),
        Scripted("rules/get_issue_events/out-of-reach", raises=NotApplicable("it has no `context`")),
    )


def large_report(tools=40, each=20):
    """Every other check fails, and each tool has a cause of its own."""
    results = []
    for tool in range(tools):
        for number in range(each):
            check = f"area_{number % 13}/list_pull_request_review_threads_{tool}/{number}"
            found = (replace(wrong_path(check), cause=f"cause {tool}"),) if number % 2 else ()
            status = "failed" if found else "passed"
            results.append(CheckResult(check, check.split("/")[1], (MUST.requirement,), status, found))
    run = small_report()
    return conclude(replace(run, suite=replace(run.suite, checks=len(results))), results)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report. No page may log an error, which a breach of its policy does, or load anything."""
    complaints = []

    def show(report=None, address="", viewport=WIDE, **options):
        file = tmp_path / "report.html"
        file.write_text(html.render(report or small_report()), "utf-8")
        page = browser.new_page(viewport=viewport, **options)
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda sent: sent.url.startswith(file.as_uri()) or complaints.append(sent.url))
        page.goto(file.as_uri() + address)
        return page

    yield show
    for context in browser.contexts:
        context.close()
    assert complaints == []


def listed(page):
    return page.locator("#check-list a")


def titles(page):
    return page.locator("#finding-list h3 a")


def grid(page):
    rows = page.locator("#cells tr").all()
    return [[" ".join(cell.split()) for cell in row.locator("th, td").all_inner_texts()] for row in rows]


def address(page):
    return page.evaluate("location.hash")


def is_uncovered(locator):
    """In the window, with nothing drawn over its middle."""
    return locator.evaluate(
        """(it) => {
            const box = it.getBoundingClientRect();
            return it.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
        }"""
    )


def test_a_tool_has_its_own_counts_examples_and_grid(show):
    page = show()
    page.get_by_label("Tool", exact=True).select_option("get_issue")
    expect(page.locator("#statuses label")).to_have_text(
        ["2 failed", "1 warned, of which 1 also failed", "0 not run", "1 passed"]
    )
    card = page.locator("#finding-list .card", has_text=WRONG_PATH)
    expect(card).to_contain_text("2 checks here, 3 in the whole run")
    expect(card.locator("pre").first).to_have_text("the second smallest")
    expect(card.locator(".command pre")).to_contain_text(f"--only {PLUS}")
    assert "get_repo" not in page.locator("#finding-list").inner_text()
    assert grid(page) == [
        ["Tool", "Total", "calls", "rules"],
        ["get_issue 3 checks", "2 failed", "2 failed", "✓ 1"],
    ]


def test_a_requirement_is_not_blamed_for_the_breach_of_another(show):
    page = show()
    page.get_by_label("Requirement").select_option(SHOULD.requirement)
    expect(titles(page)).to_have_text([text.headline(SHOULD)])
    expect(page.locator("#scope")).to_contain_text("4 checks of 7: 1 warned, 1 not run, 2 passed.")
    expect(page.locator("#check-list li").first).to_contain_text("and 1 finding outside this filter")
    assert grid(page)[2] == ["get_issue 2 checks", "1 warned", "1 warned", "✓ 1"]


def test_a_failed_check_shows_its_own_input_and_command(show):
    page = show()
    listed(page).get_by_text("twice").click()
    shown = page.locator("#one-check")
    expect(shown.locator("h3 a")).to_have_text([WRONG_PATH, text.headline(SHOULD)])
    expect(shown.locator("pre")).to_have_text(
        ["ghconform certify --exec /dev/null --only calls/get_issue/twice", "the very largest of the inputs"]
    )
    expect(page.locator("#overview")).to_be_hidden()


def test_each_finding_has_the_command_that_shows_it(show):
    findings = MUST, replace(OTHER_MUST, case={}), replace(SHOULD, after=("calls/get_repo/it's first",))
    report = report_of(Scripted("calls/get_repo/it's", *findings))
    page = show(report, "#check=calls/get_repo/it's")
    commands = [rerun_command(report, "calls/get_repo/it's", finding) for finding in findings]
    assert page.locator("#one-check .command pre").all_text_contents() == commands


def test_a_check_without_findings_says_what_it_checks_and_why_it_did_not_run(show):
    shown = show(address="#check=rules/get_issue_events/out-of-reach").locator("#one-check")
    expect(shown).to_contain_text("it has no context")
    expect(shown.get_by_role("link", name=req.METHOD)).to_be_visible()


def test_a_finding_has_an_address_that_opens_just_it(show):
    page = show()
    titles(page).get_by_text(WRONG_PATH).click()
    opened = show(address=address(page))
    expect(titles(opened)).to_have_text([WRONG_PATH])
    expect(listed(opened)).to_have_text(["calls/get_repo/fails", PLUS, "calls/get_issue/twice"])
    page.go_back()
    expect(titles(page)).to_have_count(3)


def test_back_undoes_one_choice_at_a_time_and_forward_redoes_it(show):
    page = show()
    page.get_by_role("searchbox").press_sequentially("calls get_")
    page.get_by_label("Tool", exact=True).select_option("get_repo")
    page.get_by_role("checkbox", name="passed").uncheck()
    assert address(page) == "#words=calls%20get_&tool=get_repo&hide=passed"
    page.reload()
    expect(listed(page)).to_have_count(1)
    for count in (2, 4, 7):
        page.go_back()
        expect(listed(page)).to_have_count(count)
    expect(page.get_by_role("searchbox")).to_have_value("")
    page.go_forward()
    expect(page.get_by_role("searchbox")).to_have_value("calls get_")
    page.get_by_role("button", name="Clear the filter").click()
    expect(listed(page)).to_have_count(7)


def test_a_plus_in_an_id_stays_a_plus(show):
    page = show(address=f"#check={PLUS}")
    expect(page.locator("#one-check")).to_contain_text("the second smallest")
    page.evaluate("(id) => { location.hash = id }", PLUS)
    expect(listed(page)).to_have_text([PLUS])


@pytest.mark.parametrize(
    ("written", "found"),
    [
        (f"#{OTHER_MUST.requirement}%20area:rules%20tool:get_repo", ["rules/get_repo/fails"]),
        ("#tool:get_issue%20area:rules", ["rules/get_issue/passes"]),
    ],
)
def test_an_address_of_bare_words_is_a_search(show, written, found):
    expect(listed(show(address=written))).to_have_text(found)


def test_the_grid_has_a_key_totals_and_a_word_for_each_failure(show):
    page = show()
    assert grid(page) == [
        ["Tool", "Total", "calls", "rules"],
        ["Total 7 checks", "4 failed 1 not run", "3 failed", "1 failed 1 not run"],
        ["get_issue 3 checks", "2 failed", "2 failed", "✓ 1"],
        ["get_repo 3 checks", "2 failed", "1 failed", "1 failed"],
        ["get_issue_events 1 check", "1 not run", "", "1 not run"],
    ]
    expect(page.locator("#key .badge")).to_have_text(["n failed", "n warned", "n not run", "✓ n"])
    page.get_by_role("link", name="get_repo, calls: 1 failed, 1 passed").click()
    expect(listed(page)).to_have_text(["calls/get_repo/fails", "calls/get_repo/passes"])


def test_hiding_failures_does_not_turn_a_cell_green(show):
    page = show(address="#tool=get_repo&hide=failed")
    expect(listed(page)).to_have_text(["calls/get_repo/passes"])
    assert grid(page) == [["Tool", "Total", "calls"], ["get_repo 3 checks", "2 failed", "1 failed"]]


def test_names_and_headings_stay_in_view_in_a_narrow_window(show):
    page = show(large_report(), viewport=NARROW)
    last_row = page.locator("#cells tr").last
    last_row.locator("td").last.evaluate("(it) => it.scrollIntoView({ block: 'end', inline: 'end' })")
    assert is_uncovered(last_row.locator("td").last)
    assert is_uncovered(last_row.locator("th"))
    assert is_uncovered(page.locator("#cells thead th").last)
    assert page.evaluate("document.documentElement.scrollWidth") <= NARROW["width"]
    listed(page).first.click()
    assert page.evaluate("document.documentElement.scrollWidth") <= NARROW["width"]


def test_the_keyboard_copies_the_command(show):
    page = show(address=f"#check={PLUS}", permissions=["clipboard-read", "clipboard-write"])
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#one-check")).to_contain_text("Copied.")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == f"ghconform certify --exec /dev/null --only {PLUS}"


def test_without_a_clipboard_the_command_is_selected(show):
    page = show(address=f"#check={PLUS}")
    page.evaluate("delete Navigator.prototype.clipboard")
    page.get_by_role("button", name="Copy the rerun command").press("Enter")
    assert page.evaluate("String(getSelection())").strip().endswith(f"--only {PLUS}")


def test_the_grid_is_one_tab_stop_and_arrows_move_within_it(show):
    page = show()
    page.get_by_role("button", name="Grid").press("Enter")
    for key in ("Tab", "ArrowRight", "PageDown", "ArrowRight"):
        page.keyboard.press(key)
    past_a_blank = page.get_by_role("link", name="get_issue_events, rules")
    expect(past_a_blank).to_be_focused()
    page.keyboard.press("Tab")
    expect(listed(page).first).to_be_focused()
    page.keyboard.press("Shift+Tab")
    expect(past_a_blank).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#checks")).to_be_focused()


@pytest.mark.parametrize("viewport", [WIDE, NARROW])
def test_nothing_covers_the_cell_that_has_the_focus(show, viewport):
    page = show(large_report(), viewport=viewport)
    page.get_by_role("button", name="Checks").press("Enter")
    for key in (
        "Shift+Tab",
        "End",
        "PageDown",
        "PageDown",
        "PageDown",
        "PageUp",
        "PageUp",
        *["ArrowLeft"] * 4,
    ):
        page.keyboard.press(key)
        assert is_uncovered(page.locator("#cells :focus")), key


@pytest.mark.parametrize("by_link", [False, True])
def test_focus_follows_a_link_and_returns_to_it(show, by_link):
    page = show(large_report())
    page.locator("#more-checks button").press("Enter")
    expect(listed(page).nth(100)).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#check")).to_be_focused()
    assert is_uncovered(page.locator("#check"))
    if by_link:
        page.get_by_role("link", name="Back to the overview").press("Enter")
    else:
        page.locator("#one-check h3 a").press("Enter")
        expect(page.locator("#scope")).to_be_focused()
        assert is_uncovered(page.locator("#scope"))
        page.go_back()
        page.go_back()
    expect(listed(page).nth(100)).to_be_focused()
    assert is_uncovered(listed(page).nth(100))


def test_cut_lists_say_how_much_is_left(show):
    page = show(large_report(tools=50, each=300))
    expect(listed(page)).to_have_count(100)
    expect(page.locator("#more-checks")).to_contain_text("14,900 of 15,000 not shown")
    expect(page.locator("#more-findings")).to_contain_text("25 of 50 not shown")
    page.locator("#more-findings button").click()
    expect(titles(page)).to_have_count(50)
    expect(page.locator("#more-findings")).to_be_hidden()


@pytest.mark.parametrize(
    ("make", "written", "message"),
    [
        (small_report, "#nothing-like-it%", "No check matches this filter. Show everything"),
        (small_report, "#tool=gone", "No check matches this filter. Show everything"),
        (small_report, "#words=passes", "No finding matches this filter."),
        (small_report, "#check=gone", "This report has no check with that id."),
        (lambda: report_of(Scripted("calls/get_repo/passes")), "", "This run has no findings."),
        (lambda: conclude(small_report(), []), "", "This run has no checks."),
    ],
)
def test_an_empty_result_has_a_message(show, make, written, message):
    expect(show(make(), written).locator(".empty:visible")).to_have_text([message])


def test_backticks_are_set_as_code_and_evidence_is_left_as_it_is(show):
    detail = "  - name: `a`\n    params:\n      b: 1"
    report = report_of(
        Scripted("calls/get_repo/fails", Finding(req.KNOWN_FIELDS, "takes `x`", detail=detail))
    )
    page = show(replace(report, skipped_requirements={req.METHOD: "no `y`"}))
    assert {"action", "x", "y"} <= set(page.locator("code").all_inner_texts())
    assert page.locator("#finding-list pre").first.inner_text() == detail
    assert page.locator("body").inner_text().count("`") == detail.count("`")


def test_the_top_says_how_far_the_verdict_goes(show):
    missing = Finding(req.ACCEPTS, "does not implement the tool")
    report = report_of(Scripted("calls/get_repo/passes"), Scripted("calls/get_issue/fails", missing))
    report = replace(report, contract=ContractInfo("acme", "sha256:0123"))
    top = show(report, viewport=NARROW).locator("header").inner_text()
    for words in (
        "1 of 2 tools passes",
        "Finished: get_repo",
        "acme (sha256:0123)",
        *extent.not_covered(report, report.results),
    ):
        assert words in top


def test_a_known_failure_gives_its_reason(show):
    page = show(mixed_report(), "#check=rules/get_issue/known")
    expect(page.locator("#one-check")).to_contain_text("planned for the next release")


def test_without_scripts_the_verdict_and_findings_show(show):
    shown = show(java_script_enabled=False).locator("body").inner_text()
    for words in (
        "Not certified",
        "need JavaScript",
        WRONG_PATH,
        "/wrong/smallest",
        "--only calls/get_repo/fails",
    ):
        assert words in shown


def test_text_stays_text(show):
    page = show(hostile_report())
    titles(page).first.click()
    expect(listed(page)).to_have_count(2)
    listed(page).first.click()
    page.reload()
    expect(page.locator("#one-check .actual")).to_contain_text(HOSTILE[:60])
    assert (page.locator("script").count(), page.locator("img, a:not([href^='#'])").count()) == (2, 0)


@pytest.mark.parametrize(("findings", "verdict"), [((), "Audit passed"), ((MUST,), "Audit failed")])
def test_an_audit_takes_any_name_for_a_tool_and_certifies_nothing(show, findings, verdict):
    names = ["__proto__", "Get Repo", "get repo", "a/b&tool=c#d+%41", "<b>名前</b>"]
    status = "failed" if findings else "passed"
    results = [CheckResult(f"audit/{name}/dots", name, (), status, findings) for name in names]
    run = report_of(*(Scripted(result.id) for result in results))
    run = replace(run, target=TargetInfo("server", "sha256:0", "audit"), command=("ghconform", "audit"))
    report = conclude(run, results)
    assert "certified" not in html.render(report).lower()
    page = show(report)
    expect(page.locator("h1")).to_have_text(verdict)
    for name in names:
        page.locator("#cells").get_by_role("link", name=name, exact=True).click()
        expect(listed(page)).to_have_text([f"audit/{name}/dots"])
        page.go_back()


def test_enter_in_the_search_leads_to_what_it_found(show):
    page = show()
    page.get_by_role("searchbox").fill("wrong method")
    page.keyboard.press("Enter")
    expect(page.locator("#scope")).to_be_focused()
    expect(titles(page)).to_have_text([text.headline(OTHER_MUST)])


@pytest.mark.parametrize("viewport", [WIDE, NARROW])
def test_an_audit_leads_from_its_decision_to_the_worst_example(show, viewport):
    page = show(flawed_audit(), viewport=viewport)
    assert is_uncovered(page.get_by_text("2 of 5 tools are safe to enable."))
    expect(page.locator("#decision h3")).to_have_text(
        ["Switch off 2 tools", "Not examined 1 tool", "Safe to enable 2 tools"]
    )
    page.locator("#run summary").focus()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    assert address(page) == "#tool=remove_permission"
    card = page.locator("#finding-list .card")
    expect(card.locator("p").first).to_have_text("remove_permission with the permission .. deletes the file.")
    expect(card.locator("pre").first).to_have_text(TRAVERSAL.params)
    expect(card.locator("dd div", has_text="AUD-")).to_have_count(3)
    assert is_uncovered(card.locator("h3"))
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]


def test_a_warning_says_that_it_is_about_hardening(show):
    card = show(flawed_audit()).locator("#finding-list .card.warned")
    expect(card).to_contain_text("warning about hardening")
    expect(card).to_contain_text("--strict makes it fail")


def test_a_long_list_of_tools_opens(show):
    page = show(audit_report("abcdefgh", {f"{tool}/param-v": [TRAVERSAL] for tool in "abcdefgh"}))
    page.get_by_role("button", name="Show all 8 tools").press("Enter")
    tools = page.locator("#finding-list dd").first.get_by_role("link")
    expect(tools).to_have_text(list("abcdefgh"))
    expect(tools.nth(6)).to_be_focused()


def test_the_part_that_differs_is_marked(show):
    page = show(flawed_audit())
    expect(page.locator("#finding-list mark")).to_have_text(["/permissions/p1", ""])
    expect(page.locator("#finding-list .expected")).to_have_text(TRAVERSAL.differences[0].expected)


def test_a_filtered_run_has_its_extent_in_the_verdict(show):
    page = show(audit_report("abc", keep=lambda name: name[0] == "a", tools=("a",)), "#check=audit/b/param-v")
    expect(page.locator("h1")).to_have_text("Incomplete examined 1 of 3 tools")
    expect(page.locator("#one-check")).to_contain_text("The run itself left out 5 checks.")


@pytest.mark.parametrize(
    ("requirement", "standing"),
    [
        ("AUD-07", "Broken in 2 checks."),
        (
            "aud-11",
            "Held in 7 checks that passed and 1 with other warnings. 1 other check of it did not run.",
        ),
        ("AUD-03", "Skipped: no token was in play."),
        ("VAL-04", "Not examined: it is not among the checks of this kind of run."),
    ],
)
def test_any_requirement_can_be_looked_up(show, requirement, standing):
    page = show(replace(flawed_audit(), skipped_requirements={"AUD-03": "no token was in play"}))
    page.get_by_role("searchbox").fill(requirement)
    expect(page.locator("#scope .card")).to_contain_text(standing)


def test_a_check_gives_its_gaps(show):
    shown = show(flawed_audit(), "#check=audit/upload/param-v").locator("#one-check")
    expect(shown).to_contain_text("upload/v: no call that has it was accepted")
