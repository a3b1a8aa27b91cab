// Draws the filter's controls, and the line that says what they chose.

const CHOICES = {
  tool: [...new Set(checks.map((check) => check.tool))].sort(),
  area: areas,
  requirement: [...requirements.keys()].filter((id) => requirements.get(id).isInRun),
};

const statusBoxes = statuses.map((value) => Object.assign(element("input"), { type: "checkbox", value }));

for (const [key, names] of Object.entries(CHOICES)) for (const name of names) byId(key).add(new Option(name, name));
byId("area").hidden = areas.length < 2;
fill(byId("statuses"), statusBoxes.map((box) => element(`label.badge.${box.value}`, box, element("span"))));

/** Gives the part of the view that a control sets. */
function choiceOf(control) {
  if (control.type !== "checkbox") return { [control.id]: control.value };
  return { hide: statusBoxes.flatMap((box) => (box.checked ? [] : box.value)).join(",") };
}

function showForm(view, withHidden) {
  const counts = new Map(tally(withHidden));
  for (const key of Object.keys(CHOICES)) byId(key).value = view[key];
  for (const box of statusBoxes) {
    box.checked = isShown({ status: box.value }, view);
    const worse = outranked(withHidden, box.value);
    const words = tallyWords([[box.value, (counts.get(box.value) ?? 0) + worse]]);
    box.nextSibling.textContent = worse ? `${words}, of which ${figure(worse)} also failed` : words;
  }
}

function showScope(view, { matches, affected }) {
  const chosen = Object.keys(view).filter((key) => view[key]);
  const removers = chosen.map((key) => {
    const remover = link({ ...view, [key]: "" }, `${key}: `, prose(view[key]), " ✕");
    return Object.assign(remover, { className: "chosen", title: "Remove this from the filter" });
  });
  const nothing = checks.length ? "No check matches this filter." : "This run has no checks.";
  fill(
    byId("scope"),
    chosen.length > 0 && element("p.row", removers),
    requirementsAskedFor(view).map(requirementAccount),
    chosen.length > 0 && matches.length > 0 &&
      element("p.found", `${plural(matches.length, "check")} of ${figure(checks.length)}: ${tallyWords(tally(matches))}.`),
    !matches.length && element("p.empty", nothing, view.words && filteredOutWords, chosen.length > 0 && [" ", link(EVERYTHING, "Show everything")]),
  );
  byId("findings").parentNode.hidden = !matches.length && !affected.length;
  for (const id of ["grid", "checks"]) byId(id).parentNode.hidden = !matches.length;
}
