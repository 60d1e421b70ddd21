// The search box, which lists nodes as the user types.

import { get, Latest } from "./api.js";
import { dot } from "./colours.js";
import { byId, clipped, element, fill } from "./dom.js";

const HITS = 20;
const PAUSE_MS = 150;
const box = byId("search");
const latest = new Latest();
let hits = [];
let active = 0;
let timer;

export function setUpSearch(open) {
  function choose(hit) {
    closeSearch();
    open(hit);
  }

  box.addEventListener("input", () => {
    latest.cancel();
    clearTimeout(timer);
    hits = []; // Enter must not take a hit of the text as it was.
    timer = setTimeout(search, PAUSE_MS);
  });
  box.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (event.key === "Escape") closeSearch();
    if (event.key === "Enter") {
      if (!hits.length) await search();
      if (hits.length) choose(hits[active]);
    } else if (step) {
      event.preventDefault();
      if (hits.length) activate((active + step + hits.length) % hits.length);
      else search();
    }
  });
  box.addEventListener("blur", closeSearch);
  byId("found").addEventListener("mousedown", (event) => event.preventDefault()); // Keeps the focus.
  byId("hits").addEventListener("click", ({ target }) => {
    const hit = hits[target.closest("li")?.dataset.at];
    if (hit) choose(hit);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.closest("input, textarea, select, dialog")) return;
    event.preventDefault();
    box.focus();
    box.select();
  });
}

export function closeSearch() {
  latest.cancel();
  clearTimeout(timer);
  show([], "");
}

async function search() {
  clearTimeout(timer);
  const q = box.value.trim();
  if (!q) return closeSearch();
  await latest.start(
    async (signal) => {
      const { items, truncated } = await get("graph/search", { q, limit: HITS }, signal);
      show(
        items,
        truncated ? "There may be more. Add a word." : items.length ? "" : "Nothing found.",
      );
    },
    (error) => show([], error.message),
  );
}

function show(items, remark) {
  hits = items;
  fill(byId("hits"), items.map(option));
  byId("search-note").textContent = remark;
  byId("found").hidden = !items.length && !remark;
  box.ariaExpanded = items.length > 0;
  box.removeAttribute("aria-activedescendant");
  if (items.length) activate(0);
}

function option({ label, classes, detail }, at) {
  const kinds = element("span", { class: "count clipped" }, classes.join(", "));
  return element(
    "li",
    { id: `hit-${at}`, role: "option", "data-at": at },
    element("div", { class: "row" }, dot(classes[0]), clipped(label), kinds),
    detail && element("div", { class: "note clipped" }, detail),
  );
}

function activate(at) {
  active = at;
  [...byId("hits").children].forEach((each, index) => (each.ariaSelected = index === at));
  box.setAttribute("aria-activedescendant", `hit-${at}`);
  byId(`hit-${at}`).scrollIntoView({ block: "nearest" });
}
