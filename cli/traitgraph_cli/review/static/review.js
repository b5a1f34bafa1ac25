// What every page shares: forms that show their failures in place, and views that live in the address.

import { attempt, send } from "./requests.js";

// The newest first. This storage belongs to the port, unlike a cookie, and `old_link.js` reads it.
const token = location.pathname.split("/")[1];
const tokens = JSON.parse(localStorage.getItem("tokens")) ?? [];
localStorage.setItem("tokens", JSON.stringify([token, ...tokens.filter((each) => each !== token)].slice(0, 200)));

// What a form has done is said once, on the page that it leads to. So Back and reload never repeat it.
const done = sessionStorage.getItem("done");
sessionStorage.removeItem("done");
if (done) {
  const toast = Object.assign(document.createElement("p"), { className: "saved toast", role: "status", textContent: done });
  document.body.append(toast);
  setTimeout(() => toast.remove(), 8000);
  addEventListener("pagehide", () => toast.remove());
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || form.matches("#question")) return;
  event.preventDefault();
  const address = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  attempt(form, "Not saved. ", async () => {
    const response = await send(address, { method: "POST", body: new URLSearchParams(new FormData(form)) }).catch((error) => {
      // The reader has now been told of the newer score, and may replace it.
      if (error.response?.status === 409) form.elements.shown_run.value = error.response.headers.get("X-Shown-Run");
      throw error;
    });
    sessionStorage.setItem("done", decodeURIComponent(response.headers.get("X-Done")));
    const next = new URL(response.headers.get("Location"), location);
    if (next.pathname !== location.pathname) return location.assign(next);
    // The page from before the change is of no use to go Back to.
    history.replaceState(null, "", next);
    location.reload();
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

document.addEventListener("click", ({ target }) => {
  if (!target.closest("a") && getSelection().isCollapsed) target.closest(".listing tr")?.querySelector("[data-row]")?.click();
});

for (const part of document.querySelectorAll(".fetched")) {
  send(part.dataset.source)
    .then((response) => response.text())
    .then((html) => (part.innerHTML = html), (error) => (part.firstElementChild.textContent = error.message));
}

restoreFolds();
