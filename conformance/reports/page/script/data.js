// Unpacks what data.py packed.

const WORST_FIRST = ["failed", "known-failure", "warned", "not-run", "passed"];
const packed = JSON.parse(byId("data").textContent);

const requirements = new Map(
  packed.requirements.map(([id, level, text, status, account, isInRun]) => [id, { id, level, text, status, account, isInRun }]),
);

const groups = packed.groups.map(([status, requirement, cause, exampleId]) => {
  const title = `${requirement}: ${cause}`;
  return { status, requirement, title, exampleId, words: title.toLowerCase(), size: 0 };
});

function unpackFinding([group, ...indexes]) {
  const [about, differences, params, aroundId, detail, log, excuse] = indexes.map((index) => packed.shared[index]);
  const [requirement, cause, consequence, hardening, gravity] = about;
  const symptom = `${requirement}: ${cause}`;
  const shown = { consequence, hardening, differences, params, detail, log, excuse };
  return { group: groups[group], requirement, symptom, gravity, aroundId, ...shown };
}

const checks = packed.folders.flatMap(([folder, tool, rows]) =>
  rows.map(([name, outcome, ...findings]) => {
    const [status, requirementIds, reason, aroundId, gaps] = packed.shared[outcome];
    const id = folder + name;
    const area = id.split("/")[0];
    return { id, tool, area, status, requirementIds, reason, aroundId, gaps, findings: findings.map(unpackFinding) };
  }),
);

const groupsOf = (findings) => new Set(findings.map((finding) => finding.group));
const rerunCommand = (check, finding) => (finding ?? check).aroundId.join(check.id);
const statuses = WORST_FIRST.filter((status) => [...groups, ...checks].some((each) => each.status === status));
const areas = [...new Set(checks.map((check) => check.area))];

for (const check of checks) for (const group of groupsOf(check.findings)) group.size++;
