// The keyboard. An element with `data-key` is pressed, or focused, by any of the keys that it lists.

const TYPED_IN = "textarea, select, input:not([type=radio], [type=checkbox])";
const listOfKeys = document.getElementById("keys");

function moveAmongRows(step) {
  const rows = [...document.querySelectorAll("[data-row]")];
  if (!rows.length) return moveAmongTurns(step);
  const at = rows.indexOf(document.activeElement);
  rows[at < 0 ? 0 : Math.min(rows.length - 1, Math.max(0, at + step))].focus();
}

/** The keys that no element stands for. A page may add its own. */
const otherKeys = { j: () => moveAmongRows(1), k: () => moveAmongRows(-1), o: toggleFolds };

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog[open]")) return;
  if (event.target.matches(TYPED_IN)) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  // Caps Lock changes nothing.
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const target = [...document.querySelectorAll("[data-key]:not([hidden])")].find((each) => each.dataset.key.split(" ").includes(key));
  if (!target && !Object.hasOwn(otherKeys, key)) return;
  event.preventDefault();
  if (!target) otherKeys[key]();
  else if (target.matches("input, label")) (target.control ?? target).focus();
  // A key that is held down must not answer one question after another.
  else if (!event.repeat) target.click();
});

document.querySelector("[data-action=help]")?.addEventListener("click", () => listOfKeys.showModal());
document.querySelector("[data-action=close-help]")?.addEventListener("click", () => listOfKeys.close());

/** Show a question from its start: the top of a conversation, or the message that it is about. */
function startReading(isNewConversation) {
  const form = document.getElementById("question");
  const view = document.getElementById("conversation");
  const hasNewUnit = view.dataset.unit !== form.dataset.unit;
  view.dataset.unit = form.dataset.unit;
  form.focus({ preventScroll: true });
  if (isNewConversation) restoreFolds();
  if (isNewConversation || hasNewUnit) {
    scrollTo(0, 0);
    if (form.dataset.unit === "message") bringIntoView(view.querySelector(".focus"));
  } else if (form.getBoundingClientRect().top < 0) {
    // On a phone, the last answer may have been a screen below its question.
    form.scrollIntoView();
  }
}
