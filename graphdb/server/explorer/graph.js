// The drawing. Nodes are known outside by the service's ids, and looked up by id, never by selector.

import { colourOf, dot } from "./colours.js";
import { byId, counted, digits, element, fill, shortened } from "./dom.js";
import { graphStyle } from "./graph-style.js";
import { arrange, placeAround } from "./layout.js";
import { showNotices } from "./messages.js";
import cytoscape from "./vendor/cytoscape.js";

export const MAX_NODES = 500;
const MAX_EDGES = 1500;
const NAMED_EDGES = 40; // Among more, names would hide the drawing.
const NAMED_ALIKE = 10;
const CURVED_EDGES = 300;
const CAPTION_LENGTH = 22;
const LEGEND_LENGTH = 8;
const PADDING = 48;
const CLOSEST_FIT = 1.25;
const LEGIBLE_ZOOM = 0.8;

const canvas = byId("canvas");
const cy = cytoscape({
  container: canvas,
  minZoom: 0.05,
  maxZoom: 3,
  boxSelectionEnabled: false,
  autounselectify: true,
});
let fitted = true; // Until the user pans or zooms, the view follows the drawing.
let chosenId = null;

// Prefixes keep a node's id apart from an edge's.
const nodeId = (id) => `node ${id}`;
const edgeId = (id) => `edge ${id}`;
const find = (id) => cy.getElementById(nodeId(id));
const caption = (label) => shortened((label ?? "").replace(/\s+/g, " "), CAPTION_LENGTH);

export const isDrawn = (id) => find(id).nonempty();
export const hasEdge = (id) => cy.hasElementWithId(edgeId(id));
export const isEmpty = () => cy.nodes().empty();
export const restyle = () => cy.style(graphStyle());

/** `select` and `expand` are called with a node as the service gave it. */
export function setUpGraph({ select, expand }) {
  cy.on("tap", "node", ({ target }) => expand(target.data("node")));
  cy.on("cxttap", "node", ({ target }) => hide(target));
  cy.on("mouseover mouseout", "node, edge", ({ target, type }) => {
    const over = type === "mouseover";
    const edges = target.isNode() ? target.connectedEdges() : target;
    if (edges.length <= NAMED_EDGES || !over) edges.toggleClass("pointed", over);
    canvas.classList.toggle("pointing", over && target.isNode());
    canvas.title = over ? (target.data("node")?.label ?? target.data("label") ?? "") : "";
  });
  cy.on("dragpan scrollzoom pinchzoom drag", () => (fitted = false));
  new ResizeObserver(() => {
    cy.resize();
    if (fitted) fit();
  }).observe(canvas);
  canvas.addEventListener("keydown", (event) => onKey(event, select, expand));
  byId("fit").addEventListener("click", fit);
  byId("arrange").addEventListener("click", () => {
    arrange(cy);
    fit();
  });
}

/** Replaces the drawing. Returns a notice if some of it had no room. */
export function draw(nodes, edges, whenEmpty = "Search, pick a class or run a query.") {
  cy.elements().remove();
  const { full } = insert(nodes, edges);
  cy.resize(); // The view may have just been uncovered.
  refresh();
  arrange(cy);
  fit();
  byId("empty").textContent = whenEmpty;
  if (!full) return null;
  const part = `${digits(cy.nodes().length)} of ${counted(nodes.length, "node")}`;
  return `Drawing ${part} and ${digits(cy.edges().length)} of ${counted(edges.length, "relationship")}.`;
}

/** Adds to the drawing, around the node `nearId` if that is in it. Returns whether all had room. */
export function add(nodes, edges, nearId) {
  const others = cy.nodes();
  const centre = find(nearId).position() ?? middle();
  const { added, full } = insert(nodes, edges);
  placeAround(centre, added, others);
  refresh();
  if (added.nonempty() && (fitted || !inView(added))) fit();
  if (full) {
    const most = `${digits(MAX_NODES)} nodes and ${digits(MAX_EDGES)} relationships`;
    showNotices(`The drawing is full: it holds ${most}. Clear it, or go on in the panel.`);
  }
  return !full;
}

/** Marks the node that the panel shows, or none. */
export function choose(id) {
  chosenId = id;
  const node = find(id);
  cy.elements().removeClass("chosen");
  node.union(node.connectedEdges()).addClass("chosen");
  if (node.nonempty() && !fitted && !inView(node)) cy.center(node);
}

/** Moves in on the chosen node, if the drawing is too small to read. */
export function closeIn(id) {
  if (id !== chosenId || !isDrawn(id)) return;
  cy.resize(); // The panel may have just opened.
  if (fitted) fit();
  if (cy.zoom() >= LEGIBLE_ZOOM) return;
  fitted = false;
  cy.zoom(LEGIBLE_ZOOM).center(find(id));
}

/** Tells a node how many relationships it has, so that it can say how many are not drawn. */
export function setTotal(id, total) {
  recaption(find(id).data("total", total));
}

/** An object that lasts as long as the node is drawn. */
export function scratch(id) {
  return find(id).scratch("explorer");
}

function insert(nodes, edges) {
  let full = false;
  function fresh(definitions, room) {
    const byKey = new Map(definitions.map((data) => [data.id, { data }]));
    const unseen = [...byKey.values()].filter(({ data }) => !cy.hasElementWithId(data.id));
    full ||= unseen.length > room;
    return unseen.slice(0, room);
  }
  const added = cy.add(fresh(nodes.map(nodeData), MAX_NODES - cy.nodes().length));
  added.forEach((node) => void node.scratch("explorer", {}));
  const anchored = edges.filter(({ source, target }) => isDrawn(source) && isDrawn(target));
  cy.add(fresh(anchored.map(edgeData), MAX_EDGES - cy.edges().length));
  return { added, full };
}

function nodeData(node) {
  const { id, label, classes, divergent } = node;
  return {
    id: nodeId(id),
    node,
    divergent,
    ofOntology: id.startsWith("c"),
    caption: caption(label),
    colour: colourOf(classes[0]),
  };
}

function edgeData({ id, source, target, label }) {
  return {
    id: edgeId(id),
    source: nodeId(source),
    target: nodeId(target),
    label,
    caption: caption(label),
  };
}

function hide(node) {
  // Its neighbours start again, so that expanding one brings it back.
  node
    .neighborhood()
    .nodes()
    .forEach((each) => void each.scratch("explorer", {}));
  node.remove();
  refresh();
}

function recaption(node) {
  const left = node.data("total") - node.connectedEdges().length;
  node.data(
    "caption",
    caption(node.data("node").label) + (left > 0 ? `\n+${digits(left)} more` : ""),
  );
}

function refresh() {
  const [nodes, edges] = [cy.nodes(), cy.edges()];
  edges.toggleClass("crowded", edges.length > CURVED_EDGES);
  const alike = new Set(edges.map((edge) => edge.data("label"))).size === 1;
  edges.toggleClass("named", edges.length <= (alike ? NAMED_ALIKE : NAMED_EDGES));
  nodes.filter((node) => node.data("total")).forEach(recaption);
  choose(chosenId);
  const classes = new Set(nodes.map((node) => node.data("node").classes[0]));
  classes.delete(undefined);
  const keys = [...classes].slice(0, LEGEND_LENGTH);
  fill(
    byId("legend"),
    keys.map((name) => element("li", { class: "clipped" }, dot(name), name)),
    classes.size > keys.length && element("li", {}, `and ${digits(classes.size - keys.length)} more`),
  );
  byId("drawn").textContent =
    `${counted(nodes.length, "node")}, ${counted(edges.length, "relationship")}`;
  byId("empty").hidden = nodes.nonempty();
  byId("tools").hidden = byId("key").hidden = nodes.empty();
}

function fit() {
  fitted = true;
  if (!canvas.clientWidth) return; // It is fitted when it comes into view.
  cy.fit(cy.nodes(), Math.min(PADDING, canvas.clientWidth / 16));
  if (cy.zoom() > CLOSEST_FIT) cy.zoom(CLOSEST_FIT).center();
}

function middle() {
  const { x1, x2, y1, y2 } = cy.extent();
  return { x: (x1 + x2) / 2 || 0, y: (y1 + y2) / 2 || 0 };
}

function inView(nodes) {
  const [box, view] = [nodes.boundingBox(), cy.extent()];
  return box.x1 >= view.x1 && box.x2 <= view.x2 && box.y1 >= view.y1 && box.y2 <= view.y2;
}

function onKey(event, select, expand) {
  if (event.ctrlKey || event.metaKey || event.altKey || cy.nodes().empty()) return;
  const [nodes, current] = [cy.nodes().toArray(), find(chosenId)];
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  const zoom = { "+": 1.25, "=": 1.25, "-": 0.8 }[event.key];
  if (step) {
    const at = nodes.findIndex((node) => node.same(current));
    const node = nodes.at(at < 0 ? 0 : (at + step) % nodes.length).data("node");
    byId("spoken").textContent = [node.label, ...node.classes].join(", ");
    select(node);
  } else if (zoom) {
    fitted = false;
    cy.zoom({ level: cy.zoom() * zoom, position: middle() });
  } else if (event.key === "0") fit();
  else if (current.empty()) return;
  else if (event.key === "Enter") expand(current.data("node"));
  else if (event.key === "Delete" || event.key === "Backspace") hide(current);
  else return;
  event.preventDefault();
}
