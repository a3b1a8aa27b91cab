// The grid of tools by area. It is one tab stop, and the arrow keys move within it.

const KEY = {
  failed: ["failed", "broke a requirement"],
  "known-failure": ["known", "failed as the known failures expect"],
  warned: ["warned", "has only warnings"],
  "not-run": ["not run", "gave no result"],
  passed: ["", "all passed"],
};
const PAGE_ROWS = 10;

/** Each figure carries its word, so that no count of failures can be read as a score. */
const cellWords = (status, count) => (status === "passed" ? `✓ ${count}` : `${count} ${KEY[status][0]}`);

function gridLink(view, ...children) {
  return Object.assign(link(view, children), { tabIndex: -1 });
}

function cell(matches, view, place) {
  if (!matches?.some((match) => isShown(match, view))) return element("td");
  const counts = tally(matches);
  const shown = counts.filter(([status]) => status !== "passed" || counts.length === 1);
  const made = gridLink(view, shown.map(([status, count]) => element(`div.${status}`, cellWords(status, figure(count)))));
  made.title = made.ariaLabel = `${place}: ${tallyWords(counts)}`;
  made.className = counts[0][0];
  made.dataset.focus = "checks";
  return element("td", made);
}

function gridRow(name, matches, view, columns) {
  const byArea = grouped(matches, ({ check }) => check.area);
  const heading = element("th", gridLink(view, breakable(name)), element("div.muted", plural(matches.length, "check")));
  return element(
    "tr",
    Object.assign(heading, { scope: "row" }),
    cell(matches, view, name),
    columns.map((area) => cell(byArea.get(area), { ...view, area }, `${name}, ${area}`)),
  );
}

/** The matches by tool or by area: those with the worst status first, so that it shows without scrolling. */
function worstFirst(matches, view, key) {
  return [...grouped(matches, ({ check }) => check[key])]
    .filter(([, own]) => own.some((match) => isShown(match, view)))
    .map(([name, own]) => {
      const [[status, count]] = tally(own);
      return { name, own, rank: severity(status), troubles: status === "passed" ? 0 : count };
    })
    .sort((a, b) => a.rank - b.rank || b.troubles - a.troubles || a.name.localeCompare(b.name, "en"));
}

/** Hiding a status drops the cells that hold nothing else. The rest keep their counts, so no ✓ hides a failure. */
function showGrid(matches, view) {
  const columns = areas.length > 1 ? worstFirst(matches, view, "area").map(({ name }) => name) : [];
  const tools = worstFirst(matches, view, "tool");
  const headings = ["Tool", "Total", ...columns].map((name) => Object.assign(element("th", name), { scope: "col" }));
  const rows = tools.map(({ name, own }) => gridRow(name, own, { ...view, tool: name }, columns));
  const sums = tools.length > 1 && gridRow("Total", matches, view, columns);
  if (sums) sums.className = "sums";
  fill(byId("cells"), element("thead", element("tr", headings)), element("tbody", sums, rows));
  byId("cells").querySelector("a")?.setAttribute("tabindex", "0");
}

/** The link that a key leads to, past any blank cells. */
function neighbour(from, key) {
  const linksIn = (cells) => [...cells].map((each) => each.querySelector("a")).filter(Boolean);
  const across = linksIn(from.closest("tr").cells);
  const down = linksIn([...from.closest("tbody").rows].map((row) => row.cells[from.parentNode.cellIndex]));
  const step = (line, by) => line[Math.max(0, Math.min(line.length - 1, line.indexOf(from) + by))];
  return {
    ArrowLeft: step(across, -1),
    ArrowRight: step(across, 1),
    Home: across[0],
    End: across.at(-1),
    ArrowUp: step(down, -1),
    ArrowDown: step(down, 1),
    PageUp: step(down, -PAGE_ROWS),
    PageDown: step(down, PAGE_ROWS),
  }[key];
}

fill(
  byId("key"),
  statuses.map((status) => element("span", element(`span.badge.${status}`, cellWords(status, "n")), ` ${KEY[status][1]}`)),
);

byId("cells").addEventListener("keydown", (event) => {
  const next = !event.altKey && !event.metaKey && neighbour(event.target, event.key);
  if (!next) return;
  event.preventDefault();
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest", inline: "nearest" });
  byId("cells").parentNode.scrollIntoView({ block: "nearest" });
});

byId("cells").addEventListener("focusin", ({ target }) => {
  byId("cells").querySelector("[tabindex='0']").tabIndex = -1;
  target.tabIndex = 0;
});
