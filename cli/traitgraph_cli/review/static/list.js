// Next and previous while reading: the tab remembers the links of the list that was last open.
// They are not asked for again by number, since a correction may have moved or removed a row.

import { send } from "./requests.js";

const idIn = (address) => new URL(address, location).searchParams.get("id");

/** Return a list's links and the addresses of the pages beside it. */
function listIn(page, address) {
  const beside = (rel) => page.querySelector(`.pager [rel=${rel}]`)?.getAttribute("href");
  const rows = [...page.querySelectorAll(".listing [data-row]")].map((row) => row.getAttribute("href"));
  return { rows, address, previous: beside("prev"), next: beside("next") };
}

/** Add the rows that the list has beyond one of its ends. The page at that end is read again, as rows move up into it. */
async function extend(list, way) {
  const read = async (address) => listIn(new DOMParser().parseFromString(await (await send(address)).text(), "text/html"), address);
  const unknown = ({ rows }) => rows.filter((row) => !list.rows.includes(row));
  const moved = way === "next" ? unknown(await read(list.lastPage)) : [];
  if (moved.length) return list.rows.push(...moved);
  const page = await read(list[way]);
  list.rows = way === "next" ? [...list.rows, ...unknown(page)] : [...unknown(page), ...list.rows];
  Object.assign(list, { [way]: page[way], address: page.address }, way === "next" && { lastPage: page.address });
}

function offerSteps(steps, list) {
  const place = () => list.rows.findIndex((row) => idIn(row) === idIn(location.href));
  if (place() < 0) return;
  steps.hidden = false;
  steps.querySelector("[data-way=up]").href = list.address;
  for (const [way, step] of [["previous", -1], ["next", 1]]) {
    const button = steps.querySelector(`[data-way=${way}]`);
    button.disabled = !list.rows[place() + step] && !list[way];
    button.addEventListener("click", async () => {
      // If the list cannot be read, its own page says why.
      if (!list.rows[place() + step]) await extend(list, way).catch(() => {});
      sessionStorage.setItem("list", JSON.stringify(list));
      location.assign(list.rows[place() + step] ?? list.address);
    });
  }
}

const steps = document.querySelector(".steps");
const kept = JSON.parse(sessionStorage.getItem("list"));
if (steps && kept) offerSteps(steps, kept);
if (!steps) {
  addEventListener("pageshow", () => sessionStorage.setItem("list", JSON.stringify({ ...listIn(document, location.href), lastPage: location.href })));
}
