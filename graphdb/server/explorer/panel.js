// The panel: a node's classes, its values with their origins, its file and its neighbours.

import { getNode, Latest } from "./api.js";
import { dot } from "./colours.js";
import { button, byId, element, failure, fill, note, shortened } from "./dom.js";
import { fileSection } from "./file.js";
import * as graph from "./graph.js";
import { drawNextPage, neighbourLists, PAGE } from "./neighbours.js";
import { shown } from "./values.js";

const ORIGINS = {
  class: "from the class ",
  parent: "from its whole, ",
  connected: "from its neighbour ",
};
const TITLE_LENGTH = 200;
const panel = byId("panel");
const latest = new Latest();
let trail = []; // The nodes shown so far, for going back.
let showClass;

export function setUpPanel(actions) {
  ({ showClass } = actions);
  panel.addEventListener("keydown", (event) => event.key === "Escape" && dismiss());
}

export function closePanel() {
  latest.cancel();
  trail = [];
  panel.hidden = true;
  graph.choose(null);
}

/** Shows a node. With `expand`, the next page of its neighbours is drawn too. */
export function showNode(node, { expand = false } = {}) {
  if (trail.at(-1)?.id !== node.id) trail.push(node);
  graph.choose(node.id);
  render(heading(node), note("Loading…"));
  return latest.start(
    async (signal) => {
      const details = await getNode(node.id, "", { limit: PAGE }, signal);
      render(heading(details), ...body({ ...node, ...details }));
      if (expand) await drawNextPage(details, signal);
    },
    (error) => render(heading(node), failure(error)),
  );
}

function render(...children) {
  const focused = panel.contains(document.activeElement);
  fill(panel, ...children).hidden = false;
  if (focused) panel.focus({ preventScroll: true });
}

function dismiss() {
  closePanel();
  byId(byId("graph").hidden ? "table" : "canvas").focus();
}

function heading({ label }) {
  const back = () => showNode(trail.splice(-2)[0]);
  return element(
    "div",
    { class: "row title" },
    element("h2", {}, shortened(label, TITLE_LENGTH)),
    trail.length > 1 && button({ class: "plain", "aria-label": "Back", title: "Back" }, back, "←"),
    button({ class: "plain", "aria-label": "Close the panel", title: "Close" }, dismiss, "×"),
  );
}

function body(node) {
  const chip = (name) => button({ class: "chip clipped" }, () => showClass(name), dot(name), name);
  return [
    element(
      "div",
      { class: "bar" },
      node.classes.map(chip),
      element("span", { class: "count" }, `${node.kind} ${node.id}`),
    ),
    node.divergent && note("This file differs between the syncs that are drawn."),
    node.has_file && fileSection(node, latest),
    element("h3", {}, "Values"),
    node.values.length ? element("dl", {}, node.values.flatMap(valueRow)) : note("None"),
    element("h3", {}, "Neighbours"),
    node.groups.length ? neighbourLists(node, latest, showNode) : note("None"),
  ];
}

function valueRow({ name, value, origin, truncated }) {
  const inherited = origin && origin.level !== "local";
  const source = inherited && button({ class: "link" }, () => showNode(origin), origin.label);
  return [
    element("dt", {}, name),
    element(
      "dd",
      {},
      shown(value),
      truncated && note("This is its start. A query gives it all."),
      inherited && note(ORIGINS[origin.level], source, origin.via && ` (${origin.via})`),
    ),
  ];
}
