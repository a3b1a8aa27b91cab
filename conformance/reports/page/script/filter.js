// Finds what a view holds. Every count on the page comes from here.

const isShown = ({ status }, view) => !view.hide.split(",").includes(status);
const worstOf = (some) => WORST_FIRST.find((status) => some.includes(status));
const severity = (status) => WORST_FIRST.indexOf(status);

function grouped(items, keyOf) {
  const found = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!found.has(key)) found.set(key, []);
    found.get(key).push(item);
  }
  return found;
}

/** Gives [status, count] for each status among the matches, the worst first. */
function tally(matches) {
  const found = grouped(matches, (match) => match.status);
  return WORST_FIRST.filter((status) => found.has(status)).map((status) => [status, found.get(status).length]);
}

const tallyWords = (counts) => counts.map(([status, count]) => `${figure(count)} ${statusWords(status)}`).join(", ");

/** Counts the checks that have a finding of this status, and are counted under a worse one. */
function outranked(matches, status) {
  return matches.filter((match) => match.status !== status && match.findings.some(({ group }) => group.status === status)).length;
}

/** `tool:NAME` and `area:NAME` match a whole name, and any other word a part of one. */
function hasWord(check, word) {
  const [, key, name] = /^(tool|area):(.+)/.exec(word) ?? [];
  if (key) return check[key].toLowerCase().replace(/\s/g, "_") === name;
  check.words ??= `${check.id} ${check.tool} ${check.reason}`.toLowerCase();
  return check.words.includes(word);
}

/** Gives the check with only those findings that the view asks about, and the status that they give it. */
function matchOf(check, view, words) {
  if ((view.tool && check.tool !== view.tool) || (view.area && check.area !== view.area)) return null;
  const missing = words.filter((word) => !hasWord(check, word));
  if (!check.findings.length) {
    const fits =
      !view.finding &&
      (!view.requirement || check.requirementIds.includes(view.requirement)) &&
      missing.every((word) => check.requirementIds.join(" ").toLowerCase().includes(word));
    return fits ? { check, findings: [], status: check.status } : null;
  }
  const findings = check.findings.filter(
    ({ group, requirement, symptom }) =>
      (!view.finding || group.title === view.finding) &&
      (!view.requirement || requirement === view.requirement) &&
      missing.every((word) => group.words.includes(word) || symptom.toLowerCase().includes(word)),
  );
  return findings.length ? { check, findings, status: worstOf(findings.map(({ group }) => group.status)) } : null;
}

function select(view) {
  const words = view.words.toLowerCase().split(/\s+/).filter(Boolean);
  const all = checks.map((check) => matchOf(check, view, words)).filter(Boolean);
  const affected = new Map(groups.filter((group) => isShown(group, view)).map((group) => [group, []]));
  for (const match of all) for (const group of groupsOf(match.findings)) affected.get(group)?.push(match);
  return {
    withHidden: all,
    matches: all.filter((match) => isShown(match, view)),
    affected: [...affected].filter(([, itsChecks]) => itsChecks.length),
  };
}
