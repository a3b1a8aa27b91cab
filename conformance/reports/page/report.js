"use strict";
const PAGE = 100;
const WORST_FIRST = ["failed", "known-failure", "warned", "not-run", "passed"];
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const cards = [...document.querySelectorAll(".cause")];
const titles = cards.map((card) => card.querySelector("strong").textContent);

const checks = data.groups.flatMap(([folder, tool, rows]) =>
  rows.map(([name, status, requirements, reason, ...causes]) => {
    const id = folder + name;
    const check = { id, tool, causes, status: data.statuses[status], reason: data.reasons[reason] };
    check.requirements = data.requirements[requirements];
    // The space after each part lets a `tool:` or `area:` word match a whole name.
    const parts = [`tool:${slug(tool)}`, `area:${slug(id.split("/")[0])}`, id, check.reason, ""];
    check.words = parts.join(" ").toLowerCase();
    return check;
  }),
);
checks.sort((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));
let limit = PAGE;

function slug(name) {
  return name.replace(/\s/g, "_");
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function causeLink(index) {
  const link = element("a", "", titles[index]);
  link.href = "#";
  link.onclick = (event) => {
    event.preventDefault();
    Object.assign(cards[index], { open: true, hidden: false }).scrollIntoView();
  };
  return link;
}

function row(check) {
  const note = check.reason || check.requirements.split(" ")[0];
  return element(
    "tr",
    check.status,
    element("td", "", element("span", "badge", check.status.replace("-", " "))),
    element("td", "", element("code", "", check.id)),
    element("td", "muted", ...(check.causes.length ? check.causes.map(causeLink) : [note])),
  );
}

function update() {
  const typed = byId("words").value.toLowerCase().split(/\s+/).filter(Boolean);
  const words = typed.map((word) => (/^(tool|area):./.test(word) ? `${word} ` : word));
  const statuses = [...document.querySelectorAll("#filter :checked")].map((box) => box.value);
  const fits = (check, more) => words.every((word) => check.words.includes(word) || more.toLowerCase().includes(word));
  const shown = [];
  const causes = new Set();
  for (const check of checks.filter((each) => statuses.includes(each.status))) {
    const fitting = check.causes.filter((index) => fits(check, titles[index]));
    fitting.forEach((index) => causes.add(index));
    if (check.causes.length ? fitting.length : fits(check, check.requirements)) shown.push(check);
  }
  const tools = new Set(shown.map((check) => check.tool));
  cards.forEach((card, index) => (card.hidden = !causes.has(index)));
  for (const line of byId("matrix").tBodies[0].rows) line.hidden = !tools.has(line.cells[0].textContent);
  byId("checks").tBodies[0].replaceChildren(...shown.slice(0, limit).map(row));
  byId("more").hidden = shown.length <= limit;
  byId("check-count").textContent = `${shown.length.toLocaleString("en")} of ${checks.length.toLocaleString("en")}`;
  if (cards.length) byId("cause-count").textContent = `${causes.size} of ${cards.length}`;
}

function restart() {
  limit = PAGE;
  update();
}

byId("filter").oninput = restart;
byId("filter").onreset = () => setTimeout(restart);
byId("filter").onsubmit = (event) => event.preventDefault();
byId("more").onclick = () => {
  limit += 10 * PAGE;
  update();
};
byId("matrix").onclick = ({ target }) => {
  if (target.tagName !== "BUTTON") return;
  const tool = target.closest("tr").cells[0].textContent;
  const area = byId("matrix").tHead.rows[0].cells[target.parentNode.cellIndex].textContent;
  byId("words").value = `tool:${slug(tool)} area:${slug(area)}`;
  restart();
  byId("list").scrollIntoView();
};
byId("words").value = new URLSearchParams(`words=${location.hash.slice(1)}`).get("words");
update();
