// Lets the reader look up any requirement, and see what the run found out about it.

const FIRST_REQUIREMENTS = 20;

/** Gives the requirements that a view names, in the list of choices or in the search. */
function requirementsAskedFor({ requirement, words }) {
  const named = new Set([requirement, ...words.toUpperCase().split(/\s+/)]);
  return [...named].map((id) => requirements.get(id)).filter(Boolean);
}

function requirementAccount({ id, status, account }) {
  return element(
    `article.card.${status}`,
    element("h3", badge(status), " ", id),
    element("p", requirementWords(id)),
    element("p", "In the whole run: ", prose(account)),
  );
}

function requirementRow({ id, status, account }) {
  const words = element("div", link({ requirement: id }, id), " ", requirementWords(id));
  return element("li", badge(status), words, element("div.muted", prose(account)));
}

showSome({
  list: byId("requirement-list"),
  footer: byId("more-requirements"),
  items: [...requirements.values()].filter(({ isInRun }) => isInRun).sort((a, b) => severity(a.status) - severity(b.status)),
  draw: requirementRow,
  count: FIRST_REQUIREMENTS,
  step: requirements.size,
});
