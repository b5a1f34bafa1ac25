"use strict";
// The messages are in the page already, so it reads without scripts. This only hides those that are not wanted.
const PAGE = 10;
const [controls, search, flag, count, more] = ["controls", "search", "flag", "count", "more"].map((id) =>
  document.getElementById(id),
);
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[\u2018\u2019]/g, "'").toLowerCase();
const messages = [...document.querySelectorAll(".message")].map((element) => ({
  element,
  flags: element.dataset.flags.split(" ").filter(Boolean),
  text: fold([...element.querySelectorAll(".searched")].map((part) => part.textContent).join(" ")),
}));
let room = PAGE;

function show() {
  const words = fold(search.value).split(/\s+/).filter(Boolean);
  let found = 0;
  for (const { element, flags, text } of messages) {
    const chosen = !flag.value || (flag.value === "*" ? flags.length > 0 : flags.includes(flag.value));
    const matches = chosen && words.every((word) => text.includes(word));
    element.hidden = !matches || ++found > room;
  }
  count.value = found ? `Showing ${Math.min(found, room)} of ${found}` : "No message matches";
  more.hidden = found <= room;
}

if (controls) {
  controls.hidden = false;
  controls.addEventListener("input", () => {
    room = PAGE;
    show();
  });
  more.addEventListener("click", () => {
    room += 4 * PAGE;
    show();
  });
  show();
}
