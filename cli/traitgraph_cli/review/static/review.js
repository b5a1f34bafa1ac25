// What every page shares: keys, forms that show their failures in place, and views that live in the address.

import { attempt, send } from "./requests.js";

const keys = document.getElementById("keys");
const TYPED_IN = "textarea, select, input:not([type=radio], [type=checkbox])";

function moveAmongRows(step) {
  const rows = [...document.querySelectorAll("[data-row]")];
  const at = rows.indexOf(document.activeElement);
  rows[at < 0 ? 0 : Math.min(rows.length - 1, Math.max(0, at + step))]?.focus();
}

function toggleFolds() {
  const folds = [...document.querySelectorAll("#conversation details")];
  const open = folds.some((fold) => !fold.open);
  for (const fold of folds) fold.open = open;
}

const OTHER_KEYS = { j: () => moveAmongRows(1), k: () => moveAmongRows(-1), o: toggleFolds };

// An element with `data-key` is pressed, or focused, by any of the keys that it lists.
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || keys.open) return;
  if (event.target.matches(TYPED_IN)) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const target = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key.split(" ").includes(event.key));
  if (!target && !Object.hasOwn(OTHER_KEYS, event.key)) return;
  event.preventDefault();
  if (!target) OTHER_KEYS[event.key]();
  else if (target.matches("input, label")) (target.control ?? target).focus();
  // A key that is held down must not answer one question after another.
  else if (!event.repeat) target.click();
});

document.querySelector("[data-action=help]")?.addEventListener("click", () => keys.showModal());

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || form.matches("#question")) return;
  event.preventDefault();
  const address = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  attempt(form, "Not saved. ", async () => {
    const response = await send(address, { method: "POST", body: new URLSearchParams(new FormData(form)) });
    location.assign(response.headers.get("Location"));
  });
});

// An answer is either picked or typed.
document.addEventListener("input", ({ target }) => {
  if (!target.form?.matches(".yours")) return;
  if (target.name === "number") for (const radio of target.form.elements.label) radio.checked = false;
  if (target.name === "label" && target.form.elements.number) target.form.elements.number.value = "";
});

for (const form of document.querySelectorAll("form.view")) {
  let byPointer = false;
  form.addEventListener("pointerdown", () => (byPointer = true));
  form.addEventListener("keydown", () => (byPointer = false));
  // Not from the keyboard, where each arrow key is a change.
  form.addEventListener("change", ({ target }) => byPointer && target.matches("select") && form.requestSubmit());
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  });
  // After Back, the controls must show the view in the address, and not what was last typed.
  addEventListener("pageshow", ({ persisted }) => persisted && form.reset());
}

if (matchMedia("(max-width: 56rem)").matches) {
  for (const fold of document.querySelectorAll("[data-folded-on-phones]")) fold.open = false;
}

/** Scroll to the message if the turns before it have pushed it off the screen. */
export function bringMessageIntoView() {
  const message = document.getElementById("message");
  if (message?.getBoundingClientRect().top > innerHeight - 160) message.scrollIntoView();
}

if (performance.getEntriesByType("navigation")[0]?.type === "navigate") bringMessageIntoView();

const chosen = document.querySelector("[data-chosen]");
if (chosen) {
  const panel = chosen.parentElement;
  if (chosen.querySelector(".saved") && panel.scrollHeight <= panel.clientHeight) chosen.scrollIntoView();
  panel.scrollTop = chosen.offsetTop - 40;
}
