// The conversation view: a turn's source, moving among turns, and folds that stay as the reader left them.

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-source-toggle]")) return;
  target.ariaPressed = target.closest(".turn").classList.toggle("as-source");
});

// By a fold's name, whether it is open. Under "*" is what the key `o` last made of them all.
let folds = {};
try {
  folds = JSON.parse(sessionStorage.getItem("folds")) ?? {};
} catch {
  // A browser that keeps nothing still remembers them until the page is left.
}

function rememberFolds(now) {
  folds = now;
  try {
    sessionStorage.setItem("folds", JSON.stringify(folds));
  } catch {
    // As above.
  }
}

document.addEventListener("click", ({ target }) => {
  const fold = target.closest("[data-fold] > summary")?.parentElement;
  // Views with no name cannot be told apart.
  if (fold && !fold.dataset.fold.startsWith("/")) rememberFolds({ ...folds, [fold.dataset.fold]: !fold.open });
});

function restoreFolds() {
  for (const fold of document.querySelectorAll("[data-fold]")) fold.open = folds[fold.dataset.fold] ?? (folds["*"] || fold.open);
}

function toggleFolds() {
  const all = [...document.querySelectorAll("[data-fold]")];
  const open = all.length ? all.some((fold) => !fold.open) : !folds["*"];
  for (const fold of all) fold.open = open;
  rememberFolds({ "*": open });
}

/** Return the turn that has the focus, or else the first whose start is on the screen. */
function presentTurn() {
  const turns = [...document.querySelectorAll(".turn")];
  const focused = document.activeElement.closest(".turn");
  const box = focused?.getBoundingClientRect();
  if (box && box.bottom > 0 && box.top < innerHeight) return focused;
  return turns.find((turn) => turn.getBoundingClientRect().bottom > 110) ?? turns.at(-1);
}

function moveAmongTurns(step) {
  const turns = [...document.querySelectorAll(".turn")];
  const present = presentTurn();
  const next = present?.contains(document.activeElement) ? (turns[turns.indexOf(present) + step] ?? present) : present;
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: next.offsetHeight > innerHeight - 150 ? "start" : "nearest" });
}

/** Scroll to a turn unless it is on the screen, and leave some of what led up to it in view. */
function bringIntoView(place) {
  if (!place) return;
  // A result is read with its call, unless the two would not fit.
  const turn = place.closest(".turn");
  const shown = turn.offsetHeight < innerHeight - 180 ? turn : place;
  const { top, bottom } = shown.getBoundingClientRect();
  const room = Math.max(115, Math.min(innerHeight / 3, innerHeight - shown.offsetHeight - 40));
  if (top < 100 || (top > room && bottom > innerHeight)) scrollBy(0, top - room);
}
