// Draws the list of checks, and the view of one.

const FIRST_CHECKS = 100;
const filteredOutWords = packed.filteredOut > 0 && ` The run itself left out ${plural(packed.filteredOut, "check")}.`;

function checkRow({ check, findings, status }) {
  const causes = [...groupsOf(findings)].map((group) => element("div", prose(group.title)));
  const unasked = check.findings.length - findings.length;
  return element(
    "li",
    badge(status),
    checkLink(check),
    element(
      "div.muted",
      causes.length ? causes : prose(check.reason),
      unasked > 0 && `and ${plural(unasked, "finding")} outside this filter`,
    ),
  );
}

function showChecks(matches, count = FIRST_CHECKS) {
  const items = matches.toSorted((a, b) => severity(a.status) - severity(b.status));
  showSome({ list: byId("check-list"), footer: byId("more-checks"), items, draw: checkRow, count, step: 500 });
  byId("check-count").textContent = partOf(matches.length, checks.length);
}

function checkAccount(check) {
  const held = check.requirementIds.map((id) => field(link({ requirement: id }, id), requirementWords(id)));
  const rerun = rerunCommand(check, check.findings[0]);
  return [
    element(
      "dl",
      field("Tool", link({ tool: check.tool }, check.tool)),
      check.reason && !check.gaps.length && field("Not run because", prose(check.reason)),
      check.gaps.map(([name, reason, isAccepted]) =>
        field("Not examined", element("code", name), ": ", prose(reason), isAccepted && " (accepted with --accept-gap)"),
      ),
      field("Rerun", copyable(rerun)),
    ),
    check.findings.map((finding) => {
      const others = finding.group.size - 1;
      const note = others > 0 && element("span.muted", `also in ${plural(others, "other check")}`);
      const ownRerun = rerunCommand(check, finding);
      const symptom = finding.symptom !== finding.group.title && field("Symptom", prose(finding.symptom));
      const fields = [symptom, evidence(finding), ownRerun !== rerun && field("Rerun", copyable(ownRerun))];
      return card(finding, EVERYTHING, note, element("dl", fields));
    }),
    held.length > 0 &&
      Object.assign(element("details", element("summary", "Requirements that it checks"), element("dl", held)), {
        open: !check.findings.length,
      }),
  ];
}

function showCheck(id, overview) {
  const check = checks.find((each) => each.id === id);
  const heading = element("h2", check && [badge(check.status), " "], element("code", breakable(id)));
  fill(
    byId("one-check"),
    element("p", Object.assign(link(overview, "← Back to the overview"), { id: "back" })),
    Object.assign(heading, { id: "check", tabIndex: -1 }),
    check ? checkAccount(check) : element("p.empty", "This report has no check with that id.", filteredOutWords),
  );
}
