// Draws the view that the address names, and keeps history and focus in step with it.

const TYPING_PAUSE_MS = 120;
const reportTitle = document.title;
let overview = null; // the last view that was not one check
let overviewPlace = null; // where the reader left it
let isTyping = false;
let pendingDraw;

function draw(place) {
  clearTimeout(pendingDraw);
  const view = currentView();
  byId("overview").hidden = Boolean(view.check);
  byId("one-check").hidden = !view.check;
  if (byId("decision")) byId("decision").hidden = Boolean(view.check);
  const subject = view.check || Object.values(view).filter(Boolean).join(", ");
  document.title = subject ? `${subject} · ${reportTitle}` : reportTitle;
  if (view.check) return showCheck(view.check, overview ?? EVERYTHING);
  if (byId("words").value !== view.words) byId("words").value = view.words;
  if (overview && addressOf(overview) === addressOf(view)) return;
  overview = view;
  overviewPlace = null;
  const found = select(view);
  showForm(view, found.withHidden);
  showScope(view, found);
  showFindings(found.affected, view, place?.findings);
  showGrid(found.withHidden, view);
  showChecks(found.matches, place?.checks);
}

function moveTo(id) {
  byId(id).focus({ preventScroll: true });
  byId(id === "check" ? "one-check" : id).scrollIntoView();
}

function moveToView() {
  if (currentView().check) moveTo("check");
  else moveTo(byId("scope").hasChildNodes() ? "scope" : "findings");
}

const controls = () => [...document.querySelectorAll(":is(header, main > :not([hidden])) :is(a, button, input, select)")];

/** Notes where the reader is, for Back to return to. */
function rememberPlace(control) {
  const place = {
    scroll: scrollY,
    control: controls().indexOf(control),
    findings: Math.max(FIRST_FINDINGS, byId("finding-list").children.length),
    checks: Math.max(FIRST_CHECKS, byId("check-list").children.length),
  };
  history.replaceState(place, "");
  if (!currentView().check) overviewPlace = place;
}

function returnTo(place) {
  controls()[place.control]?.focus({ preventScroll: true });
  scrollTo(0, place.scroll);
}

function go(address, control) {
  if (address === addressOf(currentView())) return;
  rememberPlace(control);
  history.pushState(null, "", address);
}

function drawFiltered() {
  draw();
  if (byId("scope").getBoundingClientRect().top < 0) byId("scope").scrollIntoView();
}

document.addEventListener("click", (event) => {
  const followed = event.target.closest("a");
  if (!followed || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(followed.getAttribute("href"), followed);
  draw();
  if (followed.id === "back" && overviewPlace) returnTo(overviewPlace);
  else if (followed.dataset.focus) moveTo(followed.dataset.focus);
  else moveToView();
});

byId("filter").addEventListener("input", ({ target }) => {
  const address = addressOf({ ...currentView(), ...choiceOf(target) });
  // What is typed in one go is one step for Back.
  if (isTyping && target.id === "words") history.replaceState(null, "", address);
  isTyping = target.id === "words";
  go(address, target);
  clearTimeout(pendingDraw);
  if (isTyping) pendingDraw = setTimeout(drawFiltered, TYPING_PAUSE_MS);
  else drawFiltered();
});
byId("words").addEventListener("blur", () => (isTyping = false));
byId("filter").addEventListener("submit", (event) => {
  event.preventDefault();
  draw();
  moveToView();
});
byId("clear").addEventListener("click", ({ target }) => {
  go(addressOf(EVERYTHING), target);
  drawFiltered();
});
for (const skip of document.querySelectorAll("nav button")) skip.addEventListener("click", () => moveTo(skip.value));

addEventListener("popstate", ({ state: place }) => {
  isTyping = false;
  draw(place);
  if (place) returnTo(place);
  else moveToView();
});

byId("plain").remove();
byId("run").open = matchMedia("(min-width: 60rem)").matches;
draw(history.state);
if (["check", "finding", "requirement"].some((key) => currentView()[key])) moveToView();
