// Labelling with no server: the questions are in the page, and the answers in the browser until they are saved to a file.

const byId = (id) => document.getElementById(id);
const page = document.body.dataset;
const forms = new Map([...document.querySelectorAll("template[data-trait]")].map((each) => [each.dataset.trait, each]));
const messages = [...document.querySelectorAll("template[data-message]")];
const questions = messages.flatMap((template, place) =>
  JSON.parse(template.dataset.traits).map((trait) => ({ template, place, trait, id: template.dataset.message, key: `${template.dataset.message}/${trait}` })),
);

let kept = { rater: page.rater, at: 0, labels: {}, notes: {} };
let isKept = true;
let hasUnsaved = false;
let at = 0;

/** Make a change to what the browser keeps. That is read again first, as another tab may have this page open too. */
function keep(change) {
  const key = `traitgraph/${page.storageKey}`;
  try {
    if (isKept) kept = JSON.parse(localStorage.getItem(key)) ?? kept;
  } catch {
    isKept = false;
  }
  change();
  try {
    localStorage.setItem(key, JSON.stringify(kept));
  } catch {
    isKept = false;
  }
  byId("not-kept").hidden = isKept;
}

const isOpen = ({ key }) => !Object.hasOwn(kept.labels, key);

function show(number) {
  const earlier = byId("conversation").dataset.message;
  at = Math.max(0, Math.min(number, questions.length));
  keep(() => (kept.at = at));
  const question = questions[at];
  const left = questions.filter(isOpen).length;
  Object.assign(document.querySelector("#progress progress"), { max: questions.length, value: questions.length - left });
  byId("answered").textContent = `${questions.length - left} of ${questions.length} answered`;
  byId("asking").hidden = !question;
  for (const each of [byId("end"), ...document.querySelectorAll("#end [data-go]")]) each.hidden = Boolean(question);
  if (!question) {
    byId("side").replaceChildren();
    byId("conversation").dataset.message = "";
    byId("place").textContent = "The end";
    document.querySelector("#end h2").textContent = left ? `You skipped ${left} question${left > 1 ? "s" : ""}` : "You have answered everything";
    document.querySelector("[data-go=skipped]").hidden = !left;
    return;
  }
  const [reminder, form] = forms.get(question.trait).content.cloneNode(true).children;
  byId("reminder").replaceWith(reminder);
  byId("side").replaceChildren(form);
  byId("place").textContent = `${form.dataset.unit === "message" ? "Message" : "Conversation"} ${question.place + 1} of ${messages.length}`;
  fillIn(form, question);
  if (earlier !== question.id) byId("conversation").replaceChildren(question.template.content.cloneNode(true));
  byId("conversation").dataset.message = question.id;
  startReading(earlier !== question.id);
}

/** Return an answer as the saved file has it: a number, pass or fail, a choice, or not_applicable. */
function labelOf(form, value) {
  if (value === "not_applicable" || form.dataset.type === "choice") return value;
  return form.dataset.type === "scale" ? Number(value) : Number(value) ? "pass" : "fail";
}

function fillIn(form, question) {
  const label = kept.labels[question.key];
  for (const button of form.querySelectorAll(".answers button")) button.ariaPressed = labelOf(form, button.value) === label;
  if (typeof label === "number" && !form.querySelector("[aria-pressed=true]")) {
    Object.assign(form.querySelector(".typed .tag"), { hidden: false, textContent: `yours: ${label}` });
  }
  form.elements.note.value = kept.notes[question.key] ?? "";
  form.querySelector("[data-go=on] span").textContent = isOpen(question) ? "Skip" : "Next";
  form.querySelector("[data-go=back]").hidden = at === 0;
}

function answer(form, value) {
  const { key, trait } = questions[at];
  const label = labelOf(form, value);
  keep(() => (kept.labels[key] = label));
  hasUnsaved = true;
  byId("last").textContent = `✓ Kept ${trait}: ${label === "not_applicable" ? "not applicable" : label}`;
  const next = questions.findIndex((each, number) => number > at && isOpen(each));
  show(next < 0 ? questions.length : next);
}

/** Download a row for each message that has an answer or a note, as `traitgraph calibrate` reads them. */
function save() {
  keep(() => {});
  const rows = messages.flatMap((template) => {
    const own = questions.filter((each) => each.template === template);
    const labels = own.filter((each) => !isOpen(each)).map(({ key, trait }) => [trait, kept.labels[key]]);
    const noted = own.filter(({ key }) => kept.notes[key]?.trim());
    const note = noted.map(({ key, trait }) => (own.length > 1 ? `${trait}: ` : "") + kept.notes[key].trim()).join("\n");
    const row = { [page.idColumn]: template.dataset.message, rater: kept.rater, ...(note && { note }), ...Object.fromEntries(labels) };
    return labels.length || note ? [row] : [];
  });
  if (!rows.length) return void (byId("last").textContent = "There is no answer to save yet.");
  const name = `${page.stem}.json`;
  const href = URL.createObjectURL(new Blob([JSON.stringify(rows, null, 1)], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  hasUnsaved = false;
  byId("last").textContent = `✓ Downloaded ${name}. Send it back.`;
}

function start() {
  byId("welcome").hidden = Boolean(kept.rater);
  byId("step").hidden = !kept.rater;
  byId("rater").textContent = kept.rater;
  if (kept.rater) show(kept.at);
  else byId("welcome").elements.rater.focus();
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  if (form === byId("welcome")) {
    keep(() => (kept.rater = form.elements.rater.value.trim()));
    return start();
  }
  const value = event.submitter?.value || form.elements.number?.value;
  if (value) answer(form, value);
});

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-action=save]")) save();
  const way = target.closest("[data-go]")?.dataset.go;
  if (way) show({ back: at - 1, on: at + 1, skipped: questions.findIndex(isOpen) }[way]);
});

document.addEventListener("input", ({ target }) => {
  if (target.name !== "note") return;
  keep(() => (kept.notes[questions[at].key] = target.value));
  hasUnsaved = true;
});

document.addEventListener("keydown", (event) => {
  if (event.target.name !== "note" || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.target.form.focus({ preventScroll: true });
});

addEventListener("beforeunload", (event) => {
  if (!isKept && hasUnsaved) event.preventDefault();
});

keep(() => {});
start();
