"use strict";
// Everything is in the page already, so it reads without scripts. This only orders it, and hides what is not wanted.
const PAGE = 10;
const [rank, search, flag, sort, count, more] = ["rank", "search", "flag", "sort", "count", "more"].map((id) =>
  document.getElementById(id),
);
const controls = [rank, search, flag, sort].filter(Boolean);
const fold = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[\u2018\u2019]/g, "'")
    .replace(/[\u201c-\u201e]/g, '"')
    .replace(/\s+/g, " ")
    .toLowerCase();
const messages = [...document.querySelectorAll(".message")].map((element) => ({
  element,
  groups: JSON.parse(element.dataset.groups),
  values: JSON.parse(element.dataset.values),
  text: fold([...element.querySelectorAll(".searched, :scope > .conversation :is(.said, .source)")].map((part) => part.textContent).join(" ")),
}));
let room = PAGE;

// Words, and phrases in quotation marks. A phrase that is still being typed has no closing mark.
function searchTerms() {
  return [...fold(search.value).matchAll(/"([^"]*)"?|[^ "]+/g)].map(([word, phrase]) => phrase ?? word);
}

function sortMessages() {
  const { name, sign, type } = sort.selectedOptions[0].dataset;
  const scoreOf = (message) => (name ? message.values[sort.value] : null);
  const goodness = (message) => (scoreOf(message) === null ? Number.MAX_VALUE : sign * scoreOf(message));
  const inWords = (score) => (type === "pass_fail" ? (score ? "pass" : "fail") : Number(score.toFixed(3)));
  for (const message of [...messages].sort((one, other) => goodness(one) - goodness(other))) {
    const label = message.element.querySelector(".sorted-by");
    label.hidden = !name;
    label.textContent = name ? `${name}: ${scoreOf(message) === null ? "no score" : inWords(scoreOf(message))}` : "";
    more.before(message.element);
  }
}

function filterMessages() {
  const terms = searchTerms();
  const matches = ({ groups, text }) =>
    (!flag.value || groups.includes(flag.value)) && terms.every((term) => text.includes(term));
  const wanted = new Set(messages.filter(matches).map((message) => message.element));
  let found = 0;
  for (const element of document.querySelectorAll(".message")) element.hidden = !wanted.has(element) || ++found > room;
  count.value = found ? `Showing ${Math.min(found, room)} of ${found}` : "No message matches";
  more.hidden = found <= room;
}

function show() {
  if (rank) for (const each of document.querySelectorAll("[data-ranking]")) each.hidden = each.dataset.ranking !== rank.value;
  if (search) filterMessages();
}

// A browser refills controls after Back without telling the page. So they opt out of that, and are kept here.
function remember() {
  history.replaceState({ room, values: Object.fromEntries(controls.map((each) => [each.id, each.value])) }, "");
}

function update(newRoom) {
  room = newRoom;
  show();
  remember();
}

for (const control of controls) {
  control.value = history.state?.values[control.id] ?? "";
  // The file may have been written again since, without that option.
  if (control.selectedIndex < 0) control.value = "";
  control.closest(".controls").hidden = false;
  control.addEventListener("input", () => {
    if (control === sort) sortMessages();
    update(control === rank ? room : PAGE);
  });
}
for (const link of document.querySelectorAll("[data-show]")) {
  link.addEventListener("click", () => {
    search.value = "";
    flag.value = link.dataset.show;
    update(PAGE);
  });
}
for (const whole of document.querySelectorAll(".whole")) {
  whole.addEventListener("toggle", () => whole.open && bringIntoView(whole.querySelector(".focus")));
}
more?.addEventListener("click", () => update(room + 4 * PAGE));
addEventListener("hashchange", remember);
room = history.state?.room ?? PAGE;
if (sort?.value) sortMessages();
show();
