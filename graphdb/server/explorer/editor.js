// The query editor: its text, its parameters, its history, and the place of an error.

import { button, byId, element, fill, shortened } from "./dom.js";
import { recall, remember } from "./storage.js";

const HISTORY_LENGTH = 50;
const [text, params, chooser] = ["query", "params", "history"].map(byId);
let history = [recall("history")].flat().filter((entry) => typeof entry?.query === "string");

export function setUpEditor(run) {
  const form = byId("editor");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!text.value.trim()) return;
    record({ query: text.value, params: params.value });
    run(text.value, params.value);
  });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  });
  byId("show-params").addEventListener("click", () => {
    showParams(params.hidden);
    params.focus();
  });
  chooser.addEventListener("change", () => {
    const entry = history[chooser.selectedIndex - 1];
    if (entry) setQuery(entry.query, entry.params);
    else if (chooser.selectedIndex) keep([]);
  });
  text.addEventListener("input", () => (chooser.selectedIndex = 0));
  listHistory();
}

export function setQuery(query, parameters = "") {
  text.value = query;
  params.value = parameters;
  showParams(parameters !== "");
}

/** The line of `query` with the error marked, and a link that puts the caret there. */
export function placeOf({ line, column }, query) {
  const lines = query.split("\n");
  if (!line || !column || line > lines.length) return [];
  // The service counts characters, where JavaScript counts UTF-16 units.
  const characters = [...lines[line - 1]];
  const before = characters.slice(0, column - 1).join("");
  const rest = characters.slice(column - 1).join("");
  const [word] = rest.match(/^[\p{L}\p{N}_]+|^./u) ?? [""];
  const start = lines
    .slice(0, line - 1)
    .reduce((sum, each) => sum + each.length + 1, before.length);
  function select() {
    text.focus();
    text.setSelectionRange(start, start + word.length);
  }
  return [
    element("pre", {}, before, element("mark", {}, word || " "), rest.slice(word.length)),
    button({ class: "link" }, select, `Go to line ${line}, column ${column}`),
  ];
}

function showParams(shown) {
  params.hidden = !shown;
  byId("show-params").ariaExpanded = shown;
}

function record(entry) {
  const others = history.filter((old) => old.query !== entry.query || old.params !== entry.params);
  keep([entry, ...others].slice(0, HISTORY_LENGTH));
}

function keep(entries) {
  remember("history", (history = entries));
  listHistory();
}

function listHistory() {
  const titles = history.map((entry) => shortened(`${entry.query} ${entry.params}`.trim(), 90));
  const options = ["History", ...titles, "Forget these"].map((title) =>
    element("option", {}, title),
  );
  fill(chooser, options).disabled = !history.length;
}
