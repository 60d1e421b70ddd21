// A value from the service, as the text that a table or the panel shows.

import { quoted } from "./cypher.js";
import { button, element, shortened } from "./dom.js";
import { Numeral } from "./json.js";

const PREVIEW_LENGTH = 240;

const isMap = (value) =>
  value !== null &&
  typeof value === "object" &&
  !Array.isArray(value) &&
  !(value instanceof Numeral);
const has = (value, ...keys) => isMap(value) && keys.every((key) => Object.hasOwn(value, key));

// JSON has no mark for an entity, so it is known by its fields.
export const isNode = (value) =>
  has(value, "nref", "kind", "name") && Array.isArray(value.labels) && isMap(value.properties);
const isRelationship = (value) =>
  has(value, "id", "type", "reciprocal", "start", "end") && isMap(value.properties);
const isPath = (value) =>
  has(value, "nodes", "relationships") &&
  Array.isArray(value.nodes) &&
  Array.isArray(value.relationships) &&
  value.nodes.length === value.relationships.length + 1 &&
  value.nodes.every(isNode) &&
  value.relationships.every(isRelationship);

/** The value as Cypher would write it. */
export function literal(value) {
  if (typeof value === "string") return `'${value.replace(/['\\]/g, "\\$&")}'`;
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (!isMap(value)) return String(value);
  if (isNode(value)) return `(${entity(value.labels, value.properties)})`;
  if (isRelationship(value)) return `[${entity(value.type ? [value.type] : [], value.properties)}]`;
  if (isPath(value)) return path(value);
  return map(value);
}

function map(value) {
  return `{${Object.entries(value)
    .map(([key, item]) => `${quoted(key)}: ${literal(item)}`)
    .join(", ")}}`;
}

function entity(labels, properties) {
  const head = labels.map((label) => `:${quoted(String(label))}`).join("");
  return Object.keys(properties).length ? `${head} ${map(properties)}`.trimStart() : head;
}

function path({ nodes, relationships }) {
  const steps = relationships.map((relationship, at) => {
    const forward = String(relationship.start) === String(nodes[at].nref);
    const arrow = forward ? `-${literal(relationship)}->` : `<-${literal(relationship)}-`;
    return arrow + literal(nodes[at + 1]);
  });
  return literal(nodes[0]) + steps.join("");
}

/** The value as an element. A long one shows its start, and the rest on request. */
export function shown(value, length = PREVIEW_LENGTH) {
  // A blank string has its quotes, or there would be nothing to see.
  const text = typeof value === "string" && value.trim() ? value : literal(value);
  const kind = value === null ? "null" : value instanceof Numeral ? "number" : typeof value;
  const made = element("span", { class: `value ${kind}` }, shortened(text, length));
  if (text.length > length) {
    made.append(
      " ",
      button({ class: "link" }, () => (made.textContent = text), "Show all"),
    );
  }
  return made;
}
