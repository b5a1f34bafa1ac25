// Reading a conversation: opens at the right turn, and writes a note on one.

import "./list.js";
import "./review.js";

const form = document.getElementById("writing");
const turnAt = (position) => document.querySelector(`#conversation [data-turn="${position}"]`);

/** Open the note on a turn. What has been typed and not saved comes along. */
function writeOn(turn) {
  if (!turn) return;
  form.elements.turn.value = turn.dataset.turn;
  turn.append(form);
  form.hidden = false;
  form.elements.text.focus();
}

function goTo(place) {
  bringIntoView(place);
  place?.closest(".turn").focus({ preventScroll: true });
}

otherKeys.n = () => writeOn(presentTurn());

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches("[data-action=note]")) writeOn(target.closest(".turn"));
  if (target.matches("[data-action=discard]")) {
    form.elements.text.value = "";
    form.hidden = true;
  }
  const wanted = target.dataset.goToTurn && turnAt(target.dataset.goToTurn);
  if (wanted) {
    event.preventDefault();
    goTo(wanted);
  }
});

// A note that is left with Esc stays open, with its Save button, so that it cannot pass for saved.
form.elements.text.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    form.hidden = !event.target.value;
    form.closest(".turn").focus({ preventScroll: true });
  } else if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    form.requestSubmit();
  }
});

addEventListener("beforeunload", (event) => {
  if (form.elements.text.value && form.ariaBusy !== "true") event.preventDefault();
});

// A page that the browser has kept for Back may show a score or a note that has changed since.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

const opensAt = turnAt(document.getElementById("conversation").dataset.opensAt);
if (performance.getEntriesByType("navigation")[0]?.type === "navigate") goTo(opensAt);
else opensAt?.closest(".turn").focus({ preventScroll: true });

const chosen = document.querySelector("[data-chosen]");
if (chosen) chosen.closest(".panel").scrollTop = chosen.offsetTop - 40;
