// Labelling without a page load: saves an answer, swaps in the next question, and keeps the estimate fresh.

import { attempt, send } from "./requests.js";
import "./review.js";

const byId = (id) => document.getElementById(id);

function showPresentTrait() {
  for (const each of document.querySelectorAll(".narrowing")) each.hidden = each.dataset.trait !== byId("step").dataset.trait;
}

async function fill(id) {
  const part = byId(id);
  if (!part) return;
  try {
    const html = await (await send(part.dataset.source)).text();
    if (byId(id)) byId(id).innerHTML = html;
    showPresentTrait();
  } catch (error) {
    part.textContent = `No estimate. ${error.message}`;
  }
}

// An estimate reads the whole store. So only one is asked for at a time, and a slow one is asked for less often.
const estimate = { wanted: false, busy: false };
async function refreshEstimate() {
  estimate.wanted = true;
  if (estimate.busy) return;
  estimate.busy = true;
  while (estimate.wanted) {
    estimate.wanted = false;
    const started = performance.now();
    await fill("result");
    await fill("narrowing");
    // An estimate reads the whole store, so rest for twice as long as it took. On a large store it therefore lags.
    await new Promise((resume) => setTimeout(resume, 2 * (performance.now() - started)));
  }
  estimate.busy = false;
}

// A note that has no answer yet waits in the tab, through a skip or a reload.
const draftKey = ({ elements }) => ["note", elements.rater.value, elements.id.value, elements.trait.value].join("/");

function arrive(isNewMessage) {
  const form = byId("question");
  showPresentTrait();
  if (!form) return;
  form.elements.note.value = sessionStorage.getItem(draftKey(form)) ?? form.elements.note.value;
  startReading(isNewMessage);
}

const stepIn = (html) => new DOMParser().parseFromString(html, "text/html").getElementById("step");

/** Put a step on the page. A conversation that stays the same keeps its folds and its scroll position. */
function show(html) {
  const fresh = stepIn(html);
  const step = byId("step");
  const message = byId("conversation")?.dataset.part;
  if (step.dataset.kind === "question" && fresh.dataset.kind === "question") {
    for (const part of fresh.querySelectorAll("[data-part]")) {
      // Not `part.id`, which on a form is its field of that name.
      const old = byId(part.getAttribute("id"));
      if (!part.dataset.part || part.dataset.part !== old.dataset.part) old.replaceWith(part);
    }
    Object.assign(step.dataset, fresh.dataset);
  } else {
    fresh.querySelector("#narrowing").replaceWith(byId("narrowing"));
    step.replaceWith(fresh);
    if (byId("result")) refreshEstimate();
  }
  arrive(byId("conversation")?.dataset.part !== message);
}

function post(form, label) {
  const body = new URLSearchParams(new FormData(form));
  if (label) body.set("label", label);
  return send(form.getAttribute("action"), { method: "POST", body }).then((response) => response.text());
}

/** If the question has its answer already and its note has changed, save the two again, and stay on it. */
async function saveChangedNote() {
  const form = byId("question");
  const note = form?.elements.note;
  if (!note?.dataset.answer || note.value === note.defaultValue) return;
  const written = note.value;
  const fresh = stepIn(await post(form, note.dataset.answer));
  note.defaultValue = written;
  if (note.value === written) sessionStorage.removeItem(draftKey(form));
  byId("progress").lastElementChild.replaceWith(fresh.querySelector("#progress").lastElementChild);
}

// Leaving a note saves it. Whatever is pressed meanwhile waits for that, and is not dropped.
let savingNote = Promise.resolve();

async function go(address) {
  await savingNote;
  return attempt(byId("step"), "", async () => {
    await saveChangedNote();
    show(await (await send(address)).text());
    history.pushState(null, "", byId("step").dataset.address);
  });
}

async function save(form, label) {
  await savingNote;
  if (!form.isConnected) return;
  return attempt(byId("step"), "Not saved. ", async () => {
    const html = await post(form, label);
    sessionStorage.removeItem(draftKey(form));
    show(html);
    history.pushState(null, "", byId("step").dataset.address);
    refreshEstimate();
  });
}

document.addEventListener("submit", (event) => {
  if (event.target.getAttribute("id") !== "question") return;
  event.preventDefault();
  save(event.target, event.submitter?.value);
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-step]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  go(link.href);
});

document.addEventListener("input", ({ target }) => {
  if (target.name === "note") sessionStorage.setItem(draftKey(target.form), target.value);
});

document.addEventListener("focusout", ({ target }) => {
  if (target.name !== "note" || !target.dataset.answer) return;
  savingNote = savingNote.then(() => attempt(byId("step"), "The note is not saved. ", saveChangedNote));
});

document.addEventListener("keydown", (event) => {
  const note = event.target;
  if (note.name !== "note" || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  note.form.focus({ preventScroll: true });
});

addEventListener("popstate", () => location.hash || location.reload());

history.replaceState(null, "", byId("step").dataset.address);
arrive(true);
refreshEstimate();
