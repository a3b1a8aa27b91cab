// Builds elements. Strings only ever become text nodes, so others' text stays text.

const byId = (id) => document.getElementById(id);
const figure = new Intl.NumberFormat("en").format;
const plural = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const partOf = (part, whole) => (part === whole ? figure(whole) : `${figure(part)} of ${figure(whole)}`);
const statusWords = (status) => status.replace("-", " ");

/** `element("p.muted", …)`. Children may be lists, and empty ones are left out. */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  return fill(made, ...children);
}

function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) parent.append(child);
  return parent;
}

const button = (label, onclick) => Object.assign(element("button", label), { type: "button", onclick });
const badge = (status) => element(`span.badge.${status}`, statusWords(status));
const joined = (items, between) => items.map((item, index) => [index > 0 && between, item]);
const field = (name, ...content) => [element("dt", name), element("dd", content)];

/** Sets what stands between backticks as code. */
function prose(sentence) {
  return sentence.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", part) : part));
}

/** Lets a long name wrap between its words. */
function breakable(name) {
  return name.split(/(?<=[_/])/).map((part, index) => [index > 0 && element("wbr"), part]);
}

function copyable(command) {
  const shown = element("pre", command);
  const outcome = Object.assign(element("span.muted"), { role: "status" });
  const copy = button("Copy", async () => {
    try {
      await navigator.clipboard.writeText(command);
      outcome.textContent = "Copied.";
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      getSelection().selectAllChildren(shown);
      outcome.textContent = "Selected: press Ctrl+C or ⌘C.";
    }
  });
  copy.ariaLabel = "Copy the rerun command";
  return element("div.command", shown, copy, outcome);
}

/** Lists the first `count` items, says how many are left, and adds `step` more on request. */
function showSome({ list, footer, items, draw, count, step }) {
  const drawUpTo = (end) => {
    for (let index = list.children.length; index < Math.min(end, items.length); index++) {
      list.append(draw(items[index], index));
    }
    const shown = list.children.length;
    const left = items.length - shown;
    const more = button(`Show ${figure(Math.min(step, left))} more`, () => {
      drawUpTo(shown + step);
      list.children[shown].querySelector("a").focus();
    });
    fill(footer, left > 0 && [`${figure(left)} of ${figure(items.length)} not shown. `, more]);
  };
  list.replaceChildren();
  drawUpTo(count);
}
