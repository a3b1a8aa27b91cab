// Draws the list of findings, and the evidence of each.

const FIRST_FINDINGS = 25;
const WITH_EVIDENCE = 3;
const NAMED_TOOLS = 6;

function differenceTable(differences) {
  const headings = ["At", "Expected", "Actual"].map((name) => element("th", name));
  const rows = differences.map(([where, expected, actual, before, after, remark]) => {
    const side = (own) => (before === undefined ? own : [before, element("mark", own), after]);
    const cells = [element("td.expected.passed", side(expected)), element("td.actual.failed", side(actual), remark)];
    return element("tr", element("td", where), cells);
  });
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

function card({ group, requirement, consequence, hardening }, view, note, ...content) {
  return element(
    `article.card.${group.status}`,
    element("h3", badge(group.status), " ", link({ ...view, finding: group.title }, prose(group.title)), " ", note),
    consequence && element("p.found", prose(consequence)),
    hardening && element("p", hardening),
    element("p", requirement !== group.requirement && `${requirement} `, requirementWords(requirement)),
    content,
  );
}

/** Picks the report's own example where the view holds it, and else the gravest and smallest that it does hold. */
function exampleOf(group, affected) {
  const size = (finding) => (finding.params ?? "").length;
  const isBetter = ([, one], [, other]) => (one.gravity - other.gravity || size(other) - size(one)) > 0;
  const examples = affected.map(({ check, findings }) => [check, findings.find((finding) => finding.group === group)]);
  return examples.find(([{ id }]) => id === group.exampleId) ?? examples.reduce((best, each) => (isBetter(each, best) ? each : best));
}

function toolLinks(group, affected, view) {
  const tools = [...new Set(affected.map(({ check }) => check.tool))].sort();
  const links = tools.map((tool) => link({ ...view, finding: group.title, tool }, tool));
  const list = element("span");
  const more = button(`Show all ${figure(tools.length)} tools`, () => {
    fill(list, joined(links, ", "));
    links[NAMED_TOOLS].focus();
  });
  return fill(list, joined(links.slice(0, NAMED_TOOLS), ", "), tools.length > NAMED_TOOLS && [" ", more]);
}

function groupCard([group, affected], view, withEvidence) {
  const [check, finding] = exampleOf(group, affected);
  const elsewhere = affected.length < group.size ? ` here, ${figure(group.size)} in the whole run` : "";
  const own = affected.flatMap(({ findings }) => findings.filter((each) => each.group === group));
  const symptoms = [...new Set(own.map(({ symptom }) => symptom))].sort();
  const fields = [
    field("Tools", toolLinks(group, affected, view)),
    symptoms.length > 1 && field("Symptoms", symptoms.map((symptom) => element("div", prose(symptom)))),
    field("Example", checkLink(check), !withEvidence && element("span.muted", " (open it for the evidence)")),
    withEvidence && [evidence(finding), field("Rerun", copyable(rerunCommand(check, finding)))],
  ];
  return card(finding, view, element("span.muted", plural(affected.length, "check"), elsewhere), element("dl", fields));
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
