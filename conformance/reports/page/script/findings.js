// Findings: their evidence, and the list of their groups.

const FIRST_FINDINGS = 25;
const WITH_EVIDENCE = 3;
const NAMED_TOOLS = 6;

function differenceTable(differences) {
  const headings = ["At", "Expected", "Actual"].map((name) => element("th", name));
  const rows = differences.map(([where, expected, actual]) =>
    element("tr", element("td", where), element("td.expected.passed", expected), element("td.actual.failed", actual)),
  );
  return element("table.differences", element("thead", element("tr", headings)), element("tbody", rows));
}

function evidence({ excuse, params, differences, detail, log }) {
  return [
    excuse && field("Known because", prose(excuse)),
    params !== null && field("Input", element("pre", params)),
    differences.length > 0 && field("Differences", differenceTable(differences)),
    detail && field("Detail", element("pre", detail)),
    log && field("End of the log", element("pre", log)),
  ];
}

function requirementWords(id) {
  const { level, text } = requirements.get(id) ?? {};
  return level && [element("span.level", level), " ", prose(text)];
}

function card(group, view, note, ...content) {
  return element(
    `article.card.${group.status}`,
    element("h3", badge(group.status), " ", link({ ...view, finding: group.title }, prose(group.title)), " ", note),
    element("p", requirementWords(group.requirement)),
    content,
  );
}

/** The report's own example where the view holds it, and else the smallest that it does hold. */
function exampleOf(group, affected) {
  const findingIn = (check) => check.findings.find((finding) => finding.group === group);
  const size = (check) => (findingIn(check).params ?? "").length;
  const check =
    affected.find(({ id }) => id === group.exampleId) ??
    affected.reduce((smallest, each) => (size(each) < size(smallest) ? each : smallest));
  return [check, findingIn(check)];
}

function toolLinks(group, affected, view) {
  const tools = [...new Set(affected.map((check) => check.tool))].sort();
  const links = tools.slice(0, NAMED_TOOLS).map((tool) => link({ ...view, finding: group.title, tool }, tool));
  return [joined(links, ", "), tools.length > NAMED_TOOLS && ` and ${figure(tools.length - NAMED_TOOLS)} more`];
}

function groupCard([group, affected], view, withEvidence) {
  const [check, finding] = exampleOf(group, affected);
  const elsewhere = affected.length < group.size ? ` here, ${figure(group.size)} in the whole run` : "";
  const fields = [
    field("Tools", toolLinks(group, affected, view)),
    field("Example", checkLink(check), !withEvidence && element("span.muted", " (open it for the evidence)")),
    withEvidence && [evidence(finding), field("Rerun", copyable(rerunCommand(check, finding)))],
  ];
  return card(group, view, element("span.muted", plural(affected.length, "check"), elsewhere), element("dl", fields));
}

function showFindings(affected, view, count = FIRST_FINDINGS) {
  const list = byId("finding-list");
  const draw = (each, index) => groupCard(each, view, index < WITH_EVIDENCE);
  showSome({ list, footer: byId("more-findings"), items: affected, draw, count, step: 100 });
  byId("finding-count").textContent = partOf(affected.length, groups.length);
  if (!affected.length) {
    fill(list, element("p.empty", groups.length ? "No finding matches this filter." : "This run has no findings."));
  }
}
